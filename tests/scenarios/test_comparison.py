from datetime import UTC, datetime, timedelta, timezone
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hassay.scenarios.adapter import Adapter
from hassay.scenarios.capturing.sanitise import without_secrets
from hassay.scenarios.comparing.comparison import compare
from hassay.scenarios.comparing.explanation import explain
from hassay.scenarios.folders import read_folder
from hassay.scenarios.haeo import Haeo
from hassay.scenarios.pictures import draw
from hassay.scenarios.pictures.chart import Panel, Trace, chart
from hassay.scenarios.tables import table
from hassay.sim.inputs import shifted
from scenario_support import scenario, state

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
numbers = st.floats(-1e12, 1e12)
NOON = datetime(2026, 6, 15, 12, tzinfo=UTC)


def hourly(name, values, **attributes):
    times = ((NOON + timedelta(hours=hour)).isoformat() for hour in range(len(values)))
    forecast = [{"time": time, "value": value} for time, value in zip(times, values, strict=True)]
    return {name: state(name, str(values[0]), forecast=forecast, **attributes)}


def differs(before, after):
    sides = ({"sensor.a": state("sensor.a", "on", held=value)} for value in (before, after))
    return compare(*sides, [], Adapter()).fails


@quick
@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.integers(-700, 800))
def test_timestamps_compare_as_instants(moment, minutes):
    moment = moment.replace(tzinfo=UTC)
    other = f"{moment.astimezone(timezone(timedelta(minutes=minutes))):%Y-%m-%dT%H:%M:%S.%f%z}"
    assert not differs(moment.isoformat(), other)
    assert not differs({moment.isoformat(): 1}, {other: 1})
    assert differs((moment + timedelta(microseconds=1)).isoformat(), other)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (1, True),
        (1, "1"),
        (1781524800, 1781524801),
        (0.1, 0.1001),
        ([1], [1, 1]),
        ({}, {"a": None}),
    ],
)
def test_these_differ(before, after):
    assert differs(before, after) and not differs(after, after)


@quick
@given(st.lists(numbers, min_size=1, max_size=6), st.sampled_from([Adapter(), Haeo()]))
def test_rounding_is_settled_after_once_and_stays_near(values, adapter):
    once = adapter.outputs(hourly("sensor.a", values))
    assert adapter.outputs(once) == once
    rounded = list(adapter.points(once["sensor.a"]).values())
    assert rounded == pytest.approx(values, abs=max(map(abs, values)) / 90 + 1e-9)


def test_haeo_rounds_to_the_entitys_largest_value():
    rounded = Haeo().outputs(hourly("sensor.a", [-0.004, 19.3939, True]))["sensor.a"]
    assert rounded["state"] == "0.0"
    assert [item["value"] for item in rounded["attributes"]["forecast"]] == [0.0, 19.4, 1.0]


def test_a_vanished_entity_fails_and_a_disabled_one_does_not():
    stored = hourly("sensor.a_shadow_price", [1.0])
    assert compare(stored, {}, [], Haeo()).fails
    disabled = compare(stored, {}, ["sensor.a_shadow_price"], Haeo())
    assert (disabled.fails, disabled.disabled) == (False, ["sensor.a_shadow_price"])


def test_haeo_lets_shadow_prices_move():
    sides = [hourly("sensor.a", [value], field_type="shadow_price") for value in (1.0, 2.0)]
    assert compare(*sides, [], Adapter()).fails and not compare(*sides, [], Haeo()).fails


def test_a_difference_shows_each_entitys_first_and_largest_change():
    def plan(cost, values):
        return hourly("sensor.cost", [cost]) | hourly("sensor.power", values)

    found = compare(plan(1.0, [1, 2, 3, 4]), plan(1.0, [1, 2.5, 9, 5]), [], Adapter())
    assert explain(found, Adapter(), timezone(timedelta(hours=1))).splitlines()[1:] == [
        "sensor.power: 3 changes",
        "  first    forecast[1].value at Mon 14:00: 2 -> 2.5",
        "  largest  forecast[2].value at Mon 15:00: 3 -> 9",
    ]


@pytest.mark.parametrize(
    ("cost", "power", "verdict"),
    [("1", 10.1, "Small shifts"), ("1", 20.0, "Large shifts"), ("2", 10.1, "3 elements changed")],
)
def test_shifts_are_called_small_only_if_they_are_and_the_objective_stands(cost, power, verdict):
    def plan(cost, power):
        flows = hourly("sensor.a", [1, power]) | hourly("sensor.b", [1, -power])
        return {"sensor.plan_cost": state("sensor.plan_cost", cost), **flows}

    found = compare(plan("1", 10.0), plan(cost, power), [], Adapter())
    assert explain(found, Adapter(), UTC).startswith(verdict)


