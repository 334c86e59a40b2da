"""What a field of an action takes, by its description and by the entity that it is aimed at."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from hassay.base.wording import did_you_mean, some
from hassay.ha.descriptions import Field
from hassay.ha.domains import ENTITY_ID, domain_of
from hassay.logic.literals import as_number
from hassay.rules.values.possible import Possible

_TEMPERATURES = ("min_temp", "max_temp")
_HUMIDITIES = ("min_humidity", "max_humidity")
# By action and field: the settings, or attributes, that hold the entity's own limits.
_LIMITS = {
    ("climate.set_humidity", "humidity"): _HUMIDITIES,
    ("climate.set_temperature", "target_temp_high"): _TEMPERATURES,
    ("climate.set_temperature", "target_temp_low"): _TEMPERATURES,
    ("climate.set_temperature", "temperature"): _TEMPERATURES,
    ("counter.set_value", "value"): ("minimum", "maximum"),
    ("humidifier.set_humidity", "humidity"): _HUMIDITIES,
    ("input_number.set_value", "value"): ("min", "max"),
    ("number.set_value", "value"): ("min", "max"),
}
_STATES = ("hvac_mode", "operation_mode", "option")
_WARMEST_WHITE = 1000  # kelvin; anything less is surely in mireds


@dataclass(frozen=True)
class Accepted:
    takes: Callable[[Any], bool]
    rule: str
    advice: Callable[[Any], str]
    is_enforced: bool = True  # Home Assistant raises, and the list or limit does not change
    is_the_entitys: bool = False


def accepted_by_field(action: str, key: str, field: Field) -> list[Accepted]:
    """A selector is drawn for the editor. Only where it is a whole scale is it the schema's too."""
    kind, options = (field.selector.kind, field.selector.options) if field.selector else ("", {})
    if kind == "color_temp" and options.get("unit") == "kelvin":
        plausible = numbers(key, _WARMEST_WHITE, None)
        return [numbers(key), replace(plausible, is_enforced=False, advice=_in_kelvin)]
    if kind == "number" or action == "number.set_value":
        limits = options.get("min"), options.get("max")
        is_scale = limits == (0, 1) or (limits == (0, 100) and "unit_of_measurement" in options)
        return [numbers(key, *limits) if is_scale else numbers(key)]
    if kind == "select" and not options.get("multiple") and key != "color_name":
        listed = one_of(key, options["options"])
        return [replace(listed, takes=lambda one: not isinstance(one, str) or listed.takes(one))]
    return []


def accepted_by_entity(possible: Possible, action: str, key: str, entity: str) -> list[Accepted]:
    if names := _LIMITS.get((action, key)):
        least, most = (as_number(possible.setting(entity, name)) for name in names)
        found = numbers(entity, least, most)
    elif action == "input_text.set_value" and (most := as_number(possible.setting(entity, "max"))):
        rule = f"{entity} takes at most {most:g} characters"
        found = Accepted(
            lambda one: len(str(one)) <= most, rule, lambda _: "raise its `max`", False
        )
    elif listed := possible.modes(entity) if key in _STATES else possible.listed(entity, key):
        # One option alone is a placeholder, and something else may change the options as it runs.
        is_fixed = len(listed) > 1 and domain_of(entity) not in ("select", "vacuum", "humidifier")
        live = possible.project.inventory.attributes(entity).get("options")
        is_fixed = is_fixed and (not isinstance(live, list) or set(map(str, live)) == listed)
        each = one_of(entity, listed)
        found = replace(each, takes=lambda one: isinstance(one, bool) or each.takes(one))
        found = replace(found, is_enforced=is_fixed)
    else:
        return []
    return [replace(found, is_the_entitys=True)]


def numbers(name: str, least: float | None = None, most: float | None = None) -> Accepted:
    def takes(value: Any) -> bool:
        number = as_number(value)
        if number is None:
            return False
        return (least is None or number >= least) and (most is None or number <= most)

    def advice(value: Any) -> str:
        if isinstance(value, str) and ENTITY_ID.fullmatch(value):
            return f"to use its state, write \"{{{{ states('{value}') }}}}\""
        return "give a number" if as_number(value) is None else "keep it within that"

    ends = [f"from {least:g}"] if least is not None else []
    ends += [f"{'to' if ends else 'up to'} {most:g}"] if most is not None else []
    return Accepted(takes, " ".join([f"{name} takes a number", *ends]), advice)


def one_of(name: str, options: Collection[str]) -> Accepted:
    return Accepted(
        lambda value: str(value) in options,
        f"{name} takes only {some(sorted(options), 8)}",
        lambda value: did_you_mean(str(value), options) or "use one of those",
    )


def _in_kelvin(mireds: Any) -> str:
    number = as_number(mireds)
    return f"{mireds} mireds is {round(1e6 / number)} K" if number else "give it in kelvin"
