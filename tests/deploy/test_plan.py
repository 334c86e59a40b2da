"""What is sent, what it takes to activate, and what counts as an edit, against a local folder."""

import os
from contextlib import contextmanager

import pytest

from hassay.base.errors import CannotRun
from hassay.deploy.changed import changed_parts
from hassay.deploy.checkout.payload import Payload
from hassay.deploy.configuration.deployment import ConfigurationDeployment
from hassay.deploy.edits.edit import LiveEdit
from hassay.deploy.run import pull
from hassay.deploy.session import open_session
from site_under_test import AUTOMATIONS, CONFIGURATION, FILES, commit, contents, git, staged_in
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
    with staged_in(repository) as (session, stage):
        payload = Payload(stage.project)
        yield payload, ConfigurationDeployment(session, stage, payload, may_write=True, wait=0)


def edits(repository):
    with planned(repository) as (_, part):
        return [edit.name for edit in part.edits]


def adopt(repository, files):
    """The target has these files, and hassay has recorded them as deployed."""
    commit(repository, files)
    write(repository.parent / "live", files)
    with planned(repository) as (_, part):
        assert not part
        part.apply()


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
    drafts = ("custom_components/mine/new.py", "packages/draft.yaml")
    write(repository, dict.fromkeys((*drafts, "packages/notes.txt"), ""))
    with planned(repository) as (payload, part):
        assert payload.files.keys() == FILES.keys() | sent.keys()
        assert f"  not sent, since git does not track it: {', '.join(drafts)}" in part.describe()


def test_a_linked_folder_is_sent(repository):
    write(repository, {"vendor/mine/__init__.py": "", "custom_components/README": ""})
    (repository / "custom_components/mine").symlink_to("../vendor/mine")
    (repository / "vendor/mine/loop").symlink_to(".")
    start = commit(repository)
    with planned(repository) as (payload, _):
        assert [p for p in payload.files if "mine" in p] == ["custom_components/mine/__init__.py"]
    commit(repository, {"vendor/mine/__init__.py": "x = 1"})
    with open_session(repository) as session:
        assert changed_parts(session, [start])["ha"]


@pytest.mark.parametrize("how", ["submodule", "sparse"])
def test_what_a_checkout_lacks_is_not_taken_for_a_deletion(repository, how):
    adopt(repository, {"custom_components/mine/a.py": ""})
    if how == "sparse":
        git(repository, "sparse-checkout", "set", "packages", "tests")
    else:
        git(repository, "rm", "-r", "custom_components/mine")
        link = f"160000,{git(repository, 'rev-parse', 'HEAD')},custom_components/mine"
        git(repository, "update-index", "--add", "--cacheinfo", link)
        (repository / "custom_components/mine").mkdir(parents=True)
    with pytest.raises(CannotRun, match=r"custom_components/mine.*this checkout lacks it"):
        edits(repository)
    write(repository, {"hassay.toml": SETTINGS + 'exclude = ["custom_components/mine"]'})
    with planned(repository) as (_, part):
        assert not part


@pytest.mark.parametrize(
    "content", [b"version https://git-lfs.github.com/spec/v1\nsize 1\n", b"\0GITCRYPT\0abc"]
)
def test_a_placeholder_is_not_sent_for_a_file(repository, content):
    commit(repository, {"custom_components/mine/model.bin": content})
    with pytest.raises(CannotRun, match=r"model\.bin: this is (a Git LFS pointer|encrypted)"):
        edits(repository)


def test_a_file_that_git_has_begun_to_ignore_is_not_removed_unasked(repository):
    adopt(repository, {"packages/private.yaml": "group:", "packages/old.yaml": "group:"})
    git(repository, "rm", "--cached", "packages/private.yaml")
    commit(repository, {".gitignore": "private.yaml", "packages/old.yaml": None})
    assert edits(repository) == ["packages/private.yaml"]


