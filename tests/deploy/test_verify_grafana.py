import copy
import shutil

import pytest

from fake_grafana import TOKEN, Grafana, dashboard
from hassay.base.errors import CannotRun
from hassay.deploy.grafana.checks import verify
from hassay.live.grafana import LiveGrafana
from hassay.project.project import Project
from support import SHARED, hassay, needs_shared, write


@pytest.fixture
def grafana(tmp_path):
    write(tmp_path, {"configuration.yaml": "sun:", "grafana/energy.json": dashboard()})
    with Grafana(write(tmp_path / "served", {"energy.json": dashboard()})) as server:
        yield server


def faults(folder, grafana, token=TOKEN):
    report = verify(Project(folder), LiveGrafana(grafana.url, token), query=True)
    return "\n".join(test.message for test in report.tests if test.outcome == "failed")


def test_the_command(tmp_path, grafana):
    options = ("verify-grafana", tmp_path, "--url", grafana.url, "--query", "--format", "json")
    run = hassay(*options, env={"GRAFANA_TOKEN": TOKEN})
    assert [test["outcome"] for test in run.json["tests"]] == ["passed"] * 3
    run = hassay(*options, env={"GRAFANA_TOKEN": ""})
    assert (run.status, run.json["skipped"][0]["why"]) == (0, "GRAFANA_TOKEN is not set")
    run = hassay(*options, env={"GRAFANA_TOKEN": "glsa_wrong"})
    assert run.status == 2 and "did not accept" in run.err and "glsa_wrong" not in run.out + run.err


def test_a_missing_or_stale_dashboard(tmp_path, grafana):
    write(grafana.folder, {"energy.json": dashboard(query="SELECT 1")})
    assert "differs at panels[0].targets[0].query" in faults(tmp_path, grafana)
    (grafana.folder / "energy.json").unlink()
    assert "no such dashboard" in faults(tmp_path, grafana)


def test_a_dashboard_with_no_uid_still_has_its_datasources_checked(tmp_path, grafana):
    write(tmp_path, {"grafana/energy.json": {**dashboard("influxx"), "uid": None}})
    report = verify(Project(tmp_path), LiveGrafana(grafana.url, TOKEN), query=False)
    assert [(t.name, t.outcome) for t in report.tests] == [
        ("Energy has real datasources", "failed")
    ]
    assert [skip.why for skip in report.skipped] == ["it has no uid to ask for"]


def test_a_migrated_dashboard_is_judged_by_its_queries(tmp_path, grafana):
    migrated = {**dashboard(), "schemaVersion": 42}
    migrated["panels"][0]["type"] = "gauge"
    write(grafana.folder, {"energy.json": migrated})
    assert faults(tmp_path, grafana) == ""
    write(grafana.folder, {"energy.json": {**dashboard(query="SELECT 1"), "schemaVersion": 42}})
    assert "another version" in faults(tmp_path, grafana)


@pytest.mark.parametrize(
    ("datasource", "fault"),
    [
        ("InfluxDB", ""),
        ("-- Grafana --", ""),
        ("${source}", ""),
        ("${logs}", "uses ${logs}"),
        ("${DS_INFLUXDB}", "uses ${DS_INFLUXDB}"),
        ("influxx", "did you mean influx?"),
        (None, "the default datasource"),
    ],
)
def test_datasources(tmp_path, grafana, datasource, fault):
    kinds = {"source": "influxdb", "logs": "loki"}
    variables = [
        {"name": name, "type": "datasource", "query": kind} for name, kind in kinds.items()
    ]
    board = {**dashboard(datasource), "templating": {"list": variables}}
    write(tmp_path, {"grafana/energy.json": board, "served/energy.json": board})
    found = faults(tmp_path, grafana)
    assert fault in found and bool(found) == bool(fault)


def test_the_sample_query(tmp_path, grafana):
    variable = {"name": "room", "type": "custom", "current": {"value": 'the "den"'}}
    board = {
        **dashboard(query="WHERE a = '$room' AND $timeFilter"),
        "templating": {"list": [variable]},
    }
    write(tmp_path, {"grafana/energy.json": board, "served/energy.json": copy.deepcopy(board)})
    assert faults(tmp_path, grafana) == ""
    assert grafana.queries[0]["query"] == "WHERE a = 'the \"den\"' AND $timeFilter"
    grafana.result = {"frames": [{"data": {"values": [[1, 2], [None, None]]}}]}
    assert "no rows" in faults(tmp_path, grafana)
    grafana.result = {"error": "database not found"}
    assert "database not found" in faults(tmp_path, grafana)


def test_a_redirect_is_not_followed(tmp_path, grafana):
    grafana.redirect = f"{grafana.url}/api/hassio_ingress/token/"
    with pytest.raises(CannotRun, match=r"redirects to another path;.*add-on's published port"):
        faults(tmp_path, grafana)


@needs_shared
def test_public_dashboards_are_current_when_served_as_they_are(tmp_path, grafana):
    for folder in (tmp_path / "grafana", grafana.folder):
        shutil.copytree(
            SHARED / "grafana", folder, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
    report = verify(Project(tmp_path), LiveGrafana(grafana.url, TOKEN), query=True)
    assert [t.outcome for t in report.tests if "is current" in t.name] == ["passed"] * 5
