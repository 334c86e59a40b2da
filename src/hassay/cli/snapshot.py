"""`hassay snapshot`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hassay.base.errors import CannotRun
from hassay.cli import _source, common

if TYPE_CHECKING:
    from hassay.snapshot.changes import Change


@click.command()
@common.directory_argument
@_source.options
@click.option("--readings", is_flag=True, help="Take new states too, which tests start from.")
def snapshot(
    directory: Path, url: str | None, backup: Path | None, storage: Path | None, readings: bool
) -> None:
    """Record what exists in the home, less what is private."""
    from hassay.project.origins import with_origins
    from hassay.project.settings import SETTINGS_FILE
    from hassay.project.vocabulary import words_in
    from hassay.snapshot.refresh import refresh

    with common.plain_errors():
        settings = _source.settings_of(directory)
        raw, paths = _source.read(directory, settings, url, backup, storage), settings.paths
        raw["flows"] = _flows(directory, raw)
        public = words_in(directory, paths)
        annotated = partial(with_origins, directory, paths, raw)
        names, affected = (paths.snapshot, paths.entities), _affected_in(directory)
        for line in refresh(directory, *names, raw, public, readings, annotated, affected):
            common.say(line)
        pinned, found = settings.ha_version, raw["config"].get("version")
        if pinned and found and pinned != found:
            common.say(f"The home runs {found}, and ha_version in {SETTINGS_FILE} is {pinned}")


def _flows(directory: Path, raw: dict[str, Any]) -> dict[str, set[str]]:
    """A snapshot may come before a configuration that loads. More is then taken for private."""
    from hassay.project.project import Project
    from hassay.project.ui.flows import flows_in

    try:
        return flows_in(Project(directory), raw)
    except CannotRun:
        return {}


def _affected_in(directory: Path) -> Callable[[Change], list[str]]:
    """The project is loaded at the first change, by when it has the new snapshot."""
    from hassay.project.affected import Affected
    from hassay.project.project import Project

    @cache
    def loaded() -> Callable[[Change], list[str]]:
        try:
            return Affected(Project(directory)).by
        except CannotRun as error:
            why = f"places that are not known: {error}"
            return lambda change: [why]

    return lambda change: loaded()(change)
