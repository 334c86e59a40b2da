"""Imports Home Assistant without what only a live system needs, which is over half of the time."""

import builtins
import importlib
import importlib.util
from types import ModuleType, SimpleNamespace
from typing import Any

from hassay.engine import patches

# Who imports modules from where, only to spare a live event loop or to answer a web request.
_DEFERRED = {
    ("homeassistant.bootstrap", "homeassistant.components"),
    ("homeassistant.bootstrap", "homeassistant.components.sensor"),
    ("homeassistant.helpers.network", "hass_nabucasa"),
    ("homeassistant.components.http.forwarded", "hass_nabucasa"),
}
# A live system imports these parts of each integration ahead of need. The recorder comes with them.
_NOT_PRELOADED = (
    *("backup", "config_flow", "diagnostics", "energy", "hardware", "logbook", "media_source"),
    *("recorder", "repairs", "system_health"),
)
_import = builtins.__import__


class _Deferred(ModuleType):
    """Stands for a module, and imports it when something is first read from it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self.__name__), name)


def import_home_assistant() -> None:
    # The engine makes no connection, so it has no certificate to verify.
    for loader in ("load_verify_locations", "set_default_verify_paths"):
        patches.replace(f"ssl:SSLContext.{loader}", lambda *arguments, **options: None)
    patches.replace("mashumaro.config:BaseConfig.lazy_compilation", True)
    with patches.wrapped("builtins:__import__", lambda _: _import_or_defer):
        _import("homeassistant.bootstrap")
        _import("homeassistant.components.http")
        _import("homeassistant.helpers.network")
    patches.wrap(
        ".loader:BASE_PRELOAD_PLATFORMS",
        lambda preloaded: [name for name in preloaded if name not in _NOT_PRELOADED],
    )


def _import_or_defer(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    if fromlist and globals:
        source = importlib.util.resolve_name("." * level + name, globals.get("__package__"))
        if (globals.get("__name__"), source) in _DEFERRED:
            return SimpleNamespace(**{item: _Deferred(f"{source}.{item}") for item in fromlist})
    return _import(name, globals, locals, fromlist, level)
