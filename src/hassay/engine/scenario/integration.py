"""An integration that runs for real, unmodified, from a config entry."""

import importlib
import sys
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

from homeassistant import config_entries, loader

from hassay.engine.errors import RequestError
from hassay.engine.loaded_config import BUILT_IN, manifest
from hassay.ha.domains import LOGIC, PLATFORMS
from hassay.protocol import Entry, IntegrationSource

_CUSTOM = "custom_components"
# Where an integration adds its cards, taking the frontend to be there as it is in any home.
_FRONTEND_SCRIPTS = ("frontend_extra_module_url", "frontend_extra_js_url_es5")


def import_ahead(source: IntegrationSource) -> None:
    """Before the fork, so that no run repeats it. A run reports whatever fails to import."""
    package, folder = f"homeassistant.components.{source['domain']}", BUILT_IN / source["domain"]
    if source["folder"]:
        package, folder = f"{_CUSTOM}.{source['domain']}", Path(source["folder"])
        sys.path[:0] = source["packages"]
        sys.modules[_CUSTOM] = root = ModuleType(_CUSTOM)
        root.__path__ = [str(folder.parent)]
    parts = sorted(
        {path.stem for path in folder.glob("*")} & {*PLATFORMS, *loader.BASE_PRELOAD_PLATFORMS}
    )
    # Importing these installs their packages, which a custom integration may use as its own.
    built_in = [name for name in (*source["dependencies"], *parts) if manifest(name)]
    for name in (
        *(f"homeassistant.components.{name}" for name in built_in if name != "backup"),
        *(package, *(f"{package}.{part}" for part in parts)),
    ):
        with suppress(Exception):
            importlib.import_module(name)


async def add_entry(hass: Any, source: IntegrationSource, wanted: Entry) -> Any:
    """Returns once Home Assistant has tried to set the entry up, whatever came of that."""
    integration = await _find(hass, source)
    await _assume_dependencies(hass, integration)
    for scripts in _FRONTEND_SCRIPTS:
        hass.data.setdefault(scripts, set())
    try:
        await integration.async_get_component()
        await integration.async_get_platform("config_flow")
    except Exception as error:
        cause = error.__cause__ or error
        why = f"{type(cause).__name__}: {cause}"
        raise RequestError(f"{integration.domain} cannot be set up from an entry: {why}") from None
    flow = config_entries.HANDLERS.get(integration.domain, config_entries.ConfigFlow)
    version = wanted.get("version", flow.VERSION)
    entry = config_entries.ConfigEntry(
        domain=integration.domain,
        title=wanted.get("title", integration.name),
        data=wanted.get("data", {}),
        options=wanted.get("options", {}),
        subentries_data=[{"unique_id": None, **part} for part in wanted.get("subentries", [])],
        version=version,
        minor_version=wanted.get(
            "minor_version", flow.MINOR_VERSION if version == flow.VERSION else 1
        ),
        unique_id=wanted.get("unique_id"),
        source=config_entries.SOURCE_USER,
        discovery_keys=MappingProxyType({}),
    )
    await hass.config_entries.async_add(entry)
    return entry


async def _find(hass: Any, source: IntegrationSource) -> Any:
    domain = source["domain"]
    if not source["folder"]:
        if not manifest(domain):
            raise RequestError(f"{domain} is not part of Home Assistant; name its folder")
        return await loader.async_get_integration(hass, domain)
    integration = loader.Integration.resolve_from_root(hass, sys.modules[_CUSTOM], domain)
    if integration is None:
        raise RequestError(f"Home Assistant will not load {domain}; check its manifest's version")
    hass.data[loader.DATA_CUSTOM_COMPONENTS][domain] = integration
    hass.data[loader.DATA_INTEGRATIONS].pop(domain, None)
    return integration


async def _assume_dependencies(hass: Any, integration: Any) -> None:
    """Those that would reach outside are taken as loaded, as they are for a configuration."""
    for domain in integration.dependencies:
        if domain in (LOGIC | PLATFORMS) - {"conversation"}:
            await _assume_dependencies(hass, await loader.async_get_integration(hass, domain))
        elif manifest(domain):
            hass.config.components.add(domain)
