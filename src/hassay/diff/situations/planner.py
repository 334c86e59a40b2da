"""The situations for one subject, the most telling first."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice

from hassay.diff.calls import FURTHEST
from hassay.diff.changes.forms import templates_of
from hassay.diff.changes.subjects import Changes, Hunk, Site, Subject
from hassay.diff.changes.version import Version
from hassay.diff.situations.aiming import Aim, choosable, commands_from, draft, triggers_of
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.climbing import Reached, climb
from hassay.diff.situations.dials import START, Dials, as_templates_need, is_a_goal
from hassay.diff.situations.entities import entity_choices, entity_plans
from hassay.diff.situations.guards import guards_of
from hassay.diff.situations.plan import Later, Plan, States
from hassay.diff.situations.timing import clocks_of, past_the_changes, whole_run
from hassay.diff.situations.variations import gambles, in_turn, moved, together, varied
from hassay.diff.situations.waits import out_of_loop, pauses_before, through_waits
from hassay.diff.situations.ways import ways
from hassay.ha.domains import domain_of
from hassay.logic.parts import Watching
from hassay.logic.steps import Call, Delay, Pause, Wait
from hassay.logic.templates import Reading
from hassay.logic.triggers import (
    StartOrStopTrigger,
    TemplateTrigger,
    TimePatternTrigger,
    Trigger,
)
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged, seconds
from hassay.trials.stimuli import LONGEST
from hassay.trials.trial import Written, change

_MOST_TRIGGERS = 12
_MOST_FOLLOWED_UP = 2
_LONG_AGO = str(START - timedelta(days=40))


class Planner:
    def __init__(
        self,
        changes: Changes,
        guesses: Mapping[Version, StateGuesser],
        subject: Subject,
        witnesses: Iterable[Plan] = (),
    ) -> None:
        """`witnesses` are situations in which an entity that the subject uses differs."""
        self._changes, self._guesses, self._subject = changes, guesses, subject
        self._witnesses = list(witnesses)
        self._any = guesses[changes.head]
        self._linger, self._needed = whole_run(subject), past_the_changes(subject)
        self.choices: list[Choices] = []  # of the hunks that have been planned for
        self.reached: dict[str, Reached] = {}  # by its trial, in each plan that has been run
        self._leads: list[Iterator[Plan]] = []

    def plans(self) -> Iterator[Plan]:
        """Each is to be run, and `reached` told of it, before the next is asked for."""
        streams = [self._of_hunk(hunk) for hunk in self._subject.hunks or self._whole()]
        if self._subject.entity:
            self.choices.append(entity_choices(self._changes, self._guesses, self._subject.entity))
            streams.append(entity_plans(self._guesses, self._subject, self.choices[-1]))
        seen = set()
        for plan in map(self._finished, self._with_leads(in_turn(streams))):
            if (key := repr(plan.trial)) not in seen:
                seen.add(key)
                yield plan

    def follow_up(self, plan: Plan, site: Site) -> None:
        """Only one version came to this step, and yet no call differed."""
        if len(self._leads) < _MOST_FOLLOWED_UP:
            self._leads.append(self._beyond(site, replace(plan, watch=(1,))))

    def _with_leads(self, plans: Iterator[Plan]) -> Iterator[Plan]:
        for plan in plans:
            yield plan
            yield from (one for lead in self._leads for one in islice(lead, 2))

    def _beyond(self, site: Site, plan: Plan) -> Iterator[Plan]:
        guesses, routine = self._guesses[site.version], self._subject.routines[site.version]
        for goal in commands_from(site)[:4]:
            aimed = draft(guesses, routine, plan.trigger, Aim(goal))[1]
            yield (laid := replace(plan, given={**aimed.given, **plan.given}))
            yield from climb(guesses, goal, laid, self._reached_in, self._choices)

    def _reached_in(self, plan: Plan) -> Reached:
        return self.reached.get(repr(self._finished(plan).trial), {})

    def _whole(self) -> list[Hunk]:
        sites = [
            Site(version, routine, part)
            for version, routine in self._subject.routines.items()
            for part in routine.walk()
        ]
        goals = [site for site in sites if is_a_goal(site.part)]
        return [[site] for site in (*goals, *(s for s in sites if s.part in s.routine.triggers))]

    def _of_hunk(self, hunk: Hunk) -> Iterator[Plan]:
        choices = self._choices(hunk)
        self.choices.append(choices)
        aimed = [(site, self._aimed(site, hunk)) for site in hunk[:40] if _matters(site, hunk)]
        bases = [(site, plan) for site, found in aimed for plan in found[0]]
        bases = [(site, self._spanning(site, plan, bases)) for site, plan in bases]
        bases[:0] = [(s, _overlaid(p, w)) for w in self._witnesses for s, p in bases[:2]]
        yield from (plan for _, plan in bases)
        if not self._subject.entity:  # whose steps leave no trace
            yield from self._arriving(bases)
        streams = [self._turned(site, plan, choices) for site, plan in bases]
        streams += [in_turn(self._followed(site, plan, choices) for site, plan in bases)]
        streams += [in_turn(found[1] for _, found in aimed)]
        streams += [in_turn(together(self._any, plan, choices) for _, plan in bases[:2])]
        yield from in_turn(streams)
        if bases:  # the way there may be what failed
            onward = [goal for site in hunk[:4] for goal in commands_from(site)[:6]]
            guards = [
                site._replace(part=condition)
                for site in (*hunk[:4], *onward)
                for part in (*site.via, site.part)
                for guard in guards_of(part)
                for condition in guard.conditions
            ]
            wider = self._choices([*hunk, *dict.fromkeys(guards), *onward])
            turned = (varied(self._any, plan, wider) for _, plan in bases[:2])
            yield from in_turn([*turned, gambles(self._any, [plan for _, plan in bases], wider)])

    def _arriving(self, bases: list[tuple[Site, Plan]]) -> Iterator[Plan]:
        """Puts first a base that gets to its part and on to a command, if none did."""
        for site, plan in bases[:1]:
            goals = commands_from(site)
            stops = [[site]] * (site.part.role != "trigger") + [goals] * bool(goals)
            for stop in stops:
                arrived = (p for _, p in bases if any(s.part in self._reached_in(p) for s in stop))
                guesses = self._guesses[site.version]
                found = next(arrived, None) or (
                    yield from climb(guesses, stop[0], plan, self._reached_in, self._choices)
                )
                if not found:
                    return
                if all(found is not other for _, other in bases):
                    bases.insert(0, (site, found))
                plan = found

    def _aimed(self, site: Site, hunk: Hunk) -> tuple[list[Plan], list[Plan]]:
        """The best way to meet each aim, and the ways by other triggers and entities."""
        part, guesses = site.part, self._guesses[site.version]
        routine = self._subject.routines[site.version]
        other = [t for s in hunk if s.version is not site.version for t in templates_of(s.part)]
        aims = [Aim(site, True), Aim(site, False)] if part.role == "condition" else [Aim(site)]
        aims += [Aim(site, True, way) for way in ways(templates_of(part), other)]
        starts: list[Trigger | Written] = [*routine.triggers[:_MOST_TRIGGERS]]
        if isinstance(part, Trigger) and part in routine.triggers:
            starts, aims = [part], aims[:1]
        elif routine.domain == "script":
            starts = [{"call": {"action": f"script.{routine.key}"}}]
        best: list[Plan] = []
        rest: list[Plan] = []
        for aim in aims:
            drafts = [
                draft(guesses, routine, start, aim._replace(which=which))
                for start in starts
                for which in self._entities_of(site.version, start, hunk)
            ]
            drafts.sort(key=lambda d: (d[0], isinstance(d[1].trigger, StartOrStopTrigger)))
            best += [plan for _, plan in drafts[:1]]
            rest += [plan for _, plan in drafts[1:]]
        if isinstance(part, Trigger) and best and best[0].early:
            return _at_its_times(part, best[0], hunk), []
        rest += [draft(guesses, routine, s, aims[0]._replace(seed=1))[1] for s in starts[:2]]
        return best, sorted(rest, key=lambda plan: isinstance(plan.trigger, StartOrStopTrigger))

    def _entities_of(self, version: Version, start: Trigger | Written, hunk: Hunk) -> list[int]:
        """The positions of a trigger's entities, with those that the other version lacks first."""
        own = version.wiring.targets(start) if isinstance(start, Watching) else []
        others = (s for s in hunk if s.version is not version and s.part.role == "trigger")
        shared = {name for site in others for name in site.version.wiring.targets(site.part)}
        return sorted(range(len(own) or 1), key=lambda n: bool(own) and own[n] in shared)[:4]

    def _spanning(self, site: Site, plan: Plan, bases: list[tuple[Site, Plan]]) -> Plan:
        """A trigger that has moved on the clock is watched from the one time to the other."""
        gaps = [
            (other.moment - plan.moment).total_seconds()
            for at, other in bases
            if at.version is not site.version and other.early and at.part.type == site.part.type
        ]
        gap = min(gaps, key=abs, default=0)
        if not plan.early or abs(gap) > FURTHEST or isinstance(plan.trigger, TimePatternTrigger):
            return plan
        moment = plan.moment + timedelta(seconds=min(gap, 0))
        return replace(plan, moment=moment).watched_for(abs(gap))

    def _turned(self, site: Site, plan: Plan, choices: Choices) -> Iterator[Plan]:
        if site.part is not plan.trigger or plan.early:
            return varied(self._any, plan, choices)
        # The clock can set off a template, and an entity that is computed from it.
        is_clocked = isinstance(plan.trigger, TemplateTrigger) or not self._is_settable(plan)
        resting = replace(plan, given={**plan.given, **plan.after}, before={}, after={}, others=())
        crossings = [
            replace(resting, moment=datetime.combine(plan.moment, clock), early=60)
            for clock in choices.clocks * is_clocked
        ]
        return in_turn([moved(self._any, plan, choices), crossings])

    def _followed(self, site: Site, plan: Plan, choices: Choices) -> Iterator[Plan]:
        """While a run waits: what it waits for, its trigger undone, and its trigger again."""
        guesses, soon = self._guesses[site.version], plan.hold + 1
        undoing = tuple(change(name, plan.before[name]) for name in plan.after)
        pauses = pauses_before(site)
        waited = list(through_waits(guesses, site, plan))
        ended = waited[0].later if waited else ()
        if ended and isinstance(site.part.parent, Wait):  # each move that might end it
            for other in islice(moved(guesses, Plan(), choices), 12):
                steps = (*(change(*entry) for entry in other.before.items()), *other.stimulus)
                yield replace(plan, later=(*ended[:-1], ended[-1]._replace(steps=steps)))
        yield from waited
        yield from out_of_loop(guesses, site, plan)
        for goal in commands_from(site)[:1]:
            yield from islice(through_waits(guesses, goal, plan), 3)
        if ended:
            yield from islice(varied(guesses, waited[0], choices), 8)
        for length in choices.lengths[:4] if plan.stimulus else ():  # since it last ran
            yield replace(plan, later=(Later(soon + length, (*undoing, *plan.stimulus)),))
        if self._linger > 1 and plan.stimulus:
            yield replace(plan, later=(Later(soon, undoing),))
            yield replace(plan, later=(Later(soon, (*undoing, *plan.stimulus)),))
        delays = sum(seconds(p.length, 60) for p in pauses if isinstance(p, Delay))
        if isinstance(site.part, Pause) and plan.stimulus:  # one version has then stopped waiting
            over = min(soon + delays + seconds(site.part.length, 0), LONGEST)
            yield replace(plan, later=(*plan.later, Later(over, (*undoing, *plan.stimulus))))
        if isinstance(site.part, Wait) and ended:  # what it waits for comes just too late
            late = ended[-1]._replace(seconds=ended[-1].seconds + seconds(site.part.length, 0))
            yield replace(plan, later=(*ended[:-1], late))
        if pauses:
            is_awaited = isinstance(site.part, Wait) or isinstance(site.part.parent, Wait)
            for key, values in choices.values.items():
                if isinstance(key, Reading):
                    for step in (change(key.entity, guesses.update(key, v, {})) for v in values):
                        yield replace(plan, later=(Later(soon + delays * is_awaited, (step,)),))

    def _choices(self, hunk: Hunk) -> Choices:
        sides = []
        for version, routine in self._subject.routines.items():
            free = [path for t in triggers_of(routine) for path in choosable(routine, t)]
            calls = (call for site in hunk for call in site.via if isinstance(call, Call))
            tops = [*(call.passed for call in calls), routine.body["fields"]]
            tops += [trigger.node for trigger in routine.triggers]
            handed = list(dict.fromkeys(n for top in tops for n in version.wiring.named_in(top)))
            sides.append(dials := Dials(version, self._guesses[version], free, handed))
            for site in hunk[:40]:
                parts = site.part.walk() if site.part.role == "condition" else [site.part]
                for part in (*parts, *site.via) if site.version is version else ():
                    dials.add_part(part)
        for version in self._changes.versions:  # what an altered entity is computed from, in each
            hidden = (key for side in list(sides) for key in side.words if isinstance(key, Reading))
            behind = Dials(version, self._guesses[version])
            behind.words = {key: [] for key in hidden if not self._changes.is_settable(key.entity)}
            behind.add_behind(self._changes.is_settable)
            sides += [behind] * bool(behind.words or behind.clocks)
        choices = Choices(self._any, sides)
        choices.values = {
            key: values
            for key, values in choices.values.items()
            if not isinstance(key, Reading) or self._changes.is_settable(key.entity)
        }
        return choices

    def _is_settable(self, plan: Plan) -> bool:
        return all(map(self._changes.is_settable, plan.after))

    def _finished(self, plan: Plan) -> Plan:
        def kept(states: States) -> States:
            settable = filter(self._changes.is_settable, states)
            return {name: _lasting(self._any, name, states[name]) for name in settable}

        plan = replace(
            plan,
            background=kept(self._background),
            given=kept(plan.given),
            before=kept(plan.before),
            after=kept(plan.after),
        )
        is_again = any(step in plan.stimulus for later in plan.later for step in later.steps[-1:])
        rounds = 3 if is_again else 1
        linger = min(self._linger * rounds, LONGEST)
        spare = max(0, linger - (plan.hold + self._needed) * rounds)
        return replace(plan, spare=spare).watched_for(linger + plan.early * (plan.early > 1))

    @cached_property
    def _background(self) -> States:
        found: States = {}
        for version in self._changes.versions:
            routine, entity = self._subject.routines.get(version), self._subject.entity
            named = [entity] if entity else version.wiring.named_in(routine.body) if routine else []
            routines = [routine, *version.wiring.scripts_called_by(routine)] if routine else []
            templates = [t for one in routines for part in one.walk() for t in templates_of(part)]
            templates += [
                one
                for name in version.wiring.upstream(named)
                if name in version.entities
                for one in version.entity_templates(name)
            ]
            found |= as_templates_need(self._guesses[version].background(named), templates)
            own = version.wiring.entity_of(routine) if routine else None
            if own and own in named and domain_of(own) == "automation":  # it asks when it last ran
                found[own] = StateUpdate(state="on", attributes={"last_triggered": _LONG_AGO})
        return found


