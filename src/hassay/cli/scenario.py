"""`hassay scenario`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from hassay.cli import common
from hassay.errors import CannotRun

_F = TypeVar("_F", bound=Callable[..., Any])

update_option = click.option(
    "--snapshot-update", is_flag=True, help="Store the outputs that scenarios now give."
)


def subject_options(command: _F) -> _F:
    integration = click.option(
        "--integration",
        metavar="DIR",
        help="A custom integration's folder, or the domain of one of Home Assistant's own.",
    )
    adapter = click.option(
        "--adapter",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A Python file that maps config.json and picks outputs.",
    )
    return integration(adapter(common.version_option(command)))


@click.group()
def scenario() -> None:
    """Run and capture scenario tests."""


@scenario.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("-k", "select", metavar="TEXT", help="Only the scenarios whose path holds TEXT.")
@subject_options
@update_option
@common.format_option
@common.strict_option
def run(**options: Any) -> None:
    """Run scenario folders, or folders of them. PATH defaults to tests."""
    sys.exit(run_and_print(**options))


def run_and_print(
    paths: tuple[Path, ...],
    select: str | None,
    ha_version: str | None,
    snapshot_update: bool,
    format_name: str,
    strict: bool,
    integration: str | None = None,
    adapter: Path | None = None,
) -> int:
    from hassay.report.model import Report
    from hassay.scenarios.run import Writes, add_to_report, run_all
    from hassay.scenarios.subjects import Subjects

    report, results = Report(strict=strict), []
    paths = paths or (Path("tests" if Path("tests").is_dir() else "."),)
    try:
        for path in paths:
            if not path.exists():
                raise CannotRun(f"{path}: there is no such folder")
        with Subjects(integration, ha_version, adapter) as subjects:
            subjects.named()
            results = run_all(paths, Path.cwd(), subjects, Writes.asked(snapshot_update), select)
        if not results:
            where = ", ".join(map(str, paths))
            raise CannotRun(
                f"nothing to run: no scenario in {where}" + f" matches {select}" * bool(select)
            )
        add_to_report(report, results)
    except CannotRun as error:
        report.error = str(error)
    status = common.print_report(report, Path(), format_name)
    failed = [result for result in results if result.failure]
    return 2 if failed and not any(result.could_run for result in failed) else status
