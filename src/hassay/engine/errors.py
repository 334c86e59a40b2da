"""Why a request fails: it cannot be done, or hassay is at fault."""

import traceback
from pathlib import Path

from hassay.protocol import Failure


class RequestError(Exception):
    """A request that cannot be carried out. The message is for the user."""


def crash(error: BaseException) -> Failure:
    """The message has only the error's type and place, since its text may quote a secret."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{type(error).__name__} in the engine, at {Path(last.filename).name}:{last.lineno}"
    details = "".join(traceback.format_exception(error))
    return Failure(kind="crash", message=message, details=details, node=None, ended=True)
