"""`hassay scenario`."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from hassay.cli import common

_F = TypeVar("_F", bound=Callable[..., Any])

update_option = click.option(
    "--snapshot-update", is_flag=True, help="Store the outputs that scenarios now give."
)


def subject_options(command: _F) -> _F:
    integration = click.option(
        "--integration",
        metavar="DIR",
        help="A custom integration's folder, or the domain of one of Home Assistant's own.",
    )
    adapter = click.option(
        "--adapter",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A Python file that maps config.json and picks outputs.",
    )
    return integration(adapter(common.version_option(command)))


@click.group()
def scenario() -> None:
    """Run and capture scenario tests."""


@scenario.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("-k", "select", metavar="TEXT", help="Only the scenarios whose path holds TEXT.")
@subject_options
@update_option
@common.format_option
@common.strict_option
def run(**options: Any) -> None:
    """Run scenario folders, or folders of them. PATH defaults to the tests' folder."""
    sys.exit(run_and_print(**options))


def run_and_print(
    paths: tuple[Path, ...],
    select: str | None,
    ha_version: str | None,
    snapshot_update: bool,
    format_name: str,
    strict: bool,
    integration: str | None = None,
    adapter: Path | None = None,
) -> int:
    from hassay.base.errors import CannotRun
    from hassay.project.settings import read_settings
    from hassay.report.model import Report
    from hassay.scenarios import folders
    from hassay.scenarios.run import Writes, add_to_report, run_all
    from hassay.scenarios.subjects import Subjects
    from hassay.source.problems import Skip

    report, results = Report(strict=strict), []
    try:
        if not paths:
            tests = Path(read_settings(Path()).paths.tests)
            paths = (tests if tests.is_dir() else Path(),)
        for path in paths:
            if not path.exists():
                raise CannotRun(f"{path}: there is no such folder")
            if not any(folders.find(path)):
                raise CannotRun(f"nothing to run: no scenario in {path}")
        with Subjects(integration, ha_version, adapter) as subjects:
            subjects.named()
            writes = Writes.asked(snapshot_update)
            for result in run_all(paths, Path.cwd(), subjects, writes, select):
                results.append(result)
                add_to_report(report, [result])
        if not results:
            raise CannotRun(f"nothing to run: no scenario matches {select}")
    except (Exception, SystemExit) as error:
        report.error = common.reason_for(error)
        if results:
            report.skipped.append(Skip("the rest", report.error))
    status = common.print_report(report, Path(), format_name)
    failed = [result for result in results if result.failure]
    return 2 if failed and not any(result.could_run for result in failed) else status


@scenario.command()
@click.argument("name")
@common.directory_argument
@click.option(
    "--url", metavar="URL", help="The live home, in place of HA_URL. HA_TOKEN is its token."
)
@click.option("--entry", help="The title or id of the config entry, where there are several.")
@click.option("--skeleton", is_flag=True, help="Write files to fill in, even if a home is named.")
@subject_options
def new(
    name: str,
    directory: Path,
    url: str | None,
    entry: str | None,
    skeleton: bool,
    integration: str | None,
    adapter: Path | None,
    ha_version: str | None,
) -> None:
    """Capture a scenario from a live home or, with none named, write a skeleton."""
    from hassay.client.frozen import Integration
    from hassay.live.home import LiveHome
    from hassay.project.project import Project
    from hassay.project.settings import read_settings
    from hassay.scenarios.capturing import capture
    from hassay.scenarios.subjects import Subjects, is_integration_only

    subjects = Subjects(integration, ha_version, adapter)
    with common.plain_errors():
        settings = read_settings(directory)
        folder = capture.new_folder(directory / settings.paths.tests, name)
        named = subjects.named()
        if not named and is_integration_only(directory):
            named = Integration.at(directory)
        project = None if named else Project(directory, ha_version)
        is_live = not skeleton and (url or os.environ.get("HA_URL") or settings.deploy.url)
        if not is_live:
            zone = (project and project.time_zone) or "UTC"
            document = capture.skeleton(named.domain if named else None, zone, ha_version)
        elif named:
            home = LiveHome.find(url, settings.deploy.url)
            document = capture.of_integration(home, named.domain, entry)
        else:
            assert project
            document = capture.of_configuration(LiveHome.find(url, settings.deploy.url), project)
        download = capture.save(document, folder, subjects)
    if download.removed:
        common.say(f"Removed {download.removal}")
    common.say(f"Captured {folder}" if is_live else f"Wrote a skeleton in {folder}; fill it in")
    options = ["--integration", integration] if integration else []
    common.say(f"Next: {shlex.join(['hassay', 'scenario', 'run', str(folder), *options])}")
