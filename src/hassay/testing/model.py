"""What a test may say. These models parse YAML tests and the Python verbs' arguments alike."""

import re
from datetime import datetime, time, timedelta
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from hassay.base.models import Strict
from hassay.ha.domains import ENTITY_ID

MAX_WAIT = timedelta(days=366)
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d+(?:\.\d+)?) *(ms|s|m|h|d)"


def _seconds(value: Any) -> float:
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():f}s"
    text = str(value).strip().lower()
    if clock := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", text):
        seconds = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    elif re.fullmatch(rf"(?:{_AMOUNT} *)+", text):
        seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_AMOUNT, text))
    else:
        raise ValueError(f'{text} is not a duration; write 90s, 5m, 1h30m, 2d or "00:05:00"')
    if seconds > MAX_WAIT.total_seconds():
        raise ValueError(f"a duration is at most {MAX_WAIT.days} days")
    return seconds


def _instant(value: Any) -> str:
    try:
        moment = (
            value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())
        )
    except ValueError:
        raise ValueError(f'{value} is not a date and time; write "2026-06-15 10:00:00"') from None
    if not 1971 <= moment.year <= 2200:
        raise ValueError("the year must be between 1971 and 2200")
    return moment.isoformat(" ")


def _goal(value: Any) -> str:
    text = str(value).strip().lower()
    if text in ("sunrise", "sunset"):
        return text
    if "-" in text:
        return _instant(value)
    try:
        hour, rest = text.split(":", 1)
        return time.fromisoformat(f"{hour:0>2}:{rest}").isoformat()
    except ValueError:
        raise ValueError(f'{value} is not "07:30", a date and time, sunrise or sunset') from None


def _state(value: Any) -> Any:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float | str):
        return str(value)
    raise ValueError("a state is text or a number")


def _payload(value: Any) -> Any:
    """A number goes as it was typed."""
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _name(text: str) -> str:
    if not ENTITY_ID.fullmatch(name := text.strip().lower()):
        raise ValueError(f"{text} is not of the form domain.name")
    return name


def _listed(value: Any) -> Any:
    return [piece.strip() for piece in value.split(",")] if isinstance(value, str) else value


def _schema(*types: str) -> WithJsonSchema:
    return WithJsonSchema({"type": list(types)})


