"""Recorded positions are real, and a home's zones are invented or dummies. This makes them meet."""

from collections.abc import Collection
from typing import Any

from hassay.ha.domains import domain_of
from hassay.project.project import Project
from hassay.protocol import StateUpdate
from hassay.protocol.history import PRESENCE_DOMAINS, ZONE_SHAPE
from hassay.replay.history import Change, History

_HOME = "zone.home"
_FIX = ("latitude", "longitude", "gps_accuracy")


class Places:
    def __init__(
        self,
        history: History,
        opening: list[Change],
        wanted: Collection[str],
        projects: Collection[Project],
    ) -> None:
        zones = {name for name in history.entity_ids if domain_of(name) == "zone"}
        unseen = {name for name in wanted if domain_of(name) in PRESENCE_DOMAINS}
        unseen -= {change.entity_id for change in opening}
        self._zones: dict[str, dict[str, Any]] = {}
        self._new: dict[str, Change] = {}  # trackers that begin in the history, with no position
        for change in (*history.opening(zones), *history.changes(zones | unseen)):
            name = change.entity_id
            if name in zones and change.attributes.keys() >= set(ZONE_SHAPE):
                self._zones[name] = change.attributes
            elif name in unseen:
                unseen.remove(name)
                if change.state == "unknown":
                    self._new[name] = change
        # Releases differ on whether the first position ever is an arrival. It will not come again.
        self._is_upgrade = len({project.ha_version for project in projects}) > 1
        written = [zone for project in projects for zone in _written(project).items()]
        self._placed = {*self._zones, *(name for name, shape in written if "latitude" in shape)}
        self._is_redrawn = any(
            value != self._zones.get(name, {}).get(key)
            for name, shape in written
            for key, value in shape.items()
        )
        self._by_state = {str(zone.get("friendly_name")): n for n, zone in self._zones.items()}
        for project in projects:
            self._by_state |= {
                definition.node["name"].text: name
                for name, definition in project.inventory.defined.items()
                if definition.domain == "zone"
            }
        self._by_state["home"] = _HOME
        self.opening = [self.adapted(change) for change in (*opening, *self._new.values())]

    def zones_of(self, project: Project) -> dict[str, StateUpdate]:
        """What the project does not spell out of each zone is as it was recorded."""
        written = _written(project)
        return {
            name: StateUpdate(attributes=hidden)
            for name, zone in self._zones.items()
            if project.inventory.exists(name)
            and (hidden := {k: zone[k] for k in ZONE_SHAPE if k not in written.get(name, ())})
        }

    def adapted(self, change: Change) -> Change:
        """Less what would not fit the homes' zones. The engine works that out from the rest."""
        name, held = change.entity_id, change.attributes
        if domain_of(name) not in PRESENCE_DOMAINS:
            return change
        dropped: Collection[str] = ()
        if change.state in ("unknown", "unavailable"):
            dropped = ("in_zones",) if name in self._new and self._is_upgrade else ()
        else:
            self._new.pop(name, None)
            named = () if change.state == "not_home" else [self._by_state.get(change.state)]
            if not self._placed.issuperset([*named, *(held.get("in_zones") or ())]):
                dropped = _FIX
            elif self._is_redrawn and "latitude" in held:
                dropped = ("in_zones",)
        return change._replace(attributes={k: v for k, v in held.items() if k not in dropped})


def _written(project: Project) -> dict[str, dict[str, Any]]:
    holders = {_HOME: project.configuration.root["homeassistant"]}
    holders |= {n: d.node for n, d in project.inventory.defined.items() if d.domain == "zone"}
    return {
        name: {k: node[k].value for k in ZONE_SHAPE if k in node and not node[k].secret}
        for name, node in holders.items()
    }
