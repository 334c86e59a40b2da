"""Follows private values through a running home, and tells the host what became of them."""

from typing import Any

from hassay.engine import patches
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.privacy.tracker import Tracker
from hassay.privacy.values import Known

_RENDER = ".helpers.template:render_with_context"
_tracker: Tracker | None = None


def follow(loaded: LoadedConfig) -> None:
    global _tracker
    _tracker = tracker = Tracker(loaded)
    render = patches.original(_RENDER)
    patches.replace(
        _RENDER, lambda text, compiled, /, **names: tracker.render(render, text, compiled, names)
    )


def attach(hass: Any) -> None:
    if _tracker:
        _tracker.attach(hass)


def is_private(text: str) -> bool:
    return bool(_tracker and _tracker.holds_private("", text))


def take_found() -> list[Known]:
    """What has been found since the last reply."""
    return _tracker.take_found() if _tracker else []
