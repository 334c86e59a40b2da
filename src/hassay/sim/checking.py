"""`hassay check`, run beside the home so that the browser is not kept waiting."""

from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from hassay.base.errors import CannotRun
from hassay.base.wording import count
from hassay.client.engines import Engines
from hassay.client.pool import Pool
from hassay.findings.model import Finding
from hassay.privacy.masking import mask, mask_report
from hassay.project.project import Project
from hassay.protocol.sim import Answer
from hassay.rules.base import TIERS
from hassay.workspace import Workspace

_Check = Future[list[Finding]]
_QUICK = (0, 1, 2, 3)
_MOST_SHOWN = 15


class Checker:
    """The rehearsal can take minutes, so it comes second, and only at the start."""

    def __init__(self) -> None:
        self._pool, self._threads = Pool(), ThreadPoolExecutor(2)
        self._quick: _Check | None = None
        self._untold: list[_Check] = []
        self._checked: object = None
        self._told: set[str] = set()
        self._told_of_quick = False

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)

    def start(self, project: Project) -> None:
        """Unless it was made of the same texts as the last."""
        if self._checked == (made_of := (dict(project.sources.texts), project.snapshot)):
            return
        is_first, self._checked = self._quick is None, made_of
        for outdated in self._untold:
            outdated.cancel()
        self._quick = self._threads.submit(self._errors_in, project, _QUICK)
        self._untold = [self._quick]
        if is_first:
            self._untold.append(self._threads.submit(self._errors_in, project, TIERS, self._quick))

    @property
    def is_idle(self) -> bool:
        return all(check.done() for check in self._untold)

    def has_verdict(self, within: float | None = 0) -> bool:
        return not (self._quick and wait([self._quick], within).not_done)

    def news(self) -> Iterator[str]:
        """The errors that the check before did not have."""
        while self._untold and self._untold[0].done():
            check = self._untold.pop(0)
            if self._untold and self._untold[0].done() and not self._untold[0].exception():
                continue  # the whole check has its errors too
            try:
                errors = check.result()
            except CannotRun as error:
                yield mask(f"The files could not be checked: {error}")
                self._untold.clear()
                return
            new = [error for error in errors if error.fingerprint not in self._told]
            if new:
                kind = "error" if len(new) == len(errors) else "more error"
                yield f"`hassay check` finds {count(len(new), kind)}:"
                yield from (f"  {line}" for line in _lines(new))
            elif self._told_of_quick and not errors:
                yield "Those errors are gone."
            self._told = {error.fingerprint for error in errors}
            self._told_of_quick = any(error.tier in _QUICK for error in errors)

    def verdict(self, does_load: bool) -> Answer:
        """Invalid is what Home Assistant would refuse. The rest would go wrong as it runs."""
        try:
            errors = self._quick.result() if self._quick else []
        except CannotRun as error:
            return Answer(errors=mask(f"The files could not be checked: {error}"))
        invalid = [one for one in errors if _is_refused(one, does_load)]
        answer = Answer()
        if invalid:
            answer["errors"] = "\n".join(_lines(invalid))
        if others := [error for error in errors if error not in invalid]:
            answer["warnings"] = "\n".join(["`hassay check` finds:", *_lines(others)])
        return answer

    def _errors_in(
        self, project: Project, tiers: Collection[int], after: _Check | None = None
    ) -> list[Finding]:
        if after:
            after.result()
        with Workspace.of(project, Engines(project, self._pool)) as workspace:
            findings = mask_report(workspace.check(tiers)).findings
        errors = (finding for finding in findings if finding.severity == "error")
        return sorted(
            errors, key=lambda one: (one.impact == "housekeeping", one.impact != "loading")
        )


def _is_refused(error: Finding, does_load: bool) -> bool:
    """Where the configuration loads, a file that does not is a dashboard's."""
    if error.impact == "loading":
        return not does_load
    is_missing = error.rule in ("missing-blueprint", "missing-secret")
    return is_missing or (error.tier == 1 and error.impact == "behaviour")


def _lines(errors: list[Finding]) -> Iterator[str]:
    for error in errors[:_MOST_SHOWN]:
        fix = f"; {error.hint}" if error.hint else ""
        yield f"{error.place}: {error.message}{fix} [{error.rule}]"
    if (rest := len(errors) - _MOST_SHOWN) > 0:
        yield f"and {rest:,} more, which `hassay check` lists"
