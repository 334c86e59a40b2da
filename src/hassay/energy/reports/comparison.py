"""Two runs, scenario by scenario, and a league of several."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean, median, stdev

import numpy as np

from hassay.base.errors import CannotRun
from hassay.energy.reports.results import Row, RunResults, money_format, require_comparable

_PREDBAT_TOLERANCE = 0.01


def margin(values: list[float]) -> float | None:
    """Half the width of the 95% interval of the mean, by Student's t."""
    if len(values) < 2:
        return None
    freedom = len(values) - 1
    # With t = sqrt(freedom) tan(angle), the density is a power of the angle's cosine.
    edges = np.linspace(0, math.pi / 2, 50_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    t = math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, edges[1:]))
    return t * stdev(values) / math.sqrt(len(values))


def name_among(runs: Sequence[RunResults], run: RunResults) -> str:
    """Its planner's, unless another run has the same."""
    planners = [other.info.planner for other in runs]
    planner = run.info.planner
    return planner if planner and planners.count(planner) == 1 else run.name


@dataclass(frozen=True)
class Pair:
    id: int
    a: Row | None
    b: Row | None
    tolerance: float

    @property
    def is_scored(self) -> bool:
        return bool(self.a and self.b and not (self.a.failed or self.b.failed))

    def change(self, figure: str) -> float:
        assert self.a and self.b
        return self.b.figure(figure) - self.a.figure(figure)

    def direction(self, figure: str) -> int:
        """1 where B is worse, -1 where it is better."""
        change = round(self.change(figure), 9)
        return (change > self.tolerance) - (change < -self.tolerance)

    @property
    def is_new_failure(self) -> bool:
        return bool(self.b and self.b.failed and not (self.a and self.a.failed))

    @property
    def is_regression(self) -> bool:
        return self.is_new_failure or (self.is_scored and self.direction("metric") > 0)

    @property
    def status(self) -> str:
        if not self.a or not self.b:
            return (
                "only in A"
                if self.a
                else "FAIL (only in B)"
                if self.is_new_failure
                else "only in B"
            )
        if self.b.failed:
            return "FAIL (both)" if self.a.failed else "FAIL (new in B)"
        if self.a.failed:
            return "FAIL (A only)"
        verdict = ("better", "", "worse")[self.direction("metric") + 1]
        moved = " (end_record changed)" if self.a.end_record != self.b.end_record else ""
        return (verdict + moved).strip()


class Comparison:
    def __init__(
        self,
        a: RunResults,
        b: RunResults,
        tolerance: float | None = None,
        only: Collection[int] | None = None,
    ) -> None:
        """`only` has the scenarios whose figures count. A failure counts in any."""
        require_comparable(a, b)
        self.a, self.b, self.tolerance = a, b, tolerance
        self.money = _money_format([a, b])
        self.pairs = []
        for number in sorted(a.rows.keys() | b.rows.keys()):
            one, other = a.rows.get(number), b.rows.get(number)
            usual = (one and one.tolerance) or _PREDBAT_TOLERANCE
            self.pairs.append(Pair(number, one, other, usual if tolerance is None else tolerance))
        self.scored = [p for p in self.pairs if p.is_scored and (only is None or p.id in only)]
        self.new_failures = [pair for pair in self.pairs if pair.is_new_failure]
        self.missing = [pair for pair in self.pairs if not pair.b]

    def changes(self, figure: str) -> list[float]:
        return [pair.change(figure) for pair in self.scored]

    def figures(self, figure: str) -> list[list[float]]:
        """A's and B's."""
        return [[run.rows[p.id].figure(figure) for p in self.scored] for run in (self.a, self.b)]

    @property
    def regressions(self) -> list[Pair]:
        """The worst first."""
        return self.new_failures + self.worse

    @cached_property
    def worse(self) -> list[Pair]:
        """The worst first."""
        pairs = (pair for pair in self.scored if pair.direction("metric") > 0)
        return sorted(pairs, key=lambda pair: -pair.change("metric"))

    @property
    def shortfall(self) -> str | None:
        """A scenario that B left out was not checked, and neither was a run of failures."""
        if self.worse or self.new_failures:
            return "is worse than"
        return "was not checked against all of" if self.missing or not self.scored else None


@dataclass(frozen=True)
class LeagueRow:
    name: str
    failed: int
    metric: float | None = None
    behind: float | None = None  # the leader, on average
    behind_margin: float | None = None
    regret: float | None = None
    score: float | None = None
    forecast_score: float | None = None
    runtime_mean: float | None = None
    runtime_median: float | None = None


class League:
    """Figures are over the scenarios that every planner solved, so they rank like with like."""

    def __init__(self, runs: list[RunResults], tolerance: float | None = None) -> None:
        for one, other in combinations(runs, 2):
            require_comparable(one, other)
        self.runs, self._tolerance = runs, tolerance
        self.money = _money_format(runs)
        solved = [{row.id for row in run.rows.values() if not row.failed} for run in runs]
        self.total = len({number for run in runs for number in run.rows})
        self.ids = sorted(set.intersection(*filter(None, solved))) if any(solved) else []
        if not self.ids:
            raise CannotRun("no scenario was solved in all of these results")
        self.ranked = sorted(
            (run for run, ids in zip(runs, solved, strict=True) if ids),
            key=lambda run: fmean(self.figures(run, "metric")),
        )
        self.standings = [self._standing(run) for run in self.ranked] + [
            LeagueRow(self.name(run), len(run.rows)) for run in runs if run not in self.ranked
        ]

    def name(self, run: RunResults) -> str:
        return name_among(self.runs, run)

    def duel(self, run: RunResults) -> Comparison:
        """Between the leader and this one."""
        return Comparison(self.ranked[0], run, self._tolerance, set(self.ids))

    def figures(self, run: RunResults, name: str) -> list[float]:
        """Empty where the file lacks the figure, as Predbat's lack the bound."""
        values = [getattr(run.rows[number], name) for number in self.ids]
        return [] if None in values else values

    @cached_property
    def bounds(self) -> list[float]:
        """The best that any of the runs proved, since a time limit can leave one lower."""
        known = filter(None, (self.figures(run, "bound") for run in self.ranked))
        return [max(bounds) for bounds in zip(*known, strict=True)]

    def _standing(self, run: RunResults) -> LeagueRow:
        metrics = self.figures(run, "metric")
        behind = np.subtract(metrics, self.figures(self.ranked[0], "metric")).tolist()
        regret = score = forecast_score = None
        if self.bounds:
            regret = max(0.0, fmean(metrics) - fmean(self.bounds))
            gain = math.fsum(self.figures(run, "metric_none")) - math.fsum(self.bounds)
            score = 1 - regret * len(metrics) / gain if gain > 1e-6 else None
        if gain := math.fsum(self.figures(run, "gain_forecast")):
            forecast_score = 1 - math.fsum(self.figures(run, "regret_forecast")) / gain
        runtimes = self.figures(run, "runtime_s")
        return LeagueRow(
            name=self.name(run),
            failed=sum(row.failed for row in run.rows.values()),
            metric=fmean(metrics),
            behind=fmean(behind),
            behind_margin=margin(behind),
            regret=regret,
            score=score,
            forecast_score=forecast_score,
            runtime_mean=fmean(runtimes),
            runtime_median=median(runtimes),
        )


def _money_format(runs: list[RunResults]) -> str:
    return money_format(row.tolerance for run in runs for row in run.rows.values())
