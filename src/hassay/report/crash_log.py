"""Why a run ended with no verdict, in one line. A fault in hassay also gets a log."""

import os
import shlex
import sys
import traceback
from datetime import datetime

from hassay.base.cache import cache_folder
from hassay.base.disk import full_disk_behind
from hassay.base.errors import CannotRun, Crash
from hassay.base.files import write_whole
from hassay.base.interrupts import raise_if_interrupted
from hassay.base.versions import versions
from hassay.privacy.masking import mask, mask_yaml


def reason_for(error: BaseException) -> str:
    if isinstance(error, SystemExit):  # the user's own Python, whose status is no verdict
        last = traceback.extract_tb(error.__traceback__)[-1]
        return f"{last.filename}:{last.lineno}: this exits before the run has ended"
    if isinstance(error, CannotRun):
        return mask(str(error))
    raise_if_interrupted()  # an import that Ctrl-C cuts short raises ImportError and the like
    if full := full_disk_behind(error):
        return mask(full)
    # The text of any other exception may quote a value that nothing knows to be private.
    summary = str(error) if isinstance(error, Crash) else type(error).__name__
    return f"internal error, which is a bug in hassay: {mask(summary)}. {_write_log(error)}"


def _write_log(error: BaseException) -> str:
    """Gives the sentence that says where it is."""
    path = cache_folder() / "crashes" / f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.log"
    parts = [f"Command: {shlex.join(['hassay', *sys.argv[1:]])}\n"]
    parts.append("".join(traceback.format_exception(error)))
    if isinstance(error, Crash) and error.details:
        parts.append(f"In the engine:\n{error.details}\n")
    heading = "".join(f"{name}: {version}\n" for name, version in versions().items())
    try:
        write_whole(path, heading + mask_yaml("\n".join(parts)))
    except CannotRun as failure:
        return f"There is no log: {failure}"
    return f"To report it, attach {path}"
