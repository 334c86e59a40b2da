"""A comparison or a league, in each format of `bench compare`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from hassay.energy.reports import pages, tables
from hassay.energy.reports.comparison import Comparison, League, Pair, margin
from hassay.energy.reports.verdict import Verdict, league_verdict, verdict_on
from hassay.privacy.masking import mask, mask_data

_FIGURES = ("metric", "cost", "runtime_s")


def render(compared: Comparison | League, format_name: str, folder: Path) -> str:
    """Masked. A page's links are from `folder`."""
    if isinstance(compared, League):
        if format_name == "html":
            return pages.league_page(compared, folder)
        lines, whole = tables.league_lines(compared), partial(_league_object, compared)
    else:
        if format_name == "html":
            return pages.comparison_page(compared, folder)
        lines, whole = tables.comparison_lines(compared), partial(_comparison_object, compared)
    if format_name == "json":
        return json.dumps(mask_data(whole()), indent=2)
    return mask("\n".join(lines))


def _comparison_object(comparison: Comparison) -> dict[str, Any]:
    changes = {figure: comparison.changes(figure) for figure in _FIGURES if comparison.scored}
    return {
        **_verdict(verdict_on(comparison, ("A", "B"))),
        "a": comparison.a.name,
        "b": comparison.b.name,
        "changes": {
            name: {"mean": fmean(of), "margin": margin(of)} for name, of in changes.items()
        },
        "regressions": [pair.id for pair in comparison.regressions],
        "scenarios": list(map(_scenario, comparison.pairs)),
    }


def _league_object(league: League) -> dict[str, Any]:
    return {
        **_verdict(league_verdict(league)),
        "compared": league.ids,
        "league": list(map(asdict, league.standings)),
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    winner = verdict.winner and verdict.winner.name
    return {"winner": winner, "verdict": f"{verdict.headline}. {verdict.reason}"}


def _scenario(pair: Pair) -> dict[str, Any]:
    kept = {*_FIGURES, "failed", "error"}
    a, b = (row and row.model_dump(include=kept) for row in (pair.a, pair.b))
    return {"id": pair.id, "status": pair.status or "same", "a": a, "b": b}
