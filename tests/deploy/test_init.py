"""`hassay init`, and the scripts and workflows that it writes."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from hassay.base.cache import cache_folder
from hassay.environments.building import _install_conda, build_once
from hassay.scaffold import source
from realhome import debian
from site_under_test import commit, git
from support import EXAMPLE, ROOT, findings, hassay, require, write

HASSAY = {"HASSAY": str(Path(sys.executable).with_name("hassay"))}


@pytest.fixture(scope="module")
def scaffolded(tmp_path_factory):
    """The example home as a user has it: real secrets, a snapshot, and nothing else of hassay's."""
    folder = tmp_path_factory.mktemp("home")
    leave = shutil.ignore_patterns("hassay.toml", "ci_secrets.yaml", "*.test.yaml", "test_*.py")
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, ignore=leave)
    secrets = "latitude: 12.3456\nlongitude: 65.4321\nparcel_webhook: plantedHook\n"
    commit(folder, {"secrets.yaml": secrets, ".gitignore": "secrets.yaml"})
    run = hassay("init", folder, "--source", "git+https://me:planted@example.com/hassay.git@v1")
    assert run.status == 0, run.err
    assert "does not ignore" not in run.out
    (folder / "secrets.yaml").unlink()
    commit(folder)
    return folder


def workflow(folder, name="ci.yml"):
    return yaml.safe_load((folder / ".github/workflows" / name).read_text())


def actionlint(folder):
    def build(place):
        asyncio.run(_install_conda("actionlint", place))

    tools = build_once(cache_folder() / "actionlint", "bin/actionlint", build) / "bin"
    path = f"{tools}:{os.environ['PATH']}"
    done = subprocess.run(
        [tools / "actionlint"], cwd=folder, env={"PATH": path}, capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, b""), done.stderr


