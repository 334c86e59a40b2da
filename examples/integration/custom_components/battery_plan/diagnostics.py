"""A download with the four parts that make a scenario."""

from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry
from homeassistant.util import dt as dt_util

from .const import SOURCES


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: ConfigEntry
) -> dict[str, Any]:
    await entry.runtime_data.async_refresh()  # so that the outputs follow from these inputs
    own = entity_registry.async_entries_for_config_entry(
        entity_registry.async_get(hass), entry.entry_id
    )
    inputs = filter(None, (hass.states.get(entry.data[key]) for key in SOURCES))
    outputs = filter(None, (hass.states.get(entity.entity_id) for entity in own))
    return {
        "config": dict(entry.data),
        "environment": {
            "start_time": dt_util.now(),
            "timezone": hass.config.time_zone,
            "currency": hass.config.currency,
        },
        "inputs": [state.as_dict() for state in inputs],
        "outputs": {state.entity_id: state.as_dict() for state in outputs},
    }
