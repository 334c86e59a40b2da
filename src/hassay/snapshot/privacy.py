"""Tells the ids and names that have an address, a serial number or a credential inside them."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from hassay.credentials import mask_credentials

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_SHAPES = re.compile(
    rf"""(?<![a-z0-9])(?:
        (?:[0-9a-f]{{2}}[:-]){{5,7}}[0-9a-f]{{2}}                  # MAC or Zigbee address
        | (?=[0-9_]{{0,15}}[a-f])(?:[0-9a-f]{{2}}_){{5}}[0-9a-f]{{2}}  # the same in an id
        | 0x[0-9a-f]{{16}}
        | (?=\d{{0,11}}[a-f])(?:[0-9a-f]{{12}}|[0-9a-f]{{16}})
        | (?:{_OCTET}\.){{3}}{_OCTET}
        | (?:192[_-]168|172[_-](?:1[6-9]|2\d|3[01])|10[_-]{_OCTET})(?:[_-]{_OCTET}){{2}}
        | [0-9a-f]{{4}}:[0-9a-f:]*:[0-9a-f]{{1,4}}                  # IPv6
        | -?\d{{1,3}}\.\d{{4,}}                                    # a coordinate
    )(?![a-z0-9])
    | :// | \w@[\w-]+\.\w | \w\.(?:local|lan|duckdns\.org|nabu\.casa)\b | \beyj[\w-]{{16}}""",
    re.VERBOSE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:[_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}")
_PRIVATE_KEY = re.compile(
    r"(?:^|_)(?:mac|ip|address|serial|serial_number|imei|bssid|ieee|email"
    r"|token|password|secret|api_?key|webhook_id|connections)$"
)
_SHORTEST, _LONGEST = 6, 40


class Privacy:
    """`public` holds the words of the repository's own files, which a snapshot cannot leak."""

    def __init__(self, raw: dict[str, Any], public: Collection[str]) -> None:
        self.public = public
        squeezed = (_squeezed(text)[:_LONGEST] for text in _private_values(raw, False))
        # Without a digit it may be an everyday word, such as a serial number of "unknown".
        self._known = {t for t in squeezed if len(t) >= _SHORTEST and re.search(r"\d", t)}
        self._lengths = {len(text) for text in self._known}
        self._starts = {text[:_SHORTEST] for text in self._known}

    def hides(self, text: str) -> bool:
        if text.lower() in self.public:
            return False
        if _SHAPES.search(_UUID.sub("", text.lower())) or mask_credentials(text) != text:
            return True
        letters = _squeezed(text)
        return any(
            letters[start : start + length] in self._known
            for start in range(len(letters))
            if letters[start : start + _SHORTEST] in self._starts
            for length in self._lengths
        )


def _squeezed(text: str) -> str:
    """An id spells AA:BB:CC as aa_bb_cc or aabbcc."""
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _private_values(value: Any, is_private: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            if key != "services":
                yield from _private_values(child, bool(_PRIVATE_KEY.search(str(key).lower())))
    elif isinstance(value, list):
        for child in value:
            yield from _private_values(child, is_private)
    elif is_private and isinstance(value, str | int):
        yield str(value)
