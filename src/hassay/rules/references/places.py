"""Shared by the rules about devices, areas, floors and labels."""

from collections.abc import Iterator

from hassay.base.wording import count, did_you_mean, some
from hassay.logic.places import folded
from hassay.project.project import Project
from hassay.source.problems import Problem, Skip


def missing_places(project: Project, kind: str) -> Iterator[Problem | Skip]:
    references = project.references.of(kind)
    known = project.inventory.places(kind)
    if known is None:
        if names := {reference.name for reference in references}:
            yield Skip(count(len(names), kind), f"no snapshot of the home's {kind}s")
        return
    id_by_name = {folded(name): place_id for place_id, name in known.items()}
    for reference in references:
        named = id_by_name.get(folded(reference.name))
        if reference.name in known or (named and reference.by_name and kind != "device"):
            continue
        if named:
            hint = f"that is its name; use its id, {named}"
        elif kind == "device":
            hint = "a device gets a new id when it is paired again; pick it afresh"
        else:
            others = f"use one of {some(sorted(known))}" if known else "refresh the snapshot"
            hint = did_you_mean(reference.name, known) or others
        yield Problem(
            reference.node,
            f"the {kind} {reference.name} does not exist",
            hint,
            severity=None if reference.certain else "warning",
            subject=reference.name,
            cause=reference.name,
        )
