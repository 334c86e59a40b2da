"""Runs scenarios: split, set up, compare, draw, and write what may be written."""

import os
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from hassay.base.disk import says_disk_is_full
from hassay.base.errors import CannotRun, Crash
from hassay.base.wording import count, some
from hassay.client.process import UnsupportedRelease
from hassay.findings.model import Finding
from hassay.report.model import Report, TestResult
from hassay.scenarios import folders, pictures
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.capturing.download import read_download, write_parts
from hassay.scenarios.capturing.sanitise import masked, without_secrets
from hassay.scenarios.comparing.comparison import Comparison, compare
from hassay.scenarios.comparing.explanation import INFEASIBLE, STATUS_FAILED, classify, explain
from hassay.scenarios.comparing.values import States
from hassay.scenarios.model import Scenario
from hassay.scenarios.subjects import Subjects

_TIER = 5  # scenarios come after the checks' tiers
_MOST_LOGGED = 5
_PAGES = {
    "scenario-generated": "A scenario's outputs were generated, and compared with nothing.",
    "scenario-disabled": "A stored entity is disabled, so it was not compared.",
    "scenario-shadow-prices": "Only shadow prices changed, which this adapter lets pass.",
    "scenario-logged": "Outputs were stored from a run that logged errors.",
    "scenario-secrets": "Secrets were removed from a diagnostics download.",
    "scenario-pictures": "A scenario's pictures could not be drawn.",
}


class Writes(Enum):
    """What a run may write in a scenario's folder. Each allows all that those before it do."""

    NOTHING = 0  # a deploy's gate
    PICTURES = 1  # CI, which also splits a download
    MISSING = 2  # a local run
    CHANGED = 3  # --snapshot-update

    @classmethod
    def asked(cls, update: bool) -> "Writes":
        is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        return cls.CHANGED if update else cls.PICTURES if is_ci else cls.MISSING


@dataclass
class Result:
    name: str
    file: str
    failure: str | None = None
    could_run: bool = True
    warnings: list[tuple[str, str]] = field(default_factory=list)  # a rule and a message
    written: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Rerun:
    outputs: States
    disabled: list[str]
    failure: str | None
    logged: list[str]


def name_of(path: Path) -> str:
    return Path(os.path.normpath(path.absolute())).name.removesuffix(".json")


def load(path: Path, root: Path, subjects: Subjects) -> tuple[Scenario, Adapter]:
    """A folder or a download, as it stands, writing nothing."""
    return _load(path, root, subjects, Writes.NOTHING, Result("", ""))


def rerun(scenario: Scenario, adapter: Adapter, subjects: Subjects) -> Rerun:
    try:
        outcome = subjects.run(scenario, adapter)
    except UnsupportedRelease:
        raise
    except CannotRun as error:
        raise CannotRun(told_safely(str(error), [], scenario)) from None
    outputs = without_secrets(adapter.outputs(outcome["states"]), scenario.config)[0]
    failure = None
    if outcome["failure"]:
        failure = f"{STATUS_FAILED}: the subject did not start cleanly: {outcome['failure']}"
    elif why := adapter.failure(outputs):
        failure = f"{STATUS_FAILED}: {why}. {INFEASIBLE}"
    elif not outputs:
        failure = "The subject gave no entity, so there is nothing to compare."
    failure = failure and told_safely(failure, outcome["logged"], scenario)
    return Rerun(outputs, outcome["disabled"], failure, outcome["logged"])


def told_safely(failure: str, logged: list[str], scenario: Scenario | None) -> str:
    """With the first errors logged, which may quote a password of the entry's."""
    return "\n".join([masked(failure, scenario and scenario.config), *_quoted(logged, scenario)])


def _quoted(logged: list[str], scenario: Scenario | None) -> list[str]:
    lines = list(dict.fromkeys(logged))[:_MOST_LOGGED]
    return [f"logged: {masked(line, scenario and scenario.config)}" for line in lines]


def stored_outputs(scenario: Scenario) -> States:
    """A folder from another tool may still hold secrets, which a run's outputs never do."""
    stored: States = without_secrets(scenario.outputs or {}, scenario.config)[0]
    return stored


def run_all(
    paths: Iterable[Path], root: Path, subjects: Subjects, writes: Writes, select: str | None
) -> Iterator[Result]:
    found = {one.resolve(): one for path in paths for one in folders.find(path)}
    for path in found.values():
        if (select or "").casefold() in folders.shown(path, root).casefold():
            yield run_scenario(path, root, subjects, writes)


def run_scenario(path: Path, root: Path, subjects: Subjects, writes: Writes) -> Result:
    """Whatever is wrong with one scenario is in its result, so that the others still run."""
    file = path / "outputs.json" if path.is_dir() else path
    result = Result(name_of(path), folders.shown(file, root))
    try:
        with adapter_faults():
            _run(path, root, subjects, writes if path.is_dir() else Writes.NOTHING, result)
    except CannotRun as error:
        if isinstance(error, UnsupportedRelease) or says_disk_is_full(str(error)):
            raise  # like a crash, it is no verdict on the scenario
        result.failure, result.could_run = str(error), False
    return result


