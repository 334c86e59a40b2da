"""Whether the configuration is to blame for a step that Home Assistant refused."""

import re
from collections.abc import Callable
from typing import Any

from homeassistant.exceptions import ServiceNotFound, ServiceNotSupported
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.rehearsal.evidence import Evidence
from hassay.engine.rehearsal.outline import holds_secret
from hassay.ha.domains import ENTITY_ID, domain_of, names
from hassay.logic.parts import Part
from hassay.logic.steps import Command, Repeat
from hassay.source.nodes import Node

# What a device can never do, as against what it cannot do in its present state.
_BEYOND_IT = re.compile(
    r"range|not valid|not a valid|invalid (value|option)|not support|unsupported|outside"
    r"|too (long|short|low|high)|greater than|less than|does not match",
    re.IGNORECASE,
)
_OF_THE_MOMENT = names("alarm_control_panel calendar lock media_player scene script timer todo")
_PLACES = names("area_id device_id floor_id label_id")
_NO_MAPPING = "Result is not a Dictionary"
_AWAKE = ("on", "playing", "paused", "buffering")

Call = tuple[str, dict[str, Any]]  # an action's domain, and its data with its target
# How far the templates below some nodes can be trusted: not at all (None), or whether it is proof.
Trust = Callable[[list[Node]], bool | None]


def is_invalid(error: BaseException) -> bool:
    """A schema's error. The library behind it differs between releases."""
    return any(kind.__name__ == "Invalid" for kind in type(error).__mro__)


class Commands:
    def __init__(self, hass: Any, loaded: LoadedConfig, evidence: Evidence) -> None:
        self._hass = hass
        # The files may have given these more than they had when the snapshot was taken.
        self._redefinable = loaded.world.get("mqtt_entities", {})
        self._evidence = evidence
        self._services = loaded.snapshot.get("services") or {}

    def blame(
        self, step: Part, error: BaseException, call: Call | None, trust: Trust
    ) -> tuple[Node, bool] | None:
        """Where the fault is, and whether it is proven."""
        node, said = step.node, str(error)
        aim = [step.action, node["target"], node["entity_id"], step.data["entity_id"]]
        aim += [step.data] * step.data.is_template
        is_proven = trust([node])
        if isinstance(error, ServiceNotFound):
            is_known = step.action.is_template and error.domain in self._services
            node, is_proven = step.action, trust([step.action]) if is_known else None
        elif isinstance(error, ServiceNotSupported):
            name = (error.translation_placeholders or {})["entity_id"]
            is_proven = trust(aim) if self._evidence.knows_abilities(name) else None
            # A player offers more once it is playing.
            if is_proven and domain_of(name) == "media_player":
                is_proven = self._evidence.captured_state(name) in _AWAKE
            node, is_proven = step.action or node, is_proven and name not in self._redefinable
        elif isinstance(step, Repeat):
            node = step.for_each or step.count
            is_proven = trust([node]) if node.is_template else None
        elif is_invalid(error) and not _is_of_a_helper(said):
            node = _field(step, error)
            # What is wrong as it is written, validation reports.
            is_proven = trust([node]) if any(n.is_template for n in node.walk()) else None
        elif _NO_MAPPING in said:
            node, is_proven = step.data, trust([step.data])
        elif not (call and self._is_beyond(step, said, self._targets(*call))):
            is_proven = None
        return None if is_proven is None or holds_secret(node) else (node, is_proven)

    def _targets(self, domain: str, data: dict[str, Any]) -> list[str]:
        places = {key: data[key] for key in _PLACES if isinstance(data.get(key), str | list)}
        selected = async_extract_referenced_entity_ids(self._hass, TargetSelection(places))
        named = ENTITY_ID.findall(str(data.get("entity_id", "")).lower())
        return [*named, *(n for n in selected.indirectly_referenced if domain_of(n) == domain)]

    def _is_beyond(self, step: Part, said: str, targets: list[str]) -> bool:
        named = [name for name in ENTITY_ID.findall(said) if name in targets] or targets
        if not (isinstance(step, Command) and named and _BEYOND_IT.search(said)):
            return False
        is_lasting = _OF_THE_MOMENT.isdisjoint(map(domain_of, named))
        return is_lasting and all(map(self._evidence.knows_abilities, named))


def _is_of_a_helper(said: str) -> bool:
    return said.startswith("Invalid value for ") and "range" in said


def _field(step: Part, error: Any) -> Node:
    key = str(next(iter(getattr(error, "path", ())), ""))
    holders = (step.data, step.node["target"], step.node)
    return next((holder[key] for holder in holders if key in holder), step.node)
