import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hassay.base.cache import cache_folder
from hassay.environments.building import build_once
from hassay.environments.environment import Environment
from support import LATEST, hassay, small_home

# uv's own switch. With it, a run that needed the network would fail.
OFFLINE = {"UV_OFFLINE": "1"}


def test_the_oldest_release_survives_interruption_two_builders_and_no_compiler(tmp_path):
    cache = tmp_path / "my cache"
    cache.mkdir()
    (cache_folder() / "uv").mkdir(parents=True, exist_ok=True)
    (cache / "uv").symlink_to(cache_folder() / "uv")  # downloads are shared; nothing built is
    variables = {"HASSAY_CACHE": str(cache), "CC": "false", "CXX": "false"}
    tests = "tests: [{name: t, steps: [{set: {binary_sensor.hall_motion: on}}, {restart: {}}, {expect: {light.hall: on}}]}]"  # noqa: E501
    arguments = [
        "test",
        small_home(tmp_path / "home", {"tests/a.test.yaml": tests}),
        "--ha-version",
        "2026.1.0",
    ]

    first = subprocess.Popen(
        [sys.executable, "-m", "hassay", *arguments],
        env={**os.environ, **variables},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert any("installing and compiling" in line for line in first.stderr)
    time.sleep(1)
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()

    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: hassay(*arguments, env=variables), range(2)))
    assert [run.status for run in runs] == [0, 0], runs
    assert sum("setting up Home Assistant 2026.1.0" in run.err for run in runs) == 1
    offline = hassay(*arguments, env=variables | OFFLINE)
    assert (offline.status, offline.err) == (0, "")


def test_a_failed_build_leaves_nothing_and_a_damaged_one_is_rebuilt(tmp_path):
    def build(folder):
        folder.mkdir()
        (folder / "tool").write_text("built")

    def fail(folder):
        build(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_once(tmp_path / "x", "tool", fail)
    assert not (tmp_path / "x").exists()
    (build_once(tmp_path / "x", "tool", build) / "tool").unlink()
    assert (build_once(tmp_path / "x", "tool", build) / "tool").read_text() == "built"
    assert build_once(tmp_path / "x", "tool", fail).exists()


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ("2026.6.99", "does not exist; the nearest releases are 2026.6.4 and 2026.7.0"),
        ("2026.6", "is not a full version number; the nearest releases are 2026.5.4 and 2026.6.0"),
        ("2025.11.3", "too old: hassay supports 2026.1.0 and later"),
        ("--upgrade", "is not a full version number"),
    ],
)
def test_an_unknown_version_names_near_ones(tmp_path, version, message):
    run = hassay("check", small_home(tmp_path), f"--ha-version={version}")
    assert run.status == 2
    assert message in run.err


def test_offline_with_an_empty_cache_says_so(tmp_path):
    run = hassay(
        "check", small_home(tmp_path / "home"), env={"HASSAY_CACHE": str(tmp_path), **OFFLINE}
    )
    assert run.status == 2
    assert "is not in the cache and could not be fetched" in run.err


# No image can be pulled in CI. This records each command line, has only the minor tag, and runs
# the engine from the local environment in place of a container.
RECORDING_DOCKER = """#!/bin/sh
echo "$*" >> "{log}"
case "$*" in
  info) exit {info} ;;
  "image inspect"*) exit 1 ;;
  "pull "*:2026.12) ;;
  pull*) echo "manifest unknown" >&2; exit 1 ;;
  *"platform.machine"*) echo 3.14.2 x86_64 ;;
  run*) exec env -i PYTHONHASHSEED=0 TMPDIR="$PWD" {engine} ;;
esac
"""


def with_docker(tmp_path, info):
    log, docker = tmp_path / "log", tmp_path / "bin" / "docker"
    docker.parent.mkdir()
    engine = " ".join(Environment(LATEST).launch().command)
    docker.write_text(RECORDING_DOCKER.format(log=log, info=info, engine=engine))
    docker.chmod(0o755)
    settings = f'ha_version = "{LATEST}"\nrunner = "docker"'
    home = small_home(
        tmp_path / "home", {"hassay.toml": settings, "packages/a.yaml": "input_bolean:"}
    )
    run = hassay("check", home, env={"PATH": f"{docker.parent}:{os.environ['PATH']}"})
    assert "no integration called input_bolean" in run.out, run.err
    return run, log.read_text().splitlines()


def test_docker_runs_the_engine_without_network_falling_back_to_the_minor_tag(tmp_path):
    run, commands = with_docker(tmp_path, info=0)
    image = "homeassistant/home-assistant:2026.12"
    assert [c for c in commands if c.startswith("pull")] == [f"pull {image}.2", f"pull {image}"]
    assert f"using {image}" in run.err
    assert all("--network none" in command for command in commands if command.startswith("run"))
    engines = [command for command in commands if "--name" in command]  # a self-test's too
    assert engines
    for engine in engines:
        assert engine.endswith(f"--entrypoint python3 {image} -P /opt/hassay/engine/launch.py")
        assert str(tmp_path) not in engine
        assert all(mount.split()[0].endswith(":ro") for mount in engine.split("--volume ")[1:])
        assert f"rm --force {engine.split('--name ')[1].split()[0]}" in commands


def test_without_a_docker_engine_it_says_so_and_runs_locally(tmp_path):
    run, commands = with_docker(tmp_path, info=1)
    assert commands == ["info"]
    assert "no Docker engine is running; using the local environment" in run.err
