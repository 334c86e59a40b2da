"""Notes what a home's run touches."""

from collections.abc import Callable, Iterator
from typing import Any

from homeassistant.const import EVENT_HOMEASSISTANT_START, EVENT_STATE_CHANGED

from hassay.engine import patches
from hassay.engine.home.recording.journal import local_time
from hassay.engine.loaded_config import LoadedConfig
from hassay.logic.routines import Routine
from hassay.protocol.footprint import Footprint


class _Routines(list[Routine]):
    has_been_searched = False

    def __iter__(self) -> Iterator[Routine]:
        self.has_been_searched = True
        return super().__iter__()


class Touches:
    """For the rest of a fork's life, through restarts."""

    def __init__(self, loaded: LoadedConfig) -> None:
        self._routines = loaded.routines = _Routines(loaded.routines)
        self._begun: dict[tuple[str, str | None], None] = {}
        self._events: set[str] = set()
        self._changed: set[str] = set()
        self._since = ""
        patches.wrap(".components.trace.models:ActionTrace.__init__", self._beginning)
        patches.wrap(".core:EventBus.async_fire_internal", self._firing)

    def footprint(self) -> Footprint:
        return Footprint(
            begun=list(self._begun),
            events=sorted(self._events),
            changed=sorted(self._changed),
            times=(self._since, local_time()),
            has_searched=self._routines.has_been_searched,
        )

    def _beginning(self, begin: Callable[..., None]) -> Callable[..., None]:
        def noted(trace: Any, item_id: Any, config: Any, *rest: Any, **options: Any) -> None:
            begin(trace, item_id, config, *rest, **options)
            name = item_id or str((config or {}).get("alias") or "") or None
            self._begun[trace._domain, name] = None

        return noted

    def _firing(self, fire: Callable[..., None]) -> Callable[..., None]:
        def noted(bus: Any, event_type: Any, event_data: Any = None, *rest: Any, **by: Any) -> None:
            if event_type == EVENT_HOMEASSISTANT_START and not self._since:
                self._since = local_time()
            if self._since:
                self._events.add(str(event_type))
                if event_type == EVENT_STATE_CHANGED:
                    self._changed.add(str((event_data or {}).get("entity_id")))
            fire(bus, event_type, event_data, *rest, **by)

        return noted


def routine_states(hass: Any) -> list[Any]:
    states = hass.states.async_all(("automation", "script"))
    return [(state.entity_id, state.state, state.attributes) for state in states]
