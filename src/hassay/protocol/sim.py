"""What `sim` shows in the browser, and what the browser wants of the host."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

LOGIN_PATH = "/hassay-login"
DEFAULT_DASHBOARD = "lovelace"
FORECAST_CARD = "hassay-forecast"


class Dashboard(TypedDict):
    url_path: str
    title: str
    config: dict[str, Any]


class Site(TypedDict):
    """What the frontend shows."""

    dashboards: list[Dashboard]  # the link opens the first
    resources: list[dict[str, str]]  # each with url and type
    www: str | None  # a folder of cards and images, which the engine serves as they are


Subject = Literal["check", "reload", "restart", "stop", "save", "notice"]


class Question(TypedDict):
    """The browser waits for the answer to each, but for a notice."""

    number: int
    subject: Subject
    text: str  # a notice's words, or the kind of thing that was to be saved
    node: int | None  # where that is written, if it exists


class Answer(TypedDict, total=False):
    errors: str  # why it is refused, or why the configuration is invalid
    warnings: str


class Change(TypedDict):
    """What became of saved files."""

    reloaded: list[str]
    failed: list[str]  # each with Home Assistant's reason
    needs_restart: list[str]  # what no reload takes in; until the restart, nothing has changed
