"""Answers the host's requests. Each home runs in a fork, which has the pipes until it ends."""

import gc
import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from hassay.engine import bootstrap, compiling, patches, privacy, seeding
from hassay.engine.clock import VirtualLoop
from hassay.engine.errors import RequestError, Unsupported, failure_for, raise_own_fault
from hassay.engine.home.home import Home
from hassay.engine.home.moments import timestamp_of
from hassay.engine.home.recording.footprint import Touches, routine_states
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.process import isolation, memory
from hassay.engine.process.channel import Channel
from hassay.engine.rehearsal import Rehearsal
from hassay.engine.scenario import integration
from hassay.engine.scenario.modes import new_home
from hassay.engine.validation import validate
from hassay.protocol import (
    EngineInput,
    Failure,
    IntegrationSource,
    Observed,
    Overlay,
    Preset,
    Remembered,
    Reply,
    Request,
    StateUpdate,
)
from hassay.protocol.footprint import FootprintVerbs
from hassay.protocol.observations import SoundSection
from hassay.protocol.verbs import VERBS, EngineVerbs, Sender
from hassay.source.nodes import Kind, Node

# When work is done whose result does not depend on the time.
_ANY_TIME = 1_700_000_000


class Server(EngineVerbs, FootprintVerbs):
    def __init__(self, channel: Channel, scratch: Path) -> None:
        self._channel = channel
        channel.private = privacy.take_found
        self._scratch = scratch
        self._is_frozen = False

    def serve(self) -> None:
        while True:
            request = self._channel.receive()
            if request["verb"] == "open":
                self._run_in_fork(**request["arguments"])
                continue
            if request["verb"] == "inspected_aside":
                self._channel.send(self._reply_from_aside())
                continue
            try:
                self._channel.send({"result": _answer(self, request)})
            except (Exception, Unsupported) as error:
                self._channel.send({"failure": failure_for(error)})

    def load(self, world: EngineInput) -> None:
        if self._is_frozen:
            gc.unfreeze()
        if hasattr(self, "_loaded"):
            gc.enable()
        self._loaded = LoadedConfig(world, Path(tempfile.mkdtemp(dir=self._scratch)))
        self._shared: Home | None = None
        self._observed: Observed | None = None
        bootstrap.adapt(self._loaded)

    def validate(self, sound: dict[str, SoundSection]) -> Observed:
        if self._observed is None:
            seeding.seed("validation")
            self._shared = None  # there is one current instance, and one store
            self._observed = VirtualLoop(_ANY_TIME).complete(validate(self._loaded, sound))
        return self._observed

    def prepare(self) -> None:
        if self._shared is None:
            if any(node.kind is Kind.MADE_UP for node in self._loaded.nodes):
                self.validate({})  # which finds values that the schemas accept
            self._shared = Home(self._loaded, _ANY_TIME)
            patches.check_private_names()
            memory.classify_common_types()
            self._is_frozen = True
            gc.freeze()  # or the collector would copy every page into each fork
            gc.enable()

    def routine_states(self) -> list[Any]:
        assert self._shared
        return routine_states(self._shared.hass)

    def recall(self, remembered: Remembered) -> None:
        compiling.recall(remembered)

    def to_remember(self) -> Remembered | None:
        by_text = self._loaded.nodes_by_template
        public = (text for text in by_text if not any(node.secret for node in by_text[text]))
        return compiling.to_save(text for text in public if not privacy.is_private(text))

    def import_integration(self, source: IntegrationSource) -> None:
        integration.import_ahead(source)

    def inspect_aside(self, at: str, seconds: float) -> None:
        out = tempfile.TemporaryFile()  # noqa: SIM115 - closed once it is read
        if pid := isolation.fork():
            self._aside = pid, out
            return
        waiting = Request(verb="wait", arguments={"seconds": seconds})
        self._channel.divert([waiting, Request(verb="inspection", arguments={})], out)
        self._run_home(at=at, given={}, cold=False, inspect=True)

    def _reply_from_aside(self) -> Reply:
        pid, out = self._aside
        os.waitpid(pid, 0)
        compiling.learn_from_fork()
        with out:
            out.seek(0)
            reply: Reply = json.loads(out.readline() or "{}")
        return reply if "result" in reply or "failure" in reply else {"result": None}

    def _fork(self) -> bool:
        """True in the child. False in the parent, once the child has ended."""
        if (pid := isolation.fork()) and os.waitpid(pid, 0)[1]:
            os._exit(1)  # it died without a word, so the host must see the pipe close
        return not pid

    def _run_in_fork(self, **opening: Any) -> None:
        if self._fork():
            self._run_home(**opening)
        compiling.learn_from_fork()

    def _run_home(self, **opening: Any) -> NoReturn:
        try:
            self._serve_home(**opening)
        except RequestError as refusal:
            self._refuse(refusal, ended=True)
        except BaseException as error:
            self._channel.send({"failure": failure_for(error)})
        os._exit(0)

    def _serve_home(
        self,
        at: str,
        given: dict[str, StateUpdate],
        cold: bool,
        inspect: bool,
        presets: Sequence[Preset] = (),
        setting: Overlay | None = None,
        rehearsal: bool = False,
        footprint: bool = False,
    ) -> NoReturn:
        assert self._shared
        if setting:
            home = new_home(self._loaded, at, setting)
        else:
            home = Home(self._loaded, timestamp_of(at)) if cold else self._shared
        touches = Touches(self._loaded) if footprint else None
        for preset in presets:
            home.preset(preset)
        director = Rehearsal(home) if rehearsal else None
        home.start(at, given, inspect, self._end)
        raise_own_fault()
        self._reply(home, None)
        while (request := self._channel.receive())["verb"] != "close":
            if request["verb"] == "fork" and not self._fork():
                continue
            home.guard.reset()
            try:
                receiver = director if director and hasattr(director, request["verb"]) else home
                self._reply(home, _answer(receiver, request))
            except RequestError as refusal:
                self._refuse(refusal, ended=False)
        self._reply(home, touches and touches.footprint())
        os._exit(0)

    def _reply(self, home: Home, value: Any) -> None:
        self._channel.send({"result": home.journal.reply(value)})

    def _end(self, message: str, node: Node | None) -> NoReturn:
        number = node.number if node else None
        failure = Failure(kind="runaway", message=message, node=number, ended=True)
        self._channel.send({"failure": failure})
        os._exit(0)

    def _refuse(self, refusal: RequestError, ended: bool) -> None:
        failure = Failure(kind="refusal", message=str(refusal), node=None, ended=ended)
        failure["entity_id"] = refusal.entity_id
        self._channel.send({"failure": failure})


def _answer(receiver: Sender, request: Request) -> Any:
    assert request["verb"] in VERBS, request["verb"]
    try:
        return getattr(receiver, request["verb"])(**request["arguments"])
    finally:
        raise_own_fault()
