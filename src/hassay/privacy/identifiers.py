"""Tells the ids and names that have an address, a serial number or a credential inside them."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from hassay.privacy.classifier import Private, kind_of
from hassay.privacy.credentials import MASK, mask_credentials
from hassay.privacy.masking import mask

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_PERSONAL_HOST = r"_(?:duckdns_org|nabu_casa|gmail_com)(?![a-z0-9])"  # as an id spells it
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
    | :// | \w@[\w-]+\.\w | \w\.(?:local|lan|duckdns\.org|nabu\.casa)\b | \beyj[\w-]{{16}}
    | {_PERSONAL_HOST}""",
    re.VERBOSE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:[_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}")
# Home Assistant makes an id from a name, in which an address still has its dots.
_NAMING_KEY = re.compile(r"(?:^|_)name$|^(?:name_by_user|title|host|external_url|internal_url)$")
_ADDRESS = re.compile(
    rf"""(?<![\w.])(?: (?:{_OCTET}\.){{3}}{_OCTET}
        | [\w.+-]+@[\w-]+(?:\.[\w-]+)+
        | (?<=://)[\w-]+(?:\.[\w-]+)+ )(?!\w|\.\d)""",
    re.VERBOSE,
)
_SHORTEST, _LONGEST = 6, 40


class Identifiers:
    """`public` holds the words of the repository's own files, which a snapshot cannot leak."""

    def __init__(self, raw: dict[str, Any], public: Collection[str]) -> None:
        self.public = public
        squeezed = (_squeezed(text)[:_LONGEST] for text in _values_under(_identifies, raw))
        # Without a digit it may be an everyday word, such as a serial number of "unknown".
        self._known = {t for t in squeezed if len(t) >= _SHORTEST and re.search(r"\d", t)}
        self._lengths = {len(text) for text in self._known}
        self._starts = {text[:_SHORTEST] for text in self._known}
        naming = (text.lower() for text in _values_under(_NAMING_KEY.search, raw))
        addresses = {_slug(address) for text in naming for address in _ADDRESS.findall(text)}
        either = "|".join(sorted(addresses)) or "(?!)"
        self._addresses = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])")

    def masked(self, entity_id: str) -> str:
        """As much of a hidden id as can be shown, for the user to know it by."""
        domain, _, name = entity_id.partition(".")
        first, _, rest = name.partition("_")
        is_address = self._addresses.match(name) or re.search(_PERSONAL_HOST, name)
        is_shown = first.isalpha() and self.hides(rest) and not (is_address or self.hides(first))
        return f"{domain}.{first}_{MASK}" if is_shown else f"{domain}.{MASK}"

    def hides_label(self, text: str) -> bool:
        """A name or an option can also be dropped for quoting a secret, which an id cannot."""
        return self.hides(text) or (text.lower() not in self.public and mask(text) != text)

    def hides(self, text: str) -> bool:
        if text.lower() in self.public:
            return False
        if _SHAPES.search(_UUID.sub("", text.lower())) or mask_credentials(text) != text:
            return True
        if self._addresses.search(_slug(text)):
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


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower())


def _identifies(key: str) -> bool:
    return kind_of(key) not in (None, Private.LOCATION)


def _values_under(
    keys: Callable[[str], object], value: Any, is_under: bool = False
) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            if key != "services":
                yield from _values_under(keys, child, bool(keys(str(key))))
    elif isinstance(value, list):
        for child in value:
            yield from _values_under(keys, child, is_under)
    elif is_under and isinstance(value, str | int):
        yield str(value)
