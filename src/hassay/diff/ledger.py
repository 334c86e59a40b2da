"""Cancels each call against its twin on the other side, and so holds only what differs."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator
from operator import itemgetter
from typing import Generic, TypeVar

_T = TypeVar("_T")
_TIME = itemgetter(0)


class Ledger(Generic[_T]):
    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance  # seconds between two calls that are the same call
        self._unmatched: dict[tuple[bool, Hashable], list[tuple[float, _T]]] = defaultdict(list)

    def add(self, side: bool, key: Hashable, time: float, item: _T) -> _T | None:
        """Gives its twin, if the other side has one waiting."""
        others = self._unmatched.get((not side, key), [])
        index = bisect_left(others, time - self._tolerance, key=_TIME)
        if index == len(others) or others[index][0] > time + self._tolerance:
            insort(self._unmatched[side, key], (time, item), key=_TIME)
            return None
        _, twin = others.pop(index)
        if not others:
            del self._unmatched[not side, key]
        return twin

    def left(self, side: bool) -> Iterator[_T]:
        for (owner, _), entries in self._unmatched.items():
            if owner == side:
                yield from (item for _, item in entries)
