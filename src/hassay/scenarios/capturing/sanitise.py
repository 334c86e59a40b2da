"""Takes what is private out of what is about to be stored in a scenario."""

import re
from collections.abc import Callable, Collection
from datetime import date
from functools import cache
from typing import Any

from hassay.ha.domains import domain_of, names
from hassay.privacy import classifier, credentials
from hassay.privacy.absence import Absence, with_neutral_modes
from hassay.privacy.classifier import Private, is_entity_id, is_telling, kind_of
from hassay.privacy.documents import private_values_in_data
from hassay.privacy.masking import remembered
from hassay.privacy.values import KnownValues
from hassay.scenarios.comparing.values import State
from hassay.snapshot.states import DESCRIPTION, TRAITS

REDACTED = "**REDACTED**"  # as Home Assistant's own diagnostics write it
# A run needs these, though a home may keep them among its secrets.
_SETTINGS = names("timezone currency country language unit_system ha_version integration")
_DATED = ("input_datetime", "date", "datetime")
_NUMBERS = ("input_number", "number", "counter")
_PLANNED_DAYS = 2  # a date this near is part of the day's plan, and one further off may be a trip


def masked(message: str, holder: Any) -> str:
    """A message, without whatever it quotes of the secrets in `holder`."""
    return _cleaner(holder)(message, "")


def as_input(state: State, absence: Absence, home: Collection[float]) -> State:
    """A live state, less what it says of who is where. `home` is a latitude and a longitude."""
    name, value = state["entity_id"], state["state"]
    traits = with_neutral_modes(state["attributes"])
    neutral = absence.neutral_state(name, value, traits) if absence.tells(name) else None
    if domain_of(name) in _DATED and (neutral or _is_far_off(value)):
        has_date, has_time = (traits.get(key, True) for key in ("has_date", "has_time"))
        midnight = " ".join([str(date.today())] * has_date + ["00:00:00"] * has_time)
        neutral = midnight if domain_of(name) == "input_datetime" else "unknown"
    elif name in absence.secret and is_telling(value):
        neutral = _stand_in_for_secret(name, traits)
    elif domain_of(name) == "calendar" or (
        "options" in traits and classifier.is_about_absence(value)
    ):
        neutral = absence.neutral_state(name, value, traits)
    if neutral is None:
        kept = {key: _vague(one, home) for key, one in traits.items() if not _identifies(key)}
        is_bare = "unit_of_measurement" not in traits
        shown = classifier.coarse(value) if is_bare else _vague(value, home)
        return {**state, "state": shown, "attributes": kept}
    described = {key: one for key, one in traits.items() if key in DESCRIPTION | TRAITS}
    return {"entity_id": name, "state": neutral, "attributes": described}


def without_secrets(document: Any, config: Any = None) -> tuple[Any, list[str]]:
    """A copy, and the path of each value that was changed. Copies of `config`'s secrets go too."""
    clean_text = _cleaner([document, config])
    paths: list[str] = []

    def clean(value: Any, path: tuple[Any, ...], key: str, is_within_secret: bool) -> Any:
        if isinstance(value, dict):
            safe = _with_safe_state(value) if "state" in value else value
            if safe is not value:
                paths.append(_shown((*path, "state")))
            is_secret = is_within_secret or (
                kind_of(key) is Private.SECRET and not is_entity_id(key)
            )
            return {
                (name := clean_text(own, own)): clean(child, (*path, name), own, is_secret)
                for own, child in safe.items()
            }
        if isinstance(value, list):
            return [
                clean(item, (*path, _name(item, at)), key, is_within_secret)
                for at, item in enumerate(value)
            ]
        if path[:1] == ("environment",) and key in _SETTINGS:
            return value
        if _is_secret(key, value) or (is_within_secret and isinstance(value, str) and value):
            result = REDACTED
        elif classifier.is_coordinate(key, value):
            result = _to_whole_degrees(value)
        else:
            result = clean_text(value, key) if isinstance(value, str) else value
        if result != value:
            paths.append(_shown(path))
        return result

    return clean(document, (), "", False), paths


def _vague(value: Any, home: Collection[float]) -> Any:
    """A forecast keeps its decimals, but a number or a pair that may be a place does not."""
    if isinstance(value, dict):
        return {key: _vague(child, home) for key, child in value.items()}
    numbers = value if isinstance(value, list) and len(value) in (2, 3) else [value]
    return classifier.coarse(value) if any(classifier.is_near(n, home) for n in numbers) else value


def _shown(path: tuple[Any, ...]) -> str:
    return ".".join(map(str, path))


def _name(item: Any, position: int) -> Any:
    return item.get("entity_id", position) if isinstance(item, dict) else position


def _identifies(key: str) -> bool:
    return kind_of(key) is Private.ADDRESS or key in ("user_id", "gps_accuracy")


def _is_secret(key: str, value: Any) -> bool:
    if isinstance(value, int | float) and key.lower() == "code":
        return value > 999  # a shorter one is a status or a kind of weather, and is an input
    is_account = kind_of(key) is Private.ACCOUNT and not is_entity_id(key)
    return classifier.is_secret(key, value) or (is_account and is_telling(value))


def _with_safe_state(state: State) -> State:
    """The same object, unless its state is private."""
    name, value = state.get("entity_id"), state["state"]
    if not isinstance(name, str) or not is_telling(value):
        return state
    traits = found if isinstance(found := state.get("attributes"), dict) else {}
    if classifier.is_secret_state(state):
        safe = _stand_in_for_secret(name, traits)
    elif classifier.holds_coordinate(name, value, traits.get("unit_of_measurement")):
        safe = _to_whole_degrees(value)
    else:
        safe = "home" if domain_of(name) in ("person", "device_tracker") else value
    return state if safe == value else {**state, "state": safe}


def _stand_in_for_secret(entity_id: str, traits: dict[str, Any]) -> str:
    """One that the entity will take."""
    if domain_of(entity_id) in _NUMBERS:
        return str(traits.get("min", traits.get("minimum", 0)))
    if "unit_of_measurement" in traits:
        return "0"
    return (
        "unknown" if traits.get("pattern") or traits.get("max", 255) < len(REDACTED) else REDACTED
    )


def _to_whole_degrees(value: Any) -> Any:
    """As in a snapshot. One in another unit keeps its first two figures."""

    def rounded(number: float) -> float:
        return float(round(number)) if abs(number) <= 360 else float(f"{number:.2g}")

    if isinstance(value, str):
        return re.sub(r"-?\d+\.\d{2,}|-?\d{6,}", lambda one: str(rounded(float(one[0]))), value)
    return type(value)(rounded(value))


def _is_far_off(state: str) -> bool:
    day = re.match(r"\d{4}-\d\d-\d\d", state)
    return bool(day and abs((date.fromisoformat(day[0]) - date.today()).days) > _PLANNED_DAYS)


def _cleaner(holder: Any) -> Callable[[str, str], str]:
    known = KnownValues()
    for value in (*remembered(), *private_values_in_data(holder)):
        known.add(value)

    @cache  # forecasts repeat their timestamps thousands of times
    def clean(text: str, key: str) -> str:
        # Nothing follows a value through an integration, so only a whole one goes by its key.
        spans = [span for span in known.find(text) if span != (0, len(text))]
        if is_entity_id(text):  # a password such as `homeassistant` is a word of ids too
            spans = [(a, b) for a, b in spans if not text[a:b].replace("_", "").isalpha()]
        else:
            spans += [*known.find(text, key), *credentials.in_any_text(text)]
        return credentials.masked(text, spans, REDACTED)

    return clean
