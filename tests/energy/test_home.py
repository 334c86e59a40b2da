"""Automations on the real Home Assistant, in closed loop with the simulated battery."""

import pstats
from contextlib import closing
from dataclasses import replace

import pytest
from pytest import approx

from energy_support import problem, run
from hassay.base.errors import CannotRun
from hassay.energy.inputs.generator import generate
from hassay.energy.inputs.scenario_file import write_scenarios
from hassay.energy.job import Job
from hassay.energy.plan import PlannerFailed
from hassay.energy.planners import open_planner
from hassay.energy.planners.home_entities import HomeEntities
from hassay.energy.referee import Flow, play
from hassay.project.energy_settings import Energy
from hassay.project.settings import parse_settings
from support import EXAMPLE, LATEST, write

SETTINGS = f"""
    ha_version = "{LATEST}"
    [energy.sensors]
    stored_energy = "sensor.stored"
    load_power = "sensor.load"
    pv_power = "sensor.sun"
    [energy.controls]
    mode = "input_select.mode"
    modes = {{ eco = "self_consumption", boost = "charge", manual = "power" }}
    battery_power = "input_number.power"
    positive_power = "charge"
    [energy.units]
    "sensor.stored" = "kWh"
    "sensor.load" = "W"
    "sensor.sun" = "W"
"""
CONFIGURATION = """
    homeassistant: {time_zone: Australia/Sydney}
    input_select:
      mode: {options: [eco, boost, manual]}
    input_number:
      power: {min: -9000, max: 9000, initial: 0, unit_of_measurement: W}
    automation:
      - triggers: {trigger: time, at: "00:00:00"}
        actions: {action: input_select.select_option, entity_id: input_select.mode,
                  data: {option: boost}}
      - triggers: {trigger: numeric_state, entity_id: sensor.stored, above: 6.5}
        actions: {action: input_select.select_option, entity_id: input_select.mode,
                  data: {option: manual}}
      - triggers: {trigger: state, entity_id: sensor.sun}
        actions:
          - delay: 5
          - action: input_number.set_value
            entity_id: input_number.power
            data: {value: "{{ states('sensor.sun') | float / 2 }}"}
      - triggers: {trigger: numeric_state, entity_id: sensor.load, above: 50000}
        variables: {key: !secret key}
        actions: {action: input_select.select_option, entity_id: input_select.mode,
                  data: {option: "{{ key }}"}}
"""


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    files = {
        "hassay.toml": SETTINGS,
        "configuration.yaml": CONFIGURATION,
        "secrets.yaml": "key: hunter22",
    }
    folder = write(tmp_path_factory.mktemp("home"), files)
    with closing(open_planner(Job("home", home=folder))) as opened:
        yield opened


LOOP = problem(
    [1] * 4,
    pv=[0, 0, 1, 2],
    series={"pv10_kw": [0, 0, 0.5, 1]},
    battery={"charge_kw": 1},
    metric={"pv10_weight": 0.5},
)


def test_the_home_answers_its_clock_its_battery_and_the_future_that_comes(planner):
    planned = planner.plan(LOOP)
    assert [command.mode for command in planned.plan] == ["charge", "charge", "power", "power"]
    assert play(LOOP, planned.plan).stored_kwh == approx([5, 6, 7, 7.5, 8.5])
    assert play(LOOP.low_future(), planned.low_plan).stored_kwh == approx([5, 6, 7, 7.25, 7.75])


def test_an_automation_that_raises_fails_that_scenario_alone(planner):
    with pytest.raises(PlannerFailed, match=r"configuration.yaml:\d+.*\*\*\*") as failure:
        planner.plan(problem([1, 60]))
    assert "hunter22" not in str(failure.value)
    assert planner.plan(LOOP).plan[0].mode == "charge"


@pytest.mark.parametrize(
    ("seconds", "raises"),
    [
        ("1 / 0", True),
        ("states('sensor.stored') | int(0) / 0", True),
        ("states('sensor.stored') | float", False),
    ],
)
def test_a_home_whose_start_up_raises_gets_no_score(tmp_path, seconds, raises):
    at_start = f"""
      - triggers: {{trigger: homeassistant, event: start}}
        actions: {{delay: "{{{{ {seconds} }}}}"}}
"""
    files = {"hassay.toml": SETTINGS, "secrets.yaml": "key: hunter22"}
    folder = write(tmp_path, {**files, "configuration.yaml": CONFIGURATION + at_start})
    with closing(open_planner(Job("home", home=folder))) as opened:
        if raises:
            with pytest.raises(PlannerFailed, match=r"configuration.yaml:\d+.*division by zero"):
                opened.plan(LOOP)
        else:
            assert opened.plan(LOOP).plan[0].mode == "charge"


