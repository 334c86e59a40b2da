"""The private values that a repository's own files spell out."""

from collections.abc import Iterator

from hassay.logic.routines import Routine
from hassay.privacy.documents import ordinary_words_in, private_values_in, private_values_in_text
from hassay.privacy.masking import remember_ordinary
from hassay.privacy.values import Known
from hassay.source.configuration import Configuration
from hassay.source.nodes import Node
from hassay.source.problems import Problem
from hassay.source.sources import Sources


def private_values(
    sources: Sources, configuration: Configuration, routines: list[Routine], others: list[Node]
) -> list[Known]:
    """Also notes the words that are in ordinary use, which a short secret may equal by chance."""
    found = list(_found(sources, configuration, routines, others))
    remember_ordinary(ordinary_words_in(configuration.root, {known.value for known in found}))
    return found


def _found(
    sources: Sources, configuration: Configuration, routines: list[Routine], others: list[Node]
) -> Iterator[Known]:
    expanded = (routine.body for routine in routines if routine.body is not routine.source)
    yield from private_values_in([configuration.root, *expanded, *others])
    # Findings quote these files, though some of what they hold is in no node.
    rules = ("yaml-syntax", "duplicate-key", "ignored-file")
    faults = (p for rule in rules for p in sources.problems.get(rule, ()))
    for name in {fault.location.file for fault in faults if isinstance(fault, Problem)}:
        yield from private_values_in_text(sources.texts.get(name, ""))
