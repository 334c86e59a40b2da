"""What an automation is triggered by drops out, and comes back unchanged."""

import re
from collections.abc import Iterator
from functools import partial

from hassay.base.wording import lasting, some
from hassay.ha.domains import ANY_ENTITYS_STATES, HELPERS, domain_of, names
from hassay.logic.parts import Ranged, Templated
from hassay.logic.steps import Command
from hassay.logic.templates import Reading
from hassay.logic.triggers import (
    NamedTrigger,
    StartOrStopTrigger,
    StateTrigger,
    TemplateTrigger,
    TimePatternTrigger,
    Trigger,
)
from hassay.protocol import Call, StateUpdate
from hassay.stress import harm
from hassay.stress.cures import for_outages
from hassay.stress.cures.rewriting import Cure
from hassay.stress.faults.errors import is_risky, may_raise, raised
from hassay.stress.firings import Firing, Firings, with_source
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, none_of, place, title
from hassay.trials.guesses import StateGuesser, seconds
from hassay.trials.trial import Result, Written, change, wait

OUTAGE = 30
_LONGEST_OUTAGE = 1800  # that is made to outlast a `for:`
_MOST_SOURCES = 3
_MOST_ENTITIES = 3  # of one trigger, each of another domain
_LONG_HOLD, _LONG_GUARDED_HOLD = 1800, 600  # an outage seldom falls in a shorter `for:`
_NEVER_OUT = names("person zone scene sun") | HELPERS
_OF_THE_SYSTEM = re.compile(
    r"(binary_)?sensor\.(uptime|time|date|date_time\w*|sun_\w+|moon\w*|season|workday\w*)$"
)
PRESSED = names("button event")
# An outage is likely to find an entity in such a state, which tells of something that is over.
_AT_REST = re.compile(
    r"(?i)off|closed|locked|home|not_home|idle|standby|docked|disarmed|stop\w*|ready|done|end\w*"
    r"|.*(finish|complet).*|charged|full|clean"
)
_IDLES_LOW = re.compile(r"^(?!.*(house|home|grid|total|solar|wall)).*(power|current\b|watt|consum)")
_IS_A_LINK = re.compile(r"connect|online|ping|status|reachable|availab|link|internet|\bwan|_wan")
_RECHECKS = (StartOrStopTrigger, TimePatternTrigger)


def outage(
    guesses: StateGuesser, source: str, state: StateUpdate, length: float = OUTAGE
) -> list[Written]:
    back = StateUpdate(state=state.get("state") or guesses.usual(source))
    return [change(source, StateUpdate(state="unavailable")), wait(length), change(source, back)]


def can_drop_out(guesses: StateGuesser, entity_id: str) -> bool:
    is_device = entity_id in guesses.wiring.stand_ins and entity_id in guesses.states
    return (
        is_device and domain_of(entity_id) not in _NEVER_OUT and not _OF_THE_SYSTEM.match(entity_id)
    )


def probes(firings: Firings) -> Iterator[Probe]:
    goals = [goal for goal, command in firings.commands.items() if _may_harm(firings, command)]
    written = (node for node in firings.routine.body["variables"].walk() if node.is_template)
    parts = (part for owner in firings.in_charge_of for part in owner.walk())
    has_templates = any(map(may_raise, parts)) or any(map(is_risky, written))
    for trigger in firings.triggers:
        if _is_about_outages(trigger):
            continue
        watched = firings.wiring.targets(trigger)
        firsts = {domain_of(name): at for at, name in reversed(list(enumerate(watched)))}
        is_template = isinstance(trigger, TemplateTrigger)
        for which in [0] if is_template else sorted(firsts.values())[:_MOST_ENTITIES]:
            is_press = not is_template and domain_of(watched[which]) in PRESSED
            is_computed = not is_template and watched[which] not in firings.wiring.stand_ins
            found = list(firings.towards(trigger, goals, 1 if is_computed else 2, which))
            if not found and (is_press or (has_templates and _may_be_told(firings, trigger))):
                found = list(firings.towards(trigger, firings.commands, 1, which))
            found += [other for one in found for other in _with_the_rest_flipped(firings, one)]
            for firing in (one.also_given(firings.needed) for one in found):
                for option in _outages_of(firings, firing, has_templates):
                    yield Probe("outage-fires", partial(_fires, firing, *option), firing)
        yield from _of_a_hold(firings, trigger)


