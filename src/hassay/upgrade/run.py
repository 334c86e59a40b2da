"""`hassay upgrade`, without the command line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.wording import count, some
from hassay.check.fixing.run import offer
from hassay.check.run import check, obstacle_to_engine
from hassay.client.engines import Engines, runtime_of
from hassay.client.parallel import in_parallel
from hassay.client.pool import Pool
from hassay.diff.problems import Seen
from hassay.diff.run import compare_releases
from hassay.environments import releases
from hassay.findings.baseline import entry_for, not_accepted
from hassay.findings.filters import filter_findings
from hassay.findings.model import Finding
from hassay.ha.tables import numbers
from hassay.project.project import Project
from hassay.replay import run as replaying
from hassay.replay.history.sources import Source
from hassay.report.model import Report
from hassay.report.partial import kept_on_failure
from hassay.rules.registry import all_rules
from hassay.source.problems import Skip
from hassay.upgrade.custom import CustomIntegrations, unpack_code
from hassay.upgrade.release import Release
from hassay.upgrade.removals import Removals
from hassay.upgrade.usage import Usage
from hassay.workspace import Workspace

_SEVERITIES = ("error", "warning", "note")
_NEWEST = ("latest", "beta")
_GRAVEST = ("removed-integration", "broken-integration")


def upgrade(
    path: Path,
    to: str,
    start: str | None = None,
    history: Path | None = None,
    pool: Pool | None = None,
) -> Report:
    """`start` is the home's release, if it is not the pinned one."""
    old = Project(path, start)
    if why := obstacle_to_engine(old):
        raise CannotRun(why if old.ha_version else f"{why}, or pass --ha-version")
    start, target = str(old.ha_version), releases.latest(to == "beta") if to in _NEWEST else to
    for version in (start, target):
        releases.require_supported(version)
    if to in _NEWEST and numbers(target) <= numbers(start):
        return Report(
            verdict=f"Nothing to upgrade to: the home is on {start}, and the newest is {target}."
        )
    if target == start:
        raise CannotRun(f"the home is on {start} already; --ha-version names another to start from")
    if numbers(target) < numbers(start):
        raise CannotRun(f"the home is on {start}, which is later than {target}")
    if history and not history.exists():
        raise CannotRun(f"{history}: there is no such file")
    if old.is_backup and old.custom_integrations:
        unpack_code(path, old.root)
    with Engines(old, pool) as before, before.beside(Project(path, target)) as after:
        return _Upgrade(before, after).run(history)


