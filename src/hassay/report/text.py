"""Making users' text safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters would drive a terminal, and XML cannot hold them."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
