"""A capture cut down, by allowlist, to what checks and the engine need and is safe to publish."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from hassay.base.documents import checked
from hassay.ha.domains import ENTITY_ID, FLOW_HELPERS, LOGIC, domain_of, names
from hassay.privacy.absence import PEOPLE, Absence, Flows
from hassay.privacy.identifiers import Identifiers
from hassay.snapshot.actions import actions_in, fields_of
from hassay.snapshot.dashboards import clean_dashboard, energy_sources
from hassay.snapshot.helpers import clean_entry, clean_item, helper_entries
from hassay.snapshot.model import FORMAT, Snapshot
from hassay.snapshot.states import LISTS, clean_state, describing, fixed_words

Item = dict[str, Any]
# These come and go by the minute, and are named after places near the home.
_TRANSIENT = names("geo_location persistent_notification")


class Sanitised(NamedTuple):
    snapshot: dict[str, Any]
    withheld: list[str]  # ids that were left out for holding something private, masked


class _EveryWord(frozenset[str]):
    def __contains__(self, word: object) -> bool:
        return True


def for_this_run(raw: dict[str, Any], place: str) -> Snapshot:
    """One that is never written, and so keeps every id, and all that was made in the UI.

    Its states are a snapshot's, so that a test passes whoever happens to be in.
    """
    whole = {key: part for key, part in raw.items() if key not in ("dashboards", "helpers")}
    parts = sanitise(whole, _EveryWord()).snapshot
    if "config_entries" in raw:
        parts["helper_entries"] = helper_entries(raw["config_entries"])
    if "helpers" in raw:
        apart = ("user_id", "picture", "latitude", "longitude")
        parts["helpers"] = {
            domain: [{key: item[key] for key in item if key not in apart} for item in items]
            for domain, items in raw["helpers"].items()
        }
    return checked(Snapshot, parts | {"dashboards": raw["dashboards"]}, place)


def sanitise(raw: dict[str, Any], public: Collection[str] = ()) -> Sanitised:
    """`public` holds the lower-case words of the repository's files, and `raw["flows"]` its own."""
    absence = Absence(raw["states"], raw["entities"], _flows(raw))
    privacy = Identifiers(raw, public)
    listed = {item["entity_id"] for item in (*raw["states"], *raw["entities"])}
    lasting = {n for n in listed if ENTITY_ID.fullmatch(n) and domain_of(n) not in _TRANSIENT}
    kept = {entity_id for entity_id in lasting if not privacy.hides(entity_id)}

    def of_kept(part: str) -> list[Item]:
        return _sorted((item for item in raw[part] if item["entity_id"] in kept), "entity_id")

    config, clean = _config(raw["config"]), partial(clean_state, privacy=privacy, absence=absence)
    states, entities, orphans = (
        list(map(clean, of_kept("states"))),
        of_kept("entities"),
        _orphans(raw),
    )
    deleted = {entry["entity_id"] for entry in raw.get("deleted", ())} - listed
    # Each is made only if the capture has the part that it is made of.
    makers: dict[str, Callable[[], Any]] = {
        "source": lambda: raw["source"],
        "config": lambda: config,
        "states": lambda: _place_zones(states, config),
        "services": lambda: _services(raw["services"], privacy),
        "custom_actions": lambda: {
            domain: actions_in(text, privacy.hides_label)
            for domain, text in raw["custom_actions"].items()
        },
        "entities": lambda: [_entity(entry, privacy, orphans) for entry in entities],
        "deleted": lambda: sorted(name for name in deleted if not privacy.hides(name)),
        "devices": lambda: _devices(raw, privacy),
        "areas": lambda: _places(raw["areas"], "area_id", "floor_id labels", privacy),
        "floors": lambda: _places(raw["floors"], "floor_id", "level", privacy),
        "labels": lambda: _places(raw["labels"], "label_id", "", privacy),
        "helpers": lambda: _items(raw, privacy, absence, _words(states)),
        "dashboards": lambda: _dashboards(raw["dashboards"], _words(states), privacy),
        "energy": lambda: energy_sources(raw["energy"], privacy),
    }
    snapshot = {"format": FORMAT} | {part: make() for part, make in makers.items() if part in raw}
    if "config_entries" in raw:
        snapshot["helper_entries"] = _entries(raw["config_entries"], entities, privacy, absence)
    now = {entry["id"]: entry["entity_id"] for entry in entities if "id" in entry}
    saved_as = raw.get("saved_as", {}).items()
    former = {n: now[own] for n, own in saved_as if own in now and n not in listed}
    if renamed := {was: name for was, name in former.items() if not privacy.hides(was)}:
        snapshot["renamed"] = renamed
    return Sanitised(snapshot, sorted(map(privacy.masked, lasting - kept)))


def cleaned_again(states: list[Item], raw: dict[str, Any], public: Collection[str]) -> list[Item]:
    """An earlier snapshot's states, which an earlier release may have kept more of."""
    absence = Absence(raw["states"], raw["entities"], _flows(raw))
    privacy = Identifiers(raw, public)
    return [clean_state(state, privacy, absence) for state in states]


