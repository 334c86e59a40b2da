"""A device drops out and comes back unchanged: what do the automations do?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of, names
from hassay.logic.parts import Templated
from hassay.logic.triggers import StartOrStopTrigger, StateTrigger, TimePatternTrigger, Trigger
from hassay.protocol import Call, StateUpdate, TimelineEntry
from hassay.stress.commands import is_guarded, is_idle, is_noticed_twice, is_outward, worded
from hassay.stress.probes import Probe, Reproduction, in_brief, place, recently, title
from hassay.trials.guesses import StateGuesser, merged
from hassay.trials.recipes import Recipe
from hassay.trials.runner import TrialRunner
from hassay.trials.shrinking import shrink
from hassay.trials.trial import Result, Trial, Written, change, wait

OUTAGE = 30
_MOST_SOURCES = 3
# While one of these is on, acting again is right; and `from: "off"` could miss an alarm.
_URGENT = names("carbon_monoxide gas moisture motion occupancy presence safety smoke")
_SOUNDS_URGENT = re.compile(r"motion|occup|presen|pir\b|leak|flood|smoke|_co_|gas|moisture|person")
_NEVER_OUT = names("person zone scene")
_RECHECKS = (StartOrStopTrigger, TimePatternTrigger)
_MOST_TRIES = 20


def outage(guesses: StateGuesser, source: str, state: StateUpdate) -> list[Written]:
    back = StateUpdate(state=state.get("state") or guesses.usual(source))
    return [change(source, StateUpdate(state="unavailable")), wait(OUTAGE), change(source, back)]


def can_drop_out(guesses: StateGuesser, entity_id: str) -> bool:
    return entity_id in guesses.states and domain_of(entity_id) not in _NEVER_OUT


def probes(guesses: StateGuesser, recipe: Recipe) -> Iterator[Probe]:
    yield from _of_the_trigger(guesses, recipe)
    wiring = guesses.wiring
    bodies = [one.body for one in (recipe.routine, *wiring.scripts_called_by(recipe.routine))]
    read = [n for b in bodies for t in b.walk() if t.is_template for n in wiring.named_in(t)]
    sources = [
        name
        for name in wiring.sources_of(read)
        if can_drop_out(guesses, name) and name not in recipe.stimulus.after
    ]
    if sources:
        yield Probe("outage-raises", partial(_raises_meanwhile, recipe, sources), recipe.background)


def _of_the_trigger(guesses: StateGuesser, recipe: Recipe) -> Iterator[Probe]:
    trigger, wiring = recipe.trigger, guesses.wiring
    if _is_about_outages(trigger) or recipe.stimulus.is_clock:
        return
    for entity_id, after in recipe.stimulus.after.items():
        if _is_urgent(guesses, entity_id, after):
            continue
        if entity_id in wiring.stand_ins:
            # It rests in the state that the trigger is for, or else in the one before.
            rests = [after, *[recipe.stimulus.before[entity_id]] * (not _has_a_goal(trigger))]
            options = [(entity_id, rest) for rest in rests]
        else:
            options = [
                (source, StateUpdate(state=state))
                for source in wiring.sources_of([entity_id])[:_MOST_SOURCES]
                for state in _either_way(guesses, source)
            ]
        for source, rest in options:
            if can_drop_out(guesses, source):
                judge = partial(_fires, recipe, entity_id, source, rest)
                yield Probe("outage-fires", judge, recipe.background)


def _is_about_outages(trigger: Trigger) -> bool:
    if isinstance(trigger, StateTrigger):
        return any(str(one.value) in ANY_ENTITYS_STATES for one in (*trigger.to, *trigger.from_))
    expressions = trigger.template.expressions if isinstance(trigger, Templated) else []
    words = {one.callee or str(one.value.only) for one in expressions}
    return not words.isdisjoint({"has_value", *ANY_ENTITYS_STATES})


def _has_a_goal(trigger: Trigger) -> bool:
    return isinstance(trigger, StateTrigger) and bool(trigger.to)


def _either_way(guesses: StateGuesser, source: str) -> list[str]:
    usual = guesses.usual(source)
    return [usual, "1000"] if usual == "20" else guesses.choices(source)[:2]


def _is_urgent(guesses: StateGuesser, entity_id: str, state: StateUpdate) -> bool:
    if state.get("state") == "triggered":
        return True
    kind = guesses.attribute(entity_id, "device_class")
    is_urgent = kind in _URGENT if kind else bool(_SOUNDS_URGENT.search(entity_id))
    return is_urgent and state.get("state") == "on" and domain_of(entity_id) == "binary_sensor"


def _fires(
    recipe: Recipe, entity_id: str, source: str, rest: StateUpdate, runner: TrialRunner
) -> Reproduction | None:
    routine, guesses = recipe.routine, runner.guesses
    given = {**recipe.start.given, **recipe.stimulus.after}
    given[source] = merged(
        recipe.start.given.get(source, StateUpdate(state=guesses.usual(source))), rest
    )
    if source != entity_id:  # it is to be computed, not set
        given = {
            n: s
            for n, s in given.items()
            if n == source
            or n in runner.wiring.stand_ins
            or source not in runner.wiring.upstream([n])
        }
    start = replace(recipe.start, given=given)
    steps = outage(guesses, source, given[source])
    settle = wait(recipe.stimulus.hold + 1)
    trial = start.then(*steps, settle)
    result = runner.run(trial, [entity_id])
    ran = [run for run in runner.runs(result, routine) if run["trigger"] == recipe.trigger.path]
    if (
        not ran
        or result.states[0] != result.states[-1]
        or result.states[0][entity_id] in ANY_ENTITYS_STATES
    ):
        return None
    meanwhile = result.states[len(start.steps) + 1][entity_id]
    is_made_up = meanwhile not in (*ANY_ENTITYS_STATES, result.states[0][entity_id])
    calls = [c for c in runner.calls(result, routine) if _matters(guesses, recipe, c, is_made_up)]
    if not calls and not result.errors:
        return None
    calm = runner.run(start.then(wait(OUTAGE), settle))
    if runner.calls(calm, routine):
        return None
    if found := _raised(runner, recipe, source, trial, result):
        return found
    if not calls:
        return None
    through = f", through {entity_id}," if source != entity_id else ""
    return Reproduction(
        "outage-fires",
        place(routine, recipe.trigger),
        f"a brief outage of {source}{through} fires {title(routine)} with no real change: "
        f"it calls {worded(calls)}",
        _cure(recipe, entity_id, meanwhile),
        f"{routine.name} ignores an outage of {source}",
        trial.then(_nothing_done(runner, recipe, calls, result)),
        [name for call in calls for name in call["entity_id"]],
        [routine],
        # It only says again what is still true.
        is_minor=not is_made_up and all(call["action"].startswith("notify.") for call in calls),
    )


def _matters(guesses: StateGuesser, recipe: Recipe, call: Call, is_made_up: bool) -> bool:
    """Whether a person would mind. `is_made_up` says that a template gave a false reading."""
    trigger, after = recipe.trigger, recipe.stimulus.after
    if is_idle(call):
        return False
    if is_noticed_twice(call) or any(domain_of(name) in ("event", "button") for name in after):
        return True
    # An automation that keeps one thing in line with another is right to look again.
    follows = isinstance(trigger, StateTrigger) and not trigger.to
    rechecks = any(isinstance(other, _RECHECKS) for other in recipe.routine.triggers)
    if follows or not is_outward(call) or (rechecks and not is_made_up):
        return False
    # To repeat "on" while a door is open is harmless. A state of rest meets every outage.
    is_at_rest = any(state.get("state") in guesses.resting(name) for name, state in after.items())
    return is_made_up or is_at_rest or any(is_guarded(guesses, name) for name in call["entity_id"])


def _nothing_done(
    runner: TrialRunner, recipe: Recipe, calls: list[Call], result: Result
) -> Written:
    """It must not count other automations' calls, which curing this one would leave."""
    others = [call for call in result.calls if runner.maker(call) is not recipe.routine]
    taken = {name for call in others for name in (call["action"], *call["entity_id"])}
    outward = list(filter(is_outward, calls))
    actions = {call["action"] for call in outward} - taken
    targets = {n for call in outward for n in call["entity_id"] if runner.wiring.exists(n)} - taken
    if only := sorted(actions or targets):
        return {"expect_calls": [], "only": only}
    since = recipe.stimulus.hold + OUTAGE + 1
    return {"expect_template": f"{{{{ {recently(runner, [recipe.routine], since)} == 0 }}}}"}


