"""The settings of helpers, people and zones that were made in the UI, less what is private."""

import re
from collections.abc import Iterator
from typing import Any

from hassay.ha.domains import ENTITY_ID, FLOW_HELPERS, REGISTRY_ID, names
from hassay.logic.templates import analyse
from hassay.privacy import classifier
from hassay.privacy.absence import Absence
from hassay.privacy.identifiers import Identifiers
from hassay.snapshot.states import CLOCK, may_be_private

Item = dict[str, Any]
_WEEK = names("monday tuesday wednesday thursday friday saturday sunday")
_ENTRY = names("entry_id domain title options version minor_version subentries disabled_by partial")
_SUBENTRY = ("subentry_id", "subentry_type", "title", "data")
_PLAIN_SETTINGS = names(
    "id min max step minimum maximum mode has_date has_time duration restore radius passive"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|(?:date|strptime)\w*\(\s*\d{4}\b")  # it may be a holiday's


def helper_entries(config_entries: list[Item]) -> list[Item]:
    """Of these kinds alone, and never their `data`: any other entry may hold credentials."""
    entries = []
    for raw in config_entries:
        if raw["domain"] in FLOW_HELPERS and raw.get("source") != "ignore":
            entry = {key: value for key, value in raw.items() if key in _ENTRY and value}
            if subentries := entry.get("subentries"):
                entry["subentries"] = [{key: s.get(key) for key in _SUBENTRY} for s in subentries]
            entries.append({"title": raw["domain"], "options": {}, **entry})
    return sorted(entries, key=lambda entry: str(entry.get("entry_id")))


def clean_entry(entry: Item, entity_ids: list[str], privacy: Identifiers, absence: Absence) -> Item:
    """A setting with anything private in it goes whole, and leaves the entities that it names."""
    named = set(_ids_in(entry))
    is_coded = any(name in absence.secret for name in (*entity_ids, *named))
    is_timetable = entry["domain"] == "tod" and any(map(absence.tells, entity_ids))
    hidden: list[Any] = []

    def cleaned(settings: Item) -> Item:
        kept = {}
        for key, value in settings.items():
            if key == "name" and _is_private(key, value, privacy, is_coded=False):
                kept[key] = entry["domain"]
            elif _is_private(key, value, privacy, is_coded) or (is_timetable and "time" in key):
                hidden.append(value)
            else:
                kept[key] = value
        return kept

    def titled(holder: Item) -> Item:
        is_hidden = _is_private("title", holder["title"], privacy, is_coded=False)
        return holder | ({"title": next(iter(entity_ids), entry["domain"])} if is_hidden else {})

    clean = titled(entry) | {"options": cleaned(entry["options"])}
    if "subentries" in entry:
        clean["subentries"] = [
            titled(s) | {"data": cleaned(s["data"])} for s in entry["subentries"]
        ]
    if hidden:
        clean["partial"] = True
        clean["mentions"] = sorted({name for name in _ids_in(hidden) if not privacy.hides(name)})
    return clean


def clean_item(
    domain: str, raw: Item, privacy: Identifiers, is_telling: bool, words: set[str]
) -> Item:
    """An item of a store: an `input_*`, counter, timer, schedule, person or zone.

    Of free text in a schedule's data, only `words` and the repository's own are kept.
    """

    def is_hidden(data: Any) -> bool:
        texts = (leaf for key, leaf in _leaves("", data) if key and isinstance(leaf, str))
        free = (t for t in texts if t not in words and t.lower() not in privacy.public)
        is_prose = any(
            not (classifier.is_entity_id(t) or re.fullmatch(r"[\d.:]+", t)) for t in free
        )
        return is_prose or _is_private("", data, privacy, is_coded=False)

    helper = {key: raw[key] for key in sorted(_PLAIN_SETTINGS) if raw.get(key) is not None}
    for key in ("name", "unit_of_measurement"):
        if raw.get(key) and not privacy.hides_label(str(raw[key])):
            helper[key] = str(raw[key])
    for day in (day for day in sorted(_WEEK) if raw.get(day)):
        if is_telling or any(is_hidden(p.get("data")) for p in raw[day]):
            helper["partial"] = True
        if not is_telling:
            keys = ("from", "to") if "partial" in helper else ("from", "to", "data")
            helper[day] = [{key: p[key] for key in keys if key in p} for p in raw[day]]
    if domain == "person":
        trackers = raw.get("device_trackers") or ()
        helper["device_trackers"] = [name for name in trackers if not privacy.hides(name)]
    if domain == "input_select":
        helper["options"] = [
            f"hidden option {number}" if privacy.hides_label(option) else option
            for number, option in enumerate(raw["options"], 1)
        ]
    initial, name = raw.get("initial"), f"{raw['id']} {raw.get('name')}"
    is_clock = domain == "input_datetime" and bool(CLOCK.fullmatch(str(initial)))
    if isinstance(initial, int | float):
        is_kept = isinstance(initial, bool) or not (
            is_telling or may_be_private(name, initial, raw.get("unit_of_measurement"))
        )
    else:
        is_kept = initial in helper.get("options", ()) or (is_clock and not is_telling)
    return helper | ({"initial": initial} if is_kept else {})


def _is_private(key: str, value: Any, privacy: Identifiers, is_coded: bool) -> bool:
    """`is_coded` where the helper holds or reads a code, which any literal of it may then be."""
    for label, leaf in _leaves(key, value):
        text = str(leaf)
        if classifier.is_private(label, leaf):
            return True
        if not isinstance(leaf, str):
            is_code = is_coded and not isinstance(leaf, bool) and re.search(r"\d{3}", text)
            if is_code or (classifier.is_precise(leaf) and abs(leaf) >= 1):
                return True
        elif classifier.is_entity_id(text) or REGISTRY_ID.fullmatch(text):
            if "." in text and privacy.hides(text):
                return True
        elif _is_private_text(label, text, privacy, is_coded):
            return True
    return False


def _is_private_text(label: str, text: str, privacy: Identifiers, is_coded: bool) -> bool:
    if is_coded and ("{" in text or label in ("value", "to_state", "state")):
        return True
    if any(privacy.hides(name) for name in _ids_in(text)):
        return True
    rest = re.sub(r"(?<![\d.])0\.\d+", "0", text)  # a price has a coordinate's decimals
    words = ENTITY_ID.sub(lambda m: "" if classifier.is_entity_id(m[0]) else m[0], rest)
    quoted = (match[2] for match in re.finditer(r"""(["'])(.*?)\1""", words))
    outside = re.sub(r"\{\{.*?\}\}|\{%.*?%\}", " ", words, flags=re.DOTALL)
    has_digits = any(re.search(r"(?<![\w.])\d{4,}(?![\w.])", part) for part in (*quoted, outside))
    return bool(
        has_digits
        or _DATE.search(rest)
        or classifier.looks_random(words)
        or privacy.hides_label(rest)
    )


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Keys too, since a scene's are entity ids."""
    if isinstance(value, dict):
        for name, child in value.items():
            yield "", name
            yield from _leaves(str(name), child)
    elif isinstance(value, list):
        for child in value:
            yield from _leaves(key, child)
    elif value is not None:
        yield key, value


def _ids_in(value: Any) -> Iterator[str]:
    for key, leaf in _leaves("", value):
        if isinstance(leaf, str) and "{" in leaf:
            yield from entities_read_by(leaf)
        elif key not in ("action", "service") and classifier.is_entity_id(str(leaf)):
            yield leaf


def entities_read_by(template: str) -> list[str]:
    named = analyse(template)["names"]
    return [name for kind, name, is_certain in named if kind == "entity" and is_certain]
