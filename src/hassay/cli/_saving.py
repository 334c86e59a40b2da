"""`--save-tests [DIR]`, the same in every command that can write what it found as tests."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from hassay.project.project import Project

_F = TypeVar("_F", bound=Callable[..., Any])
_AMONG_THE_TESTS = ""
_MARKS_OF_A_HOME = ("hassay.toml", "configuration.yaml")


def option(text: str) -> Callable[[_F], _F]:
    return click.option(
        "--save-tests",
        is_flag=False,
        flag_value=_AMONG_THE_TESTS,
        type=click.Path(file_okay=False),
        metavar="[DIR]",
        is_eager=True,
        callback=_unless_a_home,
        help=f"{text} By default, among your tests.",
    )


def _unless_a_home(context: click.Context, _: click.Parameter, value: str | None) -> str | None:
    """`--save-tests home` names the home to run on: tests do not go beside its configuration."""
    if value and any(Path(value, mark).is_file() for mark in _MARKS_OF_A_HOME):
        context.default_map = {"directory": value}
        return _AMONG_THE_TESTS
    return value


def folder(asked: str | None, directory: Path, project: Project) -> Path | None:
    if asked != _AMONG_THE_TESTS:
        return Path(asked) if asked else None
    project.require_folder("--save-tests with no DIR")
    return directory / project.settings.paths.tests / str(click.get_current_context().info_name)
