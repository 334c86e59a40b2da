"""Where a scenario's plan page is kept: beside the results, and never over another planner's."""

import re
from contextlib import suppress
from html import unescape
from pathlib import Path

from hassay.base.cache import digest
from hassay.energy.output import writing_output
from hassay.energy.reports.results import Row, RunResults

_HEAD_CHARACTERS = 30_000


def write_plan_page(folder: Path, scenario_id: int, planner: str, page: str) -> Path:
    """The first planner to draw a scenario has the plain name, and the rest add their own."""
    plain, own = _paths(folder, scenario_id, planner)
    head = _head(plain)
    path = plain if head is None or _title(scenario_id, planner) in head else own
    with writing_output(path) as file:
        file.write(page)
    return path


def find_plan_page(run: RunResults, row: Row) -> Path | None:
    """One that shows this very result. A later run of the same planner replaces the page."""
    planner = run.info.planner or ""
    for path in _paths(Path(run.name).parent, row.id, planner):
        head = _head(path) or ""
        if _title(row.id, planner) in head and re.search(rf'[">]{row.metric:z.4f}["<]', head):
            return path
    return None


def planner_slug(planner: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", planner.lower()).strip("-")[:40]
    return plain if plain == planner else f"{plain}-{digest(planner)[:6]}"


def _paths(folder: Path, scenario_id: int, planner: str) -> list[Path]:
    ends = ("", f"_{planner_slug(planner)}")
    return [folder / f"plan_scenario{scenario_id}{end}.html" for end in ends]


def _title(scenario_id: int, planner: str) -> str:
    return f"<title>Scenario {scenario_id}: {planner}</title>"


def _head(path: Path) -> str | None:
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return unescape(file.read(_HEAD_CHARACTERS))
    return None
