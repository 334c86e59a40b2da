"""A calendar holds the one event that its attributes describe."""

import time
from collections.abc import Collection
from datetime import datetime
from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import Model, becomes

_TIMES = ("start_time", "end_time")


class Calendar(Model):
    async_create_event = becomes(None)
    _timers: Collection[Any] = ()

    def shown(self) -> dict[str, Any]:
        return self.device.attributes

    def attach(self) -> None:
        super().attach()
        if "followed_until" in self.device.memory:
            for moment, state in self._changes():
                if moment <= time.time():  # while Home Assistant was down
                    self._turn(state)
            self.device.memory["followed_until"] = time.time()
            self._follow_event()

    def implied_state(self, given: Collection[str]) -> str | None:
        if not (span := self._span()) or not any(key in given for key in _TIMES):
            return None
        return "on" if span[0] <= dt_util.now() < span[1] else "off"

    def was_given(self, given: Collection[str]) -> None:
        if any(key in given for key in _TIMES):
            self.device.memory["followed_until"] = time.time()
            self._follow_event()

    def _follow_event(self) -> None:
        """It turns on as the event starts and off as it ends."""
        for timer in self._timers:
            timer.cancel()
        self._timers = [
            self.hass.loop.call_later(moment - time.time(), self._turn, state)
            for moment, state in self._changes()
        ]

    def _changes(self) -> list[tuple[float, str]]:
        moments = zip(map(datetime.timestamp, self._span() or ()), ("on", "off"), strict=False)
        return [change for change in moments if change[0] > self.device.memory["followed_until"]]

    def _turn(self, state: str) -> None:
        self.device.memory["followed_until"] = time.time()
        if self.available:
            self.device.report(state, None, {})

    def _span(self) -> tuple[datetime, datetime] | None:
        start, end = (dt_util.parse_datetime(str(self.device.attributes.get(k))) for k in _TIMES)
        return (dt_util.as_local(start), dt_util.as_local(end)) if start and end else None

    async def async_get_events(self, hass: Any, start_date: Any, end_date: Any) -> list[Any]:
        from homeassistant.components.calendar import CalendarEvent

        if not (span := self._span()):
            return []
        attributes = self.device.attributes
        details = {key: attributes.get(key) for key in ("description", "location")}
        event = CalendarEvent(*span, attributes.get("message") or "", **details)
        return [event] if span[0] < end_date and span[1] > start_date else []