def _with_the_rest_flipped(firings: Firings, firing: Firing) -> Iterator[Firing]:
    """Of several devices behind "anyone is home", one decides only while the rest differ."""
    guesses, wiring = firings.guesses, firings.wiring
    affected = wiring.affected(firing.goal.step) if firing.goal else []
    for name in list(firing.stimulus.after)[:1]:
        behind = wiring.sources_of([name])
        if len(behind) > 1 and any(harm.secures(guesses, one) for one in affected):
            others = {n: guesses.other(Reading(n), [guesses.usual(n)]) for n in behind}
            yield firing.also_given({n: StateUpdate(state=state) for n, state in others.items()})


def _may_harm(firings: Firings, command: Command) -> bool:
    name = command.name
    if harm.written_way(command) < 0:
        affected = firings.wiring.affected(command)
        return harm.arms(name) or any(harm.heats(firings.guesses, one) for one in affected)
    is_felt = harm.is_alert(name, command.data["message"].text) or harm.adds_up(name)
    is_opening = harm.written_way(command) > 0 and domain_of(name) not in HELPERS
    return not name or is_felt or is_opening or harm.lets_in(name) or harm.takes_a_number(name)


def _outages_of(
    firings: Firings, firing: Firing, has_templates: bool
) -> Iterator[tuple[str, str, StateUpdate]]:
    """The trigger's entity, the device behind it, and the state in which that drops out."""
    guesses, trigger, stimulus = firings.guesses, firing.trigger, firing.stimulus
    step = firing.goal.step if firing.goal else None
    lets_in = isinstance(step, Command) and harm.lets_in(step.name)
    for entity_id, after in list(stimulus.after.items())[:_MOST_SOURCES]:
        minds = _dwells(guesses, trigger, entity_id, after) or lets_in
        minds = minds or (has_templates and _may_be_told(firings, trigger))
        if entity_id in guesses.wiring.stand_ins and not _has_a_template(trigger):
            if can_drop_out(guesses, entity_id) and not _names_both_ends(trigger):
                if isinstance(trigger, StateTrigger) and trigger.from_:  # to drop out is to leave
                    yield entity_id, entity_id, stimulus.before[entity_id]
                elif minds:
                    yield entity_id, entity_id, after
        elif stimulus.hold > _LONGEST_OUTAGE or domain_of(entity_id) in _NEVER_OUT:
            continue
        elif can_drop_out(guesses, entity_id):
            yield entity_id, entity_id, stimulus.before[entity_id]
            yield from [(entity_id, entity_id, after)] * minds
        else:
            every = guesses.wiring.sources_of([entity_id])
            is_group = bool(guesses.wiring.members(entity_id))
            for source in [name for name in every if can_drop_out(guesses, name)][:_MOST_SOURCES]:
                # A group leaves out a member that is gone, which is no template's doing.
                for state in _either_way(guesses, source)[: 1 if is_group else 2]:
                    yield entity_id, source, StateUpdate(state=state)


def _has_a_template(trigger: Trigger) -> bool:
    return isinstance(trigger, Templated) and bool(trigger.template_node)


def _is_about_outages(trigger: Trigger) -> bool:
    if isinstance(trigger, StateTrigger):
        return any(str(one.value) in ANY_ENTITYS_STATES for one in (*trigger.to, *trigger.from_))
    expressions = (one for template in trigger.templates.values() for one in template.expressions)
    words = {one.callee or str(one.value.only) for one in expressions}
    return not words.isdisjoint({"has_value", *ANY_ENTITYS_STATES})


def _names_both_ends(trigger: Trigger) -> bool:
    """Then a device's own outage is neither of them."""
    if not isinstance(trigger, StateTrigger):
        return False
    left_out = ([str(one.value) for one in side] for side in (trigger.not_from, trigger.not_to))
    pairs = zip((trigger.from_, trigger.to), left_out, strict=True)
    return not trigger.attribute and all(
        named or "unavailable" in others for named, others in pairs
    )


def _may_be_told(firings: Firings, trigger: Trigger) -> bool:
    """Whether `unavailable` can reach its templates, as the state now or the one before."""
    texts = (node.text for node in firings.routine.body.walk())
    is_open = _takes_any_change(trigger) or _has_a_template(trigger)
    return is_open or any("from_state" in text for text in texts)


def _takes_any_change(trigger: Trigger) -> bool:
    if isinstance(trigger, NamedTrigger):
        return "changed" in trigger.meaning
    return isinstance(trigger, StateTrigger) and not trigger.to


