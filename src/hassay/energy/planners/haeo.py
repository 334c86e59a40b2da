"""The real HAEO integration, from a path, in the engine."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from hassay.base.errors import CannotRun
from hassay.client.frozen import Integration, IntegrationRunner, ScenarioHome
from hassay.energy.job import Job
from hassay.energy.optimum.step_costs import StepCosts
from hassay.energy.plan import Plan, PlannerFailed, read_plan
from hassay.energy.planners.base import Planned, Planner, Stopwatch
from hassay.energy.planners.haeo_network import START, Network
from hassay.energy.scenario import DispatchProblem
from hassay.protocol import EntryResult, Overlay


class Haeo(Planner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if not job.integration:
            raise CannotRun("the haeo planner needs --integration DIR, a checkout of HAEO")
        self._integration = Integration.at(job.integration)
        if self._integration.domain != "haeo":
            raise CannotRun(f"{job.integration}: this is {self._integration.domain}, not haeo")
        if not (version := job.ha_version or self._integration.locked_version):
            raise CannotRun(
                f"{job.integration}: no lock file pins Home Assistant; give --ha-version"
            )
        self._runner = IntegrationRunner(self._integration, version, job.timeout)

    def plan(self, problem: DispatchProblem) -> Planned:
        network = Network(problem)
        with self._opened(network) as home, Stopwatch() as watch:
            home.add_entry(self._runner.source, network.entry)
            outcome = home.outcome()
        return Planned(_plan_from(outcome, problem), watch.seconds)

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        network = Network(problem)
        with self._opened(network) as home:
            home.start_profile()
            home.add_entry(self._runner.source, network.entry)
            _plan_from(home.outcome(), problem)
            output.write_bytes(home.end_profile())

    def files(self) -> Iterable[Path]:
        assert self._integration.folder
        return sorted(self._integration.folder.rglob("*.py"))

    def close(self) -> None:
        self._runner.close()

    def _opened(self, network: Network) -> AbstractContextManager[ScenarioHome]:
        setting = Overlay(inputs=network.inputs, config={"time_zone": "UTC"})
        return self._runner.opened(START, setting)


def _plan_from(outcome: EntryResult, problem: DispatchProblem) -> Plan:
    """It may charge and discharge at once, so the plan follows its stored energy."""

    def forecast(entity_id: str, length: int) -> Any:
        points = outcome["states"].get(entity_id, {}).get("attributes", {}).get("forecast", [])
        if len(points) != length:
            why = (
                outcome["failure"] or "; ".join(outcome["logged"]) or f"{entity_id} has no forecast"
            )
            raise PlannerFailed(f"HAEO found no plan: {why}")
        return np.array([point["value"] for point in points], dtype=float)

    stored = forecast("sensor.battery_energy_stored", problem.steps + 1)
    solar = forecast("sensor.solar_power", problem.steps)
    is_curtailed = solar < problem.pv_kw * (1 - 1e-6) - Network.blur(problem.pv_kw, problem)
    reply = {
        "battery_kw": StepCosts(problem).battery(np.diff(stored)),
        "pv_limit_kw": np.where(is_curtailed, solar, problem.pv_kw.max()),
    }
    return read_plan(reply, problem.steps)