def _cure(recipe: Recipe, entity_id: str, meanwhile: str) -> str:
    if meanwhile not in ANY_ENTITYS_STATES:
        return f"give {entity_id} an `availability` template, and ignore changes from unavailable"
    trigger = recipe.trigger
    if recipe.stimulus.hold:
        # Were the return ignored, an outage during the `for:` would lose the run for good.
        return f"trigger on a template entity that keeps the last state of {entity_id} in an outage"
    if isinstance(trigger, StateTrigger) and not trigger.from_ and not trigger.attribute:
        more = "" if trigger.to else ", and the same as `not_to`"
        return f"add `not_from: [unavailable, unknown]` to the trigger{more}"
    return "add the condition {{ trigger.from_state.state not in ['unavailable', 'unknown'] }}"


def _raises_meanwhile(
    recipe: Recipe, sources: list[str], runner: TrialRunner
) -> Reproduction | None:
    def during_outage_of(names: list[str]) -> tuple[Trial, Result]:
        gone = {name: StateUpdate(state="unavailable") for name in names}
        trial = recipe.firing.also_given(gone)
        return trial, runner.run(trial)

    def raises(names: list[str]) -> bool:
        return bool(_new_errors(runner, recipe, during_outage_of(names)[1]))

    suspects = [
        name for name in sources if name not in recipe.start.given or name in recipe.background
    ]
    if not suspects or not raises(suspects):
        return None
    suspects = shrink(suspects, raises, _MOST_TRIES)[:1]
    return _raised(runner, recipe, suspects[0], *during_outage_of(suspects))


def _new_errors(runner: TrialRunner, recipe: Recipe, result: Result) -> list[TimelineEntry]:
    """None where the routine raises on an ordinary run too, which may be for want of data."""

    def own(result: Result) -> list[TimelineEntry]:
        owners = [recipe.routine, *runner.wiring.scripts_called_by(recipe.routine)]
        return [error for error in result.errors if runner.owner(error) in owners]

    errors = own(result)
    return errors if errors and not own(runner.run(recipe.firing)) else []


def _raised(
    runner: TrialRunner, recipe: Recipe, source: str, trial: Trial, result: Result
) -> Reproduction | None:
    if not (errors := _new_errors(runner, recipe, result)):
        return None
    routine, error = recipe.routine, errors[0]
    owner = runner.owner(error) or routine
    node = runner.engines.node(error["node"] or 0)
    return Reproduction(
        "outage-raises",
        node if node.location.file == owner.heading.location.file else owner.heading,
        f"{title(routine)} raises while {source} is unavailable: {in_brief(error['text'])}",
        f"guard it with `has_value('{source}')`, or give the template a default",
        f"{routine.name} copes with an outage of {source}",
        trial.then({"expect_no_log": runner.wiring.entity_of(owner) or owner.name}),
        [
            name
            for call in runner.calls(runner.run(recipe.firing), routine)
            for name in call["entity_id"]
        ],
        [routine],
    )
