"""A deploy that is killed leaves the home whole: all old or all new, on disk and running."""

import os
import signal
import subprocess
import sys

import pytest

from realhome import eventually
from site_under_test import AUTOMATIONS, SCRIPTS, contents
from support import write

CHANGE = {
    "automations.yaml": AUTOMATIONS.replace("alias: Welcome", "alias: Welcome in"),
    "scripts.yaml": SCRIPTS.replace("alias: Soak", "alias: Long soak"),
}
# Stands in front of ssh, and kills the deploy's whole process group at one of its remote steps.
KILLER = """\
#!/bin/sh
case "$*" in *"' hassay $STEP "*)
    case $MOMENT in
    during) head -c 9000 | /usr/bin/ssh "$@" ;;
    after) /usr/bin/ssh "$@" ;;
    esac
    kill -9 0
esac
exec /usr/bin/ssh "$@"
"""


def deploy_and_kill(site, tmp_path, moment, step, *options):
    (write(tmp_path / "bin", {"ssh": KILLER}) / "ssh").chmod(0o755)
    trap = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "STEP": step, "MOMENT": moment}
    done = subprocess.run(
        [sys.executable, "-m", "hassay", "deploy", site.repository, *options],
        env={**os.environ, **site.variables, **trap, "TMPDIR": str(tmp_path)},
        capture_output=True,
        start_new_session=True,
    )
    assert done.returncode == -signal.SIGKILL, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("moment", "step", "is_new"),
    [
        ("during", "begin", False),  # the transfer
        ("after", "begin", False),  # swapped, and not yet checked
        ("after", "activating", False),  # checked, and not yet reloaded
        ("before", "decide", False),  # reloaded and verified, and not yet confirmed
        ("after", "decide", True),
    ],
)
def test_a_kill_at_each_step(site, home, tmp_path, moment, step, is_new):
    before = contents(site.live)
    patience = "" if is_new else "confirm_within = 4\n"
    site.commit({**CHANGE, "hassay.toml": site.settings + patience})
    deploy_and_kill(site, tmp_path, moment, step)

    eventually(lambda: not (site.live / ".hassay/ha/lock").exists())
    assert not (site.live / ".hassay/ha/open").exists()
    changed = {name: text.encode() for name, text in CHANGE.items()} if is_new else {}
    assert contents(site.live) == before | changed
    home.wait()
    names = [
        home.state(e)["attributes"]["friendly_name"] for e in ("automation.welcome", "script.soak")
    ]
    assert names == (["Welcome in", "Long soak"] if is_new else ["Welcome", "Soak"])


def test_a_dashboard_deploy_that_was_killed_is_not_taken_for_an_edit(site, home, tmp_path):
    old, new = ({"views": [{"title": title}]} for title in ("Old", "New"))
    home.api.ask("lovelace/dashboards/create", url_path="hall-panel", title="Hall")
    home.api.ask("lovelace/config/save", url_path="hall-panel", config=old)
    site.commit({"lovelace/hall_panel.json": old})
    site.commit({"lovelace/hall_panel.json": new})
    deploy_and_kill(site, tmp_path, "after", "put", "--only", "lovelace")
    assert home.api.ask("lovelace/config", url_path="hall-panel") == old
    site.deploy("--only", "lovelace")
    assert home.api.ask("lovelace/config", url_path="hall-panel") == new