@quick
@given(st.text(max_size=20), st.lists(numbers, min_size=1, max_size=5), st.integers(1, 10**7))
def test_any_name_and_values_make_a_well_formed_picture(name, values, step):
    points = {NOON + timedelta(seconds=step * at): value for at, value in enumerate(values)}
    text = chart(f"<script>{name}", name, [Panel(name, [Trace(name, "#000", points)])], UTC)
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(text).iter()}
    assert tags == {"svg", "title", "rect", "text", "path"}


@pytest.mark.parametrize(
    "held",
    [
        {"password": "planted"},
        state("sensor.guest_wifi_password", "planted"),
        state("input_text.door", "planted", mode="password"),
        {"Access-Token": "planted"},
        {"token": {"value": "planted", "expires_in": 3}},
        {"accesstoken": "planted", "password2": "planted", "2fa_secret": "planted"},
        {"mqtt.password": "planted", "Broker.Auth.Password": "planted"},
        {"headers": [{"name": "Authorization", "value": "Basic plantedAbw=="}]},
        {"certificate": "-----BEGIN EC PRIVATE KEY-----\nplanted\n"},
        {"api_key": "planted123", "source": "sensor.planted123_power"},
        {"api_keys": ["planted"]},
        {"header": "Bearer planted-planted"},
        {"anything": "eyJhbGciOi.planted.x"},
        {"url": "mqtt://me:planted@host"},
        {"client_secret": "planted-1", "note": "sent planted-1"},
    ],
)
def test_secrets_are_removed_once(held):
    cleaned, paths = without_secrets(held)
    assert "planted" not in str(cleaned) and paths
    assert without_secrets(cleaned) == (cleaned, [])


def test_ordinary_settings_are_not_taken_for_secrets():
    held = {"gpio_pin": 4, "max_tokens": 150, "bypass": "on", "country_code": "GB", "key": "a"}
    held |= {"sensor.wifi_password": {"state": "on"}, "error": "status code: 500"}
    held |= {"sensor.unread_email": "3", "tariff": "Basic Electricity", "pin_value": 1}
    assert without_secrets(held) == (held, [])


def test_a_password_that_is_a_word_leaves_entity_ids_whole():
    cleaned, _ = without_secrets({"password": "inverter", "source": "sensor.inverter_power"})
    assert cleaned == {"password": "**REDACTED**", "source": "sensor.inverter_power"}


def test_times_without_an_offset_are_shown_as_they_are_written(tmp_path):
    def plan(value):
        forecast = [{"time": "2026-06-15T18:00:00", "value": value}]
        return {"sensor.a": state("sensor.a", "on", forecast=forecast)}

    zone = ZoneInfo("Australia/Sydney")
    made = scenario(tmp_path, {}, timezone=str(zone))
    draw(read_folder(made, made), "a", Adapter(), plan(1), None)
    assert ">18:00<" in (made / "visualizations" / "forecasts.svg").read_text()
    assert "Mon 18:00    1" in table(plan(1), Adapter(), zone)
    assert "at Mon 18:00: 1 -> 2" in explain(
        compare(plan(1), plan(2), [], Adapter()), Adapter(), zone
    )


def test_shifting_moves_keys_values_and_states():
    then, now = "2026-01-01T00:00:00+10:00", "2026-01-02T01:00:00+10:00"
    inputs = [state("sensor.a", then, watts={then: 1}, forecast=[{"time": then}], day="2026")]
    assert shifted(inputs, timedelta(hours=25)) == [
        state("sensor.a", now, watts={now: 1}, forecast=[{"time": now}], day="2026")
    ]


@pytest.mark.parametrize(
    ("name", "unit", "stored"),
    [
        ("sensor.energy_production_today_east", "kWh", "48.0245"),
        ("sensor.pv_west", None, "48.0245"),
        ("sensor.meter_north", "kW", "48.0245"),
        ("sensor.attic_south", "°C", "48.0245"),
        ("sensor.gps_battery", "%", "48.0245"),
        ("sensor.car_north", None, "48.0"),
        ("sensor.car_north", "°", "48.0"),
        ("sensor.solar_latitude", None, "48.0"),
    ],
)
def test_a_reading_named_for_a_bearing_is_no_coordinate(name, unit, stored):
    given = {"entity_id": name, "state": "48.0245", "attributes": {"unit_of_measurement": unit}}
    assert without_secrets([given])[0] == [{**given, "state": stored}]


def test_nor_is_a_setting_named_for_one():
    cleaned, _ = without_secrets({"roof_east": 4.2375, "bounds": {"east": 4.2375}})
    assert cleaned == {"roof_east": 4.2375, "bounds": {"east": 4.0}}
