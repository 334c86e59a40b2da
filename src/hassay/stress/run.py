"""`hassay stress`, without the command line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.wording import count, some
from hassay.check.run import apply_baseline
from hassay.client.engines import Engines
from hassay.client.process import RequestRefused
from hassay.client.wiring import Wiring
from hassay.findings.filters import filter_findings
from hassay.findings.model import Finding, Reproduced
from hassay.logic.routines import Routine
from hassay.logic.triggers import TimePatternTrigger
from hassay.privacy.masking import mask_yaml
from hassay.project.project import Project
from hassay.protocol import StateUpdate
from hassay.report.model import Report
from hassay.report.partial import kept_on_failure
from hassay.rules.base import GROUPS, STRESS, Rule
from hassay.rules.registry import all_rules
from hassay.source.problems import Problem, Skip
from hassay.stress.harm import is_guarded
from hassay.stress.probes import Reproduction, described
from hassay.stress.probing import MOST_TRIALS, SearchResult
from hassay.stress.search import Search
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Trial, save_test

_MOST_BYSTANDING = 1000  # runs of one unrelated automation that a test sits through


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
        templates = [] if select else search.entities
        with kept_on_failure(lambda: _so_far(project, rules, search)):
            search.run(chosen, templates, jobs)
        outcome = search.result
        if tests_to:
            _fit_to_the_whole_home(TrialRunner(engines, search.guesses), outcome)
    if not (outcome.triggered or templates):
        why = f"none could be triggered ({outcome.obstacles.get(chosen[0])})" if chosen else ""
        raise CannotRun(f"nothing to stress: {why or 'there is no automation or template entity'}")

    report = _empty_report(rules)
    report.skipped += project.sources.withheld.values()
    report.skipped += _skips(project, outcome, chosen)
    computing = count(len(templates), "template or meter", "templates and meters")
    also = f", and took the sources of {computing} away" if templates else ""
    report.summary.append(
        f"Triggered {len(outcome.triggered):,} of {count(len(chosen), 'automation')}, of which "
        f"{len(outcome.acted):,} got past their conditions{also} "
        f"(Home Assistant {project.ha_version}, seed {seed})"
    )
    findings, ignored = _findings(project, rules, search.guesses, outcome)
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


def _empty_report(rules: dict[str, Rule]) -> Report:
    return Report(pages={r.id: r.page for r in rules.values()}, tiers={STRESS: GROUPS[STRESS]})


def _so_far(project: Project, rules: dict[str, Rule], search: Search) -> Report:
    report = _empty_report(rules)
    findings, _ = _findings(project, rules, search.guesses, search.result)
    apply_baseline(project, report, findings, False)
    return report


def _is_chosen(routine: Routine, select: str | None) -> bool:
    text = f"{routine.name} {routine.key or ''} {routine.heading.location.file}"
    return (select or "").casefold() in text.casefold()


def _at_rest(engines: Engines) -> StateGuesser:
    """Its engine is then free for the excerpts."""
    try:
        with (
            engines.beside(engines.project) as whole,
            whole.take() as engine,
            engine.open() as home,
        ):
            return StateGuesser(Wiring(whole), home)
    except RequestRefused as refusal:
        raise CannotRun(f"the home does not start: {refusal}; see `hassay check`") from None


def _fit_to_the_whole_home(runner: TrialRunner, outcome: SearchResult) -> None:
    """An error of any automation fails a test, so those that raise meanwhile are turned off."""
    ticking = _ticking(runner.wiring)
    for found in outcome.found.values():
        test = _without_ticking(found, ticking)
        result = runner.attempt(replace(test, steps=test.steps[:-1]))
        found.test = test.also_given(runner.bystanders(result, found.routines))


def _ticking(wiring: Wiring) -> dict[tuple[Routine, str], float]:
    """The automations that run on a pattern, with their runs in a second."""
    units = ("hours", "minutes", "seconds")
    return {
        (routine, name): prod(len(trigger.matching(unit)) for unit in units) / 86400
        for routine in wiring.routines
        for trigger in routine.triggers
        if isinstance(trigger, TimePatternTrigger) and (name := wiring.entity_of(routine))
    }


def _without_ticking(found: Reproduction, ticking: dict[tuple[Routine, str], float]) -> Trial:
    length = found.test.seconds
    off = {
        name: StateUpdate(state="off")
        for (routine, name), rate in ticking.items()
        if rate * length > _MOST_BYSTANDING and routine not in found.company
    }
    return replace(found.test, given=off | found.test.given)


def _findings(
    project: Project, rules: dict[str, Rule], guesses: StateGuesser, outcome: SearchResult
) -> tuple[list[Finding], int]:
    """Errors, then what concerns locks, valves, covers and heating."""
    ranked, ignored, ticking = [], 0, _ticking(guesses.wiring)
    for found in outcome.found.values():
        also = f"; so do {some(name for _, name in found.alike)}" if found.alike else ""
        related = tuple((at, f"{name} raises too") for at, name in found.alike)
        problem = Problem(found.at, found.message + also, _hint(found), related=related)
        kept, silenced = filter_findings(project, [(rules[found.rule], problem)])
        ignored += silenced
        is_ordinary = not any(is_guarded(guesses, name) for name in found.entities)
        test = mask_yaml(_without_ticking(found, ticking).as_yaml(found.name))
        for finding in kept:
            rank = (
                finding.severity != "error",
                is_ordinary,
                finding.file,
                finding.line,
            )
            ranked.append((rank, Reproduced(**vars(finding), test=test)))
    return [finding for _, finding in sorted(ranked, key=lambda entry: entry[0])], ignored


def _hint(found: Reproduction) -> str:
    why = "no cure that hassay tried was sound" if found.cures else "the cure is yours to choose"
    return found.advice or f"{why}; see `hassay explain {found.rule}`"


def _skips(project: Project, outcome: SearchResult, chosen: list[Routine]) -> Iterator[Skip]:
    for routine in chosen:
        what = described(routine)
        if routine not in outcome.triggered:
            why = outcome.obstacles.get(routine, "it has no trigger that hassay can read")
            yield Skip(what, f"not triggered: {why}")
        elif routine not in outcome.acted and not any(
            routine in f.routines for f in outcome.found.values()
        ):
            yield Skip(what, "triggered, but no way was found past its conditions")
    if many := [f'"{r.name}"' for r in chosen if r in outcome.cut_short]:
        yield Skip(f"some faults of {some(many)}", f"only the first {MOST_TRIALS} are tried")
    for (routine, trigger), why in outcome.refused.items():
        if routine in outcome.triggered:
            yield Skip(f"the {trigger.type} trigger of {described(routine)}", why)
    unfinished = defaultdict(list)
    for (rule, subject), why in outcome.unfinished.items():
        unfinished[subject, why].append(rule)
    for (subject, why), tried in unfinished.items():
        yield Skip(f"{', '.join(tried)} for {subject}", f"a trial did not finish: {why}")
    if not project.time_zone:
        yield Skip("clock changes", "no time zone in the configuration or a snapshot")
