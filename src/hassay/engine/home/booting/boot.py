"""Boots Home Assistant in two stages, the first of which every test can share.

The first stage loads what does not depend on the time: registries, stand-ins, plain helpers,
scripts and automations, with no trigger listening. The second runs at the test's own start time.
"""

import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from homeassistant import config as config_module
from homeassistant import loader
from homeassistant.core import Context
from homeassistant.helpers import entity_registry, translation
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.template import TemplateEnvironment
from homeassistant.util import dt as dt_util
from jinja2 import TemplateError

from hassay.engine import bootstrap, patches
from hassay.engine.home.booting import state_triggers
from hassay.engine.home.booting.runnable import runnable_config
from hassay.engine.loaded_config import LoadedConfig, data_of, has_platform, manifest
from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.model import add_to_component
from hassay.engine.stand_ins.models import MODELS, entity_for
from hassay.engine.stand_ins.mqtt import Broker
from hassay.engine.stand_ins.triggers import stand_in_for
from hassay.ha.domains import ENTITY_ID, HELPERS, PLATFORMS, domain_of
from hassay.protocol import HISTORY_READERS

_TIMELESS = (
    *sorted(HELPERS - {"input_datetime", "schedule"}),
    *("zone", "group", "scene", "script", "automation"),
)
_FIRST_IN_TIME = ("input_datetime", "schedule", "person", "sun")
# Triggers of these need a service behind them, though they are built in.
_OUTSIDE = ("conversation", "assist_satellite")
_FED_BY_TESTS = ("mqtt", "webhook", "tag", "sun", "device_automation")

_PROCESS = ".config:async_process_component_config"
_process = patches.original(_PROCESS)
_PROCESSED = "hassay_processed"


