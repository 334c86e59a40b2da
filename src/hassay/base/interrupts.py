"""Ctrl-C, and the signals that mean the same: status 130 and no traceback, whenever they come."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

STATUS = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_AGAIN_SECONDS = 0.05
_REPEAT_SECONDS = 2
_EXIT_SECONDS = 5

_has_come = False
_deaf_until = 0.0


def raise_if_interrupted() -> None:
    """Before an error is called a bug: an import that is cut short can raise anything."""
    if _has_come:
        raise KeyboardInterrupt


def run_to_the_end(command: Callable[[], object]) -> NoReturn:
    """Runs the whole of a process's work, and exits."""
    status: Any = STATUS
    try:
        try:
            _install()
            command()
            status = 0
        except SystemExit as leaving:
            status = leaving.code
        finally:
            _handle_with(signal.SIG_IGN)  # what is left is tidying up
    except BaseException as error:
        if not (_has_come or isinstance(error, KeyboardInterrupt)):
            raise
        _handle_with(signal.SIG_IGN)
    # A thread that one of the user's tests left running would hold the process for ever.
    _after(_EXIT_SECONDS, lambda: os._exit(status if isinstance(status, int) else 2))
    gc.freeze()  # or Python would search all that was loaded for garbage, only to exit
    sys.exit(status)


def _install() -> None:
    unraisable, in_a_thread = sys.unraisablehook, threading.excepthook

    def on_unraisable(event: Any) -> None:
        """Python drops what is raised in a finaliser, so the interrupt is sent again."""
        global _deaf_until
        if isinstance(event.exc_value, KeyboardInterrupt):
            _deaf_until = 0
            _after(_AGAIN_SECONDS, lambda: os.kill(os.getpid(), signal.SIGTERM))
        elif not _has_come:
            unraisable(event)

    sys.unraisablehook = on_unraisable
    threading.excepthook = lambda event: None if _has_come else in_a_thread(event)
    _handle_with(_interrupt)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)  # `__main__` holds them until now


def _handle_with(handler: Any) -> None:
    for each in _SIGNALS:
        if signal.getsignal(each) is not signal.SIG_IGN:  # as under nohup
            signal.signal(each, handler)


def _interrupt(*_: object) -> None:
    global _has_come, _deaf_until
    if time.monotonic() >= _deaf_until:  # a key held down must not cut the tidying short
        _has_come, _deaf_until = True, time.monotonic() + _REPEAT_SECONDS
        raise KeyboardInterrupt


def _after(seconds: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    with suppress(RuntimeError):  # no thread can start
        timer.start()
