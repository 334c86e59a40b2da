"""A run: every scenario through one planner, on this machine's cores or on a cluster."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hassay import __version__
from hassay.base.cache import digest
from hassay.base.errors import CannotRun, Crash
from hassay.base.progress import Output, emit
from hassay.client.parallel import cores
from hassay.energy.inputs.scenario_file import ScenarioFile
from hassay.energy.inputs.template import SiteTemplate
from hassay.energy.job import Job
from hassay.energy.output import refuse_to_replace
from hassay.energy.plan_series import MOST_SCENARIOS
from hassay.energy.reports.plan_files import write_plan_page
from hassay.energy.running import pool
from hassay.energy.running.journal import Journal
from hassay.energy.running.saving import write_one_result, write_results
from hassay.energy.running.summary import ScenarioLines, Totals
from hassay.energy.scenario import pose

_CONNECT_SECONDS = 15
_ABOUT = {"id", "seed", "labels", "not_modelled", "prices_in_cents"}


@dataclass
class BenchmarkRun:
    job: Job
    scenarios: Path
    template: SiteTemplate
    results: Path
    only: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    fresh: bool = False

    def execute(self) -> Totals:
        refuse_to_replace(self.results, self.scenarios, self.template.path)
        with (
            ScenarioFile(self.scenarios, self.template.predbat, self.only) as scenarios,
            Journal(self.results, self.fresh, is_whole_file=self.only is None) as journal,
        ):
            with self._cluster(self.scheduler) if self.scheduler else self._cores() as cores:
                keys = self._score_all(scenarios, journal, *cores)
            totals, path = Totals(), self.results
            for row in journal.rows(keys):
                totals.add(row)
            if self.only is None:
                write_results(path, self._run_info(), journal.rows(keys))
            else:
                path = write_one_result(path, self._run_info(), next(journal.rows(keys)))
        emit(Output("\n".join([*totals.lines(), f"Wrote {path}"])))
        return totals

    @contextmanager
    def _cores(self) -> Iterator[tuple[Executor, int]]:
        jobs = self.jobs or cores()
        with ThreadPoolExecutor(jobs) as executor:
            try:
                yield executor, 2 * jobs
            finally:
                pool.close_workers(self.job)

    @contextmanager
    def _cluster(self, address: str) -> Iterator[tuple[Executor, int]]:
        try:
            from distributed import Client
        except ImportError:
            raise CannotRun("--scheduler needs Dask: pip install 'hassay[dask]'") from None
        connect: Any = Client
        try:
            client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CannotRun(f"{address}: no Dask scheduler answered: {error}") from None
        with client:
            try:
                client.wait_for_workers(1, timeout=self.job.timeout)
            except TimeoutError:
                raise CannotRun(f"{address}: the cluster has no workers") from None
            threads = sum(client.nthreads().values())
            try:
                yield client.get_executor(pure=False), self.jobs or 4 * threads
            finally:
                with suppress(Exception):  # a cluster that has gone has no workers to close
                    client.run(pool.close_workers, self.job)

    def _score_all(
        self, scenarios: ScenarioFile, journal: Journal, executor: Executor, at_once: int
    ) -> list[str]:
        version = self._result(executor.submit(pool.planner_version, self.job))
        settings = replace(self.job, token="", timeout=0)
        method = digest(repr(settings), version, self.template.fingerprint)
        keys: list[str] = []
        progress = ScenarioLines(scenarios.count)
        waiting: dict[Future[Any], tuple[int, dict[str, Any]]] = {}

        def collect() -> None:
            done = wait(waiting, return_when=FIRST_COMPLETED).done
            for future in [future for future in waiting if future in done]:
                position, about = waiting.pop(future)
                figures, page = self._result(future)
                note = ""
                if page:
                    path = write_plan_page(self.results.parent, about["id"], self.job.label, page)
                    note = f" {path.name}"
                row = {"id": about["id"], "seed": about["seed"], **figures, **about}
                if scenarios.count > MOST_SCENARIOS:
                    row["plan_series"] = None
                journal.add(keys[position], row)
                progress.add(position, row, note)

        for position, scenario in enumerate(scenarios):
            about = scenario.model_dump(include=_ABOUT)
            about["scenario_digest"] = scenario.fingerprint
            keys.append(digest(method, repr(about)))
            if keys[-1] in journal:
                progress.add(position, next(journal.rows(keys[-1:])), note=" (resumed)")
                continue
            problem = pose(scenario, self.template.site)
            waiting[executor.submit(pool.score, self.job, problem)] = position, about
            if len(waiting) >= at_once:
                collect()
        while waiting:
            collect()
        return keys

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            if isinstance(error, CannotRun | Crash) or not self.scheduler:
                raise
            raise CannotRun(
                f"{self.scheduler}: the cluster failed: {type(error).__name__}: {error}\n"
                "Its workers need the same version of hassay. Run again to resume."
            ) from None

    def _run_info(self) -> dict[str, Any]:
        template = self.template
        return {
            "template_yaml": template.path and str(template.path),
            "scenarios_file": str(self.scenarios),
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "planner": self.job.label,
            "hassay": __version__,
            "template_digest": template.fingerprint,
            "template_missing": template.missing,
            "not_modelled": template.not_modelled,
        }
