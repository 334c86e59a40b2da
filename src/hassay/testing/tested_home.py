"""The verbs of a behaviour test, for YAML steps and for the `home` fixture alike."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from pydantic import ValidationError

from hassay.base.errors import Crash
from hassay.base.models import Strict, describe
from hassay.base.wording import some
from hassay.client.engines import Engines
from hassay.client.home import DEFAULT_START, Home
from hassay.client.process import RequestRefused, TimedOut
from hassay.protocol import Call, ConditionPreset, DevicePreset, MockPreset, Preset, StateUpdate
from hassay.testing import explain, model
from hassay.testing.expectations import Unmet, verify
from hassay.testing.made_up import MadeUp
from hassay.testing.model import Step
from hassay.testing.plausible import require_possible, require_target

_Result = TypeVar("_Result")
_Model = TypeVar("_Model", bound=Strict)

__tracebackhide__ = True  # pytest then shows the line of the test, and none from here


class Failed(AssertionError):
    """An expectation did not hold, or the home could not do what the test asked."""


class TestedHome:
    """One fresh home. It boots at the first verb that is not about how it starts."""

    __test__ = False

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._stack = ExitStack()
        self._opened: Home | None = None
        self._at = DEFAULT_START
        self._given: dict[str, StateUpdate] = {}
        self._presets: list[Preset] = []
        self._made_up = MadeUp(engines)
        self._topics: dict[str, bool] = {}  # with whether anything listens
        self.crash: Crash | None = None  # kept, since the test's own code could swallow it
        self.covered: list[tuple[int, str]] = []

    def at(self, when: str | datetime) -> None:
        self._before_boot("at")
        self._at = _parse(model.Start, at=when).at or DEFAULT_START

    def given(self, states: Mapping[str, Any]) -> None:
        self._before_boot("given")
        parsed = _parse(model.Start, given=states).given
        try:
            require_possible(parsed, self._engines.project.ha_version)
        except Unmet as unmet:
            raise Failed(str(unmet)) from None
        self._given |= _wanted(parsed)
        self._made_up.given(parsed)

    def start_with(
        self, at: str | datetime | None = None, given: Mapping[str, Any] | None = None
    ) -> None:
        if at:
            self.at(at)
        self.given(given or {})

    def set(self, states: Mapping[str, Any] | str, state: Any = None, **attributes: Any) -> None:
        self.perform(_parse(Step, set=_one_or_many(states, state, attributes)))

    def wait(self, duration: str | timedelta) -> None:
        self.perform(_parse(Step, wait=duration))

    def wait_until(self, when: str | datetime) -> None:
        self.perform(_parse(Step, wait_until=when))

    def fire(self, event_type: str, data: Mapping[str, Any] | None = None) -> None:
        self.perform(_parse(Step, fire={"event_type": event_type, "data": data or {}}))

    def call(self, action: str, target: Any = None, data: Mapping[str, Any] | None = None) -> Any:
        target = target if isinstance(target, Mapping) else target and {"entity_id": target}
        return self.perform(
            _parse(Step, call={"action": action, "target": target or {}, "data": data or {}})
        )

    def restart(self, down: str | timedelta = "0s") -> None:
        self.perform(_parse(Step, restart={"down": down}))

    def mock(self, action: str, response: Any = None, error: str | None = None) -> None:
        self.perform(_parse(Step, mock={"action": action, "response": response, "error": error}))

    def mqtt(self, topic: str, payload: Any = "") -> None:
        self.perform(_parse(Step, mqtt={"topic": topic, "payload": payload}))

    def webhook(self, webhook_id: str, **request: Any) -> None:
        self.perform(_parse(Step, webhook={"webhook_id": webhook_id, **request}))

    def trigger(self, **fields: Any) -> None:
        self.perform(_parse(Step, trigger=fields))

    def condition(self, result: bool, **fields: Any) -> None:
        self.perform(_parse(Step, condition={**fields, "result": result}))

    def device(
        self, entity_id: str, travel: str | timedelta | None = None, jam: bool | None = None
    ) -> None:
        self.perform(_parse(Step, device={entity_id: {"travel": travel, "jam": jam}}))

    def expect(
        self,
        states: Mapping[str, Any] | str,
        state: Any = None,
        *,
        tolerance: float | None = None,
        **attributes: Any,
    ) -> None:
        self.perform(
            _parse(Step, expect=_one_or_many(states, state, attributes), tolerance=tolerance)
        )

    def expect_calls(self, calls: list[Any], **options: Any) -> None:
        """The options are `only` and `tolerance`."""
        self.perform(_parse(Step, expect_calls=calls, **options))

    def expect_template(self, template: str) -> None:
        self.perform(_parse(Step, expect_template=template))

    def expect_error(self, text: str) -> None:
        self.perform(_parse(Step, expect_error=text))

    def expect_no_log(self, text: str) -> None:
        self.perform(_parse(Step, expect_no_log=text))

    def state(self, entity_id: str) -> str:
        return str(self._read(entity_id)["state"])

    def attributes(self, entity_id: str) -> dict[str, Any]:
        return dict(self._read(entity_id)["attributes"])

    def render(self, template: str) -> Any:
        self._with_home(lambda home: self._made_up.check_template(home, template))
        return self._with_home(lambda home: home.render(template))

    @property
    def now(self) -> datetime:
        return self._with_home(lambda home: home.now)

    @property
    def calls(self) -> list[Call]:
        """The calls since the last `expect_calls`."""
        self._with_home(lambda home: self._made_up.check_calls(home, [], True, None))
        return self._with_home(lambda home: list(home.calls))

    @property
    def is_booted(self) -> bool:
        return self._opened is not None

    def boot(self) -> None:
        self._with_home(lambda home: None)

    def perform(self, step: Step) -> Any:
        if not self._opened and _is_for_start_up(step):
            self._presets += _presets(step)
            return None
        self.boot()
        if step.verb != "expect_error":
            self.raise_errors()
        if step.verb.startswith("expect"):
            self._with_home(lambda home: self._made_up.check(home, step))
            return self._with_home(lambda home: verify(self._engines, home, step))
        return self._with_home(lambda home: self._act(home, step))

    def _act(self, home: Home, step: Step) -> Any:
        require_possible(step.set or {}, self._engines.project.ha_version)
        if step.call:
            require_target(self._engines, home, step.call.target)
        self._made_up.performed(step)
        result = act(home, step)
        if step.mqtt:
            self._topics[step.mqtt.topic] = result
        return result

    def finish(self) -> None:
        """What can be judged only once the last step is done."""
        self.raise_errors()
        if self._topics and not any(self._topics.values()):
            raise self._failure(
                f"not checked: nothing in the configuration listens to {some(self._topics)}\n"
                "fix: correct the topic; for an entity that MQTT discovers, use `set`"
            )

    def raise_errors(self) -> None:
        """An automation's error fails the test, unless the very next step expects it."""
        if self._opened and (errors := self._opened.errors):
            self._opened.errors = []
            raise self._failure(
                "\n".join(dict.fromkeys(explain.located(self._engines, e) for e in errors))
            )

    def close(self) -> None:
        with self._stack, suppress(TimedOut, RequestRefused):
            if self._opened and self._opened.is_open:
                self.covered = self._opened.covered()
                self._opened.close()

    def _before_boot(self, verb: str) -> None:
        if self._opened:
            raise Failed(f"`{verb}` must come before every other step")

    def _read(self, entity_id: str) -> dict[str, Any]:
        self._with_home(lambda home: self._made_up.check_entities(home, [entity_id]))
        return self._with_home(lambda home: home.states([entity_id])[entity_id])

    def _with_home(self, work: Callable[[Home], _Result]) -> _Result:
        try:
            if self._opened is None:
                engine = self._stack.enter_context(self._engines.take())
                self._opened = engine.open(self._at, self._given, presets=self._presets)
            return work(self._opened)
        except RequestRefused as refusal:
            place = explain.place_of(self._engines, refusal.node)
            raise self._failure(f"{refusal}{place}") from None
        except Unmet as unmet:
            raise self._failure(str(unmet), unmet.about) from None
        except TimedOut as error:
            raise self._failure(str(error)) from None
        except Crash as crash:
            self.crash = crash
            raise

    def _failure(self, summary: str, about: Collection[str] = ()) -> Failed:
        return Failed(explain.failure_message(self._engines, self._opened, summary, about))


