"""How much of a home was rehearsed, and what was not."""

from collections.abc import Iterator
from itertools import groupby

from hassay.base.wording import count, some
from hassay.check.rehearsal.director import Record, steps_in
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.report.model import NotReached, Rehearsed


def extent_of(routines: list[Routine], record: Record) -> Rehearsed:
    ran = record.reached | record.assumed
    steps = [step for routine in routines for step in steps_in(routine.parts)]
    return Rehearsed(
        steps=len(steps),
        steps_rehearsed=sum(step in ran for step in steps),
        steps_assumed=sum(step in ran and step not in record.reached for step in steps),
        triggers=sum(len(routine.triggers) for routine in routines),
        triggers_fired=len(record.fired),
        entities=len(record.entities),
        not_reached=[one for routine in routines for one in _not_reached(routine, ran)],
    )


def summary_of(extent: Rehearsed) -> str:
    entities = count(extent.entities, "computed entity", "computed entities")
    if not (extent.steps or extent.triggers):
        return f"Rehearsed {entities}; there are no steps to run"
    text = (
        f"Rehearsed {extent.steps_rehearsed:,} of {count(extent.steps, 'step')} "
        f"({int(extent.share * 100)}%), {extent.triggers_fired:,} of "
        f"{count(extent.triggers, 'trigger')} and {entities}"
    )
    places = dict.fromkeys(f"{one.file}:{one.line}" for one in extent.not_reached)
    return text + (f"; no way was found to {some(places, 3)}" if places else "")


def title_of(routine: Routine) -> str:
    is_named = routine.domain in ("automation", "script")
    return f'{routine.domain} "{routine.name}"' if is_named else routine.name


def _not_reached(routine: Routine, ran: set[Part]) -> Iterator[NotReached]:
    for has_run, group in groupby(steps_in(routine.parts), ran.__contains__):
        steps = list(group)
        if not has_run:
            file, line, _ = steps[0].node.location
            yield NotReached(title_of(routine), file, line, len(steps))
