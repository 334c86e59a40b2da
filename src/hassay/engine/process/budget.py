"""Limits that end a template or a loop which would otherwise run for ever."""

import signal
from collections.abc import Callable
from typing import Any

TEMPLATE_SECONDS = 5
STEPS_PER_MINUTE = 20_000
CHANGES_PER_MINUTE = 1_000  # of one computed entity


class TemplateOverrun(BaseException):
    """Not an Exception, which Jinja and Home Assistant would catch and carry on from."""


def within_template_budget(work: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Processor time is what counts, so a busy machine cannot fail a sound template."""
    if signal.getitimer(signal.ITIMER_PROF)[0]:
        return work(*arguments, **options)
    signal.setitimer(signal.ITIMER_PROF, TEMPLATE_SECONDS)
    try:
        return work(*arguments, **options)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _overrun(*arguments: Any) -> None:
    raise TemplateOverrun


signal.signal(signal.SIGPROF, _overrun)
