"""Which Home Assistant releases exist and are supported."""

import re
import sys
from contextlib import suppress
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.environments.building import uv
from hassay.environments.installer import InstallFailed

OLDEST = (2026, 1)
# Resolving for a Python beyond all releases' minimums hides none of them.
_ANY_PYTHON = ("--python", sys.executable, "--python-version", "3.99")
_VERSION = re.compile(r"(\d{4})\.(\d{1,2})\.\d{1,2}(b\d+)?")


def require_supported(version: str) -> None:
    match = _VERSION.fullmatch(version)
    if not match:
        raise _unknown(version, "is not a full version number")
    if (int(match[1]), int(match[2])) < OLDEST:
        oldest = "{}.{}.0".format(*OLDEST)
        raise CannotRun(
            f"Home Assistant {version} is too old: hassay supports {oldest} and later. "
            "Set ha_version in hassay.toml, or pass --ha-version."
        )


def latest(betas_too: bool = False) -> str:
    betas = "allow" if betas_too else "disallow"
    try:
        return _resolved(
            "homeassistant", "--refresh-package=homeassistant", f"--prerelease={betas}"
        )
    except InstallFailed as error:
        raise CannotRun(
            f"the latest release could not be looked up; name one instead.\n{error.output}"
        ) from None


def unpack(version: str, folder: Path) -> None:
    """The release's own files, without its dependencies."""
    try:
        uv(
            "pip",
            "install",
            "--no-deps",
            "--target",
            folder,
            *_ANY_PYTHON,
            f"homeassistant=={version}",
        )
    except InstallFailed as error:
        if error.is_offline or "No solution" not in error.output:
            raise CannotRun(
                f"Home Assistant {version} is not in the cache and could not be fetched. "
                f"Tiers 0, 2 and 3 need no download.\n{error.output}"
            ) from None
        raise _unknown(version, "does not exist") from None


def _resolved(wanted: str, *options: str) -> str:
    bare = ("--no-deps", "--no-header", "--no-annotate")
    found = uv("pip", "compile", "-", *bare, *options, *_ANY_PYTHON, stdin=wanted)
    return found.strip().rpartition("==")[2]


def _unknown(version: str, problem: str) -> CannotRun:
    numbers = ".".join(re.findall(r"\d+", version)[:3]) or "9999"
    near = []
    for bound, prefer in ((f"<{numbers}", "highest"), (f">={numbers}", "lowest")):
        with suppress(InstallFailed):
            wanted = "homeassistant{},>={}.{}".format(bound, *OLDEST)
            near.append(_resolved(wanted, "--resolution", prefer))
    advice = f"the nearest releases are {' and '.join(near)}" if near[1:] else ""
    advice = advice or (f"the nearest release is {near[0]}" if near else "write it like 2026.12.2")
    return CannotRun(f"Home Assistant {version} {problem}; {advice}")
