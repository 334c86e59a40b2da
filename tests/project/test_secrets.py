import pytest

from command_tree import formats_of
from hassay.cli.check import check
from hassay.report.formats import render
from support import findings, hassay, places, small_home, write

PLANTED = {
    "number": "hunter2-planted",
    "entity": "light.Planted_Secret",
    "template": "{{ 'planted' | planted_filter }} it's\\nplanted too",
    "port": 'planted "quoted"',
}
USES = """
input_number:
  level: {min: !secret number, max: 5}
influxdb:
  password: planted-inline
  precision: !secret port
script:
  s:
    sequence:
      - action: light.turn_on
        entity_id: !secret entity
        data: {brightness: !secret number}
      - delay: !secret template
"""


def test_no_secret_reaches_any_format(tmp_path, warm):
    secrets = {"latitude": 51.5, **PLANTED}
    small_home(tmp_path, {"secrets.yaml": secrets, "packages/uses.yaml": USES})
    (tmp_path / "tests/fixtures/ci_secrets.yaml").unlink()
    report = warm.check(tmp_path)
    assert len(report.findings) >= 5
    for name in formats_of(check):
        assert "planted" not in render(report, name).lower()


@pytest.mark.parametrize("line", ["a: *planted", "a: !planted x", "a: planted: b", "planted"])
def test_a_broken_secrets_file_is_not_quoted(tmp_path, line):
    run = hassay("check", small_home(tmp_path, {"secrets.yaml": line}), "--tier", "0")
    assert run.status == 1
    assert "secrets.yaml:1" in run.out
    assert "planted" not in run.out + run.err


def test_a_name_must_be_in_each_secrets_file_that_exists(tmp_path):
    configuration = "rest_command:\n  a: {url: !secret a}\n  b: {url: !secret b}\n"
    files = {"secrets.yaml": "a: x", "tests/fixtures/ci_secrets.yaml": "b: y"}
    found = findings(write(tmp_path, {"configuration.yaml": configuration, **files}))
    assert [(f.line, f.severity) for f in found] == [(2, "warning"), (3, "error")]


def test_the_nearest_secrets_file_wins(tmp_path):
    files = {
        "configuration.yaml": "group: !include sub/groups.yaml",
        "sub/groups.yaml": "g: [!secret lamp]",
        "sub/secrets.yaml": "lamp: light.near",
        "secrets.yaml": "lamp: light.far",
        "tests/fixtures/entities.txt": "light.far",
    }
    assert places(findings(write(tmp_path, files))) == [("unknown-entity", "sub/groups.yaml", 1)]


def test_made_up_secrets_take_the_type_that_each_schema_wants(tmp_path, warm):
    configuration = """
    homeassistant: {latitude: !secret a, longitude: !secret b, external_url: !secret c}
    input_number: {level: {min: 0, max: !secret d}}
    zone: [{name: Work, latitude: !secret e, longitude: !secret f, passive: !secret g}]
    automation:
      - id: a
        alias: A
        triggers:
          - {trigger: state, entity_id: !secret h}
          - {trigger: time, at: !secret i}
          - {trigger: numeric_state, entity_id: sensor.a, above: !secret j}
        actions: {delay: !secret k}
    """
    report = warm.check(write(tmp_path, {"configuration.yaml": configuration}))
    assert report.findings == []
    assert [skip.what for skip in report.skipped] == ["tier 3"]