def _dwells(guesses: StateGuesser, trigger: Trigger, entity_id: str, state: StateUpdate) -> bool:
    """Whether outages find it in this state, so that acting on the return tells of no real event.

    A state that is itself the news, such as a full disk or an open door, is still true then.
    """
    text, words = state.get("state", ""), harm.about(guesses, entity_id)
    # Such a trigger tells how long the state has lasted.
    is_held = seconds(trigger.durations[0] if trigger.durations else None) >= _LONG_GUARDED_HOLD
    if domain_of(entity_id) in PRESSED or (_takes_any_change(trigger) and not is_held):
        return True
    if isinstance(trigger, Ranged) and (trigger.above or trigger.below):
        return bool(trigger.below and _IDLES_LOW.search(words))
    if isinstance(trigger, Templated) and text.replace(".", "").isdigit():
        return float(text) < 20 and bool(_IDLES_LOW.search(words))
    if is_held:
        return False
    is_link = domain_of(entity_id) == "binary_sensor" and _IS_A_LINK.search(words)
    is_cut_off = domain_of(entity_id) == "valve"  # a main valve is open at rest
    return bool(_AT_REST.fullmatch(text)) and not (is_link or is_cut_off)


def _either_way(guesses: StateGuesser, source: str) -> list[str]:
    usual = guesses.usual(source)
    return [usual, "1000"] if usual == "20" else guesses.choices(source)[:2]


def _fires(
    firing: Firing, entity_id: str, source: str, rest: StateUpdate, runner: PartRunner
) -> Reproduction | None:
    routine, guesses, stimulus = firing.routine, runner.guesses, firing.stimulus
    start = with_source(guesses, firing.start.also_given(stimulus.after), source, rest)
    # A made-up value must outlast the `for:` to be acted on.
    is_direct = source == entity_id and not _has_a_template(firing.trigger)
    length = OUTAGE + (0 if is_direct else stimulus.hold)
    settle = wait(stimulus.hold + 1)
    trial = start.then(*outage(guesses, source, start.given[source], length), settle)
    result = runner.run(trial, [entity_id])
    ran = [run for run in runner.runs(result, routine) if run["trigger"] == firing.trigger.path]
    first, meanwhile, last = (result.states[at].get(entity_id) for at in (0, -3, -1))
    if not (ran or result.errors) or first != last or first in (None, *ANY_ENTITYS_STATES):
        return None
    if harm.is_alarm(guesses, entity_id, first):
        return None
    dwells = _dwells(guesses, firing.trigger, entity_id, StateUpdate(state=str(first)))
    calls = _harmful(runner, firing, result, dwells and meanwhile != first)
    if not calls and not result.errors:
        return None
    if runner.calls(runner.run(start.then(wait(length), settle)), routine):
        return None  # it was due at this moment anyway
    cures = list(_cures(firing, entity_id, source, meanwhile not in ANY_ENTITYS_STATES, runner))
    if not calls:
        found = raised(runner, firing, f"while {source} is unavailable", trial, result)
        return found.of_an_outage(source, cures) if found else None
    through = f", through {entity_id}," if source != entity_id else ""
    how_long = "a brief outage" if length == OUTAGE else f"an outage of {lasting(length)}"
    return Reproduction(
        "outage-fires",
        place(routine, firing.trigger),
        f"{how_long} of {source}{through} fires {title(routine)} with no real change: "
        f"it calls {harm.worded(calls)}",
        f"{routine.name} ignores an outage of {source}",
        trial.then(none_of(runner, routine, calls, result)),
        harm.targets_of(calls),
        [routine],
        cures,
    )


def _harmful(runner: PartRunner, firing: Firing, result: Result, dwells: bool) -> list[Call]:
    """A command that only repeats what is so, or what the real state calls for, does no harm."""
    guesses, routine = runner.guesses, firing.routine
    calls = [call for call in runner.calls(result, routine) if not harm.is_idle(call["action"])]
    if any(domain_of(name) in PRESSED for name in firing.stimulus.after):
        return calls
    if any(isinstance(trigger, TimePatternTrigger) for trigger in routine.triggers):
        # What it would do again within minutes anyway.
        calls = [call for call in calls if not harm.adds_up(call["action"])]
    if any(harm.is_alarm(guesses, n, s.get("state")) for n, s in firing.route.states.items()):
        calls = [call for call in calls if not harm.alerts(call)]  # what it tells of is still so
    back = result.offset(result.times[-2].isoformat())
    during = [call for call in calls if result.offset(call["time"]) < back]
    after = calls[len(during) :]

    def moves(call: Call, when: int) -> bool:
        states = result.states
        return harm.is_outward(call) and any(
            states[0].get(name) != states[when].get(name) for name in call["entity_id"]
        )

    def is_felt(call: Call) -> bool:
        return harm.alerts(call) or harm.adds_up(call["action"]) or harm.lets_in(call["action"])

    def is_wrong_meanwhile(call: Call) -> bool:
        if any(_is_the_same(call, other) for other in after):
            return False
        if harm.takes_a_number(call["action"]):
            return bool(after) and 0 in call["data"].values()
        is_guarded = any(harm.is_guarded(guesses, name) for name in call["entity_id"])
        is_heat = any(harm.heats(guesses, name) for name in call["entity_id"])
        way, is_arming = harm.way_of(call), harm.arms(call["action"])
        is_left = moves(call, -1) and (way > 0 or (way < 0 and is_heat) or is_arming)
        return is_left or (way > 0 and is_guarded and moves(call, -3))

    # One that keeps a device in line with something is right to look again.
    follows = _takes_any_change(firing.trigger) or any(
        isinstance(trigger, _RECHECKS) for trigger in routine.triggers
    )
    # An alert from a branch for the outage itself is meant.
    is_told = _is_watched_for(firing)
    found = [c for c in during if not is_told and (is_felt(c) or is_wrong_meanwhile(c))]
    return found + [
        call
        for call in after
        if harm.lets_in(call["action"])
        or (dwells and is_felt(call) and not (follows and not _is_plain(firing)))
        or (dwells and not follows and harm.way_of(call) > 0 and moves(call, -1))
    ]


