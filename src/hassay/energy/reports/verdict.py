"""Which planner wins, where the results show one."""

from statistics import fmean
from typing import NamedTuple

from hassay.base.wording import count, some
from hassay.energy.reports.comparison import Comparison, League, margin
from hassay.energy.reports.results import RunResults


class Verdict(NamedTuple):
    winner: RunResults | None
    headline: str
    reason: str


def verdict_on(comparison: Comparison, names: tuple[str, str]) -> Verdict:
    """A planner wins by a clear lead in metric or by failing less, if it loses by neither."""
    runs, (a, b) = (comparison.a, comparison.b), names
    # For each side, the scenarios that it failed and the other solved.
    both = [(pair.a, pair.b) for pair in comparison.pairs if pair.a and pair.b]
    fails = [sum(rows[n].failed and not rows[1 - n].failed for rows in both) for n in (0, 1)]
    leader, reason = _by_metric(comparison, a, b)
    for side in (0, 1):
        if fails[side]:
            what = count(fails[side], "scenario")
            reason += f" {names[side]} fails {what} that {names[1 - side]} solves."
    if leader is None and bool(fails[0]) != bool(fails[1]):
        leader = 1 if fails[0] else 0
    if leader is None or fails[leader] > fails[1 - leader]:
        is_same = not any(fails) and not any(p.direction("metric") for p in comparison.scored)
        return Verdict(None, "No winner" if is_same else "No clear winner", reason)
    return Verdict(runs[leader], f"{names[leader]} wins", reason)


def league_verdict(league: League) -> Verdict:
    """The leader must beat each of the others."""
    leader, *others = league.ranked
    name = league.name(leader)
    against = {
        league.name(run): verdict_on(league.duel(run), (name, league.name(run))) for run in others
    }
    if level := [other for other, verdict in against.items() if verdict.winner is not leader]:
        reason = f"{name} has the lowest mean metric, and does not clearly beat {some(level)}."
        return Verdict(None, "No clear winner", f"{reason} {against[level[0]].reason}")
    reason = next(iter(against.values())).reason if others else "No other solved any scenario."
    return Verdict(leader, f"{name} wins", reason)


def _by_metric(comparison: Comparison, a: str, b: str) -> tuple[int | None, str]:
    if not (scored := comparison.scored):
        return None, "No scenario was solved by both."
    changes, compared = comparison.changes("metric"), count(len(scored), "scenario")
    directions = [pair.direction("metric") for pair in scored]
    if not any(directions):
        return None, f"{a} and {b} have the same metric in {'all ' * (len(scored) > 1)}{compared}."
    mean, half, money = fmean(changes), margin(changes), comparison.money
    side = int(mean < 0)
    ahead, behind = (b, a) if side else (a, b)
    lead = f"{ahead}'s metric is {abs(mean):{money}} lower than {behind}'s"
    if half is None:
        return side, f"{lead} in the one scenario compared, which says little about others."
    better, worse = (directions.count(sign * (-1 if side else 1)) for sign in (1, -1))
    reason = f"{lead} on average, give or take {half:{money}}"
    reason += "." if abs(mean) > half else ", which could be chance."
    reason += f" It is better in {better:,} of {compared}, and worse in {worse or 'none'}."
    return (side if abs(mean) > half else None), reason
