"""`hassay upgrade`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.report.model import Report


@click.command()
@common.path_argument
@click.option("--to", required=True, metavar="VERSION", help="A release, `latest`, or `beta`.")
@click.option(
    "--ha-version", metavar="VERSION", help="The release to start from, if not the home's."
)
@click.option(
    "--history",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also replay this: the recorder's database, a backup, or the History panel's CSV file.",
)
@common.format_option
@common.strict_option
def upgrade(
    directory: Path,
    to: str,
    ha_version: str | None,
    history: Path | None,
    format_name: str,
    strict: bool,
) -> None:
    """Find what another release of Home Assistant would break.

    This imports the home's custom integrations, in isolation.
    """
    from hassay.upgrade import run

    def work() -> Report:
        report = run.upgrade(directory, to, ha_version, history)
        report.strict = strict
        return report

    sys.exit(common.print_result(directory, format_name, work))
