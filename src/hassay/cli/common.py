"""Options and the way out that every command shares."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.base.errors import CannotRun, Crash

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report

FORMATS = ("terminal", "json", "junit", "sarif", "github")

directory_argument = click.argument(
    "directory", metavar="[DIR]", default=".", type=click.Path(path_type=Path)
)
format_option = click.option(
    "--format", "format_name", type=click.Choice(FORMATS), default="terminal", show_default=True
)
version_option = click.option(
    "--ha-version", metavar="V", help="Use this Home Assistant version instead of the pinned one."
)
strict_option = click.option("--strict", is_flag=True, help="Fail on warnings and skips too.")


def run_and_print(
    directory: Path,
    ha_version: str | None,
    format_name: str,
    work: Callable[[Project], Report],
    before_loading: Callable[[Project], None] | None = None,
) -> int:
    """Loads the repository, does the work, prints its report and gives the exit status."""
    from hassay.privacy.redact import Redactor
    from hassay.project.project import Project
    from hassay.report.partial import failed_report

    project = None
    try:
        project = Project(directory, ha_version, before_loading=before_loading)
        report = work(project)
    except (Exception, SystemExit) as error:
        report = failed_report(error, reason_for(error))
    if project:
        report = Redactor(project.secrets).everything_in(report)
    return print_report(report, directory, format_name)


def print_report(report: Report, directory: Path, format_name: str) -> int:
    from hassay.report.formats import render
    from hassay.report.text import printable

    if report.error:
        click.echo(f"hassay: {printable(report.error)}", err=True)
    if text := render(report, format_name, _prefix(directory)):
        _echo(text)
    return report.exit_status


def say(text: str, *, err: bool = False) -> None:
    from hassay.report.text import printable

    _echo(printable(text), err)


def _echo(text: str, err: bool = False) -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        click.echo(text, err=err)
    except BrokenPipeError:  # a reader such as `head` has gone; the work and its status stand
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


@contextmanager
def plain_errors() -> Iterator[None]:
    """For commands that print no report: a failure is one message and exit status 2."""
    try:
        yield
    except Exception as error:
        why = reason_for(error)
        say(f"hassay: {why}", err=True)
        sys.exit(2)


def _prefix(directory: Path) -> str:
    folder = directory.resolve()
    is_below = Path.cwd() in folder.parents
    return f"{folder.relative_to(Path.cwd()).as_posix()}/" if is_below else ""


def reason_for(error: BaseException) -> str:
    if isinstance(error, SystemExit):  # the user's own Python, whose status is no verdict
        import traceback

        last = traceback.extract_tb(error.__traceback__)[-1]
        return f"{last.filename}:{last.lineno}: this exits before the run has ended"
    return str(error) if isinstance(error, CannotRun) else _describe_crash(error)


def _describe_crash(error: BaseException) -> str:
    """A bug is not a fault in the home: it must not exit 1, or quote the user's values."""
    import traceback

    if isinstance(error, Crash):
        return f"internal error, which is a bug in hassay: {error}"
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    trail = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"internal error, which is a bug in hassay: {type(error).__name__} at {trail}"
