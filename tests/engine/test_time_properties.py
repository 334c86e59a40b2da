"""Everything due fires exactly once, by an answer that is worked out without the engine."""

import math
import random
from collections import defaultdict
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from support import LATEST, write

# Each with a day on which its clocks change, if they do.
PLACES = [
    ("Europe/London", 51.75, -1.26, "2026-10-25"),
    ("America/Los_Angeles", 47.6, -122.3, "2027-03-14"),
    ("Australia/Lord_Howe", -31.55, 159.08, "2026-10-04"),
    ("America/Santiago", -33.45, -70.67, "2027-04-04"),
    ("Asia/Kathmandu", 27.7, 85.3, "2028-02-29"),
    ("Pacific/Kiritimati", 1.87, -157.4, "2026-12-31"),
    ("Europe/Helsinki", 60.17, 24.94, "2027-03-28"),
]
DAYS = 5
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def sun_height(timestamp, latitude, longitude):
    """In degrees, from the low-precision formulae of the Astronomical Almanac."""
    days = timestamp / 86400 - 10957.5
    anomaly = math.radians(357.528 + 0.9856003 * days)
    mean = 280.460 + 0.9856474 * days
    along = math.radians(mean + 1.915 * math.sin(anomaly) + 0.020 * math.sin(2 * anomaly))
    tilt, north = math.radians(23.436), math.radians(latitude)
    declination = math.asin(math.sin(tilt) * math.sin(along))
    ascension = math.atan2(math.cos(tilt) * math.sin(along), math.cos(along))
    hour = math.radians(280.46062 + 360.98564737 * days + longitude) - ascension
    level = math.cos(north) * math.cos(declination) * math.cos(hour)
    return math.degrees(math.asin(math.sin(north) * math.sin(declination) + level))


def signed(seconds):
    return f"{'-' * (seconds < 0)}{abs(seconds) // 3600:02}:{abs(seconds) // 60 % 60:02}:00"


