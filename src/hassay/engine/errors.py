"""Why a request fails: it cannot be done, or hassay is at fault."""

import traceback
from importlib.metadata import version
from pathlib import Path

from hassay.protocol import Failure

_PACKAGE = Path(__file__).parents[1]
# These arise wherever a limit happens to be reached.
_NOT_SLIPS = (MemoryError, RecursionError, OSError)
_own_faults: list[BaseException] = []


class RequestError(Exception):
    """A request that cannot be carried out. The message is for the user."""

    def __init__(self, message: str, entity_id: str | None = None) -> None:
        super().__init__(message)
        self.entity_id = entity_id  # the one that could not be found or set


class Unsupported(BaseException):
    """This release is not as hassay expects. Not an Exception, which Home Assistant would catch."""


def note_if_own(error: BaseException | None) -> None:
    """For errors that Home Assistant catches, and would put down to the automation at hand."""
    while error is not None:
        if type(error).__module__ == "builtins" and not isinstance(error, _NOT_SLIPS):
            files = [f.f_code.co_filename for f, _ in traceback.walk_tb(error.__traceback__)]
            if files and Path(files[-1]).is_relative_to(_PACKAGE):
                _own_faults.append(error)
        error = error.__cause__


def raise_own_fault() -> None:
    if _own_faults:
        raise _own_faults[0]


def failure_for(error: BaseException) -> Failure:
    """A crash's message has only its type and place, since its text may quote a secret."""
    if isinstance(error, Unsupported):
        release = version("homeassistant")
        return Failure(
            kind="unsupported", message=str(error), release=release, node=None, ended=True
        )
    last = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{type(error).__name__} in the engine, at {Path(last.filename).name}:{last.lineno}"
    details = "".join(traceback.format_exception(error))
    return Failure(kind="crash", message=message, details=details, node=None, ended=True)
