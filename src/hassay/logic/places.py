"""The entities that a device, area, floor or label stands for, as Home Assistant finds them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

Entry = Mapping[str, Any]


class PlaceIndex:
    def __init__(self, snapshot: Mapping[str, Any]) -> None:
        """Takes a snapshot as plain data. Without its registries, every place is empty."""
        self._entities = [e for e in snapshot.get("entities") or () if not e.get("disabled_by")]
        self._devices: list[Entry] = snapshot.get("devices") or []
        self._areas: list[Entry] = snapshot.get("areas") or []
        self._ids_by_name = {
            (kind, folded(entry["name"])): entry[f"{kind}_id"]
            for kind in ("area", "floor", "label")
            for entry in snapshot.get(f"{kind}s") or ()
        }
        self._by_device: dict[str | None, list[Entry]] = defaultdict(list)
        for entity in self._entities:
            self._by_device[entity.get("device_id")].append(entity)

    def targeted(self, kind: str, place: str, every: bool = False) -> list[str]:
        """What an action on it reaches: no hidden entity or setting, unless `every` says so."""
        labelled = _labelled(self._entities, place) if kind == "label" else []
        found = [entity for entity in labelled if every or not entity.get("hidden_by")]
        found += [
            entity
            for entity in self._within(kind, place)
            if every or not (entity.get("hidden_by") or entity.get("entity_category"))
        ]
        return list(dict.fromkeys(entity["entity_id"] for entity in found))

    def listed(self, kind: str, name: str) -> list[str]:
        """What `area_entities` and the like may lead to. They take a name as well as an id."""
        places = dict.fromkeys((name, self._ids_by_name.get((kind, folded(name)), name)))
        return [entity for place in places for entity in self.targeted(kind, place, every=True)]

    def _within(self, kind: str, place: str) -> list[Entry]:
        devices, areas = (
            {place} if kind == "device" else set(),
            {place} if kind == "area" else set(),
        )
        if kind == "floor":
            areas = {area["area_id"] for area in self._areas if area.get("floor_id") == place}
        elif kind == "label":
            areas = {area["area_id"] for area in _labelled(self._areas, place)}
            devices = {device["id"] for device in _labelled(self._devices, place)}
        devices |= {d["id"] for d in self._devices if d.get("parent_device_id") in devices}
        found = [entity for device in sorted(devices) for entity in self._by_device[device]]
        if areas:
            # An entity, or a part of a device, is where its owner is unless it has an area itself.
            area_of = {device["id"]: device.get("area_id") for device in self._devices}
            for device in self._devices:
                area_of[device["id"]] = device.get("area_id") or area_of.get(
                    device.get("parent_device_id")
                )
            found += [
                entity
                for entity in self._entities
                if (entity.get("area_id") or area_of.get(entity.get("device_id"))) in areas
            ]
        return found


def _labelled(entries: Iterable[Entry], label: str) -> list[Entry]:
    return [entry for entry in entries if label in (entry.get("labels") or ())]


def folded(name: str) -> str:
    """A place's name, as Home Assistant compares it."""
    return name.casefold().replace(" ", "")
