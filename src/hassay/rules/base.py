"""What a rule is."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hassay.findings.model import Impact
from hassay.project.project import Project
from hassay.source.problems import Problem, Severity, Skip

TIERS = {0: "static", 1: "validation", 2: "structure", 3: "references", 4: "boot"}
# The rules of `stress`, `replay` and `upgrade` are numbered on from the tiers of `check`.
STRESS, REPLAY, UPGRADE = 5, 6, 7
GROUPS = {**TIERS, STRESS: "stress", REPLAY: "replay", UPGRADE: "upgrade"}
ENGINE_TIERS = frozenset({1, 4})

Check = Callable[[Project], Iterable[Problem | Skip]]


@dataclass(frozen=True)
class Rule:
    """A rule with no `check` is one that the loader or the engine reports under this id."""

    id: str
    tier: int
    severity: Severity = "error"
    check: Check | None = None
    page: str = ""
    impact: Impact = "behaviour"

    @property
    def needs_engine(self) -> bool:
        return self.tier in ENGINE_TIERS

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]


def rule(
    id: str, *, tier: int, severity: Severity = "error", impact: Impact = "behaviour"
) -> Callable[[Check], Rule]:
    """Makes a rule of a function. Its docstring, or else its module's, is the rule's page."""
    if tier not in TIERS or severity not in ("error", "warning", "note"):
        raise ValueError("a rule's tier is 0 to 4, and its severity error, warning or note")
    return lambda check: Rule(id, tier, severity, check, inspect.getdoc(check) or "", impact)
