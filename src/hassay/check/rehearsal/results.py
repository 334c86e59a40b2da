"""The rehearsal's part in a check: its problems beside the others', its extent, and its tests."""

from dataclasses import replace
from pathlib import Path

from hassay.base.wording import count
from hassay.check.rehearsal.extent import extent_of, summary_of
from hassay.check.rehearsal.problems import RULES, Found, problems_of
from hassay.check.rehearsal.run import Rehearsal
from hassay.check.rehearsal.saving import failing_trial
from hassay.client.engines import Engines
from hassay.findings.model import Reproduced
from hassay.privacy.masking import mask, mask_report, mask_yaml
from hassay.report.model import Report
from hassay.rules.base import Rule
from hassay.source.nodes import Node
from hassay.source.problems import Problem, Skip
from hassay.trials.trial import save_test

Noticed = list[tuple[Rule, Problem]]
_WEIGHED = ("error", "warning")


class Results:
    def __init__(self, engines: Engines, rules: dict[str, Rule], tests_to: Path | None) -> None:
        self._project, self._rules = engines.project, rules
        self._rehearsal = Rehearsal(engines, needs_routes=tests_to is not None)
        self._tests_to = tests_to
        self._found: list[Found] = []
        self._failure: Exception | None = None
        settings = self._project.settings.rules
        self._is_wanted = any(settings.get(rule) != "off" for rule in RULES.values())

    def rehearse(self) -> None:
        try:
            if self._is_wanted:
                self._rehearsal.run()
        except Exception as error:
            self._failure = error  # it waits until the boot's findings are in

    def gather(self, report: Report, noticed: Noticed) -> None:
        """Adds to `noticed` what no other rule has said as well."""
        if not self._is_wanted:
            return
        rehearsal = self._rehearsal
        for found in problems_of(rehearsal.engines, rehearsal.record):
            if self._project.settings.rules.get(found.rule) != "off":
                self._add(found, noticed)
        if self._failure:
            raise self._failure
        # What the boot had to set aside, the rehearsal may have settled.
        settled = [f" at {found.problem.location} (" for found in self._found]
        kept = [skip for skip in report.skipped if not any(at in skip.what for at in settled)]
        report.skipped = [*kept, *rehearsal.skipped]
        report.rehearsed = mask_report(extent_of(self._project.routines, rehearsal.record))

    def finish(self, report: Report) -> None:
        if report.rehearsed:
            report.summary.insert(1, summary_of(report.rehearsed))
        if tests_to := self._tests_to:
            written = sum(self._save(report, found, tests_to) for found in self._found)
            report.summary.append(f"Wrote {count(written, 'test')} to {tests_to}")

    def _add(self, found: Found, noticed: Noticed) -> None:
        """Of two findings in one place the graver stays, and else the one that was there."""
        self._found.append(found)
        rule, problem = self._rules[found.rule], found.problem
        places = {node.location for top in problem.explained_by for node in top.walk()}
        others = [
            (other, said)
            for other, said in noticed
            if said.location in places and other.impact == "behaviour"
            if other.id not in RULES.values() and self._severity(other, said) in _WEIGHED
        ]
        is_error = self._severity(rule, problem) == "error"
        if others and not (is_error and all(self._severity(*o) != "error" for o in others)):
            return
        for _, said in (one for one in others if _is_about_the_same(one[1], problem)):
            noticed[:] = [one for one in noticed if one[1] is not said]
            related = (*problem.related, (said.at, said.message))
            problem = replace(problem, hint=said.hint or problem.hint, related=related)
        noticed.append((rule, problem))

    def _severity(self, rule: Rule, problem: Problem) -> str:
        return self._project.settings.rules.get(rule.id) or problem.severity or rule.severity

    def _save(self, report: Report, found: Found, folder: Path) -> bool:
        """Also where another rule's finding stands for it."""
        nodes = [node for top in found.problem.explained_by for node in top.walk()]
        lines = {
            (node.location.file, line)
            for node in nodes
            for line in range(node.location.line, max(node.location.line, node.last_line) + 1)
            if not node.children() or line == node.location.line
        }
        shown = (
            (at, finding)
            for at, finding in enumerate(report.findings)
            if (finding.file, finding.line) in lines and not isinstance(finding, Reproduced)
            if finding.severity != "note" or finding.rule == found.rule
        )
        at, finding = next(shown, (0, None))
        if finding is None:
            return False
        if (trial := failing_trial(self._rehearsal, found)) is None:
            why = "no behaviour test was found that fails for this alone"
            report.skipped.append(Skip(f"a test for {finding.place}", why))
            return False
        text = mask_yaml(trial.as_yaml(mask(f"{finding.rule} at {finding.file}:{finding.line}")))
        save_test(folder, f"{finding.rule} {finding.file} {finding.line}", text)
        report.findings[at] = Reproduced(**vars(finding), test=text)
        return True


def _is_about_the_same(said: Problem, problem: Problem) -> bool:
    written = str(said.at.value) if isinstance(said.at, Node) else None
    return said.location == problem.location or bool(written and written in problem.message)
