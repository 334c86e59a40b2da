import os
import signal
import sys
import time
from pathlib import Path

import pytest

from hassay.base.errors import Crash
from hassay.testing.tested_home import Failed, TestedHome
from support import outcomes, write

CONFIGURATION = """\
input_boolean: {ping: , fine: }
automation:
  - id: loop
    alias: Ping pong
    mode: queued
    triggers: {trigger: state, entity_id: input_boolean.ping}
    actions: {action: input_boolean.toggle, entity_id: input_boolean.ping}
  - id: endless
    alias: Endless sum
    triggers: {trigger: event, event_type: sum}
    actions:
      - delay: "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
  - id: patient
    alias: Patient
    triggers: {trigger: event, event_type: poll}
    actions: {repeat: {count: 9000, sequence: [{delay: 1}, {variables: {a: 1}}, {variables: {b: 1}}]}}
script:
  spin:
    sequence: {repeat: {count: 999999999, sequence: {delay: 0.001}}}
"""  # noqa: E501
TESTS = """
tests:
  - {name: loop, steps: [{set: {input_boolean.ping: on}}, {expect_calls: []}]}
  - {name: spin, steps: [{call: {action: script.spin}}, {wait: 1h}, {expect_calls: []}]}
  - {name: endless, steps: [{fire: {event_type: sum}}, {expect_calls: []}]}
  - {name: long but sound, steps: [{fire: {event_type: poll}}, {wait: 3h}, {expect_calls: []}]}
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_a_loop_or_an_endless_template_ends_and_is_named(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": CONFIGURATION, "tests/a.test.yaml": TESTS})
    results = outcomes(warm.test(tmp_path, version))
    first = results["loop"].splitlines()[0]
    assert first.startswith('runaway loop in automation "Ping pong": ')
    assert first.endswith("(configuration.yaml:3)")
    assert results["spin"].startswith(
        'runaway loop in script "spin": over 20,000 steps in a virtual minute'
    )
    assert results["endless"].startswith(
        'endless template in automation "Endless sum": still running after 5 s '
        "(configuration.yaml:12)"
    )
    assert results["long but sound"] == "passed"


def is_gone(pid):
    for _ in range(200):
        stat = Path(f"/proc/{pid}/stat")
        if not stat.exists() or stat.read_text().rpartition(")")[2].split()[0] == "Z":
            return True
        time.sleep(0.05)
    return False


@on_linux
@pytest.mark.parametrize(
    ("how", "error", "message"),
    [(signal.SIGKILL, Crash, "died"), (signal.SIGSTOP, Failed, "did not answer")],
)
def test_a_dead_or_hung_engine_is_named_and_leaves_nothing(tmp_path, warm, how, error, message):
    engines = warm.engines(write(tmp_path, {"configuration.yaml": CONFIGURATION}))
    with engines.take() as engine:
        parent = engine.process.pid
    home = TestedHome(engines)
    home.boot()
    child = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
    os.kill(child, how)
    home._opened.seconds_left = 2
    with pytest.raises(error, match=message):
        home.wait("1s")
    home.close()
    assert is_gone(parent) and is_gone(child)
    following = TestedHome(engines)
    following.expect("input_boolean.fine", "off")
    following.close()
