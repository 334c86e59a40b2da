"""Neither what is kept on disk nor a warm engine changes a verdict, whatever is edited."""

import base64
import json
import shutil
from contextlib import nullcontext

from hassay.client.engines import Engines
from hassay.project.project import Project
from hassay.workspace import Workspace
from support import small_home

SECRET = "{{ 'open sesame' }}"
FILES = {
    "custom_templates/rates.jinja": "{% macro rate() %}{{ 2 + 2 }}{% endmacro %}\n",
    "packages/extra.yaml": """
        template:
          - sensor:
              - name: Rate
                state: "{% from 'rates.jinja' import rate %}{{ rate() }}"
              - name: Epoch  # Jinja works this one out as it compiles
                state: "{{ 0 | timestamp_custom('%H') }}"
              - name: Phrase
                state: !secret phrase
        automation:
          - id: newer
            alias: Newer
            triggers: {trigger: event, event_type: x}
            conditions: "{{ timedelta_string(timedelta(hours=1)) == 'x' }}"
            actions: []
        """,
    "tests/a.test.yaml": """
        tests:
          - name: rate
            steps: [expect: {sensor.rate: "4"}]
          - name: epoch
            steps: [expect: {sensor.epoch: "01"}]
        """,
}
# Each edit stays in place, and brings one more rule or failing test, or takes one away.
EDITS = [
    ("scripts.yaml", "sequence:", "sequense:", "+invalid-config"),
    ("custom_templates/rates.jinja", "2 + 2", "2 + 3", "+rate"),
    ("configuration.yaml", "Europe/London", "Asia/Tokyo", "+epoch"),
    ("tests/fixtures/snapshot.json", "light.porch", "light.stoop", "+unknown-entity"),
    ("hassay.toml", "[entities]", '[rules]\nunknown-entity = "off"\n[entities]', "-unknown-entity"),
    ("hassay.toml", "2026.12.2", "2026.6.1", "+unknown-template-name"),
]


def verdict(folder, engines=None):
    project = Project(folder)
    if engines:
        engines.switch_to(project)
    workspace = Workspace.of(project, engines)
    with nullcontext() if engines else workspace:
        report = workspace.test(jobs=1)
    return report.findings, report.tests, report.skipped


def faults(findings, tests, skipped):
    return {f.rule for f in findings} | {test.name for test in tests if test.outcome == "failed"}


def test_each_kind_of_edit_gives_what_a_first_run_gives(tmp_path):
    home = small_home(tmp_path / "home", FILES)
    with (home / "tests/fixtures/ci_secrets.yaml").open("a") as secrets:
        secrets.write(f"phrase: {json.dumps(SECRET)}\n")
    verdict(home)
    # What is kept is kept for one folder, so a copy starts with nothing.
    with Engines(Project(home)) as from_disk:
        before = faults(*verdict(home, from_disk))
        assert before == set()
        for number, (name, old, new, change) in enumerate(EDITS):
            (home / name).write_text((home / name).read_text().replace(old, new))
            first_run = verdict(shutil.copytree(home, tmp_path / str(number)))
            assert verdict(home, from_disk) == first_run
            now = faults(*first_run)
            assert change[1:] in (now - before if change[0] == "+" else before - now)
            before = now
    assert verdict(home) == first_run


def test_templates_are_kept_but_no_secret_is_and_a_damaged_file_is_passed_over(tmp_path):
    home = small_home(tmp_path, FILES)
    (home / "tests/fixtures/ci_secrets.yaml").write_text(
        f"latitude: 51\nphrase: {json.dumps(SECRET)}"
    )
    first = verdict(home)
    kept = Engines(Project(home)).remembered
    code = b"".join(
        base64.b64decode(result)
        for results in kept.read().values()
        for result in results.values()
        if isinstance(result, str)
    )
    assert b"sensor.tou_period" in code
    assert b"sesame" not in code
    kept.path.write_text(kept.path.read_text()[:1000])
    assert verdict(home) == first
