"""A home in real time, whose frontend the host carries from loopback to a Unix socket."""

import json
import secrets
import select
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hassay.base.errors import CannotRun
from hassay.client.engines import SET_UP_SECONDS
from hassay.client.frozen import ScenarioHome, load
from hassay.client.process import EngineProcess, RequestRefused
from hassay.environments.environment import Environment
from hassay.environments.launcher import Launch
from hassay.protocol import EngineInput, IntegrationSource, Overlay
from hassay.protocol.sim import LOGIN_PATH
from hassay.protocol.verbs import FrontendVerbs


class BrowsableHome(ScenarioHome, FrontendVerbs):
    """It answers the browser while it is being asked something, so keep it attending."""

    def ask(self, verb: str, /, **arguments: Any) -> Any:
        self.seconds_left = SET_UP_SECONDS
        return super().ask(verb, **arguments)


@dataclass
class Address:
    """Where the browser finds one home after another."""

    port: int
    listener: socket.socket
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def link(self) -> str:
        return f"http://127.0.0.1:{self.port}{LOGIN_PATH}?token={self.token}"

    @contextmanager
    def home(
        self, environment: Environment, subject: EngineInput | IntegrationSource, setting: Overlay
    ) -> Iterator[BrowsableHome]:
        (file,) = environment.folder.glob("lib/*/*/homeassistant/components/frontend/manifest.json")
        environment.install(json.loads(file.read_bytes())["requirements"])
        setting = Overlay(**setting)
        setting["listener"] = self.listener.fileno()
        with closing(EngineProcess(_HandingDown(environment, setting["listener"]))) as process:
            load(process, subject)
            try:
                yield BrowsableHome(process, SET_UP_SECONDS, datetime.now(UTC), setting)
            except RequestRefused as refusal:
                raise CannotRun(str(refusal)) from None


@contextmanager
def address_on(port: int) -> Iterator[Address]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="hassay-"))
        path = str(Path(folder, "http"))  # in a folder that only this user can enter
        try:
            proxy = stack.enter_context(_Proxy(port, path))
        except OSError as error:
            raise CannotRun(f"port {port}: {error.strerror}; choose another with --port") from None
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(path)
        listener.listen()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        stack.callback(proxy.shutdown)
        yield Address(proxy.server_address[1], listener)


class _HandingDown:
    def __init__(self, environment: Environment, descriptor: int) -> None:
        self._environment, self._descriptor = environment, descriptor
        self.folder = environment.folder

    def launch(self) -> Launch:
        return replace(self._environment.launch(), inherited=(self._descriptor,))

    def install(self, requirements: list[str]) -> None:
        self._environment.install(requirements)


class _Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, port: int, path: str) -> None:
        super().__init__(("127.0.0.1", port), socketserver.BaseRequestHandler)
        self._path = path

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as engine:
            engine.connect(self._path)
            other = {request: engine, engine: request}
            while True:
                for ready in select.select(list(other), [], [])[0]:
                    if not (data := ready.recv(1 << 16)):
                        return
                    other[ready].sendall(data)
