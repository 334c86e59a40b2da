"""Turns one difference into a small behaviour test, which passes on the head and not the base."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from hassay.client.home import DEFAULT_START
from hassay.diff.calls import SideCall
from hassay.diff.saving import expected_call
from hassay.ha.domains import HELPERS, domain_of
from hassay.privacy.classifier import coarse
from hassay.privacy.masking import mask_data, without_private
from hassay.protocol import StateUpdate
from hassay.protocol.history import Input
from hassay.replay.playback import Playback
from hassay.replay.side import Side
from hassay.testing.matching import narrowed
from hassay.trials.shrinking import shrink
from hassay.trials.trial import Result, Trial, Written, attempt, change, wait

_LOOKS_BACK = (24 * 3600, 6 * 3600, 3600, 900, 60, 2)
_MOST_TRIMS = 60
_POSITION = {"altitude", "course", "gps_accuracy", "latitude", "longitude", "speed"}
_TELL_WHO_IS_IN = {"alarm_control_panel", "device_tracker", "person", "zone"}


def as_test(finished: Playback, made: SideCall) -> Trial | None:
    """None if a day of the entities that the automation names does not bring it about."""
    base, head = finished.base, finished.head

    def expectation(trial: Trial) -> Written | None:
        return _expectation(base, head, made, trial)

    again = Playback(base, head, finished.history, finished.read)
    for trial in reversed(_run_ups(again, made)):
        if expectation(trial):
            trial = _trimmed(trial, lambda shorter: expectation(shorter) is not None)
            for undated in _undated(trial):
                if expected := expectation(undated):
                    return undated.then(expected)
            return None
    return None


def _undated(trial: Trial) -> list[Trial]:
    """A test is committed, so it must not show when someone really came or went."""
    changed = (name for step in trial.steps for name in step.get("set", ()))
    if not _TELL_WHO_IS_IN & set(map(domain_of, (*trial.given, *changed))):
        return [trial]
    real = datetime.fromisoformat(trial.at)
    first = datetime(2020, real.month, 1, real.hour, real.minute, real.second)
    alike = first + timedelta((real.weekday() - first.weekday()) % 7)
    starts = (DEFAULT_START, f"{DEFAULT_START[:10]} 23:00:00", alike.isoformat(" "))
    return [replace(trial, at=start) for start in starts]


def _involved(base: Side, head: Side, made: SideCall) -> tuple[list[str], set[str]]:
    """The inputs that the automation depends on, and the words of what it is made of."""
    names = dict.fromkeys(made.call["entity_id"])
    words: set[str] = set()
    for side in (base, head):
        wiring, routines = side.wiring, side.project.routines
        bodies = [r.body for r in routines if made.routine in (None, r, side.counterparts.get(r))]
        behind = wiring.upstream(name for body in bodies for name in wiring.named_in(body))
        names |= dict.fromkeys(behind)
        bodies += [wiring.defined[name].node for name in behind if name in wiring.defined]
        words.update(word for body in bodies for word in wiring.words_in(body))
    return [name for name in names if base.takes(name) and head.takes(name)], words


def _run_ups(playback: Playback, made: SideCall) -> list[Trial]:
    """Replays as far as the call, for the states at several earlier moments and what followed."""
    names, words = _involved(playback.base, playback.head, made)
    starts: list[tuple[datetime, dict[str, StateUpdate], int]] = []
    inputs: list[Input] = []
    with playback.started():
        home = playback.head.home
        first = math.ceil(home.now.timestamp())
        for moment in sorted({max(first, math.floor(made.timestamp - s)) for s in _LOOKS_BACK}):
            playback.play(moment)
            playback.on_input = inputs.extend
            states = home.states(names).items()
            given = {n: _wanted(n, state, words) for n, state in states}
            starts.append((home.now, given, len(inputs)))
        playback.play(made.timestamp + 1)
    trials = []
    for start, given, skipped in starts:
        steps, now = [], start.timestamp()
        for one in inputs[skipped:]:
            if step := _step(one, names, words):
                steps += [wait(max(0, one["time"] - now)), step]
                now = max(now, one["time"]) + (one["down"] if one["kind"] == "restart" else 0)
        last = wait(max(1, math.ceil(made.timestamp + 1 - now)))
        trials.append(Trial((*steps, last), given, start.isoformat(" ", "seconds")))
    return trials


def _wanted(name: str, state: Mapping[str, Any], words: set[str]) -> StateUpdate:
    """With only the attributes that the configuration names, since others may be private."""
    held = {} if domain_of(name) in HELPERS else state.get("attributes", {})
    named = {key: value for key, value in held.items() if key in words and key not in _POSITION}
    wanted = StateUpdate(attributes=without_private(named))
    if "state" in state:
        wanted["state"] = coarse(mask_data(state["state"], name))
    return wanted


def _step(one: Input, names: list[str], words: set[str]) -> Written | None:
    if one["kind"] == "restart":
        return {"restart": {"down": wait(one["down"])["wait"]}}
    if one["kind"] == "event":
        is_heard = one["event_type"] in words or str(one["data"].get("device_id")) in words
        return (
            {"fire": {"event_type": one["event_type"], "data": without_private(one["data"])}}
            if is_heard
            else None
        )
    if one["kind"] == "call":
        is_logic = domain_of(one["action"]) in ("script", "scene", "timer", "automation")
        return (
            {"call": {"action": one["action"], "data": without_private(one["data"])}}
            if is_logic
            else None
        )
    if one["kind"] != "state":
        return None
    name = one["entity_id"]
    if domain_of(name) == "input_button" and name in names:
        return {"call": {"action": "input_button.press", "target": {"entity_id": name}}}
    wanted = _wanted(name, one["delta"], words)
    return (
        change(name, wanted)
        if name in names and ("state" in wanted or wanted["attributes"])
        else None
    )


def _expectation(base: Side, head: Side, made: SideCall, trial: Trial) -> Written | None:
    """What the head does in the trial, if the trial shows the difference."""
    action, entity_ids = made.target
    only = [name for name in entity_ids if head.wiring.exists(name) and base.wiring.exists(name)]
    is_helper = domain_of(action) in HELPERS
    results = {side.name: attempt(side.engines, trial, only) for side in (base, head)}
    if any(result.refusal for result in results.values()) or results["head"].errors:
        return None
    own = results[made.side]
    is_shown = any(
        (call["action"], tuple(call["entity_id"])) == made.target
        and own.offset(own.times[-1].isoformat()) - own.offset(call["time"]) < 4
        for call in own.calls
    )

    def described(result: Result) -> Written:
        if is_helper:
            return {"expect": without_private(result.states[-1])}
        calls = narrowed(result.calls, only or [action])
        return {
            "expect_calls": [expected_call(call) for call in calls],
            "only": only or [action],
        }

    expected = described(results["head"])
    return expected if is_shown and expected != described(results["base"]) else None


def _trimmed(trial: Trial, still_shows: Callable[[Trial], bool]) -> Trial:
    """Without the steps and starting states that the difference does not need. Waits stay."""

    def with_steps(kept: list[int]) -> Trial:
        steps = (step for n, step in enumerate(trial.steps) if n in kept or "wait" in step)
        return replace(trial, steps=tuple(steps)).tidied()

    acts = [n for n, step in enumerate(trial.steps) if "wait" not in step]
    short = with_steps(shrink(acts, lambda kept: still_shows(with_steps(kept)), _MOST_TRIMS))
    # What a step changes keeps its state, so that a new snapshot cannot alter the test.
    changed = {name for step in short.steps for name in step.get("set", ())}

    def with_given(kept: list[str]) -> Trial:
        return replace(
            short, given={n: s for n, s in short.given.items() if n in {*changed, *kept}}
        )

    others = [name for name in short.given if name not in changed]
    return with_given(shrink(others, lambda kept: still_shows(with_given(kept)), _MOST_TRIMS))
