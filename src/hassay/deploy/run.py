"""`hassay deploy`, without the command line."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.payload import Payload
from hassay.deploy.checkout.staging import Stage, staged
from hassay.deploy.configuration.deployment import ConfigurationDeployment
from hassay.deploy.edits.edit import LiveEdit, noted_conflicts
from hassay.deploy.grafana.deployment import GrafanaDeployment, grafana_files
from hassay.deploy.lovelace import LovelaceDeployment, dashboard_files
from hassay.deploy.preview import show_diff, show_replay
from hassay.deploy.session import PARTS, Session, Stopped
from hassay.deploy.target import records
from hassay.deploy.target.folder import Target
from hassay.deploy.target.records import CONFLICTS, RECORD, Conflicts, Record
from hassay.privacy.masking import CREDENTIALS, mask_report, remember
from hassay.privacy.values import Known
from hassay.project.project import CONFIGURATION_FILE
from hassay.project.settings import SETTINGS_FILE
from hassay.report.formats import render
from hassay.rules.base import TIERS
from hassay.workspace import Workspace

HOW_TO_TAKE_IN = """\
To keep these edits: `hassay deploy --pull`, review and commit, and deploy again.
To discard one: `hassay deploy --overwrite FILE`.
To leave a file to the target for good: list it in deploy.exclude."""
_GRAFANA_UNVERIFIED = "Grafana shows its files only if one of its providers reads that folder"


@dataclass(frozen=True)
class Options:
    only: Collection[str] = ()
    dry_run: bool = False
    repair: bool = False
    overwrite: Collection[str] = ()
    wait: int | None = None  # None cuts runs short
    replay: bool = False
    history: Path | None = None  # for the replay, in place of the live home's


class Deployment(Protocol):
    """Of one part of the repository: the configuration, the dashboards or Grafana's."""

    target: Target
    edits: list[LiveEdit]

    def __bool__(self) -> bool: ...

    def describe(self) -> Iterator[str]: ...

    def try_out(self) -> None:
        """Raises, before any part is sent, if this one would not work."""

    def apply(self) -> None: ...


def deploy(session: Session, options: Options) -> None:
    with staged(session.repository, session.settings) as stage:
        _find_home(session, options)
        _require_same_version(session, stage)
        _require_rights(session, options.only or PARTS)
        if session.home and not session.trouble:
            record = records.load(session.target("ha"), RECORD, Record)
            stage.take_inventory(
                session.home, record.revision if record else None, session.target("ha")
            )
        payload = Payload(stage.project)  # read first, so that no test can alter what is sent
        grafana = grafana_files(stage.project)
        secrets = session.read_secrets(payload)
        _pass_gate(session, stage)
        if grafana != grafana_files(stage.project) or not payload.is_as_read():
            raise Stopped("A test changed the files under test. Nothing was sent.")
        if "ha" in (options.only or PARTS) and (missing := list(secrets.missing())):
            raise Stopped("\n".join([*missing, "Add the secrets there first. Nothing was sent."]))
        parts = list(_parts(session, stage, payload, options))
        session.say("\n".join(["", *(line for part in parts for line in part.describe()), ""]))
        _respect_edits(session, parts, options.overwrite)
        for part in parts:
            part.try_out()
        if options.dry_run:
            show_diff(session, stage, parts)
        if options.replay:
            show_replay(session, stage, parts, options.history)
        if options.dry_run:
            session.say("Dry run: nothing was sent")
            return
        for part in parts:
            part.apply()
        outcome = "Deployed" if any(parts) else "The target is up to date"
        if any(
            isinstance(part, GrafanaDeployment) and part and not part.is_verified for part in parts
        ):
            outcome += f", but not verified: {_GRAFANA_UNVERIFIED}"
        session.say(outcome)


def pull(session: Session, only: Collection[str]) -> None:
    """Takes the live side's edits into the working tree."""
    with staged(session.repository, session.settings) as stage:
        session.find_home()
        payload = Payload(stage.project)
        session.read_secrets(payload)
        parts = _parts(session, stage, payload, Options(only, dry_run=True))
        results = [result for part in list(parts) for result in _pull_part(session, part)]
    for line, _ in results:
        session.say(line)
    if not all(is_done for _, is_done in results):
        raise Stopped("Not every edit is taken in yet")
    session.say("Review with `git diff`, then commit" if results else "There is nothing to take in")


def _pull_part(session: Session, part: Deployment) -> list[tuple[str, bool]]:
    conflicts = noted_conflicts(part.target)
    before = conflicts.encoded()
    results = [edit.pull(session.repository, conflicts) for edit in _open_edits(session, part)]
    if conflicts.encoded() != before:
        part.target.write_state(CONFLICTS, conflicts.encoded())
    return results


