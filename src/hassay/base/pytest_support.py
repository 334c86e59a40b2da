"""What both pytest plugins need."""

from typing import Any, NoReturn

import pytest

from hassay.base.errors import CannotRun, Crash

ENDED_BY = pytest.StashKey[Exception]()


def add_option_if_given(parser: pytest.Parser, args: list[str], name: str, **how: Any) -> None:
    """Another plugin or a conftest.py may own the option, so it is taken only if used and free."""
    is_given = any(arg.partition("=")[0] in (name, "-h", "--help") for arg in args)
    typed = name if how.get("action") else f"{name}=0"
    if is_given and parser.parse_known_and_unknown_args([typed])[1]:
        parser.getgroup("hassay").addoption(name, **how)


def end_with(config: pytest.Config, error: Exception) -> NoReturn:
    """Ends the session with no verdict: status 2, which pytest-xdist passes on too."""
    config.stash[ENDED_BY] = error
    why = str(error)
    if not isinstance(error, CannotRun):  # another exception's text may quote the user's values
        what = why if isinstance(error, Crash) else type(error).__name__
        why = f"internal error, which is a bug in hassay: {what}"
    pytest.exit(f"hassay: {why}", pytest.ExitCode.INTERRUPTED)
