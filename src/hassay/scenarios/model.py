"""A scenario, and the shape that each of its four parts must have."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from hassay.base.documents import checked, require_format
from hassay.base.errors import CannotRun
from hassay.base.timezones import known_zone
from hassay.base.wording import slip_of
from hassay.ha.domains import ENTITY_ID
from hassay.scenarios.comparing.values import State, States, instant, timestamp

FORMAT = 1
PARTS = ("config", "environment", "inputs", "outputs")
_CORE_SETTINGS = ("latitude", "longitude", "elevation", "currency", "country", "language")


def _time(value: Any) -> Any:
    moment = timestamp(value)
    if value is not None and not (moment and 1970 < moment.year < 2200):
        raise ValueError("expected a date and time, such as 2026-06-15T12:00:00+01:00")
    return moment


def _entity_id(text: str) -> str:
    if not ENTITY_ID.fullmatch(text) or "" in text.replace(".", "_").split("_"):
        raise ValueError("expected an entity id, such as sensor.solar_power")
    return text


def _instant(text: str | None) -> str | None:
    if text is not None and not instant(text):
        raise ValueError("expected a date and time with its offset")
    return text


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


class Open(BaseModel):
    """Home Assistant and integrations add keys of their own. A typing slip is not one of those."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_no_slip(cls, written: Any) -> Any:
        if isinstance(written, dict):
            absent = cls.model_fields.keys() - written.keys()
            for key in written:
                if key not in cls.model_fields and (meant := slip_of(key, absent)):
                    raise ValueError(f"unknown key {key}; did you mean {meant}?")
        return written


class Environment(Open):
    model_config = ConfigDict(extra="allow", frozen=True)

    format: int | None = None
    timezone: Annotated[str, AfterValidator(known_zone)]
    start_time: Annotated[datetime | None, BeforeValidator(_time)] = None
    optimization_start_time: Annotated[datetime | None, BeforeValidator(_time)] = None
    ha_version: str | None = None
    integration: Annotated[str, Field(pattern=r"^[a-z0-9_]+$")] | None = None
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    longitude: Annotated[float, Field(ge=-180, le=180)] | None = None
    elevation: int | None = None
    currency: str | None = None
    country: str | None = None
    language: str | None = None
    unit_system: Literal["metric", "us_customary"] | None = None


class _State(Open):
    entity_id: Annotated[str, AfterValidator(_entity_id)]
    state: Annotated[str, Field(max_length=255), BeforeValidator(_as_text)]
    attributes: dict[str, Any] = Field(default={})


class _Input(_State):
    last_changed: Annotated[str | None, AfterValidator(_instant)] = None
    last_updated: Annotated[str | None, AfterValidator(_instant)] = None
    last_reported: Annotated[str | None, AfterValidator(_instant)] = None


_Inputs: Any = Annotated[list[_Input], Field(fail_fast=True)]


@dataclass(frozen=True)
class Scenario:
    path: Path  # its folder, or the download that holds it whole
    config: dict[str, Any]
    environment: Environment
    inputs: list[State]
    outputs: States | None
    files: dict[str, str]  # what messages call each part

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.environment.timezone)

    @property
    def start(self) -> datetime:
        written = self.environment.optimization_start_time or self.environment.start_time
        assert written
        return (written if written.tzinfo else written.replace(tzinfo=self.zone)).astimezone(UTC)

    @property
    def domain(self) -> str | None:
        """The integration that it says it is for."""
        is_haeo = "haeo_version" in (self.environment.model_extra or {})
        named = self.environment.integration or ("haeo" if is_haeo else None)
        in_entry = str(self.config.get("domain", "")) if "data" in self.config else ""
        return named or (in_entry if in_entry.isidentifier() else None)

    @property
    def core_settings(self) -> dict[str, Any]:
        environment = self.environment
        given = environment.model_dump(include={*_CORE_SETTINGS, "unit_system"}, exclude_none=True)
        if "unit_system" in given:
            given["unit_system"] = {
                "temperature": "°C" if given["unit_system"] == "metric" else "°F"
            }
        return {"time_zone": environment.timezone, **given}

    def fault(self, part: str, problem: str) -> CannotRun:
        return CannotRun(f"{self.files[part]}: {problem}")


def parse(path: Path, parts: dict[str, Any], files: dict[str, str]) -> Scenario:
    """`parts` holds each file's JSON; outputs may be absent."""
    file = files["environment"]
    written = checked(dict[str, Any], parts["environment"], file)
    require_format(written, FORMAT, file)
    environment = checked(Environment, written, file)
    if not (environment.optimization_start_time or environment.start_time):
        raise CannotRun(f"{file}: start_time or optimization_start_time is missing")
    inputs = checked(_Inputs, parts["inputs"], files["inputs"])
    for name, times in Counter(state.entity_id for state in inputs).most_common(1):
        if times > 1:
            raise CannotRun(f"{files['inputs']}: entity_id: {name} is listed {times} times")
    outputs = None
    if "outputs" in parts:
        stored = checked(dict[str, _State], parts["outputs"], files["outputs"])
        outputs = {name: dict(state) for name, state in stored.items()}
    return Scenario(
        path,
        checked(dict[str, Any], parts["config"], files["config"]),
        environment,
        [{key: value for key, value in state if value is not None} for state in inputs],
        outputs,
        files,
    )
