"""A finding's identity and span, and what the baseline makes of them."""

import json
import random

import pytest

from hassay.check.run import check
from hassay.project.project import Project
from support import STATIC, VERSIONS, findings, hassay, places, small_home, write

FILE = "packages/a.yaml"


def automation(name, *entities, has_id=True):
    steps = "".join(f"      - {{action: light.turn_on, entity_id: {e}}}\n" for e in entities)
    own_id = f"    id: {name}\n" if has_id else ""
    trigger = "    triggers: {trigger: event, event_type: go}\n"
    return f"  - alias: {name}\n{own_id}{trigger}    actions:\n{steps}"


def package(*automations):
    return {FILE: "automation:\n" + "".join(automations)}


def accept(folder):
    check(Project(folder), STATIC, update_baseline=True)


@pytest.mark.parametrize("seed", range(5))
def test_fingerprints_outlive_shuffled_padded_and_moved_files(tmp_path, seed):
    chance = random.Random(seed)
    faults = {f"a{n}": [f"light.gone_{k}" for k in chance.sample(range(4), 2)] for n in range(5)}

    def fingerprints(folder):
        files = {}
        for name in chance.sample(sorted(faults), len(faults)):
            entities = faults[name] + ["light.hall"] * chance.randrange(3)
            chance.shuffle(entities)
            file = f"packages/p{chance.randrange(3)}.yaml"
            files[file] = files.get(file, "automation:\n") + "# more\n" * chance.randrange(3)
            files[file] += automation(name, *entities)
        return {(f.owner, f.cause): f.fingerprint for f in findings(small_home(folder, files))}

    first = fingerprints(tmp_path / "one")
    assert len(set(first.values())) == 10
    assert fingerprints(tmp_path / "two") == first


def test_the_same_fault_in_another_automation_is_new(tmp_path):
    small_home(tmp_path, package(automation("a", "light.old"), automation("b", "light.hall")))
    accept(tmp_path)
    write(tmp_path, package(automation("a", "light.hall"), automation("b", "light.old")))
    assert [finding.owner for finding in findings(tmp_path)] == ["automation:b"]


def test_giving_an_automation_its_id_keeps_its_other_findings_accepted(tmp_path):
    accept(small_home(tmp_path, package(automation("a", "light.old", has_id=False))))
    assert findings(write(tmp_path, package(automation("a", "light.old")))) == []


def test_a_reworded_finding_stays_accepted(tmp_path):
    accept(small_home(tmp_path, package(automation("a", "light.old"))))
    path = tmp_path / "tests/fixtures/baseline.json"
    path.write_text(path.read_text().replace("does not exist", "was worded otherwise"))
    assert findings(tmp_path) == []


def test_a_secrets_value_is_no_part_of_a_fingerprint(tmp_path):
    def fingerprint(value):
        files = {
            "configuration.yaml": "script: {s: {sequence: {action: !secret which}}}",
            "secrets.yaml": f"which: script.{value}",
        }
        (finding,) = findings(write(tmp_path, files))
        return finding.fingerprint

    assert fingerprint("one") == fingerprint("two")


def test_another_bad_step_in_the_same_script_is_new(tmp_path, warm):
    def check_with(step, **options):
        write(tmp_path, {"configuration.yaml": f"script: {{s: {{sequence: [{step}]}}}}"})
        engines = warm.engines(tmp_path)
        return check(engines.project, [1], engines=engines, **options).findings

    check_with("{dealy: 1}", update_baseline=True)
    assert check_with("{delay: 1}, {dealy: 2}") == []
    assert len(check_with("{repeat: {sequence: []}}")) == 1


OLD_MISTAKES = """
automation:
  - id: a
    alias: A
    triggers: {trigger: state, entity_id: switch.a}
    actions: {action: light.turn_on, target: {entity_id: light.a}}
  - id: b
    alias: B
    triggers: {trigger: event, event_type: never}
    actions:
      - {action: light.trun_on, target: {entity_id: light.a}}
      - {action: light.turn_on}
      - {action: light.turn_on, entity_id: light.a, data: {brightness: high}}
sensor: [{platform: mqtt}]
input_number: {level: {min: 0}}
"""


def test_fingerprints_are_the_same_on_each_release(tmp_path, warm):
    write(tmp_path, {"configuration.yaml": OLD_MISTAKES})
    new, old = ([f.fingerprint for f in warm.check(tmp_path, v, [1]).findings] for v in VERSIONS)
    assert len(set(new)) == 5
    assert new == old


def test_a_replay_across_releases_takes_no_old_mistake_for_new(tmp_path):
    history = "entity_id,state,last_changed\n"
    history += "switch.a,off,2026-06-15T10:00:00Z\nswitch.a,on,2026-06-15T11:00:00Z\n"
    write(tmp_path, {"configuration.yaml": OLD_MISTAKES, "h.csv": history})
    versions = ["--ha-version", VERSIONS[0], "--base-version", VERSIONS[1]]
    run = hassay("replay", "--history", "h.csv", *versions, "--format", "json", cwd=tmp_path)
    assert (run.status, run.json["findings"]) == (0, [])


def test_ignoring_one_rule_hides_no_other_about_the_same_entity(tmp_path):
    text = "group:\n  g: [light.old]  # hassay: ignore[forbidden-entity]\n"
    small_home(tmp_path, {FILE: text, "hassay.toml": '[entities]\nforbidden = ["light.old"]'})
    assert places(findings(tmp_path)) == [("unknown-entity", FILE, 2)]


def test_one_comment_silences_two_rules_that_say_the_same(tmp_path):
    text = "group:\n  g: [input_boolean.old]  # hassay: ignore[undefined-reference]\n"
    report = check(Project(small_home(tmp_path, {FILE: text})), STATIC)
    assert report.findings == []
    assert "Ignored by comments: 1 finding" in report.summary


def test_what_a_template_gives_is_marked_where_it_is_given(tmp_path):
    text = """\
    template:
      - sensor:
          - name: Twice
            unique_id: twice
            unit_of_measurement: W
            state: >
              {% if states('sensor.house_power') in ['unknown', 'unavailable'] %}
                unknown
              {% else %}{{ states('sensor.house_power') | float(0) * 2 }}{% endif %}
    """
    assert places(findings(small_home(tmp_path, {FILE: text}))) == [("sensor-value", FILE, 8)]


def test_a_span_covers_a_word_a_value_or_a_whole_entry(tmp_path):
    text = """\
    automation:
      - alias: Café
        triggers: {trigger: time, at: 18:00}
        actions:
          - delay: |
              {{ states('sensor.gone') }}

    # the end
    """
    card = '{"views": [{"cards": [{"type": "tiel"}]}]}'
    spanned = {}
    for f in findings(small_home(tmp_path, {FILE: text, "lovelace/home.json": card})):
        lines = (tmp_path / f.file).read_text().splitlines()[f.line - 1 : f.end_line]
        lines[-1] = lines[-1][: f.end_column - 1]
        spanned[f.rule] = "\n".join(lines)[f.column - 1 :]
    assert spanned.pop("missing-id").split()[::13] == ["alias:", "}}"]
    assert spanned == {
        "bare-time": "18:00",
        "unknown-entity": "sensor.gone",
        "card-type": json.dumps("tiel"),
    }
