"""The parts of a replay that need no engine."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hassay.base.errors import CannotRun
from hassay.diff.calls import SideCall, grouped
from hassay.diff.ledger import Ledger
from hassay.replay.history import Change, Event, History
from hassay.replay.history.causes import Causes
from hassay.replay.history.exported import read_export
from hassay.replay.history.sources import Source, open_history

quick = settings(max_examples=100, derandomize=True, deadline=None)
CLEAN = "entity_id,state,last_changed\nsensor.t,21.5,2026-06-15T10:00:00.000Z\n"
TEN = datetime(2026, 6, 15, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "History\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace(",", ";").replace("21.5", "21,5"),
        CLEAN.replace(",", "\t"),
        '"Last Changed", "Entity ID", "State"\n"2026-06-15 11:00:00+01:00", "Sensor.T", "21.5"',
    ],
)
def test_an_export_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "h.csv").write_bytes(text.encode())
    assert list(read_export(path)) == [Change(TEN, "sensor.t", "21.5", {})]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("sensor.t,1,2026-06-15 10:00:00", "h.csv:3: .* may be in UTC or local time"),
        ("sensor.t,1,01/02/2026 10:00", "h.csv:3: .* is not a time"),
        ("sensor.t,21,5,2026-06-15T11:00:00Z", "h.csv:3: .* more cells than the header"),
        ("Total,1,2026-06-15T11:00:00Z", "h.csv:3: 'total' is not an entity id"),
        ("sensor.t,1,2020-06-15T11:00:00Z", "the limit is 366"),
        ("", "no change of state"),
    ],
)
def test_an_export_that_is_ambiguous_or_wrong_is_refused(tmp_path, row, words):
    (path := tmp_path / "h.csv").write_text(CLEAN + row)
    with pytest.raises(CannotRun, match=words), open_history(Source(path)):
        pass


def test_thermostats_and_water_heaters_share_column_names(tmp_path):
    """A spreadsheet fills out the short rows that the History panel writes."""
    (path := tmp_path / "h.csv").write_text(
        "entity_id,state,last_changed,temperature,temperature\n"
        "climate.a,heat,2026-06-15T10:00:00Z,20,\nwater_heater.a,eco,2026-06-15T10:00:00Z,,5.5E+01\n"
    )
    assert [change.attributes["temperature"] for change in read_export(path)] == [20, 55]


def test_days_start_from_the_states_of_that_moment(tmp_path):
    rows = "".join(f"sensor.t,{day},2026-06-{day}T10:00:00Z\n" for day in (20, 16, 18))
    (path := tmp_path / "h.csv").write_text(CLEAN + rows)
    with open_history(Source(path, days=3)) as history:
        assert [change.state for change in history.opening([])] == ["16"]
        assert [change.state for change in history.records(["sensor.t"])] == ["18", "20"]


class Listed(History):
    start = 0

    def __init__(self, *records, downtimes=()):
        self._records, self.downtimes = records, downtimes

    def opening(self, wanted):
        return [Change(0, "light.a", "off", {"icon": "x"})]

    def records(self, wanted):
        return iter(self._records)

    def inputs(self):
        return list(Causes(self, self.opening([]), lambda *call: None).inputs([]))


def light(time, state, context=None, **attributes):
    return Change(time, "light.a", state, {"icon": "x", **attributes}, context)


def of_light(time, delta, may_be_echo=False):
    rest = {"delta": delta, "may_be_echo": may_be_echo}
    return {"kind": "state", "time": time, "entity_id": "light.a", **rest}


def call(time, context, domain="light"):
    return Event(time, "call_service", {"domain": domain, "service": "turn_on"}, context, None)


RUN = Event(1, "automation_triggered", {"entity_id": "automation.a"}, b"run", None)


def test_a_hand_on_the_switch_is_an_input_though_it_has_the_automations_context():
    history = Listed(RUN, call(1, b"run"), light(1, "on", b"run"), light(3, "off", b"run"))
    assert history.inputs() == [of_light(3, {"state": "off"}, may_be_echo=True)]


def test_an_attribute_does_not_carry_the_old_effect_along():
    history = Listed(RUN, call(1, b"run"), light(1, "on", b"run"), light(60, "on", b"x", signal=3))
    assert history.inputs() == [of_light(60, {"attributes": {"signal": 3}, "removed": []})]


def test_only_a_persons_own_call_is_an_input():
    history = Listed(call(1, b"me", "scene"), call(1, b"me"), RUN, call(2, b"run", "scene"))
    assert history.inputs() == [{"kind": "call", "time": 1, "action": "scene.turn_on", "data": {}}]


def test_a_homes_own_event_is_an_input_whatever_its_name_resembles():
    own = ["service_request", "state_machine_step", "homeassistant_button"]
    events = (Event(1, name, {}, None, None) for name in (*own, "service_removed"))
    assert [one["event_type"] for one in Listed(*events).inputs()] == own


def test_what_changes_during_a_restart_triggers_nothing():
    records = light(11, "on"), light(12, "unavailable"), light(13, "on"), light(30, "off")
    restart, later = Listed(*records, downtimes=[(10, 20)]).inputs()
    assert (restart["kind"], restart["time"], restart["down"]) == ("restart", 10, 10)
    assert restart["meanwhile"] == {"light.a": {"state": "on", "attributes": {}}}
    assert later["time"] == 30


def made(side, times, **data):
    call = {"action": "light.turn_off", "entity_id": ["light.a"], "data": data}
    return [SideCall(side, time, call, None) for time in times]


@pytest.mark.parametrize(
    ("base", "head", "sentence"),
    [
        (
            made("base", [0, 400, 800]),
            made("head", [300, 700, 1100]),
            "3 calls, each 5 minutes later",
        ),
        (made("base", [90]), made("head", [0]), "1 call, 1 minute 30 seconds earlier"),
        (
            made("base", [0, 9000]),
            made("head", [60, 9600]),
            "2 calls, 1 minute to 10 minutes later",
        ),
        (made("base", [0], level=1), made("head", [0], level=2), "1 call with a different level"),
        (made("base", [0], a=1.0), made("head", [0], a=1, b=None), "1 call with a different b"),
        (made("base", [0]), made("head", [50_000]), "1 call no longer happens; 1 is new"),
    ],
)
def test_sentences(base, head, sentence):
    assert [group.sentence for group in grouped(base, head, 1e9, {})] == [sentence]


moments = st.lists(st.integers(0, 3000).map(lambda n: n * 10), max_size=25)


@quick
@given(moments, moments)
def test_every_call_that_only_one_side_made_is_reported_once(base, head):
    ledger = Ledger(1)
    for is_head, calls in ((False, made("base", base)), (True, made("head", head))):
        for one in calls:
            ledger.add(is_head, one.target, one.timestamp, one)
    groups = grouped(ledger.left(False), ledger.left(True), 1e9, {})
    reported = [(one.side, one.timestamp) for group in groups for one in group.calls]
    for time in {*base, *head}:
        surplus = base.count(time) - head.count(time)
        assert reported.count(("base", time)) == max(0, surplus)
        assert reported.count(("head", time)) == max(0, -surplus)