def _open_edits(session: Session, part: Deployment) -> list[LiveEdit]:
    conflicts = noted_conflicts(part.target) if part.edits else Conflicts()
    return [edit for edit in part.edits if not edit.is_resolved(session.repository, conflicts)]


def _find_home(session: Session, options: Options) -> None:
    session.find_home()
    if not session.trouble:
        return
    # No answer may only mean a wrong URL, so to go ahead without one must be asked for.
    if not (options.repair or (session.config or {}).get("recovery_mode")):
        raise CannotRun(f"{session.trouble}\nIf it is down, --repair deploys over SSH alone.")
    session.say(f"Repair, with the committed snapshot: {session.trouble}")


def _require_rights(session: Session, parts: Collection[str]) -> None:
    """Before the gate, which can take minutes."""
    if "ha" in parts or "lovelace" in parts:
        session.target("ha").require_writable()
        if session.home and not session.trouble:
            session.home.require_administrator()
    if "grafana" in parts and session.deploy.grafana.folder:
        session.target("grafana").require_writable()


def _require_same_version(session: Session, stage: Stage) -> None:
    target = session.target("ha")
    found = target.fetch([CONFIGURATION_FILE, ".HA_VERSION"])
    if not any(content is not None for content in found.values()):
        raise CannotRun(f"{target} has no {CONFIGURATION_FILE}; is deploy.folder right?")
    on_disk = (found[".HA_VERSION"] or b"").decode(errors="replace").strip()
    live, pinned = (session.config or {}).get("version") or on_disk, stage.project.ha_version
    if not live:
        session.say("skipped: the version check: the target has no .HA_VERSION")
    elif pinned and pinned != live:
        raise Stopped(
            f"The home runs {live}, and the tests run on {pinned}. "
            f'Set ha_version = "{live}" in {SETTINGS_FILE}. Nothing was sent.'
        )


def _pass_gate(session: Session, stage: Stage) -> None:
    # Python tests and rule files are the user's code, and have no business with the home.
    withheld = {name: os.environ.pop(name) for name in CREDENTIALS if name in os.environ}
    remember(Known(value) for value in withheld.values() if value)
    try:
        with Workspace.of(stage.project) as workspace:
            report = mask_report(workspace.test())
    finally:
        os.environ.update(withheld)
    if report.error:
        raise CannotRun(report.error)
    session.say(render(report, "terminal"))
    if report.exit_status:
        raise Stopped("The checks or tests failed. Nothing was sent.")
    skipped = {skip.what for skip in report.skipped}
    if unchecked := [t for t in TIERS if t not in report.tiers or f"tier {t}" in skipped]:
        raise Stopped(f"Tier {', '.join(map(str, unchecked))} did not run. Nothing was sent.")


def _parts(
    session: Session, stage: Stage, payload: Payload, options: Options
) -> Iterator[Deployment]:
    only, may_write = options.only, not options.dry_run
    if "ha" in (only or PARTS):
        yield ConfigurationDeployment(
            session, stage, payload, may_write=may_write, wait=options.wait
        )
    if "lovelace" in (only or PARTS):
        dashboards = dashboard_files(stage.project, payload)
        if dashboards and session.home and not session.trouble:
            yield LovelaceDeployment(session, stage, session.home, dashboards)
        elif only and "ha" not in only:
            reason = session.trouble if dashboards else "no file matches paths.lovelace"
            raise CannotRun(f"no dashboard can be deployed: {reason}")
        elif dashboards:
            session.say("skipped: dashboards: they need a running Home Assistant")
    if "grafana" in (only or PARTS):
        files = grafana_files(stage.project)
        if only or session.deploy.grafana.folder:
            part = GrafanaDeployment(session, stage, files, may_write=may_write)
            if only and "ha" not in only and not (files or part):
                raise CannotRun("no dashboard can be deployed: no file matches paths.grafana")
            yield part
        elif files:
            session.say("skipped: Grafana: deploy.grafana.folder is not set")


def _respect_edits(session: Session, parts: list[Deployment], overwrite: Collection[str]) -> None:
    discarded = {os.path.normpath(name).replace(os.sep, "/") for name in overwrite}
    edits = [edit for part in parts for edit in _open_edits(session, part)]
    for edit in edits:
        is_discarded = edit.name in discarded
        lines = [f"Overwriting the live {edit.name}"] if is_discarded else [*edit.describe(), ""]
        session.say("\n".join(lines))
    if any(edit.name not in discarded for edit in edits):
        raise Stopped(f"{HOW_TO_TAKE_IN}\nNothing was sent.")
