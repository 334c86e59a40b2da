"""Helpers that were made in the UI are computed afresh from their recorded sources."""

from home_of_helpers import home
from recordings import database

from hassay.project.project import Project
from hassay.replay.history.sources import Source
from hassay.replay.run import Options, replay
from support import LATEST, write

TOLD = """
automation:
  - triggers:
      trigger: state
      entity_id: [binary_sensor.dark, sensor.daily, person.sam, switch.a]
      to:
    actions: {action: notify.phone, data: {message: "{{ trigger.to_state.state }} SIDE"}}
"""
HISTORY = [
    (0, "sensor.lux", "200"),
    (0, "sensor.energy", "500"),
    (0, "sensor.daily", "7"),
    (0, "sensor.t", "24"),
    (0, "switch.a", "off"),
    (0, "climate.den", "heat", {"temperature": 23}),
    (0, "device_tracker.phone", "home"),
    (1, "sensor.lux", "3"),
    (2, "sensor.energy", "502"),
    (3, "device_tracker.phone", "Work"),
    (4, "sensor.t", "22"),
    (5, "sensor.lux", "4"),
]


def test_they_start_as_recorded_and_follow_their_sources(tmp_path):
    sides = [
        Project(write(home(tmp_path / s), {"configuration.yaml": TOLD.replace("SIDE", s)}), LATEST)
        for s in ("base", "head")
    ]
    report = replay(*sides, Options(Source(database(tmp_path / "h.db", HISTORY)), "both"))
    told = [one.data["message"] for one in report.differences if one.side == "head"]
    assert told == ["on head", "9 head", "Work head", "on head"]
