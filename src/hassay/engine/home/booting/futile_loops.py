"""Ends the loops of a start-up that work against what a test gives."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from homeassistant.helpers.trace import trace_path_get

from hassay.engine import patches
from hassay.engine.home.calls import Calls
from hassay.engine.home.recording.runs import Run, current_part, current_run
from hassay.ha.domains import written_targets
from hassay.logic.conditions import all_hold
from hassay.logic.parts import Part
from hassay.logic.steps import Command, Repeat
from hassay.protocol import Call


class FutileLoops:
    """A loop that commands a held entity until it obeys would go on into the test, and win."""

    def __init__(self, held: Collection[str]) -> None:
        self._held = set(held)
        self._seen_to_command: set[Part] = set()
        self._begun: set[tuple[Run, Part]] = set()

    def __contains__(self, loop: Repeat) -> bool:
        body = loop.branches[0]
        commands = (part for part in loop.walk() if isinstance(part, Command))
        aimed = (name.text for command in commands for name in command.target.entities)
        is_against_it = loop in self._seen_to_command or not self._held.isdisjoint(aimed)
        return is_against_it and all_hold(body.conditions) is None and not counts_rounds(loop)

    @contextmanager
    def ended(self, calls: Calls) -> Iterator[None]:
        """Each ends after one round, and its run goes on with the next step."""
        calls.on_request.append(self._requested)
        calls.on_recorded.append(self._recorded)
        with patches.wrapped(".helpers.script:_ScriptRun._test_conditions", self._ending):
            yield
        calls.on_request.remove(self._requested)
        calls.on_recorded.remove(self._recorded)

    def _requested(self, action: str, data: dict[str, Any], is_recorded: bool) -> None:
        self._commanded(written_targets(data))

    def _recorded(self, call: Call) -> None:
        self._commanded(call["entity_id"])

    def _commanded(self, entity_ids: Iterable[str]) -> None:
        run, part = current_run.get(), current_part.get()
        if run and part and not self._held.isdisjoint(entity_ids):
            self._seen_to_command.update(loops_around(run, part))

    def _ending(self, test: Callable[..., Any]) -> Callable[..., Any]:
        def tested(script_run: Any, conditions: Any, name: str, *more: Any) -> Any:
            run = current_run.get()
            loop = run.part_at(trace_path_get()) if run and name in ("until", "while") else None
            if run and isinstance(loop, Repeat):
                if (name == "until" or (run, loop) in self._begun) and loop in self:
                    return name == "until"
                self._begun.add((run, loop))
            return test(script_run, conditions, name, *more)

        return tested


def counts_rounds(loop: Repeat) -> bool:
    """As one does that tries something a few times."""
    nodes = (node for condition in loop.branches[0].conditions for node in condition.node.walk())
    return any(node.is_template and "repeat.index" in node.text for node in nodes)


def loops_around(run: Run, part: Part) -> Iterator[Repeat]:
    """In its own run, and in those that called it."""
    step: Part | None = part
    while step := step and step.parent:
        if isinstance(step, Repeat):
            yield step
    if run.caller and run.caller.at:
        yield from loops_around(run.caller, run.caller.at)
