"""Which automations a fault in a blueprint bears on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.source.nodes import Location
from hassay.source.problems import Problem


def blueprint_users(project: Project, problem: Problem) -> list[Routine]:
    """None, if it lies in no blueprint. One user's inputs may switch off what another's break."""
    users = _by_file(project).get(problem.location.file, [])
    seen_in = {node.location for node in problem.seen_in}
    shown = [user for user in users if user.heading.location in seen_in]
    return shown or [u for u in users if problem.location not in _switched_off(u.parts)] or users


def _switched_off(parts: Iterable[Part]) -> Iterator[Location]:
    for part in parts:
        if part.is_live:
            yield from _switched_off(part.children)
        else:
            yield from (node.location for node in part.node.walk())


@lru_cache(maxsize=2)
def _by_file(project: Project) -> dict[str, list[Routine]]:
    users = defaultdict(list)
    for routine in project.routines:
        path = routine.source["use_blueprint"]["path"].text
        blueprint = project.configuration.blueprints.get(f"{routine.domain}/{path}")
        for file in {node.location.file for node in blueprint.walk()} if blueprint else ():
            if file != routine.heading.location.file:
                users[file].append(routine)
    return users
