"""The one judge of which keys and entities hold something private, by their names."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from typing import Any

from hassay.ha.domains import ANY_ENTITYS_STATES, ENTITY_DOMAINS, ENTITY_ID, domain_of, names


class Private(Enum):
    SECRET = "a password, key or code"
    LOCATION = "where someone or something is"
    ACCOUNT = "who someone is"
    ADDRESS = "which device or host something is"


_SECRET_ENDING = re.compile(
    r"(?:pass(?:word|wd|phrase|code|key)|token|secret|(?:user|pin|door|alarm|access|lock)code"
    r"|(?:api|app|access|auth|bind|client|device|private|local|secret|encryption|network|link"
    r"|license|subscription|session|aes|nwk)key)s?$"
)
_SECRET_WORDS = names(
    """pass pwd pw psk credential credentials cookie cookies bearer auth authorization otp totp irk
    ltk appid sig signature combination"""
)
_SECRET_PAIRS = names("webhook_id webhook_url cloudhook_url session_id")
# These three are secret unless the word before says that they are something else.
_ORDINARY_AFTER = {
    "code": names(
        """status error exit return response result reason fault state event http country language
        locale currency area zip post postal region station stop airport iata icao weather
        condition icon color colour hex ir rf key scan button command source bar qr product tariff
        model type mode program unit time warning"""
    ),
    "key": names(
        """translation sort primary foreign unique index cache lookup state value attribute data
        json entity name id type config option description public hot short media remote send press
        pressed last with has use"""
    ),
    "pin": names(
        """gpio io input output data clock clk tx rx sda scl cs relay reset trigger echo state
        enable interrupt sensor led map"""
    ),
}
_FORMS = names("hash value pem hex base64 b64 template")  # of a secret, as in `api_key_hex`
# An entity with one of these last holds a fact about a code, and not the code.
_FACTS = names("name names length attempts tries count slot slots timeout user status format")
_TYPED_IN = names("input_text text input_number number")

_LOCATIONS = names(
    """lat latitude lon lng long longitude latlon latlng gps coordinate coordinates coord coords
    location geolocation northing easting"""
)
_BEARINGS = names("north south east west")
# Beside one of these, a bearing is the way that a roof or a wall faces.
_MEASURED = names(
    """pv solar array string panel panels roof inverter power energy production yield forecast
    voltage irradiance illuminance lux temp temperature humidity wind rain"""
)
_PLACED = _LOCATIONS | {"position"}
_ACCOUNTS = names("username user_name email e_mail user_id account mpan phone_number")
_ADDRESSES = names("mac ip address serial serial_number sn imei bssid ieee connections")
_ABSENCE = re.compile(
    r"\b(?:away|absent|absence|holidays?|vacation|trip|travel(?:l?ing)?|presence|present"
    r"|(?:un)?occupied|occupancy|armed|nobody|noone|(?:any|some|every|no) ?(?:one|body)"
    r"|(?:is|at|not|left|leaves?|leaving|people|persons|family) home|home alone|last seen"
    r"|(?:house|home) empty|empty (?:house|home)|out of (?:town|office)|arrival|arrived?|departure"
    r"|urlaub|abwesend|anwesend|vakantie|afwezig|aanwezig|vacances|vacaciones)\b"
)
_RANDOM = re.compile(
    r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{16,}"
    r"|(?-i:(?=[A-Za-z]*[a-z][A-Z]{2})[A-Za-z]{16,})",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"(?<![\d.])\d{1,3}\.\d{2,}")
_PRECISE = re.compile(r"-?\d{1,3}\.\d{4,}")
_FIX = re.compile(r"-?\d{1,3}\.\d{5,8}")  # a division leaves more decimals than a receiver
_ANGLE = re.compile(r"(?i)[°º](?! ?[cf])|deg(?!\w* ?[cf])|\brad|arc|\blat|\blon|^[nsew]$")
_NO_PLACES_UNIT = re.compile(
    r"[mkMG]?(?:Wh?|Wp|VA?|A|Hz|J)|[hk]?Pa|°[CF]|%|lx|dBm?"
    r"|(?!°|deg)[^/]+/(?:s|min|h|d|m[²³]|[kM]?Wh)"  # a rate, unlike `°N/S` or `lat/lon`
)
_NO_VALUES = ANY_ENTITYS_STATES | names("on off true false none null *** **redacted**")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", name).lower())


@lru_cache(20_000)
def kind_of(key: str) -> Private | None:
    """What a value under this key is, however the key is spelt."""
    words = _words(key)
    while len(words) > 1 and words[-1] in _FORMS and words[-2] != "pin":
        words.pop()
    if not words:
        return None
    if _ends_in_secret(words):
        return Private.SECRET
    endings = {words[-1], "_".join(words[-2:])}
    if words[-1] in _LOCATIONS or words[0] in _LOCATIONS - {"long"}:
        return Private.LOCATION
    if endings & _ACCOUNTS:
        return Private.ACCOUNT
    return Private.ADDRESS if endings & _ADDRESSES else None


def _ends_in_secret(words: list[str]) -> bool:
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if (ordinary := _ORDINARY_AFTER.get(last.removesuffix("s"))) is not None:
        return before not in ordinary and bool(before or not last.startswith("key"))
    is_named = last in _SECRET_WORDS or f"{before}_{last}" in _SECRET_PAIRS
    return is_named or bool(_SECRET_ENDING.search(last))


def is_telling(value: object) -> bool:
    """Whether it is a single value that could give anything away."""
    is_scalar = isinstance(value, str | int | float)
    return is_scalar and str(value).strip().lower() not in _NO_VALUES and bool(str(value).strip())


def is_secret(key: str, value: object) -> bool:
    """`key` may be an entity's id, with its state."""
    if not is_telling(value) or "{{" in (text := str(value).strip()) or "{%" in text:
        return False
    if is_entity_id(key):
        return holds_secret(key)
    if key.lower() in ("key", "keys"):
        return looks_random(text)
    if kind_of(key) is not Private.SECRET or is_entity_id(text):
        return False
    # A small number is a connector's pin or a setting, and one under `tokens` is a count.
    is_count = key.lower().endswith("tokens") and text.isdigit()
    return not (is_count or re.fullmatch(r"-?\d\d?(\.\d+)?|GPIO\d+", text))