def act(home: Home, step: Step) -> Any:
    if step.set:
        home.set(_wanted(step.set))
    elif step.wait is not None:
        home.wait(step.wait)
    elif step.wait_until:
        home.wait_until(step.wait_until)
    elif step.fire:
        home.fire(step.fire.event_type, step.fire.data)
    elif step.call:
        return home.call(step.call.action, step.call.target, step.call.data)
    elif step.restart:
        home.restart(step.restart.down)
    elif presets := _presets(step):
        for preset in presets:
            home.preset(preset)
    elif step.mqtt:
        payload = step.mqtt.payload
        text = payload if isinstance(payload, str) else json.dumps(payload)
        return home.publish(step.mqtt.topic, text)
    elif hook := step.webhook:
        home.webhook(hook.webhook_id, hook.method.upper(), hook.body, hook.data, hook.query)
    elif step.trigger:
        home.trigger(step.trigger)
    return None


def _is_for_start_up(step: Step) -> bool:
    """At the head of a test these come before the boot, since runs at start-up may need them."""
    return bool(step.condition or (step.mock and step.mock.error is None))


def _presets(step: Step) -> list[Preset]:
    if mock := step.mock:
        return [
            MockPreset(kind="mock", action=mock.action, response=mock.response, error=mock.error)
        ]
    if step.condition:
        fields = dict(step.condition)
        return [ConditionPreset(kind="condition", result=fields.pop("result"), fields=fields)]
    return [
        DevicePreset(kind="device", entity_id=name, travel=wanted.travel, jam=wanted.jam)
        for name, wanted in (step.device or {}).items()
    ]


def _parse(shape: type[_Model], **fields: Any) -> _Model:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise Failed("\n".join(describe(fault, shape) for fault in error.errors())) from None


def _one_or_many(states: Mapping[str, Any] | str, state: Any, attributes: dict[str, Any]) -> Any:
    if not isinstance(states, str) and (state is not None or attributes):
        raise Failed("give a mapping of entities, or one entity with its state and attributes")
    return (
        {states: {"state": state, "attributes": attributes}} if isinstance(states, str) else states
    )


def _wanted(states: Mapping[str, model.WrittenState]) -> dict[str, StateUpdate]:
    return {
        entity_id: StateUpdate(attributes=wanted.attributes)
        | (StateUpdate() if wanted.state is None else StateUpdate(state=wanted.state))
        for entity_id, wanted in states.items()
    }
