"""Plans a home battery against forecasts of prices, solar power and load."""

import logging
from datetime import datetime, timedelta

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Event, HomeAssistant
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed
from homeassistant.util import dt as dt_util

from .const import DOMAIN, FORECASTS, LIMITS, SOURCES
from .planner import Hour, Site, Step, plan

_HOURS = 24


class Planner(DataUpdateCoordinator[list[Step] | None]):
    """Its data is None when no plan keeps within the limits."""

    start: datetime

    async def _async_update_data(self) -> list[Step] | None:
        settings = self.config_entry.data
        hour = dt_util.now().replace(minute=0, second=0, microsecond=0)
        self.start = dt_util.as_utc(hour)
        try:
            percent = float(self.hass.states.get(settings["state_of_charge"]).state)
            columns = [self._hourly(settings[key]) for key in FORECASTS]
        except (AttributeError, KeyError, ValueError) as error:
            raise UpdateFailed("a source sensor has no value or no forecast") from error
        hours = [Hour(*values) for values in zip(*columns, strict=True)]
        site = Site(*(settings[key] for key in LIMITS))
        return await self.hass.async_add_executor_job(plan, site, hours, percent)

    def _hourly(self, entity_id: str) -> list[float]:
        """The value in force in the middle of each hour."""
        forecast = self.hass.states.get(entity_id).attributes["forecast"]
        points = sorted((datetime.fromisoformat(item["time"]), item["value"]) for item in forecast)
        middles = (self.start + timedelta(hours=hour + 0.5) for hour in range(_HOURS))
        return [
            next((value for time, value in reversed(points) if time <= middle), points[0][1])
            for middle in middles
        ]


async def async_setup_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    planner = entry.runtime_data = Planner(
        hass,
        logging.getLogger(__name__),
        config_entry=entry,
        name=DOMAIN,
        update_interval=timedelta(minutes=15),
    )
    await planner.async_config_entry_first_refresh()

    async def replan(event: Event) -> None:
        await planner.async_request_refresh()

    sources = [entry.data[key] for key in SOURCES]
    entry.async_on_unload(async_track_state_change_event(hass, sources, replan))
    await hass.config_entries.async_forward_entry_setups(entry, ["sensor"])
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    return await hass.config_entries.async_unload_platforms(entry, ["sensor"])
