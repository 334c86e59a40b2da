"""Tiers 1 and 4: what the engine observes, as located problems."""

from collections.abc import Collection, Iterator

from hassay.base.errors import CannotRun
from hassay.client.engines import Engine, Engines
from hassay.client.process import RequestRefused
from hassay.protocol import Observed
from hassay.source.problems import Problem, Skip

BOOT_SECONDS = 600

Results = Iterator[tuple[str, Problem | Skip]]


def observe(engines: Engines, tiers: Collection[int]) -> Results:
    """Each problem or skip, with the id of its rule."""
    with engines.take() as engine:
        if 1 in tiers:
            yield from _located(engines, engine.validate(), "invalid-config")
        if 4 in tiers:
            yield from _boot(engines, engine)


def _boot(engines: Engines, engine: Engine) -> Results:
    try:
        with engine.open(inspect=True) as home:
            home.wait(BOOT_SECONDS)
            observed = home.inspection()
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
        problem = Problem(
            engines.node(seen["node"]),
            seen["message"],
            seen["hint"],
            seen.get("severity"),
            seen.get("subject"),
            tuple(map(engines.node, seen.get("explained_by", [seen["node"]]))),
        )
        yield seen["rule"], problem
    for what, why in observed["skipped"]:
        yield skipping_rule, Skip(what, why)
