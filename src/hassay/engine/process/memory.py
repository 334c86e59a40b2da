"""Makes a process cheaper to fork."""

import ctypes
import sys
from asyncio import Future, Task
from collections import abc
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

_ARENA = 256 << 20  # no other mapping of a new process is as large
_MADV_HUGEPAGE = 14
_COMMON = (type(None), bool, int, float, str, list, tuple, dict, datetime, timedelta, Future, Task)
_KINDS = (
    *(abc.Awaitable, abc.Coroutine, abc.Generator, abc.Iterable, abc.Mapping, abc.Sequence),
    *(abc.MutableMapping, abc.MutableSequence, abc.MutableSet),
)


def classify_common_types() -> None:
    """The first `isinstance(x, Mapping)` for a type visits every subclass, in each fork anew."""
    for common, kind in product(_COMMON, _KINDS):
        issubclass(common, kind)


def use_huge_pages() -> None:
    """A fork copies, and its end frees, an entry for each page.

    Only mimalloc keeps Python's objects in one stretch, which can be marked before it is used.
    """
    if sys.platform != "linux":
        return
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, access, _, _, file = line.split()[:5]
        start, end = (int(address, 16) for address in span.split(b"-"))
        if access == b"rw-p" and file == b"0" and end - start >= _ARENA:
            advise(start, end - start, _MADV_HUGEPAGE)
