"""A Home Assistant instance with its registries and core settings, and nothing started."""

import shutil
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from homeassistant import bootstrap, config_entries, core, core_config, loader, setup

from hassay.engine import compiling, patches, privacy, versions
from hassay.engine.helper_entries import set_aside_unloadable
from hassay.engine.loaded_config import BUILT_IN, LoadedConfig, data_of, manifest
from hassay.ha.domains import PLATFORMS
from hassay.source.configuration import BLUEPRINT_DOMAINS
from hassay.source.nodes import Kind

# The core settings that change behaviour. The rest name folders, users and addresses.
_SETTINGS = ("latitude", "longitude", "elevation", "time_zone", "country", "currency", "language")
_YAML_ONLY = ("name", "radius", "unit_system", "customize", "customize_domain", "customize_glob")
_NEEDS_NOTHING = ("blueprint", "trace", "webhook", "device_automation")

_LOAD_YAML = ".util.yaml:load_yaml_dict"


class _NoServer:
    """Takes the views that integrations register, and serves none."""

    def register_view(self, view: Any) -> None: ...

    async def async_register_static_paths(self, paths: Any) -> None: ...


def adapt(loaded: LoadedConfig) -> None:
    """Points Home Assistant at the subject, and at a world with one thread."""
    for domain in BLUEPRINT_DOMAINS:
        target = loaded.folder / "blueprints" / domain / "homeassistant"
        shutil.copytree(BUILT_IN / domain / "blueprints", target)
    for name, macro in loaded.macros.items():
        path = loaded.folder / "custom_templates" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(macro.text, encoding="utf-8")
    blueprints = {
        str(loaded.folder / "blueprints" / name): node
        for name, node in loaded.configuration.blueprints.items()
    }

    def load_blueprint(path: Any, secrets: Any = None) -> Any:
        node = blueprints.get(str(path))
        return data_of(node) or {} if node else patches.original(_LOAD_YAML)(path, secrets)

    patches.replace(_LOAD_YAML, load_blueprint)
    for module in (".core_config", ".helpers.system_info"):
        patches.replace(f"{module}:is_docker_env", lambda: True)  # as every supported home is
    compiling.take_over()
    privacy.follow(loaded)
    versions.allow_named_triggers()
    set_aside_unloadable(loaded)


async def new_instance(loaded: LoadedConfig) -> Any:
    hass = core.HomeAssistant(str(loaded.folder))
    privacy.attach(hass)
    hass.config.skip_pip = True
    hass.http = _NoServer()
    loader.async_setup(hass)
    hass.data[loader.DATA_CUSTOM_COMPONENTS] = {}
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, _core_settings(loaded))
    for domain in bootstrap.CORE_INTEGRATIONS:
        await setup.async_setup_component(hass, domain, {})
    return hass


async def start_integration(hass: Any, loaded: LoadedConfig, domain: str, config: Any) -> bool:
    """Sets one up for real. What it depends on and hassay does not run is taken as loaded."""
    assume_dependencies(hass, loaded, domain)
    return await setup.async_setup_component(hass, domain, config)


def assume_dependencies(hass: Any, loaded: LoadedConfig, domain: str) -> None:
    for needed in (manifest(domain) or {}).get("dependencies", ()):
        if loaded.runs(needed) or needed in _NEEDS_NOTHING:
            assume_dependencies(hass, loaded, needed)
        elif needed not in PLATFORMS - {"conversation"}:
            hass.config.components.add(needed)


def _core_settings(loaded: LoadedConfig) -> dict[str, Any]:
    """The configuration's settings over the snapshot's, less any that are invalid."""
    written = loaded.configuration.root["homeassistant"]
    live = loaded.snapshot.get("config", {})
    settings = {key: live[key] for key in _SETTINGS if live.get(key) is not None}
    if (live.get("unit_system") or {}).get("temperature") == "°F":
        settings["unit_system"] = "us_customary"
    for key in (*_SETTINGS, *_YAML_ONLY):
        node = written[key]
        # A secret's value is a dummy or is private, so the snapshot's is better.
        is_dummy = node.kind is Kind.MADE_UP and key == "longitude"
        if node and not is_dummy and not (node.secret and key in settings):
            settings[key] = data_of(node)
    packages = {
        f"package_{number}": {"homeassistant": data_of(package["homeassistant"])}
        for number, package in enumerate(loaded.configuration.packages)
        if package["homeassistant"].is_mapping
    }
    settings = {key: value for key, value in settings.items() if _is_valid({key: value})}
    zone = ZoneInfo(settings.setdefault("time_zone", "UTC"))
    # With no location, noon should still be near twelve o'clock.
    hours = datetime(2026, 1, 1, tzinfo=zone).utcoffset().total_seconds() / 3600  # type: ignore[union-attr]
    place = {"latitude": 45.0, "longitude": (hours * 15 + 180) % 360 - 180}
    return {**place, **settings, "packages": packages, "auth_mfa_modules": []}


def _is_valid(settings: dict[str, Any]) -> bool:
    try:
        core_config.CORE_CONFIG_SCHEMA(settings)
    except Exception:
        return False
    return True
