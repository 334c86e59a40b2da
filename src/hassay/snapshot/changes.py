"""What differs between two snapshots, as lines for the user."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from hassay.base.wording import count, some
from hassay.ha.domains import domain_of, names
from hassay.snapshot.states import LISTS
from hassay.snapshot.writing import Data, entity_ids

_LISTED = 200
_UNITS = names(
    """unit_of_measurement temperature_unit precipitation_unit pressure_unit visibility_unit
    wind_speed_unit"""
)
# Their temperatures are in the home's unit, which no attribute names.
_IN_THE_HOMES_UNIT = ("climate", "water_heater")


class Change(NamedTuple):
    """Of what an entity's readings mean, or of the values that they can take."""

    entity_id: str
    what: str  # "unit", "device class", or the name of a list such as "options"
    old: Any
    new: Any

    @property
    def lost(self) -> list[str]:
        """The options that it no longer has."""
        return [str(one) for one in self.old if one not in self.new] if self.what in LISTS else []

    def __str__(self) -> str:
        if self.what not in LISTS:
            how = f"{self.old or 'none'} -> {self.new or 'none'}"
        else:
            gained = [str(one) for one in self.new if one not in self.old]
            sides = (("lost", self.lost), ("gained", gained))
            how = "; ".join(f"{verb} {some(listed, 10)}" for verb, listed in sides if listed)
        return f"changed {self.entity_id}: {self.what} {how}"


def renames(old: Data, new: Data) -> dict[str, str]:
    """An entity keeps its registry id when it is renamed."""
    named = {entry["id"]: entry["entity_id"] for entry in old.get("entities", ()) if "id" in entry}
    return {
        named[entry["id"]]: entry["entity_id"]
        for entry in new.get("entities", ())
        if named.get(entry.get("id"), entry["entity_id"]) != entry["entity_id"]
    }


def changes_of_meaning(old: Data, new: Data) -> Iterator[Change]:
    renamed = renames(old, new)
    before = {renamed.get(s["entity_id"], s["entity_id"]): s for s in old.get("states", ())}
    scales = [s.get("config", {}).get("unit_system", {}).get("temperature") for s in (old, new)]
    for state in new["states"]:
        if (entity_id := state["entity_id"]) not in before:
            continue
        was, now = before[entity_id].get("attributes", {}), state["attributes"]
        if domain_of(entity_id) in _IN_THE_HOMES_UNIT and all(scales) and scales[0] != scales[1]:
            yield Change(entity_id, "unit", *scales)
        # What a source could not see has not changed.
        is_partial = state.get("partial") or before[entity_id].get("partial")
        keys = was.keys() & now.keys() if is_partial else was.keys() | now.keys()
        for key in sorted(keys):
            if key in LISTS and key in was and key in now and {*was[key]} != {*now[key]}:
                yield Change(entity_id, key, was[key], now[key])
            elif (key in _UNITS or key == "device_class") and was.get(key) != now.get(key):
                what = "unit" if key in _UNITS else "device class"
                yield Change(entity_id, what, was.get(key), now.get(key))


def overview(snapshot: Data) -> Iterator[str]:
    """For a first snapshot, in which everything is new."""
    domains = Counter(map(domain_of, sorted(entity_ids(snapshot))))
    yield "Entities: " + some((f"{n:,} {domain}" for domain, n in domains.most_common()), 8)
    helpers = sum(map(len, snapshot.get("helpers", {}).values()))
    totals = {
        **{
            part: len(snapshot.get(f"{part}s", ())) for part in ("device", "area", "floor", "label")
        },
        "action": len(_actions(snapshot)) if "services" in snapshot else 0,
        "UI helper": helpers + len(snapshot.get("helper_entries", ())),
        "stored dashboard": len(snapshot.get("dashboards", ())),
    }
    if others := [count(number, noun) for noun, number in totals.items() if number]:
        yield "Also: " + ", ".join(others)


def differences(old: Data, new: Data) -> Iterator[str]:
    renamed = renames(old, new)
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
    for part, noun, key in (
        ("helper_entries", "helper", "entry_id"),
        ("dashboards", "dashboard", "url_path"),
    ):
        then = {item[key]: item for item in old.get(part, ())}
        edited = {i["title"] for i in new.get(part, ()) if then.get(i[key], i) != i}
        yield from _listed(
            f"edited {noun}", edited if old.get("source") == new.get("source") else set()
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
