"""A device drops out and comes back unchanged: what do the automations do?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hassay.ha.domains import domain_of, names
from hassay.protocol import Call, StateUpdate, TimelineEntry
from hassay.report.text import gist
from hassay.source.nodes import Node
from hassay.stress.commands import is_guarded, is_idle, is_noticed_twice, is_outward, worded
from hassay.stress.lab import Found, Probe, TrialRunner, place, recently, title
from hassay.stress.recipes import Recipe, triggers_of
from hassay.stress.values import BLANK, Values, as_states, merged
from hassay.trials.trial import Result, Trial, Written, change, wait

OUTAGE = 30
_MOST_SOURCES = 3
# While one of these is on, acting again is right; and `from: "off"` could miss an alarm.
_URGENT = names("carbon_monoxide gas moisture motion occupancy presence safety smoke")
_SOUNDS_URGENT = re.compile(r"motion|occup|presen|pir\b|leak|flood|smoke|_co_|gas|moisture|person")
_NEVER_OUT = names("person zone scene")
_KEPT = names("device_class friendly_name icon options state_class unit_of_measurement")
_RECHECKS = ("homeassistant", "time_pattern")
_ABOUT_OUTAGES = re.compile("unavailable|unknown|has_value")


def outage(values: Values, source: str, state: StateUpdate, users: list[Node]) -> list[Written]:
    """An unavailable entity loses its attributes too; those that `users` name are enough."""
    text = " ".join(node.text for top in users for node in top.walk())
    held = {**values.states[source]["attributes"], **state.get("attributes", {})}
    lost = {
        k: v for k, v in held.items() if k not in _KEPT and re.search(rf"\b{re.escape(k)}\b", text)
    }
    back = StateUpdate(state=state.get("state") or values.usual(source), attributes=lost)
    gone = StateUpdate(state="unavailable", attributes=dict.fromkeys(lost))
    return [change(source, gone), wait(OUTAGE), change(source, back)]


def can_drop_out(values: Values, entity_id: str) -> bool:
    return entity_id in values.states and domain_of(entity_id) not in _NEVER_OUT


def suspicions(values: Values, recipe: Recipe) -> Iterator[Probe]:
    yield from _of_the_trigger(values, recipe)
    wiring = values.wiring
    scripts = [n for n in wiring.behind(wiring.named_in(recipe.routine.body)) if "script." in n]
    bodies = [
        recipe.routine.body,
        *(wiring.defined[n].node for n in scripts if n in wiring.defined),
    ]
    read = [n for b in bodies for t in b.walk() if t.is_template for n in wiring.named_in(t)]
    sources = [
        name
        for name in wiring.sources_of(read)
        if can_drop_out(values, name) and name not in recipe.stimulus.after
    ]
    if sources:
        yield Probe(partial(_raises_meanwhile, recipe, sources), recipe.background, "outage-raises")


def _of_the_trigger(values: Values, recipe: Recipe) -> Iterator[Probe]:
    node, wiring = recipe.trigger.node, values.wiring
    asked = [*as_states(node["to"]), *as_states(node["from"])]
    is_meant = not set(asked).isdisjoint(BLANK) or _ABOUT_OUTAGES.search(
        node["value_template"].text
    )
    if is_meant or recipe.stimulus.is_clock:
        return
    for entity_id, after in recipe.stimulus.after.items():
        if _is_urgent(values, entity_id, after):
            continue
        if entity_id in wiring.stand_ins:
            # It rests in the state that the trigger is for, or else in the one before.
            rests = [after, *[recipe.stimulus.before[entity_id]] * ("to" not in node)]
            options = [(entity_id, rest) for rest in rests]
        else:
            options = [
                (source, StateUpdate(state=state))
                for source in wiring.sources_of([entity_id])[:_MOST_SOURCES]
                for state in _either_way(values, source)
            ]
        for source, rest in options:
            if can_drop_out(values, source):
                yield Probe(
                    partial(_fires, recipe, entity_id, source, rest),
                    recipe.background,
                    "outage-fires",
                )


def _either_way(values: Values, source: str) -> list[str]:
    usual = values.usual(source)
    return [usual, "1000"] if usual == "20" else values.choices(source)[:2]


def _is_urgent(values: Values, entity_id: str, state: StateUpdate) -> bool:
    if state.get("state") == "triggered":
        return True
    kind = values.attribute(entity_id, "device_class")
    is_urgent = kind in _URGENT if kind else bool(_SOUNDS_URGENT.search(entity_id))
    return is_urgent and state.get("state") == "on" and domain_of(entity_id) == "binary_sensor"


def _fires(
    recipe: Recipe, entity_id: str, source: str, rest: StateUpdate, lab: TrialRunner
) -> Found | None:
    routine, values = recipe.routine, lab.values
    given = {**recipe.start.given, **recipe.stimulus.after}
    given[source] = merged(
        recipe.start.given.get(source, StateUpdate(state=values.usual(source))), rest
    )
    if source != entity_id:  # it is to be computed, not set
        given = {
            n: s
            for n, s in given.items()
            if n == source or n in lab.wiring.stand_ins or source not in lab.wiring.behind([n])
        }
    start = replace(recipe.start, given=given)
    users = [
        lab.wiring.defined[n].node
        for n in lab.wiring.behind([entity_id])
        if n in lab.wiring.defined
    ]
    steps = outage(values, source, given[source], [recipe.trigger.node, *users])
    settle = wait(recipe.stimulus.hold + 1)
    trial = start.then(*steps, settle)
    result = lab.run(trial, [entity_id])
    ran = [run for run in lab.runs(result, routine) if run["trigger"] == recipe.trigger.path]
    if not ran or result.states[0] != result.states[-1] or result.states[0][entity_id] in BLANK:
        return None
    meanwhile = result.states[len(start.steps) + 1][entity_id]
    is_made_up = meanwhile not in (*BLANK, result.states[0][entity_id])
    calls = [c for c in lab.calls(result, routine) if _matters(values, recipe, c, is_made_up)]
    if not calls and not result.errors:
        return None
    calm = lab.run(start.then(wait(OUTAGE), settle))
    if calm.refusal or lab.calls(calm, routine):
        return None
    if found := _raised(lab, recipe, source, trial, result):
        return found
    if not calls:
        return None
    through = f", through {entity_id}," if source != entity_id else ""
    return Found(
        "outage-fires",
        place(routine, recipe.trigger),
        f"a brief outage of {source}{through} fires {title(routine)} with no real change: "
        f"it calls {worded(calls)}",
        _cure(recipe, entity_id, meanwhile),
        f"{routine.name} ignores an outage of {source}",
        trial.then(_nothing_done(lab, recipe, calls, result)),
        [name for call in calls for name in call["entity_id"]],
        [routine],
        # It only says again what is still true.
        is_minor=not is_made_up and all(call["action"].startswith("notify.") for call in calls),
    )


def _matters(values: Values, recipe: Recipe, call: Call, is_made_up: bool) -> bool:
    """Whether a person would mind. `is_made_up` says that a template gave a false reading."""
    trigger, after = recipe.trigger, recipe.stimulus.after
    if is_idle(call):
        return False
    if is_noticed_twice(call) or any(domain_of(name) in ("event", "button") for name in after):
        return True
    # An automation that keeps one thing in line with another is right to look again.
    follows = trigger.type == "state" and trigger.node["to"].value is None
    rechecks = any(other.type in _RECHECKS for other in triggers_of(recipe.routine))
    if follows or not is_outward(call) or (rechecks and not is_made_up):
        return False
    # To repeat "on" while a door is open is harmless. A state of rest meets every outage.
    is_at_rest = any(state.get("state") in values.resting(name) for name, state in after.items())
    return is_made_up or is_at_rest or any(is_guarded(values, name) for name in call["entity_id"])


def _nothing_done(lab: TrialRunner, recipe: Recipe, calls: list[Call], result: Result) -> Written:
    """It must not count other automations' calls, which curing this one would leave."""
    others = [call for call in result.calls if lab.maker(call) is not recipe.routine]
    taken = {name for call in others for name in (call["action"], *call["entity_id"])}
    outward = list(filter(is_outward, calls))
    actions = {call["action"] for call in outward} - taken
    targets = {n for call in outward for n in call["entity_id"] if lab.wiring.exists(n)} - taken
    if only := sorted(actions or targets):
        return {"expect_calls": [], "only": only}
    since = recipe.stimulus.hold + OUTAGE + 1
    return {"expect_template": f"{{{{ {recently(lab, [recipe.routine], since)} == 0 }}}}"}


