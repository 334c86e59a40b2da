"""The one store of a target's that tells more than the API does."""

from typing import Any

from hassay.base.errors import CannotRun
from hassay.deploy.target.folder import Target
from hassay.snapshot.reading.stored import config_entries_in

_ENTRIES = ".storage/core.config_entries"


def config_entries_of(target: Target) -> list[dict[str, Any]]:
    if text := target.fetch([_ENTRIES])[_ENTRIES]:
        return config_entries_in(f"{target}/.storage", text)
    raise CannotRun(f"{target}: there is no {_ENTRIES} there")
