"""Options and the way out that every command shares."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.report.model import Report

_Command = TypeVar("_Command", bound=Callable[..., Any])
_PAGE = "hassay.page"
_CLICKS_OWN = (click.ClickException, click.exceptions.Exit, click.Abort)

directory_argument = click.argument(
    "directory", metavar="[DIR]", default=".", type=click.Path(path_type=Path)
)
path_argument = click.argument(  # a backup will do too
    "directory", metavar="[PATH]", default=".", type=click.Path(path_type=Path)
)
version_option = click.option(
    "--ha-version", metavar="VERSION", help="Use this Home Assistant, not the pinned one."
)
strict_option = click.option("--strict", is_flag=True, help="Fail on warnings and skips too.")


def _formats(*names: str) -> Callable[[_Command], _Command]:
    """`--format` and `--html`. The second goes straight to `print_report`."""
    choice = click.Choice(("terminal", "json", *names, "html"))
    printed = click.option(
        "--format", "format_name", type=choice, default="terminal", show_default=True
    )
    written = click.option(
        "--html",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        metavar="FILE",
        expose_value=False,
        callback=lambda context, _, path: context.meta.update({_PAGE: path}),
        help="Also write the report as a page.",
    )
    return lambda command: printed(written(command))


format_option = _formats("junit", "sarif", "github")
comparison_format_option = _formats("markdown")


def run_and_print(
    directory: Path,
    ha_version: str | None,
    format_name: str,
    work: Callable[[Project], Report],
) -> int:
    """Loads the repository, does the work, prints its report and gives the exit status."""

    def load_and_work() -> Report:
        from hassay.project.project import Project

        project = Project(directory, ha_version)
        report = work(project)
        report.project = project
        return report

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
    from hassay.base.files import write_whole
    from hassay.privacy.masking import mask_report
    from hassay.report.formats import render
    from hassay.report.output import echo

    context = click.get_current_context()
    report = mask_report(report)
    report.command = context.command_path.removeprefix(f"{context.find_root().command_path} ")
    if report.error:
        show(f"hassay: {report.error}", err=True)
    with plain_errors():
        if text := render(report, format_name, _prefix(directory)):
            echo(text)
        if page := context.meta.get(_PAGE):
            write_whole(page, render(report, "html") + "\n")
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
