"""Validates the core settings, the merging of packages, and each integration's own section."""

import importlib
from dataclasses import replace
from typing import Any

import voluptuous as vol
from homeassistant import config as config_module
from homeassistant import core_config, loader

from hassay.base.wording import did_you_mean, some
from hassay.engine import logs, versions
from hassay.engine.loaded_config import BUILT_IN, LoadedConfig, has_platform
from hassay.engine.validation.faults import Fault, faults_in
from hassay.engine.validation.located import enter, located
from hassay.engine.validation.template_names import watch_templates
from hassay.engine.validation.verdicts import Verdicts
from hassay.ha.domains import PLATFORMS
from hassay.protocol.observations import SoundSection
from hassay.source.configuration import BLUEPRINT_DOMAINS, Section
from hassay.source.nodes import Kind, Node

# These load their platforms in ways of their own.
_OWN_PLATFORM_STYLE = ("device_tracker", "notify", "stt", "tts")


async def validate_integrations(
    hass: Any,
    loaded: LoadedConfig,
    verdicts: Verdicts,
    sound: dict[str, SoundSection],
    compiled: set[str],
) -> None:
    """Adds to `sound`. The templates of those that it already has are added to `compiled`."""
    await _validate_core(loaded, verdicts)
    for domain, sections in loaded.configuration.by_domain.items():
        own = [] if domain in (*BLUEPRINT_DOMAINS, "homeassistant") else sections
        nodes = (node for section in own for node in section.body.walk())
        texts = [n.text.strip() for node in nodes for n in (node, *_keys_of(node)) if n.is_template]
        if domain in sound:
            verdicts.skipped += sound[domain]["skipped"]
            compiled.update(texts[at] for at in sound[domain]["templates"])
        elif domain != "homeassistant":
            incidents, skips = verdicts.incidents, len(verdicts.skipped)
            with watch_templates() as seen:
                await _validate_integration(hass, loaded, verdicts, domain, sections)
            if own and verdicts.incidents == incidents:
                templates = [at for at, text in enumerate(texts) if text in seen]
                sound[domain] = SoundSection(skipped=verdicts.skipped[skips:], templates=templates)


async def _validate_integration(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, domain: str, sections: list[Section]
) -> None:
    if not _is_usable(loaded, verdicts, domain, sections):
        return
    await _merged(hass, loaded, domain, verdicts)
    module = importlib.import_module(f"homeassistant.components.{domain}")
    if domain in BLUEPRINT_DOMAINS:
        return  # judged as routines
    if hasattr(module, "PLATFORM_SCHEMA") and not hasattr(module, "CONFIG_SCHEMA"):
        for entry in loaded.configuration.listed(domain):
            await _validate_platform(hass, loaded, verdicts, domain, entry)
    elif any(hasattr(module, name) for name in ("CONFIG_SCHEMA", "async_setup", "setup")):
        await _validate_section(hass, loaded, verdicts, domain, sections[0].key)
    else:
        message = f"{domain} cannot be set up in YAML"
        verdicts.report("removed-option", sections[0].key, message, "add it in the UI instead")
    if domain == "mqtt":
        await _validate_mqtt_entities(loaded, verdicts)


def _is_usable(
    loaded: LoadedConfig, verdicts: Verdicts, domain: str, sections: list[Section]
) -> bool:
    if verdicts.is_unknown(domain):
        for section in sections:
            _report_unknown(
                verdicts, section.key, domain, f"there is no integration called {domain}"
            )
    return loaded.is_built_in(domain) and verdicts.can_import(domain)


def _report_unknown(verdicts: Verdicts, node: Node, name: str, message: str) -> None:
    meant = did_you_mean(name, (path.name for path in BUILT_IN.iterdir()))
    custom = "if it is a custom one, list it in `custom_integrations` in hassay.toml"
    verdicts.report(
        "unknown-integration", node, message, f"{meant} Or, {custom}" if meant else custom
    )


async def _validate_core(loaded: LoadedConfig, verdicts: Verdicts) -> None:
    core = loaded.configuration.root["homeassistant"]
    if core.value:
        await verdicts.judge(
            _schema_attempt(core_config.CORE_CONFIG_SCHEMA, core), "homeassistant", core
        )
    for name, package in core["packages"].items():
        if not package.is_mapping and package.kind is not Kind.BROKEN:
            message = f"the package {name} is not loaded: it must be a mapping of integrations"
            verdicts.report(
                "invalid-config", package, message, "start it with `automation:` or the like"
            )
        block = package["homeassistant"]
        if others := [key for key, _ in block.items() if not str(key).startswith("customize")]:
            verdicts.report(
                "invalid-config",
                block.key(others[0]),
                f"a package may only customize, so Home Assistant ignores {some(others)} here",
                "move these settings to configuration.yaml",
            )
        elif block.value:
            attempt = _schema_attempt(core_config._CUSTOMIZE_CONFIG_SCHEMA, block)
            await verdicts.judge(attempt, "homeassistant", block)


def _schema_attempt(schema: Any, node: Node) -> Any:
    async def attempt() -> list[Fault]:
        try:
            schema(located(node))
        except vol.Invalid as error:
            return faults_in(error, node)
        return []

    return attempt


