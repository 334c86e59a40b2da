import os
import subprocess
import sys

import pytest

from scenario_support import LOCAL, edit, example, read


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    variables = {**os.environ, **LOCAL}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture
def spoilt(tmp_path):
    outputs = example(tmp_path, "sunny_day", "weak_grid") / "weak_grid" / "outputs.json"
    edit(outputs, lambda found: found["sensor.plan_cost"].update(state="9"))
    return outputs


def test_scenarios_run_only_when_asked_for(spoilt, tmp_path):
    assert "= 2 deselected in" in run_pytest(tmp_path)
    output = run_pytest(tmp_path, "-m", "scenario")
    assert "1 failed, 1 passed" in output and "sensor.plan_cost: state: 9 -> 2.61" in output


@pytest.mark.parametrize("plugins", [("-p", "no:syrupy"), ("--snapshot-warn-unused",)])
def test_update_works_with_and_without_syrupy(spoilt, tmp_path, plugins):
    output = run_pytest(tmp_path, *plugins, "-m", "scenario", "-k", "weak", "--snapshot-update")
    assert "1 passed, 1 deselected" in output and "Updated tests/scenarios/weak_grid" in output
    assert read(spoilt)["sensor.plan_cost"]["state"] == "2.61"
