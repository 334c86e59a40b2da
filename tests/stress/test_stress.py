"""`hassay stress` on one home with a fault of each kind, and on that home cured."""

import json
import shutil

import pytest
import yaml

from support import FAULTS, LATEST, hassay, small_home, write

DEVICES = {
    "binary_sensor.gate": "off",
    "binary_sensor.shed_door": "off",
    "binary_sensor.window": "off",
    "binary_sensor.rain": "off",
    "event.remote": "2026-06-01T10:00:00+00:00",
    "lock.gate": "locked",
    "valve.garden": "closed",
    "light.shed": "off",
    "light.desk": "off",
    "switch.fan": "off",
    "switch.dryer": "off",
    "switch.ping": "off",
    "switch.pong": "off",
    "switch.blink": "off",
    "sensor.tank": "60",
    "sensor.meter_wh": "5000",
    "sensor.outside": "12",
    "sensor.cellar": "11",
}
BUTTON = """
- alias: Hall toggles
  triggers: {trigger: state, entity_id: lock.front_door, to: locked}
  actions: {action: light.toggle, target: {entity_id: light.hall}}
"""


def automation(alias, triggers, *actions, **rest):
    triggers = triggers if isinstance(triggers, list) else [triggers]
    return {"id": alias, "alias": alias, "triggers": triggers, "actions": list(actions), **rest}


def state(entity_id, to, origin=None):
    origin = origin or {"on": "off", "off": "on"}[to]
    return {"trigger": "state", "entity_id": entity_id, "from": origin, "to": to}


def do(action, entity_id):
    return {"action": action, "target": {"entity_id": entity_id}}


def finished(timer):
    return {"trigger": "event", "event_type": "timer.finished", "event_data": {"entity_id": timer}}


def tell(message):
    return {"action": "notify.phone", "data": {"message": message}}


def configuration(cured):
    def either(fault, cure):
        return cure if cured else fault

    def sensor(name, source, text, **rest):
        guard = either({}, {"availability": f"{{{{ has_value('{source}') }}}}"})
        return {"name": name, "state": f"{{{{ states('{source}') | {text} }}}}", **guard, **rest}

    was_there = "{{ trigger.from_state.state not in ['unavailable', 'unknown'] }}"
    outages = {"not_from": ["unavailable", "unknown"], "not_to": ["unavailable", "unknown"]}
    restart = {"trigger": "homeassistant", "event": "start"}
    cellar = "Cellar {{ states('sensor.cellar') | float" + either("", "(0)") + " }}"
    automations = [
        automation(
            "Remote",
            {"trigger": "state", "entity_id": "event.remote", **either({}, outages)},
            do("light.toggle", "light.desk"),
        ),
        automation(
            "Tank low",
            {"trigger": "numeric_state", "entity_id": "sensor.tank_level", "below": 10},
            tell("Tank low"),
            conditions=either([], [was_there]),
        ),
        automation("Report", {"trigger": "time", "at": "08:00:00"}, tell(cellar)),
        automation(
            "Nightly",
            {"trigger": "time", "at": "input_datetime.nightly"},
            {"action": "shell_command.back_up"},
        ),
        automation(
            "Shed",
            state("binary_sensor.shed_door", "on"),
            do("light.turn_on", "light.shed"),
            {"delay": 30},
            do("light.turn_off", "light.shed"),
            mode=either("single", "restart"),
        ),
        automation(
            "Water",
            {"trigger": "time", "at": "06:00:00"},
            do("valve.open_valve", "valve.garden"),
            *either(
                [{"delay": {"minutes": 20}}, do("valve.close_valve", "valve.garden")],
                [do("timer.start", "timer.water")],
            ),
            conditions=[{"condition": "state", "entity_id": "binary_sensor.rain", "state": "off"}],
        ),
        automation("Water ends", finished("timer.water"), do("valve.close_valve", "valve.garden")),
        automation(
            "Dry",
            {"trigger": "event", "event_type": "shower"},
            do("switch.turn_on", "switch.dryer"),
            do("timer.start", "timer.dry"),
        ),
        automation("Dry ends", finished("timer.dry"), do("switch.turn_off", "switch.dryer")),
        # It looks again after a restart, but at first not after a reload.
        automation(
            "Gate",
            [
                {**state("binary_sensor.gate", "off"), "for": {"minutes": 2}},
                restart,
                *either([], [{"trigger": "event", "event_type": "automation_reloaded"}]),
            ],
            do("lock.lock", "lock.gate"),
        ),
        automation("Air", state("binary_sensor.window", "on"), do("switch.turn_on", "switch.fan")),
        automation(
            "Draught",
            state("binary_sensor.window", either("on", "off")),
            do("switch.turn_off", "switch.fan"),
        ),
        automation(
            "Ping",
            either({"trigger": "state", "entity_id": "switch.ping"}, state("switch.ping", "on")),
            do("switch.toggle", "switch.pong"),
            mode="queued",
        ),
        automation(
            "Pong",
            either({"trigger": "state", "entity_id": "switch.pong"}, state("switch.pong", "off")),
            do("switch.toggle", "switch.ping"),
            mode="queued",
        ),
        automation(
            "Blink",
            [state("switch.blink", "on"), *either([state("switch.blink", "off")], [])],
            {"delay": 1},
            do("switch.toggle", "switch.blink"),
            mode="queued",
        ),
        automation(
            "Leap day",
            {"trigger": "template", "value_template": "{{ now().strftime('%m%d') == '0229' }}"},
            tell("Leap"),
        ),
    ]
    return {
        "homeassistant": {"time_zone": "Europe/London"},
        "timer": {
            "water": {"duration": "00:20:00", "restore": True},
            "dry": {"duration": 600, "restore": cured},
        },
        "input_datetime": {"nightly": {"has_time": True, "initial": either("01:30", "03:30")}},
        "utility_meter": {"daily": {"source": "sensor.energy", "periodically_resetting": False}},
        "template": [
            {
                "sensor": [
                    sensor("Tank level", "sensor.tank", "float(0)"),
                    sensor(
                        "Energy", "sensor.meter_wh", "float(0) / 1000", unit_of_measurement="kWh"
                    ),
                    sensor("Outside F", "sensor.outside", "float * 1.8 + 32"),
                ]
            }
        ],
        "automation": automations,
    }


