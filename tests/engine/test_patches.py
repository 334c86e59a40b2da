"""A release on which a patch does not take hold is refused, and never gives a verdict."""

import ast
import shutil
from dataclasses import replace

import pytest

from hassay.client.process import UnsupportedRelease
from hassay.client.self_test import run_self_test
from hassay.environments.environment import Environment
from support import LATEST, ROOT, hassay, write

ENGINE = ROOT / "src" / "hassay" / "engine"
LISTED = {}
exec((ENGINE / "patches" / "listed.py").read_text(), LISTED)
PATCHES = LISTED["PATCHES"]
# These serve `sim`, which gives no verdict, and which tests/scenarios runs in a browser.
FOR_SIM = [t for t in PATCHES if t.startswith((".components.http", "asyncio"))]
HARMLESS = [target for target, patch in PATCHES.items() if patch.is_harmless]
NEEDED = [target for target in PATCHES if target not in {*FOR_SIM, *HARMLESS}]

START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("launch", {script!r})
launch = importlib.util.module_from_spec(spec)
spec.loader.exec_module(launch)
launch._import_hassay()
launch._import_hassay = lambda: None
{before}
launch.main()
"""
DISABLE = """
from hassay.engine import patches
replace, replace_on = patches.replace, patches.replace_on
patches.replace = lambda target, value: target in {0} or replace(target, value)
patches.replace_on = lambda on, target, value: target in {0} or replace_on(on, target, value)
"""


class Altered(Environment):
    def __init__(self, version, before):
        super().__init__(version)
        self._before = before

    def launch(self):
        usual = super().launch()
        *interpreter, script = usual.command
        code = START.format(script=script, before=self._before)
        return replace(usual, command=[*interpreter, "-c", code])


@pytest.mark.parametrize("home", ["core", "history", "mqtt"])
def test_the_self_test_passes_without_the_patches_that_no_verdict_needs(version, home):
    run_self_test(Altered(version, DISABLE.format(HARMLESS)), version, home)


def test_the_self_test_passes_on_the_oldest_release():
    run_self_test(Environment("2026.1.1"), "2026.1.1", "core")


@pytest.mark.parametrize("target", NEEDED)
def test_the_self_test_fails_without_any_other(target):
    version = "2026.6.1" if PATCHES[target].is_optional else LATEST
    home = "history" if "recorder" in target else "core"
    with pytest.raises(UnsupportedRelease, match="self-test"):
        run_self_test(Altered(version, DISABLE.format([target])), version, home)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            "del storage.Store._async_write_data",
            "it has no helpers.storage.Store._async_write_data",
        ),
        (
            "storage.Store._async_write_data = lambda self, path, data: None",
            r"_async_write_data no longer takes \(self, data\)",
        ),
        ("del script._set_result_unless_done", "_set_result_unless_done"),
    ],
)
def test_a_renamed_or_reshaped_target_is_named(change, message):
    before = f"from homeassistant.helpers import script, storage\n{change}"
    with pytest.raises(UnsupportedRelease, match=message):
        run_self_test(Altered(LATEST, before), LATEST, "core")


def test_every_command_that_needs_the_engine_then_exits_2(tmp_path):
    shutil.copytree(ROOT / "src" / "hassay", tmp_path / "src" / "hassay")
    calls = tmp_path / "src" / "hassay" / "engine" / "home" / "calls.py"
    line = "patches.replace(_EXECUTE, _execute_or_intercept)"
    assert line in calls.read_text()
    calls.write_text(calls.read_text().replace(line, ""))
    home = write(
        tmp_path / "home",
        {
            "hassay.toml": f'ha_version = "{LATEST}"',
            "configuration.yaml": """
                automation:
                  - {id: a, alias: A, triggers: {trigger: event, event_type: go},
                     actions: {action: lock.unlock, entity_id: lock.front}}
                """,
            "tests/a.test.yaml": """
                tests: [{name: a, steps: [{fire: {event_type: go}}, {expect_calls: []}]}]
                """,
        },
    )
    for command in (["check"], ["test", "--no-check"], ["stress"]):
        run = hassay(*command, home, env={"PYTHONPATH": str(tmp_path / "src")})
        assert run.status == 2, command
        assert f"Home Assistant {LATEST} is not yet supported" in run.err


def test_nothing_imported_is_changed_but_through_the_list():
    for path in ENGINE.rglob("*.py"):
        tree = ast.parse(path.read_text())
        imported = {
            (alias.asname or alias.name).partition(".")[0]
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        } - {"sys", "tempfile"}  # the interpreter's own settings
        for node in ast.walk(tree):
            is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            is_setattr = isinstance(node, ast.Call) and ast.unparse(node.func) == "setattr"
            if is_set or is_setattr:
                root = ast.unparse(node.value if is_set else node.args[0]).partition(".")[0]
                assert root not in imported, f"{path.name}:{node.lineno}"
