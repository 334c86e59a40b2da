"""Runs situations on both versions, and keeps the smallest that shows each kind of difference."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import islice

from hassay.client.parallel import in_parallel
from hassay.diff.changes.subjects import Changes, Site, Subject
from hassay.diff.search.comparing import Divergence
from hassay.diff.search.contrast import Contrast, ErrorKind
from hassay.diff.search.errors import Raised
from hassay.diff.search.evidence import Evidence, Tally
from hassay.diff.search.stage import Seen, Stages
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.climbing import Reached
from hassay.diff.situations.dials import START
from hassay.diff.situations.plan import Plan
from hassay.diff.situations.planner import Planner
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.templates import Reading
from hassay.protocol import StateUpdate
from hassay.trials.runner import Unfinished
from hassay.trials.shrinking import shrink

_MOST_SHRUNK = 6  # kinds of difference, of one subject
_MOST_UNFINISHED = 8
_WORK_EACH = 60  # for each situation that a subject may have
_BRIEF = 300  # seconds
_PATIENCE = 24  # situations with nothing new, once there is something to show
_CAUSES = ("home", "outage", "made up")  # the most telling first


@dataclass
class Case:
    """One kind of difference."""

    subject: Subject
    plan: Plan
    divergence: Divergence
    situations: int = 1
    choices: list[Choices] = field(default_factory=list)


class Search:
    def __init__(self, changes: Changes, is_thorough: bool) -> None:
        """Unless it is thorough, it leaves each subject at the first difference."""
        self._is_thorough = is_thorough
        self.changes, self.evidence = changes, Evidence(changes.head)
        self.cases: dict[Hashable, Case] = {}
        self.tallies: dict[Subject, Tally] = {}
        self.stages: dict[Subject, Stages] = {}
        self._contrasts: dict[Subject, Contrast] = {}
        self._old_errors: set[ErrorKind] = set()
        self._errors: dict[ErrorKind, tuple[Raised, Subject, Plan]] = {}
        self._known: dict[tuple[Subject, str], list[Divergence]] = {}
        self._asked: dict[tuple[Subject, str], list[Divergence]] = {}
        self._only_asks: set[Subject] = set()  # that differ in nothing but what they ask of others
        self._reached: dict[tuple[Subject, str], Reached] = {}
        self._partings: list[tuple[Plan, Site]] = []  # that have not been followed up

    @property
    def new_errors(self) -> list[tuple[Raised, Subject, Plan]]:
        """The head's, that the base raised in no situation."""
        return [error for kind, error in self._errors.items() if kind not in self._old_errors]

    def is_settled(self, subject: Subject) -> bool:
        """Real calls of a script are better evidence than one with made-up fields."""
        return self.callers_differ(subject) and not any(
            gap.lack == "unreached" for gap in self.evidence.untried(subject, Tally())
        )

    def examine(self, subject: Subject, stages: Stages, most: int) -> None:
        self.stages[subject], self._partings = stages, []
        self._contrasts[subject] = Contrast(self.changes, subject, stages)
        tally = self.tallies[subject] = Tally()
        guesses = {stage.version: stage.guesses for stage in stages}
        planner = Planner(self.changes, guesses, subject, self._witnesses(subject))
        own: list[Case] = []
        asking: list[Plan] = []
        unfinished = idle = 0
        for plan in islice(planner.plans(), most):
            try:
                # Time is costly, so a long run is followed to its end only if it begins to differ.
                is_long = plan.spare > _BRIEF and tally.situations > 0
                found = self._compare(subject, brief := plan.watched_for(-plan.spare * is_long))
                planner.reached[repr(plan.trial)] = self._reached[subject, repr(brief.trial)]
                found = self._compare(subject, plan) if found or self._partings else []
            except Unfinished as error:
                tally.obstacle, unfinished = str(error), unfinished + 1
                if unfinished >= _MOST_UNFINISHED + tally.situations or "timed" in str(error):
                    break
                continue
            tally.situations, idle = tally.situations + 1, idle + 1
            if self._partings and not (found or tally.differs):
                planner.follow_up(*self._partings[0])
            self._partings = []
            asking += [plan] * bool(self._asked.get((subject, repr(plan.trial))))
            for divergence in found:
                tally.differs = True
                if not (case := self._like(divergence, plan)):
                    case = Case(subject, plan, divergence, 0, planner.choices)
                    self.cases[divergence.kind], idle = case, 0
                    own.append(case)
                case.situations += 1
                is_same = case.subject is subject and case.divergence.kind == divergence.kind
                if is_same and plan.size < case.plan.size:
                    case.plan, case.divergence = plan, divergence
            is_done = not self._is_thorough or (
                idle >= _PATIENCE and not any(self.evidence.untried(subject, tally))
            )
            if (tally.differs and is_done) or tally.work > most * _WORK_EACH:
                break
            if idle == 2 * _PATIENCE and (asking or self.evidence.is_rewording(subject, tally)):
                break
        if asking and not tally.differs:
            self._only_asks.add(subject)
            plan, tally.differs = min(asking, key=lambda one: one.size), True
            for divergence in self._compare(subject, plan):
                own.append(Case(subject, plan, divergence, 1, planner.choices))
                self.cases[divergence.kind] = own[-1]
        for case in own[:_MOST_SHRUNK] if self._is_thorough else ():
            if case is own[0] or tally.work < 2 * most * _WORK_EACH:
                self._shrink(case)

    def _like(self, divergence: Divergence, plan: Plan) -> Case | None:
        """The case to count it with, if it shows nothing that has not been shown."""
        known = [case for case in self.cases.values() if case.divergence.owner == divergence.owner]
        marks = {mark for case in known for mark in case.divergence.marks}
        targets = {target for case in known for target in case.divergence.targets}
        # Whatever differs in one run differs in many ways when a second run cuts in.
        if not (divergence.marks <= marks or (plan.later and divergence.targets <= targets)):
            return None
        return min(known, key=lambda case: len(case.divergence.marks ^ divergence.marks))

    def callers_differ(self, subject: Subject) -> bool:
        scripts = [routine for routine in subject.routines.values() if routine.domain == "script"]
        return any(
            tally.differs and any(site.routine in scripts for hunk in other.hunks for site in hunk)
            for other, tally in self.tallies.items()
        )

    def _witnesses(self, subject: Subject) -> list[Plan]:
        routine = subject.routines.get(self.changes.head)
        used = self.changes.head.wiring.named_in(routine.body) if routine else []
        return [case.plan for case in self.cases.values() if case.divergence.owner in used][:4]

    def _compare(self, subject: Subject, plan: Plan) -> list[Divergence]:
        trial, contrast = plan.trial, self._contrasts[subject]
        if (key := (subject, repr(trial))) not in self._known:
            involved = [*subject.routines.values(), *contrast.followers]
            involved += [self.changes.counterparts.get(routine, routine) for routine in involved]
            old, new = in_parallel(
                lambda stage: stage.run(trial, contrast.watched, involved), self.stages[subject], 2
            )
            self._note(subject, plan, old, new)
            self._reached[key] = old.reached | new.reached
            self._known[key] = contrast.divergences(old, new)
            self._asked[key] = contrast.requests_that_differ(old, new)
        return (self._asked if subject in self._only_asks else self._known)[key]

    def _note(self, subject: Subject, plan: Plan, old: Seen, new: Seen) -> None:
        tally, contrast = self.tallies[subject], self._contrasts[subject]
        tally.work += new.runs + len(new.calls) + plan.trial.seconds / 120
        held = [states[subject.entity] for _, states in new.samples if subject.entity in states]
        tally.readings |= {repr((one["state"], one["attributes"])) for one in held}
        tally.has_acted |= any(one["state"] not in ANY_ENTITYS_STATES for one in held)
        asked = (action for _, action, _ in (*old.requests, *new.requests) if not subject.entity)
        tally.has_acted |= bool(new.calls) or any(domain_of(name) != "script" for name in asked)
        if site := contrast.parting(old, new):
            tally.has_parted = True
            self._partings.append((plan, site))
        self.evidence.note(old)
        self.evidence.note(new)
        self._old_errors.update(map(contrast.kind_of, old.errors))
        for error in new.errors:
            known = self._errors.get(kind := contrast.kind_of(error))
            if not known or _CAUSES.index(error.cause) < _CAUSES.index(known[0].cause):
                self._errors[kind] = error, subject, plan

    def _shrink(self, case: Case) -> None:
        """What is left in `given` is what the difference hangs on."""
        kind, guesses = case.divergence.kind, self.stages[case.subject][1].guesses

        def showing(plan: Plan) -> Divergence | None:
            try:
                return next(
                    (one for one in self._compare(case.subject, plan) if one.kind == kind), None
                )
            except Unfinished:
                return None

        def only(kept: list[str]) -> Plan:
            return replace(plan, given={name: plan.given[name] for name in kept})

        plan = case.plan
        for simpler in ({"later": ()}, {"lead": 0}, {} if plan.early else {"moment": START}):
            if (smaller := replace(plan, **simpler)) != plan and showing(smaller):
                plan = smaller
        before = plan
        plan = only(shrink(list(plan.given), lambda kept: bool(showing(only(kept))), 12))
        # What the changed logic reads counts too, where it only happens to be right at rest.
        dials = {key: values for one in case.choices for key, values in one.values.items()}
        for key, values in islice(dials.items(), 4):
            if not isinstance(key, Reading) or key.entity in {*plan.given, *plan.after}:
                continue
            resting = StateUpdate(state=guesses.states.get(key.entity, {}).get("state", "unknown"))
            held = before.given.get(key.entity) or plan.background.get(key.entity, resting)
            others = [v for v in values if str(v) not in (held.get("state"), "unavailable")][:3]
            if not all(showing(plan.setting(guesses, key, value)) for value in others):
                explicit = replace(plan, given={**plan.given, key.entity: held})
                plan = explicit if showing(explicit) else plan
        if divergence := showing(plan):
            case.plan, case.divergence = plan, divergence
