"""The part of a configuration that the engine runs: logic, and nothing that reaches outside."""

from typing import Any

from homeassistant import config as config_module

from hassay.engine import logs
from hassay.engine.loaded_config import LoadedConfig, data_of, has_platform
from hassay.ha.domains import PLATFORMS
from hassay.source.nodes import Node


async def runnable_config(hass: Any, loaded: LoadedConfig) -> dict[str, Any]:
    """With packages merged. Each call gives a fresh copy, since set-up changes what it is given."""
    root = loaded.configuration.root
    config = {key: value or {} for key, value in _runnable(loaded, root).items()}
    packages = {
        name: _runnable(loaded, package)
        for name, package in root["homeassistant"]["packages"].items()
    }
    with logs.captured():  # tier 1 reports what cannot be merged
        await config_module.merge_packages_config(hass, config, packages, lambda *error: None)
    people = config.get("person")
    for person in people if isinstance(people, list) else [people]:
        if isinstance(person, dict):
            person.pop("user_id", None)  # users exist only on the live host
    return config


def _runnable(loaded: LoadedConfig, holder: Node) -> dict[str, Any]:
    config = {}
    for key, body in holder.items():
        domain = str(key).partition(" ")[0]
        if domain in PLATFORMS:
            entries = [entry for entry in body.as_list() if _runs(loaded, domain, entry)]
            if entries:
                config[key] = data_of(body.holding(entries))
        elif loaded.runs(domain) and domain != "homeassistant":
            config[key] = data_of(body)
    return config


def _runs(loaded: LoadedConfig, domain: str, entry: Node) -> bool:
    platform = entry["platform"].text or ("homeassistant" if domain == "scene" else "")
    return loaded.runs(platform) and has_platform(platform, domain)
