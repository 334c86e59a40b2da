"""How many small changes `hassay diff` shows, and how many rewordings it takes for changes.

    python benchmarks/diff_recall.py [--changes 200] [--rewordings 50] [--seed 0] HOME...

Each miss is printed, to be read: some changes alter no behaviour. It comes with the reason for
which the report lists it as skipped. One with no reason was called the same.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from edits import Edit, changes, edited, rewordings

from hassay.client.engines import Engines
from hassay.client.pool import Pool
from hassay.diff.run import Options, compare
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.report.model import Report

VERSION = "2026.12.2"
_AT_ONCE = 12  # unrelated edits that share one loading of the home


class Verdict(NamedTuple):
    edit: Edit
    is_shown: bool
    remarks: list[str]


def sample(edits: Iterable[Edit], number: int, chance: Random) -> list[Edit]:
    """Kind by kind in turn, so that each has a like share."""
    by_kind = defaultdict(list)
    for edit in edits:
        by_kind[edit.kind].append(edit)
    ranked = [
        (turn, chance.random(), edit)
        for alike in by_kind.values()
        for turn, edit in enumerate(chance.sample(alike, len(alike)))
    ]
    return [edit for *_, edit in sorted(ranked, key=lambda entry: entry[:2])[:number]]


def judge(project: Project, edits: list[Edit], pool: Pool) -> Iterator[Verdict]:
    for batch in _batches(project, edits):
        with Engines(project, pool) as old, old.beside(edited(project, batch)) as new:
            report = compare(old, new, Options(is_thorough=False))
        yield from (_verdict(project, edit, report, len(batch) == 1) for edit in batch)


def _verdict(project: Project, edit: Edit, report: Report, is_alone: bool) -> Verdict:
    graph, owner = project.graph, edit.owner
    callers = [r for r in project.routines if owner in graph.scripts_called_by(r)]
    routines = [owner, *callers] if isinstance(owner, Routine) else []
    names = {routine.name for routine in routines} or {str(owner)}
    shown = [
        f"{effect.name}: {effect.sentence}"
        for effect in report.effects
        if is_alone
        or effect.name.removesuffix(", reworded") in names
        or any(one.source in names for one in effect.differences)
    ]
    shown += [f.message for f in report.findings if any(f'"{n}"' in f.message for n in names)]
    skipped = [skip.why for skip in report.skipped if any(f'"{n}"' in skip.what for n in names)]
    return Verdict(edit, bool(shown), shown or skipped)


def _batches(project: Project, edits: list[Edit]) -> list[list[Edit]]:
    """No edit shares one with another that could explain its difference."""
    graph = project.graph

    def reach(edit: Edit) -> set[object]:
        owner = edit.owner
        name = graph.entity_of(owner) if isinstance(owner, Routine) else owner
        users = (r for r in project.routines if name in graph.upstream(graph.named_in(r.body)))
        fed = (n for n in graph.defined if isinstance(owner, str) and name in graph.upstream([n]))
        written = graph.uses(owner) if isinstance(owner, Routine) else []
        heard = (
            other.routine
            for use in written
            if use.how == "writes"
            for other in graph.users(use.entity, "triggers")
        )
        return {owner, *users, *fed, *heard}

    batches: list[tuple[list[Edit], set[object]]] = []
    for edit in edits:
        own = reach(edit)
        fitting = (b for b in batches if len(b[0]) < _AT_ONCE and b[1].isdisjoint(own))
        if not (batch := next(fitting, None)):
            batches.append(batch := ([], set()))
        batch[0].append(edit)
        batch[1].update(own)
    return [batch for batch, _ in batches]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+", type=Path)
    parser.add_argument("--changes", type=int, default=200)
    parser.add_argument("--rewordings", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print what was shown too")
    options = parser.parse_args()
    counts: Counter[tuple[str, bool | str]] = Counter()
    with Pool() as pool:
        for index, home in enumerate(options.homes):
            project, chance = Project(home, VERSION), Random(f"{options.seed} {home.name}")
            for label, edits, total in (
                ("changes", changes(project, chance), options.changes),
                ("rewordings", rewordings(project), options.rewordings),
            ):
                share = len(range(index, total, len(options.homes)))
                for verdict in judge(project, sample(edits, share, chance), pool):
                    counts[label, verdict.is_shown] += 1
                    counts[label, "listed"] += not verdict.is_shown and bool(verdict.remarks)
                    is_wrong = verdict.is_shown != (label == "changes")
                    if is_wrong or options.verbose:
                        mark = "ok" if not is_wrong else "ALARM" if verdict.is_shown else "MISS"
                        lines = (f"{mark} {home.name} {verdict.edit}", *verdict.remarks)
                        print("\n    ".join(lines), flush=True)
            totals = (
                f"{counts[label, True]} of {counts[label, True] + counts[label, False]} {label}"
                f" ({counts[label, 'listed']} more listed as skipped)"
                for label in ("changes", "rewordings")
            )
            print(f"With {home.name}, a difference for {' and '.join(totals)}", flush=True)


if __name__ == "__main__":
    main()
