"""`hassay replay` on exported history: what differs, and how it is told."""

import re
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from browser import assert_reads_well, without_policy
from hassay.cli import main
from hassay.replay.run import replay as run_replay
from site_under_test import commit, git
from support import FAULTS, LATEST, ROOT, Run, hassay, small_home, write

AUTOMATIONS = (FAULTS / "home/automations.yaml").read_text()
LATER = AUTOMATIONS.replace('for: "00:05:00"', 'for: "00:10:00"')
MANUAL = (ROOT / "docs/replay.md").read_text()
START = datetime(2026, 6, 15, 9, tzinfo=UTC)
MOTION, LIGHT = "binary_sensor.hall_motion", "light.hall"


def export(path, rows):
    """As the History panel writes it: entity by entity. Times are minutes from the start."""
    lines = [
        f"{name},{state},{START + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%S.000Z}"
        for name, state, minutes in sorted(rows, key=lambda row: row[0])
    ]
    path.write_text("\n".join(["entity_id,state,last_changed", *lines]))
    return path


def visits(*starts):
    """A minute of motion at each, with what the first automations did to the light."""
    rows = [(MOTION, "off", 0), (LIGHT, "off", 0)]
    for start in starts:
        rows += [(MOTION, "on", start), (LIGHT, "on", start)]
        rows += [(MOTION, "off", start + 1), (LIGHT, "off", start + 6)]
    return rows


def changed(folder, before, after):
    commit(small_home(folder, before))
    return write(folder, after)


def replay(folder, history, *options):
    return hassay("replay", folder, "--history", history, *options)


def brief(run):
    return [(d["time"][11:19], d["side"], d["action"]) for d in run.json["differences"]]


def test_a_longer_wait_is_told_in_plain_words_and_saved_as_a_test(tmp_path):
    home = changed(tmp_path / "home", {}, {"automations.yaml": LATER})
    history = export(tmp_path / "history.csv", visits(10, 18, 60, 120))
    status, index = git(home, "status", "--short"), (home / ".git/index").read_bytes()
    run = replay(home, history, "--format", "json")
    assert (home / ".git/index").read_bytes() == index
    assert git(home, "status", "--short") == status
    assert run.status == 0
    assert run.json["differences"][0] == {
        "time": "2026-06-15T10:16:00+01:00",
        "side": "base",
        "action": "light.turn_off",
        "entity_id": ["light.hall"],
        "source": "automation.hall_light_off_after_quiet",
        "data": {},
    }
    # The last one is put off until after the history ends, and is still not taken for lost.
    times = {side: [t[:5] for t, s, _ in brief(run) if s == side] for side in ("base", "head")}
    assert times == {
        "base": ["10:16", "10:24", "11:06", "12:06"],
        "head": ["10:29", "11:11", "12:11"],
    }

    example = re.search(r"```\n\$ hassay (.*?)\n(.*?)  \.\.\.\n```", MANUAL, re.S)
    (home / "history.csv").write_bytes(history.read_bytes())
    told = hassay(*example[1].split(), "--fail-on-difference", "--save-tests", cwd=home)
    assert told.status == 1
    assert "3 calls, each 5 minutes later; 1 no longer happens" in example[2]
    assert told.out.startswith(example[2])
    assert "does not say who made a change" in told.out
    (saved,) = (home / "tests/replay").iterdir()
    assert saved.read_text().count("\n") < 15
    assert hassay("test", home, "--no-check").status == 0
    write(home, {"automations.yaml": AUTOMATIONS})
    assert hassay("test", home, "--no-check").status == 1


WATCHERS = """
automation:
  - alias: Still on
    triggers: {trigger: state, entity_id: light.hall, to: "on", for: "00:20:00"}
    actions: {action: notify.mobile_app_phone, data: {message: still on}}
  - alias: Draw
    triggers: {trigger: time, at: "10:45:00"}
    actions:
      action: notify.mobile_app_phone
      data: {message: "UNIT {{ states('sensor.' ~ 'hid' ~ 'den') }}"}
  - alias: Sum
    triggers: {trigger: time, at: "10:50:00"}
    actions:
      action: notify.mobile_app_phone
      data:
        message: >-
          UNIT {{ states.air_quality | map(attribute='state') | join }}
"""


