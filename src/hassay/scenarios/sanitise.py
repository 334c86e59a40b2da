"""Takes credentials out of what is about to be stored in a scenario."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from hassay.ha.domains import ENTITY_ID
from hassay.privacy.credentials import MASK, mask_credentials
from hassay.scenarios.values import texts_in, with_texts

REDACTED = "**REDACTED**"  # as Home Assistant's own diagnostics write it
_SECRET_KEY = re.compile(
    r"(?:^|_)(?:pass(?:code)?|pwd|pin|psk|credentials?|cookies?|bearer|auth(?:orization)?"
    r"|webhook_(?:id|url)|cloudhook_url|session_id|user_?name|e_?mail"
    r"|(?:alarm|access|pin|default)_code)s?$"
    r"|(?:pass(?:word|wd|phrase)|token|secret"
    r"|(?:api|app|access|auth|client|private|local|secret|encryption|license|subscription)_?key)"
    r"s?(?:_?\d|_hash|_value|_pem)?$"
)
_TOKEN = re.compile(
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]*|(?<=\bBearer )[\w.~+/=-]{8,}"
    r"|(?<=^Basic )(?=.*[a-z].*[A-Z\d=])(?:[A-Za-z\d+/=]{4}){3,}$"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*"
)
# Elsewhere "code: 500" is masked to be safe. Here that would change an input.
_MAY_HOLD_ONE = re.compile(r"(?i)://|[?&]\w+=|passw|token|api_?key|secret|authorization")
_SECRET_ENTITY = re.compile(r"[._](?:password|passphrase|secret|api_?key|token)$")
_SHORTEST_COPY = 8  # a shorter text elsewhere may be equal by chance
_SHORTEST_QUOTED = 4  # in a message, where masking too much changes no result


def masked(message: str, holder: Any) -> str:
    """A message, without whatever it quotes of the secrets in `holder`."""
    return _cleaner(holder, _SHORTEST_QUOTED)(message)


def _cleaner(holder: Any, shortest: int) -> Callable[[str], str]:
    known = sorted(set(_secrets_in(holder)), key=len, reverse=True)
    copies = [re.escape(text) for text in known if len(text) >= shortest]
    pattern = re.compile("|".join([*copies, _TOKEN.pattern]))

    @cache  # forecasts repeat their timestamps thousands of times
    def clean(text: str) -> str:
        # A password such as `homeassistant` is a word of entity ids too, which must stay ids.
        if ENTITY_ID.fullmatch(text) and text not in known:
            return pattern.sub(lambda copy: copy[0] if copy[0].isalpha() else REDACTED, text)
        hidden = mask_credentials(text) if _MAY_HOLD_ONE.search(text) else text
        return pattern.sub(REDACTED, text if hidden == text else hidden.replace(MASK, REDACTED))

    return clean


def without_secrets(document: Any, config: Any = None) -> tuple[Any, list[str]]:
    """A copy, and the path of each value that was changed. Copies of `config`'s secrets go too."""
    clean_text = _cleaner([document, config], _SHORTEST_COPY)
    paths: list[str] = []

    def clean(value: Any, path: tuple[Any, ...], is_secret: bool = False) -> Any:
        if isinstance(value, dict) and not is_secret:
            return {
                clean_text(key): clean(child, (*path, clean_text(key)), _is_secret(value, key))
                for key, child in value.items()
            }
        if isinstance(value, list) and not is_secret:
            return [clean(item, (*path, _name(item, at))) for at, item in enumerate(value)]
        if is_secret:  # the shape is kept, since the integration may look inside
            is_nested = isinstance(value, dict | list)
            result = _blanked(value) if is_nested else REDACTED
        else:
            result = with_texts(value, clean_text)
        if result != value:
            paths.append(".".join(map(str, path)))
        return result

    return clean(document, ()), paths


def _blanked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _blanked(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_blanked(child) for child in value]
    return REDACTED if isinstance(value, str) else value


def _name(item: Any, position: int) -> Any:
    return item.get("entity_id", position) if isinstance(item, dict) else position


def _is_secret(holder: dict[str, Any], key: str) -> bool:
    value = holder[key]
    if key == "state" and value not in ("on", "off", "unknown", "unavailable", ""):
        attributes = holder.get("attributes")
        is_hidden = isinstance(attributes, dict) and attributes.get("mode") == "password"
        return is_hidden or bool(_SECRET_ENTITY.search(str(holder.get("entity_id"))))
    if key in ("time", "value") or value in (None, "") or isinstance(value, bool | float):
        return False
    if key[:4].isdigit():  # a time
        return False
    if ENTITY_ID.fullmatch(key):
        return isinstance(value, str) and bool(_SECRET_ENTITY.search(key))
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s.-]", "_", key).lower()
    # A number under `pin` may as well be a connector's, and one under `tokens` is a count.
    is_count = isinstance(value, int) and words.endswith(("_pin", "s"))
    return bool(_SECRET_KEY.search(words)) and not is_count


def _secrets_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            is_secret = _is_secret(value, key)
            # A user's name is often a word of their entity ids too.
            if is_secret and not key.lower().endswith("name"):
                texts = [str(child)] if isinstance(child, int) else texts_in(child)
                yield from (text for text in texts if text != REDACTED)
            elif not is_secret:
                yield from _secrets_in(child)
    elif isinstance(value, list):
        for child in value:
            yield from _secrets_in(child)
