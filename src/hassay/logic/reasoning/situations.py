"""Follows a run, to say what is known where each condition is tested."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from hassay.logic.conditions import GroupCondition
from hassay.logic.parts import Branch, Part
from hassay.logic.reasoning.formulas import All, Either, Formula, Not, conflict, satisfiable
from hassay.logic.reasoning.meanings import condition_formula, trigger_formula
from hassay.logic.reasoning.moment import LASTING, Moment
from hassay.logic.routines import Routine
from hassay.logic.steps import Choose, Sequence
from hassay.source.nodes import Kind, Node


class Known(NamedTuple):
    """One of these triggers fired, these conditions held, or this option was passed over."""

    why: Literal["trigger", "held", "passed over", "nature"]
    parts: list[Part]
    formula: Formula
    branch: Branch | None = None  # the option


class Situation(NamedTuple):
    condition: Part
    formula: Formula
    ruled_out_by: list[Known] | None  # None if it can hold, and empty if it never can


class Reasoning:
    """Of one routine. A run by hand has no trigger, and passes over the routine's conditions."""

    def __init__(
        self,
        routine: Routine,
        resolve: Callable[[str], str] = str,
        defaults: Iterable[Node] = (),
        is_run_by_hand: bool = False,
    ) -> None:
        self.routine = routine
        # Each condition that a run can get to. An `and` is taken as the conditions in it.
        self.situations: list[Situation] = []
        # The branches of a choice for which the earlier ones leave nothing, and why.
        self.left_nothing: dict[Branch, list[Known]] = {}
        ids = frozenset(trigger.id for trigger in routine.triggers)
        self.start = moment = Moment(resolve, frozenset(defaults), ids)
        self.fired = {trigger: trigger_formula(trigger, moment) for trigger in routine.triggers}
        known = [_nature(moment)]
        any_fired = Either(self.fired.values())
        if _has_every_trigger(routine) and satisfiable(any_fired):
            known.append(Known("trigger", list(self.fired), any_fired))
        # What is known once its own conditions have held; None if they cannot.
        self.admitted = after = self._conditions(routine.main.conditions, known, moment)
        if after is not None:
            after = [_nature(moment)] if is_run_by_hand else after
            if routine.main.may_wait:
                after, moment = _later(after, moment)
            self._steps(routine.main.steps, after, moment)
        for _, branch in routine.embedded:
            self._steps(branch.steps, *_later([], moment))

    def _conditions(
        self, conditions: list[Part], known: list[Known], moment: Moment
    ) -> list[Known] | None:
        for condition in _flat(conditions):
            formula = condition_formula(condition, moment)
            why = ruling_out(formula, known)
            self.situations.append(Situation(condition, formula, why))
            if why is not None:
                return None
            for one in condition.conditions if isinstance(condition, GroupCondition) else ():
                self._conditions([one], [_nature(moment)], moment)
            known = [*known, Known("held", [condition], formula)]
        return known

    def _steps(self, steps: list[Part], known: list[Known], moment: Moment) -> None:
        for step in (step for step in steps if step.is_live):
            if step.role == "condition":
                if (after := self._conditions([step], known, moment)) is None:
                    return
                known = after
            elif isinstance(step, Choose | Sequence):
                self._choice(step.branches, known, moment)
            else:
                for branch in step.branches:
                    self._loop_or_strand(branch, known, moment)
            if any(part.is_eventful for part in step.walk()):
                known, moment = _later(known, moment)

    def _choice(self, branches: list[Branch], known: list[Known], moment: Moment) -> None:
        exhausted: list[Known] | None = None
        for branch in branches:
            if any(part.is_switched_off for part in branch.parts[:1] + branch.conditions):
                continue
            if exhausted is not None:
                self.left_nothing[branch] = exhausted
            elif (inside := self._conditions(branch.conditions, known, moment)) is not None:
                self._steps(branch.steps, inside, moment)
                failed = Not(All(one.formula for one in inside[len(known) :]))
                passed = Known("passed over", branch.conditions, failed, branch)
                if (why := ruling_out(failed, known)) is not None:
                    exhausted = [*why, passed]
                known = [*known, passed]

    def _loop_or_strand(self, branch: Branch, known: list[Known], moment: Moment) -> None:
        """By a loop's next turn, or beside another strand, anything may have changed."""
        around, moment = _later(known, moment)
        inside = self._conditions(branch.conditions, around, moment)
        if branch.tests_afterwards:
            self._steps(branch.steps, *_later(known, moment))
        elif inside is not None:
            self._steps(branch.steps, inside, moment)


def ruling_out(formula: Formula, known: list[Known]) -> list[Known] | None:
    """None if it can hold, and empty if it cannot whatever is known."""
    positions = conflict(formula, [one.formula for one in known])
    return None if positions is None else [known[n] for n in positions if known[n].why != "nature"]


def _has_every_trigger(routine: Routine) -> bool:
    """A file that did not load, or an input that is not given, may hold others."""
    written = routine.body.first("triggers", "trigger").walk()
    return bool(routine.triggers) and not any(n.kind in (Kind.BROKEN, Kind.INPUT) for n in written)


def _nature(moment: Moment) -> Known:
    return Known("nature", [], moment.daylight)


def _later(known: list[Known], moment: Moment) -> tuple[list[Known], Moment]:
    """Only which trigger fired, and on what, is still so."""
    later = moment.later()
    lasting = (one for one in known if not LASTING.isdisjoint(one.formula.quantities))
    return [*lasting, _nature(later)], later


def _flat(conditions: Iterable[Part]) -> Iterator[Part]:
    for condition in (one for one in conditions if one.is_live):
        if condition.type == "and" and condition.children and not condition.may_be_disabled:
            yield from _flat(condition.children)
        else:
            yield condition
