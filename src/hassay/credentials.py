"""Masks credentials that can be told by their shape, wherever they came from."""

import re

MASK = "***"
_CREDENTIAL = r"\w*(?:password|passwd|token|api_?key|secret|authorization)|(?:\w+_)?(?:code|pin)"
# A credential written in place of a `!secret`: after its key, or inside a URL.
_INLINE = re.compile(
    rf"""(?i)(\b(?:{_CREDENTIAL})["']?:\ +)(?![!{{]|["']\{{)("[^"\n]*"|'[^'\n]*'|[^\s,}}][^,}}\n]*)
    |(://[^/\s:@]*:)[^/\s@]+(?=@)
    |([?&](?:{_CREDENTIAL}|key|appid)=)[^&\s"']+""",
    re.VERBOSE,
)


def mask_credentials(text: str) -> str:
    return _INLINE.sub(lambda match: (match[1] or match[3] or match[4]) + MASK, text)
