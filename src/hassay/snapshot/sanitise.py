"""A capture cut down, by allowlist, to what checks and the engine need and is safe to publish."""

import re
from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from hassay.ha.domains import ENTITY_ID, LOGIC, domain_of, names
from hassay.privacy.absence import PEOPLE, Absence, Flows
from hassay.privacy.identifiers import Identifiers
from hassay.snapshot.model import FORMAT
from hassay.snapshot.states import CLOCK, clean_state, describing, may_be_private

Item = dict[str, Any]
# These come and go by the minute, and are named after places near the home.
_TRANSIENT = names("geo_location persistent_notification")
_WEEK = "monday tuesday wednesday thursday friday saturday sunday"


class Sanitised(NamedTuple):
    snapshot: dict[str, Any]
    withheld: list[str]  # ids that were left out for holding something private, masked


def sanitise(raw: dict[str, Any], public: Collection[str] = ()) -> Sanitised:
    """`public` holds the lower-case words of the repository's files, and `raw["flows"]` its own."""
    absence = Absence(raw["states"], raw["entities"], _flows(raw))
    privacy = Identifiers(raw, public)
    listed = {item["entity_id"] for item in (*raw["states"], *raw["entities"])}
    lasting = {n for n in listed if ENTITY_ID.fullmatch(n) and domain_of(n) not in _TRANSIENT}
    kept = {entity_id for entity_id in lasting if not privacy.hides(entity_id)}

    def of_kept(part: str) -> list[Item]:
        return _sorted((item for item in raw[part] if item["entity_id"] in kept), "entity_id")

    config = _config(raw["config"])
    snapshot = {
        "format": FORMAT,
        "config": config,
        "states": _place_zones(
            [clean_state(s, privacy, absence) for s in of_kept("states")], config
        ),
        "services": _services(raw["services"], privacy) if "services" in raw else None,
        "entities": [_entity(entry, privacy) for entry in of_kept("entities")],
        "devices": _devices(raw, privacy),
        "areas": _places(raw["areas"], "area_id", "floor_id labels", privacy),
        "floors": _places(raw["floors"], "floor_id", "level", privacy),
        "labels": _places(raw["labels"], "label_id", "", privacy),
        "helpers": {
            domain: [
                _helper(domain, item, privacy, _is_telling(domain, item, raw, absence))
                for item in _sorted(items, "id")
                if not privacy.hides(f"{domain}.{item['id']}")
            ]
            for domain, items in raw["helpers"].items()
            if items
        },
    }
    parts = {key: part for key, part in snapshot.items() if part is not None}
    return Sanitised(parts, sorted(map(privacy.masked, lasting - kept)))


def _flows(raw: dict[str, Any]) -> Flows:
    """With those of the helpers made in the UI, whose options name what they follow."""
    options = {
        entry.get("entry_id"): entry.get("options") for entry in raw.get("config_entries", ())
    }
    made_in_ui = {
        entry["entity_id"]: _named_in(str(options[entry["config_entry_id"]]))
        for entry in raw["entities"]
        if entry["platform"] in LOGIC and options.get(entry.get("config_entry_id") or "")
    }
    return {**made_in_ui, **raw.get("flows", {})}


def _named_in(text: str) -> set[str]:
    named = set(re.findall(rf"(?<!\w)(?=({ENTITY_ID.pattern}))", text))
    return named | ({PEOPLE} if named & {"states.person", "states.device_tracker"} else set())


def _is_telling(domain: str, helper: Item, raw: dict[str, Any], absence: Absence) -> bool:
    """Whether a helper's entity, which may have been renamed, is private."""
    own = (
        e for e in raw["entities"] if (e["platform"], e.get("unique_id")) == (domain, helper["id"])
    )
    entity_id = next((entry["entity_id"] for entry in own), f"{domain}.{helper['id']}")
    return absence.tells(entity_id) or entity_id in absence.secret


def _sorted(items: Iterable[Item], key: str) -> list[Item]:
    return sorted(items, key=itemgetter(key))


def _pick(source: Item, keys: str) -> Item:
    picked = {key: source[key] for key in keys.split() if source.get(key) not in (None, [], {})}
    return picked | ({"labels": sorted(picked["labels"])} if "labels" in picked else {})


def _pick_text(source: Item, keys: str, privacy: Identifiers) -> Item:
    texts = {key: str(value) for key, value in _pick(source, keys).items()}
    return {key: text for key, text in texts.items() if not privacy.hides_label(text)}


