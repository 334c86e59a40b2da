"""The versions that a report of a bug needs."""

import platform

from hassay import __version__

_releases: set[str] = set()


def note_release(version: str) -> None:
    """The run uses this release of Home Assistant."""
    _releases.add(version)


def versions() -> dict[str, str]:
    return {
        "hassay": __version__,
        "Python": platform.python_version(),
        "Platform": platform.platform(),
        "Home Assistant": ", ".join(sorted(_releases)) or "none in use",
    }
