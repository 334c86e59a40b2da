"""Making users' text safe to show."""

import json
import re
from datetime import datetime

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters would drive a terminal, and XML cannot hold them."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def gist(error: str) -> str:
    """One of Home Assistant's error messages, less its wrapping and the template's own text."""
    text = " ".join(error.replace("\\'", "'").split())
    text = re.sub(r" when rendering template .*?( but no default was specified|$)", "", text)
    text = re.sub(r"['\"]?\) while processing template .*", "", text)
    return re.sub(r"^.*(Error|error|raised): ", "", text)[:160]


def clock(time: str) -> str:
    return f"{datetime.fromisoformat(time):%a %d %b %H:%M:%S}"


def as_data(data: dict[str, object]) -> str:
    return json.dumps(data, ensure_ascii=False) if data else ""
