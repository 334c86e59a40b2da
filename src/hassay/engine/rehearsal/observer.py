"""Watches one take: the steps that it reaches, and those that fail."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from homeassistant.exceptions import HomeAssistantError, TemplateError
from homeassistant.helpers.trace import trace_path_get

from hassay.engine.home.recording.runs import Run, current_part, current_run
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.rehearsal.commands import Blame, Commands, is_invalid
from hassay.engine.rehearsal.evidence import Evidence
from hassay.engine.rehearsal.notes import Notes
from hassay.engine.rehearsal.outline import outline_of, positions_in, set_in
from hassay.engine.rehearsal.templates import TemplateWatcher
from hassay.logic.parts import Part
from hassay.logic.steps import Call, Pause, Repeat, Step
from hassay.protocol.rehearsal import Take

_OPEN_ROUNDS, _COUNTED_ROUNDS = 4, 24
_MOST_STEPS = 4000


class _Enough(Exception):
    """Ends a loop. The step that holds the loop is then carried on from."""


class Observer:
    def __init__(
        self, loaded: LoadedConfig, evidence: Evidence, commands: Commands, take: Take
    ) -> None:
        self._commands = commands
        self.notes = Notes(take)
        self.templates = TemplateWatcher(loaded, evidence, take, self.notes)
        self.variables = self.templates.variables
        self.reached: dict[tuple[int, int], None] = {}
        self._visits: Counter[Part] = Counter()
        self._steps = 0
        self._calls: dict[Part | None, tuple[str, dict[str, Any]]] = {}  # the latest of each step
        # A step failed or a loop was cut, so the states are not as they would have been.
        self._is_astray = False

    def began(self, run: Run) -> None:
        self.notes.runs.append(run)
        self.variables.made_up |= outline_of(run.routine.body).unknown

    def reach(self, run: Run, part: Part) -> None:
        if run not in self.notes.runs or (at := positions_in(run.routine).get(part)) is None:
            return
        self.reached[run.position, at] = None
        self._visits[part] += 1
        loop, branch = part.parent, part.branch
        rounds = _OPEN_ROUNDS if branch and branch.conditions else _COUNTED_ROUNDS
        if isinstance(part, Repeat):
            for first in part.branches[0].steps[:1]:
                self._visits[first] = 0
        elif loop and _begins_a_round(part) and self._visits[part] > rounds:
            self._is_astray = True
            self.variables.made_up.update(set_in(loop))
            raise _Enough
        self._steps += 1
        if self._steps > _MOST_STEPS and part.role == "action":
            raise _Enough

    def pauses_of(self, run: Run) -> list[Part]:
        """Those that it has come to."""
        return [
            part for part in run.parts.values() if isinstance(part, Pause) and self._visits[part]
        ]

    def called(self, domain: str, data: dict[str, Any]) -> None:
        self._calls[current_part.get()] = domain, data

    def hear(self, record: logging.LogRecord) -> None:
        if record.name.startswith("homeassistant.components.input_"):
            self.step_failed(HomeAssistantError(record.getMessage()), current_part.get())
        else:
            self.templates.hear(record)

    def step_failed(self, error: BaseException, part: Part | None = None) -> None:
        run = current_run.get()
        part = part or (run.parts.get(trace_path_get()) if run else None)
        if not (run and part) or run not in self.notes.runs or isinstance(error, _Enough):
            return
        self.variables.made_up.update(set_in(part))
        was_astray, self._is_astray = self._is_astray, True
        if any(isinstance(cause, TemplateError) for cause in _causes(error)):
            return  # it was judged as it was rendered
        error = next((cause for cause in _causes(error) if is_invalid(cause)), error)
        if isinstance(error, HomeAssistantError) and _is_tolerated(run, part):
            return
        if blamed := self._commands.blame(part, error, self._calls.get(part)):
            self._refused(run, part, blamed, str(error) or str(error.__cause__), was_astray)

    def _refused(self, run: Run, step: Part, blamed: Blame, said: str, is_astray: bool) -> None:
        """It is the configuration's fault unless a template gave something made up."""
        nodes = (
            node for top in blamed.causes for node in top.walk() if node in self.templates.latest
        )
        unless: dict[str, list[str]] = {}
        is_proven = blamed.is_proven
        for render in (self.templates.latest[node][0] for node in nodes):
            reliance = self.variables.reliance(render)
            is_unsure = reliance.on_the_clock or (is_astray and reliance.has_reading)
            if render.is_replaced or reliance.is_made_up or is_unsure:
                return
            unless |= reliance.every_choice
            is_proven = is_proven and not reliance.has_reading
        self.notes.add("command", blamed.node, run, step, said, unless, is_proven)


def _begins_a_round(part: Part) -> bool:
    return isinstance(part.parent, Repeat) and part.parent.branches[0].steps[:1] == [part]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _is_tolerated(run: Run | None, part: Part | None) -> bool:
    """By `continue_on_error`, on the step, around it or on a call that led to it."""
    while run:
        while part:
            if isinstance(part, Step) and part.continues_on_error:
                return True
            part = part.parent
        run = run.caller
        part = run.at if run else None
        if isinstance(part, Call) and part.name in ("script.turn_on", "script.toggle"):
            break  # that does not wait for the script
    return False