class Instance:
    """One life of Home Assistant, from boot to stop."""

    def __init__(self, loaded: LoadedConfig, devices: dict[str, Device]) -> None:
        self._loaded = loaded
        self._devices = devices
        self._platform_entries: list[tuple[str, dict[str, Any]]] = []
        self._timed: list[str] = []
        self.hass: Any = None
        self.history_sources: set[str] = set()

    async def load(self) -> None:
        loaded = self._loaded
        stand_in_for(self._is_outside)
        hass = self.hass = await bootstrap.new_instance(loaded)
        config = self._config = await runnable_config(hass, loaded)
        unchanged = copy.deepcopy(config)
        patches.replace(".config:load_yaml_config_file", lambda *_: copy.deepcopy(unchanged))
        patches.replace(_PROCESS, _process_once)
        hass.data[_PROCESSED] = {}
        self.broker = Broker(hass) if "mqtt_entities" in loaded.world else None

        configured = {key.partition(" ")[0] for key in config}
        for domain in sorted(self._entity_domains(configured) - {"scene"}):
            await self._load_entity_domain(domain, domain in configured)
        self._add_stand_ins()
        await self._add_mqtt_readers()
        for domain in _TIMELESS:
            await bootstrap.start_integration(hass, loaded, domain, config)
        present = configured | {domain_of(name) for name in loaded.world["computed"]}
        self._timed = [domain for domain in _FIRST_IN_TIME if domain in present]
        # Each sets up its config entries as it starts.
        configured |= {entry["domain"].text for entry in loaded.running_entries}
        self._timed += sorted(configured - PLATFORMS - hass.config.components - set(self._timed))
        await self._do_ahead()
        await state_triggers.build_ahead(hass)
        self._renew_states()

    def restamp(self) -> None:
        """Gives the first stage's states the start time, as if they had been written then."""
        now, context = dt_util.utcnow(), Context()
        timestamp = now.timestamp()
        for state in self.hass.states._states.values():
            state.last_changed = state.last_updated = state.last_reported = now
            state.last_updated_timestamp, state.context = timestamp, context
            state._cache.clear()

    def _renew_states(self) -> None:
        """Nothing else holds the copies, and they lie together, so a fork copies few pages."""
        states = self.hass.states._states
        for old in list(states.values()):
            states[old.entity_id] = new = copy.copy(old)
            new._cache = {}
        self.restamp()

    async def load_timed(self) -> None:
        for domain in self._timed:
            await bootstrap.start_integration(self.hass, self._loaded, domain, self._config)
        for domain, entry in self._platform_entries:
            component = self.hass.data[DATA_INSTANCES][domain]
            await component.async_setup_platform(entry["platform"], entry)

    def _is_outside(self, domain: str, platform: str) -> bool:
        if not self._loaded.is_built_in(domain):
            return True
        if platform.startswith("device_") or not has_platform(domain, platform):
            return has_platform(domain, platform)
        kind = (manifest(domain) or {}).get("integration_type")
        is_logic = kind in ("system", "entity", "helper") and domain not in _OUTSIDE
        return not (is_logic or self._loaded.runs(domain) or domain in _FED_BY_TESTS)

    def _entity_domains(self, configured: set[str]) -> set[str]:
        world = self._loaded.world
        modelled = {domain_of(name) for name in (*world["stand_ins"], *world["actions"])}
        computed = {domain_of(name) for name in world["computed"]}
        return (modelled & MODELS.keys()) | ((configured | computed) & PLATFORMS)

    async def _load_entity_domain(self, domain: str, is_configured: bool) -> None:
        """Starts it empty, and keeps its platforms' entries for the second stage."""
        if domain == "notify":  # its groups are actions, made as the component starts
            await bootstrap.start_integration(self.hass, self._loaded, domain, self._config)
            return
        await bootstrap.start_integration(self.hass, self._loaded, domain, {})
        if is_configured:
            integration = await loader.async_get_integration(self.hass, domain)
            valid = await config_module.async_process_component_and_handle_errors(
                self.hass, self._config, integration
            )
            self._platform_entries += [(domain, entry) for entry in (valid or {}).get(domain, ())]

    def _add_stand_ins(self) -> None:
        platforms: dict[tuple[str, str], Any] = {}
        made_by = {e["entity_id"]: e["platform"] for e in self._loaded.snapshot["entities"]}
        for entity_id, device in self._devices.items():
            device.hass = self.hass
            if domain_of(entity_id) in MODELS:
                add_to_component(self.hass, entity_for(device), platforms)
            entity_sources(self.hass)[entity_id] = {"domain": made_by.get(entity_id, "hassay")}
            device.change()

    async def _add_mqtt_readers(self) -> None:
        for entity_id, number in self._loaded.world.get("mqtt_entities", {}).items():
            if self.broker and isinstance(config := data_of(self._loaded.nodes[number]), dict):
                await self.broker.add_reader(self._devices[entity_id], config)

    async def _do_ahead(self) -> None:
        """The second stage's imports, translations and validation, so that no test repeats them."""
        hass, loaded = self.hass, self._loaded
        needed = {*self._timed, *(entry["platform"] for _, entry in self._platform_entries)}
        if "sun" in needed:
            for domain in ("sensor", "binary_sensor"):
                await bootstrap.start_integration(hass, loaded, domain, {})
        await translation.async_load_integrations(hass, needed)
        for domain in sorted(needed):
            bootstrap.assume_dependencies(hass, loaded, domain)
            integration = await loader.async_get_integration(hass, domain)
            await integration.async_get_component()
            platforms = sorted(
                {"condition", "trigger", *(["config_flow"] if domain == "sun" else [])}
                | (PLATFORMS & hass.config.components)
            )
            await integration.async_get_platforms(integration.platforms_exists(platforms))
            if domain in self._timed:
                hass.data[_PROCESSED][domain] = await _process(hass, self._config, integration)
        environment = TemplateEnvironment(hass)
        for name in loaded.macros:
            with suppress(TemplateError):  # it is raised again where the macro is used
                environment.get_template(name)
        if needed & HISTORY_READERS:
            hass.config.components.add("recorder")
            self.history_sources = set(self._named_by(HISTORY_READERS))

    def _named_by(self, platforms: frozenset[str]) -> Iterator[str]:
        registry = entity_registry.async_get(self.hass)
        for helper in self._loaded.running_entries:
            source = helper["options"]["entity_id"].text
            if helper["domain"].text in platforms:
                yield entity_registry.async_resolve_entity_id(registry, source) or source
        for domain, sections in self._loaded.configuration.by_domain.items():
            for entry in (entry for section in sections for entry in section.body.as_list()):
                if domain in platforms or entry["platform"].text in platforms:
                    texts = (node.text.lower() for node in entry.walk())
                    yield from filter(ENTITY_ID.fullmatch, texts)


async def _process_once(hass: Any, config: Any, integration: Any, *arguments: Any) -> Any:
    ready = hass.data.get(_PROCESSED, {}).pop(integration.domain, None)
    return ready or await _process(hass, config, integration, *arguments)
