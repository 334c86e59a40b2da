"""Makes a trial smaller while it still shows what it showed."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_T = TypeVar("_T")


def shrink(items: Sequence[_T], still_shows: Callable[[list[_T]], bool], tries: int) -> list[_T]:
    """The items that are needed, in their order. It asks at most `tries` times.

    It leaves out everything, then each half, and so on. Of two that would each do, the earlier
    is kept.
    """
    kept = list(range(len(items)))
    pending = [range(len(items))] * bool(items)
    for _, run in zip(range(tries), pending, strict=False):
        fewer = [index for index in kept if index not in run]
        if still_shows([items[index] for index in fewer]):
            kept = fewer
        elif len(run) > 1:
            pending += [run[len(run) // 2 :], run[: len(run) // 2]]
    return [items[index] for index in kept]
