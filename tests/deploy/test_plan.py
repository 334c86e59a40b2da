"""What is sent, what it takes to activate, and what counts as an edit, against a local folder."""

from contextlib import contextmanager

import pytest

from hassay.deploy.configuration_part import ConfigurationPart
from hassay.deploy.payload import Payload
from hassay.deploy.session import open_session
from hassay.deploy.staging import staged
from hassay.errors import CannotRun
from site_under_test import AUTOMATIONS, CONFIGURATION, FILES, commit, contents
from support import LATEST, hassay, write

RELOADABLE = "automation script input_boolean template rest shell_command"
SNAPSHOT = {
    "format": 1,
    "states": [{"entity_id": "sun.sun", "state": "above_horizon"}],
    "services": {
        **{domain: {"reload": {}} for domain in RELOADABLE.split()},
        "frontend": {"reload_themes": {}},
        "homeassistant": {"reload_core_config": {}, "reload_custom_templates": {}},
    },
}
SETTINGS = f'ha_version = "{LATEST}"\n[deploy]\nfolder = "../live"\n'


@pytest.fixture
def repository(tmp_path):
    write(tmp_path / "live", FILES)
    files = {**FILES, "hassay.toml": SETTINGS, "tests/fixtures/snapshot.json": SNAPSHOT}
    commit(tmp_path / "repository", files)
    return tmp_path / "repository"


@contextmanager
def planned(repository):
    with (
        open_session(repository, print) as session,
        staged(session.repository, session.settings) as stage,
    ):
        payload = Payload(stage.project)
        yield payload, ConfigurationPart(session, stage, payload, may_write=True, wait=0)


def edits(repository):
    with planned(repository) as (_, part):
        return [edit.name for edit in part.edits]


def test_what_is_sent(repository):
    sent = {
        "configuration.yaml": CONFIGURATION
        + "shell_command:\n  a: bash '/config/bin/my job.sh' bin/data.csv /config/secrets.yaml\n",
        "bin/my job.sh": "",
        "bin/data.csv": "",
        "custom_components/mine/__init__.py": "",
        "custom_templates/a.jinja": "",
        "extra/x.txt": "",
        "www/plan one.png": b"\0",
    }
    unsent = dict.fromkeys(
        """README.md bin/other.sh secrets.yaml packages/secrets.yaml extra/secrets.yaml extra/a.db
        extra/.storage/x .storage/auth tests/fixtures/ci_secrets.yaml tests/a.test.yaml
        extra/skip.txt www/other.png""".split(),  # noqa: SIM905
        "",
    )
    card = {"type": "picture", "image": "/local/plan%20one.png?v=2"}
    unsent["lovelace/home.json"] = {"views": [{"cards": [card]}]}
    unsent["hassay.toml"] = SETTINGS + 'include = ["extra"]\nexclude = ["**/skip.txt"]\n'
    commit(repository, sent | unsent)
    write(repository, {"packages/draft.yaml": "input_boolean: {draft: }"})
    with planned(repository) as (payload, part):
        assert payload.files.keys() == FILES.keys() | sent.keys()
        assert "  not sent, since git does not track it: packages/draft.yaml" in part.describe()


def test_a_configuration_that_loads_a_test_file_is_refused(repository):
    commit(repository, {"tests/x.yaml": "", "packages/x.yaml": "group: !include ../tests/x.yaml"})
    with pytest.raises(CannotRun, match=r"tests/x\.yaml: the configuration loads it"):
        edits(repository)


@pytest.mark.parametrize(
    ("files", "activation"),
    [
        ({"automations.yaml": "# A comment\n" + AUTOMATIONS}, "no reload"),
        ({"packages/fan.yaml": "input_boolean: {fan: {name: Fan}}"}, "input_boolean.reload"),
        ({"packages/a.yaml": "sensor: [{platform: rest, resource: x}]"}, "rest.reload"),
        ({"packages/a.yaml": "sensor: [{platform: snmp}]"}, "restart, for snmp"),
        ({"packages/a.yaml": "recorder: {purge_keep_days: 3}"}, "restart, for recorder"),
        ({"packages/a.yaml": "frontend: {themes: {a: {}}}"}, "frontend.reload_themes"),
        (
            {"packages/a.yaml": "homeassistant: {customize: {a.b: {}}}"},
            "homeassistant.reload_core_config",
        ),
        (
            {"configuration.yaml": CONFIGURATION.replace("London", "Paris")},
            "restart, for homeassistant: time_zone",
        ),
        ({"custom_components/mine/a.py": ""}, "restart, for custom_components/mine"),
        (
            {"custom_templates/a.jinja": "", "automations.yaml": "[]", "scripts.yaml": "{}"},
            "homeassistant.reload_custom_templates, script.reload, automation.reload",
        ),
    ],
)
def test_activation(repository, files, activation):
    commit(repository, files)
    with planned(repository) as (_, part):
        assert list(part.describe())[-1] == f"  then {activation}"


