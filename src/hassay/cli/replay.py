"""`hassay replay`."""

from __future__ import annotations

import sys
from contextlib import nullcontext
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
    "--history",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The recorder's database, a backup, or the History panel's CSV file.",
)
@click.option("--url", metavar="URL", help="Fetch history from a home; the token is in HA_TOKEN.")
@click.option(
    "--days",
    type=click.FloatRange(0, 366, min_open=True),
    help="The latest days only. By default all of a file, or 7 from a home.",
)
@click.option("--base", metavar="REF", help="The git revision to compare with.  [default: HEAD]")
@click.option(
    "--base-version", metavar="VERSION", help="The Home Assistant version to compare with."
)
@common.version_option
@common.comparison_format_option
@common.strict_option
@click.option("--times", is_flag=True, help="Put times and data in the Markdown too.")
@click.option("--fail-on-difference", is_flag=True, help="Exit 1 if any call differs.")
@_saving.option("Write each difference as a test that passes now and fails on the base.")
@click.option("-k", "select", default="", metavar="TEXT", help="Save only those that name TEXT.")
@click.option("--feed-all", is_flag=True, help="Also feed the sensors that nothing reads.")
def replay(
    directory: Path,
    history: Path | None,
    url: str | None,
    days: float | None,
    base: str | None,
    base_version: str | None,
    ha_version: str | None,
    format_name: str,
    strict: bool,
    times: bool,
    fail_on_difference: bool,
    save_tests: str | None,
    select: str,
    feed_all: bool,
) -> None:
    """Show what a change would have done with your history."""
    from hassay.live.home import LiveHome
    from hassay.project import project as projects
    from hassay.project.checkout import checked_out
    from hassay.replay import run
    from hassay.replay.history.sources import Source

    if bool(history) == bool(url):
        raise click.UsageError("give either --history or --url")
    if select and save_tests is None:
        raise click.UsageError("-k chooses the differences for --save-tests")

    def work(head: Project) -> Report:
        source = Source(history or LiveHome.find(url, None), days)
        revision = base or (None if base_version else "HEAD")
        with (
            checked_out(head, revision, base_version or ha_version)
            if revision
            else nullcontext(projects.Project(directory, base_version))
        ) as old:
            sides = _sides(revision, old.ha_version, head.ha_version)
            folder = _saving.folder(save_tests, directory, head)
            options = run.Options(source, sides, feed_all, fail_on_difference, folder, select)
            report = run.replay(old, head, options)
        report.strict, report.shows_times = strict, times
        return report

    sys.exit(common.run_and_print(directory, ha_version, format_name, work))


def _sides(revision: str | None, old: str | None, new: str | None) -> str:
    if not revision:
        return f"Home Assistant {old} and {new}"
    if old == new:
        return f"{revision} and the working tree"
    return f"{revision} with Home Assistant {old} and the working tree with {new}"
