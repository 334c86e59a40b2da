"""The generated files, and which of their releases speak for a version. `make facts` writes them.

Each file maps a name to its values, keyed by the release that brought each. null is a removal.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("generated")
SECTIONS = (
    *("platforms", "integrations", "domains", "attributes", "classes"),
    *("actions", "triggers", "conditions"),
)


@cache
def releases() -> tuple[str, ...]:
    """Oldest first."""
    return tuple((FOLDER / "releases.txt").read_text(encoding="utf-8").split())


@cache
def numbers(version: str) -> tuple[float, ...]:
    """For ordering. A beta comes just before its release."""
    found = [float(number) for number in re.findall(r"\d+", version)]
    return (*found[:2], found[2] - 1 / (found[3] + 2)) if len(found) > 3 else tuple(found)


def around(version: str | None) -> tuple[str, ...]:
    """The release itself, or else its nearest on each side. With no version, every release."""
    if not version:
        return releases()
    below = [release for release in releases() if numbers(release) <= numbers(version)]
    above = [release for release in releases() if numbers(release) >= numbers(version)]
    return tuple(dict.fromkeys(below[-1:] + above[:1]))


@cache
def table(section: str) -> dict[str, dict[str, Any]]:
    return dict(json.loads((FOLDER / f"{section}.json").read_bytes()))


@cache
def value(section: str, name: str, release: str) -> Any:
    changes = table(section).get(name, {})
    so_far = [found for since, found in changes.items() if numbers(since) <= numbers(release)]
    return so_far[-1] if so_far else None


def everything(section: str, release: str) -> dict[str, Any]:
    values = {name: value(section, name, release) for name in table(section)}
    return {name: found for name, found in values.items() if found is not None}
