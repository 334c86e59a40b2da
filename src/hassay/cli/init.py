"""`hassay init`."""

from pathlib import Path

import click

from hassay.cli import common


@click.command()
@common.directory_argument
@click.option(
    "--runner",
    type=click.Choice(("local", "docker")),
    default="local",
    help="With docker, tests run in Home Assistant's official image.",
)
@click.option("--ha-version", metavar="VERSION", help="The version that the home runs.")
@click.option("--source", metavar="URL", help="Where CI installs hassay from.")
def init(directory: Path, runner: str, ha_version: str | None, source: str | None) -> None:
    """Add tests and CI to a repository. Overwrites nothing."""
    from hassay.scaffold.create import create

    with common.plain_errors():
        for line in create(directory, runner, ha_version, source):
            common.say(line)
