"""Which integrations a home uses, and what in it depends on each."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hassay.base.wording import some
from hassay.ha.domains import PLATFORMS, domain_of
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.project.unpacking import backup_behind
from hassay.snapshot.reading.stored import holds_stores, read_stores
from hassay.source.nodes import UI, Location, Node


class Usage:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def places(self) -> dict[str, list[Node | Location]]:
        """Where each integration is set up, or failing that, called."""
        found: dict[str, list[Node | Location]] = {}
        for domain, node in self.in_yaml():
            found.setdefault(domain, []).append(node)
        for domain in sorted(self._running()):
            found.setdefault(domain, [Location(f"{UI}Devices & services > {domain}")])
        for reference in self._project.references.of("action"):
            found.setdefault(domain_of(reference.name), [reference.node])
        return found

    @property
    def sees_the_ui(self) -> bool:
        return bool(self._project.snapshot or self._entries)

    def is_idle(self, domain: str) -> bool:
        """Whether it is sure that a custom integration only lies in its folder."""
        project, snapshot = self._project, self._project.snapshot
        is_live = snapshot is not None and snapshot.source != "files"
        components = snapshot.config.get("components") if snapshot and is_live else None
        if not (components or self._entries) or not project.inventory.is_whole:
            return False
        used = {part for name in components or () for part in name.split(".")}
        used |= {*self._platforms.values(), *self._entries_in_use(), *dict(self.in_yaml())}
        used |= {domain_of(reference.name) for reference in project.references.of("action")}
        manifests = project.folder.glob("custom_components/*/manifest.json")
        others = (path for path in manifests if path.parent.name != domain)
        return domain not in used and not any(
            f'"{domain}"'.encode() in p.read_bytes() for p in others
        )

    def platform_of(self, entity_id: str) -> str | None:
        return self._platforms.get(entity_id)

    def dependents(self, domain: str) -> list[Routine]:
        """The routines that call its actions, or use its entities, triggers or conditions."""
        project = self._project
        entities = (name for name, platform in self._platforms.items() if platform == domain)
        users = {use.routine for name in entities for use in project.graph.users(name)}
        for routine in project.routines:
            for part in routine.walk():
                is_device = part.type == "device" and part.node["domain"].text == domain
                is_own = part.role != "action" and domain_of(part.type) == domain
                if is_device or is_own or domain_of(part.action.text) == domain:
                    users.add(routine)
        return [routine for routine in project.routines if routine in users]

    def consequences(self, domain: str) -> tuple[str, tuple[tuple[Node, str], ...]]:
        """The end of a message, and the related places."""
        users = self.dependents(domain)
        words = f"; used by {some([user.name for user in users])}" if users else ""
        return words, tuple((user.heading, f"{user.name} depends on it") for user in users)

    def in_yaml(self) -> Iterator[tuple[str, Node]]:
        configuration = self._project.configuration
        for domain, sections in configuration.by_domain.items():
            yield from ((domain, section.key) for section in sections)
            for entry in configuration.listed(domain) if domain in PLATFORMS else ():
                yield entry["platform"].text, entry["platform"]

    def _running(self) -> set[str]:
        """Stored files list what is disabled or was only ever ignored, too."""
        snapshot = self._project.snapshot
        components = snapshot.config.get("components", ()) if snapshot else ()
        listed = {part for name in components for part in name.split(".")}
        in_use = self._entries_in_use()
        idle = {entry["domain"] for entry in self._entries} - in_use
        return (listed | in_use | {*self._platforms.values()}) - idle

    def _entries_in_use(self) -> set[str]:
        entries = (entry for entry in self._entries if not entry.get("disabled_by"))
        return {entry["domain"] for entry in entries if entry.get("source") != "ignore"}

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        backup, storage = backup_behind(self._project.root), self._project.folder / ".storage"
        stores = read_stores(storage, ".storage") if not backup and holds_stores(storage) else {}
        return list((backup[1] if backup else stores).get("config_entries", ()))

    @cached_property
    def _platforms(self) -> dict[str, str]:
        snapshot, inventory = self._project.snapshot, self._project.inventory
        return {
            **((snapshot.sources if snapshot else None) or {}),
            **{name: definition.platform for name, definition in inventory.defined.items()},
            **{
                name: entry["platform"]
                for name, entry in inventory.registry.items()
                if not (entry.get("disabled_by") or entry.get("orphaned"))
            },
        }
