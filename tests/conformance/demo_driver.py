"""An integration for a real Home Assistant, which commands its demo devices and says what followed.

It shortens the demo's waits and keeps its robots from docking, so that no result hangs on the
machine's speed. It changes nothing else about how the devices answer.
"""

import asyncio
from datetime import timedelta
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

from homeassistant.components.demo import cover, lock, update, vacuum, valve
from homeassistant.core import SupportsResponse, callback
from homeassistant.helpers.entity_platform import DATA_DOMAIN_ENTITIES
from homeassistant.helpers.event import async_track_time_interval

MOMENT = timedelta(milliseconds=2)
MOWER = "homeassistant.components.demo.lawn_mower"  # only later releases have it
ON_THE_WAY = ("opening", "closing", "locking", "unlocking", "arming")


def every_moment(hass, action):
    return async_track_time_interval(hass, action, MOMENT)


def is_busy(entity):
    timers = [timer for name, timer in vars(entity).items() if name.startswith("_unsub_listener")]
    return any(timers) or entity.hass.states.get(entity.entity_id).state in ON_THE_WAY


async def async_setup(hass, config):
    lock.LOCK_UNLOCK_DELAY = valve.OPEN_CLOSE_DELAY = update.FAKE_INSTALL_SLEEP_TIME = 0
    cover.async_track_utc_time_change = valve.async_track_utc_time_change = every_moment
    never = SimpleNamespace(call_later=lambda *_: None, async_call_later=lambda *_: None)
    vacuum.event = never
    if find_spec(MOWER):
        import_module(MOWER).event = never

    def entity_of(call):
        entity_id = call.data["entity"]
        return hass.data[DATA_DOMAIN_ENTITIES][entity_id.partition(".")[0]][entity_id]

    async def command(call):
        entity, passed, error = entity_of(call), [], None
        if hasattr(entity, "_arming_time_by_state"):
            entity._arming_time_by_state = dict.fromkeys(entity._arming_time_by_state, MOMENT * 200)

        @callback
        def note(event):
            old, new = event.data["old_state"], event.data["new_state"]
            if event.data["entity_id"] == entity.entity_id and old.state != new.state:
                passed.append(new.state)

        stop = hass.bus.async_listen("state_changed", note)
        try:
            await hass.services.async_call(
                *call.data["action"].split("."), call.data["data"], blocking=True
            )
        except Exception as raised:
            error = str(raised) or type(raised).__name__
        await asyncio.sleep(MOMENT.total_seconds())
        while is_busy(entity):
            await asyncio.sleep(MOMENT.total_seconds())
        stop()
        return {**hass.states.get(entity.entity_id).as_dict(), "passed": passed, "error": error}

    async def cut_off(call):
        entity = entity_of(call)
        entity.__class__ = type(type(entity))("CutOff", (type(entity),), {"available": False})
        vars(entity).pop("available", None)
        entity.async_write_ha_state()
        return dict(hass.states.get(entity.entity_id).as_dict())

    for action in (command, cut_off):
        hass.services.async_register(
            "demo_driver", action.__name__, action, supports_response=SupportsResponse.ONLY
        )
    return True
