"""`hassay diff`."""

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
@common.directory_argument
@click.option(
    "--base",
    metavar="REF",
    default="HEAD",
    show_default=True,
    help="The git revision to compare with.",
)
@common.version_option
@common.comparison_format_option
@common.strict_option
@click.option("--fail-on-difference", is_flag=True, help="Exit 1 if the behaviour differs.")
@_saving.option("Write each difference as a test that passes now and fails on the base.")
def diff(
    directory: Path,
    base: str,
    ha_version: str | None,
    format_name: str,
    strict: bool,
    fail_on_difference: bool,
    save_tests: str | None,
) -> None:
    """Show what a change does differently.

    It needs neither history nor tests.
    """
    from hassay.diff import run
    from hassay.project.checkout import checked_out

    def work(head: Project) -> Report:
        tests_to = _saving.folder(save_tests, directory, head)
        options = run.Options(f"{base} and the working tree", fail_on_difference, tests_to)
        with checked_out(head, base, head.ha_version) as old:
            report = run.diff(old, head, options)
        report.strict = strict
        return report

    sys.exit(common.run_and_print(directory, ha_version, format_name, work))