class Case:
    """Random triggers, each with the timestamps at which it is due."""

    def __init__(self, seed, place, is_near_a_change):
        self.chance = chance = random.Random(f"{seed} {place}")
        zone, self.latitude, self.longitude, day = place
        self.zone = ZoneInfo(zone)
        lead = chance.uniform(1.5, 3.5) if is_near_a_change else chance.uniform(-700, 700)
        anchor = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
        self.start = (anchor - lead * 86400) // 60 * 60 + chance.uniform(1, 59)
        self.end = self.start + DAYS * 86400
        whole = range(math.ceil(self.start / 60) * 60, int(self.end), 60)
        self.minutes = [(moment, datetime.fromtimestamp(moment, self.zone)) for moment in whole]
        self.triggers, self.due, self.given, self.changes = {}, {}, {}, []
        self.configuration = {
            "homeassistant": {
                "time_zone": zone,
                "latitude": self.latitude,
                "longitude": self.longitude,
                "elevation": 0,
            }
        }
        for add in (self.sun, self.time, self.pattern, self.schedule, self.calendar, self.held):
            add()
        say = lambda name: {"action": "notify.log", "data": {"message": name}}  # noqa: E731
        self.configuration["automation"] = [
            {"id": name, "triggers": trigger, "actions": say(name)}
            for name, trigger in self.triggers.items()
        ]

    def add(self, name, trigger, due):
        self.triggers[name] = trigger
        self.due[name] = [moment for moment in due if self.start < moment <= self.end]

    def when(self, matches):
        return [moment for moment, local in self.minutes if matches(local)]

    def sun(self):
        around = range(int(self.start) - 86400, int(self.end) + 86400, 60)
        is_up = [sun_height(moment, self.latitude, self.longitude) > -0.833 for moment in around]
        for event, after in (("sunrise", True), ("sunset", False)):
            turns = zip(around[1:], is_up, is_up[1:], strict=False)
            moments = [moment - 30 for moment, was, now in turns if was != now == after]
            for offset in (0, self.chance.randint(-180, 180) * 60):
                due = [moment + offset for moment in moments]
                if all(abs(m - edge) > 300 for m in due for edge in (self.start, self.end)):
                    trigger = {"trigger": "sun", "event": event, "offset": signed(offset)}
                    self.add(f"{event} {offset}", trigger, due)
            if all(abs(m - edge) > 600 for m in moments for edge in (self.start, self.end)):
                state = "above_horizon" if after else "below_horizon"
                trigger = {"trigger": "state", "entity_id": "sun.sun", "to": state}
                self.add(f"entity {state}", trigger, moments)
        self.configuration["sun"] = {}

    def time(self):
        for hour in (0, 1, 2, 3, 23, self.chance.randrange(24)):
            at = f"{hour:02}:{self.chance.randrange(60):02}"
            due = self.when(lambda local, at=at: f"{local.hour:02}:{local.minute:02}" == at)
            self.add(f"time {at}", {"trigger": "time", "at": at}, due)

    def pattern(self):
        hours, minute = self.chance.choice((3, 4, 5, 7)), self.chance.randrange(60)
        trigger = {"trigger": "time_pattern", "hours": f"/{hours}", "minutes": minute}
        self.add("pattern", trigger, self.when(lambda t: (t.hour % hours, t.minute) == (0, minute)))
        trigger = {"trigger": "time_pattern", "minutes": minute}
        self.add("hourly", trigger, self.when(lambda local: local.minute == minute))

    def schedule(self):
        days = self.chance.sample(WEEKDAYS, 3)
        edges = sorted(self.chance.sample(range(4 * 60, 23 * 60), 2))
        times = [f"{edge // 60:02}:{edge % 60:02}:00" for edge in edges]
        block = [dict(zip(("from", "to"), times, strict=True))]
        self.configuration["schedule"] = {"week": {"name": "Week", **dict.fromkeys(days, block)}}
        for state, edge in zip(("on", "off"), edges, strict=True):
            due = self.when(
                lambda t, edge=edge: (
                    WEEKDAYS[t.weekday()] in days and t.hour * 60 + t.minute == edge
                )
            )
            trigger = {"trigger": "state", "entity_id": "schedule.week", "to": state}
            self.add(f"schedule {state}", trigger, due)

    def calendar(self):
        # Every third is at a quarter-hour from the start, where the trigger fetches events again.
        begins = self.chance.choice(self.minutes[600:-1200])[0]
        begins = self.start + 900 * 200 if self.chance.random() < 1 / 3 else begins
        edges = {"start": begins, "end": begins + self.chance.randint(1, 600) * 60}
        times = {f"{k}_time": datetime.fromtimestamp(v, UTC).isoformat() for k, v in edges.items()}
        self.given["calendar.bins"] = {"state": "off", "attributes": {"message": "Bins", **times}}
        for event, moment in edges.items():
            offset = self.chance.choice((0, self.chance.randint(-300, 300) * 60))
            trigger = {"trigger": "calendar", "entity_id": "calendar.bins", "event": event}
            self.add(f"calendar {event}", trigger | {"offset": signed(offset)}, [moment + offset])

    def held(self):
        moments = sorted(self.chance.uniform(self.start, self.end) for _ in range(20))
        self.given["switch.a"] = {"state": "off"}
        self.changes = [(moment, ("on", "off")[n % 2]) for n, moment in enumerate(moments)]
        hold = self.chance.randint(1, 40_000_000) / 1000
        spells = zip(moments[::2], moments[1::2], strict=True)
        trigger = {"trigger": "state", "entity_id": "switch.a", "to": "on", "for": hold}
        self.add("held", trigger, [on + hold for on, off in spells if on + hold < off])


@pytest.mark.parametrize("place", PLACES, ids=lambda place: place[0])
def test_each_trigger_fires_when_it_is_due_and_only_then(tmp_path, warm, version, place):
    case = Case(version, place, is_near_a_change=version == LATEST or PLACES.index(place) % 2)
    write(tmp_path, {"configuration.yaml": case.configuration})
    at = datetime.fromtimestamp(case.start, UTC).isoformat()
    with warm.engines(tmp_path, version).take() as engine, engine.open(at, case.given) as home:
        for moment, state in case.changes:
            home.wait(moment - home.now.timestamp())
            home.set({"switch.a": {"state": state}})
        home.wait(case.end - home.now.timestamp())
    fired = defaultdict(list)
    for call in home.calls:
        fired[call["data"]["message"]].append(datetime.fromisoformat(call["time"]).timestamp())
    assert not home.errors
    assert sum(map(len, case.due.values())) > DAYS * 30
    for name, due in case.due.items():
        # Home Assistant works out sun.sun's state only every few minutes.
        margin = {"sun": 180, "ent": 600}.get(name[:3], 0.001)
        assert fired[name] == pytest.approx(due, abs=margin, rel=0), name
