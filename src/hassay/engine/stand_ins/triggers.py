"""Triggers, conditions and device automations of integrations that do not run.

Their configuration is taken as it is. A test fires the triggers and answers the conditions, and
the device actions are recorded as calls.
"""

from collections.abc import Callable
from typing import Any

from homeassistant.core import HassJob

from hassay.engine import patches
from hassay.engine.stand_ins import phones
from hassay.engine.stand_ins.conditions import checker, has_value, stand_in_for_conditions
from hassay.ha.domains import PLATFORMS, names

ATTACHED = "hassay_triggers"
DEVICE_ACTION = "hassay_device_action"  # what records one, at once and so within its run
_NOT_INTEGRATIONS = names("and or not device event numeric_state state time time_pattern trigger")

_TRIGGER = ".helpers.trigger:_async_get_trigger_platform"
_DEVICE = ".components.device_automation.{}:async_get_device_automation_platform"
_real_trigger = patches.original(_TRIGGER)
_real_device = patches.original(_DEVICE.format("helpers"))


class _Platform:
    """Has the shape of a trigger platform and of each kind of device automation platform."""

    TRIGGER_SCHEMA = CONDITION_SCHEMA = ACTION_SCHEMA = dict

    async def async_attach_trigger(self, hass: Any, config: Any, run: Any, info: Any) -> Any:
        attached = hass.data.setdefault(ATTACHED, [])
        attached.append(entry := (config, HassJob(run), info["trigger_data"]))
        return lambda: attached.remove(entry)

    def async_condition_from_config(self, hass: Any, config: Any) -> Any:
        return checker(config)

    async def async_call_action_from_config(
        self, hass: Any, config: Any, variables: Any, context: Any
    ) -> None:
        if phones.is_for_a_phone(config):
            data = phones.notification_of(config, variables)
            if service := phones.notify_service_of(hass, config["device_id"]):
                await hass.services.async_call(
                    "notify", service, data, blocking=True, context=context
                )
                return
            config = config | data
        hass.data[DEVICE_ACTION](config)


def stand_in_for(is_outside: Callable[[str, str], bool]) -> None:
    """`is_outside` takes an integration and a platform's name, such as `trigger`."""

    def stands_in(key: str, platform: str) -> bool:
        return key not in _NOT_INTEGRATIONS and is_outside(key.partition(".")[0], platform)

    async def trigger_platform(hass: Any, key: str) -> Any:
        if stands_in(key, "trigger"):
            return key.partition(".")[0], _Platform()
        return await _real_trigger(hass, key)

    async def device_platform(hass: Any, domain: str, kind: Any) -> Any:
        if domain not in PLATFORMS and is_outside(domain, kind.value.section):
            return _Platform()
        return await _real_device(hass, domain, kind)

    patches.replace(_TRIGGER, trigger_platform)
    stand_in_for_conditions(lambda key: stands_in(key, "condition"))
    for module in ("helpers", "action", "condition", "trigger"):
        patches.replace(_DEVICE.format(module), device_platform)


def fire_matching(hass: Any, fields: dict[str, Any]) -> int:
    """Fires each attached trigger that has all of `fields` which it has a key for.

    The other fields, such as a spoken sentence, reach the automation in `trigger`.
    """
    wanted = {"platform" if key == "trigger" else key: value for key, value in fields.items()}
    fired = 0
    for config, job, data in list(hass.data.get(ATTACHED, ())):
        shared = wanted.keys() & config.keys()
        identifying = wanted.keys() & {"platform", "device_id", "type", "subtype", "id"}
        if (
            shared
            and identifying <= shared
            and all(has_value(config[k], wanted[k]) for k in shared)
        ):
            variables = {**config, **data, **wanted, "description": config["platform"]}
            hass.async_run_hass_job(job, {"trigger": variables})
            fired += 1
    return fired
