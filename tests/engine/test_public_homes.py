"""The eight public homes, as they are."""

from collections import Counter

import pytest

from hassay.check.run import check
from support import SHARED, needs_shared

pytestmark = needs_shared

# Static rules that report some of these homes' faults in the engine's place.
SAID_SOONER = ("removed-field", "unquoted-entity-id")
# Every error from those, and tiers 1 and 4, by file. Model-labelled: each is a real fault.
ENGINE_ERRORS = {
    "CCOSTAN": {
        "packages/powerwall.yaml": 3,
        "packages/rheem_econet.yaml": 1,
        "packages/royalcaribbean.yaml": 1,
        "packages/youtube.yaml": 1,
    },
    "basnijholt": {
        "automations/control_switches.yaml": 1,
        "includes/influxdb.yaml": 5,
        "includes/templates.yaml": 2,
        "scripts.yaml": 2,
    },
    "denysdovhan": {"scripts.yaml": 2},
    "frenck": {},
    "golles": {},
    "miggi92": {
        "integrations/homeassistant.yaml": 1,
        "lovelace/views/mobile/33_car.yaml": 1,
    },
    "thijsputman": {"configuration.yaml": 1, "influx_db.yaml": 5},
    "tinuva": {
        "packages/energy/goodwe/goodwe_dis_charge_times.yaml": 1,
        "packages/energy/solcast/solcast_rest.yaml": 1,
    },
}


@pytest.mark.parametrize("name", ENGINE_ERRORS)
def test_a_public_home_is_checked_and_runs_a_day(name, warm):
    engines = warm.engines(SHARED / "homes" / name)
    errors = [f for f in check(engines.project, engines=engines).findings if f.severity == "error"]
    seen = [f for f in errors if f.tier in (1, 4) or f.rule in SAID_SOONER]
    assert Counter(f.file for f in seen) == ENGINE_ERRORS[name]
    duplicates = [f.file for f in errors if f.rule == "duplicate-id"]
    assert duplicates == (["packages/energy/goodwe/goodwe_dod.yaml"] if name == "tinuva" else [])

    with engines.take() as engine, engine.open("2026-06-15 00:00:00") as home:
        home.seconds_left = 900
        home.wait(86_400)
        states = home.states()
    assert home.now.isoformat(" ", "seconds").startswith("2026-06-16 00:00:00")
    loaded = [
        n for n, s in states.items() if n.startswith("automation.") and s["state"] in ("on", "off")
    ]
    written = sum(routine.domain == "automation" for routine in engines.project.routines)
    assert len(loaded) >= written - len(duplicates)
