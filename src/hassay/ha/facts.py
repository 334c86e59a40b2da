"""What a Home Assistant release has: states, attributes, classes, and descriptions.

A version that is not shipped is allowed whatever either of its neighbours allows, and is held
only to what both require. None means "not known", and never "none".
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Literal, TypeVar

from hassay.base.wording import slip_of
from hassay.ha import tables
from hassay.ha.descriptions import Description, merged

_T = TypeVar("_T")
_ANY_DOMAIN = "*"


@dataclass(frozen=True)
class Attribute:
    """It may be absent, as while a device is off."""

    kind: Literal["text", "number", "boolean", "list"] | None
    values: frozenset[str] | None  # of an enum, or of the items of a list of one
    is_capability: bool  # it says what the entity can do, and stays while that is unavailable


@dataclass(frozen=True)
class DeviceClass:
    is_numeric: bool
    units: frozenset[str | None] | None  # it holds None if having no unit is allowed
    state_classes: frozenset[str] | None


@cache
def facts_for(version: str | None) -> Facts:
    """With no version, what holds for every supported release."""
    return Facts(version)


class Facts:
    def __init__(self, version: str | None) -> None:
        self._releases = tables.around(version)
        self._actions: dict[str, Description | None] = {}
        self._attributes, self._removed = cache(self._read_attributes), cache(self._read_removed)
        month = tables.numbers(version)[:2] if version else None
        oldest, *_, newest = (tables.numbers(release)[:2] for release in tables.releases())
        # Outside the shipped months, a name that the facts lack may still be right.
        self.is_covered = month is None or oldest <= month <= newest

    def rules_out(self, name: str, known: Collection[str]) -> bool:
        """Whether `name` is surely not in a set that these facts gave.

        On a release that they do not cover, only a slip of a known name is.
        """
        return name not in known and (self.is_covered or slip_of(name, known) is not None)

    @property
    def platforms(self) -> frozenset[str]:
        """Domains whose entities come from other integrations."""
        return frozenset(name for name in tables.table("platforms") if self._all("platforms", name))

    def is_built_in(self, integration: str) -> bool:
        return bool(self._all("integrations", integration))

    def states(self, domain: str) -> frozenset[str] | None:
        """Every state but unknown and unavailable, where the domain has a fixed set."""
        is_open = any(entry.get("is_open") for entry in self._all("domains", domain))
        return None if is_open else self.usual_states(domain) or None

    def usual_states(self, domain: str) -> frozenset[str]:
        """Also for domains such as person, where a zone or a device may bring another."""
        return _union(entry.get("states", ()) for entry in self._all("domains", domain))

    def removed_states(self, domain: str) -> dict[str, str]:
        """Each with the month that removed it. A custom integration may still give it."""
        return self._removed("domains", domain, "states")

    def attributes(self, domain: str) -> dict[str, Attribute]:
        """Those that Home Assistant itself writes. An integration may add any other."""
        return dict(self._attributes(domain))

    def _read_attributes(self, domain: str) -> dict[str, Attribute]:
        entries = self._all("attributes", _ANY_DOMAIN) + self._all("attributes", domain)
        found = {}
        for name in sorted(_union(entries)):
            each = [entry[name] for entry in entries if name in entry]
            kinds = {one.get("kind") for one in each}
            found[name] = Attribute(
                kind=kinds.pop() if len(kinds) == 1 else None,
                values=_union_if_known(each, "values"),
                is_capability=all(one.get("is_capability") for one in each),
            )
        return found

    def removed_attributes(self, domain: str) -> dict[str, str]:
        """Each with the month that removed it, such as 2026.3."""
        gone = self._removed("attributes", domain)
        return {name: gone[name] for name in gone.keys() - self.attributes(domain).keys()}

    def features(self, domain: str) -> dict[str, int]:
        """The bits of `supported_features`, by name."""
        entries = self._all("domains", domain)
        return {name: bit for entry in entries for name, bit in entry.get("features", {}).items()}

    def device_classes(self, domain: str) -> dict[str, DeviceClass]:
        found = {}
        for name in tables.table("classes"):
            owner, _, device_class = name.partition(".")
            if owner == domain and (each := self._all("classes", name)):
                found[device_class] = DeviceClass(
                    is_numeric=all(one.get("is_numeric") for one in each),
                    units=_union_if_known(each, "units"),
                    state_classes=_union_if_known(each, "state_classes"),
                )
        return found

    def action(self, name: str) -> Description | None:
        """None for one that a home or a custom integration brings, such as a script."""
        if name not in self._actions:
            self._actions[name] = merged(self._all("actions", name))
        return self._actions[name]

    def removed_fields(self, action: str) -> dict[str, str]:
        """Those that its description has lost, each with the month."""
        return self._removed("actions", action, "fields")

    def trigger(self, name: str) -> Description | None:
        """The classic ones, such as `state` and `time`, have no description."""
        return merged(self._all("triggers", name))

    def condition(self, name: str) -> Description | None:
        return merged(self._all("conditions", name))

    def _all(self, section: str, name: str) -> list[Any]:
        values = (tables.value(section, name, release) for release in self._releases)
        return [value for value in values if value is not None]

    def _read_removed(self, section: str, name: str, key: str | None = None) -> dict[str, str]:
        def at(release: str) -> set[str]:
            entry = tables.value(section, name, release) or {}
            return set(entry.get(key, ()) if key else entry)

        until = tables.numbers(self._releases[0])
        so_far = [
            one for one in tables.table(section).get(name, ()) if tables.numbers(one) <= until
        ]
        gone = {
            lost: release.rpartition(".")[0]
            for earlier, release in pairwise(so_far)
            for lost in at(earlier) - at(release)
        }
        return {lost: gone[lost] for lost in gone.keys() - _union(map(at, self._releases))}


def _union(groups: Iterable[Iterable[_T]]) -> frozenset[_T]:
    return frozenset(member for group in groups for member in group)


def _union_if_known(entries: list[Mapping[str, Any]], key: str) -> frozenset[Any] | None:
    is_known = all(key in entry for entry in entries)
    return _union(entry[key] for entry in entries) if is_known else None
