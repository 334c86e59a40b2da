"""Tiers 1 and 4: what the engine observes, as located problems."""

import re
from collections.abc import Callable, Collection, Iterator

from hassay.base.errors import CannotRun
from hassay.check.added_actions import reconsider
from hassay.client.engines import Engine, Engines
from hassay.client.process import RequestRefused
from hassay.findings.messages import NO_TARGET, without_python
from hassay.protocol import Observation, Observed
from hassay.source.nodes import Node
from hassay.source.problems import Problem, Skip

BOOT_SECONDS = 600
# When an integration moves to the UI, each of its options goes, and that is one thing to mend.
_OLD_OPTION = re.compile(r"(\w+): The '[^']+' option")
_SET_ASIDE = "tier 4 met an error that a stand-in may have caused, for want of a snapshot's state"
_ADD_A_TARGET = "add a target: an entity_id, device_id, area_id, floor_id or label_id"

Results = Iterator[tuple[str, Problem | Skip]]


def observe(
    engines: Engines, tiers: Collection[int], meanwhile: Callable[[], None] | None = None
) -> Results:
    """Each problem or skip, with the id of its rule. `meanwhile` runs beside tier 4's boot."""
    # Fields that only a custom integration takes. The engine's own action refuses them.
    added: set[Node] = set()
    with engines.take() as engine:
        if 1 in tiers:
            observed = engine.validate()
            added = {engines.node(one["node"]) for one in observed["problems"] if "addable" in one}
            yield from _located(engines, observed, "invalid-config")
        if 4 not in tiers:
            return
        engine.start_inspection(BOOT_SECONDS)
    if meanwhile:
        meanwhile()
    with engines.take() as engine:
        for rule, result in _boot(engines, engine):
            if not (rule == "boot-error" and isinstance(result, Problem) and _holds(result, added)):
                yield rule, result


def _holds(problem: Problem, keys: set[Node]) -> bool:
    nodes = (node for cause in problem.explained_by for node in cause.walk())
    return any(not keys.isdisjoint((node.keys or {}).values()) for node in nodes)


def _boot(engines: Engines, engine: Engine) -> Results:
    try:
        observed = engine.inspection(BOOT_SECONDS)
    except RequestRefused as refusal:
        if refusal.node is None:
            raise CannotRun(f"the engine could not boot the configuration: {refusal}") from None
        hint = "make it end, or do less"
        yield "runaway", Problem(engines.node(refusal.node), str(refusal), hint)
        yield "runaway", Skip("the rest of tier 4", "the home never settled")
        return
    yield from _located(engines, observed, "boot-error")


def _located(engines: Engines, observed: Observed, skipping_rule: str) -> Results:
    for seen in observed["problems"]:
        problem = _problem(engines, seen)
        addable = seen.get("addable")
        yield seen["rule"], reconsider(engines.project, problem, *addable) if addable else problem
    for seen in observed.get("set_aside", ()):
        problem = _problem(engines, seen)
        what = f"{problem.subject or 'an error'} at {problem.location} ({problem.message})"
        yield skipping_rule, Skip(what, _SET_ASIDE)
    for what, why in observed["skipped"]:
        yield skipping_rule, Skip(what, why)


def _problem(engines: Engines, seen: Observation) -> Problem:
    message = without_python(seen["message"])
    return Problem(
        engines.node(seen["node"]),
        message,
        _ADD_A_TARGET if NO_TARGET in message else seen["hint"],
        seen.get("severity"),
        seen.get("subject"),
        tuple(map(engines.node, seen.get("explained_by", [seen["node"]]))),
        seen_in=tuple(map(engines.node, seen.get("seen_in", ()))),
        cause=f"old options of {option[1]}" if (option := _OLD_OPTION.match(message)) else None,
    )
