"""A new snapshot laid over the committed one."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from hassay.base.documents import OtherFormat
from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.base.wording import count, some
from hassay.snapshot.id_list import parse_id_list
from hassay.snapshot.model import load_snapshot
from hassay.snapshot.sanitise import sanitise
from hassay.snapshot.states import DESCRIPTION, TRAITS
from hassay.snapshot.writing import Data, entity_ids, write_snapshot

_LISTED = 200


def refresh(
    root: Path,
    json_name: str,
    list_name: str,
    raw: Data,
    public: Collection[str],
    readings: bool,
    annotated: Callable[[Data, Data], Data] = lambda old, new: new,
) -> list[str]:
    """Brings the two files up to date with a capture, and gives the lines to tell the user.

    `annotated` is given the old snapshot and the new, and adds to the new.
    """
    new, withheld = sanitise(raw, public)
    if not entity_ids(new):
        raise CannotRun("the home has no entities, so there is nothing to record")
    old = _committed(root, json_name)
    new = annotated(old, new)
    listed: set[str] = set()
    with suppress(CannotRun):
        listed = set(parse_id_list(list_name, read_text(root / list_name, list_name)))
    # Stored files hold few states, so the first live snapshot brings its own.
    if not readings and ("services" in old or "services" not in new):
        new = keeping_readings(old, new)
    if new == old and listed == entity_ids(new):
        lines = ["Nothing changed" if readings else "Nothing changed; --readings takes new states"]
    else:
        write_snapshot(new, root / json_name, root / list_name)
        before = old or {"states": [{"entity_id": name} for name in listed]}
        lines = list(differences(before, new))
        total = count(len(entity_ids(new)), "entity", "entities")
        lines.append(f"Wrote {json_name} and {list_name}: {total}")
    if withheld:
        lines += [
            f"Left out {count(len(withheld), 'entity', 'entities')} with an address or serial "
            f"number in the id: {some(dict.fromkeys(withheld), 10)}",
            "Checks will say that they do not exist. To use one, rename it in Home Assistant or "
            "write its id in your configuration, and then take another snapshot.",
        ]
    if elsewhere := [name for name, by in new.get("origins", {}).items() if by == "elsewhere"]:
        lines.append(
            f"The home's YAML has {count(len(elsewhere), 'entity', 'entities')} that this "
            f"repository lacks, taken to exist: {some(sorted(elsewhere), 10)}"
        )
    if "services" not in new:
        lines.append("Stored files list no actions, so action names will not be checked")
    return lines


def _committed(root: Path, name: str) -> Data:
    try:
        parts = load_snapshot(root / name, name).model_dump()
    except OtherFormat:
        raise
    except CannotRun:  # absent, or left unreadable by a merge
        return {}
    return {key: part for key, part in parts.items() if part is not None}


def keeping_readings(old: Data, new: Data) -> Data:
    """What exists is the new snapshot's. States that tests start from stay the old one's."""
    before = {state["entity_id"]: state for state in old.get("states", ())}
    states = [
        _merged(before[state["entity_id"]], state) if state["entity_id"] in before else state
        for state in new["states"]
    ]
    return {**new, "states": states}


def _merged(old: Data, new: Data) -> Data:
    was, now = old.get("attributes", {}), new["attributes"]
    described = DESCRIPTION
    if new["entity_id"].startswith("media_player."):  # its features vary with what is playing
        described -= {"supported_features", "sound_mode_list"}
    fresh = described | TRAITS
    if new["entity_id"].startswith("zone."):
        fresh |= {"latitude", "longitude"}
    if "available_modes" in now:  # a humidifier's mode is a reading
        fresh -= {"mode"}
    attributes = {key: value for key, value in was.items() if key not in described}
    attributes |= {key: value for key, value in now.items() if key in fresh}
    is_gone = old["state"] in was.get("options", ()) and old["state"] not in now.get(
        "options", [old["state"]]
    )
    return {**new, "state": (new if is_gone else old)["state"], "attributes": attributes}


def differences(old: Data, new: Data) -> Iterator[str]:
    """Lines for the user. An entity keeps its registry id when it is renamed."""
    named = {entry["id"]: entry["entity_id"] for entry in old.get("entities", ()) if "id" in entry}
    renamed = {
        named[entry["id"]]: entry["entity_id"]
        for entry in new["entities"]
        if named.get(entry.get("id"), entry["entity_id"]) != entry["entity_id"]
    }
    before, after = entity_ids(old) - renamed.keys(), entity_ids(new) - {*renamed.values()}
    yield from _listed("added", after - before)
    yield from _listed("removed", before - after)
    yield from _listed("renamed", {f"{was} -> {now}" for was, now in renamed.items()})
    for part in ("device", "area", "floor", "label"):
        was, now = _names(old, part), _names(new, part)
        yield from _listed(f"added {part}", {now[i] for i in now.keys() - was.keys()})
        yield from _listed(f"removed {part}", {was[i] for i in was.keys() - now.keys()})
        both = was.keys() & now.keys()
        yield from _listed(
            f"renamed {part}", {f"{was[i]} -> {now[i]}" for i in both if was[i] != now[i]}
        )
    if old.get("services") and new.get("services"):
        yield from _listed("added action", _actions(new) - _actions(old))
        yield from _listed("removed action", _actions(old) - _actions(new))


def _names(snapshot: Data, part: str) -> dict[str, str]:
    key = "id" if part == "device" else f"{part}_id"
    items = snapshot.get(f"{part}s") or ()
    return {item[key]: item.get("name_by_user") or item.get("name") or item[key] for item in items}


def _actions(snapshot: Data) -> set[str]:
    return {f"{domain}.{name}" for domain, named in snapshot["services"].items() for name in named}


def _listed(verb: str, names: set[str]) -> Iterator[str]:
    yield from (f"{verb} {name}" for name in sorted(names)[:_LISTED])
    if len(names) > _LISTED:
        yield f"{verb}: {count(len(names) - _LISTED, 'other')}"
