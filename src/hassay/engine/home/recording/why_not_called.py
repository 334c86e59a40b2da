"""Why an automation or script has not made the call that a test expects of it."""

from typing import Any

from hassay.engine.home.recording.journal import timeline_entry
from hassay.engine.home.recording.runs import Runs
from hassay.engine.loaded_config import LoadedConfig
from hassay.protocol import TimelineEntry


def why_not_called(hass: Any, loaded: LoadedConfig, runs: Runs, position: int) -> TimelineEntry:
    routine, run = loaded.routines[position], runs.latest.get(position)
    title = f'{routine.domain} "{routine.name}"'
    state = hass.states.get(loaded.entity_of(routine) or "")
    if state and state.state == "unavailable":
        return timeline_entry(f"{title} did not load; `hassay check` says why", routine.heading)
    if state and state.state == "off" and routine.domain == "automation":
        return timeline_entry(f"{title} is turned off", routine.heading)
    if run is None:
        trigger = next((part.node for part in routine.triggers), None)
        verb = "was not triggered" if trigger else "was not called"
        return timeline_entry(f"{title} {verb}", trigger or routine.heading)
    if state and state.attributes.get("current"):
        waiting = runs.waiting_at.get(position)
        return timeline_entry(f"{title} is still waiting at this step", waiting or run.node)
    if run.failed_at:
        return timeline_entry(f"{title} stopped at this step", run.failed_at.node)
    entry = timeline_entry(f"{title} ran, and this was its last step", run.node)
    entry["run"] = run.number
    return entry
