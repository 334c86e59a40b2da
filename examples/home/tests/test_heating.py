import pytest


def target(home):
    return home.attributes("climate.lounge")["temperature"]


@pytest.mark.home(at="2026-01-12 06:00:00")
def test_a_working_day_has_two_warm_spells(home):
    for time, degrees in [("06:30", 20), ("08:30", 15), ("17:00", 20), ("22:00", 15)]:
        home.wait_until(time)
        assert target(home) == degrees


@pytest.mark.home(at="2026-01-12 06:00:00", given={"input_boolean.holiday": "on"})
def test_a_holiday_keeps_only_the_frost_off(home):
    home.wait_until("06:30")
    assert target(home) == 10


def test_an_open_window_pauses_the_heating_even_across_a_restart(home):
    home.set("binary_sensor.lounge_window", "on")
    home.wait("2m")
    home.expect("climate.lounge", "off")
    home.restart(down="1m")
    home.set("binary_sensor.lounge_window", "off")
    home.expect("climate.lounge", "heat")


def test_closing_the_window_does_not_start_heating_that_was_off(home):
    home.given({"climate.lounge": "off"})
    home.set("binary_sensor.lounge_window", "on")
    home.wait("10m")
    home.set("binary_sensor.lounge_window", "off")
    home.expect_calls([])