def test_the_profile_is_of_home_assistant(planner, tmp_path):
    planner.profile(LOOP, tmp_path / "p.prof")
    assert "async_trigger" in {name for _, _, name in pstats.Stats(str(tmp_path / "p.prof")).stats}


def test_an_edit_to_the_configuration_would_restart_a_run(planner):
    assert {"configuration.yaml", "hassay.toml"} <= {path.name for path in planner.files()}


def test_the_example_home_beats_self_consumption_on_a_night_rate(tmp_path):
    scenario = generate(0, 7, 24)
    assert scenario["labels"]["import"] == "two-rate"
    scenario["battery"]["initial_kwh"] = 0
    write_scenarios(path := tmp_path / "s.yaml", [scenario])
    (home,) = run(path, tmp_path / "a.json", "--planner", "home", "--home", EXAMPLE)
    (plain,) = run(path, tmp_path / "b.json", "--planner", "self-consumption")
    assert home["import_kwh_battery"] > 0
    assert plain["score"] < home["score"] < 1


def test_readings_are_in_each_entitys_unit():
    roles = {"import_price": "EUR/kWh", "export_price": "p/kWh", "grid_power": "W"}
    roles |= {"battery_percent": "%", "pv_energy_ahead": "Wh", "battery_power": "kW"}
    settings = Energy(
        sensors={role: f"sensor.{role}" for role in roles}, controls={"battery_power": "number.set"}
    )
    units = {**{f"sensor.{role}": unit for role, unit in roles.items()}, "number.set": "kW"}
    states = {name: {"attributes": {"unit_of_measurement": unit}} for name, unit in units.items()}
    posed = replace(problem([1] * 30, 2, 25, 5), prices_in_cents=True)
    shown = (
        HomeEntities(settings, states)
        .readings(posed, posed, posed.start)
        .at(1, 4, Flow(2, 0, -1, 0))
    )
    assert [float(shown[f"sensor.{role}"]["state"]) for role in roles] == [
        0.25,
        5,
        -1e3,
        40,
        48e3,
        2,
    ]
    forecast = shown["sensor.import_price"]["attributes"]["forecast"]
    assert (len(forecast), forecast[0]) == (24, {"time": "2026-06-15T01:00:00", "value": 0.25})
    states["sensor.grid_power"]["attributes"].clear()
    with pytest.raises(CannotRun, match=r"sensor.grid_power must be in W or kW"):
        HomeEntities(settings, states)


@pytest.mark.parametrize(
    ("unit", "in_cents", "shown"),
    [
        ("EUR/MWh", True, 250),
        ("EUR/MWh", False, 25e3),
        ("A$/kWh", True, 0.25),
        ("GBp/kWh", True, 25),
    ],
)
def test_a_price_follows_both_parts_of_its_unit(unit, in_cents, shown):
    settings = Energy(
        sensors={"import_price": "sensor.price"},
        controls={"battery_power": "number.set"},
        units={"sensor.price": unit, "number.set": "kW"},
    )
    entities = HomeEntities(settings, {name: {} for name in settings.units})
    posed = replace(problem([1], buy=25), prices_in_cents=in_cents)
    readings = entities.readings(posed, posed, posed.start).at(0, 4, Flow(0, 0, 0, 0))
    assert float(readings["sensor.price"]["state"]) == shown


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ("", "nothing steers the battery"),
        ('mode = "select.a"', "mode and modes go together"),
        ('mode = "select.a"\nmodes = {a = "eco"}', "modes.a: Input should be 'self_consumption'"),
        ('battery_powr = "number.a"', "did you mean battery_power"),
        ('battery_power = "number.a"\nrate = "number.a"', "number.a has two roles"),
        ('battery_power = "battery"', "is not an entity id"),
    ],
)
def test_bad_settings(tmp_path, controls, message):
    with pytest.raises(CannotRun, match=message):
        parse_settings(tmp_path, f"[energy.controls]\n{controls}")


def test_a_home_that_is_not_wired_up_cannot_run(tmp_path):
    write(tmp_path, {"configuration.yaml": "sun:", "hassay.toml": f'ha_version = "{LATEST}"'})
    with pytest.raises(CannotRun, match=r"needs \[energy\]"):
        open_planner(Job("home", home=tmp_path))
    write(tmp_path, {"hassay.toml": SETTINGS})
    with pytest.raises(CannotRun, match=r"\[energy\]: unknown entity sensor.stored"):
        open_planner(Job("home", home=tmp_path))
