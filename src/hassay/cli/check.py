"""`hassay check`."""

from __future__ import annotations

import gc
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import _saving, _watch, common

if TYPE_CHECKING:
    from hassay.report.model import Report


def _tiers(context: click.Context, parameter: click.Parameter, text: str) -> set[int]:
    pieces = {piece.strip() for piece in text.split(",")}
    if not pieces <= set("01234"):
        raise click.BadParameter("give tiers from 0 to 4 with commas between, such as 0,2,3")
    return set(map(int, pieces))


@click.command()
@common.path_argument
@click.option(
    "--tier",
    "tiers",
    default="0,1,2,3,4",
    callback=_tiers,
    metavar="LIST",
    help="0 static, 1 validation, 2 structure, 3 references, 4 boot and rehearsal. All by default.",
)
@common.version_option
@common.format_option
@common.strict_option
@click.option("--fix", is_flag=True, help="Make the edits that are certain, and show them.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings from now on.")
@_saving.option("Write a failing test for each finding of the rehearsal.")
@click.option("--watch", is_flag=True, help="Keep the engine warm, and run again on each save.")
def check(
    directory: Path,
    tiers: set[int],
    ha_version: str | None,
    format_name: str,
    strict: bool,
    fix: bool,
    update_baseline: bool,
    save_tests: str | None,
    watch: bool,
) -> None:
    """Find what would break in a configuration.

    PATH is a repository, a configuration folder with its .storage, or a backup.
    """
    from hassay.check.fixing import run as fixing
    from hassay.rules.base import ENGINE_TIERS
    from hassay.workspace import Workspace

    if watch and update_baseline:
        raise click.UsageError("--update-baseline would accept every save; leave out --watch")
    if fix and (watch or update_baseline):
        raise click.UsageError("--fix goes with neither --watch nor --update-baseline")
    if save_tests is not None and 4 not in tiers:
        raise click.UsageError("--save-tests needs tier 4")
    if not watch:
        gc.set_threshold(3_000_000)  # one pass through a large home is a tenth of a static check
    workspace = Workspace(directory, ha_version)

    def work() -> Report:
        load = partial(workspace.load, for_engine=bool(tiers & ENGINE_TIERS))
        project = load()
        tests_to = _saving.folder(save_tests, directory, project)
        run = partial(workspace.check, tiers, update_baseline=update_baseline, tests_to=tests_to)
        report = fixing.fix(project, load, run) if fix else run()
        report.summary += [] if fix or project.is_backup else fixing.offer(report.findings)
        report.strict = strict
        return report

    _watch.run(workspace, watch, lambda: common.print_result(directory, format_name, work))
