"""`hassay test`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hassay.cli import _watch, common, scenario

if TYPE_CHECKING:
    from hassay.report.model import Report

_WATCHING_ENGINES = 4  # they are started once, so even a few tests repay them


@click.command()
@common.path_argument
@click.option("-k", "select", metavar="TEXT", help="Only the tests whose name or file holds TEXT.")
@click.option("--no-check", is_flag=True, help="Run the tests without the checks.")
@click.option("--coverage", is_flag=True, help="Show what the tests ran, and write Cobertura XML.")
@click.option(
    "--coverage-xml",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the XML goes, in place of coverage.xml in the working folder.",
)
@click.option("--fail-under", type=click.FloatRange(0, 100), help="The least coverage, in percent.")
@click.option("--jobs", "-j", type=click.IntRange(1), help="Engines to run at once.")
@click.option("--watch", is_flag=True, help="On each save, run again what it can affect.")
@scenario.update_option
@common.version_option
@common.format_option
@common.strict_option
def test(
    directory: Path,
    select: str | None,
    no_check: bool,
    coverage: bool,
    coverage_xml: Path | None,
    fail_under: float | None,
    jobs: int | None,
    watch: bool,
    snapshot_update: bool,
    ha_version: str | None,
    format_name: str,
    strict: bool,
) -> None:
    """Run the checks, the behaviour tests and the scenarios."""
    from hassay.client.parallel import workers_for
    from hassay.scenarios.run import Writes
    from hassay.scenarios.subjects import is_integration_only
    from hassay.workspace import CoverageWanted, Workspace

    wanted = None
    if coverage or coverage_xml or fail_under is not None:
        wanted = CoverageWanted(coverage_xml or Path("coverage.xml"), fail_under)
    workspace = Workspace(directory, ha_version)

    def work() -> Report:
        workspace.load(for_engine=True)
        if snapshot_update:
            workspace.project.require_folder("--snapshot-update")
        report = workspace.test(
            check=not no_check,
            select=select,
            jobs=jobs or (workers_for(_WATCHING_ENGINES, None) if watch else None),
            coverage=wanted,
            writes=Writes.NOTHING if workspace.project.is_backup else Writes.asked(snapshot_update),
            watching=watch,
        )
        report.strict = strict
        return report

    def command() -> int:
        if is_integration_only(directory) and not wanted:
            return scenario.run_and_print(
                (directory,), select, ha_version, snapshot_update, format_name, strict
            )
        return common.print_result(directory, format_name, work)

    _watch.run(workspace, watch, command)
