import pytest


@pytest.mark.parametrize(
    ("when", "period", "rate"),
    [
        ("2026-06-15 05:59:00", "offpeak", 0.09),
        ("2026-06-15 06:00:00", "standard", 0.27),
        ("2026-06-15 16:00:00", "peak", 0.42),
        ("2026-06-20 16:00:00", "standard", 0.27),
    ],
)
def test_the_rate_follows_the_clock(home, when, period, rate):
    home.at(when)
    home.expect({"sensor.tou_period": period, "sensor.tou_rate": rate})


@pytest.mark.home(at="2026-06-15 15:55:00")
def test_heavy_loads_are_shed_at_peak(home):
    home.wait("5m")
    home.expect({"switch.towel_rail": "off", "select.daily_energy": "peak"})


@pytest.mark.home(at="2026-06-15 00:30:00")
def test_water_is_heated_only_off_peak(home):
    home.wait("9h")
    switched = [
        (call["time"][11:16], call["action"])
        for call in home.calls
        if call["entity_id"] == ["switch.immersion_heater"]
    ]
    assert switched == [("03:30", "switch.turn_on"), ("05:55", "switch.turn_off")]
