"""Follows each automation and script through Home Assistant's own trace, as it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from homeassistant.exceptions import ConditionError, TemplateError

from hassay.engine import patches
from hassay.engine.errors import note_if_own
from hassay.engine.home.recording.false_conditions import entities_read, what_it_saw
from hassay.engine.home.recording.journal import Journal, timeline_entry
from hassay.engine.loaded_config import LoadedConfig, data_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.source.nodes import Node


@dataclass(eq=False)
class Run:
    position: int  # of its routine among the configuration's
    routine: Routine
    parts: dict[str, Part]
    caller: Run | None
    entity_id: str | None
    number: int = 0
    at: Part | None = None
    failed_at: Part | None = None
    has_guessed_response: bool = False
    trace: Any = field(default=None, repr=False)
    # The conditions that were false when last tested, with the path and the result in the trace.
    false: dict[Part, tuple[str, dict[str, Any]]] = field(default_factory=dict, repr=False)
    noted: Any = field(default=None, repr=False)  # the trace's element, which may report twice

    @property
    def title(self) -> str:
        return f'{self.routine.domain} "{self.routine.name}"'

    @property
    def node(self) -> Node:
        return self.at.node if self.at else self.routine.heading

    def part_at(self, path: str) -> Part | None:
        while path and path not in self.parts:
            path = path.rpartition("/")[0]
        return self.parts.get(path)


current_run: ContextVar[Run | None] = ContextVar("current_run", default=None)
current_part: ContextVar[Part | None] = ContextVar("current_part", default=None)


def current_node() -> Node | None:
    """The step that is running in this task, which in a parallel block is one of several."""
    run, part = current_run.get(), current_part.get()
    if run is None:
        return None
    return part.node if part else run.node


def in_current_run() -> dict[str, int]:
    """For a line of the timeline."""
    return _in(run) if (run := current_run.get()) else {}


def _in(run: Run) -> dict[str, int]:
    return {"routine": run.position, "run": run.number}


def _deciding(run: Run, condition: Part) -> Iterator[Part]:
    """Within a false condition, those that made it so."""
    false = [child for child in condition.children if child in run.false]
    if condition.type == "not" or not false:
        yield condition
        return
    for child in false if condition.type == "or" else false[:1]:
        yield from _deciding(run, child)


def is_loop(error: BaseException) -> bool:
    """Later releases notice some loops before hassay's own budget runs out."""
    return "in an endless loop" in str(error)