def test_causes_are_replayed_and_effects_are_not(tmp_path):
    """The recorded light goes off because of the base, so in the head it must stay on."""
    listed = {"tests/fixtures/entities.txt": "sensor.hidden\nair_quality.loft\nsensor.unread\n"}
    home = changed(
        tmp_path / "home",
        {"packages/watchers.yaml": WATCHERS, **listed},
        {
            "automations.yaml": AUTOMATIONS.replace("00:05:00", "09:00:00"),
            "packages/watchers.yaml": WATCHERS.replace("UNIT", "Now"),
        },
    )
    by_hand = [(LIGHT, "on", 70), (LIGHT, "off", 72), *visits(80)[2:4], (LIGHT, "off", 90)]
    readings = [
        (name, 5 + minutes, minutes)
        for name in ("sensor.hidden", "air_quality.loft", "sensor.unread")
        for minutes in (0, 40, 130)
    ]
    recorded_template = [("sensor.tou_period", "peak", 5)]
    history = export(tmp_path / "h.csv", [*visits(10), *by_hand, *readings, *recorded_template])
    run = replay(home, history, "--format", "json")
    assert [(d["time"][11:16], d["side"], d["data"]) for d in run.json["differences"]] == [
        ("10:16", "base", {}),
        ("10:30", "head", {"message": "still on"}),
        ("10:45", "base", {"message": "UNIT 45"}),  # neither is named in the text
        ("10:45", "head", {"message": "Now 45"}),
        ("10:50", "base", {"message": "UNIT 45"}),
        ("10:50", "head", {"message": "Now 45"}),
    ]
    everything = replay(home, history, "--format", "json", "--feed-all")
    assert everything.json["differences"] == run.json["differences"]
    fed = [int(re.search(r"(\d+) inputs", r.json["summary"][0])[1]) for r in (run, everything)]
    assert fed[1] - fed[0] == 2  # sensor.unread


HOSTILE = '<img src=x onerror=alert(1)></h2><script>document.title="run"</script> `@me` [a](b)'
ADDED = f"""
- alias: '{HOSTILE}'
  triggers: {{trigger: state, entity_id: {MOTION}, to: "on"}}
  actions:
    - {{action: lock.unlock, entity_id: lock.front_door, data: {{code: "73914"}}}}
    - action: notify.mobile_app_phone
      data: {{title: !secret phrase, message: '</table><b>73914</b> at {{{{ now() }}}}'}}
    - action: notify.mobile_app_phone
      data: {{message: "{{{{ now() | float }}}}"}}
- alias: Never
  triggers: {{trigger: event, event_type: never}}
  actions: {{action: light.turn_on, entity_id: light.porch}}
"""
KEPT = f"""
automation:
- alias: Babbles
  triggers: {{trigger: state, entity_id: {MOTION}, to: "off"}}
  actions:
    action: notify.mobile_app_phone
    data: {{message: "{{{{ now().time }}}} {{{{ context.id }}}}"}}
"""
DELETED = f"""
- alias: Greets
  triggers: {{trigger: state, entity_id: {MOTION}, to: "on"}}
  actions: {{action: notify.mobile_app_phone, data: {{message: Hello}}}}
- alias: Dithers
  triggers: {{trigger: state, entity_id: {MOTION}, to: "on"}}
  actions: {{delay: 1}}
- alias: Sleeps
  triggers: {{trigger: event, event_type: bedtime}}
  actions: {{delay: 1}}
"""


@pytest.fixture(scope="module")
def risky(tmp_path_factory):
    """One replay, in any format. Its secrets are in a file that git ignores."""
    folder = tmp_path_factory.mktemp("risky")
    ignored = {".gitignore": "secrets.yaml\n", "secrets.yaml": "phrase: planted-phrase\n"}
    before = {**ignored, "packages/more.yaml": KEPT + DELETED}
    after = {"automations.yaml": LATER + ADDED, "packages/more.yaml": KEPT}
    home = changed(folder / "home", before, after)
    history = export(folder / "history.csv", visits(10, 60))
    reports = []

    def once(*arguments):
        reports[:] = reports or [run_replay(*arguments)]
        return reports[0]

    def run(*options):
        with patch("hassay.replay.run.replay", once):
            command = ["replay", str(home), "--history", str(history), *options]
            done = CliRunner().invoke(main, command)
        assert done.exit_code == 1, done.output
        assert "73914" not in done.output
        assert "planted" not in done.output
        return Run(1, done.stdout, done.stderr)

    return run


def test_new_errors_fail_and_unexercised_changes_are_listed(risky):
    report = risky("--format", "json").json
    assert [(f["rule"], f["line"]) for f in report["findings"]] == [("new-error", 75)]
    assert "raised 2 times: float got invalid input" in report["findings"][0]["message"]
    assert {"code": "***"} in [difference["data"] for difference in report["differences"]]
    never = {
        "what": '"Never" at automations.yaml:77',
        "why": "it is new, and the history never ran it",
    }
    assert never in report["skipped"]


