"""A profile of the engine's own process, for `hassay bench profile`."""

import base64
import cProfile
import marshal

_profiler = cProfile.Profile()


def start() -> None:
    _profiler.clear()
    _profiler.enable()


def end() -> str:
    """The bytes of a .prof file, in base 64, since the engine cannot write outside."""
    _profiler.create_stats()
    return base64.b64encode(marshal.dumps(_profiler.stats, 4)).decode()