def home(folder, cured):
    content = configuration(cured)
    states = [{"entity_id": name, "state": value} for name, value in DEVICES.items()]
    files = {
        "configuration.yaml": yaml.safe_dump(json.loads(json.dumps(content)), sort_keys=False),
        "hassay.toml": f'ha_version = "{LATEST}"',
        "tests/fixtures/snapshot.json": {"format": 1, "states": states},
    }
    return write(folder, files)


def stress(folder, *options):
    return hassay("stress", folder, "--format", "json", *options)


def outcomes(folder):
    tests = hassay("test", folder, "--no-check", "--format", "json").json["tests"]
    return {test["name"]: test["outcome"] for test in tests}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = home(tmp_path_factory.mktemp("faulty"), cured=False)
    return folder, stress(folder, "--save-tests")


def test_each_kind_of_fault_is_found_and_has_a_test_that_a_cure_passes(faulty, tmp_path):
    folder, run = faulty
    findings = run.json["findings"]
    expected = [
        ("automation-loop", '"Ping", "Pong" run without end'),
        ("automation-loop", '"Blink" keeps triggering itself'),
        ("lost-on-restart", 'a restart during the delay in "Water" leaves valve.garden open'),
        ("lost-on-restart", 'a reload after an edit during the `for:` in "Gate" leaves lock.gate'),
        ("meter-jumps", "sensor.meter_wh drops out and comes back unchanged, sensor.daily"),
        ("outage-raises", "sensor.outside_f raises while sensor.outside is unavailable"),
        ("outage-fires", 'outage of event.remote fires "Remote"'),
        ("outage-fires", 'sensor.tank, through sensor.tank_level, fires "Tank low"'),
        ("outage-raises", '"Report" raises while sensor.cellar is unavailable: float got invalid'),
        ("clock-change-run", '"Nightly" is skipped when the clocks go forward and runs twice'),
        ("dropped-run", '"Shed" ignores the same trigger again'),
        ("lost-on-restart", 'a restart during the timer in "Dry" leaves switch.dryer on'),
        ("automation-fight", '"Air" and "Draught" fight over switch.fan'),
    ]
    assert [f["rule"] for f in findings] == [rule for rule, _ in expected]  # in order of rank
    for finding, (rule, words) in zip(findings, expected, strict=True):
        assert words in finding["message"]
        assert finding["severity"] == ("error" if rule == "automation-loop" else "warning")
        assert ("hassay explain" in finding["hint"]) == (rule == "automation-fight")  # or a cure
    assert run.status == 1
    assert [skip["what"].partition(" at ")[0] for skip in run.json["skipped"]] == ['"Leap day"']
    assert "Triggered 15 of 16 automations" in run.json["summary"][0]

    before = outcomes(folder)
    assert list(before.values()) == ["failed"] * len(expected)
    cured = home(tmp_path / "cured", cured=True)
    shutil.copytree(folder / "tests/stress", cured / "tests/stress")
    assert outcomes(cured) == dict.fromkeys(before, "passed")
    assert stress(cured).json["findings"] == []

    # What else is tried, and on how many engines, changes no finding.
    alone = stress(folder, "-k", "Water", "--jobs", "1").json["findings"]
    assert alone == [finding for finding in findings if '"Water"' in finding["message"]]


