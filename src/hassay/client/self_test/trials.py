"""What must be seen in the self-test's homes. Each yields a claim, and whether it held."""

from collections.abc import Callable, Generator
from datetime import timedelta
from typing import Protocol

from hassay.client.home import Home
from hassay.privacy.credentials import MASK
from hassay.privacy.masking import mask
from hassay.protocol import ConditionPreset, MockPreset, StateUpdate
from hassay.protocol.verbs import EngineVerbs

Claims = Generator[tuple[str, bool], None, None]


class Opener(Protocol):
    def __call__(self, given: dict[str, str], inspect: bool = False) -> Home: ...


def core(engine: EngineVerbs, open_home: Opener) -> Claims:
    rules = [problem["rule"] for problem in engine.validate({})["problems"]]
    yield "validation finds the one fault", rules == ["unknown-template-name"]
    engine.prepare()
    with open_home({}, inspect=True) as home:
        rules = [problem["rule"] for problem in home.inspection()["problems"]]
        yield "an error at boot is seen", rules == ["template-error"]
    with open_home({"input_boolean.kept": "on", "sensor.computed": "given"}) as home:
        for claims in (_given, _time, _calls, _errors, _conditions, _devices, _restart, _privacy):
            yield from claims(home)
    with open_home({}) as home:
        home.watch(for_history=True)
        home.render("{{ states.light | list }}")
        read = home.feed([], home.now.timestamp())["read"]
        yield "what is read is noted", {"light.hall", "sensor.n"} <= set(read)


def history(engine: EngineVerbs, open_home: Opener) -> Claims:
    engine.prepare()
    with open_home({"binary_sensor.door": "on", "sensor.n": "7"}) as home:
        states = _state(home, "sensor.opened"), _state(home, "sensor.filtered")
        yield "history is kept", states == ("1", "7.0") and not home.logged()


def mqtt(engine: EngineVerbs, open_home: Opener) -> Claims:
    engine.prepare()
    with open_home({}) as home:
        home.publish("tank", "full")
        states = _state(home, "sensor.level"), _state(home, "counter.heard")
        yield "an MQTT message is heard", states == ("full", "1")


BY_HOME: dict[str, Callable[[EngineVerbs, Opener], Claims]] = {
    "core": core,
    "history": history,
    "mqtt": mqtt,
}


def _given(home: Home) -> Claims:
    home.call("homeassistant.update_entity", {"entity_id": "sensor.faulty"}, {})
    yield "a given state is shown", _state(home, "sensor.computed") == "given"
    home.set({"input_boolean.dark": StateUpdate(state="on")})
    yield "a given state gives way", _state(home, "sensor.computed") == "on"
    home.set({"input_boolean.dark": StateUpdate(state="off")})


def _time(home: Home) -> Claims:
    start, before = home.now, _state(home, "counter.noon")
    home.wait(60)
    counts = before, _state(home, "counter.noon"), _state(home, "counter.later")
    yield "time triggers fire once, on the second", counts == ("0", "1", "1")
    yield "the clock moves", home.now - start == timedelta(seconds=60)
    yield "start-up has ended", _state(home, "input_boolean.kept") == "on"


def _calls(home: Home) -> Claims:
    home.call("automation.reload", {}, {})
    yield "a reload works", not home.errors
    home.fire("call", {})
    calls = [(call["action"], call["entity_id"], call["data"]) for call in home.calls]
    yield "a call is recorded", calls == [("light.turn_on", ["light.hall"], {"brightness_pct": 40})]
    yield "a device obeys", _state(home, "light.hall") == "on"
    yield "steps are followed", (0, "action/0") in home.covered()


def _errors(home: Home) -> Claims:
    for event in ("step_raises", "variable_raises", "condition_raises"):
        home.errors.clear()
        home.fire(event, {})
        yield f"an error is seen when a {event.replace('_', ' ')}", len(home.errors) == 1
    home.errors.clear()
    home.set({"sensor.n": StateUpdate(state="0")})
    yield "an error is seen when a trigger raises", len(home.errors) == 1
    home.errors.clear()
    home.preset(MockPreset(kind="mock", action="notify.phone", response=None, error="no signal"))
    home.fire("handled", {})
    yield "a handled error is not counted", not home.errors


def _conditions(home: Home) -> Claims:
    home.fire("conditions", {})
    false = [line["text"] for line in home.timeline() if "condition false" in line["text"]]
    yield "false conditions are seen", len(false) == 3 and "wanted state on" in false[0]
    yield "a made-up state is noticed", any("undefined" in g["what"] for g in home.guesses)


def _devices(home: Home) -> Claims:
    home.calls.clear()
    home.trigger({"type": "pressed"})
    home.trigger({"command": "hello"})
    home.set({"light.porch": StateUpdate(state="off")})
    home.set({"light.porch": StateUpdate(state="on")})
    for fields in ({"type": "alive"}, {"condition": "outside.is_ready"}):
        home.preset(ConditionPreset(kind="condition", fields=fields, result=False))
        home.trigger({"type": "pressed"})
        home.preset(ConditionPreset(kind="condition", fields=fields, result=True))
    actions = [call["action"] for call in home.calls]
    yield (
        "integrations' triggers, conditions and actions stand in",
        actions == ["mobile_app.notify"] * 3,
    )


def _restart(home: Home) -> Claims:
    home.restart(10)
    yield "a restart restores", _state(home, "counter.later") == "1"


def _privacy(home: Home) -> Claims:
    home.fire("private", {})
    yield "a value made from a secret is masked", mask(home.calls[-1]["data"]["message"]) == MASK


def _state(home: Home, entity_id: str) -> str:
    return str(home.states([entity_id])[entity_id]["state"])
