"""`hassay deploy`, over a real sshd, to a real Home Assistant."""

import json
import shutil
import threading

import fake_supervisor as supervisor
import pytest

from hassay.base.errors import CannotRun
from hassay.live import web
from hassay.live.home import LiveHome
from realhome import URL, eventually
from site_under_test import AUTOMATIONS, CONFIGURATION, SCRIPTS, commands_in, contents, git
from support import write

RENAMED = AUTOMATIONS.replace("alias: Welcome", "alias: Welcome in")
AWKWARD = 'packages/it\'s "$(touch pwned)" `x` \\ é/odd.yaml'


def name_of_welcome(home):
    return home.state("automation.welcome")["attributes"]["friendly_name"]


def test_a_reload_deploy_and_its_rollback(site, home, tmp_path):
    preview, _, send, undo, *_ = commands_in("deploy.md", "deploy")  # replay's tests run the second
    before, pid = contents(site.live), home.pid
    site.commit({"automations.yaml": RENAMED, AWKWARD: "input_boolean:\n  odd:\n", "README": "x"})
    plan = site.deploy(*preview)
    assert "change automations.yaml" in plan
    assert "then input_boolean.reload, automation.reload" in plan
    assert contents(site.live) == before and not (site.live / ".hassay").exists()

    spy = write(
        tmp_path / "bin",
        {
            "ssh": f'#!/bin/sh\n{{ echo "$@"; env; }} >>{tmp_path}/calls\n'
            f'exec {shutil.which("ssh")} "$@"\n'
        },
    )
    (spy / "ssh").chmod(0o755)
    site.deploy(*send, PATH=f"{spy}:/usr/bin:/bin")
    calls = (tmp_path / "calls").read_text()
    assert "StrictHostKeyChecking=yes" in calls and "IdentitiesOnly=yes" in calls
    assert home.token not in calls and "PRIVATE KEY" not in calls
    sent = {"automations.yaml": RENAMED.encode(), AWKWARD: b"input_boolean:\n  odd:\n"}
    assert contents(site.live) == before | sent
    assert name_of_welcome(home) == "Welcome in"
    assert home.state("input_boolean.odd")["state"] == "off"
    assert git(site.repository, "status", "--porcelain", "--ignored") == ""

    site.deploy(*undo)
    assert contents(site.live) == before
    assert (name_of_welcome(home), home.pid) == ("Welcome", pid)
    assert "undone already" in site.deploy("--rollback", status=2)


def test_a_restart_deploy_and_a_rollback_over_ssh_alone(site, home):
    """Until it restarts, the home's own check says that a new custom integration is not found."""
    before, first = contents(site.live), home.pid
    manifest = {"domain": "mine", "name": "Mine", "version": "1.0"}
    site.commit(
        {
            "configuration.yaml": CONFIGURATION + "logger:\n  default: warning\nmine:\n",
            "custom_components/mine/manifest.json": manifest,
            "custom_components/mine/__init__.py": "def setup(hass, config):\n    return True\n",
        }
    )
    assert "then restart, for custom_components/mine, logger, mine" in site.deploy()
    second, config = home.pid, home.api.config()
    assert second != first and config["state"] == "RUNNING" and "mine" in config["components"]

    site.deploy("--rollback", HA_URL="", HA_TOKEN="")
    assert contents(site.live) == before
    assert home.pid != second


def test_what_home_assistant_reads_only_at_a_start_and_a_busy_supervisor(site, home):
    """One test, since each step needs the restart before it."""

    def title():
        return home.api.ask("lovelace/config", url_path="in-yaml")["views"][0]["title"]

    def served(name):
        return web.request(URL, f"/local/{name}", home.token)

    boards = "lovelace: {dashboards: {in-yaml: {mode: yaml, title: A, filename: dash/top.yaml}}}\n"
    start = {
        "configuration.yaml": CONFIGURATION + boards + "supervisor_lock:\n",
        "hassay.toml": site.settings + 'include = ["www"]\n',
        "dash/top.yaml": "views: [!include view.yaml]\n",
        "dash/view.yaml": "title: One\n",
        "www/a.json": "1",
    }
    site.commit({**start, **supervisor.INTEGRATION})
    assert served("")[0] == 404
    assert "www, which is served only" in site.deploy()
    assert (title(), served("a.json"), pid := home.pid) == ("One", (200, 1), pid)

    site.commit({"dash/view.yaml": "title: Two\n", "www/b.json": "2"})
    assert "then a refresh of YAML dashboards\n" in site.deploy()
    assert (title(), served("b.json"), home.pid) == ("Two", (200, 2), pid)
    site.deploy("--rollback")
    assert (title(), home.pid) == ("One", pid)

    before = contents(site.live)
    broken = AUTOMATIONS + "    - delay: !secret pause\n"
    site.commit({"automations.yaml": broken, "packages/log.yaml": "logger:\n"})
    output = site.deploy(status=1)
    undoing = output.partition("Newly unavailable: automation.welcome")[2]
    assert "The Supervisor is busy" in undoing and "Rolled back" in undoing, output
    assert contents(site.live) == before and home.state("automation.welcome")["state"] == "on"


