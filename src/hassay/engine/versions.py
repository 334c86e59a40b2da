"""Whatever differs between Home Assistant versions."""

from typing import Any

from homeassistant.const import __version__

from hassay.engine import patches

VERSION: str = __version__


def allow_named_triggers() -> None:
    """Until mid-2026 these are a Labs preview, whose switch is not in the configuration."""
    for name in ("is_disabled_experimental_trigger", "is_disabled_experimental_condition"):
        patches.replace(f".components.automation:{name}", lambda hass, platform: False)


def is_unknown_key(error: Any) -> bool:
    """probatio gives a code where voluptuous gave only a message."""
    code = getattr(error, "code", None)
    return code == "extra_keys_not_allowed" or error.error_message == "extra keys not allowed"


def suggested_keys(error: Any) -> list[str]:
    return list((getattr(error, "context", None) or {}).get("candidates") or ())


def single_errors(error: Exception) -> list[tuple[Exception, list[Any]]]:
    """Each fault within an error, with its path."""
    inner = getattr(error, "errors", None)
    if not isinstance(inner, list | tuple):
        return [(error, list(getattr(error, "path", ())))]
    return [single for member in inner for single in single_errors(member)]


def keep_http_from_listening() -> None:
    """Until late 2026 the server binds as it starts; since then, as it is set up."""

    async def nothing(*arguments: Any) -> None: ...

    async def loopback(*arguments: Any) -> str:
        return "127.0.0.1"

    patches.replace(".components.http:async_get_source_ip", loopback)
    for name in ("async_bind", "start", "stop"):
        patches.replace(f".components.http:HomeAssistantHTTP.{name}", nothing)
