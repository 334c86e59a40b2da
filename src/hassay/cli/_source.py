"""Where a command reads the live home from: its API, a backup or its stored files."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hassay.base.errors import CannotRun
from hassay.cli import common

if TYPE_CHECKING:
    from hassay.project.settings import Settings

_F = TypeVar("_F", bound=Callable[..., Any])
_PATH = click.Path(path_type=Path)


def options(command: _F) -> _F:
    for name, metavar, kind, text in (
        ("--storage", "DIR", _PATH, "A .storage folder."),
        ("--backup", "FILE", _PATH, "A backup. Its key: HA_BACKUP_KEY."),
        ("--url", "URL", click.STRING, "A running home. The token comes from HA_TOKEN."),
    ):
        command = click.option(name, metavar=metavar, type=kind, help=text)(command)
    return command


def settings_of(directory: Path) -> Settings:
    from hassay.project.settings import read_settings

    if not directory.is_dir():
        raise CannotRun(f"{directory}: there is no such folder")
    return read_settings(directory, to_be_written=("snapshot", "entities", "lovelace"))


def read(
    directory: Path,
    settings: Settings,
    url: str | None,
    backup: Path | None,
    storage: Path | None,
    *,
    with_helpers: bool = True,
) -> dict[str, Any]:
    """Unsanitised. What is private in it is remembered, so that not even a crash can show it."""
    from hassay.privacy.documents import private_values_in_data
    from hassay.privacy.masking import remember
    from hassay.snapshot.reading.stored import holds_stores, read_storage

    if sum(source is not None for source in (url, backup, storage)) > 1:
        raise click.UsageError("give only one of --url, --backup and --storage")
    own = directory / settings.paths.config / ".storage"
    is_live = url or os.environ.get("HA_URL") or settings.deploy.url
    if backup:
        from hassay.snapshot.reading.backup import backup_key, read_backup

        raw = read_backup(backup, backup_key())
    elif storage or (not is_live and holds_stores(own)):
        raw = read_storage(storage or own)
    else:
        from hassay.live.home import LiveHome
        from hassay.snapshot.reading.capture import capture

        home = LiveHome.find(url, settings.deploy.url)
        raw = capture(home, _stored_entries(directory, settings) if with_helpers else None)
    remember(private_values_in_data(raw))
    return raw


def _stored_entries(directory: Path, settings: Settings) -> list[dict[str, Any]]:
    """From where a deploy goes, since the file tells more of a helper than the API does."""
    from hassay.deploy.session import open_session
    from hassay.deploy.target.stores import config_entries_of

    if not (os.environ.get("HA_SSH", "").strip() or settings.deploy.ssh or settings.deploy.folder):
        return []
    try:
        with open_session(directory, settings) as session:
            return config_entries_of(session.target("ha"))
    except CannotRun as error:
        common.say(f"Helpers are as the API shows them, since their file was not read: {error}")
        return []
