import subprocess
import sys
from itertools import pairwise

import pytest

from hassay.ha import tables
from hassay.ha.descriptions import Selector
from hassay.ha.domains import ENTITY_DOMAINS
from hassay.ha.facts import Attribute, facts_for
from support import LATEST, findings, small_home

NOW, JANUARY = facts_for(LATEST), facts_for("2026.1.0")


def test_a_release_has_its_own_platforms_and_states():
    assert {"infrared", "radio_frequency", "timer_list"} <= NOW.platforms - JANUARY.platforms
    assert NOW.states("schedule") == NOW.states("update") == {"on", "off"}
    assert NOW.states("lawn_mower") - JANUARY.states("lawn_mower") == {"idle"}
    assert NOW.states("sensor") is NOW.states("person") is NOW.states("nonsense") is None
    assert NOW.usual_states("person") == {"home", "not_home"}
    assert NOW.features("cover")["SET_POSITION"] == 4


def test_attributes_have_kinds_and_values_and_can_be_removed():
    climate = NOW.attributes("climate")
    assert climate["current_temperature"] == Attribute("number", None, is_capability=False)
    assert climate["hvac_modes"] == Attribute("list", NOW.states("climate"), is_capability=True)
    assert "heating" in climate["hvac_action"].values
    assert "friendly_name" in climate
    assert "color_temp" in JANUARY.attributes("light")
    assert NOW.removed_attributes("light")["color_temp"] == "2026.3"
    assert facts_for("2026.3.2").removed_attributes("light")["color_temp"] == "2026.3"
    for version in ("2026.2.3", "2026.3.0b1", None):
        assert not facts_for(version).removed_attributes("light")


def test_a_class_has_its_units():
    sensor = NOW.device_classes("sensor")
    assert "kW" in sensor["power"].units and "kWh" not in sensor["power"].units
    assert sensor["energy"].state_classes == {"total", "total_increasing"}
    assert {"\N{MICRO SIGN}g/m³", "\N{GREEK SMALL LETTER MU}g/m³"} <= sensor["pm25"].units
    assert not sensor["timestamp"].is_numeric and sensor["timestamp"].units is None


def test_descriptions_have_fields_targets_and_responses():
    turn_on, forecasts = NOW.action("light.turn_on"), NOW.action("weather.get_forecasts")
    percent = {"min": 0, "max": 100, "unit_of_measurement": "%"}
    assert turn_on.fields["brightness_pct"].selector == Selector("number", percent)
    assert turn_on.fields["flash"].features == {frozenset({"FLASH"})}  # from a section of the form
    assert [one.domains for one in turn_on.target] == [{"light"}]
    assert (turn_on.response, forecasts.response) == ("none", "only")
    assert forecasts.fields["type"].is_required
    assert NOW.action("automation.reload").target is None
    assert NOW.action("homeassistant.turn_on").target == ()
    assert NOW.action("script.mine") is NOW.trigger("state") is None
    assert NOW.trigger("mqtt").fields["topic"].is_required
    assert not NOW.condition("light.is_on").fields["for"].is_required  # it has a default


@pytest.mark.parametrize(("older", "newer"), list(pairwise(tables.releases())))
def test_a_release_between_two_is_allowed_what_either_allows(older, newer):
    between = facts_for(older.rpartition(".")[0] + ".9")
    for side in map(facts_for, (older, newer)):
        for domain in side.platforms | (ENTITY_DOMAINS - NOW.platforms):
            assert side.usual_states(domain) <= between.usual_states(domain)
            assert side.attributes(domain).keys() <= between.attributes(domain).keys()
            assert not between.removed_attributes(domain).keys() & side.attributes(domain).keys()
        for name, changes in tables.table("actions").items():
            if newer in changes and (theirs := side.action(name)):
                assert theirs.fields.keys() <= between.action(name).fields.keys()
                for key, field in between.action(name).fields.items():
                    assert not field.is_required or theirs.fields[key].is_required
                    assert key not in theirs.fields or field.selector in (
                        None,
                        theirs.fields[key].selector,
                    )


@pytest.mark.parametrize(
    ("version", "entity_id", "state", "is_reported"),
    [
        (LATEST, "weather.home", "rain", True),
        (LATEST, "weather.home", "rainy", False),
        (LATEST, "camera.door", "on", True),
        (LATEST, "lawn_mower.rob", "idle", False),
        ("2026.1.3", "lawn_mower.rob", "idle", True),
        (LATEST, "media_player.tv", "standby", False),  # removed, but a custom one may give it
        (LATEST, "water_heater.tank", "boost", False),
        ("2027.6.0", "vacuum.rob", "mopping", False),  # a later release may add it
        ("2027.6.0", "vacuum.rob", "Docked", True),
    ],
)
def test_impossible_states_follow_the_release(tmp_path, version, entity_id, state, is_reported):
    automation = f"""
        - id: a
          alias: A
          triggers: [{{trigger: state, entity_id: {entity_id}, to: "{state}"}}]
          actions: []
        """
    found = findings(small_home(tmp_path, {"automations.yaml": automation}), (3,), version)
    assert any(finding.rule == "impossible-state" for finding in found) == is_reported


def test_a_table_is_read_only_when_it_is_asked_for():
    code = """if True:
        from hassay.ha import domains, facts, tables
        facts.facts_for(None).states("light")
        print(tables.table.cache_info().currsize)"""
    assert (
        subprocess.check_output([sys.executable, "-S", "-c", code], cwd=tables.FOLDER.parents[2])
        == b"2\n"
    )
