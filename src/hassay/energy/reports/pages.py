"""The pages of `bench compare`: two runs side by side, or a league of more."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import quote

from hassay.base.wording import lasting
from hassay.energy.reports import charts, tables
from hassay.energy.reports.comparison import Comparison, League, Pair, margin, name_among
from hassay.energy.reports.plan_files import find_plan_page
from hassay.energy.reports.results import RunResults, money_unit
from hassay.energy.reports.verdict import league_verdict, verdict_on
from hassay.privacy.masking import mask, mask_report
from hassay.report.page.shell import render

_TEMPLATES = Path(__file__).with_name("templates")
_COLOURS = ("amber", "blue")
_WORST = 5


class Side(NamedTuple):
    """One run's part in a scenario."""

    name: str
    outcome: str
    link: str  # to its page of steps, if there is one
    lacks_plan: bool


class Case(NamedTuple):
    """A scenario that one run did badly in."""

    anchor: str
    number: int
    gist: str
    sides: list[Side]
    panels: list[charts.Panel]
    period: str


def comparison_page(comparison: Comparison, folder: Path) -> str:
    """`folder` is where the page will be, for its links."""
    a, b = runs = comparison.a, comparison.b
    titles = [mask(name_among(runs, run)) for run in runs]
    verdict = verdict_on(comparison, ("A", "B"))
    mirrored = Comparison(b, a, comparison.tolerance)
    worst = {
        name: [_case(one, pair, names, colours, folder) for pair in one.regressions[:_WORST]]
        for name, one, names, colours in (
            ("B", comparison, ("A", "B"), _COLOURS),
            ("A", mirrored, ("B", "A"), _COLOURS[::-1]),
        )
    }
    return render(
        _TEMPLATES / "comparison.html.jinja",
        verdict=verdict,
        winner=verdict.winner and titles[runs.index(verdict.winner)],
        runs=[
            (side, title, mask(run.name), run.info.timestamp)
            for side, title, run in zip("AB", titles, runs, strict=True)
        ],
        comparison=comparison,
        unit=_unit(list(runs)),
        summary=list(_summary(comparison)),
        changes=comparison.scored and charts.changes_panel(comparison.changes("metric")),
        worst=worst,
        anchors={case.number: case.anchor for cases in worst.values() for case in cases},
        not_modelled=sorted({*a.not_modelled, *b.not_modelled}),
        pair_cells=lambda pair: tables.pair_cells(pair, comparison.money),
    )


def league_page(league: League, folder: Path) -> str:
    leader, *others = league.ranked
    cases = []
    for place, run in enumerate(others, 2):
        duel, names = league.duel(run), (mask(league.name(leader)), mask(league.name(run)))
        for pair in duel.regressions[:1]:
            case = _case(duel, pair, names, _COLOURS, folder)
            cases.append(case._replace(anchor=f"{case.anchor}_{place}"))
    metrics = [league.figures(run, "metric") for run in league.ranked]
    floors = league.bounds or list(map(min, zip(*metrics, strict=True)))
    spreads, marks = charts.spreads(
        [
            (mask(league.name(run)), [m - floor for m, floor in zip(own, floors, strict=True)])
            for run, own in zip(league.ranked, metrics, strict=True)
        ]
    )
    verdict = league_verdict(league)
    return render(
        _TEMPLATES / "league.html.jinja",
        verdict=verdict._replace(headline=mask(verdict.headline), reason=mask(verdict.reason)),
        league=league,
        title=tables.league_title(league),
        unit=_unit(league.runs),
        headings=tables.LEAGUE_HEADINGS,
        rows=mask_report(tables.league_cells(league, league.money)),
        spreads=spreads,
        marks=marks,
        cases=cases,
        not_modelled=sorted({name for run in league.runs for name in run.not_modelled}),
    )


def _unit(runs: list[RunResults]) -> str:
    known = (row.prices_in_cents for run in runs for row in run.rows.values() if not row.failed)
    return money_unit([in_cents for in_cents in known if in_cents is not None])


def _summary(comparison: Comparison) -> Iterator[list[str]]:
    """What each measures, A's and B's, then B less A."""
    if not comparison.scored:
        return
    for label, figure, spec in (
        ("Mean metric", "metric", comparison.money),
        ("Mean cost", "cost", comparison.money),
        ("Mean seconds to plan", "runtime_s", "z.3f"),
    ):
        changes = comparison.changes(figure)
        half = margin(changes)
        yield [
            label,
            *(f"{fmean(values):{spec}}" for values in comparison.figures(figure)),
            f"{fmean(changes):+{spec}}" + (f" ± {half:{spec}}" if half else ""),
        ]
    one, other = map(median, comparison.figures("runtime_s"))
    yield ["Median seconds", f"{one:.3f}", f"{other:.3f}", f"{other - one:+z.3f}"]


def _case(
    comparison: Comparison,
    pair: Pair,
    names: tuple[str, str],
    colours: tuple[str, ...],
    folder: Path,
) -> Case:
    """One in which the second run is the worse."""
    sides, plans, money = [], [], comparison.money
    for name, colour, run in zip(names, colours, (comparison.a, comparison.b), strict=True):
        if (row := run.rows.get(pair.id)) is None:
            continue
        if row.failed:
            sides.append(Side(name, mask(f"failed: {row.error or 'no reason given'}"), "", False))
            continue
        outcome = f"metric {row.metric:{money}}, cost {row.cost:{money}}"
        page = find_plan_page(run, row)
        link = quote(Path(os.path.relpath(page, folder)).as_posix()) if page else ""
        sides.append(Side(name, outcome, link, not (row.plan_series or page)))
        plans += [(name, colour, row.plan_series)] if row.plan_series else []
    gist = f"is worse by {pair.change('metric'):{money}}" if pair.is_scored else "failed"
    period = ""
    if plans:
        plan = plans[0][2]
        period = f"{lasting(plan.minutes * 60)} from {plan.start:%d %b %Y, %H:%M}"
    panels = charts.rival_panels(plans) if plans else []
    return Case(f"plan_scenario{pair.id}", pair.id, f"{names[1]} {gist}", sides, panels, period)
