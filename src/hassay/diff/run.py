"""`hassay diff`, without the command line."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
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
from hassay.diff.reporting import effects as reporting
from hassay.diff.reporting.wording import has_secret_amounts
from hassay.diff.saving import as_test
from hassay.diff.search.search import Search
from hassay.diff.search.stage import Stage
from hassay.findings.filters import filter_findings
from hassay.privacy.masking import mask_yaml
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.rules.registry import all_rules
from hassay.source.problems import Problem, Skip
from hassay.trials.trial import save_test

_SITUATIONS = 100  # for one subject
_IN_ALL = 1200  # shared out when there are many
_FEWEST = 8
_FOR_A_RELEASE = 6
_PER_EXCERPT = 16
_NOT_RUN = "the engine runs only automations, scripts and what is computed; see `hassay check`"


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
    report.skipped += [Skip(f"the change to {name}", _NOT_RUN) for name in changes.others()]
    report.skipped += new.project.sources.withheld.values()
    if not subjects:
        report.summary.append(
            f"Compared {options.sides}: no automation, script or computed entity has changed, "
            "but for its wording"
        )
        return report
    most = max(_FEWEST, min(_SITUATIONS, _IN_ALL // len(subjects)))
    search, noticed = _search(changes, subjects, most, True, options.is_thorough)
    _add(report, [search], noticed, options.sides, True)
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
    searches = []
    for start in range(0, len(subjects), _PER_EXCERPT):
        batch = subjects[start : start + _PER_EXCERPT]
        searches.append(_search(changes, batch, _FOR_A_RELEASE, False, True)[0])
        emit(Advance("compared", start + len(batch), len(subjects), "subject"))
    if searches:
        sides = f"Home Assistant {old.project.ha_version} and {new.project.ha_version}"
        _add(report, searches, [], sides, False)
    return report


def _search(
    changes: Changes, subjects: list[Subject], most: int, is_edit: bool, is_thorough: bool
) -> tuple[Search, list[Seen]]:
    own = {routine for subject in subjects for routine in subject.routines.values()}
    followers = {
        subject: [r for r in changes.followers(subject) if r not in own] if is_edit else []
        for subject in subjects
    }
    involved = own.union(*followers.values())
    involved |= {changes.counterparts[r] for r in involved if r in changes.counterparts}
    entities = [*(subject.entity for subject in subjects if subject.entity), *changes.derived]
    with ExitStack() as stack:
        parts = [stack.enter_context(part) for part in excerpts(changes, involved, entities)]
        noticed = list(_no_longer_valid(changes, *parts)) if is_edit else []
        base, head = in_parallel(lambda p: Stage(*p), zip(changes.versions, parts, strict=True), 2)
        search = Search(changes, base, head, is_thorough)
        for number, subject in enumerate(subjects, 1):
            # Real calls of a script are better evidence than one with made-up fields.
            if not search.callers_differ(subject) or any(search.unreached(subject)):
                share = most if subject.is_edited else max(_FEWEST, most // 3)
                search.examine(subject, share, followers[subject])
            if is_edit and len(subjects) > _PER_EXCERPT:
                emit(Advance("compared", number, len(subjects), "subject"))
    return search, noticed


def _no_longer_valid(changes: Changes, base: Engines, head: Engines) -> Iterator[Seen]:
    def problems(engines: Engines) -> list[Seen]:
        return [(rule, p) for rule, p in observe(engines, {1}) if isinstance(p, Problem)]

    base.warm_up(2)
    if new := problems(head):
        yield from not_in_base(changes.base.project, problems(base), changes.head.project, new)


def _add(
    report: Report, searches: list[Search], noticed: list[Seen], sides: str, is_edit: bool
) -> None:
    project = searches[0].changes.head.project
    for search in searches:
        report.effects += reporting.effects(search)
        report.skipped += reporting.skips(search)
        noticed += reporting.new_errors(search)
    rules = all_rules(project.root, project.settings)
    report.findings, _ = filter_findings(project, [(rules[name], p) for name, p in noticed])
    tallies = {subject: tally for search in searches for subject, tally in search.tallies.items()}
    tried = count(sum(tally.situations for tally in tallies.values()), "situation")
    report.summary.append(f"Compared {sides} in {tried}: {reporting.counted(list(tallies))}")
    quiet = [name for search in searches for name in reporting.quiet(search)]
    if quiet and is_edit:
        report.summary.append(f"Changed and run, with no difference found: {some(quiet, 10)}")


def _save(search: Search, folder: Path) -> Iterator[str]:
    changes, unsaved, saved = search.changes, [], 0
    for case in search.cases.values():
        name, when, _ = reporting.worded(search, case)
        is_safe = not has_secret_amounts(case.subject, changes.versions)
        test = as_test(case, *changes.versions, search.stages[1].guesses) if is_safe else None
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