def test_what_would_have_no_effect_or_not_fit_is_refused(site, home):
    before = contents(site.live)
    huge = {"views": [{"cards": [{"type": "markdown", "content": "x" * 2**20}] * 4}]}
    site.commit({"lovelace/huge.json": huge})
    assert "lovelace/huge.json: this dashboard is 4.0 MiB" in site.deploy(status=2)
    site.commit({"lovelace/huge.json": None, "packages/http.yaml": "http: {ip_ban_enabled: false}"})
    if home.stored("http"):
        assert "`http:` would have no effect" in site.deploy(status=1)
    else:  # a release that still reads it
        assert "then restart, for http" in site.deploy("--dry-run")
    assert contents(site.live) == before


def test_a_red_gate_sends_nothing(site, home):
    """The committed snapshot has the entity. The home, which is asked afresh, has not."""
    before = contents(site.live)
    site.commit(
        {
            "automations.yaml": AUTOMATIONS.replace("input_boolean.guest", "binary_sensor.gone"),
            "tests/fixtures/entities.txt": "binary_sensor.gone\n",
        }
    )
    output = site.deploy(status=1)
    assert "binary_sensor.gone does not exist" in output and "Nothing was sent" in output
    assert contents(site.live) == before and not (site.live / ".hassay").exists()


def test_behaviour_tests_start_from_committed_states_and_can_stop_a_deploy(site, home):
    before = contents(site.live)
    states = [{"entity_id": "input_boolean.fan", "state": "on"}]
    home.call("input_boolean.turn_off", entity_id="input_boolean.fan")
    tests = """\
        tests:
          - name: starts as committed
            steps: [expect: {input_boolean.fan: "on"}]
          - name: a guest lights the lamp
            given: {input_boolean.guest: "off", input_boolean.lamp: "off"}
            steps: [set: {input_boolean.guest: "on"}, expect: {input_boolean.lamp: "on"}]
        """
    site.commit(
        {
            "automations.yaml": AUTOMATIONS.replace("turn_on", "turn_off"),
            "tests/fixtures/snapshot.json": {"format": 1, "states": states},
            "tests/a.test.yaml": tests,
        }
    )
    output = site.deploy(status=1)
    assert "failed: a guest lights the lamp" in output and "1 test passed" in output
    assert contents(site.live) == before


def test_refusals(site, home):
    before = contents(site.live)
    site.commit({"scripts.yaml": SCRIPTS.replace("alias: Soak", "alias: !secret other")})
    assert "scripts.yaml:2: the secret other is not in the target's" in site.deploy(status=1)
    assert "did not accept HA_TOKEN" in site.deploy(status=2, HA_TOKEN="wrong")
    closed = site.deploy(status=2, HA_URL="http://127.0.0.1:9")
    assert "--repair" in closed and "listens on port 80" in closed
    other_key = site.variables["HA_SSH_KNOWN_HOSTS"].replace("127.0.0.1", "127.0.0.2")
    assert "host key is unknown" in site.deploy(status=2, HA_SSH_KNOWN_HOSTS=other_key)
    site.commit({"hassay.toml": 'ha_version = "2026.1.0"\n' + site.settings.partition("\n")[2]})
    assert "the tests run on 2026.1.0" in site.deploy(status=1)
    assert contents(site.live) == before


def test_a_good_token_that_is_no_administrators_is_not_called_wrong(site, home):
    guest = LiveHome(URL, token := home.token_of_a_guest())
    assert guest.config()["state"] == "RUNNING"
    with pytest.raises(CannotRun, match="must be an administrator's"):
        guest.check_config(60)
    output = site.deploy(status=2, HA_TOKEN=token)
    assert "must be an administrator's" in output and len(output.splitlines()) == 1  # no gate


