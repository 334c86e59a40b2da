"""`hassay stress`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import _saving, common

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report


@click.command()
@common.path_argument
@click.option("-k", "select", metavar="TEXT", help="Only automations whose alias or file has TEXT.")
@click.option("--seed", default=0, show_default=True, help="For the choices left to chance.")
@_saving.option("Write a failing test for each finding.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings from now on.")
@click.option("--jobs", "-j", type=click.IntRange(1), help="Engines to run at once.")
@common.version_option
@common.format_option
@common.strict_option
def stress(
    directory: Path,
    select: str | None,
    seed: int,
    save_tests: str | None,
    update_baseline: bool,
    jobs: int | None,
    ha_version: str | None,
    format_name: str,
    strict: bool,
) -> None:
    """Try outages, restarts, clock changes and loops."""
    from hassay.stress import run

    if select and update_baseline:
        raise click.UsageError("--update-baseline needs the whole home, so it does not go with -k")

    def work(project: Project) -> Report:
        if update_baseline:
            project.require_folder("--update-baseline")
        report = run.stress(
            project,
            seed=seed,
            select=select,
            jobs=jobs,
            tests_to=_saving.folder(save_tests, directory, project),
            update_baseline=update_baseline,
        )
        report.summary[1:1] = project.about_the_home()
        report.strict = strict
        return report

    sys.exit(common.run_and_print(directory, ha_version, format_name, work))