def _lasting(guesses: StateGuesser, name: str, state: StateUpdate) -> StateUpdate:
    """A timer with no duration of its own would end as soon as it was started."""
    is_started = domain_of(name) == "timer" and state.get("state") in ("active", "paused")
    if is_started and guesses.attribute(name, "duration") == "0:00:00":
        return merged(state, StateUpdate(attributes={"duration": "1:00:00"}))
    return state


def _matters(site: Site, hunk: Hunk) -> bool:
    """A step that only holds others is tried through them."""
    inner = {other.part for other in hunk}
    return not site.part.branches or inner.isdisjoint(site.part.children)


def _at_its_times(trigger: Trigger, plan: Plan, hunk: Hunk) -> list[Plan]:
    """A trigger on the clock, at the times at which the other version's does not fire."""
    others = {c for site in hunk if site.part is not trigger for c in clocks_of(site.part)}
    own = [clock for clock in clocks_of(trigger) if clock not in others]
    if isinstance(trigger, TimePatternTrigger):
        own = [clock for clock in own if clock >= plan.moment.time()][:1] or own[:1]
    return [replace(plan, moment=datetime.combine(plan.moment, c)) for c in own[:4]] or [plan]


def _overlaid(plan: Plan, witness: Plan) -> Plan:
    moment = plan.moment if plan.early or witness.moment == START else witness.moment
    return replace(plan, given={**plan.given, **witness.given, **witness.after}, moment=moment)
