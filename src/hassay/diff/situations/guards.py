"""All that must be so for a run to come to a part."""

from hassay.logic.parts import Part, Precondition
from hassay.logic.steps import Choose, Stop
from hassay.trials.routes import steps_before


def guards_of(part: Part) -> list[Precondition]:
    """Its own, and that no earlier choice stops the run. They are in the order of their testing."""
    found = [guard for guard in part.guards if guard.conditions]
    for step in (step for step in steps_before(part) if isinstance(step, Choose)):
        stopping = (b for b in step.branches if any(isinstance(s, Stop) for s in b.steps))
        found += [Precondition(b.conditions, False, True) for b in stopping if b.conditions]
    order = {one: number for number, one in enumerate(_all_around(part))}
    return sorted(found, key=lambda guard: order.get(guard.conditions[0], -1))


def _all_around(part: Part) -> list[Part]:
    """Every part of the sequence that holds it, at any depth."""
    if part.parent:
        return _all_around(part.parent)
    return [inner for one in (part.branch.parts if part.branch else ()) for inner in one.walk()]
