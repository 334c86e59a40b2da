"""Homes that are right, or wrong once, and that a careless checker would scold."""

import subprocess

import pytest

from hassay.check.run import check
from hassay.project.project import Project
from support import STATIC, findings, places, small_home, write

SPOOK = {"custom_components/spook/manifest.json": {"domain": "spook"}}


def script(*steps):
    return "script:\n  s:\n    sequence:\n" + "".join(f"      - {step}\n" for step in steps)


def seen(report):
    return [(finding.rule, finding.severity, finding.line) for finding in report.findings]


def skipped(report):
    return {skip.what: skip.why for skip in report.skipped}


def commit(folder):
    for words in ("init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm c"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)


ADDED = script(
    "{action: homeassistant.enable_config_entry, data: {config_entry_id: abc}}",
    "{action: input_number.increment, entity_id: input_number.a, data: {amount: 2}}",
    "{action: homeassistant.turn_onn, entity_id: light.a}",
    "{action: light.turn_on, entity_id: light.a, data: {kelvin: 3000}}",
)
STILL_WRONG = [("unregistered-action", "error", 6), ("invalid-action-data", "error", 7)]


def test_what_spook_adds_is_skipped_and_slips_beside_it_are_not(tmp_path, warm):
    report = warm.check(write(tmp_path, {"configuration.yaml": ADDED, **SPOOK}), tiers=[1])
    assert seen(report) == STILL_WRONG
    assert list(skipped(report)) == [
        "homeassistant.enable_config_entry",
        "the field amount of input_number.increment",
    ]


def test_with_no_snapshot_spook_may_be_installed(tmp_path, warm):
    report = warm.check(write(tmp_path, {"configuration.yaml": ADDED}), tiers=[1])
    doubts = [("unregistered-action", "warning", 4), ("invalid-action-data", "warning", 5)]
    assert seen(report) == doubts + STILL_WRONG


def test_a_snapshot_proves_that_spook_is_not_installed(tmp_path, warm):
    report = warm.check(small_home(tmp_path, {"packages/a.yaml": ADDED}), tiers=[1])
    assert [severity for _, severity, _ in seen(report)] == ["error"] * 4


def test_an_integration_in_the_repository_shows_what_it_adds(tmp_path, warm):
    files = {
        "configuration.yaml": script(
            "{action: light.turn_on_softly, entity_id: light.a}",
            "{action: light.turn_on_gently, entity_id: light.a}",
        ),
        "custom_components/soft/manifest.json": {"domain": "soft"},
        "custom_components/soft/__init__.py": 'services.async_register("light", "turn_on_softly")',
    }
    report = warm.check(write(tmp_path, files), tiers=[1])
    assert [finding.line for finding in report.findings] == [5]
    assert "soft adds it" in skipped(report)["light.turn_on_softly"]


def test_with_no_snapshot_a_scripts_action_is_proven_and_its_entity_id_is_not(tmp_path):
    steps = script(
        "{action: script.turn_on, target: {entity_id: script.chime_twice}}",
        "{action: script.chime_twice}",
    )
    text = f"{steps}  chime: {{alias: Chime twice, sequence: []}}\n"
    by_id, by_action = findings(write(tmp_path, {"configuration.yaml": text}))
    assert (by_id.severity, by_action.severity) == ("warning", "error")
    assert "renamed script.chime after its alias" in by_id.hint


def test_a_group_is_no_slip_for_its_member_though_a_slip_for_the_group_is_one(tmp_path):
    text = "light: [{platform: group, name: Desk lamps, entities: [light.desk_lamp]}]\n" + script(
        "{action: light.turn_on, entity_id: light.desk_lamp}",
        "{action: light.turn_on, entity_id: light.desk_lmaps}",
    )
    assert [f.line for f in findings(write(tmp_path, {"configuration.yaml": text}))] == [6]


