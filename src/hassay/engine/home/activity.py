"""A closer record than a test needs: every run, which routine is behind each call, and the log."""

from typing import Any

from hassay.engine.home.calls import Calls
from hassay.engine.home.journal import Journal, local_time
from hassay.engine.home.runs import Run, Runs, current_run
from hassay.ha.domains import HELPERS, domain_of, written_targets
from hassay.protocol import Activity, RecordedCall, RunSeen

_DROPPED = ("failed_single", "failed_max_runs")


class Watcher:
    """From its making on, calls to helpers count as calls too."""

    def __init__(self, runs: Runs, calls: Calls, journal: Journal) -> None:
        self._calls = calls
        self._journal = journal
        self._runs: list[tuple[str, Run]] = []
        self._requests: list[RecordedCall] = []
        self.commanded: dict[str, str] = {}  # when logic last called on each entity
        self._began, self._record, self._intercept = runs.began, calls.record, calls.intercept
        vars(runs).update(began=self._note_run)
        vars(calls).update(record=self._note_call, intercept=self._note_request)

    def take(self) -> Activity:
        runs = [_seen(*entry) for entry in self._runs if _did_start(entry[1])]
        activity = Activity(runs=runs, requests=self._requests, logged=list(self._journal.logged))
        self._runs, self._requests = [], []
        self._journal.logged.clear()
        return activity

    def _note_run(self, *arguments: Any) -> Run | None:
        if run := self._began(*arguments):
            self._runs.append((local_time(), run))
        return run

    def _note_call(self, action: str, entity_ids: list[str], data: dict[str, Any]) -> None:
        self._record(action, entity_ids, data)
        call = self._journal.calls[-1]
        call["routine"] = _first_cause()
        self.commanded.update(dict.fromkeys(entity_ids, call["time"]))

    def _note_request(self, hass: Any, handler: Any, call: Any) -> Any:
        action, written = f"{call.domain}.{call.service}", self._calls.as_written
        entity_ids = written_targets(written)
        is_own, before = self._calls.skip_next, len(self._journal.calls)
        if not is_own and _first_cause() is not None:
            self._requests.append((local_time(), action, written))
            self.commanded.update(dict.fromkeys(entity_ids, local_time()))
        answer = self._intercept(hass, handler, call)
        if call.domain in HELPERS and not is_own and len(self._journal.calls) == before:
            own = [name for name in entity_ids if domain_of(name) == call.domain]
            self._note_call(action, own, {k: v for k, v in written.items() if k != "entity_id"})
        return answer


def _first_cause() -> int | None:
    """The routine that is running, or the one that called it."""
    run = current_run.get()
    while run and run.caller:
        run = run.caller
    return run.position if run else None


def _did_start(run: Run) -> bool:
    return not getattr(run.trace, "not_triggered", False)


def _seen(time: str, run: Run) -> RunSeen:
    paths = list(run.trace._trace or ())
    return RunSeen(
        time=time,
        routine=run.position,
        trigger=next((path for path in paths if path.startswith("trigger/")), None),
        acted=any(path.startswith(("action", "sequence")) for path in paths),
        dropped=run.trace._script_execution in _DROPPED,
    )
