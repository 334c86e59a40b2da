"""Tiers 1 and 4: what the engine observes, as located problems."""

from collections.abc import Collection, Iterator

from hassay.project.problems import Problem, Skip
from hassay.project.project import Project
from hassay.protocol import Observed
from hassay.runtime.engine import Engine


def observe(project: Project, tiers: Collection[int]) -> Iterator[tuple[str, Problem | Skip]]:
    """Each problem or skip, with the id of its rule."""
    with Engine(project) as engine:
        if 1 in tiers:
            yield from _located(engine, engine.validate(), "invalid-config")


def _located(
    engine: Engine, observed: Observed, skipping_rule: str
) -> Iterator[tuple[str, Problem | Skip]]:
    for seen in observed["problems"]:
        problem = Problem(
            engine.node(seen["node"]),
            seen["message"],
            seen["hint"],
            seen.get("severity"),
            seen.get("subject"),
            tuple(map(engine.node, seen.get("explained_by", [seen["node"]]))),
        )
        yield seen["rule"], problem
    for what, why in observed["skipped"]:
        yield skipping_rule, Skip(what, why)