WITHHELD = """
homeassistant:
  customize: !include looks.yaml
zone: !include_dir_list private
lovelace:
  dashboards:
    our-wall: {mode: yaml, title: Wall, filename: wall.yaml}
automation:
  - {id: lent, alias: Lent, use_blueprint: {path: someone/lent.yaml, input: {}}}
  - id: own
    alias: Own
    use_blueprint:
      path: homeassistant/motion_light.yaml
      input: {motion_entity: binary_sensor.a, light_target: {entity_id: light.a}}
template:
  - sensor: {name: Age, state: "{% from 'theirs.jinja' import age %}{{ age() }}"}
"""
IGNORED = "looks.yaml\nprivate/\nwall.yaml\nblueprints/\n*.jinja\n"


@pytest.mark.parametrize("is_a_repository", [True, False])
def test_what_git_ignores_is_a_skip(tmp_path, warm, is_a_repository):
    write(tmp_path, {"configuration.yaml": WITHHELD, ".gitignore": IGNORED})
    if is_a_repository:
        commit(tmp_path)
    report = warm.check(tmp_path)
    assert report.findings == []
    assert {what for what, why in skipped(report).items() if "git ignores" in why} == {
        "looks.yaml",
        "private",
        "wall.yaml",
        "blueprints/automation/someone/lent.yaml",
        "custom_templates/theirs.jinja",
    }
    Project(tmp_path).require_loaded()
    assert (tmp_path / ".git").exists() == is_a_repository


@pytest.mark.parametrize("included", ["scense.yaml", "let_in.yaml", "tracked.yaml"])
def test_a_pattern_that_covers_everything_excuses_no_slip_or_deletion(tmp_path, included):
    files = {"configuration.yaml": f"scene: !include {included}", "scenes.yaml": "[]"}
    commit(write(tmp_path, {**files, "tracked.yaml": "[]"}))
    write(tmp_path, {".gitignore": "*\n!let_in.yaml\n"})
    (tmp_path / "tracked.yaml").unlink()
    assert places(findings(tmp_path)) == [("missing-include", "configuration.yaml", 1)]


def test_a_repository_that_ignores_the_whole_home_excuses_nothing(tmp_path):
    commit(write(tmp_path, {".gitignore": "home/\n", "home/configuration.yaml": "a: !include b"}))
    assert [finding.rule for finding in findings(tmp_path / "home")] == ["missing-include"]


@pytest.mark.parametrize(
    ("more", "files", "is_hidden"),
    [
        ("google_assistant: {service_account: !include key.json}", {}, False),
        ("homeassistant: {customize: !include gone.yaml}", {}, False),
        ("automation: !include gone.yaml", {}, False),
        ("script b: {t: {sequence: !include gone.yaml}}", {}, False),
        ("homeassistant: {packages: {p: !include p.yaml}}", {"p.yaml": "sensor: ["}, False),
        ("homeassistant: {packages: {p: !include p.yaml}}", {"p.yaml": "script: {gone: ["}, True),
        ("homeassistant: {packages: {p: !include p.yaml}}", {}, True),
        ("script b: !include more.yaml", {}, True),
    ],
)
def test_an_unreadable_file_hides_only_what_it_may_define(tmp_path, more, files, is_hidden):
    write(tmp_path, {"configuration.yaml": script("action: script.gone") + more, **files})
    report = check(Project(tmp_path), STATIC)
    assert any("script.gone" in f.message for f in report.findings) != is_hidden
    assert ("script.gone" in skipped(report)) == is_hidden


@pytest.mark.parametrize("mark", ["# lovelace_gen", "# Lovelace_Gen", "\ufeff# LOVELACE_GEN"])
def test_lovelace_gens_mark_counts_in_a_folder_of_views(tmp_path, mark):
    files = {
        "configuration.yaml": "lovelace: {mode: yaml}",
        "ui-lovelace.yaml": "views: !include_dir_merge_list views",
        "views/a.yaml": f"{mark}\n{{% for room in _global.rooms %}}\n- title: x\n{{% endfor %}}\n",
        "views/b.yaml": "- cards: [{type: entites}]",
    }
    report = check(Project(write(tmp_path, files)), STATIC)
    assert places(report.findings) == [("card-type", "views/b.yaml", 1)]
    assert "views/a.yaml" in skipped(report)


