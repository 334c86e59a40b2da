"""`hassay check`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report


def _tiers(context: click.Context, parameter: click.Parameter, text: str) -> set[int]:
    pieces = {piece.strip() for piece in text.split(",")}
    if not pieces <= set("01234"):
        raise click.BadParameter("give tiers from 0 to 4 with commas between, such as 0,2,3")
    return set(map(int, pieces))


@click.command()
@common.directory_argument
@click.option(
    "--tier",
    "tiers",
    default="0,1,2,3,4",
    callback=_tiers,
    metavar="LIST",
    help="0 static, 1 validation, 2 structure, 3 references, 4 boot. All by default.",
)
@common.version_option
@common.format_option
@common.strict_option
@click.option("--update-baseline", is_flag=True, help="Accept today's findings from now on.")
def check(
    directory: Path,
    tiers: set[int],
    ha_version: str | None,
    format_name: str,
    strict: bool,
    update_baseline: bool,
) -> None:
    """Find what would break in a configuration."""
    from hassay.check import run

    def work(project: Project) -> Report:
        report = run.check(project, tiers, update_baseline=update_baseline)
        report.strict = strict
        return report

    sys.exit(common.run_and_print(directory, ha_version, format_name, work))
