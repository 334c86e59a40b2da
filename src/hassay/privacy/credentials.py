"""Finds what is private in a text by its shape, wherever it came from."""

import re
from collections.abc import Iterable, Iterator

from hassay.privacy.classifier import (
    Private,
    is_private,
    is_telling,
    kind_of,
    looks_random,
)

MASK = "***"
Span = tuple[int, int]

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_LIST = r"\[[^\[\]{}\n]*\]"
_QUOTED_KEY = re.compile(r"""\\?["']([\w .-]{1,64})\\?["']: *""")
_DATA = re.compile(rf"""\\"[^"\n]*\\"|{_QUOTED}|{_LIST}|-?\d[\d.]*""")
_BARE_KEY = re.compile(r"""(?<![\w.!-])([\w.-]{1,64})["']?: +(?:&\S+ +)?""")
_YAML_VALUE = re.compile(rf"{_QUOTED}|{_LIST}|(?![!{{|>*#])[^\s,}}][^,}}\n]*")
_BLOCK = re.compile(r"""(?m)^([-+ ]*)["']?([\w.-]+)["']?: *(?:[|>][-+\d]* *)?(?:#.*)?$""")
# These start at a sign, and the name is looked for afterwards, which is many times quicker.
_WORD = rf"""({_QUOTED}|[^\s&"',;)}}]+)"""
_EQUALS = re.compile(rf"""=(?=(?:=? *(?=["'])|(?![=\s])){_WORD})""")
_NAME_BEFORE = re.compile(r"""([\w.-]+)["']?[\])]?$""")
_OPTION = re.compile(rf" --?([\w-]{{2,64}})(?= +(?!-){_WORD})")
_URL = re.compile(r"://(?:([^/\s@]*)@)?[^/\s?]*([^\s\"'<>]*)")
_TOKEN = re.compile(
    r"""\beyJ[\w-]+\.[\w-]+\.[\w-]*   # a JSON web token, as Home Assistant's are
    | (?<=\bBearer\ )[\w.~+/=-]{8,}
    | (?<=\bBasic\ )(?=\S*[a-z]\S*[A-Z\d=])(?:[A-Za-z\d+/=]{4}){3,}(?![\w=])
    | (?<=/webhook/)[\w-]+ | (?<=/with/key/)[\w-]+ | (?<=/bot)\d+:[\w-]+
    | (?<=\bsshpass\ -p\ )[^\s{]+ | (?<=\ -u\ )[\w.@-]+:[^\s"'{]+
    | \b(?:gh[pousr]_|github_pat_|xox[abp]-|glsa_|sk-)[\w-]{20,}
    | -----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*?(?:-----END[A-Z ]*-----|\Z)""",
    re.VERBOSE,
)
_TOKEN_SIGN = re.compile(r"eyJ|Bearer|Basic|/w|/bot| -[pu] |gh[pousr]_|_pat_|xox|glsa_|sk-|BEGIN")
_DECIMALS = re.compile(r"\.\d{4}")
_PLACE = re.compile(
    r"(?<![\d.])(?<!\d, )(?<!\d,)(-?[1-6]\d\.\d{4,})"
    r"(?:, ?|[/; ]|%2C)(-?\d{1,3}\.\d{4,})(?!\d|, ?-?\d)"
)


def mask_credentials(text: str) -> str:
    """For YAML as it was written, or any text in which masking too much does no harm."""
    return masked(text, [*in_any_text(text), *in_yaml(text)])


def masked(text: str, spans: Iterable[Span], mask: str = MASK) -> str:
    """Spans may overlap. The lines stay as many as they were."""
    pieces, done = [], -1
    for start, end in sorted(spans):
        if start > done:
            pieces += [text[max(done, 0) : start], mask]
        if end > done:
            pieces.append(f"\n{mask}" * text.count("\n", max(start, done), end))
            done = end
    return "".join(pieces) + text[max(done, 0) :]


def in_any_text(text: str) -> Iterator[Span]:
    """Only shapes that prose does not have: "status code: 500" is left alone."""
    if len(text) < 8:
        return
    if _TOKEN_SIGN.search(text):
        yield from (match.span() for match in _TOKEN.finditer(text))
    for match in _PLACE.finditer(text) if _DECIMALS.search(text) else ():
        if abs(float(match[1]) - float(match[2])) > 3:  # or they are two readings of one thing
            yield from (match.span(1), match.span(2))
    if "://" in text:
        yield from (span for match in _URL.finditer(text) for span in _in_url(match))
    if "=" in text or " -" in text:
        yield from _settings(text)
    if '":' in text or "':" in text:
        yield from _after_keys(text, _QUOTED_KEY, _DATA)


def _settings(text: str) -> Iterator[Span]:
    """In a URL, a command or a template: name=value, --name value, name == 'value'."""
    for match in _OPTION.finditer(text):
        if _is_private("api_key" if match[1] == "key" else match[1], match[2]):
            yield match.span(2)
    for match in _EQUALS.finditer(text):
        start = match.start()
        left = text[max(0, start - 64) : start].rstrip("!= ").rpartition(" ")[2]
        if not (name := _NAME_BEFORE.search(left)):
            continue
        key = "api_key" if re.search(r"[?&-]key$", left) else name[1]
        # A template compares a `code` or a `key` with words far more often than with a secret.
        is_word = text[start - 1] in " !=" and not re.search(r"\d|passw|token", key + match[1])
        is_prose = re.match(r"[A-Za-z]+( [a-z]+){2}", text[match.start(1) : match.end(1) + 40])
        if not (is_word or is_prose) and _is_private(key, match[1]):
            yield match.span(1)


def in_yaml(text: str) -> Iterator[Span]:
    """Values after their keys, and the lines of a block or a list below one."""
    yield from _after_keys(text, _BARE_KEY, _YAML_VALUE)
    for match in _BLOCK.finditer(text):
        if kind_of(match[2]) in (Private.SECRET, Private.LOCATION) or match[2] == "key":
            yield from _below(text, match)


def _below(text: str, key: re.Match[str]) -> Iterator[Span]:
    is_block = bool(re.search(r": *[|>]", key[0]))
    for line in re.compile(r"\n([-+ ]*)(.*)").finditer(text, key.end()):
        if line[2] and len(line[1]) <= len(key[1]):
            return
        if not is_block and re.match(r"""["']?[\w.-]+["']?:( |$)""", line[2]):
            return  # a mapping, whose keys speak for themselves
        if _is_private(key[2], line[2]):
            yield line.span(2)


def _after_keys(text: str, keys: re.Pattern[str], values: re.Pattern[str]) -> Iterator[Span]:
    for key in keys.finditer(text):
        if (value := values.match(text, key.end())) and _is_private(key[1], value[0]):
            yield value.span()


def _is_private(key: str, written: str) -> bool:
    value = written.strip("\\\"' ")
    return value != "[]" and not value.startswith(("{", "$", "!")) and is_private(key, value)


def _in_url(url: re.Match[str]) -> Iterator[Span]:
    if account := url[1]:
        name, colon, password = account.partition(":")
        if is_telling(password) and "{{" not in password:
            yield url.start(1) + len(name + colon), url.end(1)
        if looks_random(name):
            yield url.start(1), url.start(1) + len(name)
    for part in re.finditer(r"[\w~%+-]+", url[2]):
        if looks_random(part[0]):
            yield url.start(2) + part.start(), url.start(2) + part.end()
