import json

import pytest
from diff_support import compared, sentences, version

from hassay.client.engines import Engines
from hassay.diff.run import compare_releases
from hassay.privacy.masking import mask_report
from hassay.project.project import Project
from hassay.report.formats import render
from hassay.workspace import Workspace
from site_under_test import commit
from support import LATEST, assert_all_pass, hassay, write

CHANGED = """
input_boolean: {guest: }
template:
  - binary_sensor:
      - {name: Hot, state: "{{ states('sensor.loft') | float(0) > «25¦28» }}"}
script:
  tell: {sequence: {action: notify.phone, data: {message: "«Hello¦Goodbye» {{ who }}"}}}
automation:
  - alias: Hall
    triggers: {trigger: state, entity_id: binary_sensor.motion, to: "on"}
    conditions: {condition: numeric_state, entity_id: sensor.lux, below: «40¦30»}
    actions: {action: light.turn_on, entity_id: light.hall}
  - alias: Either
    triggers: {trigger: event, event_type: bell}
    conditions:
      «and¦or»:
        - {condition: state, entity_id: input_boolean.guest, state: "on"}
        - {condition: time, after: "22:00"}
    actions: {action: lock.lock, entity_id: lock.door}
  - alias: Late
    triggers: {trigger: time, at: "«07:00¦07:30»"}
    actions:
      - {action: cover.open_cover, entity_id: cover.blind}
      - {action: notify.bed, data: {message: Wake up}}
      - {action: notify.bed, data: {message: Get up}}
  - alias: Room
    triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
    actions: {action: light.turn_off, entity_id: light.«den¦study»}
  - alias: Caller
    triggers: {trigger: event, event_type: parcel}
    actions: {action: script.tell, data: {who: Sam}}
  - alias: Pause
    triggers: {trigger: event, event_type: ring}
    variables: {who: notify.tablet}
    actions: [{action: "{{ who }}"}, {delay: «60¦120»}]
  - alias: Vent
    triggers: {trigger: state, entity_id: binary_sensor.hot, to: "on"}
    actions: {action: fan.turn_on, entity_id: fan.loft}
"""
SAME = """
automation:
  - alias: Reworded
    triggers: {trigger: state, entity_id: binary_sensor.motion, to: "on"}
    conditions: «{condition: state, entity_id: fan.a, state: "on"}¦"{{ is_state('fan.a', 'on') }}"»
    actions:
      - {action: light.turn_on, entity_id: [«light.a, ¦»light.b], data: {brightness: «"9"¦9»}}
      «¦- {action: light.turn_on, entity_id: light.a, data: {brightness: "{{ 9 }}"}}»
      - {action: notify.a, data: {message: "{{ now().time }} {{ context.id }}"}}
  - alias: Out of reach
    triggers: {trigger: event, event_type: bell}
    conditions: "{{ states('sensor.code') | md5 == 'ffff' }}"
    actions: {action: light.turn_«on¦off», entity_id: light.c}
  - alias: Made up
    triggers: {trigger: event, event_type: dim}
    actions:
      action: light.turn_on
      entity_id: light.d
      data: {brightness: "{{ 9«¦ + 0 * state_attr('sensor.x', 'level')» }}"}
  - alias: Chosen
    triggers: {trigger: event, event_type: call}
    actions: «[]¦{action: "notify.{{ now().year }}"}»
  - alias: Lately
    triggers: {trigger: event, event_type: again}
    conditions: "{{ 1«¦ < as_timestamp(state_attr('automation.chosen', 'last_triggered'))» }}"
    actions: []
"""
BROKEN = """
automation:
  - alias: Sum
    triggers: {trigger: event, event_type: bell}
    actions: {action: notify.a, data: {message: "{{ states('sensor.x')« | int(0)¦» + 1 }}"}}
  - alias: Invalid
    triggers: {trigger: sun, event: «sunset¦dusk»}
    actions: {action: notify.b}
  - alias: As before
    triggers: {trigger: event, event_type: «a¦b»}
    actions: {action: notify.c, data: {message: "{{ now() + 1 }}"}}
"""
PRIVATE = {
    "secrets.yaml": "limit: 4711\nword: plantedWordOfTheHouse\nhook: plantedHookOfTheHouse\n"
    "pause: 2833\n",
    "configuration.yaml": """
    automation:
      - alias: Tell
        triggers: {trigger: webhook, webhook_id: !secret hook}
        conditions: {condition: numeric_state, entity_id: sensor.a, above: !secret limit}
        actions:
          - delay: !secret pause
          - {action: notify.a, data: {message: «Hello¦!secret word»}}
    """,
}


