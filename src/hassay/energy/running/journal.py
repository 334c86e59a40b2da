"""Finished scenarios, kept beside the results file until the run is whole."""

import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from hassay.base.errors import CannotRun


class Journal:
    """A line a result, under a key that covers everything which the result depends on."""

    def __init__(self, results: Path, fresh: bool, is_whole_file: bool) -> None:
        self._path = results.with_name(f"{results.name}.partial")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a+b")
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise CannotRun(f"{results}: another run is writing this file") from None
        except OSError as error:
            raise CannotRun(f"{results}: {error.strerror}") from None
        self._offsets: dict[str, int] = {}
        self._file.seek(0)
        end = 0
        for line in () if fresh else self._file:
            try:
                key, row = json.loads(line)
                if not line.endswith(b"\n"):
                    break
                if not row["failed"]:  # a failure gets another try
                    self._offsets[key] = end
            except (ValueError, TypeError, KeyError):  # cut short by the interruption
                break
            end += len(line)
        self._file.truncate(end)
        # A look at one scenario must not cost an interrupted run of them all its results.
        self._is_kept = bool(self._offsets) and not is_whole_file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        if (kind is None and not self._is_kept) or not self._offsets:
            self._path.unlink(missing_ok=True)
        self._file.close()

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def add(self, key: str, row: dict[str, Any]) -> None:
        end = self._file.seek(0, 2)
        line = memoryview(json.dumps([key, row]).encode() + b"\n")
        try:
            while line:  # past the buffer, which would try again on closing
                line = line[os.write(self._file.fileno(), line) :]
        except OSError as error:
            self._file.truncate(end)
            raise CannotRun(f"{self._path}: cannot be written: {error.strerror}") from None
        self._offsets[key] = end

    def rows(self, keys: list[str]) -> Iterator[dict[str, Any]]:
        for key in keys:
            self._file.seek(self._offsets[key])
            yield json.loads(self._file.readline())[1]