async def _merged(
    hass: Any, loaded: LoadedConfig, domain: str, verdicts: Verdicts | None = None
) -> dict[str, Any]:
    """One integration's configuration, with packages merged by Home Assistant."""

    def own_part(holder: Node) -> dict[Any, Any]:
        kept = {k: v for k, v in holder.items() if str(k).partition(" ")[0] == domain}
        return dict(located(holder.holding(kept))) if kept else {}

    root = loaded.configuration.root
    holders = root["homeassistant"]["packages"]
    config = {key: value or {} for key, value in own_part(root).items()}
    packages = {name: part for name, node in holders.items() if (part := own_part(node))}

    def failed(hass: Any, package: str, key: str | None, config: Any, message: str) -> None:
        if verdicts:
            node = holders[package].key(key) if key else holders.key(package)
            duplicate = message.rpartition("duplicate key ")[2].strip("'")
            clash = next((n for n in holders[package][key].walk() if duplicate in n), None)
            verdicts.report(
                "invalid-config",
                clash.key(duplicate) if clash else node,
                f"the package {package} is not loaded whole: {message}",
                "name a package in lower case with underscores, and define each thing once",
                explained_by=[node.number, *(k.number for k in _keys_of(holders[package][key]))],
            )

    with logs.captured():
        await config_module.merge_packages_config(hass, config, packages, failed)
    return config


def _keys_of(node: Node) -> list[Node]:
    return list((node.keys or {}).values())


async def _process(hass: Any, domain: str, config: dict[str, Any]) -> list[Exception]:
    integration = await loader.async_get_integration(hass, domain)
    result = await config_module.async_process_component_config(hass, config, integration)
    return [info.exception for info in result.exception_info_list]


async def _validate_section(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, domain: str, heading: Node
) -> None:
    """A schema stops at the first bad entry, so each is taken out in turn and the rest retried."""
    removed: list[Node] = []

    async def attempt() -> list[Fault]:
        config, unchanged = [await _merged(hass, loaded, domain) for _ in range(2)]
        for data in (config, unchanged):
            _prune(data, removed)
        faults = []
        for error in await _process(hass, domain, config):
            for fault in faults_in(error, heading):
                node, rest = enter(loaded.nodes, unchanged, fault.path)
                faults.append(replace(fault, top=node or heading, path=rest))
        return faults

    entries = [
        entry
        for body in loaded.configuration.bodies(domain)
        for entry in body.children()
        if entry.is_mapping and (body.is_list or _is_keyed_by_name(body))
    ]
    while faults := await verdicts.judge(attempt, domain, heading):
        at_fault = {fault.node for fault in faults}
        bad = [e for e in entries if e not in removed and not at_fault.isdisjoint(e.walk())]
        removed += bad
        if not bad or len(removed) == len(entries):
            break


def _is_keyed_by_name(body: Node) -> bool:
    return all(child.is_mapping or child.value is None for child in body.children())


def _prune(config: dict[str, Any], removed: list[Node]) -> None:
    """Merging copies mappings but keeps their keys, so an entry is known by its keys."""
    marks = {key.number for entry in removed for key in _keys_of(entry)}

    def is_kept(entry: Any) -> bool:
        keys = entry if isinstance(entry, dict) else ()
        return marks.isdisjoint(getattr(key, "__line__", None) for key in keys)

    for name, body in config.items():
        if isinstance(body, list):
            config[name] = list(filter(is_kept, body))
        elif isinstance(body, dict):
            for key in [key for key in body if not is_kept(body[key])]:
                del body[key]


async def _validate_platform(
    hass: Any, loaded: LoadedConfig, verdicts: Verdicts, domain: str, entry: Node
) -> None:
    platform = entry["platform"]
    if name := platform.text:
        if verdicts.is_unknown(name):
            _report_unknown(
                verdicts, platform, name, f"there is no {domain} platform called {name}"
            )
        if not loaded.is_built_in(name):
            return
        if has_platform(name, domain) and not verdicts.can_import(name, domain):
            return
        if not _takes_yaml(name, domain):
            moved = f"move it under a top-level `{name}:` key, or set it up in the UI"
            message = f"Home Assistant {versions.VERSION} has no `platform: {name}` for {domain}"
            verdicts.report("removed-option", platform, message, moved)
            return

    async def attempt() -> list[Fault]:
        errors = await _process(hass, domain, {domain: [located(entry)]})
        return [fault for error in errors for fault in faults_in(error, entry)]

    await verdicts.judge(attempt, name or domain, entry)


def _takes_yaml(platform: str, domain: str) -> bool:
    if not has_platform(platform, domain):
        return False
    module = importlib.import_module(f"homeassistant.components.{platform}.{domain}")
    # These keep the set-up function for entities from their own top-level key.
    if platform in ("template", "command_line", "utility_meter", "scrape", "sql", "modbus"):
        return hasattr(module, "PLATFORM_SCHEMA")
    setters = ("async_setup_platform", "setup_platform")
    return domain in _OWN_PLATFORM_STYLE or any(hasattr(module, name) for name in setters)


async def _validate_mqtt_entities(loaded: LoadedConfig, verdicts: Verdicts) -> None:
    """MQTT applies these schemas only once it has connected."""
    for block in loaded.configuration.listed("mqtt"):
        for domain, entries in block.items():
            if (
                domain in PLATFORMS
                and has_platform("mqtt", domain)
                and verdicts.can_import("mqtt", domain)
            ):
                module = importlib.import_module(f"homeassistant.components.mqtt.{domain}")
                for entry in entries.as_list():
                    if entry.is_mapping:
                        attempt = _schema_attempt(module.PLATFORM_SCHEMA_MODERN, entry)
                        await verdicts.judge(attempt, "mqtt", entry)