@pytest.fixture(scope="module")
def changed(pool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("changed")
    files = {"configuration.yaml": CHANGED}
    return folder, compared(pool, folder, files, tests_to=folder / "side1/tests")


def test_each_difference_is_said_with_its_smallest_situation(changed):
    _, report = changed
    assert sentences(report) == {
        "Hot": ["when sensor.loft is 26, it used to be on, and is now off"],
        "Hall": [
            "when binary_sensor.motion turns on and sensor.lux is 31, "
            "light.hall used to come on, and now does not"
        ],
        "Either": [
            "when the event bell comes, input_boolean.guest is on and it is 12:00, "
            "lock.door now locks, and did not"
        ],
        "Late": [
            "when the clock reaches 07:00, notify.bed is now called 30 minutes later; "
            "cover.blind now opens 30 minutes later"
        ],
        "Room": [
            "when binary_sensor.door turns on, light.study now goes off in place of light.den"
        ],
        "Caller": [
            "when the event parcel comes, "
            'notify.phone is now called with message "Goodbye Sam" (it was "Hello Sam")'
        ],
        "Pause": [
            "when the event ring comes, and 1 minute 1 second later the event ring comes, "
            "notify.tablet is now called once, in place of twice"
        ],
        "Vent": [
            "when sensor.loft goes from 24 to 26, fan.loft used to come on, and now does not",
            "when sensor.loft goes from 26 to 29, fan.loft now comes on, and did not",
        ],
    }
    assert (report.exit_status, report.skipped) == (0, [])


def test_a_timeline_has_the_inputs_and_every_call_of_both_versions(changed):
    (effect,) = (effect for effect in changed[1].effects if effect.name == "Pause")
    assert [(one.time[11:19], one.side, one.text, one.differs) for one in effect.timeline] == [
        ("12:00:00", "both", "the event ring comes", False),
        ("12:00:00", "base", "notify.tablet", False),
        ("12:00:00", "head", "notify.tablet", False),
        ("12:01:01", "both", "the event ring comes", False),
        ("12:01:01", "base", "notify.tablet", True),
    ]


def test_saved_tests_pass_on_the_head_and_fail_on_the_base(changed, pool):
    folder, report = changed
    tests = {f"tests/{path.name}": path.read_text() for path in (folder / "side1/tests").iterdir()}
    assert len(tests) == len(report.effects) - 1
    assert "no test for 1 difference (Pause)" in report.summary[-1]  # its action is made up
    write(folder / "side0", tests)
    results = []
    for side in ("side0", "side1"):
        with Engines(Project(folder / side, LATEST), pool) as engines:
            results.append(Workspace.of(engines.project, engines).test(check=False, jobs=1))
    assert {test.outcome for test in results[0].tests} == {"failed"}
    assert_all_pass(results[1])


def test_what_was_not_reached_is_not_called_the_same(pool, tmp_path):
    report = compared(pool, tmp_path, {"configuration.yaml": SAME}, fail_on_difference=True)
    assert (report.effects, report.findings, report.exit_status) == ([], [], 0)
    assert report.summary[-1] == "Looks reworded, and did the same each time: Reworded"
    skipped = " ".join(f"{skip.what}: {skip.why}" for skip in report.skipped)
    assert "no situation reached its changed step at configuration.yaml:13" in skipped
    assert "only on a value that hassay made up: Action notify.2026 not found" in skipped
    assert '"Made up" at configuration.yaml:17: it raised, perhaps only on a value' in skipped


def test_a_change_to_what_a_run_waits_for(pool, tmp_path):
    text = """
    automation:
      - alias: Air
        triggers: {trigger: event, event_type: stuffy}
        actions:
          - wait_for_trigger:
              - {trigger: event, event_type: enough}
              - {trigger: numeric_state, entity_id: sensor.co2, below: «800¦880», for: 600}
          - {action: fan.turn_off, entity_id: fan.air}
    """
    report = compared(pool, tmp_path, {"configuration.yaml": text}, is_thorough=False)
    (one,) = report.differences
    assert (one.side, one.action) == ("base", "fan.turn_off")  # only its threshold is crossed
    assert "1 second later" in one.when and one.when.endswith("sensor.co2 goes to 799")


def test_an_entity_that_is_passed_to_a_script_is_varied(pool, tmp_path):
    text = """
    script:
      shut:
        sequence:
          - {condition: template, value_template: "{{ is_state(blind, 'open') }}"}
          - {action: cover.close_cover, target: {entity_id: "{{ blind }}"}}
    automation:
      - triggers: {trigger: time, at: "«16:30¦17:00»"}
        actions: {action: script.shut, data: {blind: cover.a}}
      - triggers: {trigger: state, entity_id: cover.a}
        actions: []
    """
    report = compared(pool, tmp_path, {"configuration.yaml": text}, is_thorough=False)
    assert [effect.sentence for effect in report.effects] == [
        "when the clock reaches 16:30 and cover.a is open, cover.a now closes 30 minutes later"
    ]


def test_only_a_new_error_fails(pool, tmp_path):
    report = compared(pool, tmp_path, {"configuration.yaml": BROKEN}, is_thorough=False)
    found = [(finding.rule, finding.line) for finding in report.findings]
    assert (found, report.exit_status) == ([("new-error", 5), ("invalid-config", 7)], 1)
    assert all(report.pages[finding.rule] for finding in report.findings)
    assert "when the event bell comes" in report.findings[0].message


def test_nothing_private_is_shown_or_saved(pool, tmp_path):
    report = mask_report(compared(pool, tmp_path, PRIVATE, tests_to=tmp_path / "tests"))
    text = " ".join(render(report, name) for name in ("markdown", "json", "terminal"))
    assert "## Behaviour: 1 difference" in text and "its webhook is called" in text
    assert "planted" not in text and "471" not in text
    assert "47:13" not in text + repr(report.effects[0].timeline)  # when the secret delay ends
    assert not (tmp_path / "tests").exists()


def test_one_release_does_as_itself(pool, tmp_path):
    project = Project(write(tmp_path, version({"configuration.yaml": SAME}, 1)), LATEST)
    with Engines(project, pool) as old, Engines(Project(tmp_path, LATEST), pool) as new:
        report = compare_releases(old, new)
    assert (report.effects, report.findings) == ([], [])
    assert report.summary[0].endswith(": 5 automations")


def test_the_command(tmp_path):
    hall = CHANGED[CHANGED.index("automation:") : CHANGED.index("  - alias: Either")]
    files = {"configuration.yaml": hall, "hassay.toml": f'ha_version = "{LATEST}"'}
    commit(tmp_path, version(files, 0))
    run = hassay("diff", tmp_path)
    assert run.status == 0 and "no automation, script or computed entity has changed" in run.out
    assert hassay("diff", tmp_path, "--base", "nowhere").status == 2
    write(tmp_path, version(files, 1))
    run = hassay("diff", tmp_path, "--format", "json", "--fail-on-difference")
    assert run.status == 1, run.out + run.err
    assert json.loads(run.out)["differences"] == [
        {
            "time": "2026-06-15T12:00:00+00:00",
            "side": "base",
            "action": "light.turn_on",
            "entity_id": ["light.hall"],
            "source": "automation.hall",
            "data": {},
            "when": "when binary_sensor.motion turns on and sensor.lux is 31",
        }
    ]


def test_a_change_that_was_skipped_fails_only_when_strict(tmp_path):
    files = {
        "configuration.yaml": "shell_command: {tidy: «ls¦pwd»}",
        "hassay.toml": f'ha_version = "{LATEST}"',
    }
    commit(tmp_path, version(files, 0))
    assert hassay("diff", tmp_path, "--strict").status == 0
    write(tmp_path, version(files, 1))
    assert hassay("diff", tmp_path).status == 0
    run = hassay("diff", tmp_path, "--strict")
    assert run.status == 1 and "the change to shell_command" in run.out


def test_a_dry_run_shows_it_against_the_live_files(tmp_path):
    files = {"configuration.yaml": CHANGED[CHANGED.index("script:") : CHANGED.index("automation:")]}
    write(tmp_path / "target", version(files, 0))
    settings = f'ha_version = "{LATEST}"\n[deploy]\nfolder = "../target"\n'
    more = {"hassay.toml": settings, "tests/fixtures/entities.txt": "sun.sun\n"}
    for side in (0, 1):
        commit(tmp_path / "home", version(files, side) | more)
    run = hassay("deploy", tmp_path / "home", "--dry-run", "--repair")
    assert run.status == 0, run.out + run.err
    assert 'notify.phone is now called with message "Goodbye' in run.out
    assert "Compared the live files and the new ones" in run.out
