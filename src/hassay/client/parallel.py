"""Keeps several engines busy at once. The threads only wait on them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")

_MOST_BY_DEFAULT = 8  # each engine takes about 250 MB


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def workers_for(pieces: int, jobs: int | None) -> int:
    """`jobs`, if the user gave it; else one a core, while there is a piece of work for each."""
    return jobs or max(1, min(cores(), pieces, _MOST_BY_DEFAULT))


def in_parallel(
    work: Callable[[_Job], _Done], jobs: Iterable[_Job], workers: int
) -> Iterator[_Done]:
    """In the order given. After a failure or Ctrl-C, closing the engines ends what is running."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
