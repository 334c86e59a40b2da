"""Gives any entity the state that a test wants, in the way that suits its kind."""

from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, NamedTuple

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import State, callback
from homeassistant.helpers.entity_platform import DATA_DOMAIN_ENTITIES
from homeassistant.helpers.state import async_reproduce_state
from homeassistant.util import dt as dt_util

from hassay.base.wording import did_you_mean
from hassay.engine import patches
from hassay.engine.errors import RequestError, note_if_own
from hassay.engine.home.deaf import Deaf, DeafSelect
from hassay.engine.home.meters import cancel_auto_off, carry_on_from
from hassay.engine.home.presence import located
from hassay.engine.stand_ins.device import Device
from hassay.ha.domains import ANY_ENTITYS_STATES, HELPERS, domain_of
from hassay.protocol import StateUpdate

WRITE_STATE = ".helpers.entity:Entity._async_write_ha_state"
# Their stand-ins answer questions, though no snapshot has their events, items or forecasts.
ANSWERING = ("calendar", "todo", "weather")
# These keep a value of their own, which only their actions change.
_SET_BY_ACTION = (HELPERS - {"input_button", "schedule"}) | {
    *("automation", "generic_hygrostat", "generic_thermostat"),
}


class Overridden(NamedTuple):
    shown: Any
    own: Any


class _Override:
    """Shows a chosen state until the entity's own logic gives it a new one."""

    def __init__(self, entity: Any) -> None:
        self._entity = entity
        self.own = self._own_state()
        self.is_held = False
        patches.replace_on(entity, WRITE_STATE, self)

    def __call__(self) -> None:
        own, before = self._own_state(), self.own
        self.own = own
        # With triggers, each result is a new one, though it may equal the last.
        if (own != before or has_triggers(self._entity)) and not self.is_held:
            del self._entity._async_write_ha_state
            self._entity._async_write_ha_state()

    def let_go(self) -> None:
        """Ends a hold, in which a meter may have been reset."""
        carry_on_from(self._entity, self._entity.hass.states.get(self._entity.entity_id).state)
        cancel_auto_off(self._entity)
        self.own, self.is_held = self._own_state(), False

    def _own_state(self) -> Any:
        return self._entity.state if self._entity.available else "unavailable"


def has_triggers(entity: Any) -> bool:
    return hasattr(entity, "coordinator") and entity.platform.platform_name == "template"


def entity_object(hass: Any, entity_id: str) -> Any:
    """The object behind an id, or None for an entity that is only a state."""
    return hass.data[DATA_DOMAIN_ENTITIES].get(domain_of(entity_id), {}).get(entity_id)


def release(hass: Any, entity_id: str) -> None:
    """An entity that is sent a command shows its own state again."""
    entity = entity_object(hass, entity_id)
    if entity and isinstance(vars(entity).get("_async_write_ha_state"), _Override):
        del entity._async_write_ha_state
        hass.loop.call_soon(entity.async_write_ha_state)


