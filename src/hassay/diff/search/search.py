"""Runs situations on both versions, and keeps the smallest that shows each kind of difference."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from hassay.client.parallel import in_parallel
from hassay.diff.changes.subjects import Changes, Subject
from hassay.diff.problems import kind_of
from hassay.diff.search.comparing import (
    Divergence,
    StateDifference,
    calls_that_differ,
    states_that_differ,
)
from hassay.diff.search.errors import Raised
from hassay.diff.search.stage import Seen, Stage
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.dials import START
from hassay.diff.situations.plan import Plan
from hassay.diff.situations.planner import Planner
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of, names
from hassay.logic.routines import Routine
from hassay.logic.templates import Reading
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.trials.runner import Unfinished
from hassay.trials.shrinking import shrink

_MOST_WATCHED = 40
_MOST_SHRUNK = 6  # kinds of difference, of one subject
_MOST_UNFINISHED = 8
_WORK_EACH = 60  # for each situation that a subject may have
_BRIEF = 300  # seconds
_PATIENCE = 24  # situations with nothing new, once there is something to show
_ONLY_A_RECORD = names("script scene button input_button notify")  # of when it was last used


@dataclass
class Case:
    """One kind of difference."""

    subject: Subject
    plan: Plan
    divergence: Divergence
    situations: int = 1
    choices: list[Choices] = field(default_factory=list)


@dataclass
class Tally:
    """How one subject fared."""

    situations: int = 0
    work: float = 0  # runs, calls and time, since a long situation costs as much as many
    differs: bool = False
    has_acted: bool = False  # it made a call or, as an entity, had a state
    obstacle: str = ""


class Search:
    def __init__(self, changes: Changes, base: Stage, head: Stage, is_thorough: bool) -> None:
        """Unless it is thorough, it leaves each subject at the first difference."""
        self._is_thorough = is_thorough
        self.changes, self.stages = changes, (base, head)
        self.cases: dict[Hashable, Case] = {}
        self.tallies: dict[Subject, Tally] = {}
        self._guesses = {stage.version: stage.guesses for stage in self.stages}
        self._old_errors: set[Hashable] = set()
        self._errors: dict[Hashable, tuple[Raised, Subject, Plan]] = {}
        self._known: dict[tuple[Subject, str], list[Divergence]] = {}
        self._followers: dict[Subject, list[Routine]] = {}

    @property
    def new_errors(self) -> list[tuple[Raised, Subject, Plan]]:
        """The head's, that the base raised in no situation."""
        return [error for kind, error in self._errors.items() if kind not in self._old_errors]

    def examine(self, subject: Subject, most: int, followers: list[Routine]) -> None:
        """`followers` are unchanged automations, whose differences are then this one's doing."""
        self._followers[subject] = followers
        tally = self.tallies[subject] = Tally()
        planner = Planner(self.changes, self._guesses, subject, self._witnesses(subject))
        own: list[Case] = []
        unfinished = idle = 0
        for plan in islice(planner.plans(), most):
            try:
                # Time is costly, so a long run is followed to its end only if it begins to differ.
                is_long = plan.spare > _BRIEF and tally.situations > 0
                found = self._compare(subject, plan.watched_for(-plan.spare * is_long))
                found = self._compare(subject, plan) if found else []
            except Unfinished as error:
                tally.obstacle, unfinished = str(error), unfinished + 1
                if unfinished >= _MOST_UNFINISHED + tally.situations or "timed" in str(error):
                    break
                continue
            tally.situations, idle = tally.situations + 1, idle + 1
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
                idle >= _PATIENCE and not any(self.unreached(subject))
            )
            if (tally.differs and is_done) or tally.work > most * _WORK_EACH:
                break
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

    def unreached(self, subject: Subject) -> Iterator[tuple[str, Node]]:
        """The role and the place of each edited part that no situation came to."""
        (base, head), tally = self.stages, self.tallies.get(subject, Tally())
        for hunk in subject.hunks:
            edits = [site for site in hunk if site in subject.edits]
            kept = [site for site in edits if site.version is head.version]
            for site in kept or edits:
                stage = head if kept else base
                # A changed trigger that no longer fires has shown what it does.
                has_shown = site.part.role == "trigger" and tally.differs
                if not (has_shown or stage.has_reached(site.routine, site.part)):
                    yield f"{'changed' if kept else 'removed'} {site.part.role}", site.part.node
                    break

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
        trial = plan.trial
        if (key := (subject, repr(trial))) not in self._known:
            watched = self._watched(subject)
            involved = [*subject.routines.values(), *self._followers[subject]]
            involved += [self.changes.counterparts.get(routine, routine) for routine in involved]
            old, new = in_parallel(lambda s: s.run(trial, watched, involved), self.stages, 2)
            self.tallies[subject].work += new.runs + len(new.calls) + trial.seconds / 120
            self.tallies[subject].has_acted |= _has_acted(subject, old, new)
            stopped = self._note_errors(subject, plan, old, new)
            self._known[key] = self._divergences(subject, old, new, stopped)
        return self._known[key]

    def _note_errors(self, subject: Subject, plan: Plan, old: Seen, new: Seen) -> set[str]:
        """Gives the sides that stopped at a made-up value, where the other did not."""
        before, after = ({self._kind(one): one for one in seen.errors} for seen in (old, new))
        self._old_errors |= before.keys()
        order = ("home", "outage", "made up")
        for kind, error in after.items():
            known = self._errors.get(kind)
            if not known or order.index(error.cause) < order.index(known[0].cause):
                self._errors[kind] = error, subject, plan
        involved: set[object] = {subject.entity, *self._followers[subject]}
        for version, routine in subject.routines.items():
            own = (routine, *version.wiring.scripts_called_by(routine))
            involved.update(map(self.changes.owner, own))
        return {
            side
            for side, one, other in (("base", before, after), ("head", after, before))
            for kind, error in one.items()
            if error.cause == "made up" and kind not in other and kind[0] in involved
        }

    def _kind(self, error: Raised) -> tuple[Routine | str, Hashable]:
        owner = self.changes.owner(error.owner) if isinstance(error.owner, Routine) else error.owner
        return owner, kind_of(("", error.reason))

    def _divergences(
        self, subject: Subject, old: Seen, new: Seen, stopped: set[str]
    ) -> list[Divergence]:
        differing = calls_that_differ(old, new, self.changes.counterparts)
        for group in (one.group for one in differing):
            # What a run did not get to says nothing.
            group.gone = [] if "head" in stopped else group.gone
            group.new = [] if "base" in stopped else group.new
            if _is_left_to_chance(subject):
                group.altered = [(a, b) for a, b in group.altered if a.target != b.target]
        differing = [one for one in differing if one.group.calls]
        if subject.entity:
            found = [replace(one, owner=subject.entity) for one in differing if not one.owner]
            for name in self._watched(subject) if not stopped else ():
                if states := self._states(old, new, name, name == subject.entity):
                    found.append(Divergence(name, states=states))
            return found
        owner = self.changes.owner(next(iter(subject.routines.values())))
        if differing or stopped:
            return [one for one in differing if one.owner in (owner, *self._followers[subject])]
        # As when two calls change places, or one goes to an automation.
        ends = [replace(seen, samples=seen.samples[-1:]) for seen in (old, new)]
        states = [
            one._replace(steps=len(new.samples) - 1)
            for name in self._watched(subject)
            if name not in self.changes.derived and all(stage.has(name) for stage in self.stages)
            for one in states_that_differ(ends[0], ends[1], name, False)
        ]
        return [Divergence(owner, states=states)] * bool(states)

    def _states(self, old: Seen, new: Seen, name: str, is_own: bool) -> list[StateDifference]:
        """An entity that a version no longer computes may still be there, as a stand-in."""
        for seen, stage in zip((old, new), self.stages, strict=True):
            for _, states in seen.samples if name not in stage.version.entities else ():
                states.pop(name, None)
        if domain_of(name) in _ONLY_A_RECORD and all(
            name in s.version.entities for s in self.stages
        ):
            return []
        return states_that_differ(old, new, name, is_own)

    def _watched(self, subject: Subject) -> list[str]:
        changes = self.changes
        if subject.entity:
            behind = (n for n, altered in changes.derived.items() if altered == [subject.entity])
            return list(dict.fromkeys((subject.entity, *behind)))[:_MOST_WATCHED]
        written = (
            use.entity
            for version, routine in subject.routines.items()
            for one in (routine, *version.wiring.scripts_called_by(routine))
            for use in version.wiring.uses(one)
            if use.how == "writes" and domain_of(use.entity) not in _ONLY_A_RECORD
        )
        return list(dict.fromkeys(written))[:_MOST_WATCHED]

    def _shrink(self, case: Case) -> None:
        """What is left in `given` is what the difference hangs on."""
        kind, guesses = case.divergence.kind, self.stages[1].guesses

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


def _has_acted(subject: Subject, old: Seen, new: Seen) -> bool:
    if not subject.entity:
        return bool(old.requests or new.requests)
    held = (states.get(subject.entity) for _, states in new.samples)
    return bool(new.calls) or any(one and one["state"] not in ANY_ENTITYS_STATES for one in held)


def _is_left_to_chance(subject: Subject) -> bool:
    """Whether it picks its data at random, and no step that makes the data has changed."""
    sites = [site for hunk in subject.hunks for site in hunk]
    routines = [
        one
        for version, routine in subject.routines.items()
        for one in (routine, *version.wiring.scripts_called_by(routine))
    ]
    texts = (node.text for routine in routines for node in routine.body.walk() if node.is_template)
    return all(s.part.role != "action" for s in sites) and any("random" in t for t in texts)
