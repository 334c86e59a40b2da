import json
import random
import shutil

from hassay.client.engines import Engines
from hassay.project.project import Project
from support import EXAMPLE, write

NOISY = """
automation:
  - id: dice
    alias: Dice
    triggers: {trigger: time_pattern, minutes: /20}
    actions:
      - action: notify.mobile_app_sam_phone
        data:
          message: >
            {{ range(1000) | random }} {{ context.id }} {{ this.last_changed }}
            {{ states.light.hall.last_changed }} {{ states.input_boolean.guest_mode.last_updated }}
input_datetime: {when: {has_date: true, has_time: true}}
"""
SENSORS = ["hall_motion", "front_door", "lounge_window", "kitchen_leak"]


def record(engine, seed, cold):
    """Everything that a random day does, to the byte."""
    dice = random.Random(seed)
    at = f"2026-{dice.randint(1, 12):02}-{dice.randint(1, 28):02} {dice.randint(3, 23):02}:17:05"
    given = {"input_boolean.guest_mode": {"state": dice.choice(["on", "off"])}}
    with engine.open(at, given, cold=cold) as home:
        first = home.states()
        for _ in range(12):
            state = {"state": dice.choice(["on", "off"])}
            home.set({f"binary_sensor.{dice.choice(SENSORS)}": state})
            home.wait(dice.randint(1, 3600))
        assert home.calls
        return json.dumps([first, home.calls, home.errors, home.timeline(), home.states()])


def noisy_home(folder):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    return write(folder, {"packages/noisy.yaml": NOISY})


def test_a_forked_home_gives_what_a_cold_boot_gives(tmp_path, warm, version):
    with warm.engines(noisy_home(tmp_path), version).take() as engine:
        for seed in range(4):
            assert record(engine, seed, cold=False) == record(engine, seed, cold=True)


def test_a_new_process_gives_the_same_bytes_as_a_used_one(tmp_path, warm):
    with warm.engines(noisy_home(tmp_path)).take() as engine:
        engine.validate()
        record(engine, 1, cold=False)
        used = record(engine, 7, cold=False)
    with Engines(Project(tmp_path)) as engines, engines.take() as engine:
        assert record(engine, 7, cold=True) == used
