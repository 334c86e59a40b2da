"""A behaviour test that hassay makes up: tried on a home to see what happens, then written out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

import yaml

from hassay.base.errors import CannotRun
from hassay.base.files import write_whole
from hassay.client.engines import Engines
from hassay.client.home import DEFAULT_START
from hassay.client.process import RequestRefused, TimedOut
from hassay.project.definitions import slug
from hassay.protocol import Call, Guess, RunSeen, StateUpdate, TimelineEntry
from hassay.testing.acts import act
from hassay.testing.model import Step

Written = dict[str, Any]  # a step, as it stands in a test file


@dataclass(frozen=True)
class Trial:
    steps: tuple[Written, ...] = ()
    given: dict[str, StateUpdate] = field(default_factory=dict)
    at: str = DEFAULT_START

    @property
    def seconds(self) -> float:
        """How long it waits in all, by the wall clock."""
        now = start = datetime.fromisoformat(self.at)
        for step in self.steps:
            goal = step.get("wait_until", "")
            now = datetime.fromisoformat(goal) if "-" in goal else now
            now += timedelta(seconds=seconds_of(step))
        return (now - start).total_seconds()

    def then(self, *steps: Written) -> Self:
        return replace(self, steps=(*self.steps, *steps))

    def also_given(self, given: dict[str, StateUpdate]) -> Self:
        return replace(self, given={**self.given, **given})

    def tidied(self) -> Self:
        """With waits that follow one another joined."""
        steps: list[Written] = []
        for step in self.steps:
            if "wait" in step and steps and "wait" in steps[-1]:
                step = wait(seconds_of(steps.pop()) + seconds_of(step))
            steps.append(step)
        return replace(self, steps=tuple(step for step in steps if step != wait(0)))

    def as_yaml(self, name: str) -> str:
        head = {"name": name, **({} if self.at == DEFAULT_START else {"at": self.at})}
        lines = [f"{key}: {_inline(value)}" for key, value in head.items()]
        lines.append("shared: false")  # it was tried without what the user's tests share
        if self.given:
            lines.append("given:")
            lines += [f"  {n}: {_inline(short(wanted))}" for n, wanted in self.given.items()]
        lines.append("steps:")
        for step in self.steps:
            for index, (verb, value) in enumerate(step.items()):
                lines.append(f"  {' ' if index else '-'} {verb}: {_inline(value)}")
        return "tests:\n  - " + "\n    ".join(lines) + "\n"


@dataclass
class Result:
    """What came of a trial. `refusal` says why it could not be taken to its end."""

    trial: Trial
    calls: list[Call] = field(default_factory=list)
    errors: list[TimelineEntry] = field(default_factory=list)
    runs: list[RunSeen] = field(default_factory=list)
    logged: list[str] = field(default_factory=list)
    whole_log: list[str] = field(default_factory=list)  # since the start, with warnings of faults
    guesses: list[Guess] = field(default_factory=list)
    # At the start, and then after each step: the time, and the states of the watched entities.
    times: list[datetime] = field(default_factory=list)
    states: list[dict[str, str]] = field(default_factory=list)
    refusal: str | None = None

    def offset(self, time: str) -> float:
        """Seconds from the start."""
        return datetime.fromisoformat(time).timestamp() - self.times[0].timestamp()


def attempt(engines: Engines, trial: Trial, watched: Iterable[str] = ()) -> Result:
    result, names = Result(trial), list(watched)
    try:
        with engines.take() as engine, engine.open(trial.at, trial.given) as home:
            home.watch()
            for step in (None, *trial.steps):
                if step:
                    act(home, Step.model_validate(step))
                states = home.states(names) if names else {}
                result.times.append(home.now)
                result.states.append({name: state["state"] for name, state in states.items()})
            activity = home.activity()
            result.calls, result.errors, result.guesses = home.calls, home.errors, home.guesses
            result.runs, result.logged = activity["runs"], activity["logged"]
            result.whole_log = [*result.logged, *home.logged()]
    except RequestRefused as refusal:
        result.refusal = str(refusal)
    except TimedOut as error:
        result.refusal = str(error).partition("\n")[0] + "; see test_timeout"
    return result


def wait(seconds: float) -> Written:
    minutes, rest = divmod(round(seconds, 3), 60)
    amounts = {"h": minutes // 60, "m": minutes % 60, "s": round(rest, 3)}
    return {"wait": "".join(f"{n:g}{unit}" for unit, n in amounts.items() if n) or "0s"}


def seconds_of(step: Written) -> float:
    return (Step.model_validate(step).wait or 0) if "wait" in step else 0


def change(entity_id: str, wanted: StateUpdate) -> Written:
    return {"set": {entity_id: short(wanted)}}


def short(wanted: StateUpdate) -> Any:
    return dict(wanted) if wanted.get("attributes") else wanted.get("state")


def save_test(folder: Path, title: str, text: str) -> Path:
    """Never over another file, which its owner may have edited."""
    stem = slug(title)[:80]
    paths = (folder / f"{stem}{f'_{n}' * (n > 1)}.test.yaml" for n in range(1, 10_000))
    try:
        path = next(p for p in paths if not p.exists() or p.read_bytes() == text.encode())
        write_whole(path, text.encode())
    except OSError as error:
        raise CannotRun(f"{folder}: {error.strerror}") from None
    return path


def _inline(value: Any) -> str:
    text = yaml.dump([value], Dumper=_Dumper, **_ONE_LINE)
    return str(text).strip()[1:-1]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> str:
        return '"' if super().choose_scalar_style() else ""


_ONE_LINE: dict[str, Any] = {
    "default_flow_style": True,
    "width": 1 << 30,
    "allow_unicode": True,
    "sort_keys": False,
}
