"""A new snapshot laid over the committed one."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from hassay.base.documents import OtherFormat
from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.base.wording import count, some
from hassay.ha.domains import domain_of
from hassay.ha.facts import facts_for
from hassay.snapshot.changes import Change, changes_of_meaning, differences, overview, renames
from hassay.snapshot.id_list import parse_id_list
from hassay.snapshot.model import load_snapshot, true_attributes
from hassay.snapshot.sanitise import cleaned_again, sanitise
from hassay.snapshot.states import DESCRIPTION, LISTS, TRAITS
from hassay.snapshot.writing import Data, entity_ids, write_snapshot


def refresh(
    root: Path,
    json_name: str,
    list_name: str,
    raw: Data,
    public: Collection[str],
    readings: bool,
    annotated: Callable[[Data, Data], Data] = lambda old, new: new,
    affected: Callable[[Change], Iterable[str]] = lambda change: (),
) -> list[str]:
    """Brings the two files up to date with a capture, and gives the lines to tell the user.

    `annotated` is given the old snapshot and the new, and adds to the new. `affected` is
    asked, once the files are written, where a change matters.
    """
    new, withheld = sanitise(raw, public)
    if not entity_ids(new):
        raise CannotRun("the home has no entities, so there is nothing to record")
    old = _committed(root, json_name)
    new = with_history(old, annotated(old, new))
    listed: set[str] = set()
    with suppress(CannotRun):
        listed = set(parse_id_list(list_name, read_text(root / list_name, list_name)))
    # Stored files hold few states, so the first live snapshot brings its own.
    if not readings and ("services" in old or "services" not in new):
        kept = cleaned_again(old.get("states", []), raw, public)
        new = keeping_readings({**old, "states": kept}, new)
    if new == old and listed == entity_ids(new):
        lines = ["Nothing changed" if readings else "Nothing changed; --readings takes new states"]
    else:
        write_snapshot(new, root / json_name, root / list_name)
        before = old or {"states": [{"entity_id": name} for name in listed]}
        lines = list(differences(before, new) if old or listed else overview(new))
        for change in changes_of_meaning(old, new):
            lines += [str(change), *(f"  affects {place}" for place in affected(change))]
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
    items = (item for domain in new.get("helpers", {}).values() for item in domain)
    helpers = (*new.get("helper_entries", ()), *items)
    if partial := [h.get("title") or h.get("name") or h["id"] for h in helpers if h.get("partial")]:
        lines.append(
            f"Only partly known, so tests use a stand-in: {some(partial, 10)}. A setting is private"
            + ("" if new.get("source") == "files" else ", or is one that the API does not show")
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


def with_history(old: Data, new: Data) -> Data:
    """What only an earlier snapshot can tell: former ids, and settings that the API leaves out."""
    listed, latest = entity_ids(new), renames(old, new)
    former = {was: latest.get(now, now) for was, now in old.get("renamed", {}).items()}
    former |= new.get("renamed", {}) | latest
    renamed = {was: now for was, now in former.items() if now in listed and was not in listed}
    merged = {key: part for key, part in new.items() if key != "renamed"}
    whole = {e["entry_id"]: e for e in old.get("helper_entries", ()) if not e.get("partial")}

    def completed(entry: Data) -> Data:
        known = whole.get(entry["entry_id"])
        if not known or not entry.get("partial") or "mentions" in entry or "subentries" in known:
            return entry
        is_same = (
            "name" in entry["options"] and entry["options"].items() <= known["options"].items()
        )
        return known if is_same and entry.get("disabled_by") == known.get("disabled_by") else entry

    if "helper_entries" in new:
        merged["helper_entries"] = list(map(completed, new["helper_entries"]))
    return merged | ({"renamed": renamed} if renamed else {})


def keeping_readings(old: Data, new: Data) -> Data:
    """What exists is the new snapshot's. States that tests start from stay the old one's."""
    before = {state["entity_id"]: state for state in old.get("states", ())}
    for change in changes_of_meaning(old, new):
        if change.what not in LISTS:  # 19.5 °C is not 19.5 °F
            before.pop(change.entity_id, None)
    states = [
        _merged(before[state["entity_id"]], state, old.get("format") == 1)
        if state["entity_id"] in before
        else state
        for state in new["states"]
    ]
    return {**new, "states": states}


def _merged(old: Data, new: Data, is_first: bool) -> Data:
    """`is_first` where the old one is of format 1, which kept few attributes."""
    was, now = true_attributes(old), true_attributes(new)
    if was.get("unit_of_measurement") != now.get("unit_of_measurement"):
        return new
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
    choices = "hvac_modes" if "hvac_modes" in was else "options"
    is_gone = old["state"] in was.get(choices, ()) and old["state"] not in now.get(
        choices, [old["state"]]
    )
    merged = {"entity_id": new["entity_id"], "state": (new if is_gone else old)["state"]}
    made_up = {
        key: value for key, value in _shapes(old, new, is_first).items() if key not in attributes
    }
    merged |= {"attributes": attributes | made_up} | (
        {"made_up": sorted(made_up)} if made_up else {}
    )
    is_partial = new.get("partial") and (old.get("partial") or is_first)
    return merged | ({"partial": True} if is_partial else {})


def _shapes(old: Data, new: Data, is_first: bool) -> Data:
    """Home Assistant's own attributes come and go with the state, and a list fills and empties."""
    was, now = ({key: s["attributes"].get(key) for key in s.get("made_up", ())} for s in (old, new))
    if new.get("partial"):
        return now | was
    own = facts_for(None).attributes(domain_of(new["entity_id"])) if was or now else {}
    shapes = {key: value for key, value in was.items() if key in own}
    for key, value in now.items():
        is_known = key in was and (value is None or type(value) is type(was[key]))
        if key not in own or old.get("partial") or is_first:
            shapes[key] = was[key] if is_known and was[key] not in ([], {}) else value
    return shapes
