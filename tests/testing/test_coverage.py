import subprocess
from xml.etree import ElementTree

from hassay.project.project import Project
from hassay.report.of_tests import items_of
from hassay.testing.coverage import measure
from hassay.workspace import CoverageWanted
from support import assert_all_pass, small_home, write

BRANCHES = """\
script:
  s:
    sequence:
      - choose:
          - conditions: "{{ now().year < 0 }}"
            sequence: {delay: 0}
          - conditions:
              - or:
                  - "{{ now().year > 0 }}"
                  - "{{ now().year > 0 }}"
            sequence:
              - parallel:
                  - {delay: 0}
                  - sequence: [{delay: 0}]
        default: {delay: 0}
      - if: "{{ now().year < 0 }}"
        then: {delay: 0}
        else:
          - repeat:
              until: "{{ now().year > 0 }}"
              sequence: {delay: 0}
      - {delay: 0, enabled: false}
      - sequence:
          - condition: "{{ now().year < 0 }}"
          - delay: 0
"""


def row(report, name):
    return next(line for line in report.summary if line.startswith(name)).split()


def test_coverage_is_on_the_yamls_own_lines(tmp_path, warm, version):
    tests = """
    tests:
      - name: t
        steps:
          - call: {action: script.s}
          - set: {binary_sensor.kitchen_leak: on}
          - expect: {script.s: off}
    """
    home = small_home(tmp_path / "home", {"packages/b.yaml": BRANCHES, "tests/a.test.yaml": tests})
    report = warm.test(home, version, coverage=CoverageWanted(tmp_path / "c.xml", fail_under=90))
    assert_all_pass(report)
    assert report.exit_status == 1
    assert row(report, "s ")[1:5] == ["-", "5/12", "2/5", "6/7"]
    lines = {
        file.get("filename"): {int(n.get("number")): n.attrib for n in file.iter("line")}
        for file in ElementTree.parse(tmp_path / "c.xml").iter("class")
    }
    own = lines["packages/b.yaml"]
    assert [n for n, line in own.items() if line["hits"] == "0"] == [6, 10, 15, 17, 25]
    assert own[9]["condition-coverage"] == "50% (1/2)"
    alert = lines["blueprints/automation/home/alert.yaml"]
    assert {n: line["hits"] for n, line in alert.items()} == {9: "1", 13: "1"}
    assert {line["hits"] for line in lines["automations.yaml"].values()} == {"0"}


SWITCHED = """\
input_boolean: {a: , b: }
automation:
  - alias: Own
    triggers:
      - {trigger: event, event_type: up, id: up}
      - {trigger: event, event_type: down, id: down}
    conditions:
      - {condition: state, entity_id: [input_boolean.a, input_boolean.b], state: "on"}
      - "{{ true }}"
    actions:
      - choose:
          - conditions: {condition: trigger, id: up}
            sequence: {delay: 0}
          - conditions: {condition: trigger, id: down}
            sequence: {delay: 0}
"""
BOTH_WAYS = """
tests:
  - name: happy
    given: {input_boolean.a: on, input_boolean.b: on}
    steps: [{fire: {event_type: up}}, {fire: {event_type: down}}, {expect_calls: []}]
  - name: refused
    given: {input_boolean.a: on}
    steps: [{fire: {event_type: up}}, {expect_calls: []}]
"""


def test_only_both_results_of_each_condition_that_has_two_give_full_coverage(tmp_path, warm):
    write(tmp_path, {"configuration.yaml": SWITCHED, "tests/a.test.yaml": BOTH_WAYS})
    wanted = CoverageWanted(tmp_path / "c.xml", fail_under=100)
    happy = warm.test(tmp_path, select="happy", coverage=wanted)
    assert happy.shortfalls
    assert " ".join(row(happy, "Own")[2:]) == "5/6 2/2 1/1 configuration.yaml:8 (never false)"
    # The first of its two entities was on, and that is no result of the condition.
    refused = warm.test(tmp_path, select="refused", coverage=wanted)
    taken = [(i.line, i.result) for i in items_of(refused.coverage.own) if i.is_taken]
    assert taken == [(5, None), (8, False)]
    assert warm.test(tmp_path, coverage=wanted).exit_status == 0


BORROWED = {
    "blueprints/automation/them/big.yaml": """\
        blueprint:
          name: Theirs
          domain: automation
          source_url: https://github.com/Them/blueprints/blob/main/big.yaml
          input: {event: , then: }
        triggers: {trigger: event, event_type: !input event}
        actions:
          - if: "{{ trigger.event.data.loud is defined }}"
            then: {delay: 0}
          - sequence: !input then
        """,
    "configuration.yaml": """\
        automation:
          - alias: One
            use_blueprint: {path: them/big.yaml, input: {event: one, then: [{delay: 0}]}}
          - alias: Two
            use_blueprint: {path: them/big.yaml, input: {event: two, then: []}}
        """,
    "tests/a.test.yaml": """
        tests:
          - name: t <event>
            cases: [{event: one}, {event: two}]
            steps: [{fire: {event_type: <event>}}, {expect_calls: []}]
        """,
}


def test_a_third_partys_blueprint_is_totalled_apart_and_once(tmp_path, warm):
    wanted = CoverageWanted(tmp_path / "c.xml", fail_under=100)
    report = warm.test(write(tmp_path, BORROWED), coverage=wanted)
    assert report.exit_status == 0
    assert row(report, "One")[1:] == ["-", "-", "-", "2/2"]
    assert row(report, "Theirs")[1:5] == ["1/1", "1/2", "0/1", "2/2"]
    assert "big.yaml" not in (tmp_path / "c.xml").read_text()
    assert warm.test(tmp_path, select="t one", coverage=wanted).shortfalls  # Two never ran


def test_a_blueprint_that_the_owner_publishes_is_their_own(tmp_path):
    write(tmp_path, BORROWED)
    for command in ("init --quiet", "remote add origin git@github.com:them/home.git"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    coverage = measure(Project(tmp_path), set())
    assert coverage.third_party == []
    assert "blueprints/automation/them/big.yaml" in {item.file for item in items_of(coverage.own)}
