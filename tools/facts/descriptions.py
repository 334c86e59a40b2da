"""Actions, triggers and conditions as their integrations describe them, less every sentence."""

import importlib
from pathlib import Path
from typing import Any
from unittest.mock import AsyncMock, MagicMock

from homeassistant import bootstrap, config_entries, core, loader, setup
from homeassistant.util.yaml import load_yaml_dict

_WORDING = {"label", "description", "placeholder", "translation_key", "prefix", "suffix"}


def described(components: Path, kind: str) -> dict[str, dict[str, Any]]:
    found = {}
    for path in sorted(components.glob(f"*/{kind}.yaml")):
        domain = path.parent.name
        for key, body in load_yaml_dict(path).items():
            if not key.startswith("."):  # these only hold anchors
                name = f"{domain}.{key}" if kind == "services" else _full_name(domain, key)
                found[name] = _description(body or {})
    return found


def _full_name(domain: str, key: str) -> str:
    return key[1:] or domain if key.startswith("_") else f"{domain}.{key}"


def _description(body: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if fields := _fields(body):
        found["fields"] = fields
    if "target" in body:
        filters = _listed((body["target"] or {}).get("entity"))
        found["target"] = [_filter(one) for one in filters]
    return found


def _fields(body: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, field in (body.get("fields") or {}).items():
        field = field or {}
        if "fields" in field:  # a section of the form
            found |= _fields(field)
            continue
        entry = found[name] = {}
        if field.get("required") and "default" not in field:
            entry["required"] = True
        for kind, options in (field.get("selector") or {}).items():
            entry["selector"] = kind
            if options := _wordless(options):
                entry["options"] = options
        if features := _features(field.get("filter") or {}):
            entry["features"] = features
    return found


def _filter(written: dict[str, Any]) -> dict[str, Any]:
    found = {key: _listed(written.get(key)) for key in ("domain", "device_class", "integration")}
    found["features"] = _features(written)
    return {key: value for key, value in found.items() if value}


def _features(written: dict[str, Any]) -> list[list[str]]:
    """Any one of the inner lists will do. They are written as light.LightEntityFeature.FLASH."""
    choices = _listed(written.get("supported_features"))
    return [[name.rpartition(".")[2] for name in _listed(choice)] for choice in choices]


def _wordless(value: Any) -> Any:
    if isinstance(value, list):
        return [_wordless(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"value", "label"}:  # an option of a list
        return value["value"]
    return {
        key: {name: _wordless(field) for name, field in item.items()}
        if key == "fields"  # of an object, whose own names may be any word
        else _wordless(item)
        for key, item in value.items()
        if key not in _WORDING
    }


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


async def responses(scratch: Path, domains: list[str]) -> dict[str, str]:
    """Whether each action of these domains answers. Only registering an action tells."""
    hass = core.HomeAssistant(str(scratch))
    hass.config.skip_pip = True
    hass.http = MagicMock(async_register_static_paths=AsyncMock())
    hass.auth = MagicMock()
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    wanted = [*sorted(bootstrap.CORE_INTEGRATIONS, key=len), *domains]
    for domain in wanted:
        importlib.import_module(f"homeassistant.components.{domain}")
        integration = await loader.async_get_integration(hass, domain)
        for needed in set(integration.dependencies) - set(wanted):
            hass.config.components.add(needed)
    for domain in wanted:
        # With no entity, these two refuse to be set up.
        if domain not in ("alert", "plant") and not await setup.async_setup_component(
            hass, domain, {}
        ):
            raise RuntimeError(f"{domain} could not be set up")
    return {
        f"{domain}.{name}": action.supports_response.value
        for domain, actions in hass.services.async_services().items()
        for name, action in actions.items()
    }
