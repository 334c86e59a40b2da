"""Comparisons and leagues in words and cells, for the terminal and the page alike."""

from collections.abc import Iterator
from statistics import fmean

from hassay.base.wording import aligned, count, some
from hassay.energy.reports.comparison import Comparison, League, Pair, margin
from hassay.energy.reports.results import RunResults
from hassay.energy.reports.verdict import league_verdict, verdict_on

_PAIR_HEADINGS = (
    *("ID", "metric_A", "metric_B", "met_diff", "cost_A", "cost_B", "cost_diff"),
    *("time_A", "time_B", "status"),
)
_PAIR_WIDTHS = (4, 14, 14, 12, 14, 14, 12, 10, 10, 10)
LEAGUE_HEADINGS = (
    *("Planner", "Score", "If the forecast holds", "Mean regret", "Mean metric"),
    *("Behind the leader (95% CI)", "Mean time", "Median time", "Failed"),
)
_WORST = 5


def shown(value: float | None, spec: str, unit: str = "") -> str:
    return "-" if value is None else f"{value:{spec}}{unit}"


def pair_cells(pair: Pair, money: str = "z.4f") -> list[str]:
    def both(figure: str, spec: str, unit: str = "") -> list[str]:
        rows = (row if row and not row.failed else None for row in (pair.a, pair.b))
        return [shown(row.figure(figure) if row else None, spec, unit) for row in rows]

    cells = [str(pair.id)]
    for figure in ("metric", "cost"):
        change = pair.change(figure) if pair.is_scored else None
        cells += [*both(figure, money), shown(change, f"+{money}")]
    return [*cells, *both("runtime_s", ".3f", "s"), pair.status]


def _run_line(run: RunResults) -> str:
    planner = f" {run.info.planner}" if run.info.planner else ""
    return f"{run.name} ({run.info.timestamp or 'no date'}){planner}"


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    def line(cells: list[str]) -> str:
        first, *rest = zip(cells, _PAIR_WIDTHS, strict=True)
        return first[0].rjust(first[1]) + "".join(f"  {text}".rjust(size) for text, size in rest)

    yield "Comparing results:"
    yield f"  A: {_run_line(comparison.a)}"
    yield f"  B: {_run_line(comparison.b)}"
    yield ""
    yield line(list(_PAIR_HEADINGS))
    yield (rule := "-" * sum(_PAIR_WIDTHS))
    yield from (line(pair_cells(pair)).rstrip() for pair in comparison.pairs)
    yield rule
    for title, entries in _summaries(comparison):
        yield f"\n{title}:"
        yield from (f"  {label:<13}: {value}" for label, value in entries)


def _summaries(comparison: Comparison) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    if scored := comparison.scored:
        compared = count(len(scored), "scenario")
        yield f"Metric summary ({compared} compared)", _money(comparison, "metric")
        title = "Cost summary (raw import/export, no battery value adjustment)"
        yield title, _money(comparison, "cost")
        yield "Runtime summary (optimisation wall-clock time)", _runtime(comparison)
    if worst := [
        *((pair, f"new failure: {pair.b.error}") for pair in comparison.new_failures if pair.b),
        *((pair, f"{pair.change('metric'):+.4f}") for pair in comparison.worse),
    ][:_WORST]:
        yield "Worst regressions", [(f"Scenario {pair.id}", what) for pair, what in worst]
    worse, failures = len(comparison.worse), len(comparison.new_failures)
    judged = verdict_on(comparison, ("A", "B"))
    verdict = [
        ("Winner", f"{judged.headline}. {judged.reason}"),
        ("Regressions", f"{worse + failures}  ({worse} worse, {count(failures, 'new failure')})"),
    ]
    if comparison.missing:
        verdict.append(("Not in B", some(str(pair.id) for pair in comparison.missing)))
    if ignored := sorted({*comparison.a.not_modelled, *comparison.b.not_modelled}):
        verdict.append(("Not modelled", ", ".join(ignored)))
    yield "Verdict", verdict


def _money(comparison: Comparison, figure: str) -> list[tuple[str, str]]:
    changes = comparison.changes(figure)
    mean, half = fmean(changes), margin(changes)
    directions = [pair.direction(figure) for pair in comparison.scored]
    interval = "needs two scenarios"
    if half is not None:
        reading = "B is worse" if mean > half else "B is better" if mean < -half else ""
        interval = f"{mean - half:+z.4f} to {mean + half:+z.4f}  (paired confidence interval; "
        interval += f"{reading if reading and any(directions) else 'no clear difference'})"
    return [
        ("Average diff", f"{mean:+z.4f}  (+ = B worse, - = B better)"),
        ("95% CI", interval),
        ("Min diff", f"{min(changes):+z.4f}"),
        ("Max diff", f"{max(changes):+z.4f}"),
        ("B worse", str(directions.count(1))),
        ("B better", str(directions.count(-1))),
        ("Unchanged", str(directions.count(0))),
    ]


def _runtime(comparison: Comparison) -> list[tuple[str, str]]:
    changes = comparison.changes("runtime_s")
    before = fmean(pair.a.figure("runtime_s") for pair in comparison.scored if pair.a)
    return [
        ("Average A", f"{before:.3f}s"),
        ("Average B", f"{before + fmean(changes):z.3f}s"),
        ("Average diff", f"{fmean(changes):+z.3f}s  (+ = B slower, - = B faster)"),
        ("Min diff", f"{min(changes):+z.3f}s"),
        ("Max diff", f"{max(changes):+z.3f}s"),
    ]


def league_title(league: League) -> str:
    solved = count(len(league.ids), "scenario")
    if len(league.ids) == league.total:
        return f"League table ({solved})"
    return f"League table (the {solved} of {league.total:,} that every planner solved)"


def league_cells(league: League, money: str = "z.4f") -> list[list[str]]:
    return [
        [
            standing.name,
            shown(standing.score, "z.1%"),
            shown(standing.forecast_score, "z.1%"),
            shown(standing.regret, money),
            shown(standing.metric, money),
            shown(standing.behind, money)
            + (f" ± {standing.behind_margin:{money}}" if standing.behind_margin else ""),
            shown(standing.runtime_mean, ".3f", "s"),
            shown(standing.runtime_median, ".3f", "s"),
            str(standing.failed),
        ]
        for standing in league.standings
    ]


def league_lines(league: League) -> Iterator[str]:
    heading, *lines = aligned([list(LEAGUE_HEADINGS), *league_cells(league)])
    yield f"{league_title(league)}: {league_verdict(league).headline}\n"
    yield from (heading, "-" * len(heading), *lines)
    if ignored := sorted({name for run in league.runs for name in run.not_modelled}):
        yield f"\nNot modelled: {', '.join(ignored)}"
