"""`hassay pull-dashboard`."""

from pathlib import Path

import click

from hassay.cli import _source, common


@click.command("pull-dashboard")
@click.argument("name")
@common.directory_argument
@_source.options
@click.option("--keep-private", is_flag=True, help="Take it even if it holds a password or token.")
def pull_dashboard(
    name: str,
    directory: Path,
    url: str | None,
    backup: Path | None,
    storage: Path | None,
    keep_private: bool,
) -> None:
    """Copy a dashboard made in the UI to a file, for deploy.

    NAME is its title, or its path in the URL.
    """
    from hassay.project.ui.pulling import pull

    with common.plain_errors():
        settings = _source.settings_of(directory)
        raw = _source.read(directory, settings, url, backup, storage, with_helpers=False)
        common.say(pull(directory, settings, raw["dashboards"], name, keep_private))
