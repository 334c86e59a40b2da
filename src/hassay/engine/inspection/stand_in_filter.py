"""Whether an error may come from a stand-in's missing data rather than from the configuration."""

import re
from functools import cache
from typing import Any

from hassay.engine.home.recording.runs import Run
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.device import Device
from hassay.ha.domains import ENTITY_ID, HELPERS, domain_of, names
from hassay.logic.templates import analyse
from hassay.source.nodes import Kind, Node

_OF_THE_WHOLE_HOME = names("domain everything members registry")
_ABOUT_SOMETHING_ABSENT = re.compile(r"None|has no attribute|ndefined|no (first|last) item")


class StandInFilter:
    def __init__(self, loaded: LoadedConfig, hass: Any, devices: dict[str, Device]) -> None:
        self._loaded = loaded
        self._hass = hass
        self._devices = devices
        self._captured = {state["entity_id"] for state in loaded.snapshot.get("states", ())}
        self.reads: dict[str, set[str]] = {}  # the entities that each template has read
        self.read_as_blank: set[str] = set()

    def about_run(self, run: Run | None, error: str) -> bool:
        """Variables flow through a run and from its caller, so any of it may be the cause."""
        if run is None:
            return False
        if run.has_guessed_response or self.about_node(run.routine.body, error):
            return True
        return run.routine.domain == "script" and self.about_run(run.caller, error)

    def about_node(self, top: Node, error: str, seen: set[str] | None = None) -> bool:
        seen = set() if seen is None else seen
        for node in top.walk():
            if node.kind is Kind.MADE_UP or (node.secret and node.is_template):
                return True
            if node.is_template and self.about_template(node.text, error, seen):
                return True
            named = ENTITY_ID.findall(node.text) if not node.is_template else ()
            if any(self._about_entity(n, error, seen) for n in named if self._hass.states.get(n)):
                return True
        return False

    def about_template(self, text: str, error: str, seen: set[str] | None = None) -> bool:
        seen = set() if seen is None else seen
        read = self.reads.get(text.strip(), set())
        is_about_absence = bool(_ABOUT_SOMETHING_ABSENT.search(error))
        if _kinds_read(text) & _OF_THE_WHOLE_HOME and (is_about_absence or not self._is_complete()):
            return True
        # A snapshot keeps few attributes.
        if is_about_absence and "attribute" in _kinds_read(text) and read & self._devices.keys():
            return True
        shapes = self._loaded.world["made_up"].get("attributes", {})
        if any(name in text for entity_id in read for name in shapes.get(entity_id, ())):
            return True
        return any(self._about_entity(entity_id, error, seen) for entity_id in sorted(read))

    def _is_complete(self) -> bool:
        return bool(self._captured) and not any(d.is_invented for d in self._devices.values())

    def _about_entity(self, entity_id: str, error: str, seen: set[str]) -> bool:
        if entity_id in seen:
            return False
        seen.add(entity_id)
        state = self._hass.states.get(entity_id)
        if entity_id in self.read_as_blank or state is None or is_blank(state):
            return True
        if device := self._devices.get(entity_id):
            return device.is_invented
        definition = self._loaded.definition_of(entity_id)
        if domain_of(entity_id) in HELPERS:
            return entity_id not in self._captured and not (definition and "initial" in definition)
        return definition is not None and self.about_node(definition, error, seen)


@cache
def _kinds_read(template: str) -> set[str]:
    return {kind for kind, _ in analyse(template)["reads"]}


def is_blank(state: Any) -> bool:
    return state is None or state.state in ("unknown", "unavailable", "")
