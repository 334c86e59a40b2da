"""The engine's end of the pipes to the host."""

import json
import os
from collections.abc import Callable
from io import BytesIO
from typing import IO, Any

from hassay.privacy.values import Known
from hassay.protocol import Reply, Request


class Channel:
    def __init__(self) -> None:
        self._in: IO[bytes] = os.fdopen(os.dup(0), "rb")
        self._out: IO[bytes] = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # a stray print must not land among the messages
        self.private: Callable[[], list[Known]] = list  # what the host must mask from now on
        self._unheard = 0

    def divert(self, requests: list[Request], out: IO[bytes]) -> None:
        """For a fork that is opening a home unheard. Only its last result or a failure is sent."""
        self._in = BytesIO("".join(f"{json.dumps(request)}\n" for request in requests).encode())
        self._out, self._unheard = out, len(requests)

    def send(self, reply: Reply) -> None:
        if self._unheard and "result" in reply:
            self._unheard -= 1
            return
        if private := self.private():
            reply = {**reply, "private": [list(known) for known in private]}
        try:
            text = json.dumps(reply, default=str)
        except TypeError:  # a template may make a mapping with any keys
            text = json.dumps(_with_text_keys(reply), default=str)
        self._out.write(text.encode() + b"\n")
        self._out.flush()

    def receive(self) -> Any:
        line = self._in.readline()
        if not line:
            os._exit(1)  # the host has gone
        return json.loads(line)


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list | tuple) else value
