"""Options and the way out that every command shares."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report

FORMATS = ("terminal", "json", "junit", "sarif", "github")
_CLICKS_OWN = (click.ClickException, click.exceptions.Exit, click.Abort)

directory_argument = click.argument(
    "directory", metavar="[DIR]", default=".", type=click.Path(path_type=Path)
)
path_argument = click.argument(  # a backup will do too
    "directory", metavar="[PATH]", default=".", type=click.Path(path_type=Path)
)
format_option = click.option(
    "--format", "format_name", type=click.Choice(FORMATS), default="terminal", show_default=True
)
version_option = click.option(
    "--ha-version", metavar="VERSION", help="Use this Home Assistant, not the pinned one."
)
strict_option = click.option("--strict", is_flag=True, help="Fail on warnings and skips too.")


def run_and_print(
    directory: Path,
    ha_version: str | None,
    format_name: str,
    work: Callable[[Project], Report],
) -> int:
    """Loads the repository, does the work, prints its report and gives the exit status."""

    def load_and_work() -> Report:
        from hassay.project.project import Project

        return work(Project(directory, ha_version))

    return print_result(directory, format_name, load_and_work)


def print_result(directory: Path, format_name: str, work: Callable[[], Report]) -> int:
    """Prints the work's report, or as much as there is of it and why, and gives the exit status."""
    from hassay.report.partial import failed_report

    try:
        report = work()
    except _CLICKS_OWN:
        raise
    except (Exception, SystemExit) as error:
        report = failed_report(error, reason_for(error))
    return print_report(report, directory, format_name)


def print_report(report: Report, directory: Path, format_name: str) -> int:
    """It is masked before it is rendered, which escapes text and cuts it short."""
    from hassay.privacy.masking import mask_report
    from hassay.report.formats import render
    from hassay.report.output import echo

    report = mask_report(report)
    if report.error:
        show(f"hassay: {report.error}", err=True)
    with plain_errors():
        if text := render(report, format_name, _prefix(directory)):
            echo(text)
    return report.exit_status


def say(text: str, *, err: bool = False) -> None:
    from hassay.privacy.masking import mask

    show(mask(text), err=err)


def show(text: str, *, err: bool = False) -> None:
    """For text that is masked already, or is hassay's own."""
    from hassay.report.output import echo
    from hassay.report.text import printable

    echo(printable(text), err)


@contextmanager
def plain_errors() -> Iterator[None]:
    """A failure is one message and exit status 2."""
    try:
        yield
    except _CLICKS_OWN:
        raise
    except Exception as error:
        from hassay.report.output import output_failure

        show(f"hassay: {output_failure(error) or reason_for(error)}", err=True)
        sys.exit(2)


def reason_for(error: BaseException) -> str:
    from hassay.report import crash_log

    return crash_log.reason_for(error)


def _prefix(directory: Path) -> str:
    folder = directory.resolve()
    is_below = Path.cwd() in folder.parents and not folder.is_file()
    return f"{folder.relative_to(Path.cwd()).as_posix()}/" if is_below else ""
