"""Answers the host's requests."""

import traceback
from pathlib import Path

from hassay.engine import foundation, seeding
from hassay.engine.channel import Channel
from hassay.engine.clock import VirtualLoop
from hassay.engine.subject import Subject
from hassay.engine.validation import validate
from hassay.protocol import Failure, Observed, World

_ANY_TIME = 1_780_000_000


class Server:
    def __init__(self, channel: Channel, scratch: Path) -> None:
        self._channel = channel
        self._scratch = scratch

    def serve(self) -> None:
        while True:
            request = self._channel.receive()
            try:
                self._channel.send(
                    {"result": getattr(self, request["verb"])(**request["arguments"])}
                )
            except Exception:
                self._channel.send(
                    {"failure": Failure(message=traceback.format_exc(), node=None, ended=True)}
                )

    def load(self, world: World) -> None:
        self._subject = Subject(world, self._scratch / "config")
        foundation.adapt(self._subject)

    def validate(self) -> Observed:
        seeding.seed("validation")
        return VirtualLoop(_ANY_TIME).complete(validate(self._subject))
