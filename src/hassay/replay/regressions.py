"""What is wrong with the head and was not with the base, and what the history did not reach."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from hassay.check.engine_tiers import observe
from hassay.credentials import mask_credentials
from hassay.project.logic import Routine
from hassay.project.problems import Problem, Skip
from hassay.replay.changes import identity
from hassay.replay.side import Side, kind_of
from hassay.rules.base import ENGINE_TIERS
from hassay.runtime.process import Refused
from hassay.wording import count

Noticed = Iterator[tuple[str, Problem]]
_PROSE = ("alias", "description", "id", "note")


def at_start_up(base: Side, head: Side) -> Noticed:
    """What no longer validates or loads, new repair issues, and entities lost to an upgrade."""
    with ThreadPoolExecutor(2) as pool:
        (old, had), (new, has) = pool.map(_start_up, (base, head))
    known = Counter((rule, problem.message) for rule, problem in old)
    for rule, problem in new:
        known[rule, problem.message] -= 1
        if known[rule, problem.message] < 0:
            yield rule, problem
    versions = base.project.ha_version, head.project.ha_version
    for name in sorted(had - has) if versions[0] != versions[1] else ():
        definition = head.wiring.defined.get(name)
        if definition or name not in base.wiring.defined:  # else it was deleted on purpose
            node = definition.heading if definition else head.project.configuration.root
            message = f"{name} exists on Home Assistant {versions[0]} and not on {versions[1]}"
            yield "vanished-entity", Problem(node, message, "see the release notes")


def _start_up(side: Side) -> tuple[list[tuple[str, Problem]], set[str]]:
    seen = [(r, p) for r, p in observe(side.engines, ENGINE_TIERS) if isinstance(p, Problem)]
    try:
        with side.engines.take() as engine, engine.open() as home:
            states = home.states()
    except Refused:  # which `observe` has reported
        states = {}
    return seen, {n for n, state in states.items() if not state["attributes"].get("restored")}


def new_errors(base: Side, head: Side) -> Noticed:
    # An automation that is only renamed keeps its old errors.
    names = {identity(r): f'{r.domain} "{r.name}"' for r in head.project.routines}
    renamed = {f'{r.domain} "{r.name}"': names.get(identity(r)) for r in base.project.routines}
    known = {kind_of((renamed.get(who) or who, text)) for who, text in base.errors}
    for (who, text), (node, times) in head.errors.items():
        if kind_of((who, text)) not in known:
            often = f" {count(times, 'time')}" if " " in who and times > 1 else ""
            message = mask_credentials(f"{who} raised{often}: {text}")
            yield "new-error", Problem(node, message, "give a default, or guard the step")


def unexercised(base: Side, head: Side, covered: set[tuple[int, str]]) -> Iterator[Skip]:
    old = {identity(r): r for r in base.project.routines if r.domain in ("automation", "script")}
    for position, routine in enumerate(head.project.routines):
        before = old.pop(identity(routine), None)
        if routine.domain not in ("automation", "script"):
            continue
        if before and _logic(before) == _logic(routine):
            continue
        what = f'"{routine.name}" at {routine.heading.location}'
        if not head.runs[routine] and not (before and base.runs[before]):
            yield Skip(
                what, f"it {'has changed' if before else 'is new'}, and the history never ran it"
            )
            continue
        steps = [part.node.plain() for part in before.walk()] if before else []
        for part in routine.walk():
            is_new = part.role == "action" and not part.children and part.node.plain() not in steps
            if is_new and (position, part.path) not in covered:
                yield Skip(
                    what, f"the history never reached its changed step at {part.node.location}"
                )
                break
    for routine in old.values():
        if not base.runs[routine]:
            yield Skip(f'"{routine.name}"', "it is removed, and the history never ran it")


def _logic(routine: Routine) -> Any:
    return {key: value.plain() for key, value in routine.body.items() if key not in _PROSE}
