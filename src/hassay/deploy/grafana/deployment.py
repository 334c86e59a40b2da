"""The deploy of Grafana's dashboards to the folder that it provisions them from."""

import codecs
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import PurePosixPath

from hassay.base.errors import CannotRun
from hassay.dashboards.grafana.panels import Dashboard, read_dashboards
from hassay.deploy.checkout.payload import File, read_file
from hassay.deploy.checkout.staging import Stage
from hassay.deploy.edits.edit import LiveEdit
from hassay.deploy.file_plan import FilePlan
from hassay.deploy.grafana.checks import find_grafana, verify
from hassay.deploy.grafana.versions import as_file, holds, parsed, served_version
from hassay.deploy.session import Session, Stopped
from hassay.deploy.target.records import About
from hassay.live.grafana import LiveGrafana
from hassay.project.project import Project
from hassay.project.settings import matching
from hassay.report.formats import render
from hassay.report.model import Report
from hassay.source.nodes import Location, Node

_POLL_SECONDS = 1


def grafana_files(project: Project) -> dict[str, File]:
    """By path in the provisioning folder. Subfolders are kept, as Grafana can make them its own."""
    files: dict[str, File] = {}
    for pattern in project.settings.paths.grafana:
        for path in matching(project.root, pattern):
            file = read_file(project, path)
            place = path.relative_to(project.root / _top(pattern)).as_posix()
            # The gate reads past a byte order mark. Grafana does not.
            files.setdefault(
                place, replace(file, content=file.content.removeprefix(codecs.BOM_UTF8))
            )
            if files[place].name != file.name:
                raise CannotRun(f"{files[place].name} and {file.name} would be one file in Grafana")
    return files


def _top(pattern: str) -> PurePosixPath:
    folders = PurePosixPath(pattern).parent.parts
    return PurePosixPath(*takewhile(lambda step: not set(step) & set("*?["), folders))


def _require_provisionable(dashboards: list[Dashboard]) -> None:
    """Grafana passes over such a file with only a line in its log."""
    by_uid: dict[str, str] = {}
    for dashboard in dashboards:
        name, is_resource = dashboard.file.location.file, "apiVersion" in dashboard.file
        if not name.endswith(".json"):
            problem = "its name must end in .json"
        elif dashboard.body is not dashboard.file and not is_resource:
            problem = "the dashboard must be at the top of the file, not inside another object"
        elif "elements" in dashboard.body and not is_resource:
            problem = "schema v2 must be exported as a resource, with `apiVersion` and `spec`"
        elif not dashboard.body["title"].text.strip():
            problem = "it has no title"
        elif dashboard.uid and by_uid.setdefault(dashboard.uid, name) != name:
            problem = f"{by_uid[dashboard.uid]} has the same uid"
        else:
            continue
        raise CannotRun(f"{name}: Grafana would not provision this: {problem}")


class GrafanaDeployment:
    def __init__(
        self, session: Session, stage: Stage, files: dict[str, File], *, may_write: bool
    ) -> None:
        self._session, self._stage, self._settings = session, stage, session.deploy.grafana
        self.target = session.target("grafana")
        session.settled(self.target, may_write=may_write)
        self._grafana = find_grafana(self._settings, lambda: self.target.shell)
        dashboards = list(read_dashboards(stage.project.grafana))
        _require_provisionable(dashboards)
        top = _top(next(iter(session.settings.paths.grafana), ""))
        self._plan = FilePlan(self.target, session.repository, files, lambda path: str(top / path))
        self.edits = self._plan.edits
        self._files, self._uids = files, {dashboard.uid for dashboard in dashboards}
        for path in self._plan.live:
            name = files[path].name if path in files else str(top / path)
            if self._grafana and all(edit.name != name for edit in self.edits):
                self.edits += self._saved_in(self._grafana, name, path)

    @property
    def is_verified(self) -> bool:
        return self._grafana is not None

    def __bool__(self) -> bool:
        return bool(self._plan)

    def describe(self) -> Iterator[str]:
        yield f"Grafana, to {self.target}:"
        yield from (f"  {line}" for line in [*self._plan.describe()] or ["nothing to change"])

    def try_out(self) -> None:
        """Before anything is sent, since Grafana deletes a dashboard whose file is taken back."""
        if self and self._grafana and self._stage.project.grafana:
            project, query = self._stage.project, self._settings.query
            report = verify(project, self._grafana, query=query, sent=())
            if report.exit_status:
                self._session.say(render(report, "terminal"))
                raise Stopped("Grafana could not run these dashboards. Nothing was sent.")

    def apply(self) -> None:
        if not self:
            self._plan.record_only()
            return
        about = About(batch=self._stage.batch, time=time.time())
        with self.target.swapped(self._plan.changes(), about.encoded()) as swap:
            self._session.say("Grafana's new files are in place")
            try:
                report = self._verify() if self._stage.project.grafana else Report()
                outcome, has_failed = render(report, "terminal"), bool(report.exit_status)
            except CannotRun as error:
                outcome, has_failed = str(error), True
            self._session.say(outcome)
            if has_failed:
                note = swap.undo()
            else:
                swap.keep(is_activated=True)
            self.target.release(is_activated=True)
        if has_failed:
            raise Stopped(f"Grafana's previous files are back. {note}".strip())

    def _saved_in(self, grafana: LiveGrafana, name: str, path: str) -> Iterator[LiveEdit]:
        """Provisioning overwrites or deletes what was saved in Grafana's editor under that uid."""
        ours, on_target = (
            self._files[path].content if path in self._files else None,
            self._plan.live[path],
        )
        like = Node(None, Location(name))
        dashboard = parsed(ours or on_target or b"", like)
        if not (dashboard and dashboard.uid and (served := served_version(dashboard, grafana))):
            return
        if ours is None and dashboard.uid in self._uids:  # its file was renamed
            return
        history = self._session.repository.versions(name, None)
        versions = chain(filter(None, [ours, *self._plan.live.values()]), history)
        if any(holds(content, served, dashboard) for content in versions):
            return
        bodies = (side and parsed(side, like) for side in (ours, on_target))
        mine, base = (as_file(d.body.plain(), dashboard) if d else None for d in bodies)
        edit = LiveEdit(name, mine, as_file(served.body, dashboard), base, base is not None)
        if not edit.is_taken_in(self._session.repository, None, lambda _: False):
            yield edit

    def _verify(self) -> Report:
        """Grafana looks at its folder only every so often."""
        deadline = time.monotonic() + self._settings.wait
        # One whose file has not changed may have been edited, which this deploy leaves alone.
        sent = [file.name for path, file in self._files.items() if path in self._plan.live]
        while True:
            project, query = self._stage.project, self._settings.query
            report = verify(project, self._grafana, query=query, sent=sent)
            if not report.exit_status or time.monotonic() > deadline:
                return report
            time.sleep(_POLL_SECONDS)