def test_a_skip_fails_only_when_strict(tmp_path):
    home, history = changed(tmp_path / "home", {}, {}), export(tmp_path / "h.csv", visits(10))
    run = replay(home, history, "--strict")
    assert run.status == 1 and "the two versions are the same" in run.out
    assert replay(home, history).status == 0


def test_markdown_holds_counts_and_no_times_unless_asked(risky):
    text = risky("--format", "markdown").out
    assert not re.search(r"\d\d:\d\d|2026-|Jun", text)
    assert f"`` {HOSTILE} ``: 4 calls are new" in text
    assert "`light.turn_off light.hall`: 2 only before, 2 only now" in text
    assert "Mon 15 Jun 10:16:00" in risky("--format", "markdown", "--times").out


def test_a_moved_call_counts_once_and_a_deletion_is_told(risky):
    """Two calls have moved, four are new, and two went with their automation."""
    told = risky().out
    assert "Failed: 1 error, 8 differences" in told
    assert "## Replay: 8 differences" in risky("--format", "markdown").out
    assert "Greets: it was deleted, and 2 calls no longer happen" in told
    assert 'Deleted, with no call lost: "Dithers"' in told
    assert '"Sleeps": it was deleted, and the history never ran it' in told


def test_an_address_or_a_context_in_a_message_is_no_difference(risky):
    assert "Babbles" not in [effect["name"] for effect in risky("--format", "json").json["effects"]]


def test_the_page_draws_the_calls_and_keeps_the_homes_text_as_text(risky, visit):
    page = visit(without_policy(risky("--format", "html").out))
    assert page.title() == "Failed: 1 error, 8 differences \N{MIDDLE DOT} hassay replay"
    assert (page.locator("img, iframe").count(), page.locator("script").count()) == (0, 1)
    added = page.locator("#differences article", has_text=HOSTILE)
    assert "</table><b>***" in added.text_content()
    assert [added.locator(f".lane.{side} i").count() for side in ("base", "head")] == [0, 2]
    moved = page.locator("#differences article", has_text="2 calls, each 5 minutes later")
    assert moved.locator("time").all_inner_texts() == [
        "10:16:00",
        "10:21:00",
        "11:06:00",
        "11:11:00",
    ]
    assert_reads_well(page, "replay")


LEGACY = """
sensor:
  - platform: template
    sensors:
      old_style: {value_template: "{{ states('binary_sensor.hall_motion') }}"}
template:
  - binary_sensor: {name: Ajar, state: "{{ true }}", attributes: {device_class: door}}
automation:
  - alias: Follows
    triggers: {trigger: state, entity_id: sensor.old_style, to: "on"}
    actions: {action: light.turn_on, entity_id: light.porch}
"""


def test_an_upgrade_is_tried_on_one_configuration_with_no_git(tmp_path):
    home = small_home(tmp_path / "home", {"packages/legacy.yaml": LEGACY})
    history = export(tmp_path / "history.csv", visits(10))
    versions = ("--base-version", "2026.1.1", "--ha-version", LATEST)
    run = replay(home, history, "--format", "json", *versions)
    assert brief(run) == [("10:10:00", "base", "light.turn_on")]
    messages = {finding["rule"]: finding["message"] for finding in run.json["findings"]}
    assert "sensor.old_style exists on Home Assistant" in messages["vanished-entity"]
    assert "repair-issue" in messages


def test_every_option_in_the_manual_exists():
    helps = (CliRunner().invoke(main, [name, "--help"]).output for name in ("replay", "deploy"))
    named = set(re.findall(r"(?<=[` ])--[a-z-]+", MANUAL))
    assert len(named) > 10
    assert named <= set(re.findall(r"--[a-z-]+", " ".join(helps)))


def test_bad_input_is_refused_with_its_cause(tmp_path):
    home, history = small_home(tmp_path / "home"), export(tmp_path / "h.csv", visits(10))
    assert "not a git repository" in replay(home, history).err
    commit(home)
    foreign = export(tmp_path / "foreign.csv", [("sensor.x", 1, 0), ("sensor.x", 2, 5)])
    (tmp_path / "cut.db").write_bytes(b"SQLite format 3\0" + bytes(200))
    for source, options, words in (
        (history, ("--base", "--output=x"), "git has no revision --output=x"),
        (tmp_path / "absent.db", (), "absent.db: there is no such file"),
        (tmp_path / "cut.db", (), "cut.db: it is cut off or damaged"),
        (home / "hassay.toml", (), "lacks the History panel's header"),
        (foreign, (), "none of its entities is a device or helper of this home"),
    ):
        run = replay(home, source, *options)
        assert (run.status, run.out) == (2, "")
        assert words in run.err
