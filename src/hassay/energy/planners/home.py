"""The user's own automations, in closed loop with the simulated battery."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.client.process import RequestRefused
from hassay.energy.job import Job
from hassay.energy.plan import Command, Plan, PlannerFailed
from hassay.energy.planners.base import Planned, Planner, Stopwatch
from hassay.energy.planners.home_entities import HomeEntities
from hassay.energy.referee import carry_out
from hassay.energy.scenario import DispatchProblem
from hassay.privacy.masking import mask
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE
from hassay.protocol import Guess, StateUpdate

# The home starts this long before the scenario, and has this long to answer new readings.
_MOMENT_SECONDS = 60


class Automations(Planner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._project = Project(job.home, job.ha_version)
        if not (settings := self._project.settings.energy):
            raise CannotRun(f"{job.home / SETTINGS_FILE}: the home planner needs [energy]")
        self._engines = Engines(self._project)
        try:
            with self._engines.take() as engine, engine.open() as home:
                self._entities = HomeEntities(settings, home.states(settings.entity_ids))
        except BaseException as error:
            self.close()
            if isinstance(error, RequestRefused | CannotRun):
                raise CannotRun(mask(f"{SETTINGS_FILE}: [energy]: {error}")) from None
            raise

    def plan(self, problem: DispatchProblem) -> Planned:
        with self._opened(problem) as home, Stopwatch() as watch:
            plan = self._live_through(home, problem, problem)
        if not problem.has_low_future:
            return Planned(plan, watch.seconds)
        with self._opened(problem) as home:
            low_plan = self._live_through(home, problem.low_future(), problem)
        return Planned(plan, watch.seconds, low_plan)

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        with self._opened(problem) as home:
            home.start_profile()
            self._live_through(home, problem, problem)
            output.write_bytes(home.end_profile())

    def files(self) -> Iterable[Path]:
        project = self._project
        names = {
            self._engines.node(n).location.file for n in range(len(self._engines.world["nodes"]))
        }
        names |= {SETTINGS_FILE, project.settings.paths.snapshot}
        return [project.root / name for name in sorted(names)]

    def close(self) -> None:
        self._engines.close()

    @contextmanager
    def _opened(self, problem: DispatchProblem) -> Iterator[Home]:
        # Early, so that a time trigger at the first instant fires.
        early = (problem.start - timedelta(seconds=_MOMENT_SECONDS)).isoformat()
        try:
            with self._engines.take() as engine, ExitStack() as stack:
                home = stack.enter_context(engine.open(early))
                if _excused_errors(home):  # perhaps only for want of the first readings
                    given = self._first_readings(problem, home.now)
                    stack.close()
                    home = stack.enter_context(engine.open(early, given))
                for guess in _excused_errors(home):
                    raise PlannerFailed(f"{self._place(guess['node'])}{guess['what']}")
                home.seconds_left = self.job.timeout
                home.wait(_MOMENT_SECONDS)
                self._raise_errors(home)  # of its start-up
                yield home
        except (RequestRefused, CannotRun, PlannerFailed) as error:
            raise PlannerFailed(mask(str(error))) from None

    def _first_readings(self, problem: DispatchProblem, now: datetime) -> dict[str, StateUpdate]:
        readings = self._entities.readings(
            problem, problem, now + timedelta(seconds=_MOMENT_SECONDS)
        )
        stored = problem.initial_kwh
        return readings.at(0, stored, carry_out(problem, 0, stored, Command("self_consumption")))

    def _live_through(self, home: Home, actual: DispatchProblem, forecast: DispatchProblem) -> Plan:
        seconds = actual.hours * 3600
        moment = min(_MOMENT_SECONDS, seconds / 2)
        readings = self._entities.readings(actual, forecast, home.now)
        plan, command, stored = [], Command("self_consumption"), actual.initial_kwh
        for step in range(actual.steps):
            # Until the home answers, the inverter carries on as it was.
            home.set(readings.at(step, stored, carry_out(actual, step, stored, command)))
            home.wait(moment)
            command = self._entities.command(home.states(self._entities.control_ids), actual)
            plan.append(command)
            stored = carry_out(actual, step, stored, command).stored_kwh
            home.wait(seconds - moment)
            self._raise_errors(home)
        return plan

    def _raise_errors(self, home: Home) -> None:
        home.calls.clear()
        for error in home.errors:
            raise PlannerFailed(f"{self._place(error['node'])}{error['text']} (at {error['time']})")

    def _place(self, node: int | None) -> str:
        return "" if node is None else f"{self._engines.node(node).location}: "


def _excused_errors(home: Home) -> list[Guess]:
    """Errors at start-up, in runs that read a state which nobody gave."""
    return [guess for guess in home.guesses if guess["what"].startswith("a start-up")]
