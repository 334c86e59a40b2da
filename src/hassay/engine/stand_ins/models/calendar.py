"""A calendar holds the one event that its attributes describe."""

from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import Model, becomes


class Calendar(Model):
    state_attributes = None
    async_create_event = becomes(None)

    async def async_get_events(self, hass: Any, start_date: Any, end_date: Any) -> list[Any]:
        from homeassistant.components.calendar import CalendarEvent

        attributes = self.device.attributes
        start, end = (
            dt_util.parse_datetime(str(attributes.get(k))) for k in ("start_time", "end_time")
        )
        if not start or not end:
            return []
        start, end = dt_util.as_local(start), dt_util.as_local(end)
        details = {key: attributes.get(key) for key in ("description", "location")}
        event = CalendarEvent(start, end, attributes.get("message") or "", **details)
        return [event] if start < end_date and end > start_date else []
