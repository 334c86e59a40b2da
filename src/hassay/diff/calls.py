"""The calls that only one side made, grouped by automation and put in plain words."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from hassay.base.wording import count, lasting, some
from hassay.logic.routines import Routine
from hassay.protocol import Call

FURTHEST = 6 * 3600  # two calls further apart than this are not one call moved

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
# An object's address and a context's id differ from one process to the next.
_ACCIDENTAL = re.compile(r" at 0x[0-9a-f]+|01[0-9A-HJKMNP-TV-Z]{24}")
_PLACES = ("area_id", "floor_id", "label_id", "device_id")


@dataclass(frozen=True)
class SideCall:
    """A call, with who made it."""

    side: Literal["base", "head"]
    timestamp: float
    call: Call
    routine: Routine | None

    @property
    def target(self) -> tuple[str, tuple[str, ...]]:
        return self.call["action"], tuple(self.call["entity_id"])


Pair = tuple[SideCall, SideCall]  # the base's, and the head's


@dataclass
class Group:
    """One automation's differences. Each call is in exactly one list."""

    routine: Routine | None  # the head's, if it has it
    gone: list[SideCall] = field(default_factory=list)
    new: list[SideCall] = field(default_factory=list)
    moved: list[Pair] = field(default_factory=list)
    altered: list[Pair] = field(default_factory=list)

    @property
    def calls(self) -> list[SideCall]:
        paired = [made for pair in (*self.moved, *self.altered) for made in pair]
        return sorted([*self.gone, *self.new, *paired], key=lambda m: (m.timestamp, m.side))

    @property
    def sentence(self) -> str:
        clauses = [*_moves(self.moved), *_alterations(self.altered)]
        for calls, one, many in (
            (self.gone, "no longer happens", "no longer happen"),
            (self.new, "is new", "are new"),
        ):
            if calls:
                subject = f"{len(calls):,}" if clauses else count(len(calls), "call")
                clauses.append(f"{subject} {one if len(calls) == 1 else many}")
        return "; ".join(clauses)


def canonical(value: Any) -> str:
    """The same text for the same data, whatever the order of its keys, and for 20 as for 20.0."""

    def number(text: str) -> float:
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


def essence(value: Any, key: str = "") -> Any:
    """Without what only comes of how a value was written: quotes, line breaks, a list of one."""
    if isinstance(value, dict):
        return {name: essence(item, name) for name, item in value.items()}
    if key in _PLACES or (key == "entity_id" and isinstance(value, list)):
        return sorted(map(str, value if isinstance(value, list) else [value]))
    if isinstance(value, list):
        return list(map(essence, value))
    if not isinstance(value, str):
        return value
    text = " ".join((value if "entry" in str(key) else _ACCIDENTAL.sub("", value)).split())
    return text if not _NUMBER.fullmatch(text) else float(text) if "." in text else int(text)


def grouped(
    base: Iterable[SideCall],
    head: Iterable[SideCall],
    end: float,
    counterparts: Mapping[Routine, Routine],
) -> list[Group]:
    """Calls after `end` count only as the other half of one before it."""
    groups: dict[Routine | None, Group] = {}
    for made in sorted([*base, *head], key=lambda made: made.timestamp):
        routine = made.routine
        if routine and made.side == "base":
            routine = counterparts.get(routine, routine)
        group = groups.setdefault(routine, Group(routine))
        (group.gone if made.side == "base" else group.new).append(made)
    for group in groups.values():
        group.altered = _take(group, lambda made: made.call["action"], _at_once)
        group.moved = _take(
            group, lambda made: (made.target, canonical(made.call["data"])), _shifted
        )
        group.moved += _take(group, lambda made: made.target, _nearest)
        for pairs in (group.altered, group.moved):
            pairs[:] = [pair for pair in pairs if min(made.timestamp for made in pair) <= end]
        for calls in (group.gone, group.new):
            calls[:] = [made for made in calls if made.timestamp <= end]
    return sorted((g for g in groups.values() if g.calls), key=lambda group: -len(group.calls))


def _take(
    group: Group,
    key: Callable[[SideCall], Hashable],
    pairing: Callable[[list[SideCall], list[SideCall]], list[Pair]],
) -> list[Pair]:
    """Pairs up calls with the same key, and takes them out of `gone` and `new`."""
    alike: dict[Hashable, tuple[list[SideCall], list[SideCall]]] = defaultdict(lambda: ([], []))
    for made in (*group.gone, *group.new):
        alike[key(made)][made.side == "head"].append(made)
    pairs = [pair for old, new in alike.values() if old and new for pair in pairing(old, new)]
    taken = {id(made) for pair in pairs for made in pair}
    group.gone = [made for made in group.gone if id(made) not in taken]
    group.new = [made for made in group.new if id(made) not in taken]
    return pairs


def _at_once(old: list[SideCall], new: list[SideCall], shift: float = 0) -> list[Pair]:
    pairs, index = [], 0
    for made in old:
        while index < len(new) and new[index].timestamp < made.timestamp + shift - 1:
            index += 1
        if index < len(new) and new[index].timestamp <= made.timestamp + shift + 1:
            pairs.append((made, new[index]))
            index += 1
    return pairs


def _shifted(old: list[SideCall], new: list[SideCall]) -> list[Pair]:
    """The calls that have all moved by one amount, as a changed delay or time moves them."""
    shifts = Counter(
        round(other.timestamp - made.timestamp) for made in old for other in _around(new, made, 3)
    )
    shift = min(shifts, key=lambda shift: (-shifts[shift], abs(shift)), default=0)
    is_usual = shifts[shift] >= max(2, min(len(old), len(new)) / 2)
    return _at_once(old, new, shift) if is_usual else []


def _nearest(old: list[SideCall], new: list[SideCall]) -> list[Pair]:
    def nearest(calls: list[SideCall], to: SideCall) -> SideCall | None:
        return min(
            _around(calls, to, 1), key=lambda m: abs(m.timestamp - to.timestamp), default=None
        )

    return [
        (made, other)
        for made in old
        if (other := nearest(new, made)) and nearest(old, other) is made
    ]


def _around(calls: list[SideCall], made: SideCall, reach: int) -> list[SideCall]:
    index = bisect_left(calls, made.timestamp, key=lambda other: other.timestamp)
    near = calls[max(0, index - reach) : index + reach]
    return [other for other in near if abs(other.timestamp - made.timestamp) <= FURTHEST]


def _moves(pairs: list[Pair]) -> Iterator[str]:
    shifts = [round(new.timestamp - old.timestamp) for old, new in pairs]
    for word, sign in (("later", 1), ("earlier", -1)):
        if amounts := [shift * sign for shift in shifts if shift * sign > 0]:
            least, most = lasting(min(amounts)), lasting(max(amounts))
            each = "each " * (len(amounts) > 1)
            by = f"{each}{least}" if max(amounts) - min(amounts) <= 1 else f"{least} to {most}"
            yield f"{count(len(amounts), 'call')}, {by} {word}"


def _alterations(pairs: list[Pair]) -> Iterator[str]:
    keys: dict[str, None] = {}
    for old, new in pairs:
        before, after = ({"target": m.call["entity_id"], **m.call["data"]} for m in (old, new))
        kept = {k for k in before if k in after and canonical(before[k]) == canonical(after[k])}
        keys |= dict.fromkeys(key for key in before | after if key not in kept)
    if pairs:
        yield f"{count(len(pairs), 'call')} with a different {some(keys)}"
