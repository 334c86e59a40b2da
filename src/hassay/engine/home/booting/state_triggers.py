"""Builds plain state triggers in the first stage of the boot, so that no test repeats the work.

Home Assistant's own code builds them. Only their listening waits for the start, where each
automation takes the turn that it would have had. Releases with no start-up jobs go the usual way.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from homeassistant.core import HassJob
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.template import Template

from hassay.engine import patches

_LISTEN = ".components.homeassistant.triggers.state:async_track_state_change_event"
_OF_AN_AUTOMATION = (
    "_trigger_config",
    "_trigger_variables",
    "_async_detach_triggers",
    "_is_enabled",
)


class _Built:
    """One automation's triggers."""

    __slots__ = ("_attach", "_automation", "_config", "_detach", "_listeners", "_stops")

    def __init__(self, attach: Any) -> None:
        self._attach, self._automation = attach, attach.__self__
        self._config = self._automation._trigger_config
        self._listeners: list[tuple[Any, ...]] = []
        self._stops: list[Callable[[], None]] = []

    async def build(self) -> bool:
        """False if they did more than ask to listen, as those of a later release might."""
        automation, read = self._automation, set()

        def noting(get: Any) -> Any:
            return lambda states, name: read.add(name) or get(states, name)  # type: ignore[func-returns-value]

        timers = automation.hass.loop.timers_made
        with (
            patches.wrapped(_LISTEN, lambda _: self._listen_later),
            patches.wrapped(".core:StateMachine.get", noting),
        ):
            self._detach = await automation._async_attach_triggers()
        is_plain = read <= {automation.entity_id} and automation.hass.loop.timers_made == timers
        if is_plain and len(self._listeners) == len(self._config):
            return True
        if self._detach:
            self._detach()
        return False

    async def start(self) -> None:
        automation = self._automation
        if automation._trigger_config is not self._config:
            await self._attach()
        elif automation._is_enabled and automation._async_detach_triggers is None:
            self._stops = [async_track_state_change_event(*one) for one in self._listeners]
            automation._async_detach_triggers = self._detach

    def _listen_later(self, *listener: Any) -> Callable[[], None]:
        position = len(self._listeners)
        self._listeners.append(listener)
        return lambda: self._stops[position]() if self._stops else None


async def build_ahead(hass: Any) -> None:
    jobs = getattr(hass, "_startup_jobs", [])
    built = [await _built(job) for job in jobs]
    waiting = list(zip(jobs, built, strict=True))
    jobs.clear()
    for is_built, together in groupby(waiting, lambda pair: pair[1] is not None):
        if is_built:
            hass.async_add_startup_job(HassJob(_start), [one for _, one in together])
        else:
            jobs.extend(job for job, _ in together)


async def _start(together: list[_Built]) -> None:
    for one in together:
        await one.start()


async def _built(job: Any) -> _Built | None:
    attach = job.job.target
    if getattr(attach, "__name__", "") != "_async_enable_automation" or job.args:
        return None
    automation = attach.__self__
    if not all(
        hasattr(automation, name) for name in (*_OF_AN_AUTOMATION, "_async_attach_triggers")
    ):
        return None
    config = automation._trigger_config
    # A template could read `this`, whose times are those of the start.
    if automation._trigger_variables or any(isinstance(one, Template) for one in _within(config)):
        return None
    if not config or any(one["platform"] != "state" or "enabled" in one for one in config):
        return None
    built = _Built(attach)
    return built if await built.build() else None


def _within(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _within(child)
