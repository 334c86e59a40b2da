"""Writing a run's results, so that they never cost another run's."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hassay.base.documents import read_json
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.energy.output import writing_output
from hassay.energy.reports.plan_files import planner_slug
from hassay.energy.reports.results import FORMAT, MAX_BYTES, RunResults

Row = dict[str, Any]


def write_results(path: Path, run_info: dict[str, Any], rows: Iterable[Row]) -> None:
    with writing_output(path) as file:
        file.write(f'{{"format": {FORMAT},\n"run_info": {json.dumps(run_info, indent=2)},\n')
        file.write('"results": [')
        for position, row in enumerate(rows):
            file.write(("," if position else "") + "\n  " + json.dumps(row))
        file.write("\n]}\n")


def write_one_result(path: Path, run_info: dict[str, Any], row: Row) -> Path:
    """Among the others in the file or, if they are another run's, beside it. Gives the file."""
    rows = {row["id"]: row}
    if _holds_results(path):
        if why := _why_apart(path, run_info, row):
            own = (
                f"{path.stem}_scenario{row['id']}_{planner_slug(run_info['planner'])}{path.suffix}"
            )
            emit(Notice(f"{path} is left as it is, since {why}"))
            path = path.with_name(own)
        else:
            stored = read_json(path, str(path), MAX_BYTES)["results"]
            rows = {each["id"]: each for each in stored} | rows
    write_results(path, run_info, rows.values())
    return path


def _holds_results(path: Path) -> bool:
    """Even ones that are damaged, or in a later format."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        return b'"results"' in file.read(MAX_BYTES)
    return False


def _why_apart(path: Path, run_info: dict[str, Any], row: Row) -> str | None:
    try:
        stored = RunResults(path)
    except CannotRun:
        return "it cannot be read as results"
    info, earlier = stored.info, stored.rows.get(row["id"])
    if stored.rows.keys() == {row["id"]}:
        return None
    if info.planner != run_info["planner"]:
        return f"it holds the results of {info.planner or 'another planner'}"
    if info.template_digest != run_info["template_digest"]:
        return "its results come from another template"
    if earlier:
        is_same = earlier.scenario_digest == row["scenario_digest"]
    else:
        is_same = Path(info.scenarios_file or "").name == Path(run_info["scenarios_file"]).name
    return None if is_same else "its results come from other scenarios"
