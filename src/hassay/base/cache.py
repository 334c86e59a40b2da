"""The one cache folder, and results remembered in it by the content that they came from."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from hassay.base.errors import CannotRun
from hassay.base.files import write_unsynced


def cache_folder() -> Path:
    moved = os.environ.get("HASSAY_CACHE")
    return Path(moved).expanduser().absolute() if moved else user_cache_path("hassay")


def digest(*texts: str) -> str:
    joined = "\0".join(texts).encode(errors="surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:32]


@cache
def code_digest() -> str:
    """Of all of hassay, for results that much of it has a hand in."""
    found = hashlib.sha256()
    for folder, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith((".py", ".json"))):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 - it is faster
                found.update(file.read())
    return found.hexdigest()


class Results:
    """A JSON object kept between runs on one repository. Losing it costs time, not the verdict."""

    def __init__(self, name: str, repository: Path | None) -> None:
        """With no repository, nothing is kept."""
        self.path = cache_folder() / "results" / f"{name}-{digest(str(repository))}.json"
        self._is_kept = repository is not None

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def write(self, results: dict[str, Any]) -> None:
        with suppress(CannotRun):
            if self._is_kept:
                write_unsynced(self.path, json.dumps(results))


class Memo:
    """JSON results of a pure function of text, kept between runs on one repository, if any.

    `method` must change whenever the function does, so that a stale result is never used.
    """

    def __init__(self, name: str, repository: Path | None, method: str) -> None:
        self._results = Results(name, repository)
        self._method = digest(method)
        self._used: dict[str, Any] = {}
        self._stored = self._results.read()

    def get(self, text: str, compute: Callable[[str], Any]) -> Any:
        key = digest(self._method, text)
        if key not in self._used:
            self._used[key] = self._stored[key] if key in self._stored else compute(text)
        return self._used[key]

    def save(self) -> None:
        if self._used.keys() - self._stored.keys():
            self._stored = dict(self._used)
            self._results.write(self._stored)
