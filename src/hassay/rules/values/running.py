"""Runs a rule that holds each routine or template against what the home's entities can be."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps

from hassay.project.project import Project
from hassay.rules.analysis.running import in_owners
from hassay.rules.analysis.sites import Owner
from hassay.rules.values.possible import Possible, possible_in
from hassay.source.problems import Problem


def against_the_home(
    check: Callable[[Possible, Owner], Iterable[Problem]],
) -> Callable[[Project], Iterator[Problem]]:
    @wraps(check)
    def of_project(project: Project) -> Iterator[Problem]:
        possible = possible_in(project)
        return in_owners(project, check.__module__, partial(check, possible), possible.digest)

    return of_project
