"""Whether a problem of one version is one that the other has too."""

import re
from collections.abc import Iterator

from hassay.findings.baseline import entry_for, not_accepted
from hassay.findings.filters import finding_of
from hassay.findings.identity import Owners
from hassay.project.project import Project
from hassay.rules.registry import built_in_rules
from hassay.source.problems import Problem

Seen = tuple[str, Problem]  # with the id of its rule
Noticed = Iterator[Seen]

# How the log names the entity whose template raised.
ENTITY_ERROR = re.compile(r"in entity '([\w.]+)'|template for (\w+\.\w+)")


def not_in_base(base: Project, old: list[Seen], head: Project, new: list[Seen]) -> Noticed:
    """The base's problems excuse the head's, as the entries of a baseline would."""
    rules = built_in_rules()
    known = [entry_for(finding_of(base, rules[name], problem)) for name, problem in old]
    seen = {finding_of(head, rules[name], problem): (name, problem) for name, problem in new}
    yield from map(
        seen.__getitem__, not_accepted(list(seen), known, Owners.of_project(head).exists)
    )


def kind_of(error: tuple[str, str]) -> tuple[str, str]:
    """An error is the same one whatever number it quotes."""
    return error[0], re.sub(r"[\d.]+", "0", error[1])
