"""The rules on logic, values and contracts: faults and their look-alikes, many to a home."""

from pathlib import Path

import pytest
import yaml

from support import findings, small_home

CASES = [
    (rule, name, keys)
    for file in sorted(Path(__file__).with_name("reasoning").glob("*.yaml"))
    for rule, cases in yaml.safe_load(file.read_text()).items()
    for name, keys in cases.items()
]
AUTOMATION_KEYS = {"trigger", "condition", "triggers", "conditions", "actions", "variables", "mode"}
ALLOWED = (
    *("counter.increment", "input_number.set_value"),
    *("media_player.radio", "media_player.volume_set"),
)
CERTAIN = {
    *("an id for a number", "fahrenheit (snapshot)", "a mode that it lacks (snapshot)"),
    *("a mode that none has", "beyond a helper's own limit", "mireds"),
    *("stopping a plain door (snapshot)", "unlatching a plain lock (snapshot)"),
    "of a script that is only started",
}


def package(number, keys):
    if not keys.keys() <= AUTOMATION_KEYS:
        return keys
    whole = {"id": f"case_{number}", "alias": f"Case {number}", "actions": [{"delay": 1}]}
    if "trigger" not in keys:
        whole["triggers"] = [{"trigger": "state", "entity_id": "switch.kettle"}]
    return {"automation": [whole | keys]}


@pytest.fixture(scope="module", params=["snapshot", "no snapshot"])
def found(request, tmp_path_factory):
    files = {
        f"packages/case_{number}.yaml": yaml.dump(package(number, keys), sort_keys=False)
        for number, (_, _, keys) in enumerate(CASES)
    }
    files["tests/fixtures/entities_allow.txt"] = "\n".join(ALLOWED)
    home = small_home(tmp_path_factory.mktemp("home"), files)
    if request.param == "no snapshot":
        (home / "tests/fixtures/snapshot.json").unlink()
    return request.param, [finding for finding in findings(home) if finding.severity != "note"]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[name for _, name, _ in CASES])
def test_each_fault_is_one_finding_and_a_look_alike_is_none(found, number):
    (rule, name, _), (kind, every) = CASES[number], found
    own = [(f.rule, f.severity) for f in every if f.file == f"packages/case_{number}.yaml"]
    is_hidden = kind == "no snapshot" and name.endswith("(snapshot)")
    severity = "error" if name in CERTAIN else "warning"
    assert own == ([] if rule == "clean" or is_hidden else [(rule, severity)])


BLUEPRINT = """
    blueprint:
      name: Window
      domain: automation
      input:
        source: {selector: {entity: {filter: {domain: sensor}}}}
        low: {default: 0, selector: {number: {min: 1, max: 100}}}
        high: {default: 0, selector: {number: {min: 1, max: 100}}}
        style: {default: soft, selector: {select: {options: [soft, {label: Loud, value: loud}]}}}
        extra: {default: [], selector: {condition: }}
    variables: {high: !input high}
    triggers: [{trigger: event, event_type: look}]
    actions:
      - delay: "{{ high * 2 }}"
      - choose:
          - conditions: !input extra
            sequence: {delay: 1}
          - conditions:
              - {condition: numeric_state, entity_id: !input source, above: !input low, below: !input high}
            sequence: {delay: 2}
      - {condition: numeric_state, entity_id: !input source, above: !input low, below: !input high}
    """  # noqa: E501


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, []),
        ({"low": 10, "high": 20, "style": "loud"}, []),
        ({"low": 20, "high": 10}, ["impossible-condition"]),
        ({"high": 110}, []),
        ({"high": "50"}, ["blueprint-input"]),
        ({"high": 500}, ["blueprint-input"]),
        ({"style": "Loud"}, ["blueprint-input"]),
        ({"source": "lock.front_door"}, ["blueprint-input"]),
    ],
)
def test_a_blueprints_defaults_are_settings_and_its_inputs_are_judged(tmp_path, given, expected):
    use = {"path": "home/window.yaml", "input": {"source": "sensor.house_power"} | given}
    files = {
        "blueprints/automation/home/window.yaml": BLUEPRINT,
        "packages/window.yaml": yaml.dump(
            {"automation": [{"id": "window", "alias": "Window", "use_blueprint": use}]}
        ),
    }
    found = findings(small_home(tmp_path, files))
    assert sorted(f.rule for f in found if f.severity != "note") == expected


LOOSE = "- {alias: Loose, triggers: [{trigger: event, event_type: a}], actions: [{delay: 1}]}\n"
UNQUOTED = "blueprint: {name: Spare, domain: script}\nsequence:\n  - delay: {{ wait }}\n"
UNCLOSED = UNQUOTED.replace("{{ wait }}", "'{{ wait'")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("automations/garden.yaml", LOOSE, "never-included"),
        ("automations_old.yaml", LOOSE, None),
        ("garden.yaml", LOOSE.replace("Loose", "Peak warning"), None),
        ("known_devices.yaml", "phone: {name: Phone}\n", None),
        ("notes.yaml", "trigger: [\n", None),
        ("blueprints/script/spare.yaml", UNQUOTED, "broken-blueprint"),
        (
            "blueprints/script/spare.yaml",
            UNCLOSED,
            "broken-blueprint",
        ),
        ("blueprints/script/spare.yaml", UNQUOTED.replace("{{ wait }}", "5"), None),
    ],
)
def test_files_that_are_not_loaded(tmp_path, name, text, expected):
    found = findings(small_home(tmp_path, {name: text}))
    line = text.splitlines()[-1]
    wanted = [(expected, "warning", name, line)] if expected else []
    assert [(f.rule, f.severity, f.file, f.source) for f in found] == wanted


def test_the_editors_file_is_reported_when_its_include_is_commented_out(tmp_path):
    configuration = small_home(tmp_path) / "configuration.yaml"
    configuration.write_text(configuration.read_text().replace("\nautomation:", "\n# automation:"))
    assert [(f.rule, f.file) for f in findings(tmp_path)] == [
        ("never-included", "automations.yaml")
    ]


def test_what_was_sound_is_judged_again_when_the_sensor_that_it_reads_changes(tmp_path):
    reader = package(0, {"conditions": "{{ states('sensor.tou_period') in ['offpeak', 'x'] }}"})
    home = small_home(tmp_path, {"packages/reader.yaml": yaml.dump(reader)})
    assert findings(home) == []
    configuration = home / "configuration.yaml"
    configuration.write_text(configuration.read_text().replace("'offpeak' if", "'cheap' if"))
    assert [(f.rule, f.file) for f in findings(home)] == [
        ("impossible-state", "packages/reader.yaml")
    ]


@pytest.mark.parametrize(("key", "is_reported"), [("sensor", True), ("automation more", False)])
def test_only_an_unread_part_that_may_include_a_file_excuses_it(tmp_path, key, is_reported):
    configuration = small_home(tmp_path, {"garden.yaml": LOOSE}) / "configuration.yaml"
    configuration.write_text(f"{configuration.read_text()}{key}: !include absent.yaml\n")
    assert ("never-included" in [f.rule for f in findings(tmp_path)]) == is_reported
