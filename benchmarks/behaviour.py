"""200 tests on 200 automations, beside pytest-homeassistant-custom-component.

Each test has its own start time and its own Home Assistant. Whole commands are timed, each held to
one core, so that hassay gains nothing from having two processes.
"""

import json
import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from measuring import HASSAY, NO_NETWORK, expecting, measure, typical
from targets import BEHAVIOUR

from hassay.base.cache import cache_folder
from hassay.environments.building import build_once, uv
from hassay.environments.environment import Environment

VERSION = "2026.10.4"  # the newest that the peer supports
PEER = "pytest-homeassistant-custom-component==0.13.375"
ROOMS = TESTS = 200
ROUNDS = 3
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
PEER_TEST = """
import asyncio, json, pathlib
from datetime import timedelta
import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_fire_time_changed, async_mock_service

HERE = pathlib.Path(__file__).parent

@pytest.fixture(autouse=True)
def enable_event_loop_debug():
    "Off, which is the peer at its fastest."

@pytest.fixture
def expected_lingering_timers():
    return True

@pytest.mark.parametrize(("room", "start"), json.loads((HERE / "starts.json").read_text()))
async def test_room(hass, freezer, room, start):
    asyncio.get_running_loop().set_debug(False)
    freezer.move_to(start)
    calls = async_mock_service(hass, "light", "turn_off")
    hass.states.async_set(f"binary_sensor.motion_{room}", "on")
    config = json.loads((HERE / "configuration.yaml").read_text())
    assert await async_setup_component(hass, "automation", config)
    await hass.async_block_till_done()
    hass.states.async_set(f"binary_sensor.motion_{room}", "off")
    await hass.async_block_till_done()
    for seconds, expected in ((299, []), (2, [[f"light.room_{room}"]])):
        freezer.tick(timedelta(seconds=seconds))
        async_fire_time_changed(hass)
        await hass.async_block_till_done()
        assert [call.data["entity_id"] for call in calls] == expected
"""


def automation(room: int) -> dict:
    quiet = {"entity_id": f"binary_sensor.motion_{room}", "to": "off", "for": "00:05:00"}
    return {
        "id": f"room_{room}",
        "alias": f"Room {room}",
        "triggers": [{"trigger": "state", **quiet}],
        "conditions": ["{{ now().year > %d }}" % room],  # noqa: UP031
        "actions": [{"action": "light.turn_off", "target": {"entity_id": f"light.room_{room}"}}],
    }


def behaviour_test(room: int, start: str) -> dict:
    return {
        "name": f"room {room} at {start}",
        "at": start,
        "given": {f"binary_sensor.motion_{room}": "on"},
        "steps": [
            {"set": {f"binary_sensor.motion_{room}": "off"}},
            {"wait": "299s"},
            {"expect_calls": []},
            {"wait": "2s"},
            {"expect_calls": [{"action": "light.turn_off", "entity_id": f"light.room_{room}"}]},
        ],
    }


def write_home(home: Path, tests: int) -> None:
    first = datetime(2026, 1, 1)
    starts = [(n % ROOMS, str(first + timedelta(minutes=217 * n))) for n in range(tests)]
    (home / "tests").mkdir(exist_ok=True)
    for name, content in {
        "configuration.yaml": {"automation": [automation(room) for room in range(ROOMS)]},
        "tests/rooms.test.yaml": {"tests": [behaviour_test(*start) for start in starts]},
        "starts.json": starts,
    }.items():
        (home / name).write_text(json.dumps(content))
    (home / "peer.py").write_text(PEER_TEST)


def build_peer(folder: Path) -> None:
    uv("venv", "--python", Environment(VERSION).python, folder)
    packages = (f"homeassistant=={VERSION}", PEER)
    uv("pip", "install", "--python", folder, "--compile-bytecode", *packages)


def run() -> bool:
    peer = build_once(cache_folder() / "peers" / f"pytest-ha-{VERSION}", "bin/pytest", build_peer)
    pytest = [*NO_NETWORK, peer / "bin/pytest", "-q", "-o", "asyncio_mode=auto", "peer.py"]
    hassay = [*HASSAY, "test", "--no-check", "--ha-version", VERSION]
    with tempfile.TemporaryDirectory() as folder:

        def timed(label: str, tests: int, command: list, rounds: int = 1) -> float:
            write_home(Path(folder), tests)
            sign = f"{tests} passed" if "peer.py" in command else f"Passed: {tests:,} test"
            cost = typical([expecting(sign, measure(command, Path(folder))) for _ in range(rounds)])
            spent = f"{cost.seconds:7.1f} s{cost.processor:7.1f} s of processor"
            print(f"{label:28}{tests:5} tests{spent}{cost.megabytes:5.0f} MB", flush=True)
            return cost.seconds

        for command in (pytest, hassay):
            timed("fetching and compiling", 1, command)
        peer_takes = timed("the peer, on one core", TESTS, [*ONE_CORE, *pytest])
        alone = timed("hassay, on one core", TESTS, [*ONE_CORE, *hassay, "--jobs", "1"], ROUNDS)
        usual = timed("hassay, an engine a core", TESTS, hassay, ROUNDS)
    print(f"{peer_takes / usual:.1f} times the peer's speed with an engine a core")
    return BEHAVIOUR.judge("on one core, times the peer's speed", peer_takes / alone)