def _config(raw: Item) -> Item:
    config = _pick(raw, "version time_zone unit_system currency country language")
    # A whole degree is about 100 km, and moves sunrise by a few minutes.
    config |= {key: float(round(value)) for key, value in _pick(raw, "latitude longitude").items()}
    config |= {key: int(round(value, -2)) for key, value in _pick(raw, "elevation").items()}
    return config | ({"components": sorted(raw["components"])} if "components" in raw else {})


def _place_zones(states: list[Item], config: Item) -> list[Item]:
    """Zone triggers need coordinates, so each zone gets invented ones, clear of the others."""
    zones = [state for state in states if domain_of(state["entity_id"]) == "zone"]
    latitude, longitude = config.get("latitude", 0.0), config.get("longitude", 0.0)
    for number, zone in enumerate(zones, 1):
        step = 0 if zone["entity_id"] == "zone.home" else number / (-10 if latitude > 0 else 10)
        zone["attributes"] |= {"latitude": round(latitude + step, 1), "longitude": longitude}
    return states


def _services(raw: dict[str, Item], privacy: Identifiers) -> dict[str, Item]:
    return {
        domain: {
            name: _pick(description, "response")
            for name, description in actions.items()
            if not privacy.hides(f"{domain}.{name}")
        }
        for domain, actions in raw.items()
    }


def _entity(raw: Item, privacy: Identifiers) -> Item:
    entry = _pick(
        raw,
        """entity_id id platform config_entry_id device_id area_id labels disabled_by hidden_by
        entity_category device_class original_device_class""",
    )
    entry |= _pick_text(raw, "name original_name", privacy)
    if capabilities := describing(raw.get("capabilities") or {}, privacy):
        entry["capabilities"] = capabilities
    # A device's unique id is often its address. The registry's own id is random, and will do.
    is_true = _is_written_by_user(raw, privacy)
    return entry | {"unique_id": raw["unique_id"] if is_true else raw.get("id", raw["entity_id"])}


def _is_written_by_user(entry: Item, privacy: Identifiers) -> bool:
    """Definitions in YAML are matched to entities by these unique ids."""
    unique_id, platform = str(entry.get("unique_id") or ""), entry["platform"]
    if not unique_id or platform == "sun":
        return bool(unique_id)
    if entry.get("config_entry_id") and platform not in ("mqtt", "knx"):
        return False
    is_spelt_out = all(word in privacy.public for word in unique_id.lower().split())
    return is_spelt_out or (platform in LOGIC and not privacy.hides(unique_id))


def _devices(raw: dict[str, Any], privacy: Identifiers) -> list[Item]:
    devices = {}
    for source in raw["devices"]:
        device = _pick(source, "id area_id labels disabled_by entry_type parent_device_id")
        device |= _pick_text(source, "name name_by_user manufacturer model model_id", privacy)
        owners = [source.get("config_entry_id"), source.get("primary_config_entry")]
        if owner := next(filter(None, [*owners, *sorted(source.get("config_entries", ()))]), None):
            device["config_entry_id"] = owner
        domains = sorted({pair[0] for pair in source.get("identifiers") or () if pair})
        if domains := [domain for domain in domains if domain.isidentifier()]:
            device["identifiers"] = [[domain, source["id"]] for domain in domains]
        devices[source["id"]] = device
    # Home Assistant still honours the id that a device had before it was split by integration.
    for old_id, split in raw.get("composites", {}).items():
        parts = sorted(split["split_ids"])
        shared = _pick(devices.get(parts[0], {}), "name name_by_user config_entry_id")
        devices.setdefault(old_id, {**shared, "id": old_id, "split_ids": parts})
    return _sorted(devices.values(), "id")


def _places(items: list[Item], key: str, others: str, privacy: Identifiers) -> list[Item]:
    return [
        {"name": item[key], **_pick(item, f"{key} {others}"), **_pick_text(item, "name", privacy)}
        for item in _sorted(items, key)
    ]


def _helper(domain: str, raw: Item, privacy: Identifiers, is_telling: bool) -> Item:
    helper = _pick(raw, "id min max step minimum maximum mode has_date has_time duration restore")
    helper |= _pick_text(raw, "name unit_of_measurement", privacy)
    for day, periods in _pick(raw, "" if is_telling else _WEEK).items():
        helper[day] = [_pick(period, "from to") for period in periods]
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
    return helper | (_pick(raw, "initial") if is_kept else {})
