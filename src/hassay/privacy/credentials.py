"""Masks credentials that can be told by their shape, wherever they came from."""

import re

MASK = "***"
_CREDENTIAL = (
    r"\w*(?:pass(?:word|wd|phrase|code)|token|secret|authorization|webhook_id"
    r"|(?:api|access|private|secret|encryption|network)[_-]?key)|(?:\w+_)?(?:code|pin|psk)"
)
# A credential written in place of a `!secret`: after its key, or inside a URL.
_INLINE = re.compile(
    rf"""(?i)(\b(?:{_CREDENTIAL})(?:["']?:\ +|":(?=")))
    (?![!{{]|["']\{{)("[^"\n]*"|'[^'\n]*'|[^\s,}}][^,}}\n]*)
    |(://[^/\s:@]*:)[^/\s@]+(?=@)
    |([?&](?:{_CREDENTIAL}|key|appid)=)[^&\s"']+
    |(?-i:\beyJ)[\w-]+\.[\w-]+\.[\w-]+  # a JSON web token, as Home Assistant's are
    """,
    re.VERBOSE,
)


def mask_credentials(text: str) -> str:
    return _INLINE.sub(lambda match: (match[1] or match[3] or match[4] or "") + MASK, text)
