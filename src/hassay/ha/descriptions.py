"""An action, trigger or condition, as its integration describes it for the editor.

Its schema is the judge of what is valid: that may take more fields, or a wider range.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

# Any one of the sets will do, and an entity must have every feature in it. Empty asks for none.
Features = frozenset[frozenset[str]]


@dataclass(frozen=True)
class Selector:
    kind: str  # such as number, select or entity
    options: Mapping[str, Any]  # under Home Assistant's own keys, such as min and max


@dataclass(frozen=True)
class Field:
    is_required: bool  # and it has no default
    selector: Selector | None
    features: Features


@dataclass(frozen=True)
class EntityFilter:
    """An empty set allows any."""

    domains: frozenset[str]
    device_classes: frozenset[str]
    integrations: frozenset[str]
    features: Features


@dataclass(frozen=True)
class Description:
    fields: Mapping[str, Field]
    # An entity must pass one of these. Empty takes any entity, and None means no target.
    target: tuple[EntityFilter, ...] | None
    # Known for the actions of domains that have entities.
    response: Literal["none", "optional", "only"] | None


def merged(entries: list[dict[str, Any]]) -> Description | None:
    """Of one or more releases' entries: it allows what any of them does."""
    if not entries:
        return None
    fields = [entry.get("fields", {}) for entry in entries]
    targets = [entry["target"] for entry in entries if "target" in entry]
    filters = (_filter(one) for target in targets for one in target) if all(targets) else ()
    return Description(
        fields={name: _field(name, fields) for each in fields for name in each},
        target=tuple(dict.fromkeys(filters)) if targets else None,
        response=_agreed([entry.get("response") for entry in entries]),
    )


def _field(name: str, releases: list[dict[str, Any]]) -> Field:
    each = [fields[name] for fields in releases if name in fields]
    kind, options = _agreed([(one.get("selector"), one.get("options")) for one in each]) or ("", {})
    choices = [one.get("features", ()) for one in each]
    return Field(
        is_required=all(fields.get(name, {}).get("required") for fields in releases),
        selector=Selector(kind, options or {}) if kind else None,
        features=_features([c for listed in choices for c in listed] if all(choices) else []),
    )


def _filter(entry: dict[str, Any]) -> EntityFilter:
    return EntityFilter(
        domains=frozenset(entry.get("domain", ())),
        device_classes=frozenset(entry.get("device_class", ())),
        integrations=frozenset(entry.get("integration", ())),
        features=_features(entry.get("features", [])),
    )


def _features(choices: list[list[str]]) -> Features:
    return frozenset(map(frozenset, choices))


def _agreed(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None