class States:
    def __init__(self, hass: Any, devices: dict[str, Device], computed: Container[str]) -> None:
        self._computed = computed
        self._hass = hass
        self._devices = devices
        self._on_trust: set[str] = set()

    def require(self, entity_id: str) -> Any:
        state = self._hass.states.get(entity_id)
        if entity_id not in self._devices and (state is None or state.attributes.get("restored")):
            if entity_id in self._computed:
                raise RequestError(f"{entity_id} did not load; `hassay check` says why", entity_id)
            known = self._hass.states.async_entity_ids(domain_of(entity_id))
            meant = did_you_mean(entity_id, set(known or self._devices) - {entity_id})
            raise RequestError(
                f"unknown entity {entity_id}" + (f"; {meant}" if meant else ""), entity_id
            )
        return state

    async def set(self, entity_id: str, wanted: StateUpdate) -> None:
        current = self.require(entity_id)
        wanted = located(self._hass, entity_id, wanted, current.attributes)
        state, attributes = wanted.get("state", current.state), wanted.get("attributes", {})
        if len(state) > 255:
            raise RequestError(f"{entity_id}: a state is at most 255 characters long", entity_id)
        if device := self._devices.get(entity_id):
            device.give(wanted.get("state"), attributes)
            return
        entity = self._entity(entity_id)
        if "last_triggered" in attributes and hasattr(entity, "action_script"):
            ran = dt_util.parse_datetime(str(attributes["last_triggered"]))
            entity.action_script.last_triggered = ran and dt_util.as_utc(ran)
            entity.async_write_ha_state()
        if self._is_set_by_action(entity) and state not in ("unknown", "unavailable"):
            await self._reproduce(entity, State(entity_id, state, attributes))
        elif entity and entity.platform and entity.platform.platform_name == "manual":
            _set_manual_alarm(entity, state)
        else:
            if entity:
                carry_on_from(entity, state)
                _Override(entity)
            self._hass.states.async_set(entity_id, state, {**current.attributes, **attributes})

    async def trust_options(self, given: dict[str, StateUpdate]) -> None:
        """A dropdown may be given an option that the start-up has yet to fill in."""
        for entity_id, wanted in given.items():
            entity: Any = domain_of(entity_id) == "input_select" and self._entity(entity_id)
            option = wanted.get("state", "unknown")
            is_new = entity and option not in (*entity.options, *ANY_ENTITYS_STATES)
            if is_new and "options" not in wanted.get("attributes", {}):
                self._on_trust.add(entity_id)
                await entity.async_set_options([*entity.options, option])

    @contextmanager
    def held(self, entity_ids: list[str]) -> Iterator[None]:
        """Keeps these entities as they are, whatever automations that run at start-up do."""
        entities = list(filter(None, map(self._entity, entity_ids)))
        overrides = [vars(entity).get("_async_write_ha_state") for entity in entities]
        holders = [*filter(None, overrides), *filter(None, map(self._devices.get, entity_ids))]
        # Out of its component's list, an entity is missed by every call.
        hidden = [entity for entity in entities if domain_of(entity.entity_id) not in ANSWERING]
        for holder in holders:
            holder.is_held = True
        deaf = {entity.entity_id: self._deaf(entity) for entity in hidden}
        for name, double in deaf.items():
            if double:
                self._by_domain[domain_of(name)][name] = double
            else:
                del self._by_domain[domain_of(name)][name]
        yield
        for holder in holders:
            holder.is_held = False
        for override in filter(None, overrides):
            override.let_go()
        for entity in hidden:
            self._by_domain[domain_of(entity.entity_id)][entity.entity_id] = entity
        for double in deaf.values():
            if isinstance(double, DeafSelect):
                double.require_possible()

    def _deaf(self, entity: Any) -> Deaf | None:
        domain = domain_of(entity.entity_id)
        if domain == "input_select":
            return DeafSelect(entity, entity.entity_id in self._on_trust)
        return Deaf(entity) if domain == "automation" else None

    def overridden(self) -> dict[str, Overridden]:
        """The entities that show a chosen state."""
        entities = (entity for named in self._by_domain.values() for entity in named.values())
        return {
            entity.entity_id: Overridden(self._hass.states.get(entity.entity_id), override.own)
            for entity in entities
            if isinstance(override := vars(entity).get("_async_write_ha_state"), _Override)
        }

    @contextmanager
    def carried_over(self, before: dict[str, Overridden]) -> Iterator[None]:
        """Through a start-up, and beyond it where the entity's own logic gives what it gave."""
        overrides = {name: _Override(entity) for name in before if (entity := self._entity(name))}
        for name, override in overrides.items():
            # A trigger at start-up gives a new result, as it does in a live home.
            override.is_held, shown = not has_triggers(self._entity(name)), before[name].shown
            self._hass.states.async_set(name, shown.state, shown.attributes)
        yield
        for name, override in overrides.items():
            override.is_held = False
            if override.own != before[name].own:
                release(self._hass, name)

    @property
    def _by_domain(self) -> dict[str, dict[str, Any]]:
        return self._hass.data[DATA_DOMAIN_ENTITIES]

    def _entity(self, entity_id: str) -> Any:
        return entity_object(self._hass, entity_id)

    @staticmethod
    def _is_set_by_action(entity: Any) -> bool:
        platform = entity and entity.platform and entity.platform.platform_name
        is_tariff = platform == "utility_meter" and domain_of(entity.entity_id) == "select"
        return platform in _SET_BY_ACTION or is_tariff

    async def _reproduce(self, entity: Any, wanted: State) -> None:
        if vars(entity).pop("_async_write_ha_state", None):
            entity.async_write_ha_state()
        # An automation may change it again at once, so each state on the way counts.
        seen, why = [self._hass.states.get(wanted.entity_id).state], ""

        @callback
        def note(event: Any) -> None:
            if event.data["entity_id"] == wanted.entity_id:
                seen.append(event.data["new_state"].state)

        stop = self._hass.bus.async_listen(EVENT_STATE_CHANGED, note)
        try:
            if wanted.domain == "timer" and (seen[0], wanted.state) == ("idle", "paused"):
                running = State(wanted.entity_id, "active", wanted.attributes)
                await async_reproduce_state(self._hass, running)  # only then can it be paused
            await async_reproduce_state(self._hass, wanted)
        except Exception as error:
            note_if_own(error)
            why = f": {error}"
        stop()
        if not any(_is_same(state, wanted.state) for state in seen):
            raise RequestError(
                f'{wanted.entity_id} cannot be "{wanted.state}"{why}', wanted.entity_id
            )


def _set_manual_alarm(entity: Any, state: str) -> None:
    """With its delay behind it. One that is triggered must have been armed, and returns to that."""
    before = entity._state if str(entity._state).startswith("armed_") else "armed_away"
    entity._state, entity._previous_state = state, before if state == "triggered" else state
    delay = entity._pending_time(state) if state == "triggered" else timedelta(1)
    entity._state_ts = dt_util.utcnow() - delay
    entity.async_write_ha_state()


def _is_same(actual: str, wanted: str) -> bool:
    with suppress(ValueError):
        return float(actual) == float(wanted)
    return actual in (wanted, f"{wanted}:00")
