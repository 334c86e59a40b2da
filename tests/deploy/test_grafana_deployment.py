"""Grafana's part of a deploy, to a local folder that a stand-in provisions from."""

import json
from contextlib import contextmanager

import pytest

from fake_grafana import TOKEN, Grafana, dashboard
from hassay.base.errors import CannotRun
from hassay.deploy import run
from hassay.deploy.grafana.deployment import GrafanaDeployment, grafana_files
from hassay.deploy.session import Stopped, open_session
from site_under_test import commit, contents, staged_in
from support import write

V2 = {"title": "New", "elements": {}, "layout": {}}
RESOURCE = {"apiVersion": "dashboard.grafana.app/v2", "metadata": {"name": "new"}, "spec": V2}


@pytest.fixture
def grafana(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAFANA_TOKEN", TOKEN)
    with Grafana(tmp_path / "provisioned") as server:
        yield server


@pytest.fixture
def repository(tmp_path, grafana):
    write(tmp_path / "live", {"configuration.yaml": "sun:"})
    settings = f"""[deploy]
        folder = "../live"
        grafana = {{folder = "../provisioned", url = "{grafana.url}", wait = 0}}"""
    files = {"configuration.yaml": "sun:", "hassay.toml": settings}
    commit(tmp_path / "repository", {**files, "grafana/energy.json": dashboard()})
    return tmp_path / "repository"


@contextmanager
def planned(repository):
    with staged_in(repository) as (session, stage):
        yield GrafanaDeployment(session, stage, grafana_files(stage.project), may_write=True)


def edits(repository):
    with planned(repository) as part:
        return [line for edit in part.edits for line in edit.describe()]


def pull(repository):
    with open_session(repository) as session:
        run.pull(session, ["grafana"])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ({"dashboard": dashboard(), "meta": {}}, "must be at the top"),
        (V2, "must be exported as a resource"),
        ({"uid": "other", "panels": []}, "no title"),
        (dashboard(title="A copy"), "grafana/energy.json has the same uid"),
    ],
)
def test_a_file_that_grafana_would_pass_over_is_refused(repository, content, problem):
    commit(repository, {"grafana/other.json": content})
    with pytest.raises(CannotRun, match=rf"grafana/other\.json: .*{problem}"):
        edits(repository)


def test_a_resource_is_deployed(repository, grafana):
    commit(repository, {"grafana/new.json": RESOURCE})
    with planned(repository) as part:
        part.apply()
    assert contents(grafana.folder) == contents(repository / "grafana")


def test_an_edit_saved_in_grafana_stops_a_deploy_until_it_is_taken_in(repository, grafana):
    commit(repository, {"grafana/energy.json": dashboard(title="Second")})
    grafana.saved = [dashboard()]  # what the repository began with
    assert edits(repository) == []

    grafana.saved = [dashboard(title="From the editor")]
    assert '  +  "title": "From the editor",' in edits(repository)
    pull(repository)
    assert json.loads((repository / "grafana/energy.json").read_text()) == grafana.saved[0]
    assert edits(repository) == []


def test_files_that_grafana_does_not_take_up_are_taken_back(repository, grafana):
    write(grafana.folder, {"energy.json": dashboard()})
    before, grafana.saved = contents(grafana.folder), [dashboard()]
    commit(repository, {"grafana/energy.json": dashboard(title="Second")})
    with pytest.raises(Stopped, match="previous files are back"), planned(repository) as part:
        part.apply()
    assert contents(grafana.folder) == before


def test_asking_for_grafana_with_no_dashboard_is_an_error(repository):
    commit(repository, {"grafana/energy.json": None})
    with pytest.raises(CannotRun, match=r"no file matches paths\.grafana"):
        pull(repository)


def with_panel(board, **settings):
    return {**board, "panels": [{**board["panels"][0], **settings}]}


@pytest.mark.parametrize("schema", [39, 42])
@pytest.mark.parametrize(
    "saved",
    [
        with_panel(dashboard(), fieldConfig={"defaults": {"unit": "kwatt"}}),
        with_panel(dashboard(), type="gauge"),
        {**dashboard(), "editable": False},
    ],
)
def test_any_setting_saved_in_the_editor_is_an_edit(repository, grafana, saved, schema):
    grafana.saved = [{**saved, "schemaVersion": schema}]
    assert "grafana/energy.json has content on the target" in edits(repository)[0]


def test_what_the_editor_cannot_have_saved_is_no_edit(repository, grafana):
    grafana.saved = [{**dashboard(), "schemaVersion": 42, "editable": True}]
    grafana.meta = {"provisioned": True}
    assert edits(repository) == []


def test_an_editors_change_is_merged_and_is_not_lost_with_its_file(repository, grafana):
    with planned(repository) as part:
        part.apply()
    grafana.saved = [with_panel(dashboard(), type="gauge")]
    commit(repository, {"grafana/other.json": {**dashboard(), "uid": "other"}})
    with planned(repository) as part:  # a deploy of another file leaves it alone
        assert part.edits == []
        part.apply()
    commit(repository, {"grafana/energy.json": None})
    assert '  +      "type": "gauge",' in edits(repository)

    commit(repository, {"grafana/energy.json": dashboard(title="Second")})
    pull(repository)
    merged = json.loads((repository / "grafana/energy.json").read_text())
    assert merged == with_panel(dashboard(title="Second"), type="gauge")
    assert edits(repository) == []


@pytest.mark.parametrize("schema", [39, 42])
def test_a_v1_resource_is_recognised_as_grafana_stores_it(repository, grafana, schema):
    def resource(unit, schema, author="access-policy:service"):
        place = {"x": 0, "w": 12, "h": 8}
        low = {"gridPos": {**place, "y": 8}, "fieldConfig": {"defaults": {"unit": unit}}}
        blank = {"fieldConfig": {"defaults": {}, "overrides": []}, "targets": [{"refId": "A"}]}
        spec = {**with_panel(dashboard(), **low), "uid": "new", "schemaVersion": schema}
        spec["panels"].append({"id": 2, "type": "text", "gridPos": {**place, "y": 0}, **blank})
        metadata = {"name": "new", "annotations": {"grafana.app/updatedBy": author}}
        return {"apiVersion": "dashboard.grafana.app/v1", "metadata": metadata, "spec": spec}

    commit(repository, {"grafana/new.json": resource("watt", schema)})
    grafana.saved = [resource("watt", 42)]
    with planned(repository) as part:
        assert part.edits == []
        part.apply()
    commit(repository, {"grafana/new.json": resource("kwatt", schema)})
    with pytest.raises(Stopped, match="previous files are back"), planned(repository) as part:
        assert part.edits == []
        part.apply()  # it goes on serving watts
    grafana.saved = [resource("watt", 42, "user:abc")]
    grafana.saved[0]["spec"]["refresh"] = "5s"
    assert any('"refresh": "5s"' in line for line in edits(repository))