def test_lovelace_gens_mark_on_a_later_line_is_named_as_the_cause(tmp_path):
    files = {
        "configuration.yaml": "lovelace: {mode: yaml}",
        "ui-lovelace.yaml": "---\n# lovelace_gen\n{% set a = 1 %}",
    }
    (found,) = findings(write(tmp_path, files))
    assert "to the first line" in found.hint


def test_a_drawings_shapes_and_actions_are_its_own(tmp_path):
    rule = {
        "entity": "light.hal",
        "elements": ["light.hall_left"],
        "state_action": {"action": "call-service", "service": "floorplan.class_set"},
    }
    card = {"type": "custom:floorplan-card", "config": {"rules": [rule]}}
    small_home(tmp_path, {"lovelace/home.json": {"views": [{"cards": [card]}]}})
    assert [finding.message for finding in findings(tmp_path)] == ["light.hal does not exist"]


def test_a_removed_platform_is_one_finding(tmp_path, warm):
    text = """
    sensor:
      - platform: template
        sensors:
          first: {value_template: "{{ 1 }}"}
          second: {value_template: "{{ 2 }}"}
    template:
      - sensor: {name: Third, state: "{{ 3 }}"}
    """
    report = warm.check(write(tmp_path, {"configuration.yaml": text}))
    assert seen(report) == [("removed-option", "error", 3)]


def test_a_fault_in_a_macro_file_is_not_found_again_at_each_import(tmp_path, warm):
    use = "{{% from '{}.jinja' import m %}}{{{{ m() }}}}".format
    files = {
        "configuration.yaml": {
            "template": {"sensor": [{"name": n, "state": use(n)} for n in "ab"]}
        },
        "custom_templates/a.jinja": "\n{% macro m() %}{{ 1 | rond }}{% endmacro %}",
        "custom_templates/b.jinja": "\n{% macro m() %}{{ 1 + }}{% endmacro %}",
    }
    assert places(warm.check(write(tmp_path, files)).findings) == [
        ("unknown-template-name", "custom_templates/a.jinja", 2),
        ("macro-import", "custom_templates/b.jinja", 2),
    ]


def test_an_integration_that_another_depends_on_keeps_its_actions(tmp_path, warm):
    text = script(
        "{action: ai_task.generate_data, data: "
        "{task_name: a, instructions: b}, response_variable: r}",
        "{action: conversation.process, data: {text: hello}}",
    )
    assert warm.check(write(tmp_path, {"configuration.yaml": text}), tiers=[1]).findings == []


def test_a_misspelt_heading_is_one_finding_however_much_was_under_it(tmp_path, warm):
    path = (
        small_home(tmp_path, {"packages/a.yaml": script("action: script.gone")})
        / "configuration.yaml"
    )
    path.write_text(
        path.read_text().replace("script:", "scripts:").replace("template:", "tempalte:")
    )
    (tmp_path / "hassay.toml").unlink()  # which requires some of those entities
    assert {finding.message for finding in warm.check(tmp_path).findings} == {
        "there is no integration called tempalte",
        "there is no integration called scripts",
        "the action script.gone does not exist",
    }
    assert any("correct `scripts`" in finding.hint for finding in findings(tmp_path))


def test_a_field_that_spook_adds_is_no_error_at_start_up(tmp_path, warm):
    text = """
    input_number: {cups: {min: 0, max: 9}}
    automation:
      - id: a
        alias: A
        triggers: {trigger: homeassistant, event: start}
        actions: {action: input_number.increment, entity_id: input_number.cups, data: {amount: 2}}
    """
    assert warm.check(write(tmp_path, {"configuration.yaml": text, **SPOOK})).findings == []


def test_a_missing_id_hides_no_fault_of_its_automation(tmp_path, warm):
    text = "automation:\n  - {alias: A, actions: []}\n"
    report = warm.check(write(tmp_path, {"configuration.yaml": text}))
    assert [finding.rule for finding in report.findings] == ["invalid-config", "missing-id"]
