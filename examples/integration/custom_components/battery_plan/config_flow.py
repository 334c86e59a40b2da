"""One form: the source sensors and the site's limits."""

from typing import Any

import voluptuous as vol
from homeassistant.config_entries import ConfigFlow, ConfigFlowResult
from homeassistant.helpers.selector import selector

from .const import DOMAIN, LIMITS, SOURCES

_SENSOR = selector({"entity": {"domain": "sensor"}})
_LIMIT = selector({"number": {"min": 0.1, "max": 50, "step": 0.1, "mode": "box"}})
_FORM = {vol.Required(key): _SENSOR if key in SOURCES else _LIMIT for key in (*SOURCES, *LIMITS)}


class BatteryPlanFlow(ConfigFlow, domain=DOMAIN):
    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        if user_input is None:
            return self.async_show_form(step_id="user", data_schema=vol.Schema(_FORM))
        return self.async_create_entry(title="Battery plan", data=user_input)
