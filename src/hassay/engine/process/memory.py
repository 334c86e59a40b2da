"""Makes a process cheaper to fork."""

import ctypes
import sys
from pathlib import Path

_HUGE_PAGE = 2 << 20
_MADV_COLLAPSE = 25


def use_huge_pages() -> None:
    """A fork copies, and its end frees, an entry for each page. Linux before 6.1 declines."""
    if sys.platform != "linux":
        return
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, access, _, _, file = line.split()[:5]
        start, end = (int(address, 16) for address in span.split(b"-"))
        if access == b"rw-p" and file == b"0" and end - start >= _HUGE_PAGE:
            advise(start, end - start, _MADV_COLLAPSE)
