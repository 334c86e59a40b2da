"""A forecast of the real shape, with the same mild weather in every period."""

from datetime import datetime, timedelta
from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import Model, attribute

_EACH_PERIOD = {
    "condition": "partlycloudy",
    "native_temperature": 15,
    "native_templow": 10,
    "native_apparent_temperature": 15,
    "native_dew_point": 7,
    "native_precipitation": 0,
    "precipitation_probability": 0,
    "humidity": 60,
    "cloud_coverage": 50,
    "native_pressure": 1013,
    "native_wind_speed": 10,
    "native_wind_gust_speed": 15,
    "wind_bearing": 180,
    "uv_index": 3,
}


class Weather(Model):
    native_temperature_unit = "°C"
    native_pressure_unit = "hPa"
    native_wind_speed_unit = "km/h"
    native_precipitation_unit = "mm"
    # Home Assistant converts the forecast to these.
    _weather_option_temperature_unit = attribute("temperature_unit")
    _weather_option_pressure_unit = attribute("pressure_unit")
    _weather_option_wind_speed_unit = attribute("wind_speed_unit")
    _weather_option_precipitation_unit = attribute("precipitation_unit")

    def shown(self) -> dict[str, Any]:
        return self.device.attributes

    async def async_forecast_hourly(self) -> list[dict[str, Any]]:
        first = dt_util.as_utc(dt_util.now().replace(minute=0, second=0, microsecond=0))
        return [_period(first + timedelta(hours=hours)) for hours in range(48)]

    async def async_forecast_daily(self) -> list[dict[str, Any]]:
        return [_period(_at(day, 12)) for day in range(7)]

    async def async_forecast_twice_daily(self) -> list[dict[str, Any]]:
        halves = ((day, hour) for day in range(7) for hour in (6, 18))
        return [_period(_at(*half)) | {"is_daytime": half[1] == 6} for half in halves]


def _at(days_ahead: int, hour: int) -> datetime:
    return dt_util.start_of_local_day().replace(hour=hour) + timedelta(days_ahead)


def _period(start: datetime) -> dict[str, Any]:
    return {"datetime": dt_util.as_utc(start).isoformat(), **_EACH_PERIOD}