def _is_watched_for(firing: Firing) -> bool:
    return any(map(_is_about_outages, firing.routine.triggers))


def _is_plain(firing: Firing) -> bool:
    """No condition on a state stands before the step, so it tells of the change itself."""
    return not any(name not in firing.stimulus.after for name in firing.route.states) and (
        not firing.route.ranged
    )


def _is_the_same(one: Call, other: Call) -> bool:
    return all(one[key] == other[key] for key in ("action", "entity_id", "data"))


def _cures(
    firing: Firing, entity_id: str, source: str, is_made_up: bool, runner: PartRunner
) -> Iterator[Cure]:
    own = list(for_outages.of_a_trigger(firing.routine, firing.trigger, entity_id))
    if source == entity_id and _has_a_template(firing.trigger):
        own.insert(0, for_outages.condition(firing.routine, f"has_value('{source}')"))
    if not is_made_up:
        yield from own
        return
    for sealing in list(for_outages.availability(runner.wiring, entity_id, source))[-1:]:
        yield sealing
        yield from (sealing.and_also(cure) for cure in own)


def _of_a_hold(firings: Firings, trigger: Trigger) -> Iterator[Probe]:
    """One that ignores the return never takes up its `for:` again."""
    is_deaf = isinstance(trigger, StateTrigger) and _names_both_ends(trigger)
    if (
        not is_deaf
        or seconds(trigger.durations[0] if trigger.durations else None, 0) < _LONG_GUARDED_HOLD
    ):
        return
    for firing in firings.towards(trigger, firings.closings, 1):
        assert firing.goal and isinstance(firing.goal.step, Command)
        step, guesses = firing.goal.step, firings.guesses
        states = {
            name: harm.closed_and_open(name, step.name)
            for name in firings.wiring.affected(step)
            if name in firings.wiring.stand_ins
            if harm.is_guarded(guesses, name) or firing.stimulus.hold >= _LONG_HOLD
        }
        if states and all(can_drop_out(guesses, name) for name in firing.stimulus.after):
            opened = {name: StateUpdate(state=state) for name, (_, state) in states.items()}
            yield Probe(
                "lost-in-outage", partial(_misses, firing.also_given(opened), states), firing
            )


def _misses(
    firing: Firing, states: dict[str, tuple[str, str]], runner: PartRunner
) -> Reproduction | None:
    routine, stimulus = firing.routine, firing.stimulus
    ((source, state),) = stimulus.after.items()
    gone = outage(runner.guesses, source, state)
    rest = [wait(stimulus.hold + 1800), *firing.rest]
    trial = firing.start.then(*stimulus.steps, wait(stimulus.hold // 2), *gone, *rest)
    last = runner.run(trial, states).states[-1]
    stuck = [name for name, (_, opened) in states.items() if last.get(name) == opened]
    usual = runner.run(firing.to_the_end, states).states[-1] if stuck else {}
    if not (stuck := [name for name in stuck if usual[name] == states[name][0]]):
        return None
    return Reproduction(
        "lost-in-outage",
        place(routine, firing.trigger),
        f"a brief outage of {source} during the `for:` in {title(routine)} "
        f"leaves {some(stuck, 3)} {harm.left(states[stuck[0]][1])}",
        f"{routine.name} survives an outage of {source}",
        trial.then({"expect": {name: states[name][0] for name in stuck}}),
        stuck,
        [routine],
        list(for_outages.of_a_missed_return(firing.trigger)),
    )
