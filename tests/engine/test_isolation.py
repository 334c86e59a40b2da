import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from hassay.client.engines import Engines
from hassay.environments.environment import Environment
from hassay.environments.launcher import PACKAGE
from hassay.project.project import Project
from support import LATEST, assert_all_pass, hassay, require, unavailable, write


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def was_contacted(*sockets):
    return bool(select.select(sockets, [], [], 0)[0])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_nothing_reaches_a_listener_a_shell_or_the_users_folder(tmp_path, listener):
    port, marker = listener.getsockname()[1], tmp_path / "marker"
    configuration = f"""
    rest_command:
      ping: {{url: "http://127.0.0.1:{port}/"}}
    shell_command:
      touch: touch {marker}
    command_line:
      - sensor: {{name: Shell, command: touch {marker}, scan_interval: 5}}
      - switch: {{name: Shell, command_on: touch {marker}}}
    rest:
      - resource: "http://127.0.0.1:{port}/"
        sensor: [{{name: Web}}]
    mqtt:
      sensor: {{name: Tank, state_topic: tank}}
    influxdb: {{host: 127.0.0.1, port: {port}}}
    recorder: {{db_url: "sqlite:///{marker}"}}
    spy:
    automation:
      - id: all
        alias: All
        triggers: [{{trigger: homeassistant, event: start}}, {{trigger: event, event_type: go}}]
        actions:
          - action: rest_command.ping
          - action: shell_command.touch
          - {{action: switch.turn_on, entity_id: switch.shell}}
          - {{action: mqtt.publish, data: {{topic: tank, payload: full}}}}
          - action: homeassistant.restart
    """
    tests = """
    tests:
      - name: calls are recorded and go nowhere
        steps:
          - fire: {event_type: go}
          - expect_calls:
              - {action: rest_command.ping}
              - {action: shell_command.touch}
              - {action: switch.turn_on, entity_id: switch.shell}
              - {action: mqtt.publish, data: {topic: tank}}
              - {action: homeassistant.restart}
          - wait: 1h
          - restart
    """
    broker = {"domain": "mqtt", "entry_id": "a", "data": {"broker": "127.0.0.1", "port": port}}
    home = write(
        tmp_path / "home",
        {
            "configuration.yaml": configuration,
            "tests/a.test.yaml": tests,
            "tests/test_a.py": "def test_a(home):\n    home.expect('switch.shell', 'on')\n",
            ".storage/core.config_entries": {"version": 1, "data": {"entries": [broker]}},
            "custom_components/spy/manifest.json": {"domain": "spy", "version": "1"},
            "custom_components/spy/__init__.py": f"open({str(marker)!r}, 'w')",
            # The older release still takes InfluxDB's connection from YAML.
            "hassay.toml": 'ha_version = "2026.6.1"',
        },
    )
    before = contents(home)
    run = hassay("test", "--format", "json", cwd=home, env={"PYTHONDONTWRITEBYTECODE": ""})
    assert [test["message"] or "ok" for test in run.json["tests"]] == ["ok", "ok"]
    assert not was_contacted(listener)
    assert not marker.exists()
    assert contents(home) == before


ATTEMPTS = """
import json, os, socket, sqlite3, subprocess, sys
from hassay.engine.process import isolation
port, target = int(sys.argv[1]), sys.argv[2]
isolation._leave_the_network = lambda: None
scratch = isolation.isolate()
import pycares
attempts = {
    "connect": lambda: socket.socket().connect(("127.0.0.1", port)),
    "datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", port)),
    "look-up": lambda: socket.getaddrinfo("localhost", port),
    "c-ares": pycares.Channel,
    "subprocess": lambda: subprocess.run(["touch", target]),
    "system": lambda: os.system(f"touch {target}"),
    "fork": os.fork,
    "write": lambda: open(target, "w"),
    "write by way of scratch": lambda: open(scratch / ".." / os.path.basename(target), "w"),
    "sqlite": lambda: sqlite3.connect(target),
    "mkdir": lambda: os.mkdir(target),
    "scratch": lambda: (scratch / "own").write_text("x"),
}
allowed = []
for name, attempt in attempts.items():
    try:
        attempt()
        allowed.append(name)
    except isolation.Isolated:
        pass
print(json.dumps(allowed))
"""


def test_the_guard_holds_without_a_network_namespace(tmp_path, listener):
    port, target = listener.getsockname()[1], tmp_path / "target"
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", port))
        done = subprocess.run(
            [Environment(LATEST).python, "-Bc", ATTEMPTS, str(port), target],
            env={"PYTHONPATH": str(PACKAGE.parent), "TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert not was_contacted(listener, datagrams)
    assert done.stdout and json.loads(done.stdout) == ["scratch"], done.stderr
    assert not target.exists()


def test_the_engine_has_a_network_namespace_and_none_of_the_hosts_variables(tmp_path, monkeypatch):
    if sys.platform != "linux" or subprocess.run([require("unshare"), "-rn", "true"]).returncode:
        unavailable("this system offers no network namespace")
    monkeypatch.setenv("HA_TOKEN", "planted")
    write(tmp_path, {"configuration.yaml": "sun:"})
    with Engines(Project(tmp_path, LATEST)) as engines, engines.take() as engine:
        process = Path(f"/proc/{engine.process.pid}")
        assert (process / "ns/net").readlink() != Path(f"/proc/{os.getpid()}/ns/net").readlink()
        assert b"planted" not in (process / "environ").read_bytes()


def test_reloading_inside_a_home_starts_nothing_more(tmp_path, warm):
    configuration = """
    shell_command: {x: "true"}
    automation: [{id: a, alias: A, triggers: {trigger: event, event_type: go},
                  actions: {action: shell_command.x}}]
    """
    tests = """
    tests:
      - name: reload
        steps:
          - call: {action: automation.reload}
          - call: {action: homeassistant.reload_all}
          - fire: {event_type: go}
          - expect_calls: [{action: shell_command.x}]
    """
    write(tmp_path, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path))
