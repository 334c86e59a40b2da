"""What the result of a template hangs on that hassay made up, through its variables too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from homeassistant.core import State

from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.rehearsal.evidence import Doubt, Evidence
from hassay.ha.domains import names
from hassay.logic.literals import as_number
from hassay.logic.templates import Template
from hassay.logic.templates.paths import Path, whole_path
from hassay.logic.templates.template import read_template
from hassay.source.nodes import Node

_OF_THE_WHOLE_HOME = names("domain everything registry area floor label device")
_TIMES = names("now last_changed last_updated last_reported last_triggered remaining")
_OF_EVERY_TRIGGER = names("id idx alias platform description")
_OF_A_CHANGE = names("to_state from_state entity_id now")
# Triggers whose data comes from states and the clock, and those that pass on a message.
_CLOSED_TRIGGERS = names("state numeric_state template time time_pattern sun zone homeassistant")
_MESSAGES = names("event mqtt webhook")

template_of = cache(read_template)


@dataclass(eq=False)
class Render:
    """One rendering of a template."""

    text: str
    node: Node
    variables: Mapping[str, Any]
    order: int
    states: dict[str, Any] = field(default_factory=dict)  # what it read; None for what is not there
    is_replaced: bool = False  # it failed or was overruled, and the run got another result
    reliance: Reliance | None = None


@dataclass
class Reliance:
    states: dict[str, Doubt] = field(default_factory=dict)
    attributes: list[tuple[str, str]] = field(default_factory=list)  # that are not known
    paths: list[Path] = field(default_factory=list)  # into variables that are made up
    on_the_whole_home: bool = False
    on_the_unseen: bool = False  # something made up that cannot be varied
    reads_known_attribute: bool = False
    # On values that can occur, by way of a variable or an attribute: numbers, and other states.
    on_a_reading: bool = False
    choices: dict[str, list[str]] = field(default_factory=dict)
    on_the_clock: bool = False  # the moment of a take, and the age of each state, are made up

    @property
    def is_on_unknown_data(self) -> bool:
        return bool(self.attributes or self.paths or self.on_the_whole_home or self.on_the_unseen)

    @property
    def is_made_up(self) -> bool:
        return self.is_on_unknown_data or any(d.is_made_up for d in self.states.values())

    @property
    def has_reading(self) -> bool:
        return self.on_a_reading or any(d.is_number for d in self.states.values())

    @property
    def every_choice(self) -> dict[str, list[str]]:
        own = {name: list(d.others) for name, d in self.states.items() if not d.is_number}
        return self.choices | own


class Variables:
    """Where the variables of one take came from. Two of one name are taken for one."""

    def __init__(self, loaded: LoadedConfig, evidence: Evidence) -> None:
        self._loaded = loaded
        self._evidence = evidence
        self.made_up: set[str] = set()
        self.has_unknown_caller = False  # so any variable may have been passed
        self.is_trigger_made_up = False
        self._set_by: dict[str, list[Render]] = {}

    def note(self, name: str, render: Render) -> None:
        self._set_by.setdefault(name, []).append(render)

    def reliance(self, render: Render) -> Reliance:
        if render.reliance is None:
            render.reliance = self._work_out(render)
        return render.reliance

    def _work_out(self, render: Render) -> Reliance:
        template, found = template_of(render.text), Reliance()
        states = list(render.states.items())
        if not {"to_state", "from_state"}.isdisjoint(template.words):
            states += [(one.entity_id, one) for one in _changed(render, template)]
        for entity_id, state in states:
            doubt = self._evidence.of_state(entity_id, state)
            if doubt and (doubt.is_made_up or entity_id not in found.states):
                found.states[entity_id] = doubt
        found.on_the_clock = not _TIMES.isdisjoint(template.words)
        macros = [self._loaded.macros.get(file) for file, _ in template.imports]
        found.on_the_unseen = bool(render.node.secret or template.error or None in macros)
        for one in (template, *(template_of(macro.text) for macro in macros if macro)):
            self._reads(one, [state for _, state in states if state], found)
        for use in template.variables:
            self._variable(render, whole_path(use), found)
        return found

    def _reads(self, template: Template, states: list[Any], found: Reliance) -> None:
        named = {read.attribute for read in template.reads}
        for read in template.reads:
            found.on_the_whole_home |= read.kind in _OF_THE_WHOLE_HOME
            found.on_the_clock |= read.kind == "time"
            if read.kind != "attribute":
                continue
            parent = read.expression.parent
            if not read.attribute:  # `.attributes` is read again for the key that follows it
                is_looked_into = parent and parent.kind in ("attribute", "item") and any(named)
                found.on_the_unseen |= not is_looked_into
                continue
            holders = [state for state in states if read.name in ("", state.entity_id)]
            found.on_the_unseen |= not (holders or read.name)
            for state in holders:
                if self._evidence.has_attribute(state, read.attribute):
                    found.reads_known_attribute = True
                    found.on_a_reading |= as_number(state.attributes[read.attribute]) is not None
                elif (state.entity_id, read.attribute) not in found.attributes:
                    found.attributes.append((state.entity_id, read.attribute))

    def _variable(self, render: Render, path: Path, found: Reliance) -> None:
        name = str(path[0])
        settings = [*self._set_by.get(name, ()), *self._set_by.get("*", ())]
        sources = [(s, self.reliance(s)) for s in settings if s.order < render.order]
        is_made_up = name in self.made_up or any(s.is_replaced or r.is_made_up for s, r in sources)
        if name == "trigger" and isinstance(render.variables.get(name), Mapping):
            is_made_up = self._is_unknown(render.variables[name], path)
        elif name == "wait":
            wait = render.variables.get(name)
            is_made_up = isinstance(wait, Mapping) and bool(wait.get("trigger"))
        elif name not in render.variables:
            is_made_up |= self.has_unknown_caller
        if is_made_up and path not in found.paths:
            found.paths.append(path)
        found.on_a_reading |= any(source.has_reading for _, source in sources)
        found.on_the_clock |= any(source.on_the_clock for _, source in sources)
        for _, source in sources:
            found.choices |= source.every_choice
        found.reads_known_attribute |= any(source.reads_known_attribute for _, source in sources)

    def _is_unknown(self, trigger: Mapping[str, Any], path: Path) -> bool:
        key, kind = path[1] if path[1:] else None, trigger.get("platform")
        if key in _OF_EVERY_TRIGGER:
            return False
        if self.is_trigger_made_up or key is None:
            return True
        return kind not in _CLOSED_TRIGGERS and not (kind in _MESSAGES and key in _OF_A_CHANGE)


def _changed(render: Render, template: Template) -> Iterator[Any]:
    """The states that it is handed in `trigger`."""
    trigger = render.variables.get("trigger")
    for key in ("to_state", "from_state") if isinstance(trigger, Mapping) else ():
        if trigger and key in template.words and isinstance(trigger.get(key), State):
            yield trigger[key]
