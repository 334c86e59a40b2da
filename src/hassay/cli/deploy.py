"""`hassay deploy`."""

import sys
from pathlib import Path

import click

from hassay.cli import common


@click.command()
@common.directory_argument
@click.option(
    "--only", multiple=True, type=click.Choice(("ha", "lovelace", "grafana")), help="One part."
)
@click.option("--dry-run", is_flag=True, help="Test, and show the plan; change nothing.")
@click.option("--replay", is_flag=True, help="With --dry-run: replay last week on the change.")
@click.option(
    "--history",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="With --dry-run: replay FILE.",
)
@click.option("--rollback", is_flag=True, help="Undo the last deploy.")
@click.option("--pull", is_flag=True, help="Take edits made on the live side into the repository.")
@click.option("--overwrite", multiple=True, metavar="FILE", help="Discard the live edits to FILE.")
@click.option("--repair", is_flag=True, help="Go on over SSH alone if Home Assistant is down.")
@click.option(
    "--wait", type=click.IntRange(0), metavar="SECONDS", help="For runs that would be cut short."
)
@click.option("--interrupt", is_flag=True, help="Cut such runs short.")
@click.option(
    "--changed-since", multiple=True, metavar="REF", help="Only print which parts have changed."
)
def deploy(
    directory: Path,
    only: tuple[str, ...],
    dry_run: bool,
    replay: bool,
    history: Path | None,
    rollback: bool,
    pull: bool,
    overwrite: tuple[str, ...],
    repair: bool,
    wait: int | None,
    interrupt: bool,
    changed_since: tuple[str, ...],
) -> None:
    """Test, then send what passed to the live home."""
    from hassay.deploy import run
    from hassay.deploy.changed import changed_parts
    from hassay.deploy.rollback import roll_back
    from hassay.deploy.session import Stopped, open_session

    if rollback + pull + bool(changed_since) > 1 or (pull and dry_run):
        raise click.UsageError("--pull, --changed-since and --rollback or --dry-run do not mix")
    if (replay := replay or bool(history)) and (rollback or not dry_run):
        raise click.UsageError("--replay and --history go with --dry-run")
    with common.plain_errors():
        try:
            with open_session(directory) as session:
                if changed_since:
                    for part, is_changed in changed_parts(session, changed_since).items():
                        common.say(f"{part}={str(is_changed).lower()}")
                elif rollback:
                    roll_back(session, only, overwrite, dry_run)
                elif pull:
                    run.pull(session, only)
                else:
                    wait = session.deploy.wait if wait is None else wait
                    options = (only, dry_run, repair, overwrite, None if interrupt else wait)
                    run.deploy(session, run.Options(*options, replay, history))
        except Stopped as stop:
            common.say(str(stop))
            sys.exit(1)
