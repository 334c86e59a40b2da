"""One engine process, and requests to it."""

import json
import os
import select
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any

from hassay import __version__
from hassay.base.errors import CannotRun, Crash
from hassay.environments.launcher import Launcher
from hassay.privacy.masking import remember
from hassay.privacy.values import Known
from hassay.protocol import Failure, Reply, Request
from hassay.protocol.verbs import EngineVerbs


class TimedOut(CannotRun):
    """The engine stopped answering, and has been killed."""


class EngineDied(Crash):
    """Its process ended without a word."""


class UnsupportedRelease(CannotRun):
    def __init__(self, version: str, why: str) -> None:
        super().__init__(
            f"Home Assistant {version} is not yet supported by hassay {__version__}: {why}; "
            "upgrade hassay, or choose an earlier release with --ha-version"
        )


class RequestRefused(Exception):
    """The engine could not do what was asked."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure["message"])
        self.node = failure["node"]
        self.entity_id = failure.get("entity_id")
        self.ended = failure["ended"]


@dataclass
class _Requests(EngineVerbs):
    process: "EngineProcess"
    timeout: float

    def ask(self, verb: str, /, **arguments: Any) -> Any:
        return self.process.ask(verb, self.timeout, **arguments)


class EngineProcess:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._closing = Lock()  # Ctrl-C closes it from one thread while another waits on it
        self.is_new = True  # nothing has been asked of it
        self._launch = launcher.launch()
        self._scratch = tempfile.TemporaryDirectory(prefix="hassay-")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
        variables = self._launch.variables
        self._process = subprocess.Popen(
            self._launch.command,
            env=variables and {**variables, "TMPDIR": self._scratch.name},
            cwd=self._scratch.name,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            pass_fds=self._launch.inherited,
            start_new_session=True,  # so that one signal reaches it and its forks
        )

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return not self._log.closed

    def within(self, timeout: float) -> EngineVerbs:
        return _Requests(self, timeout)

    def ask(self, verb: str, timeout: float, /, **arguments: Any) -> Any:
        self.is_new = False
        deadline = time.monotonic() + timeout
        self._send(Request(verb=verb, arguments=arguments))
        while "install" in (reply := self._receive(deadline)):
            self._launcher.install(reply["install"])
            deadline = time.monotonic() + timeout
            self._send({})
        if failure := reply.get("failure"):
            if failure["kind"] in ("refusal", "runaway"):
                raise RequestRefused(failure)
            self.close()
            if failure["kind"] == "unsupported":
                raise UnsupportedRelease(failure["release"], failure["message"])
            raise Crash(failure["message"], failure.get("details", ""))
        return reply["result"]

    def close(self) -> None:
        with self._closing:
            if self.is_alive:
                self._end()

    def _end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        if self._launch.stop:
            subprocess.run(self._launch.stop, capture_output=True, check=False)
        self._log.close()
        self._scratch.cleanup()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        data = memoryview(json.dumps(message, default=str).encode() + b"\n")
        try:
            while data:
                data = data[self._process.stdin.write(data) :]
        except BrokenPipeError:
            raise EngineDied("the engine died", self._last_words()) from None

    def _receive(self, deadline: float) -> Reply:
        assert self._process.stdout
        line = bytearray()
        while not line.endswith(b"\n"):
            left = max(0, deadline - time.monotonic())
            if not select.select([self._process.stdout], [], [], left)[0]:
                self.close()
                raise TimedOut("the engine did not answer within its time limit")
            if not (chunk := self._process.stdout.read(1 << 16)):
                raise EngineDied("the engine died", self._last_words())
            line += chunk
        reply: Reply = json.loads(line)
        remember(Known(*parts) for parts in reply.get("private", ()))
        return reply

    def _last_words(self) -> str:
        with self._closing:
            log = b""
            if self.is_alive:
                self._log.seek(0)
                log = self._log.read()
                self._end()
        return log[-20_000:].decode(errors="replace").strip()
