"""What exists once a change is live: the configuration's own, the snapshot's, and the allowlist."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import Any

from hassay.base.wording import slip_of
from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, HELPERS, LOGIC, PLATFORMS, domain_of, names
from hassay.logic.routines import Routine
from hassay.project.definitions import (
    Definition,
    created_at_run_time,
    defined_actions,
    defined_entities,
    slug,
)
from hassay.snapshot.model import Entity, Snapshot, State
from hassay.source.configuration import Configuration
from hassay.source.nodes import Kind

SUN_SENSORS = [
    f"sensor.sun_next_{event}"
    for event in ("dawn", "dusk", "midnight", "noon", "rising", "setting")
]
# A registry entry of one of these, with no config entry, can only have come from YAML.
_YAML_PLATFORMS = (LOGIC - HELPERS - {"person", "sun", "zone"}) | names(
    "command_line rest scrape sql"
)
_ONLY_YAML_DOMAINS = names("alert automation group plant scene script")
_UI_OR_YAML_DOMAINS = HELPERS | {"person", "zone"}
# Each entity of these is in the registry or in the configuration.
_ALWAYS_LISTED = _UI_OR_YAML_DOMAINS | names("alert automation plant script sun")


class Inventory:
    def __init__(
        self,
        configuration: Configuration,
        routines: list[Routine],
        snapshot: Snapshot | None,
        listed: Iterable[str],
        allowed: Mapping[str, int],
    ) -> None:
        self.snapshot = snapshot
        self.allowed = allowed
        self._configuration = configuration
        self._sources = (snapshot.sources if snapshot else None) or {}
        self._origins = (snapshot.origins if snapshot else None) or {}
        self.registry: dict[str, Entity] = {
            entry["entity_id"]: entry for entry in (snapshot.entities if snapshot else ())
        }
        self.states: dict[str, State] = {
            state["entity_id"]: state for state in (snapshot.states if snapshot else ())
        }
        self.deleted = set((snapshot.deleted if snapshot else None) or ())
        self.renamed = (snapshot.renamed if snapshot else None) or {}
        self.live = {*self.registry, *self.states, *listed}
        self.defined_actions = set(defined_actions(configuration))
        self.definitions = list(defined_entities(configuration, routines))
        self.defined: dict[str, Definition] = {}
        # Domains in which the configuration makes an entity whose id cannot be worked out.
        self.unpredictable: set[str] = set()
        self._nameless = {(d.domain, d.platform) for d in self.definitions if d.object_id is None}
        self._name(self.definitions)
        self._add_helper_entries()
        self.created_at_run_time: set[str] = set()
        for definition in created_at_run_time(routines):
            if definition.object_id:
                self.created_at_run_time.add(f"{definition.domain}.{definition.object_id}")
            else:
                self.unpredictable.add(definition.domain)
        own = {*self.defined, *self.created_at_run_time, "zone.home"}
        if {"sun", "default_config"} & configuration.by_domain.keys():
            own.update(["sun.sun", *([] if "sun.sun" in self.live else SUN_SENSORS)])
        aliases = {f"script.{slug(r.name)}" for r in routines if r.domain == "script"}
        self.removed = {
            entity_id
            for entity_id in self.live - own
            # A bare list cannot show that a script's id was changed to match its alias.
            if self._came_from_yaml(entity_id) and (self.registry or entity_id not in aliases)
        }
        self.entities = (self.live - self.removed) | own

    @property
    def knows_entities(self) -> bool:
        return bool(self.live)

    @cached_property
    def is_whole(self) -> bool:
        """Whether all of the configuration could be read."""
        return not any(node.kind is Kind.BROKEN for node in self._configuration.root.walk())

    def exists(self, entity_id: str) -> bool:
        return entity_id in self.entities or entity_id in self.allowed

    def may_be_unlisted(self, entity_id: str) -> bool:
        """Stored files lack most entities with no unique id, so few absences from them are sure."""
        if not (self.snapshot and self.snapshot.source == "files") or self.exists(entity_id):
            return False
        domain = domain_of(entity_id)
        return bool(ENTITY_ID.fullmatch(entity_id)) and not (
            domain not in ENTITY_DOMAINS - _ALWAYS_LISTED
            or entity_id in self.removed
            or entity_id in self.deleted
            or entity_id in self.renamed
            or entity_id in self.by_first_id
            or slip_of(entity_id, self.by_domain.get(domain, ()))
        )

    def attributes(self, entity_id: str) -> dict[str, Any]:
        entry, state = self.registry.get(entity_id), self.states.get(entity_id)
        capabilities = entry.get("capabilities") if entry else None
        return {**(capabilities or {}), **(state.get("attributes", {}) if state else {})}

    @cached_property
    def by_domain(self) -> dict[str, list[str]]:
        grouped = defaultdict(list)
        for entity_id in sorted({*self.entities, *self.allowed}):
            grouped[domain_of(entity_id)].append(entity_id)
        return dict(grouped)

    @cached_property
    def by_registry_id(self) -> dict[str, str]:
        return {entry["id"]: name for name, entry in self.registry.items() if "id" in entry}

    @cached_property
    def by_first_id(self) -> dict[str, str]:
        """Entities that were given another id, by the one that their names would have made."""
        devices = {d["id"]: d for d in (self.snapshot.devices if self.snapshot else None) or ()}
        found = defaultdict(set)
        for entity_id, entry in self.registry.items():
            own, device = (
                str(entry.get("original_name") or ""),
                devices.get(entry.get("device_id") or ""),
            )
            owners = [device.get("name"), device.get("name_by_user")] if device else []
            titles = [own if own.startswith(o) else f"{o} {own}" for o in owners if o] or [own]
            for first in (f"{domain_of(entity_id)}.{slug(title)}" for title in titles if title):
                # It gave way to another, which may be one that has no unique id.
                is_second = entity_id.removeprefix(f"{first}_").isdigit()
                if self.exists(entity_id) and not (is_second or self.exists(first)):
                    found[first].add(entity_id)
        return {first: min(ids) for first, ids in found.items() if len(ids) == 1}

    def places(self, kind: str) -> dict[str, str] | None:
        """The names of the devices, areas, floors or labels by id, if the snapshot has them."""
        entries = getattr(self.snapshot, f"{kind}s", None)
        if entries is None:
            return None
        key = "id" if kind == "device" else f"{kind}_id"
        return {e[key]: e.get("name_by_user") or e.get("name") or "" for e in entries}

    def _name(self, definitions: list[Definition]) -> None:
        """The registry's id for a unique id wins; otherwise the first free id from the name."""
        registered = {
            (domain_of(entity_id), entry["platform"], str(entry.get("unique_id"))): entity_id
            for entity_id, entry in self.registry.items()
            if entry.get("unique_id") is not None
        }
        taken = set(registered.values())
        for definition in definitions:
            key = (definition.domain, definition.platform, definition.unique_id or "")
            if key in registered:
                self.defined.setdefault(registered[key], definition)
            elif definition.object_id is None:
                # One that is already live is in the snapshot, under whatever id it took.
                if definition.unique_id or not self.live:
                    self.unpredictable.add(definition.domain)
            else:
                first = f"{definition.domain}.{definition.object_id}"
                ids = (f"{first}_{number}" if number > 1 else first for number in count(1))
                # Other platforms make up unique ids of their own, so a taken id is likely theirs.
                is_exact = definition.platform in LOGIC or (
                    definition.platform in _YAML_PLATFORMS and definition.unique_id is None
                )
                free = (i for i in ids if not (is_exact and i in taken))
                entity_id = next(i for i in free if not self._is_anothers(i, definition))
                self.defined[entity_id] = definition
                taken.add(entity_id)

    def _add_helper_entries(self) -> None:
        entries = {entry["entry_id"].text: entry for entry in self._configuration.helper_entries}
        for entity_id, own in self.registry.items():
            entry = entries.get(own.get("config_entry_id") or "")
            if entry and entity_id not in self.defined and not own.get("disabled_by"):
                domain, _, object_id = entity_id.partition(".")
                # A Bayesian helper's observations are beside its options.
                node = (
                    entry if entry["subentries"].value or "mentions" in entry else entry["options"]
                )
                platform, unique_id = entry["domain"].text, str(own.get("unique_id"))
                definition = Definition(
                    domain, object_id, platform, unique_id, node, entry["title"]
                )
                self.defined[entity_id] = definition
                self.definitions.append(definition)

    def _is_anothers(self, entity_id: str, definition: Definition) -> bool:
        """An entity with no unique id keeps its id against a newcomer, unless it is removed."""
        source = self._sources.get(entity_id, definition.platform)
        return source != definition.platform and not self._came_from_yaml(entity_id)

    def _came_from_yaml(self, entity_id: str) -> bool:
        domain, object_id = entity_id.split(".", 1)
        entry = self.registry.get(entity_id)
        attributes = self.attributes(entity_id)
        origin = self._origins.get(entity_id)
        if origin == "elsewhere":
            return False
        if origin == "repository" and domain not in _UI_OR_YAML_DOMAINS:
            return True
        if entry and entry.get("config_entry_id"):
            return False
        if domain in _UI_OR_YAML_DOMAINS:
            if "editable" in attributes:
                return not attributes["editable"]
            made_in_ui = self.snapshot.helpers if self.snapshot else None
            if made_in_ui is None or entry is None or domain not in HELPERS:
                return False
            own_id = entry.get("unique_id", object_id)
            return all(helper["id"] != own_id for helper in made_in_ui.get(domain, ()))
        if entry:
            return entry["platform"] in _YAML_PLATFORMS and entry.get("unique_id") is not None
        if (source := self._sources.get(entity_id)) and domain in PLATFORMS - {"scene"}:
            # Whatever these make in the UI has a unique id.
            return source in _YAML_PLATFORMS and (domain, source) not in self._nameless
        if self.registry and entity_id in self.states:
            return domain in _ONLY_YAML_DOMAINS and not attributes.get("auto")
        return domain == "script"
