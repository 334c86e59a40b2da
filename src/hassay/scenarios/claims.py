"""Whether a folder that looks like a scenario is hassay's, in a project that may be anyone's."""

import re
from contextlib import suppress
from pathlib import Path

from hassay.ha.roots import home_above

_HEAD_BYTES = 100_000
# What a scenario's environment holds, and what Home Assistant wraps a download in.
_SIGNS = re.compile(rb'"(ha_version|haeo_version|optimization_start_time|home_assistant)"\s*:')
_SUBJECT = re.compile(rb'(?s)(?=.*"integration"\s*:)(?=.*"start_time"\s*:)')


def is_for_home_assistant(file: Path) -> bool:
    """By the project around it, or else by what it says."""
    if home_above(file) or any((above / "custom_components").is_dir() for above in file.parents):
        return True
    for each in (file, file.with_name("environment.json")):
        with suppress(OSError), each.open("rb") as opened:
            head = opened.read(_HEAD_BYTES)
            if _SIGNS.search(head) or _SUBJECT.match(head):
                return True
    return False
