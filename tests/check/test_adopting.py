"""Baselines, severities, ignore comments, rules of one's own, and working without a snapshot."""

import json

import pytest

from hassay.base.errors import CannotRun
from hassay.check.run import check
from hassay.project.project import Project
from hassay.rules.pages import reference
from hassay.rules.registry import built_in_rules
from support import ROOT, STATIC, findings, hassay, places, small_home, write


def scene(*entities):
    return {
        "scenes.yaml": "- id: night\n  name: Night\n  entities:\n"
        + "".join(f"    {e}\n" for e in entities)
    }


def test_a_baseline_accepts_todays_findings_wherever_they_move(tmp_path):
    small_home(tmp_path, scene("light.old: 'on'"))
    assert hassay("check", tmp_path, "--tier", "0,2,3", "--update-baseline").status == 0
    write(tmp_path, scene("light.new: 'on'", "light.old: 'on'"))
    report = check(Project(tmp_path), STATIC)
    assert [finding.message for finding in report.findings] == ["light.new does not exist"]
    assert "Accepted by the baseline: 1 finding" in report.summary
    write(tmp_path, scene("light.hall: 'on'"))
    assert "No longer found: 1 finding" in check(Project(tmp_path), STATIC).summary[-1]


def test_a_baseline_entry_excuses_one_finding_and_outlives_a_run_of_other_tiers(tmp_path):
    small_home(tmp_path, {"packages/g.yaml": "group:\n  a: [light.old]\n"})
    check(Project(tmp_path), STATIC, update_baseline=True)
    check(Project(tmp_path), [0], update_baseline=True)
    write(tmp_path, {"packages/g.yaml": "group:\n  a: [light.old]\n  b: [light.old]\n"})
    assert places(findings(tmp_path)) == [("unknown-entity", "packages/g.yaml", 3)]


def test_a_baseline_of_format_1_opens(tmp_path):
    entry = {"rule": "unknown-entity", "tier": 3, "file": "scenes.yaml", "line": 4}
    baseline = {"format": 1, "findings": [{**entry, "message": "light.old does not exist"}]}
    small_home(tmp_path, {**scene("light.old: 'on'"), "tests/fixtures/baseline.json": baseline})
    assert findings(tmp_path) == []


@pytest.mark.parametrize(
    ("lines", "is_ignored"),
    [
        (["light.old: 'on'  # hassay: ignore"], True),
        (["light.old: 'on'  # hassay: ignore[missing-id, unknown-entity] sold"], True),
        (["# hassay: ignore[unknown-entity]", "light.old: 'on'"], True),
        (["light.old: 'on'  # hassay: ignore[missing-id]"], False),
        (["light.hall: 'on'  # hassay: ignore", "light.old: 'on'"], False),
    ],
)
def test_an_ignore_comment(tmp_path, lines, is_ignored):
    assert bool(findings(small_home(tmp_path, scene(*lines)))) != is_ignored


@pytest.mark.parametrize(
    ("setting", "plain", "strict"), [("warning", 0, 1), ("note", 0, 0), ("off", 0, 0)]
)
def test_a_rules_severity_and_strict(tmp_path, setting, plain, strict):
    settings = {"hassay.toml": f'[rules]\nunknown-entity = "{setting}"'}
    report = check(Project(small_home(tmp_path, scene("light.old: 'on'") | settings)), STATIC)
    assert report.exit_status == plain
    report.strict = True
    assert report.exit_status == strict


def test_turning_a_static_rule_off_does_not_hide_home_assistants_own_verdict(tmp_path, warm):
    small_home(tmp_path, {"hassay.toml": '[rules]\nbare-boolean = "off"'})
    automations = tmp_path / "automations.yaml"
    automations.write_text(automations.read_text().replace('to: "on"', "to: on"))
    assert places(warm.check(tmp_path).findings) == [("invalid-config", "automations.yaml", 6)]


OWN_RULE = '''
from hassay.rules import Problem, rule


@rule("no-unlock", tier=2)
def no_unlock(project):
    """Nothing may unlock a door."""
    for reference in project.references.of("action"):
        if reference.name == "lock.unlock":
            yield Problem(reference.node, "this unlocks a door", "ask a person to")
'''


def test_a_rule_of_ones_own(tmp_path):
    package = "script:\n  open:\n    sequence: {action: lock.unlock}\n"
    files = {
        "rules.py": OWN_RULE,
        "packages/a.yaml": package,
        "hassay.toml": 'rule_files = ["rules.py"]',
    }
    assert places(findings(small_home(tmp_path, files))) == [("no-unlock", "packages/a.yaml", 3)]
    assert "Nothing may unlock a door." in hassay("explain", "no-unlock", cwd=tmp_path).out
    write(tmp_path, {"rules.py": OWN_RULE.replace("reference.name", "reference.nmae")})
    with pytest.raises(CannotRun, match=r"rules.py:9: AttributeError"):
        findings(tmp_path)


