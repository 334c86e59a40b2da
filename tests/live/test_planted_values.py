"""Private values of each kind, in every source, reach no output and no written file.

The commands come from the command line's own tree. A new one fails here until it is in `USES`.
"""

import json
import os
import signal
import subprocess
import sys

import pytest
from made_by_flow import make_helper, remove_entry

from command_tree import commands, formats_of
from fake_grafana import TOKEN, Grafana, dashboard
from hassay.base.cache import cache_folder
from hassay.live import web
from planted_home import Planted
from realhome import URL
from site_under_test import commit
from support import LATEST, write

# The work is done once, and its report is then printed in each of the command's formats.
EVERY_FORMAT = """
import sys
from hassay.cli import common, main
formats, print_one = sys.argv.pop(1).split(), common.print_report
common.print_report = lambda report, folder, _: max(print_one(report, folder, f) for f in formats)
main()
"""
SERIES = "time,load_kw,pv_kw,import_price,export_price\n" + "".join(
    f"2026-01-01T0{hour}:00:00+00:00,1,0,0.2,0.1\n" for hour in range(4)
)
PLANNER = "command:sh -c 'echo $1 >&2; exit 1' sh --token=<argument>"
# In order, since some read what others wrote. With each use, a text that shows that it worked.
USES = {
    "check": [("", "min: !secret phrase"), ("--update-baseline", "Wrote")],
    "test": [("--coverage", "actual calls")],
    "stress": [("--save-tests --jobs 1", "lost-on-restart")],
    "replay": [("--history history.csv --save-tests --times", "Wrote")],
    "diff": [("--save-tests tests/changes", "Compared HEAD")],
    "upgrade": [("--ha-version 2026.6.1 --to 2026.12.2", "fails on 2026.6.1 too")],
    "scenario new": [("today", "Captured")],
    "scenario run": [("tests/scenarios/today", "today")],
    "diag": [("--file tests/scenarios/today", "sensor.digest")],
    "sim": [("", "is running")],
    "snapshot": [("", "Wrote")],
    "pull-dashboard": [("planted-wall", "--keep-private")],
    "verify-grafana": [("--url <grafana>", "energy")],
    "deploy": [("../clean --dry-run --repair", "local_key: ***")],
    "init": [("--source https://example.invalid/hassay.whl", "")],
    "explain": [("missing-secret", "secrets.yaml")],
    "schema": [("", "webhook_id")],
    "bench generate": [("--count 1 --hours 2 --output made.yaml", "Wrote")],
    "bench import": [("series.csv --output imported.yaml", "Wrote")],
    "bench run": [("--scenarios made.yaml --results results.json --planner <planner>", "***")],
    "bench compare": [("results.json results.json --html pages", "")],
    "bench profile": [("--scenarios made.yaml --planner <planner>", "")],
    "cache list": [("", "")],
    "cache prune": [("--dry-run", "")],
}
NEED_THE_HOME = ("scenario new", "snapshot", "pull-dashboard")


def test_every_command_has_a_use():
    assert USES.keys() == commands().keys()


@pytest.fixture
def planted():
    return Planted(seed=13)


def made_in_ui(home, planted):
    state = "{{ states('input_text.alarm_pin') == '<live_pin>' or '<live_key>' == '<latitude>' }}"
    entry = make_helper(
        home,
        "template",
        {"next_step_id": "sensor"},
        {"name": "Odd", "state": planted.filled(state)},
    )
    cards = [
        {"type": "markdown", "content": "Wi-Fi: <live_key>, door: <live_pin>, away <holiday>"},
        {"type": "iframe", "url": "https://example.invalid/?token=<live_token>"},
        {"type": "tile", "entity": "lock.front", "name": "<far_latitude>"},
    ]
    config = json.loads(planted.filled(json.dumps({"views": [{"cards": cards}]})))
    wall = home.api.ask("lovelace/dashboards/create", url_path="planted-wall", title="Wall")
    home.api.ask("lovelace/config/save", url_path="planted-wall", config=config)
    return entry, wall["id"]


@pytest.fixture
def live(servers, planted):
    network, home, _ = servers
    values = planted.values
    states = {
        "device_tracker.phone": ("not_home", {"latitude": float(values["far_latitude"])}),
        "binary_sensor.calm": ("on", {}),
        "input_boolean.quiet": ("on", {}),
        "input_text.alarm_pin": (values["live_pin"], {}),
        "input_text.hidden": (values["initial"], {"mode": "password"}),
        "input_text.note": (values["token"][::-1], {}),
        "input_datetime.spain": (values["holiday"], {"has_date": True, "has_time": False}),
        "climate.house": ("heat", {"preset_mode": "away", "preset_modes": ["away", "home"]}),
        "sensor.car_north": (values["latitude"], {"unit_of_measurement": "deg"}),
        "sensor.power": ("5", {"client_key": values["live_key"], "unit_of_measurement": "W"}),
        "lock.front": ("locked", {"picture": f"/door.jpg?token={values['live_token']}"}),
        "lock.back": ("locked", {}),
    }
    with network.entered():
        for name, (state, attributes) in states.items():
            body = {"state": state, "attributes": attributes}
            assert web.request(URL, f"/api/states/{name}", home.token, body)[0] < 300
        entry, wall = made_in_ui(home, planted)
    yield network, home
    with network.entered():
        remove_entry(home, entry)
        home.api.ask("lovelace/dashboards/delete", dashboard_id=wall)
        home.restart()  # which forgets them


