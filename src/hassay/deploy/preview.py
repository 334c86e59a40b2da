"""The replay in a dry run: what is live against what would be sent."""

from collections.abc import Iterable
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.staging import Stage
from hassay.deploy.configuration.deployment import ConfigurationDeployment
from hassay.deploy.session import Session, Stopped
from hassay.privacy.masking import mask_report
from hassay.replay.history.sources import Source
from hassay.replay.run import Options, replay
from hassay.report.formats import render


def show_replay(
    session: Session, stage: Stage, parts: Iterable[object], history: Path | None
) -> None:
    old = next((part.old for part in parts if isinstance(part, ConfigurationDeployment)), None)
    if old is None:
        session.say("skipped: the replay: no file would change, or the live ones do not load")
        return
    if (place := history or session.home) is None:
        raise CannotRun(f"there is no history to replay: {session.trouble}; or give --history")
    report = replay(old, stage.project, Options(Source(place), "the live files and the new ones"))
    session.say(render(mask_report(report), "terminal") + "\n")
    if report.exit_status:
        raise Stopped("The replay found new errors. Nothing was sent.")