class Runs:
    def __init__(self, loaded: LoadedConfig, journal: Journal) -> None:
        self._loaded = loaded
        self._routines = loaded.routines
        self._journal = journal
        self._parts: dict[int, dict[str, Part]] = {}
        self._candidates: dict[tuple[str, Any], list[int]] = {}
        for position, routine in enumerate(loaded.routines):
            name = routine.key or routine.body["alias"].text or None
            self._candidates.setdefault((routine.domain, name), []).append(position)
        self.covered: set[tuple[int, str]] = set()
        self.results: set[tuple[int, str, bool]] = set()  # of conditions
        self._numbers = count()
        self.latest: dict[int, Run] = {}
        self.waiting_at: dict[int, Node] = {}  # a later run may be dropped while this one waits
        self.steps: Counter[int] = Counter()
        self.on_began: list[Callable[[Run], None]] = []
        self.on_reached: list[Callable[[Run], None]] = []
        self.on_part: Callable[[Run, Part], None] = lambda run, part: None
        self.on_step: Callable[[], None] = lambda: None
        self.on_error: Callable[[Run, BaseException], None] = lambda run, error: None
        self.on_handled: Callable[[BaseException], None] = lambda error: None

    def position_of(self, domain: str, item_id: str | None, config: Any) -> int | None:
        config = config or {}
        name = item_id or str(config.get("alias") or "") or None
        positions = self._candidates.get((domain, name), [])
        if len(positions) > 1:  # automations with no id may share an alias
            for position in positions:
                body = self._routines[position].body
                if all(data_of(value) in config.values() for value in body.children()):
                    return position
        return next(iter(positions), None)

    def follow(self) -> None:
        """Makes this the one follower of every trace in the process."""
        global _follower
        _follower = self

    def began(self, trace: Any, item_id: str | None, config: Any) -> Run | None:
        position = self.position_of(trace._domain, item_id, config)
        if position is None:
            return None
        routine = self._routines[position]
        if position not in self._parts:
            self._parts[position] = {part.path: part for part in routine.walk()}
        caller = current_run.get() if routine.domain == "script" else None
        entity_id = self._loaded.entity_of(routine)
        parts, number = self._parts[position], next(self._numbers)
        run = Run(position, routine, parts, caller, entity_id, number, trace=trace)
        for listener in self.on_began:
            listener(run)
        return run

    def reached(self, run: Run, path: str, variables: Any) -> None:
        for listener in self.on_reached:
            listener(run)
        self.steps[run.position] += 1
        self.on_step()
        part = run.parts.get(path)
        if run.at is None and self.latest.get(run.position) is not run:
            self.latest[run.position] = run
            self._note_start(run, part, variables)
        if part:
            run.at = part
            current_part.set(part)
            self.covered.add((run.position, path))
            if part.role == "action":
                self.waiting_at[run.position] = part.node
            self.on_part(run, part)

    def _note_start(self, run: Run, part: Part | None, variables: Any) -> None:
        if run.routine.domain == "script":
            self._journal.note(f"{run.title} started", run.routine.heading, "run", **_in(run))
            return
        cause = (variables.get("trigger") or {}).get("description") or "a call"
        node = part.node if part else None
        self._journal.note(f"{run.title} triggered by {cause}", node, "run", **_in(run))

    def gave(self, run: Run, element: Any) -> None:
        """A condition reports on each of its entities, at a path below its own, and then whole."""
        seen = element._result
        result = seen.get("result")
        part = run.part_at(element.path) if isinstance(result, bool) else None
        if not part or part.role != "condition":
            return
        if result:
            run.false.pop(part, None)
        elif len(seen) > 1 or part not in run.false:
            run.false[part] = element.path, seen
        if part.path != element.path:
            return
        self.results.add((run.position, part.path, result))
        is_outermost = not (part.parent and part.parent.role == "condition")
        if is_outermost and not result and run.noted is not element:
            run.noted = element
            for deciding in _deciding(run, part):
                self._note_false(run, deciding)

    def _note_false(self, run: Run, condition: Part) -> None:
        path, seen = run.false[condition]
        read = entities_read(condition, path, seen)
        facts = what_it_saw(condition, read, seen)
        text = f"{run.title}: condition false" + (f": {facts}" if facts else "")
        more = {"reason": facts, "about": read, "path": condition.path, **_in(run)}
        self._journal.note(text, condition.node, "condition", **more)

    def step_failed(self, run: Run, path: str, error: BaseException) -> None:
        part = run.part_at(path)
        if run.failed_at is None or not (part and run.failed_at.path.startswith(part.path)):
            run.failed_at = part
        if isinstance(error, ConditionError):
            # Home Assistant takes a condition whose template raises for false, and carries on.
            is_fault = isinstance(error.__cause__, TemplateError)
        else:
            # A run that ends on a timeout or at `stop:` was written to.
            is_meant = run.failed_at is not None and run.failed_at.type == "stop"
            is_fault = not is_meant and not isinstance(error, TimeoutError)
        if is_fault:
            self.raised(run, error)

    def raised(self, run: Run, error: BaseException) -> None:
        node = run.failed_at.node if run.failed_at else run.routine.heading
        reason = " ".join(str(error).split()) or type(error).__name__
        text = f"{run.title} raised: {reason}"
        if is_loop(error):
            text, node = f"runaway loop in {run.title}: {error}", run.routine.heading
        entry = timeline_entry(text, node)
        entry["routine"], entry["reason"] = run.position, reason
        if self._journal.add_error(error, entry):
            self._journal.note(text, node, "error", **_in(run))
            self.on_error(run, error)

    def carried_on(self, error: BaseException) -> None:
        """`continue_on_error` has handled it."""
        self._journal.withdraw_error(error)
        self.on_handled(error)


_follower: Runs | None = None


def _after(target: str) -> Callable[[Callable[..., None]], None]:
    """Adds a listener that runs, with the same arguments, whenever the method has returned."""
    original = patches.original(target)

    def install(listener: Callable[..., None]) -> None:
        def method(*arguments: Any, **options: Any) -> Any:
            result = original(*arguments, **options)
            if _follower:
                listener(_follower, *arguments, **options)
            return result

        patches.replace(target, method)

    return install


@_after(".components.trace.models:ActionTrace.__init__")
def _began(runs: Runs, trace: Any, item_id: Any, config: Any, *_: Any, **__: Any) -> None:
    trace.hassay_run = runs.began(trace, item_id, config)
    current_run.set(trace.hassay_run)
    current_part.set(None)


@_after(".components.trace.models:ActionTrace.set_error")
def _raised(runs: Runs, trace: Any, error: BaseException) -> None:
    note_if_own(error)
    if trace.hassay_run:
        runs.raised(trace.hassay_run, error)


def _real_run() -> Run | None:
    """A trigger that looked and did not fire leaves a trace too."""
    run = current_run.get()
    return None if run is None or getattr(run.trace, "not_triggered", False) else run


@_after(".helpers.trace:TraceElement.__init__")
def _reached(runs: Runs, element: Any, variables: Any, path: str) -> None:
    if run := _real_run():
        runs.reached(run, path, variables)
    else:
        runs.on_step()


def _gave(runs: Runs, element: Any, **result: Any) -> None:
    if run := _real_run():
        runs.gave(run, element)


_after(".helpers.trace:TraceElement.set_result")(_gave)
_after(".helpers.trace:TraceElement.update_result")(_gave)


@_after(".helpers.trace:TraceElement.set_error")
def _step_failed(runs: Runs, element: Any, error: BaseException | None) -> None:
    note_if_own(error)
    if error and (run := _real_run()):
        runs.step_failed(run, element.path, error)


@_after(".helpers.script:_ScriptRun._handle_exception")
def _carried_on(runs: Runs, script_run: Any, *arguments: Any) -> None:
    runs.carried_on(next(item for item in arguments if isinstance(item, BaseException)))
