"""Believable values for secrets that have none, from the key and the secret's name."""

import re
from typing import Any

from hassay.source.nodes import Kind, Node

_URL = "http://made-up.invalid"
_ADDRESS = "192.0.2.1"
_BY_WORD: tuple[tuple[str, Any], ...] = (
    ("latitude|lat", 51.5),
    ("longitude|lon|long|lng", -0.1),
    ("elevation|radius|timeout|attempts|threshold|interval", 10),
    ("port", 8123),
    ("time_zone|timezone", "Etc/UTC"),
    ("db_url", "sqlite:///made-up.db"),
    ("url|uri|resource|endpoint", _URL),
    ("entity_id|entity|entities", "sensor.{name}"),
    ("ip|host|proxies|networks|subnet", _ADDRESS),
    ("mac", "00:00:5e:00:53:01"),
    ("email|sender|recipient", "{name}@example.com"),
    ("code|pin", "1234"),
    ("country", "GB"),
    ("currency", "EUR"),
    ("language", "en"),
    ("unit_system", "metric"),
)

# What the engine tries, in turn, where Home Assistant's schema refuses the first guess.
OTHER_GUESSES: tuple[Any, ...] = (
    10,
    "made_up",
    _URL,
    "sensor.made_up",
    "zone.made_up",
    "device_tracker.made_up",
    "media_player.made_up",
    "notify.made_up",
    _ADDRESS,
    "12:00:00",
    "123-45-678",
    False,
)


def make_up_values(node: Node, key: str = "") -> None:
    """Gives a value to every made-up secret in the tree."""
    if node.secret and not node.children():
        name = re.sub(r"[^a-z0-9]+", "_", node.secret.lower()).strip("_")
        guess = _guess(key, name)
        # `hassay init` writes these guesses down as dummies, which makes them no more certain.
        if node.kind is Kind.MADE_UP or node.value in (guess, f"made_up_{name}"):
            node.value, node.kind = guess, Kind.MADE_UP
    elif node.is_mapping:
        for name, child in node.items():
            make_up_values(child, str(name))
    elif node.is_list:
        for child in node.value:
            make_up_values(child, key)


def _guess(key: str, name: str) -> Any:
    for clue in (key, name):
        for words, value in _BY_WORD:
            if re.search(rf"(^|_)({words})(_|$)", clue):
                return value.format(name=name) if isinstance(value, str) else value
    return f"made_up_{name}"