class _Upgrade:
    def __init__(self, old: Engines, new: Engines) -> None:
        self._old, self._new = old, new
        self._from, self._to = str(old.project.ha_version), str(new.project.ha_version)
        self._rules = all_rules(new.project.root, new.project.settings)
        pages = {rule.id: rule.page for rule in self._rules.values()}
        self._report = Report(project=new.project, pages=pages)
        self._unseen: list[str] = []  # whole parts of the home that the verdict cannot speak for

    @cached_property
    def _releases(self) -> list[Release]:
        python = runtime_of(self._new.project).python
        return [Release(version, python) for version in (self._from, self._to)]

    def run(self, history: Path | None) -> Report:
        report = self._report
        with kept_on_failure(lambda: report):
            removed = self._compare_releases()
            with self._step("the checks"):
                self._compare_checks(removed)
            if self._loads():
                with self._step("the tests"):
                    self._compare_tests()
                self._set_aside_later_helpers()
                with self._step("generated situations"):
                    self._take_in(compare_releases(self._old, self._new))
            if history:
                sides = f"Home Assistant {self._from} and {self._to}"
                options = replaying.Options(Source(history), sides)
                with self._step("the history"):
                    self._take_in(replaying.replay(self._old.project, self._new.project, options))
        report.findings.sort(key=_rank)
        report.skipped = list(dict.fromkeys(report.skipped))
        if not self._new.project.is_backup:
            report.summary += offer(report.findings, f"hassay check --fix --ha-version {self._to}")
        report.verdict = self._verdict()
        return report

    def _compare_releases(self) -> list[str]:
        """What needs no running home. It gives the removed integrations."""
        project, report = self._new.project, self._report
        old, new = self._releases
        usage = Usage(project)
        removals = Removals(project, usage, old, new)
        self._notice(removals)
        custom = CustomIntegrations(project, usage, old, new)
        self._notice(custom.compare())
        report.skipped += custom.skipped
        if custom.unjudged:
            self._unseen.append(f"custom code ({some(sorted(custom.unjudged))})")
        if custom.compared:
            imported = count(len(custom.compared), "custom integration")
            report.summary.append(f"Imported {imported} on both releases: {some(custom.compared)}")
        if not usage.sees_the_ui:
            self._miss("integrations set up in the UI", "there is no snapshot and no .storage")
        if not new.facts.is_covered:
            why = f"{self._to} is newer than this hassay knows; upgrade hassay"
            self._miss("the newest removals of attributes and states", why)
        return removals.integrations

    def _compare_checks(self, removed: list[str]) -> None:
        sides = (self._old, self._new)
        old, new = in_parallel(lambda side: check(side.project, engines=side), sides, 2)
        fresh = []
        for rank, severity in enumerate(_SEVERITIES):  # a warning that becomes an error is new
            known = [entry_for(f) for f in old.findings if _SEVERITIES.index(f.severity) <= rank]
            found = [finding for finding in new.findings if finding.severity == severity]
            fresh += not_accepted(found, known, lambda owner: True)
        self._add(fresh)
        self._report.skipped += [skip for skip in new.skipped if skip.what not in removed]
        self._report.summary[:0] = [*self._new.project.about_the_home(), new.summary[0]]
        if shared := len(new.findings) - len(fresh):
            left_out = f"Left out {count(shared, 'finding')} that {self._from} has too"
            self._report.summary.append(f"{left_out}; see `hassay check`")

    def _compare_tests(self) -> None:
        new = _tested(self._new)
        self._report.skipped += new.skipped
        if not new.tests:
            return
        # Only a failure can be the old release's too.
        has_failed = any(test.outcome == "failed" for test in new.tests)
        old = _tested(self._old).tests if has_failed else []
        failing = {(test.file, test.line, test.name) for test in old if test.outcome == "failed"}
        for test in new.tests:
            if test.outcome == "failed" and (test.file, test.line, test.name) in failing:
                self._report.skipped.append(Skip(test.name, f"the test fails on {self._from} too"))
            else:
                self._report.tests.append(test)

    def _set_aside_later_helpers(self) -> None:
        """`--ha-version` may name a release that cannot load what a later one has stored.

        Such a helper is a stand-in there. If it ran on the other side, it would seem to change.
        """
        old, why = self._releases[0], f"a release later than {self._from} stored it"
        for side in (self._old, self._new):
            for entry in side.project.configuration.helper_entries:
                if (entry["version"].value or 1) > old.entry_version(entry["domain"].text):
                    entry.value["partial"] = entry["title"].holding(True)
                    what = f"the behaviour of the helper {entry['title'].text}"
                    self._report.skipped.append(Skip(what, why))

    def _loads(self) -> bool:
        try:
            self._new.project.require_loaded()
        except CannotRun as error:
            self._miss("tests and generated situations", str(error))
            return False
        return True

    @contextmanager
    def _step(self, what: str) -> Iterator[None]:
        """A home that is already known to break may well not run."""
        try:
            yield
        except CannotRun as error:
            if not self._report.exit_status:
                raise
            self._miss(what, str(error))

    def _take_in(self, other: Report) -> None:
        report = self._report
        self._add(other.findings)
        report.effects += other.effects
        report.skipped += other.skipped
        report.summary += other.summary
        report.is_diff |= other.is_diff
        report.period, report.fidelity = other.period, other.fidelity
        report.not_reproduced = other.not_reproduced

    def _notice(self, noticed: Iterable[Seen]) -> None:
        rules = self._rules
        self._add(filter_findings(self._new.project, [(rules[r], p) for r, p in noticed])[0])

    def _add(self, findings: list[Finding]) -> None:
        """Several ways may find one fault. The first says it best, unless a later one proves it."""
        kept = self._report.findings
        earlier = {(one.file, one.line, one.column): one for one in kept}
        for finding in findings:
            if finding.rule == "new-error" and any(_explains(one, finding) for one in kept):
                continue
            known = earlier.get((finding.file, finding.line, finding.column))
            if known is None or (known.is_in_ui and known.cause != finding.cause):
                kept.append(finding)
            elif _rank(finding)[0] < _rank(known)[0]:
                kept[:] = [*(one for one in kept if one is not known), finding]

    def _miss(self, what: str, why: str) -> None:
        self._report.skipped.append(Skip(what, why))
        self._unseen.append(what)

    def _verdict(self) -> str:
        report, step = self._report, f"from {self._from} to {self._to}"
        errors, warnings = (sum(f.severity == s for f in report.findings) for s in _SEVERITIES[:2])
        failed = sum(test.outcome == "failed" for test in report.tests)
        unseen = f" Not checked: {', '.join(self._unseen)}." if self._unseen else ""
        if errors or failed:
            amounts = _amounts((errors, "new error"), (failed, "newly failing test"))
            return f"Not safe to upgrade {step}: mend {amounts} first."
        if warnings or report.effects:
            amounts = _amounts(
                (warnings, "new warning"), (len(report.effects), "changed behaviour")
            )
            return f"Probably safe to upgrade {step}, but look at {amounts} first.{unseen}"
        if unseen:
            return f"Nothing that was checked breaks {step}.{unseen}"
        return f"Safe to upgrade {step}, as far as hassay can see."


def _tested(engines: Engines) -> Report:
    try:
        return Workspace.of(engines.project, engines).test(check=False)
    except CannotRun as error:
        if not str(error).startswith("nothing to run"):
            raise
        return Report()


def _explains(finding: Finding, raised: Finding) -> bool:
    """Whether it is an error within the step that raised."""
    is_within = raised.line <= finding.line <= (raised.end_line or raised.line)
    return finding.severity == "error" and finding.file == raised.file and is_within


def _amounts(*amounts: tuple[int, str]) -> str:
    return " and ".join(count(number, noun) for number, noun in amounts if number)


def _rank(finding: Finding) -> tuple[int, bool, bool, str, int]:
    is_grave = finding.rule in _GRAVEST or finding.impact == "loading"
    severity = _SEVERITIES.index(finding.severity)
    return severity, finding.impact == "housekeeping", not is_grave, finding.file, finding.line
