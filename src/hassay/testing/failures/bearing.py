"""Which of the things that happened in a test bear on its failure."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from hassay.ha.domains import domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command
from hassay.project.project import Project
from hassay.protocol import Call, TimelineEntry
from hassay.testing.matching import UNKNOWN_PHONE

_SUSPECTS = 4
_CONDITIONS_A_RUN = 3


class Subject(NamedTuple):
    """Entities and actions, or globs of them."""

    missing: Collection[str] = ()  # the test waited in vain for something to be done to these
    seen: Collection[str] = ()  # what was done to these is part of the failure
    contrary: Collection[str] = ()  # the actions that do the opposite of what is missing


class _Rank(NamedTuple):
    """How telling it is that a condition was false, the weightiest sign first."""

    is_for_this_trigger: bool
    held_before: int
    reads_the_home: bool  # and not just a blueprint's settings


def names_in(calls: list[Call]) -> list[str]:
    return [name for call in calls for name in call["entity_id"] or [call["action"]]]


class Bearing:
    """Works back from the subject: to the routines that command it, to what those read, and on."""

    def __init__(
        self,
        project: Project,
        timeline: list[TimelineEntry],
        subject: Subject,
        touched: Collection[str],
    ) -> None:
        self._graph, self._routines = project.graph, project.routines
        self._timeline, self._touched = timeline, set(touched)
        self._missing, self._contrary = set(subject.missing), set(subject.contrary)
        self._ran = {line["routine"] for line in timeline if "routine" in line}
        self._steps = self._steps_that_would_do_it()
        self.suspects = self._likeliest()
        missing = self._graph.existing(subject.missing) or subject.missing
        self._names = set(self._graph.upstream([*missing, *subject.seen]))
        self._relevant = self._work_back()
        self._near_misses = self._nearest_misses()

    def lines(self) -> list[TimelineEntry]:
        """If no run bears on it, then what did run is the best lead."""
        is_explained = not self._relevant.isdisjoint(self._ran)
        ranked = (one for of_a_run in self._near_misses.values() for one in of_a_run)
        misses = {id(line) for rank, line in ranked if rank.is_for_this_trigger}
        kept = []
        for line in self._timeline:
            kind, routine = line.get("kind"), line.get("routine")
            if kind == "state" and routine is None and self._touched.intersection(line["about"]):
                kept.append(line | {"kind": "step"})
            elif kind == "condition":
                kept += [line] * (id(line) in misses)
            elif kind == "state":
                kept += [line] * self._concerns(line)
            elif routine is None or routine in self._relevant or not is_explained:
                kept.append(line)
        return kept

    def reasons(self, told: list[TimelineEntry]) -> list[TimelineEntry]:
        """`told` is what the engine says of each suspect."""
        reasons = []
        for line in told:
            if misses := self._near_misses.get(line.get("run", -1)):
                _, miss = misses[0]
                routine, saw = self._routines[miss["routine"]], miss["reason"]
                text = f'{routine.domain} "{routine.name}" ran, and this condition was false'
                reasons.append(miss | {"text": f"{text}: {saw}" if saw else text})
            elif "run" not in line or not self._has_done_it(line["run"]):
                reasons.append(line)
        return reasons

    def _has_done_it(self, run: int) -> bool:
        """Then it is the data or the order that is wrong, and the run needs no excuse."""
        calls = (one for one in self._timeline if one.get("run") == run and one["kind"] == "call")
        made = (call["about"] for call in calls if self._contrary.isdisjoint(call["about"]))
        return any(map(self._missing.issubset, made))

    def _concerns(self, line: TimelineEntry) -> bool:
        globs = [name for name in self._names if "*" in name]
        return any(
            name in self._names or any(fnmatchcase(name, glob) for glob in globs)
            for name in line.get("about", ())
        )

    def _steps_that_would_do_it(self) -> dict[int, list[Part]]:
        """Those that fit best, and the steps that call the scripts which hold them."""
        entities = set(self._graph.upstream(self._missing))
        fits = {
            (position, step): self._fit(routine, step, entities)
            for position, routine in enumerate(self._routines)
            if self._missing and routine.domain in ("automation", "script")
            for step in routine.find(Command)
            if step.name not in self._contrary
        }
        best = max(fits.values(), default=0)
        found = [place for place, fit in fits.items() if fit == best > 0]
        steps: dict[int, list[Part]] = defaultdict(list)
        pending: list[tuple[int, Part]] = [*found]
        for position, step in pending:
            if position not in steps:
                pending += self._callers(self._routines[position])
            steps[position].append(step)
        return dict(steps)

    def _fit(self, routine: Routine, step: Command, entities: set[str]) -> int:
        """A notification may reach a phone by any notify action, since that may be a group."""
        is_notice = step.name.startswith("notify.") or step.name == UNKNOWN_PHONE
        is_notice |= not step.name and "message" in step.data
        if is_notice and any(name.startswith("notify.") for name in self._missing):
            return 1 + (step.name in self._missing or not self._is_another_phone(step))
        is_aimed = not entities.isdisjoint(self._graph.affected(step))
        if not is_aimed and (step.target.is_templated or step.data.is_template):
            # As in a blueprint, which takes its targets through variables.
            named = entities.intersection(self._graph.named_in(routine.source))
            is_aimed = any(
                domain_of(step.name) in ("", "homeassistant", domain_of(n)) for n in named
            )
        return 2 * (step.name in self._missing) + 3 * is_aimed

    def _is_another_phone(self, step: Command) -> bool:
        return step.name.startswith("notify.mobile_app_") and "notify.*" not in self._missing

    def _callers(self, script: Routine) -> Iterator[tuple[int, Part]]:
        for use in self._graph.users(self._graph.entity_of(script) or "", "calls"):
            if use.part and use.routine.domain in ("automation", "script"):
                yield self._routines.index(use.routine), use.part

    def _likeliest(self) -> list[int]:
        """Those that ran, or that wait for something which the test has set. Else any."""
        near = [at for at in self._steps if at in self._ran or self._listens(self._routines[at])]
        return (near or list(self._steps))[:_SUSPECTS]

    def _listens(self, routine: Routine) -> bool:
        awaited = (use.entity for use in self._graph.uses(routine) if use.part in routine.triggers)
        return not self._touched.isdisjoint(self._graph.upstream(awaited))

    def _work_back(self) -> set[int]:
        """Adds to `_names` what each routine that bears on the failure is led by."""
        errors = (one for one in self._timeline if one.get("kind") == "error" and "routine" in one)
        fresh = {*self.suspects, *(line["routine"] for line in errors)}
        acts = [one for one in self._timeline if "routine" in one and one["kind"] != "condition"]
        relevant: set[int] = set()
        while True:
            fresh = (fresh | {line["routine"] for line in acts if self._concerns(line)}) - relevant
            if not fresh:
                return relevant
            relevant |= fresh
            routines = [self._routines[position] for position in fresh]
            uses = (use for routine in routines for use in self._graph.uses(routine))
            read = [use.entity for use in uses if use.how in ("triggers", "reads")]
            self._names.update(self._graph.upstream(read))
            fresh = {at for one in routines for at, _ in self._callers(one) if at in self._ran}

    def _nearest_misses(self) -> dict[int, list[tuple[_Rank, TimelineEntry]]]:
        """For each run, the false conditions that kept it from a step that would have done it."""
        by_run: dict[int, list[tuple[_Rank, TimelineEntry]]] = defaultdict(list)
        guards = {position: self._guards(position) for position in self._steps}
        for line in self._timeline:
            if "path" in line and (found := guards.get(line["routine"], {}).get(line["path"])):
                condition, held = found
                rank = _Rank(not _asks_for_a_trigger(condition), held, bool(line["about"]))
                by_run[line["run"]].append((rank, line))
        nearest = {}
        for run, ranked in by_run.items():
            best = max(rank for rank, _ in ranked)
            if not self._has_done_it(run):
                nearest[run] = [one for one in ranked if one[0] == best][:_CONDITIONS_A_RUN]
        return nearest

    def _guards(self, position: int) -> dict[str, tuple[Part, int]]:
        """By its path, each condition on the way to those steps."""
        found: dict[str, tuple[Part, int]] = {}
        for step in self._steps[position]:
            guards = (one for guard in step.guards if guard.holds for one in guard.conditions)
            for depth, guard in enumerate(guards):
                found |= {one[0].path: one for one in _with_those_held_before(guard, depth)}
        return found


def _with_those_held_before(condition: Part, held: int) -> Iterator[tuple[Part, int]]:
    """It and its members, each with how many conditions must have held for it to be tested."""
    yield condition, held
    for number, member in enumerate(condition.children):
        yield from _with_those_held_before(member, held + number * (condition.type == "and"))


def _asks_for_a_trigger(condition: Part) -> bool:
    texts = (node.text for node in condition.own_nodes() if node.is_template)
    return condition.type == "trigger" or any("trigger.id" in text for text in texts)
