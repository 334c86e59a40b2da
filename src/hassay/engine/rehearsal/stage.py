"""A home in which nothing runs but what a take asks for, and which is put back after each."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from copy import copy
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import callback
from homeassistant.helpers.entity_platform import DATA_DOMAIN_ENTITIES
from homeassistant.helpers.trigger import async_initialize_triggers
from homeassistant.util import dt as dt_util

from hassay.engine import patches
from hassay.engine.errors import RequestError
from hassay.engine.home.home import Home
from hassay.engine.home.states import entity_object, has_triggers, release
from hassay.ha.domains import HELPERS, domain_of
from hassay.protocol import StateUpdate

Start = Callable[..., Coroutine[Any, Any, Any]]  # takes a run's variables and its context
Gate = Callable[[Start, dict[str, Any], Any], Coroutine[Any, Any, Any]]
_KEEP_A_STATE = HELPERS | {"alarm_control_panel", "automation", "climate", "humidifier"}


async def _nothing(*arguments: Any, **options: Any) -> None:
    """In place of a run, or of a reload, which would undo the staging."""


def _triggers_of(automation: Any) -> Any:
    """One that did not load has none."""
    return automation._trigger_config if automation.available else []


def _copied(memory: dict[str, Any]) -> dict[str, Any]:
    """Not deeply, since some of what a device remembers is a live part of the home."""
    return {k: copy(v) if isinstance(v, list | set | dict) else v for k, v in memory.items()}


class Stage:
    def __init__(self, home: Home) -> None:
        """Before the home starts, so that no automation runs or listens even then."""
        self._home, self._hass = home, home.hass
        self._automations: dict[int | None, tuple[Any, Start, Any]] = {}  # by routine
        self._undo: list[Callable[[], Any]] = []
        self._changed: dict[str, None] = {}
        self.ever_changed: set[str] = set()
        self._stale: dict[Any, None] | None = None  # trackers of templates, while they are put off
        patches.wrap(".helpers.event:TrackTemplateResultInfo._refresh", self._putting_off)
        for entity in self._entities("automation"):
            at = home.runs.position_of("automation", entity.unique_id, entity.raw_config)
            self._automations.setdefault(at, (entity, entity.async_trigger, _triggers_of(entity)))
            entity.async_trigger, entity._trigger_config = _nothing, []

    def settle(self) -> None:
        """Takes the home as it now is for the state of rest."""
        hass = self._hass
        self.remembering = {e.entity_id: e for e in self._entities() if has_triggers(e)}
        for block in {entity.coordinator for entity in self.remembering.values()}:
            if block._unsub_trigger:
                block._unsub_trigger()
                block._unsub_trigger = None
        for domain, actions in hass.services.async_services().items():
            if "reload" in actions:
                hass.services.async_register(domain, "reload", _nothing)
        self._rest = dt_util.utcnow()
        for name in (e.entity_id for d in ("automation", "script") for e in self._entities(d)):
            self._backdate(name)
        self._states = {state.entity_id: state for state in hass.states.async_all()}
        self._devices = {
            name: (device.state, dict(device.attributes), _copied(device.memory))
            for name, device in self._home.devices.items()
        }
        hass.bus.async_listen(EVENT_STATE_CHANGED, self._note)

    def give(self, states: dict[str, StateUpdate]) -> None:
        """Devices first, since a computed entity shows a given state only until its own changes."""
        for name in sorted(states, key=lambda name: name not in self._home.devices):
            with suppress(RequestError):  # the run then takes another way, which is seen
                self._home.set({name: states[name]})

    def give_at_once(self, states: dict[str, StateUpdate]) -> None:
        """A template that reads many of them is rendered once, and not after each."""
        self._stale = {}
        self.give(states)
        stale, self._stale = self._stale, None
        for tracker in stale:
            self._hass.loop.call_soon(tracker.async_refresh)
        self._hass.loop.settle()

    async def arm_automation(self, position: int, gate: Gate) -> Start | None:
        """Attaches its triggers afresh, as they go by the time and the states of that moment."""
        entity, start, triggers = self._automations.get(position, (None, _nothing, []))
        if not (entity and entity.available):
            return None
        await entity.async_turn_off()
        entity._trigger_config = triggers
        entity.async_trigger = lambda variables, context=None, *_, **__: gate(
            start, variables, context
        )
        self._undo.append(lambda: setattr(entity, "async_trigger", _nothing))
        await entity.async_turn_on()
        return start

    async def arm_block(self, entity_ids: list[str], gate: Gate) -> Start | None:
        """The triggers of the template block that has these entities."""
        blocks = (self.remembering[n].coordinator for n in entity_ids if n in self.remembering)
        if (block := next(blocks, None)) is None:
            return None
        has_steps = "actions" in block.config
        start: Start = block._handle_triggered_with_script if has_steps else block._handle_triggered

        async def fired(variables: dict[str, Any], context: Any = None) -> None:
            await gate(start, variables, context)

        detach = await async_initialize_triggers(
            *(self._hass, block.config["triggers"], fired, "template", block.name),
            block.logger.log,
            variables=getattr(block, "trigger_variables", None),
        )
        self._undo += filter(None, [detach])
        return start

    def put_back(self) -> None:
        loop = self._hass.loop
        loop.set_wall_time(self._rest.timestamp())
        loop.complete(self._stop())
        changed = [name for name in self._changed if name in self._states]
        for name in filter(self._devices.__contains__, changed):
            device, (state, attributes, memory) = self._home.devices[name], self._devices[name]
            device.attributes, device.memory = dict(attributes), _copied(memory)
            device.change(state, None, **attributes)
        computed = [name for name in changed if name not in self._devices]
        loop.complete(self._release(computed))
        for name in computed:
            now, rest = self._hass.states.get(name), self._states[name]
            is_kept = domain_of(name) in _KEEP_A_STATE or name in self.remembering
            if is_kept and now and now.state != rest.state:
                self.give({name: StateUpdate(state=rest.state)})
        self.ever_changed.update(self._changed)
        self._changed.clear()

    async def _stop(self) -> None:
        while self._undo:
            self._undo.pop()()
        for name in list(self._changed):
            if script := self._script_of(name):
                await script.async_stop()
                self._backdate(name)

    async def _release(self, entity_ids: list[str]) -> None:
        for name in entity_ids:
            if name not in self.remembering:
                release(self._hass, name)

    def _putting_off(self, refresh: Any) -> Any:
        @callback
        def unless_put_off(tracker: Any, event: Any, *arguments: Any, **options: Any) -> None:
            if self._stale is None or event is None:
                refresh(tracker, event, *arguments, **options)
            else:
                self._stale[tracker] = None

        return unless_put_off

    def _script_of(self, entity_id: str) -> Any:
        key = {"automation": "action_script", "script": "script"}.get(domain_of(entity_id))
        return getattr(entity_object(self._hass, entity_id), key, None) if key else None

    def _backdate(self, entity_id: str) -> None:
        """In a home that has long been running, each has run before, and not just now."""
        script = self._script_of(entity_id)
        if script and script.last_triggered != self._rest:
            script.last_triggered = self._rest
            entity_object(self._hass, entity_id).async_write_ha_state()

    def _entities(self, *domains: str) -> list[Any]:
        by_domain = self._hass.data[DATA_DOMAIN_ENTITIES]
        return [e for domain in domains or by_domain for e in by_domain.get(domain, {}).values()]

    @callback
    def _note(self, event: Any) -> None:
        self._changed[event.data["entity_id"]] = None
