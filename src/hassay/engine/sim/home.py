"""A home that a browser is looking at, which takes in saved files."""

import tempfile
import time
from pathlib import Path
from typing import Any

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.json import json_loads

from hassay.engine import bootstrap, privacy, storage
from hassay.engine.helper_entries import set_aside_unloadable
from hassay.engine.home.calls import register_stand_in_actions
from hassay.engine.home.recording.guard import Guard
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.scenario.clocks import RealLoop
from hassay.engine.scenario.home import ScenarioHome, lay_over
from hassay.engine.sim import changes
from hassay.engine.sim.host import Host
from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.history import History
from hassay.ha.domains import FLOW_HELPERS
from hassay.protocol import EngineInput, Overlay, StateUpdate
from hassay.protocol.sim import Answer, Change, Question, Site
from hassay.protocol.verbs import FrontendVerbs
from hassay.source.nodes import Kind


class BrowsableHome(ScenarioHome, FrontendVerbs):
    loop_type = RealLoop

    def __init__(self, loaded: LoadedConfig, at: str, setting: Overlay) -> None:
        self._setting = setting
        self._kept_stores = dict(setting.get("stores", {}))
        self._saved = loaded  # the latest files, which may wait for a restart
        self.host = Host()
        super().__init__(loaded, at, setting)

    def start(self, at: str, given: dict[str, StateUpdate], inspect: bool, end: Any) -> None:
        self._end = end
        super().start(at, given, inspect, end)

    def serve(self, site: Site, token: str) -> None:
        from hassay.engine.sim.frontend import Frontend

        self._site = site
        self._frontend = Frontend(self, self._setting["listener"], token)
        self._loop.complete(self._frontend.serve(site))

    def attend(self, seconds: float) -> list[Question]:
        return self._loop.complete(self.host.questions(seconds))

    def answer(self, number: int, answer: Answer) -> None:
        self.host.answer(number, answer)
        self._loop.settle()

    def take_in(self, world: EngineInput | None, site: Site) -> Change:
        self._saved = new = self._loaded_from(world) if world else self.loaded
        self._site = site
        to_reload, rest = self._loop.complete(changes.between(self.hass, self.loaded, new))
        change = Change(reloaded=[], failed=[], needs_restart=rest)
        change["needs_restart"] += self._frontend.needs_restart(site)
        if change["needs_restart"]:
            return change
        if new is not self.loaded:
            self._switch_to(new)
            self._in_loop(lambda: privacy.attach(self.hass))
            self._in_loop(lambda: register_stand_in_actions(self.hass, new))
        change["reloaded"] += self._loop.complete(self._frontend.show(site))
        for name in to_reload:
            try:
                self._loop.complete(changes.reload(self.hass, name))
                change["reloaded"].append(name)
            except HomeAssistantError as error:
                why = str(error).replace(" at ?, line ?", "")  # the check gives the place
                change["failed"].append(f"{name} could not be reloaded: {why}")
        return change

    def restart(self, down: float) -> None:
        """On the files that were last taken in."""
        self._kept_stores = changes.stores_changed(self.loaded, self._saved)
        super().restart(down)
        self._loop.set_wall_time(time.time())
        self._loop.complete(self._start_helpers_made_here())
        self._loop.complete(self._frontend.serve(self._site))

    def stop(self) -> dict[str, Any]:
        from hassay.engine.sim.frontend import logins

        self._loop.complete(self.hass.async_stop())
        return self._loop.complete(logins(self.hass))

    def record(self, action: str, data: dict[str, Any]) -> None:
        self._calls.record(action, [], data)

    async def give(self, entity_id: str, state: str, attributes: dict[str, Any] | None) -> None:
        """As a test's `set` does. `attributes` are all that the entity is to show."""
        shown = json_loads(self._states.require(entity_id).as_dict_json)["attributes"]
        attributes = shown if attributes is None else attributes
        changed = {key: new for key, new in attributes.items() if shown.get(key, ...) != new}
        self._trackers.put_first(self.hass, entity_id)
        await self._states.set(entity_id, StateUpdate(state=state, attributes=changed))
        if (device := self.devices.get(entity_id)) and (gone := shown.keys() - attributes.keys()):
            device.attributes = {k: v for k, v in device.attributes.items() if k not in gone}
            device.change()

    def is_running(self, entry_id: str) -> bool:
        """Whether a config entry is more than a name under which stand-ins are registered."""
        entry = self.hass.config_entries.async_get_entry(entry_id)
        return bool(entry) and (entry is self._entry or entry.domain in {"sun", *FLOW_HELPERS})

    def _load(self, timestamp: float) -> None:
        """Between two lives, so that the one that ended writes nothing over what is stored here."""
        storage.replace(self._kept_stores)
        if is_changed := self._saved is not self.loaded:
            before, after = (one.world["stand_ins"] for one in (self.loaded, self._saved))
            for name in self.devices.keys() - after.keys():
                del self.devices[name]
            self.devices |= {n: Device(n, one) for n, one in after.items() if one != before.get(n)}
            self._switch_to(self._saved)
        super()._load(timestamp)
        if is_changed:
            self._history = History(self._instance.history_sources)

    def _loaded_from(self, world: EngineInput) -> LoadedConfig:
        new = LoadedConfig(world, Path(tempfile.mkdtemp()))
        # Validation has found values for these that the schemas accept.
        tried = {n.secret: n.value for n in self.loaded.nodes if n.kind is Kind.MADE_UP}
        for node in new.nodes:
            if node.kind is Kind.MADE_UP:
                node.value = tried.get(node.secret, node.value)
        set_aside_unloadable(new)
        lay_over(new, self._setting)
        return new

    def _switch_to(self, new: LoadedConfig) -> None:
        for node in self.loaded.nodes:  # a run that goes on has no place in the new files
            node.number = -1
        self.hass.config.config_dir = str(new.folder)
        bootstrap.adapt(new)
        self._adopt(new)
        self.runs.follow()
        self.guard = Guard(new, self.runs, self.journal, self._end)
        self.guard.hass = self.hass

    async def _start_helpers_made_here(self) -> None:
        entries = self.hass.config_entries.async_entries()
        for domain in sorted({entry.domain for entry in entries} & FLOW_HELPERS):
            await bootstrap.start_integration(self.hass, self.loaded, domain, {})
