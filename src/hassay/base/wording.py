"""Small pieces of the sentences that findings are made of."""

from collections.abc import Iterable
from difflib import get_close_matches


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known name that `name` most resembles, letter case aside."""
    by_folded = {candidate.lower(): candidate for candidate in sorted(known)}
    matches = get_close_matches(name.lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    match = nearest(name, known)
    return f"did you mean {match}?" if match else None


def slip_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is one keystroke away from: strong evidence of a typing slip."""
    return min(slips_of(name, known), default=None)


def slips_of(name: str, known: Iterable[str]) -> list[str]:
    name = name.lower()
    # One keystroke leaves either the start or the end as it was, which rules out nearly all.
    kept = max(0, len(name) // 2 - 1)
    start, end = name[:kept], name[len(name) - kept :]
    return [
        word
        for word in known
        if abs(len(word) - len(name)) <= 1
        if (folded := word.lower()).startswith(start) or folded.endswith(end)
        if _one_edit(name, folded)
    ]


def _one_edit(one: str, other: str) -> bool:
    shared = 0
    while shared < min(len(one), len(other)) and one[shared] == other[shared]:
        shared += 1
    one, other = one[shared:], other[shared:]
    if one[:1].isdigit() or other[:1].isdigit():
        return False  # lamp_2 beside lamp_1 is another lamp
    swapped = one[:2] == other[1::-1] and one[2:] == other[2:]
    return swapped or one[1:] in (other, other[1:]) or one == other[1:]


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 5) -> str:
    """A list for a sentence, cut short when it is long."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def aligned(rows: list[list[str]], words: int = 1) -> list[str]:
    """A table's lines. So many columns hold words; the rest hold numbers, set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if n < words else str.rjust for n in range(len(widths))]
    cells = (zip(pads, row, widths, strict=True) for row in rows)
    return ["  ".join(pad(text, width) for pad, text, width in row).rstrip() for row in cells]


def lasting(seconds: float) -> str:
    """A length of time, in its two largest units."""
    left = round(seconds)
    parts: list[str] = []
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        number, left = divmod(left, size)
        if number or parts:
            parts.append(count(number, unit) if number else "")
    return " ".join(filter(None, parts[:2])) or "0 seconds"
