"""A closer record than a test needs: every run, which routine is behind each call, and the log."""

from typing import Any

from hassay.engine.home.calls import Calls
from hassay.engine.home.recording.journal import Journal, local_time
from hassay.engine.home.recording.runs import Run, Runs, current_run
from hassay.ha.domains import HELPERS, domain_of, written_targets
from hassay.protocol import Activity, Call, RecordedCall, RunSeen

_DROPPED = ("failed_single", "failed_max_runs")


class Watcher:
    """From its making on, calls to helpers count as calls too."""

    def __init__(self, runs: Runs, calls: Calls, journal: Journal) -> None:
        self._journal = journal
        self._runs: list[tuple[str, Run]] = []
        self._requests: list[RecordedCall] = []
        self.commanded: dict[str, str] = {}  # when logic last called on each entity
        runs.on_began.append(lambda run: self._runs.append((local_time(), run)))
        calls.on_recorded.append(self._note_call)
        calls.on_request.append(self._note_request)
        self._record = calls.record

    def take(self) -> Activity:
        runs = [_seen(*entry) for entry in self._runs if _did_start(entry[1])]
        activity = Activity(runs=runs, requests=self._requests, logged=list(self._journal.logged))
        self._runs, self._requests = [], []
        self._journal.logged.clear()
        return activity

    def _note_call(self, call: Call) -> None:
        call["routine"] = _first_cause()
        self.commanded.update(dict.fromkeys(call["entity_id"], call["time"]))

    def _note_request(self, action: str, written: dict[str, Any], is_recorded: bool) -> None:
        domain, entity_ids = domain_of(action), written_targets(written)
        if _first_cause() is not None:
            self._requests.append((local_time(), action, written))
            self.commanded.update(dict.fromkeys(entity_ids, local_time()))
        if domain in HELPERS and not is_recorded:
            own = [name for name in entity_ids if domain_of(name) == domain]
            self._record(action, own, {k: v for k, v in written.items() if k != "entity_id"})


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
