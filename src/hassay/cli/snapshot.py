"""`hassay snapshot`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hassay.base.errors import CannotRun
from hassay.cli import common

if TYPE_CHECKING:
    from hassay.project.settings import Settings

_PATH = click.Path(path_type=Path)


@click.command()
@common.directory_argument
@click.option("--url", metavar="U", help="A running home. The token comes from HA_TOKEN.")
@click.option("--backup", metavar="F", type=_PATH, help="A backup. Its key: HA_BACKUP_KEY.")
@click.option("--storage", metavar="D", type=_PATH, help="A .storage folder.")
@click.option("--readings", is_flag=True, help="Take new states too, which tests start from.")
def snapshot(
    directory: Path, url: str | None, backup: Path | None, storage: Path | None, readings: bool
) -> None:
    """Record what exists in the home, less what is private."""
    from hassay.privacy.documents import private_values_in_data
    from hassay.privacy.masking import remember
    from hassay.project.origins import with_origins
    from hassay.project.settings import SETTINGS_FILE, parse_settings
    from hassay.project.vocabulary import words_in
    from hassay.snapshot.refresh import refresh
    from hassay.source.sources import Sources

    if sum(source is not None for source in (url, backup, storage)) > 1:
        raise click.UsageError("give only one of --url, --backup and --storage")
    with common.plain_errors():
        if not directory.is_dir():
            raise CannotRun(f"{directory}: there is no such folder")
        text = Sources(directory).optional(SETTINGS_FILE)
        settings = parse_settings(directory, text, to_be_written=("snapshot", "entities"))
        raw, paths = _read(settings, url, backup, storage), settings.paths
        remember(private_values_in_data(raw))  # so that not even a crash can show them
        raw["flows"] = _flows(directory, raw)
        public = words_in(directory, paths)
        annotated = partial(with_origins, directory, paths, raw)
        names = (paths.snapshot, paths.entities)
        for line in refresh(directory, *names, raw, public, readings, annotated):
            common.say(line)
        pinned, found = settings.ha_version, raw["config"].get("version")
        if pinned and found and pinned != found:
            common.say(f"The home runs {found}, and ha_version in {SETTINGS_FILE} is {pinned}")


def _flows(directory: Path, raw: dict[str, Any]) -> dict[str, set[str]]:
    """A snapshot may come before a configuration that loads. More is then taken for private."""
    from hassay.project.flows import flows_in
    from hassay.project.project import Project

    try:
        return flows_in(Project(directory), raw)
    except CannotRun:
        return {}


def _read(
    settings: Settings, url: str | None, backup: Path | None, storage: Path | None
) -> dict[str, Any]:
    if backup:
        from hassay.snapshot.backup import backup_key, read_backup

        return read_backup(backup, backup_key())
    if storage:
        from hassay.snapshot.stored import read_storage

        return read_storage(storage)
    from hassay.live.home import LiveHome
    from hassay.snapshot.capture import capture

    return capture(LiveHome.find(url, settings.deploy.url))
