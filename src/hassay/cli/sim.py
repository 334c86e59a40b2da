"""`hassay sim`."""

from __future__ import annotations

import signal
from contextlib import suppress
from pathlib import Path

import click

from hassay.cli import _watch, common
from hassay.cli.scenario import subject_options


@click.command()
@click.argument("path", metavar="[SCENARIO | DIR]", default=".", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option(
    "--interval",
    type=click.FloatRange(1),
    default=60,
    show_default=True,
    help="Seconds between refreshes of a scenario's inputs.",
)
@subject_options
def sim(
    path: Path,
    port: int,
    interval: float,
    integration: str | None,
    adapter: Path | None,
    ha_version: str | None,
) -> None:
    """Browse a scenario or a configuration, on loopback."""
    from hassay.base.errors import CannotRun
    from hassay.project.settings import read_settings
    from hassay.scenarios.subjects import Subjects
    from hassay.sim.files import Files
    from hassay.sim.run import simulate

    signal.signal(signal.SIGHUP, signal.default_int_handler)  # the terminal was closed
    subjects = Subjects(integration, ha_version, adapter)
    with suppress(KeyboardInterrupt), common.plain_errors(), subjects:
        scenarios = Path(read_settings(Path()).paths.tests, "scenarios")
        found = path if path.exists() else scenarios / path
        if not found.exists():
            raise CannotRun(f"{path}: there is no such folder, here or in {scenarios}")
        files = Files(found, subjects, _watch.stamps)
        simulate(files, port, interval, common.show)  # the link needs its token
