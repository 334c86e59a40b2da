"""`hassay stress`, without the command line."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.wording import count, some
from hassay.check.filters import filter_findings
from hassay.check.run import apply_baseline
from hassay.client.engines import Engines
from hassay.client.process import RequestRefused
from hassay.client.wiring import Wiring
from hassay.environments.building import progress
from hassay.logic.routines import Routine
from hassay.privacy.redact import Redactor
from hassay.project.project import Project
from hassay.report.model import Finding, Report, Reproduced
from hassay.rules.base import GROUPS, STRESS, Rule
from hassay.rules.registry import all_rules
from hassay.source.problems import Problem, Skip
from hassay.stress import computed
from hassay.stress.commands import is_guarded
from hassay.stress.recipes import triggers_of
from hassay.stress.search import Search
from hassay.stress.trying import MOST_TRIGGERS, Outcome
from hassay.stress.values import Values
from hassay.trials.trial import save_test


def stress(
    project: Project,
    *,
    seed: int = 0,
    select: str | None = None,
    jobs: int | None = None,
    tests_to: Path | None = None,
    update_baseline: bool = False,
) -> Report:
    """`select` keeps the automations whose alias, id or file holds that text."""
    project.require_loaded()
    rules = all_rules(project.root, project.settings)
    chosen = [r for r in project.routines if r.domain == "automation" and _is_chosen(r, select)]
    if select and not chosen:
        raise CannotRun(f"nothing to stress: no automation matches {select}")
    with Engines(project) as engines:
        search = Search(engines, _at_rest(engines), seed)
        templates = {} if select else computed.subjects(search.values)
        outcome = search.run(chosen, bool(templates), jobs, lambda done: _tell(done, len(chosen)))
    if not (outcome.triggered or templates):
        why = f"none could be triggered ({outcome.obstacles.get(chosen[0])})" if chosen else ""
        raise CannotRun(f"nothing to stress: {why or 'there is no automation or template entity'}")

    report = Report(pages={r.id: r.page for r in rules.values()}, tiers={STRESS: GROUPS[STRESS]})
    report.skipped += _skips(project, outcome, search.lost, chosen)
    computing = count(len(templates), "template or meter", "templates and meters")
    also = f", and took the sources of {computing} away" if templates else ""
    report.summary.append(
        f"Triggered {len(outcome.triggered):,} of {count(len(chosen), 'automation')}, of which "
        f"{len(outcome.acted):,} got past their conditions{also} "
        f"(Home Assistant {project.ha_version}, seed {seed})"
    )
    findings, ignored = _findings(project, rules, search.values, outcome)
    if ignored:
        report.summary.append(f"Ignored by comments: {count(ignored, 'finding')}")
    apply_baseline(project, report, findings, update_baseline)
    tests = [finding for finding in report.findings if isinstance(finding, Reproduced)]
    if tests_to and tests:
        for finding in tests:
            save_test(tests_to, f"{finding.rule} {finding.file} {finding.line}", finding.test)
        report.summary.append(f"Wrote {count(len(tests), 'test')} to {tests_to}")
    elif tests:
        report.summary.append("Each finding has a test that fails now; --save-tests writes them")
    return report


def _is_chosen(routine: Routine, select: str | None) -> bool:
    text = f"{routine.name} {routine.key or ''} {routine.heading.location.file}"
    return (select or "").casefold() in text.casefold()


def _at_rest(engines: Engines) -> Values:
    try:
        with engines.take() as engine, engine.open() as home:
            return Values(Wiring(engines), home)
    except RequestRefused as refusal:
        raise CannotRun(f"the home does not start: {refusal}; see `hassay check`") from None


def _tell(done: int, total: int) -> None:
    if sys.stderr.isatty():
        progress(f"stressed {done:,} of {count(total, 'automation')}")


def _findings(
    project: Project, rules: dict[str, Rule], values: Values, outcome: Outcome
) -> tuple[list[Finding], int]:
    """Errors, then what concerns locks, valves, covers and heating; repeated messages last."""
    ranked, ignored, redactor = [], 0, Redactor(project.secrets)
    for found in outcome.found.values():
        problem = Problem(found.at, found.message, found.cure)
        kept, silenced = filter_findings(project, [(rules[found.rule], problem)])
        ignored += silenced
        is_ordinary = not any(is_guarded(values, name) for name in found.entities)
        test = redactor.text(found.test.as_yaml(found.name))
        for finding in kept:
            rank = (
                finding.severity != "error",
                is_ordinary,
                found.is_minor,
                finding.file,
                finding.line,
            )
            ranked.append((rank, Reproduced(**asdict(finding), test=test)))
    return [finding for _, finding in sorted(ranked, key=lambda entry: entry[0])], ignored


def _skips(
    project: Project, outcome: Outcome, lost: list[str], chosen: list[Routine]
) -> Iterator[Skip]:
    for routine in chosen:
        what = f'"{routine.name}" at {routine.heading.location}'
        if routine not in outcome.triggered:
            why = outcome.obstacles.get(routine, "it has no trigger that hassay can read")
            yield Skip(what, f"not triggered: {why}")
        elif routine not in outcome.acted and not any(
            routine in f.routines for f in outcome.found.values()
        ):
            yield Skip(what, "triggered, but no way was found past its conditions")
    if many := [f'"{r.name}"' for r in chosen if len(triggers_of(r)) > MOST_TRIGGERS]:
        yield Skip(f"some triggers of {some(many)}", f"only the first {MOST_TRIGGERS} are tried")
    for why, number in sorted(Counter(lost).items()):
        yield Skip(count(number, "trial"), f"{why}; see test_timeout")
    if not project.time_zone:
        yield Skip("clock changes", "no time zone in the configuration or a snapshot")
