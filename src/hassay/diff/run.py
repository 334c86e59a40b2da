"""`hassay diff`, without the command line."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from hassay.base.progress import Advance, emit
from hassay.base.wording import count, some
from hassay.check.engine_tiers import observe
from hassay.client.engines import Engines
from hassay.client.parallel import in_parallel
from hassay.diff.changes.excerpts import excerpts
from hassay.diff.changes.subjects import Changes, Subject
from hassay.diff.changes.version import Version
from hassay.diff.problems import Seen, not_in_base
from hassay.diff.reporting import effects, skips
from hassay.diff.reporting.wording import has_secret_amounts
from hassay.diff.saving import as_test
from hassay.diff.search.search import Search
from hassay.diff.search.stage import Stage
from hassay.findings.filters import filter_findings
from hassay.privacy.masking import mask_yaml
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.rules.registry import all_rules
from hassay.source.problems import Problem
from hassay.trials.trial import save_test

_SITUATIONS = 100  # for one subject
_IN_ALL = 1200  # shared out when there are many
_FEWEST = 8
_FOR_A_RELEASE = 6
_PER_EXCERPT = 16  # of those that get only a few situations


@dataclass(frozen=True)
class Options:
    sides: str = "the two versions"  # which these are, in words
    fail_on_difference: bool = False
    tests_to: Path | None = None
    is_thorough: bool = True  # if not, only the first difference of each subject is found


def diff(old: Project, new: Project, options: Options) -> Report:
    with Engines(new) as head, head.beside(old) as base:
        return compare(base, head, options)


def compare(old: Engines, new: Engines, options: Options) -> Report:
    """No engine starts if the change is only one of wording."""
    new.project.require_loaded()
    changes = Changes(Version("base", old), Version("head", new))
    report, subjects = Report(is_diff=True), changes.subjects
    report.skipped += skips.not_run(changes)
    if not subjects:
        report.summary.append(
            f"Compared {options.sides}: no automation, script or computed entity has changed, "
            "but for its wording"
        )
        return report
    most = max(_FEWEST, min(_SITUATIONS, _IN_ALL // len(subjects)))
    search = Search(changes, options.is_thorough)
    invalid: dict[Hashable, Seen] = {}  # a script is in the excerpt of each of its callers
    for batch in _batches(subjects):
        with excerpts(changes, batch) as parts:
            if batch[0].is_edited:
                found = _no_longer_valid(changes, *parts)
                invalid |= {(rule, one.at, one.message): (rule, one) for rule, one in found}
            share = most if batch[0].is_edited else max(_FEWEST, most // 3)
            if unsettled := [subject for subject in batch if not search.is_settled(subject)]:
                _examine(search, unsettled, parts, share, len(subjects))
    _add(report, search, list(invalid.values()), options.sides)
    if same := list(skips.alike(search)):
        report.summary.append(f"Looks reworded, and did the same each time: {some(same, 10)}")
    if options.tests_to and search.cases:
        report.summary += _save(search, options.tests_to)
    if report.effects and options.fail_on_difference:
        report.shortfalls.append("The two versions behave differently")
    return report


def compare_releases(old: Engines, new: Engines) -> Report:
    """One configuration on two releases, in a few situations for each piece of its logic.

    Its findings are errors at run time that only the new release raises.
    """
    changes = Changes(Version("base", old), Version("head", new))
    report, subjects = Report(is_diff=True), changes.everything()
    search = Search(changes, is_thorough=True)
    for start in range(0, len(subjects), _PER_EXCERPT):
        batch = subjects[start : start + _PER_EXCERPT]
        with excerpts(changes, batch) as parts:
            _examine(search, batch, parts, _FOR_A_RELEASE, len(subjects))
    if subjects:
        sides = f"Home Assistant {old.project.ha_version} and {new.project.ha_version}"
        _add(report, search, [], sides)
    return report


def _batches(subjects: list[Subject]) -> Iterator[list[Subject]]:
    """A situation costs more in a larger excerpt, so what gets many has one to itself."""
    for is_edited, run in groupby(subjects, lambda subject: subject.is_edited):
        while batch := list(islice(run, 1 if is_edited else _PER_EXCERPT // 4)):
            yield batch


def _examine(
    search: Search, batch: list[Subject], parts: list[Engines], most: int, total: int
) -> None:
    base, head = in_parallel(lambda p: Stage(*p), zip(batch[0].versions, parts, strict=True), 2)
    for subject in batch:
        search.examine(subject, (base, head), most)
        if total > _PER_EXCERPT:
            emit(Advance("compared", len(search.tallies), total, "subject"))


def _no_longer_valid(changes: Changes, base: Engines, head: Engines) -> Iterator[Seen]:
    def problems(engines: Engines) -> list[Seen]:
        return [(rule, p) for rule, p in observe(engines, {1}) if isinstance(p, Problem)]

    base.warm_up(2)
    if new := problems(head):
        yield from not_in_base(changes.base.project, problems(base), changes.head.project, new)


def _add(report: Report, search: Search, noticed: list[Seen], sides: str) -> None:
    project = search.changes.head.project
    report.effects += effects.effects(search)
    report.skipped += skips.not_shown(search)
    rules = all_rules(project.root, project.settings)
    report.pages = {rule.id: rule.page for rule in rules.values()}
    problems = [(rules[name], one) for name, one in (*noticed, *effects.new_errors(search))]
    report.findings, _ = filter_findings(project, problems)
    tried = count(sum(tally.situations for tally in search.tallies.values()), "situation")
    report.summary.append(f"Compared {sides} in {tried}: {effects.counted(list(search.tallies))}")


def _save(search: Search, folder: Path) -> Iterator[str]:
    unsaved, saved = [], 0
    for case in search.cases.values():
        name, when, _ = effects.worded(search, case)
        is_safe = not has_secret_amounts(case.subject)
        test = as_test(case, search.stages[case.subject][1].guesses) if is_safe else None
        text = test.as_yaml(f"{name}, {when}") if test else ""
        if text and mask_yaml(text) == text:  # masked, it would be another test
            save_test(folder, name, text)
            saved += 1
        else:
            unsaved.append(name)
    if saved:
        yield f"Wrote {count(saved, 'test')} to {folder}; each passes now and fails on the base"
    if unsaved:
        which = some(dict.fromkeys(unsaved))
        yield (
            f"Wrote no test for {count(len(unsaved), 'difference')} ({which}): "
            "it would need something private or made up, raise an error, or name what is gone"
        )