def test_every_rule_has_a_page_and_the_reference_is_current():
    assert all("\n\n" in rule.page for rule in built_in_rules().values())
    assert (ROOT / "docs/rules.md").read_text() == reference(), "run make docs"
    assert hassay("explain", "unknown-entity").out.startswith("## unknown-entity\n\nTier 3")
    unknown = hassay("explain", "unknown-entiy")
    assert unknown.status == 2
    assert "did you mean unknown-entity?" in unknown.err


USES = """
input_boolean: {guest_mode: }
script:
  s:
    sequence:
      - action: script.gone
      - {action: light.turn_on, entity_id: light.anything}
      - {action: input_boolean.turn_on, entity_id: [input_boolean.guest_mdoe, input_boolean.from_ui]}
      - {action: light.turn_on, target: {area_id: attic}}
"""  # noqa: E501


def test_with_no_snapshot_only_what_is_provable_is_reported(tmp_path):
    report = check(Project(write(tmp_path, {"configuration.yaml": USES})))
    assert [(f.line, f.severity) for f in report.findings] == [(6, "error"), (8, "warning")]
    skipped = {skip.what for skip in report.skipped}
    assert skipped == {"tier 1", "tier 3", "tier 4", "1 area", "2 action names"}


def test_a_list_of_entities_is_enough_for_the_entity_check(tmp_path):
    listed = "light.anything\ninput_boolean.from_ui\nscript.gone\n"
    write(tmp_path, {"configuration.yaml": USES, "tests/fixtures/entities.txt": listed})
    assert [(f.line, f.severity) for f in findings(tmp_path)] == [(6, "error"), (8, "error")]


def test_the_allowlist_is_in_the_summary(tmp_path):
    files = scene("light.shed: 'on'") | {"tests/fixtures/entities_allow.txt": "light.shed # soon"}
    assert "Allowlisted: light.shed" in check(Project(small_home(tmp_path, files)), STATIC).summary


def test_a_users_yamllint_is_honoured_and_never_blocks(tmp_path):
    settings = "rules:\n  line-length: {max: 30, level: error}\nignore: [automations.yaml]\n"
    report = check(Project(small_home(tmp_path, {".yamllint": settings})), STATIC)
    report.strict = True
    assert report.exit_status == 0
    files = {finding.file for finding in report.findings}
    assert "configuration.yaml" in files
    assert "automations.yaml" not in files


def test_yamllints_own_comments_are_honoured(tmp_path):
    text = "input_boolean: {}  \n"
    files = {
        "packages/a.yaml": text,
        "packages/b.yaml": f"# yamllint disable-file\n{text}",
        "packages/c.yaml": f"# yamllint disable-line\n{text}",
    }
    assert places(findings(small_home(tmp_path, files))) == [("yaml-style", "packages/a.yaml", 1)]


def test_static_tiers_build_no_environment_and_the_cache_changes_no_verdict(tmp_path):
    home, cache = small_home(tmp_path / "home"), {"HASSAY_CACHE": str(tmp_path / "cache")}

    def messages():
        run = hassay("check", home, "--tier", "0,2,3", "--format", "json", env=cache)
        return [finding["message"] for finding in run.json["findings"]]

    assert messages() == []
    snapshot = json.loads(
        (home / "tests/fixtures/snapshot.json")
        .read_text()
        .replace("sensor.house_power", "sensor.x")
    )
    write(home, {"tests/fixtures/snapshot.json": snapshot})
    assert messages() == ["sensor.house_power does not exist"] * 2
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["results"]


def test_a_baseline_never_accepts_a_file_that_does_not_load(tmp_path):
    small_home(tmp_path, {"automations.yaml": "- id: a\n\talias: A\n"})
    assert check(Project(tmp_path), STATIC, update_baseline=True).exit_status == 1
    assert places(findings(tmp_path)) == [("yaml-syntax", "automations.yaml", 2)]


def test_a_macro_file_that_only_the_live_host_may_have_is_one_warning(tmp_path, warm):
    sensor = {"name": "Age", "state": "{% from 'easy_time.jinja' import age %}{{ age() }}"}
    report = warm.check(small_home(tmp_path, {"packages/a.yaml": {"template": {"sensor": sensor}}}))
    assert [(f.rule, f.severity) for f in report.findings] == [("macro-import", "warning")]