def test_a_test_holds_what_it_needs_and_a_coincidence_is_no_fight(tmp_path):
    others = " ".join(f"{{{{ states('sensor.other_{n}') }}}}" for n in range(6))
    automations = [
        automation("Arrive", state("binary_sensor.door", "on"), do("lock.unlock", "lock.door")),
        automation(
            "Noon",  # which is when trials start
            [{"trigger": "time", "at": "12:00:00"}, state("binary_sensor.door", "off")],
            do("lock.lock", "lock.door"),
        ),
        automation(
            "Tell",
            {"trigger": "state", "entity_id": "binary_sensor.shed", "to": "off"},
            tell(f"{{{{ states('sensor.needed') | float }}}} {others}"),
        ),
        automation(
            "Porch",
            {"trigger": "event", "event_type": "dusk"},
            do("light.turn_on", "light.porch"),
            {"delay": "02:00:00"},
            do("light.turn_off", "light.porch"),
            max_exceeded="silent",
        ),
        automation("Tick", {"trigger": "time_pattern", "seconds": "/1"}, do("fan.toggle", "fan.a")),
    ]
    write(tmp_path, {"configuration.yaml": {"automation": automations}})
    findings = stress(tmp_path, "--ha-version", LATEST).json["findings"]
    given = {f["rule"]: yaml.safe_load(f["test"])["tests"][0]["given"] for f in findings}
    assert given.keys() == {"outage-fires", "outage-raises", "lost-on-restart"}
    assert given["outage-fires"] == {"binary_sensor.shed": "off", "sensor.needed": "20"}
    assert given["lost-on-restart"] == {"automation.tick": "off", "light.porch": "off"}


def test_the_fault_suites_home_and_a_cured_copy(tmp_path):
    run = hassay("stress", FAULTS / "home")
    assert run.status == 0
    assert run.out.count("warning[") == 1
    assert 'a restart during the delay in "Porch at sunset" leaves light.porch on' in run.out
    assert "automations.yaml:34:7" in run.out

    text = (FAULTS / "home/automations.yaml").read_text()
    text = text.replace(
        '    - delay: "02:00:00"\n',
        '- alias: Porch off\n  triggers: {trigger: sun, event: sunset, offset: "01:45:00"}\n'
        "  actions:\n",
    )
    cured = stress(small_home(tmp_path, {"automations.yaml": text}), "--strict")
    assert (cured.status, cured.json["findings"]) == (0, [])


def test_ignore_comments_and_the_baseline_apply(tmp_path):
    text = (FAULTS / "home/automations.yaml").read_text()
    delay = '- delay: "02:00:00"'
    text = text.replace(delay, f"{delay}  # hassay: ignore[lost-on-restart]")
    text += BUTTON
    small_home(tmp_path, {"automations.yaml": text})
    assert "accepting 1 finding" in hassay("stress", tmp_path, "--update-baseline").out
    write(tmp_path, {"automations.yaml": f"# The lines move.\n{text}"})
    run = stress(tmp_path, "--strict")
    assert (run.status, run.json["findings"]) == (0, [])
    assert "Ignored by comments: 1 finding" in run.json["summary"]
    assert "Accepted by the baseline: 1 finding" in run.json["summary"]


def test_finding_nothing_to_stress_is_an_error(tmp_path):
    write(tmp_path, {"configuration.yaml": "sun:", "hassay.toml": f'ha_version = "{LATEST}"'})
    for options, words in (((), "there is no automation"), (("-k", "x"), "no automation matches")):
        run = hassay("stress", tmp_path, *options)
        assert (run.status, words in run.err) == (2, True)