def _orphans(raw: dict[str, Any]) -> set[str]:
    """Home Assistant restores the state of an entity that nothing provides, for now or for good."""
    restored = {s["entity_id"] for s in raw["states"] if s.get("attributes", {}).get("restored")}
    entries = {entry.get("entry_id"): entry for entry in raw.get("config_entries", ())}

    def is_orphan(entity: Item) -> bool:
        own = entity.get("config_entry_id")
        if own and entries and own not in entries:
            return True
        is_loaded = entries.get(own, {}).get("state", "loaded") == "loaded"
        return is_loaded and entity["entity_id"] in restored

    return {entity["entity_id"] for entity in raw["entities"] if is_orphan(entity)}


def _entries(
    config_entries: list[Item], entities: list[Item], privacy: Identifiers, absence: Absence
) -> list[Item]:
    made = defaultdict(list)
    for entity in entities:
        made[entity.get("config_entry_id")].append(entity["entity_id"])
    entries = helper_entries(config_entries)
    return [clean_entry(entry, made[entry.get("entry_id")], privacy, absence) for entry in entries]


def _items(
    raw: dict[str, Any], privacy: Identifiers, absence: Absence, words: set[str]
) -> dict[str, list[Item]]:
    ids = {(e["platform"], str(e.get("unique_id"))): e["entity_id"] for e in raw["entities"]}

    def is_telling(domain: str, item: Item) -> bool:
        entity_id = ids.get((domain, item["id"]), f"{domain}.{item['id']}")  # it may be renamed
        return absence.tells(entity_id) or entity_id in absence.secret

    return {
        domain: [
            clean_item(domain, item, privacy, is_telling(domain, item), words)
            for item in _sorted(items, "id")
            if not privacy.hides(f"{domain}.{item['id']}")
        ]
        for domain, items in raw["helpers"].items()
        if items
    }


def _words(states: list[Item]) -> set[str]:
    """States, options and modes, which the snapshot spells out anyway."""
    lists = (s["attributes"][key] for s in states for key in LISTS & s["attributes"].keys())
    return {*fixed_words(), *(str(word) for listed in lists for word in listed)}


def _dashboards(raw: list[Item], words: set[str], privacy: Identifiers) -> list[Item]:
    return [clean_dashboard(one, privacy, words) for one in _sorted(raw, "url_path")]


def _flows(raw: dict[str, Any]) -> Flows:
    """With those of the helpers made in the UI, whose options name what they follow."""
    options = {
        entry.get("entry_id"): [entry["options"], entry.get("subentries")]
        for entry in raw.get("config_entries", ())
        if entry.get("options")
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
        made_up = [key for key in zone.pop("made_up", ()) if key not in ("latitude", "longitude")]
        zone |= {"made_up": made_up} if made_up else {}
    return states


def _services(raw: dict[str, Item], privacy: Identifiers) -> dict[str, Item]:
    return {
        domain: {
            name: _pick(
                {**description, "fields": fields_of(description, privacy.hides_label)},
                "response fields",
            )
            for name, description in actions.items()
            if not privacy.hides(f"{domain}.{name}")
        }
        for domain, actions in raw.items()
    }


def _entity(raw: Item, privacy: Identifiers, orphans: set[str]) -> Item:
    entry = _pick(
        raw,
        """entity_id id platform config_entry_id device_id area_id labels disabled_by hidden_by
        entity_category device_class original_device_class""",
    )
    entry |= _pick_text(raw, "name original_name", privacy)
    if capabilities := describing(raw.get("capabilities") or {}, privacy):
        entry["capabilities"] = capabilities
    if raw["entity_id"] in orphans:
        entry["orphaned"] = True
    if raw["platform"] in FLOW_HELPERS and (options := _entity_options(raw, privacy)):
        entry["options"] = options
    # A device's unique id is often its address. The registry's own id is random, and will do.
    is_true = _is_written_by_user(raw, privacy)
    return entry | {"unique_id": raw["unique_id"] if is_true else raw.get("id", raw["entity_id"])}


def _entity_options(raw: Item, privacy: Identifiers) -> Item:
    """Those that change a helper's state. A lock's hold its code."""
    options = raw.get("options") or {}
    kept = {
        "sensor": _pick(options.get("sensor", {}), "unit_of_measurement"),
        "switch_as_x": _pick(options.get("switch_as_x", {}), "entity_id invert"),
    }
    return {key: part for key, part in kept.items() if part and not privacy.hides(str(part))}


def _is_written_by_user(entry: Item, privacy: Identifiers) -> bool:
    """Definitions in YAML are matched to entities by these unique ids."""
    unique_id, platform = str(entry.get("unique_id") or ""), entry["platform"]
    if not unique_id or platform == "sun":
        return bool(unique_id)
    if (owner := entry.get("config_entry_id")) and platform not in ("mqtt", "knx"):
        # A helper's is its entry's id, and perhaps its kind or a meter's tariff.
        is_of_entry = platform in FLOW_HELPERS and owner in unique_id
        return is_of_entry and not privacy.hides(unique_id.replace(owner, ""))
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
