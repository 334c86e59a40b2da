"""`hassay deploy --rollback`: the target's own copies go back, with no gate."""

import time
from collections.abc import Collection
from contextlib import suppress

from hassay.base.errors import CannotRun
from hassay.base.wording import some
from hassay.deploy.configuration.activation import Activation
from hassay.deploy.configuration.deployment import NOT_ACTIVATED
from hassay.deploy.configuration.instance import Instance
from hassay.deploy.lovelace import fingerprint, put_back
from hassay.deploy.session import PARTS, Session, Stopped
from hassay.deploy.target import records
from hassay.deploy.target.folder import FileChange, Target
from hassay.deploy.target.records import ABOUT, RECORD, About, DashboardRecord
from hassay.live.dashboards import Dashboards


def roll_back(
    session: Session, only: Collection[str], overwrite: Collection[str], dry_run: bool
) -> None:
    _look_for_home(session)
    session.read_secrets(None)
    parts = only or [part for part in PARTS if part != "grafana" or session.deploy.grafana.folder]
    targets = {part: session.target(part) for part in PARTS if part in parts}
    statuses = {part: session.settled(t, may_write=not dry_run) for part, t in targets.items()}
    # A deploy that broke off was the last one. The one before it stays.
    if cut_off := [part for part in targets if "cut-off" in statuses[part]]:
        for part in () if dry_run else cut_off:
            causes = ["the rollback"] if "unactivated" in statuses[part] else []
            _activate(session, targets[part], statuses[part], Activation(restart_for=causes))
            targets[part].run("acknowledge")
        session.say(
            f"A deploy to {some(str(targets[part]) for part in cut_off)} broke off, and is undone. "
            "--rollback again undoes the last one that finished"
        )
        return
    latest = {part: about for part, target in targets.items() if (about := _latest(target))}
    if not latest:
        raise CannotRun("there is no deploy to undo")
    batch = max(latest.values(), key=lambda about: about.time).batch
    due = {
        p: about for p, about in latest.items() if about.batch == batch and not about.is_rollback
    }
    if not due:
        raise CannotRun("the last deploy is undone already; for an older state, deploy its commit")
    for part, about in due.items():
        if part != "lovelace":
            _undo_files(session, targets[part], statuses[part], about, overwrite, dry_run)
    if "lovelace" in due:  # last, since they may need Home Assistant to have come back
        if session.trouble and "ha" in due and not dry_run:
            _wait_for_home(session, targets["ha"])
        _undo_dashboards(session, targets["lovelace"], overwrite, dry_run)
    session.say("Dry run: nothing was changed" if dry_run else "Rolled back")


def _look_for_home(session: Session) -> None:
    """Files go back without it, so neither a lost token nor a wrong URL stands in the way."""
    session.config = None
    try:
        session.find_home()
    except CannotRun as error:
        session.trouble = str(error)
    if session.config is None:
        session.home = None


def _wait_for_home(session: Session, target: Target) -> None:
    """It was down, and has been restarted on the old files."""
    with suppress(CannotRun, Stopped):
        session.find_home()
        if session.home and session.trouble:
            session.say("Waiting for Home Assistant, to undo the dashboards")
            Instance(session, target, ()).wait_until_running()
    _look_for_home(session)


def _latest(target: Target) -> About | None:
    if target.part == "lovelace":
        record = records.load(target, RECORD, DashboardRecord)
        return record.about if record else None
    return records.load(target, ABOUT, About)


def _undo_files(
    session: Session,
    target: Target,
    status: set[str],
    about: About,
    overwrite: Collection[str],
    dry_run: bool,
) -> None:
    entries = list(target.last_journal())
    own = [entry for entry in entries if not entry.path.startswith(".hassay/")]
    live = target.checksums(entry.path for entry in entries)
    _respect([e.path for e in own if live[e.path] not in (e.old, e.new)], overwrite)
    session.say(f"Undoing on {target}:")
    for entry in own:
        session.say(f"  {'restore' if entry.old else 'remove'} {entry.path}")
    if dry_run:
        return
    backups = target.fetch(entry.backup for entry in entries if entry.old)
    if None in backups.values():
        raise CannotRun(f"{target}: the copies in {target.state}/last are incomplete")
    changes = [
        FileChange(e.path, live[e.path], backups.get(e.backup), e.was_executable) for e in entries
    ]
    restarts = target.part == "ha" and (
        about.restarts or session.trouble or "unactivated" in status
    )
    activation = Activation(about.reloads, ["the rollback"] if restarts else [])
    activation.rereads_dashboards = target.part == "ha"
    undone = about.model_copy(update={"is_rollback": True, "time": time.time()})
    with target.swapped(changes, undone.encoded()) as swap:
        if activation:
            swap.begin_activation()
        swap.keep(is_activated=not activation)
        _activate(session, target, status, activation)


def _activate(session: Session, target: Target, status: set[str], activation: Activation) -> None:
    instance, is_active = Instance(session, target, status), False
    try:
        is_active = instance.activate(activation)
        if is_active and activation:
            instance.wait_until_running()
    except (CannotRun, Stopped) as error:
        raise Stopped(f"The previous files are back, but are not in use: {error}") from None
    finally:
        target.release(is_activated=is_active)
    if not is_active:
        raise Stopped(f"The previous files are back. {NOT_ACTIVATED}")


def _undo_dashboards(
    session: Session, target: Target, overwrite: Collection[str], dry_run: bool
) -> None:
    record = records.load(target, RECORD, DashboardRecord) or DashboardRecord()
    if not session.home or session.trouble:
        raise Stopped(
            f"The dashboards are not undone: {session.trouble}\n"
            "Only Home Assistant's API can save them. Once that answers, run --rollback again."
        )
    dashboards = Dashboards(session.home)
    edited = [
        f"/{url}"
        for url, live in dashboards.read(record.replaced).items()
        if live != record.replaced[url] and fingerprint(live) != record.checksums.get(url)
    ]
    _respect(edited, overwrite)
    session.say(f"Undoing dashboards: {', '.join(f'/{url}' for url in record.replaced)}")
    if not dry_run:
        put_back(dashboards, record)
        about = record.about and record.about.model_copy(update={"is_rollback": True})
        undone = DashboardRecord(about=about, **record.before.model_dump())
        target.write_state(RECORD, undone.encoded())


def _respect(edited: list[str], overwrite: Collection[str]) -> None:
    if edited := [name for name in edited if name not in overwrite]:
        raise Stopped(
            f"Edited on the target since the deploy: {some(edited, 20)}\n"
            "--overwrite NAME discards an edit. To keep a copy, `hassay deploy --pull` first."
        )
