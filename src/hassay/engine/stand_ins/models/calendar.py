"""A calendar holds the event that its attributes describe, and those that are added to it."""

import time
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from homeassistant.util import dt as dt_util

from hassay.engine.stand_ins.model import Model

_TIMES = ("start_time", "end_time")
_OF_AN_EVENT = (*_TIMES, "message", "all_day", "location", "description")


class Calendar(Model):
    event: Any = None  # what the entity class is to describe
    _timers: Collection[Any] = ()

    def shown(self) -> dict[str, Any]:
        return self.device.attributes

    def attach(self) -> None:
        super().attach()
        if self._kept:
            self._show_next()
        elif "followed_until" in self.device.memory:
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

    async def async_create_event(self, dtstart: Any, dtend: Any, **details: Any) -> None:
        from homeassistant.components.calendar import CalendarEvent

        texts = {key: details.get(key) for key in ("summary", "description", "location")}
        self._kept.append(CalendarEvent(dtstart, dtend, **texts, uid=str(len(self._kept) + 1)))
        self._show_next()

    async def async_get_events(self, hass: Any, start_date: Any, end_date: Any) -> list[Any]:
        from homeassistant.components.calendar.trigger import UPDATE_INTERVAL

        # Or a trigger would miss an event that ends just as it polls, which no live clock hits.
        if end_date.timestamp() - start_date.timestamp() == UPDATE_INTERVAL.total_seconds() + 1:
            start_date = dt_util.as_utc(start_date) - timedelta(microseconds=1)
        return [
            event
            for event in self._events()
            if event.start_datetime_local < end_date and event.end_datetime_local > start_date
        ]

    @property
    def _kept(self) -> list[Any]:
        """What was added, and what the attributes described until then."""
        return self.device.memory.setdefault("events", [])

    def _events(self) -> list[Any]:
        described = self._described()
        is_new = described and _gist(described) not in map(_gist, self._kept)
        return sorted([*self._kept, *([described] if is_new else [])], key=_gist)

    def _described(self) -> Any:
        from homeassistant.components.calendar import CalendarEvent

        if not (span := self._span()):
            return None
        attributes = self.device.attributes
        start, end = (moment.date() if attributes.get("all_day") else moment for moment in span)
        details = {key: attributes.get(key) or None for key in ("description", "location")}
        return CalendarEvent(start, end, attributes.get("message") or "", **details)

    def _show_next(self) -> None:
        """The first event that has not ended."""
        now, device = dt_util.now(), self.device
        self._kept[:] = self._events()
        event = self.event = next((e for e in self._kept if e.end_datetime_local > now), None)
        is_on = bool(event and event.start_datetime_local <= now)
        is_on_for_another = device.state == "on" and not self._span() and not is_on
        if self.available and not device.is_held and not is_on_for_another:
            for key in _OF_AN_EVENT:
                device.attributes.pop(key, None)
            attributes = {str(key): value for key, value in (self.state_attributes or {}).items()}
            device.report("on" if is_on else "off", None, attributes)
        self._follow_event()

    def _follow_event(self) -> None:
        """It turns on as an event starts and off as it ends."""
        for timer in self._timers:
            timer.cancel()
        later, now = self.hass.loop.call_later, time.time()
        if self._kept:
            moments = [m.timestamp() for event in self._events() for m in _span_of(event)]
            coming = sorted(moment for moment in moments if moment > now)
            self._timers = [later(moment - now, self._show_next) for moment in coming[:1]]
        else:
            self._timers = [later(at - now, self._turn, state) for at, state in self._changes()]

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


def _span_of(event: Any) -> tuple[datetime, datetime]:
    return event.start_datetime_local, event.end_datetime_local


def _gist(event: Any) -> tuple[Any, ...]:
    """As far as the attributes tell one event from another."""
    return (*(moment.replace(microsecond=0) for moment in _span_of(event)), str(event.summary))