@pytest.fixture
def cache(tmp_path):
    """With the shared environments, and nothing else that was there before."""
    folder = write(tmp_path / "cache", {"results/.keep": ""})
    for name in ("homeassistant", "python", "uv", "conda"):
        if (cache_folder() / name).exists():
            (folder / name).symlink_to(cache_folder() / name)
    return folder


def deployed_and_edited(folder, planted):
    """A repository that passes the gate, and a target on which someone has typed in keys."""
    files = {"configuration.yaml": "input_boolean:\n  lamp:\n"}
    edit = "tuya:\n  local_key: <edited_key>\n  password: |\n    <block>\n  usercode: <short>\n"
    write(
        folder / "target",
        {"configuration.yaml": files["configuration.yaml"] + planted.filled(edit)},
    )
    known = {"tests/fixtures/entities.txt": "sun.sun\n"}
    settings = f'ha_version = "{LATEST}"\n[deploy]\nfolder = "../target"\n'
    commit(folder / "clean", {**files, "hassay.toml": settings, **known})


def run(name, arguments, folder, variables):
    formats = " ".join(formats_of(commands()[name]))
    command = [sys.executable, "-c", EVERY_FORMAT, formats, *name.split(), *arguments]
    with subprocess.Popen(
        command,
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        first = process.stdout.readline()
        if name == "sim":
            while "/hassay-login" not in first and (line := process.stdout.readline()):
                first += line
            process.send_signal(signal.SIGINT)
        return first + process.stdout.read()


def texts_in(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.read_text(errors="replace") for path in paths if path.is_file()}


def test_no_planted_value_leaves(planted, live, cache, tmp_path):
    network, home = live
    repository, outputs, idle = tmp_path / "home", {}, {}
    more = {"series.csv": SERIES, "grafana/energy.json": dashboard()}
    commit(repository, planted.files() | more)
    write(repository, {"automations.yaml": planted.automations(hold=", for: 120")})
    deployed_and_edited(tmp_path, planted)
    before = texts_in(tmp_path)
    planted.values |= {"HA_TOKEN": home.token[-40:], "GRAFANA_TOKEN": TOKEN[-10:]}
    variables = {**os.environ, "HASSAY_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    variables |= {"HA_TOKEN": home.token, "GRAFANA_TOKEN": TOKEN}

    for options in (
        ["-l", "--junitxml=junit.xml", "--log-file=pytest.log"],
        ["-s", "-vv", "-k", "whole"],
    ):
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
        done = subprocess.run(
            command, cwd=repository, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 1 and "lock.unlock" in done.stdout, done.stdout
        outputs[f"pytest {options}"] = done.stdout + done.stderr
    with Grafana(tmp_path / "grafana") as grafana:
        known = {"<planner>": planted.filled(PLANNER), "<grafana>": grafana.url}
        for name, uses in USES.items():
            for use, sign in uses:
                arguments = [known.get(word, word) for word in use.split()]
                if name in NEED_THE_HOME:
                    with network.entered():
                        output = run(name, arguments, repository, variables | {"HA_URL": URL})
                else:
                    own = {"HASSAY_CACHE": str(tmp_path / "none")} if "cache" in name else {}
                    output = run(name, arguments, repository, variables | own)
                outputs[f"{name} {use}"] = output
                if sign not in output or "internal error" in output:
                    idle[f"{name} {use}"] = output[:2000]

    written = {path: text for path, text in texts_in(tmp_path).items() if before.get(path) != text}
    leaks = {
        str(at): found
        for at, text in (outputs | written).items()
        if (found := planted.found_in(text))
    }
    assert not (leaks or idle), json.dumps({"leaks": leaks, "did not work": idle}, indent=2)
    assert len(planted.found_in("".join(before.values()))) > 20  # the search does find them

    whole = json.loads(written[repository / "tests/fixtures/snapshot.json"])
    assert [entry["mentions"] for entry in whole["helper_entries"]] == [["input_text.alarm_pin"]]
    assert "planted-wall" in [one["url_path"] for one in whole["dashboards"]]
    snapshot = whole["states"]
    inputs = json.loads(written[repository / "tests/scenarios/today/inputs.json"])
    for states in ({one["entity_id"]: one for one in part} for part in (snapshot, inputs)):
        assert states["device_tracker.phone"]["state"] == "home"
        assert states["input_boolean.quiet"]["state"] == "off"
        assert states["climate.house"]["attributes"]["preset_mode"] == "home"
        assert states["sensor.power"]["state"] == "5"
    assert [one["state"] for one in snapshot if "calm" in one["entity_id"]] == ["unknown"]
    (saved,) = (text for path, text in written.items() if path.parent.name == "replay")
    assert "2025-03-09" not in saved
