"""The verbs of a behaviour test, for YAML steps and for the `home` fixture alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from hassay.base.errors import Crash
from hassay.base.models import Strict, describe
from hassay.base.wording import some
from hassay.client.engines import Engines
from hassay.client.home import DEFAULT_START, Home
from hassay.client.process import RequestRefused, TimedOut
from hassay.protocol import Call, Reached
from hassay.report.of_tests import Failure
from hassay.source.nodes import Location
from hassay.testing import failures, model
from hassay.testing.acts import act, is_for_start_up, presets_of, teach_zha_buttons, updates_of
from hassay.testing.expectations import Unmet, verify
from hassay.testing.failures.bearing import Subject, names_in
from hassay.testing.made_up import MadeUp
from hassay.testing.matching import BadMatch
from hassay.testing.model import Step
from hassay.testing.notifications import Notifications
from hassay.testing.plausible import require_possible, require_target
from hassay.testing.shared import SetUp

_Result = TypeVar("_Result")
_Model = TypeVar("_Model", bound=Strict)

__tracebackhide__ = True  # pytest then shows the line of the test, and none from here


class Failed(AssertionError):
    """An expectation did not hold, or the home could not do what the test asked."""

    failure: Failure | None = None


class TestedHome:
    """One fresh home. It boots at the first verb that is not about how it starts."""

    __test__ = False

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._stack = ExitStack()
        self._opened: Home | None = None
        self._shared = SetUp()
        self._at: str | None = None
        self._given: dict[str, model.WrittenState] = {}
        self._head: list[Step] = []  # what holds during start-up too
        self._touched: set[str] = set()
        self._last_read = Subject()
        self._notifications = Notifications()
        self._calls_heard = 0  # of those that the home holds, by the notifications
        self._made_up = MadeUp(engines)
        self._topics: dict[str, bool] = {}  # with whether anything listens
        self.crash: Crash | None = None  # kept, since the test's own code could swallow it
        self.covered: list[Reached] = []

    def share(self, set_up: SetUp) -> None:
        """What the test itself says goes over this."""
        self._before_boot("setup")
        self._shared = self._shared.under(set_up)

    def at(self, when: str | datetime) -> None:
        self._before_boot("at")
        self._at = _parse(model.Start, at=when).at

    def given(self, states: Mapping[str, Any]) -> None:
        self._before_boot("given")
        parsed = _parse(model.Start, given=states).given
        try:
            require_possible(parsed, self._engines.project.ha_version)
        except Unmet as unmet:
            raise Failed(str(unmet)) from None
        self._given |= parsed

    def start_with(
        self,
        at: str | datetime | None = None,
        given: Mapping[str, Any] | None = None,
        setup: Sequence[Any] = (),
    ) -> None:
        if setup:
            steps = _parse(model.Shared, setup=setup).setup
            self.share(SetUp(steps=tuple((step, None) for step in steps)))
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

    def answer(self, title: Any, **which: str) -> None:
        """The options are `notification`, `phone` and `reply`."""
        self.perform(_parse(Step, answer={"title": title, **which}))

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
        calls = self._with_home(lambda home: list(home.calls))
        self._last_read = Subject(seen=names_in(calls))
        return [cast(Call, {key: v for key, v in call.items() if key != "via"}) for call in calls]

    @property
    def is_booted(self) -> bool:
        return self._opened is not None

    @property
    def is_reused(self) -> bool:
        return bool(self._opened and self._opened.is_reused)

    def boot(self) -> None:
        self._with_home(lambda home: None)

    def perform(self, step: Step) -> Any:
        if not self._opened and is_for_start_up(step):
            self._head.append(step)
            return None
        self.boot()
        if step.verb != "expect_error":
            self.raise_errors()
        if step.verb.startswith("expect"):
            self._with_home(lambda home: self._made_up.check(home, step))
            return self._with_home(lambda home: self._verify(home, step))
        return self._with_home(lambda home: self._act(home, step))

    def _verify(self, home: Home, step: Step) -> None:
        self._hear_calls(home)
        try:
            verify(self._engines, home, step)
        finally:
            self._calls_heard = len(home.calls)

    def _hear_calls(self, home: Home) -> None:
        self._notifications.receive(home.calls[self._calls_heard :])
        self._calls_heard = len(home.calls)

    def _act(self, home: Home, step: Step) -> Any:
        if step.answer:
            self._hear_calls(home)
            snapshot = self._engines.project.snapshot
            devices = (snapshot and snapshot.devices) or ()
            step = Step(fire=self._notifications.answer(step.answer, devices))
        if step.fire:
            teach_zha_buttons(self._engines.project, home, step.fire)
        self._touched.update(step.set or ())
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
                "\n".join(dict.fromkeys(failures.located(self._engines, e) for e in errors))
            )

    def explain(self, summary: str) -> Failure:
        """For a plain `assert`, which is taken to be about what the test read last."""
        home = self._opened
        return failures.explain(self._engines, home, summary, self._last_read, self._touched)

    def close(self) -> None:
        with self._stack, suppress(TimedOut, RequestRefused):
            if self._opened and self._opened.is_open:
                self.covered = [(at, path, how) for at, path, how in self._opened.coverage()]
                self._opened.close()

    def _before_boot(self, verb: str) -> None:
        if self._opened:
            raise Failed(f"`{verb}` must come before every other step")

    def _read(self, entity_id: str) -> dict[str, Any]:
        self._with_home(lambda home: self._made_up.check_entities(home, [entity_id]))
        self._last_read = Subject([entity_id])
        return self._with_home(lambda home: home.states([entity_id])[entity_id])

    def _with_home(self, work: Callable[[Home], _Result]) -> _Result:
        try:
            return work(self._opened or self._open())
        except RequestRefused as refusal:
            shared = not self._opened and self._start.given_at.get(refusal.entity_id or "")
            place = f" ({shared})" if shared else failures.place_of(self._engines, refusal.node)
            raise self._failure(f"{refusal}{place}") from None
        except Unmet as unmet:
            raise self._failure(str(unmet), unmet.subject) from None
        except (TimedOut, BadMatch) as error:
            raise self._failure(str(error)) from None
        except Crash as crash:
            self.crash = crash
            raise

    @property
    def _start(self) -> SetUp:
        return self._shared.under(SetUp(self._at, self._given))

    def _open(self) -> Home:
        start = self._start
        for name, place in start.given_at.items():
            with _placed_at(place):
                require_possible({name: start.given[name]}, self._engines.project.ha_version)
        self._made_up.given(start.given)
        early = [step for step, _ in takewhile(lambda one: is_for_start_up(one[0]), start.steps)]
        presets = [preset for step in (*early, *self._head) for preset in presets_of(step)]
        engine = self._stack.enter_context(self._engines.take())
        at, given = start.at or DEFAULT_START, updates_of(start.given)
        home = self._opened = engine.open(at, given, presets=presets)
        if later := start.steps[len(early) :]:
            for step, where in later:
                with _placed_at(where):
                    self._act(home, step)
            for step in self._head:  # or the set-up's mocks would win over the test's
                act(home, step)
            self._hear_calls(home)
            home.calls, self._calls_heard = [], 0
        return home

    def _failure(self, summary: str, subject: Subject | None = None) -> Failed:
        about = subject or Subject()
        failure = failures.explain(self._engines, self._opened, summary, about, self._touched)
        failed = Failed(failures.as_text(failure))
        failed.failure = failure
        return failed


@contextmanager
def _placed_at(place: Location | None) -> Iterator[None]:
    """For what is shared, since a failure is reported at the test's own line."""
    try:
        yield
    except (Unmet, RequestRefused) as error:
        raise Unmet(f"{error} ({place or 'in the set-up'})") from None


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
