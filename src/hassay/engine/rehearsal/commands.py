"""Whether the configuration is to blame for a step that Home Assistant refused."""

import re
from typing import Any, NamedTuple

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


class Blame(NamedTuple):
    node: Node
    causes: list[Node]  # whose values led to it
    is_proven: bool = True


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

    def blame(self, step: Part, error: BaseException, call: Call | None) -> Blame | None:
        found = self._blame(step, error, call)
        return found if found and not any(map(holds_secret, found.causes)) else None

    def _blame(self, step: Part, error: BaseException, call: Call | None) -> Blame | None:
        """What is wrong as it is written, without a template, other tiers report."""
        said = str(error)
        if isinstance(error, ServiceNotFound):
            return _if_templated(step.action) if error.domain in self._services else None
        if isinstance(error, ServiceNotSupported):
            return self._unsupported(step, (error.translation_placeholders or {})["entity_id"])
        if isinstance(step, Repeat):
            return _if_templated(step.for_each or step.count)
        if is_invalid(error) and not _is_of_a_helper(said):
            return _if_templated(_field(step, error))
        if _NO_MAPPING in said:
            return _if_templated(step.data)
        is_beyond = call and self._is_beyond(step, said, self._targets(*call))
        return Blame(step.node, [step.node]) if is_beyond else None

    def _unsupported(self, step: Part, entity_id: str) -> Blame | None:
        if not self._evidence.knows_abilities(entity_id):
            return None
        aim = [step.action, step.node["target"], step.node["entity_id"], step.data["entity_id"]]
        aim += [step.data] * step.data.is_template
        # A player offers more once it is playing.
        is_asleep = self._evidence.captured_state(entity_id) not in _AWAKE
        may_grow = domain_of(entity_id) == "media_player" and is_asleep
        return Blame(
            step.action or step.node, aim, not (may_grow or entity_id in self._redefinable)
        )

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


def _if_templated(node: Node) -> Blame | None:
    return Blame(node, [node]) if any(inner.is_template for inner in node.walk()) else None


def _is_of_a_helper(said: str) -> bool:
    return said.startswith("Invalid value for ") and "range" in said


def _field(step: Part, error: Any) -> Node:
    key = str(next(iter(getattr(error, "path", ())), ""))
    holders = (step.data, step.node["target"], step.node)
    return next((holder[key] for holder in holders if key in holder), step.node)
