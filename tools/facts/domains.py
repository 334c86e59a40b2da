"""Each domain's states, features and device classes, from its enums and constants."""

import enum
import importlib
import sys
from types import ModuleType
from typing import Any

import attributes
from homeassistant import const
from homeassistant.helpers.entity import Entity

# Where a domain's states are, if not in an enum named for it or in its `state` property.
_STATE_ENUMS = {"climate": "HVACMode"}
_STATE_PREFIXES = {"timer": "STATUS_", "water_heater": "STATE_", "weather": "ATTR_CONDITION_"}
# Their constants are only the usual states: a device or a zone may bring another.
_OPEN = {"device_tracker", "person", "water_heater"}
_PRESENCE = ("STATE_HOME", "STATE_NOT_HOME")
# Other modules of a domain's package are platforms, which add entities to other domains.
_CORE_MODULES = ("", ".const", ".entity", ".config_entry", ".legacy")


def read(domains: list[str]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {"domains": {}, "attributes": {}, "classes": {}}
    found["attributes"]["*"] = attributes.common(Entity) | {const.ATTR_RESTORED: {}}
    for domain in domains:
        names = _names(domain)
        entities = _defined(domain, names, Entity)
        facts = {
            "states": _states(domain, names, entities),
            "is_open": domain in _OPEN,
            "features": {
                name: flag.value
                for flags in _defined(domain, names, enum.IntFlag)
                if flags.__name__.endswith("EntityFeature")
                for name, flag in flags.__members__.items()
            },
            "settings": {
                str(key): type(key).__name__ == "Required" and not callable(key.default)
                for key in names.get("STORAGE_FIELDS", ())
            },
        }
        found["domains"][domain] = {key: value for key, value in facts.items() if value}
        found["attributes"][domain] = _listed_attributes(domain, names) | attributes.of(entities)
        for classes in _enums(domain, names, "DeviceClass"):
            for member in classes:
                found["classes"][f"{domain}.{member.value}"] = _device_class(member, names)
    return found


def _names(domain: str) -> dict[str, Any]:
    package = f"homeassistant.components.{domain}"
    importlib.import_module(package)
    modules: list[ModuleType | None] = [sys.modules.get(package + end) for end in _CORE_MODULES]
    return {name: value for module in modules if module for name, value in vars(module).items()}


def _defined(domain: str, names: dict[str, Any], base: type) -> list[Any]:
    modules = [f"homeassistant.components.{domain}{end}" for end in _CORE_MODULES]
    classes = {value for value in names.values() if isinstance(value, type)}
    own = (cls for cls in classes if issubclass(cls, base) and cls.__module__ in modules)
    return sorted(own, key=lambda cls: cls.__name__)


def _enums(domain: str, names: dict[str, Any], *endings: str) -> list[Any]:
    wanted = [(domain.replace("_", "") + ending).lower() for ending in endings]
    return [cls for cls in _defined(domain, names, enum.Enum) if cls.__name__.lower() in wanted]


def _listed_attributes(domain: str, names: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        member.value: {"is_capability": True} if "Capability" in listed.__name__ else {}
        for listed in _defined(domain, names, enum.StrEnum)
        if listed.__name__.endswith(("StateAttribute", "CapabilityAttribute"))
        for member in listed
    }


def _states(domain: str, names: dict[str, Any], entities: list[Any]) -> list[str]:
    if domain in ("device_tracker", "person"):
        return [getattr(const, name) for name in _PRESENCE]
    if prefix := _STATE_PREFIXES.get(domain):
        constants = (value for name, value in names.items() if name.startswith(prefix))
        words = {str(value) for value in constants if isinstance(value, str)}
        return sorted(words - {names.get("ATTR_CONDITION_CLASS")})
    listed = _enums(domain, names, "State", "Activity")
    if domain in _STATE_ENUMS:
        listed = [names[_STATE_ENUMS[domain]]]
    if listed:
        return sorted({member.value for states in listed for member in states})
    each = [attributes.constant_states(cls) for cls in entities]
    return sorted(set().union(*each)) if each and all(each) else []


def _device_class(member: Any, names: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if (units := names.get("DEVICE_CLASS_UNITS", {}).get(member)) is not None:
        spellings = {other for other, unit in names["AMBIGUOUS_UNITS"].items() if unit in units}
        every = {None if unit is None else str(unit) for unit in {*units, *spellings}}
        found["units"] = sorted(every, key=str)
    if (allowed := names.get("DEVICE_CLASS_STATE_CLASSES", {}).get(member)) is not None:
        found["state_classes"] = sorted(map(str, allowed))
    if "DEVICE_CLASS_UNITS" in names and member not in names.get("NON_NUMERIC_DEVICE_CLASSES", ()):
        found["is_numeric"] = True
    return found
