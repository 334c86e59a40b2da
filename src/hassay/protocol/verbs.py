"""Each request that the host can make, written once for both ends of the pipe.

On the host these methods send themselves. The engine overrides them, and mypy holds it to them.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

import builtins
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from hassay.protocol.engine_input import EngineInput, Remembered
from hassay.protocol.history import FeedResult, Input
from hassay.protocol.home import Activity, Preset, Reached, StateUpdate, StepReply, TimelineEntry
from hassay.protocol.observations import Observed, SoundSection
from hassay.protocol.rehearsal import Take, TakeResult
from hassay.protocol.scenario import Entry, EntryResult, IntegrationSource
from hassay.protocol.sim import Answer, Change, Question, Site

_Method = TypeVar("_Method", bound=Callable[..., Any])
VERBS: builtins.set[str] = set()


def verb(method: _Method) -> _Method:
    VERBS.add(method.__name__)
    signature = inspect.signature(method)

    @wraps(method)
    def send(self: Sender, *arguments: Any, **options: Any) -> Any:
        bound = signature.bind(self, *arguments, **options)
        bound.apply_defaults()
        del bound.arguments["self"]
        return self.ask(method.__name__, **bound.arguments)

    return cast(_Method, send)


class Sender:
    def ask(self, verb: str, /, **arguments: Any) -> Any:
        raise NotImplementedError(f"the engine does not answer {verb}")


class EngineVerbs(Sender):
    """For a process, between homes."""

    @verb
    def recall(self, remembered: Remembered) -> None: ...

    @verb
    def to_remember(self) -> Remembered | None: ...

    @verb
    def load(self, world: EngineInput) -> None: ...

    @verb
    def validate(self, sound: dict[str, SoundSection]) -> Observed:
        """The integrations that are known to be `sound` are not judged again."""

    @verb
    def prepare(self) -> None:
        """Runs the stage of the boot that all homes share."""

    @verb
    def inspect_aside(self, at: str, seconds: float) -> None:
        """Opens a home, waits and makes its `inspection`, all while other requests are answered."""

    @verb
    def inspected_aside(self) -> StepReply | None:
        """Waits for that. None if it needed the host, so that it has to be done in the open."""

    @verb
    def import_integration(self, source: IntegrationSource) -> None: ...


class HomeVerbs(Sender):
    """Each returns once the home has settled. A routine is named by its position."""

    @verb
    def set(self, states: dict[str, StateUpdate]) -> None: ...

    @verb
    def wait(self, seconds: float) -> None: ...

    @verb
    def wait_until(self, when: str) -> None:
        """A time of day, a date and time, `sunrise` or `sunset`."""

    @verb
    def fire(self, event_type: str, data: dict[str, Any]) -> None: ...

    @verb
    def call(self, action: str, target: dict[str, Any], data: dict[str, Any]) -> Any:
        """The response, if the action gives one without waiting."""

    @verb
    def restart(self, down: float) -> None: ...

    @verb
    def preset(self, preset: Preset) -> None:
        """Decides how the outside answers from now on."""

    @verb
    def publish(self, topic: str, payload: str) -> bool:
        """Whether anything in the configuration listens to the topic."""

    @verb
    def webhook(
        self, webhook_id: str, method: str, body: Any, form: Any, query: dict[str, Any]
    ) -> None: ...

    @verb
    def trigger(self, fields: dict[str, Any]) -> None:
        """Fires the stand-in triggers whose configuration holds these fields."""

    @verb
    def states(self, entity_ids: list[str] | None = None) -> dict[str, dict[str, Any]]:
        """Of these entities, or of all, in the shape of Home Assistant's API."""

    @verb
    def render(self, text: str) -> Any: ...

    @verb
    def require(self, names: list[str], recorded: bool = False) -> None:
        """Refuses unless each name or glob is that of an entity or an action.

        With `recorded`, it must be one that the list of calls could hold.
        """

    @verb
    def timeline(self) -> list[TimelineEntry]:
        """The latest things that happened, oldest first."""

    @verb
    def why_not_called(self, routines: list[int]) -> list[TimelineEntry]:
        """A line for each. It names a `run` if the latest one came to an ordinary end."""

    @verb
    def covered_parts(self) -> list[tuple[int, str]]:
        """A routine and a trace path, for every part that has run."""

    @verb
    def coverage(self) -> list[Reached]:
        """Those parts, and each result that a condition has given."""

    @verb
    def unsettled(self) -> list[str]:
        """The helpers with no known definition that nothing has yet given a state."""

    @verb
    def next_sun_time(self, event: str) -> str: ...

    @verb
    def logged(self) -> list[str]:
        """Each different error that Home Assistant has logged since it started."""

    @verb
    def watch(self, for_history: bool = False) -> None:
        """From now on `activity` works, and calls to helpers count as calls."""

    @verb
    def activity(self) -> Activity: ...

    @verb
    def feed(self, inputs: list[Input], until: float) -> FeedResult:
        """Plays each input at its own time, then waits until a timestamp."""

    @verb
    def inspection(self) -> Observed: ...

    @verb
    def start_profile(self) -> None: ...

    @verb
    def profile(self) -> str:
        """Ends the profile, and gives a .prof file in base 64."""


class RehearsalVerbs(Sender):
    """For a home that was opened for a rehearsal, in which no automation runs unasked."""

    @verb
    def set_stage(self, background: dict[str, StateUpdate], guessed: list[str]) -> None:
        """Gives the states of rest. Nothing that `guessed` names is known from a snapshot."""

    @verb
    def fork(self) -> None:
        """A copy of the home answers from now on, until it is closed."""

    @verb
    def rehearse(self, take: Take) -> TakeResult: ...

    @verb
    def names_met(self) -> list[str]:
        """Each entity that was looked up or changed since the fork, and each action called."""


class ScenarioVerbs(Sender):
    @verb
    def add_entry(self, source: IntegrationSource, entry: Entry) -> None: ...

    @verb
    def outcome(self, patience: float = 60) -> EntryResult:
        """Once pending work is done: the entry's entities, or with no entry, every entity.

        A task that outlasts `patience`, in seconds of the loop's timers, is a standing one.
        """


class FrontendVerbs(Sender):
    """For a home in real time. It runs, and serves the browser, only while it is being asked."""

    @verb
    def serve(self, site: Site, token: str) -> None:
        """The token is the one that logs a browser in."""

    @verb
    def attend(self, seconds: float) -> list[Question]:
        """Runs for so long, or until the browser wants something of the host."""

    @verb
    def answer(self, number: int, answer: Answer) -> None: ...

    @verb
    def take_in(self, world: EngineInput | None, site: Site) -> Change:
        """Reloads what differs. With no world, only the site is new."""

    @verb
    def stop(self) -> dict[str, Any]:
        """Gives the stores that keep browsers logged in."""
