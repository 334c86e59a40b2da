"""A pull that conflicts, and what then lets a deploy go ahead."""

import pytest

from hassay.deploy import run
from hassay.deploy.session import Stopped, open_session
from site_under_test import AUTOMATIONS, FILES, commit, git
from support import LATEST, hassay, write

SETTINGS = f'ha_version = "{LATEST}"\n[deploy]\nfolder = "../live"\nrestart_command = "true"\n'
OTHER = "- {id: other, alias: Other, triggers: [], actions: []}\n"


def named(alias):
    return AUTOMATIONS.replace("alias: Welcome", f"alias: {alias}")


@pytest.fixture
def no_gate(monkeypatch):
    monkeypatch.setattr(run, "_pass_gate", lambda *_: None)
    monkeypatch.delenv("HA_URL", raising=False)


def deploy(repository):
    with open_session(repository) as session:
        run.deploy(session, run.Options(repair=True))


def conflict(tmp_path, live):
    write(tmp_path / "live", FILES)
    commit(repository := tmp_path / "repository", {**FILES, "hassay.toml": SETTINGS})
    deploy(repository)
    write(tmp_path / "live", {"automations.yaml": live})
    commit(repository, {"automations.yaml": named("Git")})
    with pytest.raises(Stopped), open_session(repository) as session:
        run.pull(session, ["ha"])
    assert "<<<<<<< repository\n  alias: Git\n" in (repository / "automations.yaml").read_text()
    return repository


@pytest.mark.parametrize("alias", ["Git", "UI", "Both"])
@pytest.mark.parametrize("more", ["", OTHER])
def test_a_resolved_conflict_deploys_from_any_checkout(tmp_path, no_gate, alias, more):
    repository = conflict(tmp_path, named("UI") + more)
    commit(repository, {"automations.yaml": named(alias) + more})
    git(tmp_path, "clone", "--quiet", repository, "clone")
    deploy(tmp_path / "clone")
    assert (tmp_path / "live/automations.yaml").read_text() == named(alias) + more


@pytest.mark.parametrize(
    ("live", "ours"),
    [
        (named("UI"), named("Git") + OTHER),  # the pull was thrown away, and work went on
        (named("UI") + OTHER, named("Both")),  # what it took in was lost
        (named("UI"), None),  # the markers are still there
    ],
)
def test_an_unresolved_one_still_stops_a_deploy(tmp_path, no_gate, live, ours):
    repository = conflict(tmp_path, live)
    commit(repository, {"automations.yaml": ours} if ours else {})
    with pytest.raises(Stopped, match="--pull"):
        deploy(repository)
    assert (tmp_path / "live/automations.yaml").read_text() == live


def test_a_further_edit_stops_it_again(tmp_path, no_gate):
    repository = conflict(tmp_path, named("UI"))
    commit(repository, {"automations.yaml": named("Both")})
    write(tmp_path / "live", {"automations.yaml": named("Later")})
    with pytest.raises(Stopped, match="--pull"):
        deploy(repository)


def test_a_file_keeps_its_line_ends_and_byte_order_mark(tmp_path):
    def as_windows(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    write(tmp_path / "live", {**FILES, "automations.yaml": AUTOMATIONS + OTHER})
    files = {
        **FILES,
        "hassay.toml": SETTINGS,
        "automations.yaml": as_windows(f"# Mine\n{AUTOMATIONS}"),
    }
    commit(tmp_path / "repository", files)
    assert hassay("deploy", tmp_path / "repository", "--pull").status == 0
    merged = (tmp_path / "repository/automations.yaml").read_bytes()
    assert merged == as_windows(f"# Mine\n{AUTOMATIONS}{OTHER}")