Duration = Annotated[float, BeforeValidator(_seconds), _schema("string")]
Instant = Annotated[str, BeforeValidator(_instant)]
Name = Annotated[str, AfterValidator(_name)]
Text = Annotated[str, BeforeValidator(_state), _schema("string", "number", "boolean")]
Names = Annotated[list[Name], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Globs = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Tolerance = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class WrittenState(Strict):
    state: Text | None = None
    attributes: dict[str, Any] = Field(default={})

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.state is None and not self.attributes:
            raise ValueError("give a state or attributes")
        return self


class TextMatch(Strict):
    """In place of a text that a test expects."""

    contains: Text | list[Text] | None = Field(default=None, description="A part, or several.")
    matches: str | None = Field(default=None, description="A regular expression, found anywhere.")


def is_text_match(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= TextMatch.model_fields.keys()


def _text_or_match(value: Any) -> Any:
    if isinstance(value, dict) and not is_text_match(value):
        raise ValueError("give a text, {contains: part} or {matches: pattern}")
    return value if isinstance(value, dict | re.Pattern) else _state(value)


Wanted = Annotated[Any, BeforeValidator(_text_or_match, json_schema_input_type=Text | TextMatch)]


class Expected(WrittenState):
    state: Wanted | None = None
    tolerance: Tolerance | None = None


def _or_bare(key: str, forms: Any) -> BeforeValidator:
    """The value of its main key may stand for the whole."""

    def spelt_out(value: Any) -> Any:
        is_whole = isinstance(value, dict | Strict) and not is_text_match(value)
        return value if is_whole else {key: value}

    return BeforeValidator(spelt_out, json_schema_input_type=forms)


States = dict[Name, Annotated[WrittenState, _or_bare("state", WrittenState | Text)]]
Expectations = dict[Name, Annotated[Expected, _or_bare("state", Expected | Text | TextMatch)]]


class ExpectedCall(Strict):
    action: Name
    entity_id: Names | None = Field(default=None, description="All of the call's entities.")
    data: dict[str, Any] = Field(default={}, description="A subset of the call's data.")


class Fire(Strict):
    event_type: str = Field(min_length=1, max_length=64)
    data: dict[str, Any] = Field(default={})


class CallStep(Strict):
    action: Name
    target: dict[str, Any] = Field(default={})
    data: dict[str, Any] = Field(default={})


class Restart(Strict):
    down: Duration = 0


class Mock(Strict):
    action: Name
    response: dict[str, Any] | None = None
    error: str | None = None

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if (self.response is None) == (self.error is None):
            raise ValueError("give either a response or an error")
        return self


class DeviceBehaviour(Strict):
    travel: Duration | None = Field(default=None, description="How long a whole movement takes.")
    jam: bool | None = Field(default=None, description="Whether it sticks when it is next moved.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.travel is None and self.jam is None:
            raise ValueError("give travel or jam")
        return self


def _with_result(fields: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(fields.get("result"), bool) or len(fields) < 2:
        raise ValueError("give fields of the condition, and `result: true` or `result: false`")
    return fields


class Mqtt(Strict):
    topic: str = Field(min_length=1)
    payload: Annotated[Any, BeforeValidator(_payload)] = Field(
        default="", description="Text, or a mapping or list to send as JSON."
    )


class Webhook(Strict):
    webhook_id: Text
    method: str = "POST"
    body: Any = Field(default=None, alias="json")
    data: dict[str, Any] | None = Field(default=None, description="Form fields.")
    query: dict[str, Any] = Field(default={})


class Answer(Strict):
    title: Wanted = Field(description="Of the button.")
    notification: Text | None = Field(default=None, description="A part of its title or message.")
    phone: Name | None = Field(default=None, description="The notify action that it went to.")
    reply: Text | None = Field(default=None, description="For a button that asks for text.")


class Step(Strict):
    """Exactly one verb."""

    set: States | None = Field(default=None, min_length=1)
    wait: Duration | None = None
    wait_until: Annotated[str, BeforeValidator(_goal)] | None = None
    fire: Fire | None = None
    call: CallStep | None = None
    restart: Restart | None = None
    mock: Mock | None = None
    mqtt: Mqtt | None = None
    webhook: Webhook | None = None
    answer: Annotated[Answer, _or_bare("title", Answer | Text | TextMatch)] | None = Field(
        default=None, description="Presses a button of an actionable notification."
    )
    trigger: dict[str, Any] | None = Field(default=None, min_length=1)
    condition: Annotated[dict[str, Any], AfterValidator(_with_result)] | None = Field(
        default=None, description="Fields of a device's condition, and its `result` from here on."
    )
    device: dict[Name, DeviceBehaviour] | None = Field(default=None, min_length=1)
    expect: Expectations | None = Field(default=None, min_length=1)
    expect_calls: list[ExpectedCall] | None = None
    expect_template: str | None = Field(default=None, pattern=r"\{[{%]")
    expect_error: str | None = Field(default=None, min_length=1)
    expect_no_log: str | None = Field(
        default=None, min_length=1, description="No error that has been logged holds this text."
    )
    only: Globs | None = Field(default=None, min_length=1)
    tolerance: Tolerance | None = None

    @property
    def verb(self) -> str:
        return next(iter(self.model_fields_set - {"only", "tolerance"}))

    @model_validator(mode="before")
    @classmethod
    def _bare_restart(cls, value: Any) -> Any:
        return {"restart": {}} if value in ("restart", {"restart": None}) else value

    @model_validator(mode="after")
    def _one_verb(self) -> Self:
        verbs = sorted(self.model_fields_set - {"only", "tolerance"})
        if len(verbs) != 1:
            raise ValueError(f"a step has one verb, and this has {' and '.join(verbs) or 'none'}")
        if getattr(self, self.verb) is None:
            none = "; write [] for no calls" if self.verb == "expect_calls" else ""
            raise ValueError(f"{self.verb} has no value{none}")
        if "only" in self.model_fields_set and (self.expect_calls is None or not self.only):
            raise ValueError("`only` needs a value, and goes with expect_calls")
        if self.tolerance is not None and self.verb not in ("expect", "expect_calls"):
            raise ValueError("`tolerance` goes with expect or expect_calls")
        return self


class Start(Strict):
    at: Instant | None = Field(default=None, description="The start, in the home's time zone.")
    given: States = Field(default={}, description="Starting states. They trigger nothing.")


def _expecting_nothing(step: Step) -> Step:
    if step.verb.startswith("expect"):
        raise ValueError("an expectation belongs in a test")
    return step


class Shared(Start):
    setup: list[Annotated[Step, AfterValidator(_expecting_nothing)]] = Field(
        default=[], description="Steps that come before each test's own, such as mocks."
    )


class BehaviourTest(Start):
    name: Text
    description: str = ""
    shared: bool = Field(default=True, description="Whether it starts from what tests share.")
    steps: list[Step]
    cases: list[dict[str, Any]] | None = Field(
        default=None, description="Runs the test once for each row, with <name> filled in."
    )

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not any(step.verb.startswith("expect") for step in self.steps):
            raise ValueError("the test has no expectation, so it could not fail")
        return self


class BehaviourFile(Shared):
    """A shared.yaml is the same, without `tests`."""

    model_config = ConfigDict(title="hassay behaviour tests")

    tests: list[BehaviourTest] = Field(default=[], min_length=1)
