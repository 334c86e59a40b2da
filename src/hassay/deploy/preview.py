"""The diff and the replay in a dry run: what is live against what would be sent."""

from collections.abc import Iterable
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.staging import Stage
from hassay.deploy.configuration.deployment import ConfigurationDeployment
from hassay.deploy.session import Session, Stopped
from hassay.diff import run as diffs
from hassay.privacy.masking import mask_report
from hassay.project.project import Project
from hassay.replay.history.sources import Source
from hassay.replay.run import Options, replay
from hassay.report.formats import render

_SIDES = "the live files and the new ones"


def show_diff(session: Session, stage: Stage, parts: Iterable[object]) -> None:
    """It only informs: a deploy is not refused for what it shows."""
    if (old := _live(parts)) is None:
        return
    try:
        old.require_loaded()
        report = diffs.diff(old, stage.project, diffs.Options(_SIDES))
    except CannotRun as error:
        session.say(f"skipped: what would behave differently: {error}")
        return
    shown, _, _ = render(mask_report(report), "terminal").rpartition("\n")  # less its verdict
    session.say(shown + "\n")


def show_replay(
    session: Session, stage: Stage, parts: Iterable[object], history: Path | None
) -> None:
    if (old := _live(parts)) is None:
        session.say("skipped: the replay: no file would change, or the live ones do not load")
        return
    if (place := history or session.home) is None:
        raise CannotRun(f"there is no history to replay: {session.trouble}; or give --history")
    report = replay(old, stage.project, Options(Source(place), _SIDES))
    session.say(render(mask_report(report), "terminal") + "\n")
    if report.exit_status:
        raise Stopped("The replay found new errors. Nothing was sent.")


def _live(parts: Iterable[object]) -> Project | None:
    return next((part.old for part in parts if isinstance(part, ConfigurationDeployment)), None)
