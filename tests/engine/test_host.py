"""What the machine under the engine is, or lacks, is never a finding about the home."""

import shutil

import pytest

from support import LATEST, ROOT, hassay, write

CLEAN = """
input_boolean: {a: }
automation:
  - id: a
    alias: A
    triggers: {trigger: state, entity_id: input_boolean.a, to: "on"}
    actions: {action: lawn_mower.dock, target: {entity_id: lawn_mower.a}}
"""
# The machine cannot be changed, so what Home Assistant learns of it is.
HOST = """
from homeassistant import core_config
from homeassistant.components import homeassistant as core
from homeassistant.helpers import system_info
core_config.is_docker_env = system_info.is_docker_env = lambda: {0}
system_info.is_official_image = lambda: {0}
system_info.is_virtual_env = lambda: not {0}
system_info.cached_get_user = lambda: "root"
core._is_32_bit = lambda: True
"""
BROKEN = """
import sys
from homeassistant.components import lawn_mower
sys.modules["homeassistant.components.shell_command"] = None
del lawn_mower.EntityComponent
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """Checks a home with a hassay whose engine first runs some code."""
    source = tmp_path_factory.mktemp("src")
    shutil.copytree(ROOT / "src" / "hassay", source / "hassay")
    module = source / "hassay" / "engine" / "inspection" / "repairs.py"
    # In a file of its own, so that the engine needs only one self-test.
    module.write_text(module.read_text() + "exec(open(__file__ + '.txt').read())")

    def check(code, configuration, *options):
        module.with_suffix(".py.txt").write_text(code)
        home = write(tmp_path_factory.mktemp("home"), {"configuration.yaml": configuration})
        options = ("--ha-version", LATEST, "--format", "json", *options)
        run = hassay("check", home, *options, env={"PYTHONPATH": str(source)})
        return run.status, [found["rule"] for found in run.json["findings"]], run.json["skipped"]

    return check


def test_the_verdict_is_the_same_in_and_out_of_a_container(checked):
    strictly = (CLEAN, "--tier=4", "--strict")
    inside, outside = (checked(HOST.format(answer), *strictly) for answer in (True, False))
    assert inside == outside and outside[:2] == (0, [])
    _, unfiltered, _ = checked(HOST.format(True) + "_ABOUT_THE_HOST = ()", *strictly)
    assert unfiltered == ["repair-issue"]  # so Home Assistant did raise one


def test_a_failed_import_or_set_up_is_a_skip_that_names_the_exception(checked):
    status, rules, skipped = checked(BROKEN, CLEAN + "shell_command: {beep: echo}", "--tier=1")
    assert (status, rules) == (0, [])
    why = {skip["what"]: skip["why"] for skip in skipped}
    assert "cannot be imported here (ModuleNotFoundError: " in why["shell_command"]
    assert "could not be set up here (NameError: name 'EntityComponent'" in why["lawn_mower"]
