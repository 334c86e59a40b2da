"""Conditions of integrations that do not run. A test says whether each holds."""

from collections.abc import Callable
from typing import Any

from hassay.engine import patches
from hassay.engine.errors import RequestError
from hassay.ha.domains import PLATFORMS, names
from hassay.logic.parts import Part
from hassay.logic.routines import Routine

_VALIDATE = ".helpers.condition:async_validate_condition_config"
_ANSWERS = "hassay_conditions"
_WRITTEN = "hassay_written"
_BUILT_IN = names("and not numeric_state or state sun template time trigger zone")


def stand_in_for_conditions(is_outside: Callable[[str], bool]) -> None:
    """Each becomes a device condition, which is the kind that `checker` is asked about."""

    async def validate(hass: Any, config: Any) -> Any:
        if isinstance(config, dict) and is_outside(str(config.get("condition"))):
            # Whether it is enabled may be a template, which the schema of any kind will compile.
            common = {key: config[key] for key in ("alias", "enabled") if key in config}
            valid = await patches.original(_VALIDATE)(hass, common | _ALWAYS)
            options = {"domain": "hassay", _WRITTEN: config}
            return {**valid, "condition": "device", "options": options}
        return await patches.original(_VALIDATE)(hass, config)

    patches.replace(_VALIDATE, validate)


_ALWAYS = {"condition": "and", "conditions": []}


def checker(config: dict[str, Any]) -> Callable[..., bool]:
    return lambda hass, variables=None: hass.data[_ANSWERS].holds(config.get(_WRITTEN, config))


class Conditions:
    def __init__(self, on_guess: Callable[[dict[str, Any]], None]) -> None:
        self._on_guess = on_guess
        self._answers: list[tuple[dict[str, Any], bool]] = []

    def attach(self, hass: Any) -> None:
        hass.data[_ANSWERS] = self

    def answer(self, fields: dict[str, Any], result: bool) -> None:
        self._answers.insert(0, (fields, result))

    def holds(self, config: dict[str, Any]) -> bool:
        for fields, result in self._answers:
            if has_fields(config, fields):
                return result
        self._on_guess(config)
        return True


def is_written(routines: list[Routine], fields: dict[str, Any]) -> bool:
    parts = [p for routine in routines for p in routine.walk() if is_condition_with(p, fields)]
    if parts and all(map(_goes_by_states, parts)):
        raise RequestError(
            "Home Assistant works that condition out from states and the time, so set those"
        )
    return bool(parts)


def is_condition_with(part: Part, fields: dict[str, Any]) -> bool:
    node = part.node
    return part.role == "condition" and node.is_mapping and has_fields(node.plain(), fields)


def _goes_by_states(condition: Part) -> bool:
    is_of_an_entity = condition.type == "device" and condition.node["domain"].text in PLATFORMS
    return is_of_an_entity or condition.type in _BUILT_IN


def has_fields(config: dict[str, Any], fields: dict[str, Any]) -> bool:
    """Those under `options` and `target` count as the condition's own."""
    nested = [config.get(key) for key in ("options", "target")]
    flat = {k: v for part in (*nested, config) if isinstance(part, dict) for k, v in part.items()}
    return all(key in flat and has_value(flat[key], value) for key, value in fields.items())


def has_value(configured: Any, value: Any) -> bool:
    return str(value) in map(str, configured if isinstance(configured, list) else [configured])