def test_make_test_passes(scaffolded):
    done = subprocess.run(
        [require("make"), "test"],
        cwd=scaffolded,
        env=os.environ | HASSAY,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "1 test passed" in done.stdout, done.stdout + done.stderr


def test_nothing_real_is_written(scaffolded):
    everything = git(scaffolded, "show")
    assert (
        "git+https://example.com/hassay.git@v1" in everything and "parcel_webhook: " in everything
    )
    assert "planted" not in everything and "12.3456" not in everything


def test_the_workflows(scaffolded):
    actionlint(scaffolded)
    jobs = workflow(scaffolded)["jobs"]
    earlier = ["changes", "test"]
    for name in ("deploy-ha", "deploy-lovelace", "deploy-grafana"):
        assert (jobs[name]["needs"], jobs[name]["environment"]) == (earlier, "home")
        assert "github.event_name != 'pull_request'" in jobs[name]["if"]
        assert "needs.test.result == 'success'" in jobs[name]["if"]
        earlier.append(name)
    assert "if" not in jobs["test"] and "secrets." not in json.dumps(
        [jobs["test"], jobs["changes"]]
    )


def test_a_runner_at_home_is_asked_for_nothing_that_only_githubs_have(scaffolded):
    jobs = workflow(scaffolded)["jobs"] | workflow(scaffolded, "snapshot.yml")["jobs"]
    at_home = [job for job in jobs.values() if "HOME_RUNNER" in job["runs-on"]]
    assert len(at_home) == 4
    for job in at_home:
        steps = {step.get("uses", "").partition("@")[0]: step for step in job["steps"]}
        for action in ("actions/setup-python", "actions/cache"):
            assert steps[action]["if"] == "runner.environment == 'github-hosted'"
        assert "TAILSCALE_HOST" in steps["tailscale/github-action"]["with"]["ping"]


def test_the_page_of_a_failed_job_is_kept(scaffolded, tmp_path):
    folder = shutil.copytree(scaffolded, tmp_path / "home")
    write(folder, {"configuration.yaml": "["})
    variables = os.environ | HASSAY | {"RUNNER_TEMP": str(tmp_path)}
    variables["GITHUB_STEP_SUMMARY"] = os.devnull
    for job in ("test", "diff"):
        *_, run, keep = workflow(folder)["jobs"][job]["steps"]
        assert subprocess.run(["bash", "-ec", run["run"]], cwd=folder, env=variables).returncode
        assert keep["if"] == "${{ !cancelled() }}"
        page = tmp_path / keep["with"]["path"].removeprefix("${{ runner.temp }}/")
        assert f"<b>hassay</b> {job}" in page.read_text()


def test_the_manual_names_every_file_and_credential(scaffolded):
    named = set(re.findall(r"`([^`\n]+)`", (ROOT / "docs/ci.md").read_text()))
    written = git(scaffolded, "show", "--name-only", "--format=").split()
    workflows = "".join(path.read_text() for path in scaffolded.glob(".github/workflows/*"))
    used = re.findall(r"\b(?:secrets|vars)\.([A-Z_]+)", workflows)
    assert written and used and {*written, *used} - named == set()


def test_the_changes_step_goes_back_to_the_last_run_that_passed(scaffolded, tmp_path):
    """A failed run may have deployed a part, which a revert must deploy again."""
    folder = shutil.copytree(scaffolded, tmp_path / "home")
    scenes = (folder / "scenes.yaml").read_text()
    older = commit(folder, {"lovelace/home.json": {"views": []}})
    passed = commit(folder, {"lovelace/home.json": {"views": [{}]}})
    failed = commit(folder, {"scenes.yaml": "[]"})
    commit(folder, {"scenes.yaml": scenes})
    gh = f'#!/bin/sh\nfor last; do :; done\necho "$RUNS" | {debian("jq", "jq")} -r "$last"\n'
    (write(tmp_path / "bin", {"gh": gh}) / "gh").chmod(0o755)
    step = workflow(folder)["jobs"]["changes"]["steps"][-1]

    def changed(*history):
        runs = [
            {"event": "push", "updatedAt": number, "headSha": revision, "conclusion": conclusion}
            for number, (revision, conclusion) in enumerate(history)
        ]
        (output := tmp_path / "output").write_text("")
        variables = {
            "RUNS": json.dumps(runs),
            "GITHUB_OUTPUT": str(output),
            **HASSAY,
            **step["env"],
        }
        variables |= {"GITHUB_EVENT_NAME": "push", "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
        subprocess.run(
            ["bash", "-ec", step["run"]], cwd=folder, env=os.environ | variables, check=True
        )
        return [line.removesuffix("=true") for line in output.read_text().split() if "true" in line]

    assert changed((older, "success"), (passed, "success"), (failed, "")) == []
    assert changed((older, "success"), (passed, "success"), (failed, "failure")) == ["ha"]
    assert changed((failed, "failure")) == ["ha", "lovelace"]


@pytest.mark.parametrize(
    ("file", "old", "new", "rule", "tier"),
    [
        ("automations.yaml", "alias:", "alias: [", "yaml-syntax", 0),
        ("automations.yaml", "id: hall_light_off", "id: hall_light_on", "duplicate-id", 2),
        ("grafana/energy.json", "$timeFilter", "time > now()-24h", "grafana-time-window", 0),
        ("automations.yaml", "light.hall", "light.bogus", "unknown-entity", 3),
    ],
)
def test_each_fault_fails_in_its_tier(scaffolded, tmp_path, file, old, new, rule, tier):
    folder = shutil.copytree(scaffolded, tmp_path / "home")
    (folder / file).write_text((folder / file).read_text().replace(old, new, 1))
    assert {(f.rule, f.tier) for f in findings(folder) if f.severity == "error"} == {(rule, tier)}


def test_a_subfolder_with_docker_and_files_of_its_own(tmp_path):
    own = {
        "home/Makefile": "mine",
        "home/.yamllint.yml": "rules: {}",
        "home/ha/.HA_VERSION": "2026.6.1\n",
    }
    commit(tmp_path, {**own, "home/ha/configuration.yaml": "sun:"})
    run = hassay("init", tmp_path / "home", "--runner", "docker")
    assert "kept Makefile" in run.out and git(tmp_path, "diff") == ""
    assert not (tmp_path / "home/.yamllint").exists()
    settings = (tmp_path / "home/hassay.toml").read_text()
    for line in ('ha_version = "2026.6.1"', 'runner = "docker"', 'config = "ha"'):
        assert line in settings.splitlines()
    assert workflow(tmp_path)["defaults"]["run"]["working-directory"] == "home"
    actionlint(tmp_path)
    commit(tmp_path)
    assert "wrote" not in hassay("init", tmp_path / "home").out
    assert git(tmp_path, "status", "--porcelain") == ""


def test_ci_runs_hassay_beside_the_users_own_script_and_on_their_branch(tmp_path):
    own = {"scripts/test.sh": "true", ".gitattributes": "*.png filter=lfs"}
    write(tmp_path, {**own, "configuration.yaml": "sun:"})
    git(tmp_path, "init", "--quiet", "--initial-branch", "it's+live")
    assert hassay("init", tmp_path).status == 0
    actionlint(tmp_path)
    ci = workflow(tmp_path)
    checkout, *_, test, _ = ci["jobs"]["test"]["steps"]
    assert test["run"].startswith("sh scripts/hassay.sh test --format github ")
    assert (checkout["with"]["submodules"], checkout["with"]["lfs"]) == ("recursive", True)
    assert ci[True]["push"]["branches"] == [r"it's\+live"]
    assert "== 'refs/heads/it''s+live'" in ci["jobs"]["deploy-ha"]["if"]


def test_the_first_test_passes_with_no_snapshot_and_open_secrets_are_pointed_out(tmp_path, warm):
    age = "{{ now() - state_attr('sun.sun', 'unheard_of') }}"
    steps = [{"action": "notify.phone", "data": {"message": age}}]
    automation = {"triggers": [{"trigger": "time_pattern", "seconds": "/10"}], "actions": steps}
    commit(tmp_path, {"configuration.yaml": {"automation": [automation]}, "secrets.yaml": "a: b"})
    assert "git does not ignore secrets.yaml" in hassay("init", tmp_path).out
    assert [test.outcome for test in warm.test(tmp_path).tests] == ["passed"]


def test_a_name_that_a_workflow_would_run_is_refused(tmp_path):
    write(tmp_path, {"configuration.yaml": "sun:"})
    git(tmp_path, "init", "--quiet", "--initial-branch", "${{github.sha}}")
    run = hassay("init", tmp_path)
    assert run.status == 2 and "as an expression" in run.err
    assert not (tmp_path / ".github").exists()


def test_dummy_secrets_raise_no_false_alarm(tmp_path):
    """Nothing in its key or name says that this secret is a time."""
    automation = "- {id: a, alias: A, triggers: [{trigger: time, at: !secret wake}], actions: []}"
    write(tmp_path, {"configuration.yaml": f"automation:\n{automation}\n"})
    assert hassay("init", tmp_path).status == 0
    assert "wake: " in (tmp_path / "tests/fixtures/ci_secrets.yaml").read_text()
    assert findings(tmp_path, (0, 1)) == []


def test_a_clone_is_installed_from_its_remote(tmp_path):
    revision = commit(tmp_path)
    git(tmp_path, "remote", "add", "origin", "git@example.com:me/hassay.git")
    assert source._published(tmp_path) is None
    git(tmp_path, "update-ref", "refs/remotes/origin/main", revision)
    assert source._published(tmp_path) == f"git+ssh://git@example.com/me/hassay.git@{revision}"