def test_a_script_that_only_became_executable_is_deployed(repository, tmp_path):
    adopt(repository, {"python_scripts/job.sh": "#!/bin/sh\n"})
    (repository / "python_scripts/job.sh").chmod(0o755)
    with planned(repository) as (_, part):
        assert [*part.describe()][1:] == [
            "  make python_scripts/job.sh executable",
            "  then no reload",
        ]
        with part.target.swapped(part._plan.changes(), b"") as swap:
            swap.keep(is_activated=True)
    assert os.access(tmp_path / "live/python_scripts/job.sh", os.X_OK)


def test_a_secrets_file_may_include_one_in_the_folder_above(repository, tmp_path):
    commit(repository, {"packages/a.yaml": "group: {a: {name: !secret name}}"})
    files = {"packages/secrets.yaml": "<<: !include ../shared.yaml", "shared.yaml": "name: x"}
    write(tmp_path / "live", files)
    with staged_in(repository) as (session, stage):
        assert list(session.read_secrets(Payload(stage.project)).missing()) == []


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


def test_the_first_file_in_www_needs_a_restart(repository):
    settings = SETTINGS + 'include = ["www"]'
    commit(repository, {"hassay.toml": settings, "www/a.js": ""})
    with planned(repository) as (_, part):
        assert "then restart, for www" in list(part.describe())[-1]
    (repository.parent / "live/www").mkdir()
    with planned(repository) as (_, part):
        assert list(part.describe())[-1] == "  then no reload"


def test_a_changed_blueprint_cuts_short_the_automations_that_use_it(repository):
    path = "blueprints/automation/me/wait.yaml"
    blueprint = "blueprint: {name: Wait, domain: automation}\ntriggers: []\nactions: [delay: 1]"
    user = "- {id: waiter, alias: Waiter, use_blueprint: {path: me/wait.yaml}}\n"
    adopt(repository, {path: blueprint, "automations.yaml": AUTOMATIONS + user})
    commit(repository, {path: blueprint.replace("1", "2")})
    with planned(repository) as (_, part):
        assert part._activation.cuts_short("automation.waiter")
        assert not part._activation.cuts_short("automation.welcome")


def test_a_changed_custom_integration_must_load_again_and_a_removed_one_need_not(repository):
    manifests = {f"custom_components/{name}/manifest.json": "{}" for name in ("kept", "gone")}
    adopt(repository, manifests)
    changes = {"custom_components/kept/a.py": "", "custom_components/gone/manifest.json": None}
    commit(repository, changes)
    with planned(repository) as (_, part):
        assert part._activation.domains == {"kept"}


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


def test_a_pull_takes_in_a_binary_file(repository, tmp_path):
    name = "custom_components/mine/icon.png"
    adopt(repository, {name: b"\0old"})
    write(tmp_path / "live", {name: b"\0new"})
    with open_session(repository) as session:
        pull(session, ["ha"])
    assert (repository / name).read_bytes() == b"\0new"


@pytest.mark.parametrize(
    "line",
    [
        "webhook_id: -planted",
        "secret_access_key: planted",
        "X-Api-Key: planted",
        '{"private_key":"planted"}',
        "command: login eyJhbGc.planted.c2ln",
    ],
)
def test_a_credential_typed_on_the_live_side_is_not_shown(line):
    shown = "\n".join(LiveEdit("a.yaml", b"", line.encode(), None, False).describe())
    assert "***" in shown and "planted" not in shown


def test_a_dashboard_that_begins_to_show_a_picture_changes_the_configuration_too(repository):
    start = commit(repository, {"www/plan.png": "", "lovelace/a.json": {"views": []}})
    card = {"type": "picture", "image": "/local/plan.png"}
    commit(repository, {"lovelace/a.json": {"views": [{"cards": [card]}]}})
    with open_session(repository) as session:
        assert changed_parts(session, [start]) == {"ha": True, "lovelace": True, "grafana": False}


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
