"""The configuration loads as Home Assistant loads it, and bad input is refused by name."""

import json
import subprocess

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from hassay.base.errors import CannotRun
from hassay.cli import main
from hassay.environments.environment import Environment
from hassay.project.project import Project
from hassay.source.json_file import load_json
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml
from support import LATEST, SHARED, findings, needs_shared, places, small_home, write

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)
LOAD_WITH_HOME_ASSISTANT = """
import json, sys
from annotatedyaml import loader
class Names:
    def get(self, requester, name): return "secret " + name
for path in sys.argv[1:]:
    print(json.dumps(loader.load_yaml(path, Names()), default=str))
"""


def as_home_assistant_loads(*folders):
    paths = [folder / "configuration.yaml" for folder in folders]
    command = [Environment(LATEST).python, "-c", LOAD_WITH_HOME_ASSISTANT, *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [in_any_order(json.loads(line)) for line in done.stdout.splitlines()]


def as_hassay_loads(folder):
    def value(node):
        if node.secret:
            return f"secret {node.secret}"
        if node.is_mapping:
            return {key: value(child) for key, child in node.items()}
        loaded = [child for child in node.children() if child.kind.name != "BROKEN"]
        return list(map(value, loaded)) if node.is_list else node.value

    return in_any_order(
        json.loads(json.dumps(value(Project(folder).configuration.root), default=str))
    )


def in_any_order(value):
    """Home Assistant takes subfolders in the file system's order."""
    if isinstance(value, dict):
        return {key: in_any_order(child) for key, child in value.items()}
    if isinstance(value, list):
        return sorted(map(in_any_order, value), key=lambda item: json.dumps(item, sort_keys=True))
    return value


def test_every_tag_and_yaml_oddity_loads_as_in_home_assistant(tmp_path):
    files = {
        "configuration.yaml": """
        one: !include sub/one.yaml
        empty: !include empty.yaml
        named: !include_dir_named d
        listed: !include_dir_list d
        merged: !include_dir_merge_named d
        joined: !include_dir_merge_list l
        themes: !include_dir_merge_named themes
        variable: !env_var HASSAY_NOT_SET two words
        odd: [on, "on", 22:30, 05:00, 0755, 1e3, 1_000, 2026-01-02, ~, !!str 5, "\\ud83d", .5]
        base: &base {a: 1, b: 2}
        other: &other {a: 3, c: 4}
        both: {<<: [*base, *other], b: 5}
        """,
        "sub/one.yaml": "nested: !include ../l/a.yaml",
        "empty.yaml": "# nothing",
        "d/a.yaml": "x: 1",
        "d/blank.yaml": "",
        "d/deep/b.yaml": "y: 2",
        "d/.hidden.yaml": "z: 3",
        "d/secrets.yaml": "s: 4",
        "l/a.yaml": "[1, 2]",
        "l/b.yaml": "\ufeff- caf\xe9\r\n",
    }
    write(tmp_path, files)
    assert [as_hassay_loads(tmp_path)] == as_home_assistant_loads(tmp_path)


@needs_shared
def test_the_public_homes_load_as_in_home_assistant():
    homes = sorted((SHARED / "homes").iterdir())
    assert len(homes) == 8
    assert list(map(as_hassay_loads, homes)) == as_home_assistant_loads(*homes)


@settings(derandomize=True, deadline=None)
@given(VALUES)
def test_any_value_survives_yaml_and_json(tmp_path_factory, value):
    folder = tmp_path_factory.getbasetemp()
    node = parse_yaml(Sources(folder), "a", yaml.safe_dump(value), Budget(), lambda *_: None)
    assert node.plain() == value
    write(folder, {"value.json": json.dumps(value, indent=1).encode()})
    assert load_json(Sources(folder), folder / "value.json").plain() == value


KEYS = st.sampled_from(
    "automation script template scene group notify mqtt sensor utility_meter input_select "  # noqa: SIM905
    "homeassistant packages lovelace dashboards use_blueprint path input triggers trigger actions "
    "action conditions condition choose repeat parallel sequence target data entity_id id alias "
    "name platform to at for options entities services".split()
)
SHAPES = st.recursive(
    st.sampled_from([None, True, 5, "", "state", "time", "light.a", "{{ x", "{{ states('a.b') }}"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=25,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(KEYS, SHAPES, min_size=1, max_size=4))
def test_no_shape_of_configuration_crashes_a_rule(tmp_path_factory, configuration):
    folder = tmp_path_factory.getbasetemp() / "shapes"
    write(folder, {"configuration.yaml": configuration, "tests/fixtures/entities.txt": "light.b"})
    assert all(finding.file == "configuration.yaml" for finding in findings(folder))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"configuration.yaml": "# nothing yet"}, "configuration.yaml: the file is empty"),
        ({"hassay.toml": 'ha_verison = "1"'}, "unknown key ha_verison; did you mean ha_version?"),
        ({"hassay.toml": "[entities]\nrequierd = []"}, "did you mean required?"),
        ({"hassay.toml": "ha_version = 2026.12.2"}, "hassay.toml: invalid TOML"),
        ({"hassay.toml": '[rules]\nmising-id = "off"'}, "did you mean missing-id?"),
        ({"hassay.toml": '[paths]\nsnapshot = "gone.json"'}, "gone.json does not exist"),
        ({"tests/fixtures/snapshot.json": '{"format": 1, "sta'}, "snapshot.json:1: invalid JSON"),
        ({"tests/fixtures/snapshot.json": {"format": 3}}, "format is 3, and this hassay reads 2"),
        ({"tests/fixtures/snapshot.json": {"format": 1}}, "holds no states and no entities"),
        ({"tests/fixtures/snapshot.json": {"format": 1, "states": [{}]}}, "states.0.entity_id"),
        ({"tests/fixtures/entities.txt": "light.a\nlight b"}, "entities.txt:2: 'light b' is not"),
        ({"tests/fixtures/baseline.json": "[]"}, "baseline.json: expected keys and values"),
        ({".yamllint": "rules: {nonsense: enable}"}, ".yamllint: invalid config"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, files, message):
    run = CliRunner().invoke(main, ["check", str(small_home(tmp_path, files)), "--tier", "0,2,3"])
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_number_of_thousands_of_digits_is_still_json(tmp_path):
    write(tmp_path, {"a.json": f"[{'9' * 9000}]"})
    assert load_json(Sources(tmp_path), tmp_path / "a.json").plain() == [float("inf")]


def test_a_configuration_in_a_subfolder_is_found_unless_another_is_named(tmp_path):
    write(tmp_path, {"config/configuration.yaml": "script: {a: {sequence: {action: script.b}}}"})
    expected = [("undefined-reference", "config/configuration.yaml", 1)]
    assert places(findings(tmp_path)) == expected
    write(tmp_path, {"hassay.toml": '[paths]\nconfig = "."'})
    with pytest.raises(CannotRun, match=r"no configuration.yaml here; for the one in config"):
        Project(tmp_path)
    write(tmp_path, {"hassay.toml": '[paths]\nconfig = "config"'})
    assert places(findings(tmp_path)) == expected


@pytest.mark.parametrize("command", ["check", "test"])
@pytest.mark.parametrize("part", ["configuration.yaml", "tests/a.test.yaml", "tests"])
def test_naming_part_of_a_home_is_answered_with_its_folder(tmp_path, command, part):
    home = small_home(tmp_path, {"tests/a.test.yaml": "tests: []"})
    run = CliRunner().invoke(main, [command, str(home / part)])
    assert run.exit_code == 2
    assert f"name the folder {home} instead" in run.stderr
    assert "backup" not in run.stderr


def test_an_include_loop_is_a_finding_that_names_the_chain(tmp_path):
    files = {"scripts.yaml": "lock_up: !include b.yaml", "b.yaml": "!include scripts.yaml"}
    small_home(tmp_path, files)
    (found,) = findings(tmp_path)
    assert found.message == "include loop: scripts.yaml includes b.yaml includes scripts.yaml"


def test_a_file_that_does_not_load_fails_whichever_tiers_run(tmp_path):
    small_home(tmp_path, {"scripts.yaml": "caf\xe9: 1".encode("latin-1")})
    assert places(findings(tmp_path, tiers=[3])) == [("file-encoding", "scripts.yaml", 1)]


def test_files_as_windows_saves_them_give_the_same_findings(tmp_path):
    fault = {
        "scenes.yaml": "- name: Café\n  entities:\n    light.hal: 'on'\n",
        "tests/fixtures/entities.txt": "light.hall\n",
    }
    clean, saved = small_home(tmp_path / "clean", fault), small_home(tmp_path / "my hôme", fault)
    for path in filter(lambda path: path.is_file(), saved.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert findings(saved) == findings(clean) != []


def test_a_pasted_no_break_space_is_named(tmp_path):
    small_home(tmp_path, {"scripts.yaml": "lock_up:\n  alias:\xa0Lock up\n  sequence: []\n"})
    assert ["no-break space" in finding.hint for finding in findings(tmp_path)] == [True]