def is_coordinate(key: str, value: object) -> bool:
    """A whole degree, or a tenth, is no one's address."""
    if not isinstance(value, str | float | int) or "{" in str(value):
        return False
    if kind_of(key) is Private.LOCATION:
        return bool(_FRACTION.search(str(value)) or re.fullmatch(r"-?\d{6,}(\.\d+)?", str(value)))
    words = _words(key)
    is_reading = _MEASURED.intersection(words) and _PLACED.isdisjoint(words)
    return bool(_BEARINGS.intersection(words[-1:]) and not is_reading and is_precise(value))


def is_private(key: str, value: object) -> bool:
    """Whether it is masked wherever it would be shown."""
    return _may_be_private(key) and (is_secret(key, value) or is_coordinate(key, value))


@lru_cache(20_000)
def _may_be_private(key: str) -> bool:
    """Nearly every key is ruled out here, at the cost of one look-up."""
    is_named = kind_of(key) or _BEARINGS.intersection(_words(key)) or key.lower() in ("key", "keys")
    return bool(is_named or (is_entity_id(key) and holds_secret(key)))


def holds_secret(entity_id: str, attributes: Mapping[str, Any] | None = None) -> bool:
    """Whether an entity's state is a password or a code."""
    if not attributes:
        return _is_code(*entity_id.partition(".")[::2])
    titles = (entity_id.partition(".")[2], str(attributes.get("friendly_name", "")))
    domain = domain_of(entity_id)
    return attributes.get("mode") == "password" or any(_is_code(domain, t) for t in titles)


def is_secret_state(state: Mapping[str, Any]) -> bool:
    """Of a state in the shape of Home Assistant's API."""
    traits = found if isinstance(found := state.get("attributes"), dict) else {}
    name = state.get("entity_id")
    return isinstance(name, str) and is_telling(state.get("state")) and holds_secret(name, traits)


@lru_cache(20_000)
def _is_code(domain: str, title: str) -> bool:
    if domain not in _TYPED_IN:
        return domain in ("sensor", "input_select", "select") and kind_of(title) is Private.SECRET
    words = _words(title)
    beginnings = (words[:end] for end in range(1, len(words) + 1))
    is_named = "keypad" in words or any(map(_ends_in_secret, beginnings))
    return is_named and words[-1] not in _FACTS


def holds_coordinate(entity_id: str, state: object, unit: object) -> bool:
    """Whether an entity's state is a coordinate, by its name or as an angle of such precision."""
    if _NO_PLACES_UNIT.fullmatch(str(unit)):
        return False
    is_fine = is_precise(state) or re.fullmatch(r"-?\d{6,}(\.\d+)?", str(state))
    return is_coordinate(entity_id, state) or bool(is_fine and _ANGLE.search(str(unit or "")))


def kinds_in(name: str) -> set[Private]:
    """What any part of an entity's name suggests, for where a needless guess costs little."""
    words = _words(name)
    parts = {*words, *("_".join(words[at : at + 2]) for at in range(len(words)))}
    found = {kind for part in parts - {"long"} if (kind := kind_of(part))}
    return found | ({Private.SECRET} if "key" in words else set())


def is_about_absence(name: str) -> bool:
    """Whether a name, an option or a state speaks of who is in, or of when nobody is."""
    return bool(_ABSENCE.search(" ".join(_words(name))))


def is_precise(value: object) -> bool:
    """Whether a number has the size and the decimals of a coordinate."""
    return bool(_PRECISE.fullmatch(str(value))) and abs(float(str(value))) <= 360


def is_near(value: object, home: Iterable[float]) -> bool:
    """Whether a number, under whatever name, is a fix within a day trip of one of these."""
    large = (degrees for degrees in home if abs(degrees) > 10)  # prices are near the small ones
    return bool(_FIX.fullmatch(str(value))) and any(abs(float(str(value)) - x) < 2 for x in large)


def coarse(value: Any) -> Any:
    """No reading needs the decimals of a coordinate, which may come under any name and unit."""
    if isinstance(value, dict):
        return {key: coarse(child) for key, child in value.items()}
    if isinstance(value, list):
        return [coarse(child) for child in value]
    is_price = re.fullmatch(r"-?0\.\d{4}", str(value))
    return type(value)(f"{float(value):.3g}") if is_precise(value) and not is_price else value


def looks_random(text: str) -> bool:
    return bool(_RANDOM.search(text))


def is_entity_id(text: str) -> bool:
    return domain_of(text) in ENTITY_DOMAINS and bool(ENTITY_ID.fullmatch(text))