def test_on_a_first_deploy_only_what_the_repository_never_held_is_an_edit(repository, tmp_path):
    commit(
        repository, {"automations.yaml": "[]", "scripts.yaml": "{}", ".gitignore": "private.yaml"}
    )
    write(tmp_path / "live", {"automations.yaml": AUTOMATIONS.replace("\n", "\r\n").encode()})
    write(
        tmp_path / "live", {"packages/private.yaml": "", "www/a.yaml": "", "packages/fan.yaml": ""}
    )
    assert edits(repository) == []
    write(
        tmp_path / "live", {"scripts.yaml": "mine: {sequence: []}", "packages/new.yaml": "group:"}
    )
    assert edits(repository) == ["packages/new.yaml", "scripts.yaml"]


def test_after_a_deploy_a_return_to_older_content_or_a_deletion_is_an_edit(repository, tmp_path):
    commit(repository, {"automations.yaml": "[]"})
    write(tmp_path / "live", {"automations.yaml": "[]"})
    with planned(repository) as (_, part):
        part.apply()
    write(tmp_path / "live", {"automations.yaml": AUTOMATIONS})
    (tmp_path / "live/packages/fan.yaml").unlink()
    assert edits(repository) == ["automations.yaml", "packages/fan.yaml"]

    commit(repository, {"automations.yaml": AUTOMATIONS, "packages/fan.yaml": None})
    commit(repository, {"automations.yaml": AUTOMATIONS.replace("Welcome", "Hello")})
    assert edits(repository) == []


def test_a_pull_loses_no_uncommitted_work(repository, tmp_path):
    write(tmp_path / "live", {"scripts.yaml": "live: {sequence: []}"})
    write(repository, {"scripts.yaml": "draft: {sequence: []}"})
    run = hassay("deploy", repository, "--pull")
    assert run.status == 1 and "not committed" in run.out
    assert (repository / "scripts.yaml").read_text() == "draft: {sequence: []}"


def test_a_skipped_tier_is_refused(repository, tmp_path):
    commit(repository, {"hassay.toml": SETTINGS.partition("\n")[2], "automations.yaml": "[]"})
    before = contents(tmp_path / "live")
    run = hassay("deploy", repository, "--repair")
    assert run.status == 1 and "Tier 1, 4 did not run" in run.out, run.out + run.err
    assert contents(tmp_path / "live") == before


def test_a_local_deploy_of_a_subfolder(tmp_path):
    settings = SETTINGS + 'restart_command = "touch ../restarted"\n[paths]\nconfig = "ha"\n'
    live = write(tmp_path / "live", {"configuration.yaml": "", ".HA_VERSION": LATEST, "notes": "x"})
    files = {f"ha/{name}": text for name, text in FILES.items()}
    commit(
        tmp_path / "r", {**files, "hassay.toml": settings, "tests/fixtures/entities.txt": "sun.sun"}
    )
    run = hassay("deploy", tmp_path / "r", "--repair")
    assert run.status == 0, run.out + run.err
    assert contents(live) == contents(tmp_path / "r/ha") | {"notes": b"x"}
    assert (tmp_path / "restarted").exists()


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ({"README.md": "", "tests/a.test.yaml": ""}, ""),
        ({"packages/fan.yaml": None}, "ha"),
        ({"lovelace/a.json": {"views": [{}]}}, "lovelace"),
        ({"grafana/a.json": {"uid": "b"}, "scripts.yaml": "{}"}, "ha grafana"),
    ],
)
def test_changed_since(repository, files, parts):
    settings = SETTINGS + '[deploy.grafana]\nfolder = "../grafana"\n'
    start = commit(
        repository, {"hassay.toml": settings, "lovelace/a.json": {}, "grafana/a.json": {}}
    )
    commit(repository, files)
    lines = hassay("deploy", repository, "--changed-since", start).out.split()
    assert lines == [f"{p}={str(p in parts).lower()}" for p in ("ha", "lovelace", "grafana")]
