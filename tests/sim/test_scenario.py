import socket
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from sim_support import running

from realhome import eventually
from scenario_support import contents, edit, example
from support import hassay


@pytest.fixture
def sunny(tmp_path):
    return example(tmp_path, "sunny_day") / "sunny_day"


def test_a_scenario_is_drawn_kept_current_and_follows_its_files(chromium, sunny, tmp_path_factory):
    def first_price():
        forecast = sim.ask("hass.states['sensor.import_price'].attributes.forecast")
        return datetime.fromisoformat(forecast[0]["time"])

    before = contents(sunny)
    with running(chromium, tmp_path_factory.mktemp("sim"), sunny, "--interval", 2) as sim:
        page, origin = sim.page, sim.origin
        assert origin.startswith("http://127.0.0.1:")
        assert page.request.get(f"{sim.link}x").status == 401
        assert page.request.get(f"{origin}/api/states").status == 401
        assert page.request.post(f"{origin}/api/onboarding/users").status in (401, 403, 404, 405)
        for name, value in (("Plan status", "success"), ("Battery charge", "20.0%")):
            row = page.locator("hui-sensor-entity-row").filter(has_text=name)
            expect(row).to_contain_text(value)
        first = first_price()  # captured ten minutes before the scenario's start
        assert 590 < (datetime.now(UTC) - first).total_seconds() < 660
        assert eventually(lambda: first_price() > first, 30)

        for entity_id in ("sensor.import_price", "sensor.battery_charge"):
            attributes = sim.ask("hass.states[given].attributes", entity_id)
            chart = page.locator(
                "hassay-forecast", has_text=attributes.get("friendly_name", entity_id)
            )
            points = str(len(attributes["forecast"]))
            expect(chart.locator(".series")).to_have_attribute("data-points", points)

        with socket.create_server(("127.0.0.1", 0)) as elsewhere:
            url = f"http://127.0.0.1:{elsewhere.getsockname()[1]}/"
            refusal = """url => new Promise(done => {
                document.addEventListener('securitypolicyviolation', e => done(e.blockedURI));
                setTimeout(done, 20000); fetch(url).catch(() => {})})"""
            assert page.evaluate(refusal, url) == url
        assert contents(sunny) == before

        planned = chart.locator(".series").get_attribute("d")
        with sim.restarting("started afresh"):
            edit(sunny / "config.json", lambda config: config.update(power_kw=0.1))
        sim.holds("hass.states['sensor.battery_power'].attributes.forecast.every(p => p.value < 1)")
        expect(chart.locator(".series")).not_to_have_attribute("d", planned)


def test_a_port_in_use_is_refused(sunny):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = hassay("sim", sunny, "--port", taken.getsockname()[1])
    assert done.status == 2 and "choose another with --port" in done.err
