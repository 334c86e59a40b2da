"""A home as one save left it, in a form that can be compared with the next."""

import json
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from hassay.logic.routines import Routine
from hassay.logic.triggers import Trigger
from hassay.project.project import Project
from hassay.protocol import EngineInput
from hassay.source.nodes import Node

IMPORTS = re.compile(r"\b(?:import|include|extends)\b")
# Attaching a trigger can draw a random number, and change the order of those that hear all states.
MINDS_EVERY_TRIGGER = re.compile(r"random|shuffle|state_changed")
_REST = -1
_NUMBERED = ("nodes", "root", "blueprints", "macros", "helper_entries")
_BY_NAME = ("computed", "definitions", "mqtt_entities")

# Where a node is, whatever its line: a routine's position, or the rest, and a count within that.
Place = tuple[int, int]
Name = tuple[str, str | None]  # as Home Assistant's trace knows a routine


class Written(NamedTuple):
    """An automation or a script."""

    name: Name
    form: list[object]
    triggers: dict[str, Trigger]  # by their form


class Version:
    def __init__(self, project: Project, world: EngineInput, routine_states: list[Any]) -> None:
        configuration = project.configuration
        self.places: dict[Node, Place] = {}
        self.nodes: dict[Place, Node] = {}
        self.minds_every_trigger = False
        self.macros = {name: node.text for name, node in project.macros.items()}
        own = {
            at: r for at, r in enumerate(project.routines) if r.domain in ("automation", "script")
        }
        others = [routine.body for at, routine in enumerate(project.routines) if at not in own]
        tops = [configuration.root, *configuration.helper_entries, *others]
        tops += [n for name, n in configuration.blueprints.items() if name.startswith("template/")]
        # All but the insides of automations and scripts. A change to this may affect any run.
        self.rest = (
            self._form(_REST, tops, but={routine.source for routine in own.values()}),
            [(r.id, _plain(r.body["trigger_variables"])) for r in project.routines],
            _without_nodes(world),
            routine_states,
            project.ha_version,
            project.settings,
        )
        self.routines = {at: self._written(project, at, routine) for at, routine in own.items()}
        self.minds_every_trigger |= any(map(MINDS_EVERY_TRIGGER.search, self.macros.values()))

    def _written(self, project: Project, position: int, routine: Routine) -> Written:
        blueprint = project.configuration.blueprint_for(routine.domain, routine.source)
        return Written(
            (routine.domain, routine.key or routine.body["alias"].text or None),
            self._form(position, filter(None, (blueprint, routine.source))),
            {_plain(trigger.node): trigger for trigger in routine.all_triggers},
        )

    def _form(self, owner: int, tops: Iterable[Node], but: Container[Node] = ()) -> list[object]:
        """Equal forms have the same nodes at the same places."""
        form: list[object] = []
        pending, texts = list(tops)[::-1], []
        while pending:
            if (node := pending.pop()) in but:
                form.append(None)
                continue
            here = owner, len(form)
            self.nodes[here] = node
            first = self.places.setdefault(node, here)  # an anchor or a blueprint is shared
            below = node.children()
            value = [*node.value] if node.is_mapping else len(below) if node.is_list else node.value
            form.append((repr(value), node.is_list, node.kind, node.secret, first))
            pending += [*below, *(node.keys or {}).values()]
            texts.append(node.text)
        text = "\n".join(texts)
        self.minds_every_trigger |= bool(MINDS_EVERY_TRIGGER.search(text))
        return [*form, self.macros if IMPORTS.search(text) else None]


def _plain(node: Node) -> str:
    return repr((node.plain(), [one.kind for one in node.walk()]))


def _without_nodes(world: EngineInput) -> str:
    told: dict[str, Any] = {key: value for key, value in world.items() if key not in _NUMBERED}
    told |= {key: list(told[key]) for key in _BY_NAME if key in told}
    return json.dumps(told, default=str)
