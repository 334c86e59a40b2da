"""What a home's first start needs, so that a test begins in a home that has long been running."""

from collections.abc import Container
from typing import Any

from homeassistant.helpers.script import _set_result_unless_done

from hassay.engine.clock import VirtualLoop
from hassay.engine.home.booting.futile_loops import FutileLoops, counts_rounds, loops_around
from hassay.engine.home.recording.runs import Run, current_part, current_run
from hassay.engine.home.states import entity_object, has_triggers
from hassay.engine.loaded_config import LoadedConfig
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.parts import Part
from hassay.protocol import StateUpdate

_MOST_WAITS = 1000


def blank_entities(hass: Any, loaded: LoadedConfig, given: Container[str]) -> set[str]:
    """The entities that have no state, for want of a snapshot or a `given`."""
    states = loaded.snapshot.get("states", ())
    # A snapshot has `unknown` in place of a state that may be private.
    captured = {state["entity_id"] for state in states if state["state"] != "unknown"}
    return {
        state.entity_id
        for state in hass.states.async_all()
        if state.state in ANY_ENTITYS_STATES
        and state.entity_id not in given
        and state.entity_id not in captured
    }


def remembered_states(hass: Any, loaded: LoadedConfig) -> dict[str, StateUpdate]:
    """A template entity with triggers has no state until one fires; the snapshot's stands.

    So does the total of a meter or an integral that was made in the UI, and the state of a
    person made there, if it has none for their trackers.
    """
    snapshot = loaded.snapshot.get("states", ())
    known = {state["entity_id"] for state in snapshot if state["state"] not in ANY_ENTITYS_STATES}
    computed = (s["entity_id"] for s in snapshot if s["entity_id"] not in loaded.world["stand_ins"])
    waiting = {
        entity.entity_id
        for entity in filter(None, (entity_object(hass, name) for name in computed))
        if has_triggers(entity) or _keeps_a_total(entity) or _is_untracked(entity, known)
    }
    return {
        state["entity_id"]: StateUpdate(
            state=state["state"], attributes=state.get("attributes", {})
        )
        for state in snapshot
        if state["entity_id"] in waiting
    }


def _keeps_a_total(entity: Any) -> bool:
    entry = entity.platform and entity.platform.config_entry
    is_meter = entry and entry.domain in ("integration", "utility_meter")
    return bool(is_meter) and entity.platform.domain == "sensor"


def _is_untracked(entity: Any, known: set[str]) -> bool:
    is_stored = domain_of(entity.entity_id) == "person" and entity.editable
    return bool(is_stored) and known.isdisjoint(entity.device_trackers)


def cut_waits_short(loop: VirtualLoop, futile: FutileLoops) -> None:
    """Each delay and timeout ends at once, and the clock stays where it is.

    What would never end goes on in the test: a wait with no timeout, a `while` or `until` that
    does not count its rounds, and the second round of automations that trigger one another.
    """
    first_run: dict[tuple[int, str], Run] = {}
    for _ in range(_MOST_WAITS):
        for timer in loop.timers_of(_set_result_unless_done):
            run, part = (timer.get_context().get(name) for name in (current_run, current_part))
            if not (isinstance(run, Run) and isinstance(part, Part)):
                continue
            # A script may be called again; an automation that runs again may do so for ever.
            is_first = first_run.setdefault((run.position, part.path), run) is run
            if (is_first or run.caller) and not _is_in_open_loop(run, part, futile):
                loop.fire_early(timer)
                break
        else:
            return


def _is_in_open_loop(run: Run, part: Part, futile: FutileLoops) -> bool:
    return any(
        loop.branches[0].conditions and not counts_rounds(loop) and loop not in futile
        for loop in loops_around(run, part)
    )