def _cure(recipe: Recipe, entity_id: str, meanwhile: str) -> str:
    if meanwhile not in BLANK:
        return f"give {entity_id} an `availability` template, and ignore changes from unavailable"
    node = recipe.trigger.node
    if recipe.trigger.type == "state" and "from" not in node and "attribute" not in node:
        more = "" if node["to"].value is not None else ", and the same as `not_to`"
        return f"add `not_from: [unavailable, unknown]` to the trigger{more}"
    return "add the condition {{ trigger.from_state.state not in ['unavailable', 'unknown'] }}"


def _raises_meanwhile(recipe: Recipe, sources: list[str], lab: TrialRunner) -> Found | None:
    def during_outage_of(names: list[str]) -> tuple[Trial, Result]:
        gone = {name: StateUpdate(state="unavailable") for name in names}
        trial = recipe.firing.also_given(gone)
        return trial, lab.run(trial)

    def raises(names: list[str]) -> bool:
        return bool(_new_errors(lab, recipe, during_outage_of(names)[1]))

    suspects = [
        name for name in sources if name not in recipe.start.given or name in recipe.background
    ]
    if not suspects or not raises(suspects):
        return None
    while len(suspects) > 1:
        half = suspects[: len(suspects) // 2]
        suspects = half if raises(half) else suspects[len(half) :]
    return _raised(lab, recipe, suspects[0], *during_outage_of(suspects))


def _new_errors(lab: TrialRunner, recipe: Recipe, result: Result) -> list[TimelineEntry]:
    """None where the routine raises on an ordinary run too, which may be for want of data."""

    def own(result: Result) -> list[TimelineEntry]:
        scripts = lab.wiring.behind(lab.wiring.named_in(recipe.routine.body))
        return [
            error
            for error in result.errors
            if (owner := lab.owner(error))
            and (
                owner is recipe.routine
                or (owner.domain == "script" and lab.wiring.entity_of(owner) in scripts)
            )
        ]

    errors = own(result)
    return errors if errors and not own(lab.run(recipe.firing)) else []


def _raised(
    lab: TrialRunner, recipe: Recipe, source: str, trial: Trial, result: Result
) -> Found | None:
    if not (errors := _new_errors(lab, recipe, result)):
        return None
    routine, error = recipe.routine, errors[0]
    owner = lab.owner(error) or routine
    node = lab.engines.node(error["node"] or 0)
    return Found(
        "outage-raises",
        node if node.location.file == owner.heading.location.file else owner.heading,
        f"{title(routine)} raises while {source} is unavailable: {gist(error['text'])}",
        f"guard it with `has_value('{source}')`, or give the template a default",
        f"{routine.name} copes with an outage of {source}",
        trial.then({"expect_no_log": lab.wiring.entity_of(owner) or owner.name}),
        [name for call in lab.calls(lab.run(recipe.firing), routine) for name in call["entity_id"]],
        [routine],
    )
