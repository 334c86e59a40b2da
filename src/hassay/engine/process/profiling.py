"""A profile of the engine's own process, for `hassay bench profile`."""

import base64
import cProfile
import marshal
from functools import partial
from typing import Any

from hassay.engine.clock import VirtualLoop

# Tracing C calls unbalances the stack at each call into a pybind11 library.
_profiler = cProfile.Profile(builtins=False)


def start(loop: Any) -> None:
    # The profiler keeps one stack for all threads, so executor jobs must stay on this one.
    loop.run_in_executor = partial(VirtualLoop.run_in_executor, loop)
    _profiler.clear()
    _profiler.enable()


def end() -> str:
    """The bytes of a .prof file, in base 64, since the engine cannot write outside."""
    _profiler.create_stats()
    return base64.b64encode(marshal.dumps(_profiler.stats, 4)).decode()