def test_an_edit_in_the_ui_is_kept_and_can_be_taken_in(site, home):
    assert "up to date" in site.deploy()
    step = {"triggers": [{"trigger": "event", "event_type": "bell"}], "actions": [{"delay": 1}]}
    path = "/api/config/automation/config/doorbell"
    assert web.request(URL, path, home.token, {"alias": "Doorbell", **step})[0] == 200
    edited = contents(site.live)
    ours = "# Guests\n" + AUTOMATIONS + "\n- {id: mine, alias: Mine, triggers: [], actions: []}\n"
    site.commit({"packages/fan.yaml": None, "automations.yaml": ours})

    output = site.deploy(status=1)
    assert "automations.yaml was edited on the target" in output
    assert "+  alias: Doorbell" in output and "--pull" in output
    assert contents(site.live) == edited

    site.deploy("--pull")
    site.commit()
    assert "remove packages/fan.yaml" in site.deploy()
    merged = (site.live / "automations.yaml").read_text()
    assert merged.startswith(ours) and merged.count("id: doorbell") == 1
    assert [home.state(f"automation.{name}")["state"] for name in ("mine", "doorbell")] == [
        "on"
    ] * 2


def test_a_failed_activation_is_rolled_back(site, home):
    """The dummy secret is a duration and the real one is not, which only a reload shows."""
    before = contents(site.live)
    site.commit({"automations.yaml": AUTOMATIONS + "    - delay: !secret pause\n"})
    output = site.deploy(status=1)
    assert "Newly unavailable: automation.welcome" in output and "Rolled back" in output
    assert contents(site.live) == before
    assert home.state("automation.welcome")["state"] == "on"


def test_the_targets_own_check_stops_a_deploy_without_quoting_secrets(site, home):
    before = contents(site.live)
    site.commit(
        {"packages/n.yaml": "input_number:\n  level:\n    min: 0\n    max: !secret pause\n"}
    )
    output = site.deploy(status=1)
    assert "configuration check failed" in output and "***" in output
    assert contents(site.live) == before


def test_a_run_that_would_be_cut_short_is_waited_for(site, home):
    home.call("script.turn_on", entity_id="script.soak")
    site.commit({"scripts.yaml": SCRIPTS + "other:\n  sequence:\n    - delay: 1\n"})
    site.deploy("--wait", "0")  # a reload leaves the unchanged script running
    assert home.state("script.soak")["state"] == "on"

    before = contents(site.live)
    site.commit({"scripts.yaml": SCRIPTS.replace("600", "500")})
    assert "after 1 s, and would be cut short: script.soak" in site.deploy("--wait", "1", status=1)
    assert contents(site.live) == before and home.state("script.soak")["state"] == "on"

    def finish():
        eventually(lambda: "500" in (site.live / "scripts.yaml").read_text())
        home.call("script.turn_off", entity_id="script.soak")

    (finisher := threading.Thread(target=finish)).start()
    site.deploy()
    finisher.join()
    assert "500" in (site.live / "scripts.yaml").read_text()


def test_repairs(site, home):
    site.hassay("snapshot")
    site.commit()
    before, snapshot = contents(site.live), contents(site.repository)
    write(site.live, {"automations.yaml": "- id: [broken\n"})
    assert home.restart()["recovery_mode"]
    assert "recovery mode" in site.hassay("snapshot", status=2)
    assert contents(site.repository) == snapshot

    assert "Repair" in site.deploy("--overwrite", "automations.yaml")
    assert contents(site.live) == before and not home.api.config()["recovery_mode"]

    home.crash()
    site.commit({"automations.yaml": RENAMED})
    assert "skipped: verification" in site.deploy("--repair", HA_TOKEN="")
    home.wait()
    assert name_of_welcome(home) == "Welcome in"


def test_dashboards(site, home):
    def board(text):
        return {"title": "Wall", "views": [{"cards": [{"type": "markdown", "content": text}]}]}

    def live(url_path):
        return home.api.ask("lovelace/config", url_path=url_path)

    only = ("--only", "lovelace")
    site.commit({"lovelace/wall.json": board("one"), "lovelace/lovelace.json": board("main")})
    assert "create /dashboard-wall" in site.deploy(*only)
    assert "dashboard-wall" in home.stored("lovelace_dashboards")  # or a crash would lose it
    assert (live("dashboard-wall"), live(None)) == (board("one"), board("main"))

    edited = {**board("one"), "title": "From the UI"}
    home.api.ask("lovelace/config/save", url_path="dashboard-wall", config=edited)
    site.commit({"lovelace/wall.json": board("two")})
    assert '+  "title": "From the UI"' in site.deploy(*only, status=1)
    assert live("dashboard-wall") == edited

    site.deploy("--pull", *only)
    merged = {**board("two"), "title": "From the UI"}
    assert json.loads((site.repository / "lovelace/wall.json").read_text()) == merged
    site.commit({"automations.yaml": RENAMED})
    site.deploy()
    assert live("dashboard-wall") == merged
    home.crash()  # one rollback brings it back, and then undoes the dashboards
    site.deploy("--rollback")
    assert name_of_welcome(home) == "Welcome"
    assert (live("dashboard-wall"), live(None)) == (edited, board("main"))
