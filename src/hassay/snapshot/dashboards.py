"""Stored dashboards cut down to their structure and what they name. Their prose can be anything."""

import re
from typing import Any

from hassay.ha.domains import ENTITY_ID, REGISTRY_ID, names
from hassay.privacy import classifier
from hassay.privacy.identifiers import Identifiers
from hassay.snapshot.helpers import entities_read_by
from hassay.snapshot.states import is_safe_name

# Checks take this for something that a card fills in, and pass over it.
HIDDEN = "[[hidden]]"
# Under these, a single word is one of the frontend's or an id.
_WORDS = names(
    """type action condition perform_action service entity entity_id entities area area_id floor_id
    label_id device_id attribute"""
)
_STATES = names("state state_not option")
_WORD = re.compile(r"(custom:)?[\w.-]{1,80}")


def clean_dashboard(raw: dict[str, Any], privacy: Identifiers, states: set[str]) -> dict[str, Any]:
    """`states` are the options of the home's entities, which the snapshot has anyway."""
    config = _clean("", raw["config"], privacy, states)
    views = raw["config"].get("views")
    for view, clean in zip(views, config["views"], strict=True) if isinstance(views, list) else ():
        for key in ("title", "path"):  # they say where to click
            if isinstance(view, dict) and _is_name(view.get(key), privacy):
                clean[key] = view[key]
    title = raw["title"] if _is_name(raw["title"], privacy) else "(its name is hidden)"
    url_path = HIDDEN if privacy.hides(raw["url_path"]) else raw["url_path"]
    return {"url_path": url_path, "title": title, "config": config}


def energy_sources(raw: Any, privacy: Identifiers) -> Any:
    """The entities, each under its own key. Prices, names and others' statistics go."""
    if isinstance(raw, dict):
        return {key: kept for key in raw if (kept := energy_sources(raw[key], privacy))}
    if isinstance(raw, list):
        return [kept for item in raw if (kept := energy_sources(item, privacy))]
    is_id = isinstance(raw, str) and classifier.is_entity_id(raw)
    return raw if is_id and not privacy.hides(raw) else None


def _clean(key: str, value: Any, privacy: Identifiers, states: set[str]) -> Any:
    if isinstance(value, dict):
        return {
            name: _clean(name, child, privacy, states)
            for name, child in value.items()
            if is_safe_name(name, privacy) or _is_id(name, privacy)
        }
    if isinstance(value, list):
        return [_clean(key, item, privacy, states) for item in value]
    if not isinstance(value, str):
        return value if value is None or isinstance(value, bool) else type(value)(1)
    if not value or _is_id(value, privacy) or (key in _STATES and value in states):
        return value
    if key in _WORDS and _WORD.fullmatch(value) and not privacy.hides_label(value):
        is_shaped = REGISTRY_ID.fullmatch(value) or not classifier.looks_random(value)
        return value if is_shaped and not value.isdigit() else HIDDEN
    is_template = ("{{" in value or "{%" in value) and "[[" not in value and "${" not in value
    read = entities_read_by(value) if is_template else []
    shown = (name for name in dict.fromkeys(read) if _is_id(name, privacy))
    return "\n".join(f"{{{{ states('{name}') }}}}" for name in shown) or HIDDEN


def _is_id(text: str, privacy: Identifiers) -> bool:
    is_id = ENTITY_ID.fullmatch(text) and classifier.is_entity_id(text)
    return bool(is_id) and not privacy.hides_label(text)


def _is_name(text: Any, privacy: Identifiers) -> bool:
    return isinstance(text, str) and not privacy.hides_label(text) and not re.search(r"\d{4}", text)