@contextmanager
def adapter_faults() -> Iterator[None]:
    """An adapter is handed files that may hold anything, and may be the user's own code."""
    try:
        yield
    except (CannotRun, Crash):
        raise
    except OSError as error:
        raise CannotRun(f"{error.filename}: {error.strerror}") from None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        why = f"{type(error).__name__} at {place}, in {frame.name}"
        raise CannotRun(f"the scenario's files or outputs could not be handled: {why}") from None


def add_to_report(report: Report, results: Iterable[Result]) -> None:
    report.pages |= _PAGES
    for result in results:
        is_failed = result.failure is not None
        report.tests.append(
            TestResult(
                result.name, result.file, "failed" if is_failed else "passed", result.failure
            )
        )
        for rule, message in result.warnings:
            report.findings.append(
                Finding(rule, _TIER, "warning", result.file, 1, 1, message, None)
            )
        report.summary += result.written


def _load(
    path: Path, root: Path, subjects: Subjects, writes: Writes, result: Result
) -> tuple[Scenario, Adapter]:
    file = path / folders.DOWNLOAD if path.is_dir() else path
    if path.is_dir() and not file.exists():
        # An update is the way to mend stored outputs, so it must not need them to be sound.
        try:
            scenario = folders.read_folder(path, root)
        except CannotRun:
            if writes is not Writes.CHANGED:
                raise
            scenario = folders.read_folder(path, root, with_outputs=False)
        return scenario, subjects.adapter_for(scenario)
    download = read_download(file, path, root)
    adapter = subjects.adapter_for(download.scenario)
    scenario = download.rounded(adapter)
    is_split = writes is not Writes.NOTHING
    if is_split:
        write_parts(download, scenario, path, replace=writes is Writes.CHANGED)
        scenario = folders.read_folder(path, root)
        file.unlink()
        result.written.append(f"Split {folders.shown(file, root)} into separate files")
    if download.removed:
        done = "removed" if is_split else f"{file.name} still holds"
        result.warnings.append(("scenario-secrets", f"{done} {download.removal}"))
    return scenario, adapter


def _run(path: Path, root: Path, subjects: Subjects, writes: Writes, result: Result) -> None:
    scenario, adapter = _load(path, root, subjects, writes, result)
    if scenario.outputs is None and writes.value < Writes.MISSING.value:
        first = "Run" if path.is_dir() else f"Save it as NAME/{folders.DOWNLOAD}, run"
        result.failure = (
            f"{scenario.files['outputs']} is missing, so there is nothing to compare. "
            f"{first} `hassay scenario run` on your own machine, and review what it generates."
        )
        return
    ran = rerun(scenario, adapter, subjects)
    result.failure, comparison = ran.failure, None
    if scenario.outputs is not None:
        comparison = compare(scenario.outputs, ran.outputs, ran.disabled, adapter)
        if comparison.changed:
            comparison = compare(stored_outputs(scenario), ran.outputs, ran.disabled, adapter)
    if not ran.failure:
        _store_or_judge(scenario, adapter, ran, comparison, writes, result)
    if writes is not Writes.NOTHING:
        failed = comparison if result.failure else None
        try:
            drawn = pictures.draw(scenario, result.name, adapter, ran.outputs, failed)
        except Exception as error:
            if isinstance(error, Crash) or says_disk_is_full(str(error)):
                raise
            why = f"the pictures could not be drawn: {type(error).__name__}: {error}"
            result.warnings.append(("scenario-pictures", why))
        else:
            if drawn and result.failure:
                result.failure += f"\nExpected against actual: {folders.shown(drawn, root)}"


def _store_or_judge(
    scenario: Scenario,
    adapter: Adapter,
    ran: Rerun,
    comparison: Comparison | None,
    writes: Writes,
    result: Result,
) -> None:
    if comparison and not (writes is Writes.CHANGED and comparison.differs):
        _judge(comparison, scenario, adapter, ran.logged, result)
        return
    folders.write_part(scenario.path, "outputs", ran.outputs)
    if comparison:
        why = classify(comparison, adapter) if comparison.fails else ""
        result.written.append(f"Updated {result.file}. {why}".strip())
    else:
        result.written.append(f"Generated {result.file}")
    if writes is not Writes.CHANGED:
        advice = "outputs.json was generated and compared with nothing; review and commit it"
        result.warnings.append(("scenario-generated", advice))
    if ran.logged:
        message = "the stored outputs come from a run that logged errors"
        result.warnings.append(("scenario-logged", told_safely(message, ran.logged, scenario)))


def _judge(
    comparison: Comparison, scenario: Scenario, adapter: Adapter, logged: list[str], result: Result
) -> None:
    if comparison.disabled:
        what = count(len(comparison.disabled), "stored entity is", "stored entities are")
        message = f"{what} disabled, and not compared: {some(comparison.disabled)}"
        result.warnings.append(("scenario-disabled", message))
    if comparison.fails:
        lines = [explain(comparison, adapter, scenario.zone), *_quoted(logged, scenario)]
        result.failure = "\n".join(lines)
    elif comparison.shadow_prices:
        message = explain(comparison, adapter, scenario.zone)
        result.warnings.append(("scenario-shadow-prices", message))
