"""What both pytest plugins need."""

from typing import Any, NoReturn

import pytest

# `hassay test` sets this to None, to say that it will report the error itself.
ENDED_BY = pytest.StashKey[Exception | None]()


def add_option_if_given(parser: pytest.Parser, args: list[str], name: str, **how: Any) -> None:
    """Another plugin or a conftest.py may own the option, so it is taken only if used and free."""
    is_given = any(arg.partition("=")[0] in (name, "-h", "--help") for arg in args)
    typed = name if how.get("action") else f"{name}=0"
    if is_given and parser.parse_known_and_unknown_args([typed])[1]:
        parser.getgroup("hassay").addoption(name, **how)


def end_with(config: pytest.Config, error: Exception) -> NoReturn:
    """Ends the session with no verdict: status 2, which pytest-xdist passes on too."""
    from hassay.report.crash_log import reason_for

    is_reported_later = ENDED_BY in config.stash
    config.stash[ENDED_BY] = error
    pytest.exit("" if is_reported_later else f"hassay: {reason_for(error)}", 2)
