"""Rules reach helpers, people and dashboards that were made in the UI, and say where to click."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from stored_home import dashboard_stores, entity, helper, stored_home

from hassay.check.run import check
from hassay.project.project import Project
from hassay.report.formats import render
from hassay.source.shown import show
from hassay.source.sources import Sources
from support import STATIC, findings, hassay, write

ENTITIES = [
    *map(entity, ("sensor.cellar", "switch.heater", "light.porch", "device_tracker.phone")),
    entity("person.sam", "person"),
]
SOURCES = {
    "compensation": {"entity_id": "sensor.celar"},
    "derivative": {"source": "sensor.celar"},
    "filter": {"entity_id": "snesor.cellar"},
    "generic_hygrostat": {"humidifier": "switch.heater", "target_sensor": "sensor.celar"},
    "generic_thermostat": {"heater": "switch.haeter", "target_sensor": "sensor.cellar"},
    "group": {"entities": ["sensor.cellar", "sensor.celar"]},
    "history_stats": {"entity_id": "light.porhc", "state": ["on"]},
    "integration": {"source": "snesor.cellar"},
    "min_max": {"entity_ids": ["sensor.celar"]},
    "mold_indicator": {
        "indoor_temp_sensor": "sensor.cellar",
        "outdoor_temp_sensor": "sensor.celar",
    },
    "statistics": {"entity_id": "0" * 32},
    "switch_as_x": {"entity_id": "switch.haeter"},
    "template": {"template_type": "sensor", "state": "{{ states('sensor.celar') }}"},
    "threshold": {"entity_id": "sensor.celar", "upper": 1},
    "trend": {"entity_id": "sensor.celar"},
    "utility_meter": {"source": "sensor.celar"},
}
TILE = {"type": "tile", "entity": "light.porhc"}


def seen(home):
    return sorted((f.file, f.rule, f.severity) for f in findings(home))


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_misspelt_source_is_found_wherever_it_is(tmp_path, is_committed):
    helpers = [helper(f"sensor.my_{domain}", domain, **own) for domain, own in SOURCES.items()]
    observed = {"subentry_id": "1", "subentry_type": "observation", "title": "Lit"}
    observed["data"] = {"platform": "state", "entity_id": "light.porhc", "to_state": "on"}
    entry, own = helper("binary_sensor.my_bayesian", "bayesian")
    helpers.append((entry | {"subentries": [observed]}, own))
    used = [{"stat_consumption": "sensor.celar"}, {"stat_consumption": "tibber:used"}]
    text = {"type": "markdown", "content": "It is {{ states('sensor.celar') }}"}
    stores = {
        "person": {
            "items": [{"id": "sam", "name": "Sam", "device_trackers": ["device_tracker.phoen"]}]
        },
        "energy": {"device_consumption": used},
        "lovelace": {"config": {"views": [{"cards": [text]}]}},
        **dashboard_stores({"title": "Hall", "cards": [TILE]}),
    }
    home = stored_home(tmp_path / "live", ENTITIES, helpers, stores)
    if is_committed:
        home = write(tmp_path / "repository", {"configuration.yaml": "sun:\n"})
        assert hassay("snapshot", home, "--storage", tmp_path / "live").status == 0
    places = [f"Helpers > {entry['title']}" for entry, _ in helpers]
    places += ["People > Sam", "Dashboards > Energy", "Dashboards > Wall > Hall"]
    places.append("Dashboards > Overview > view 1")
    assert seen(home) == sorted((f"Settings > {at}", "unknown-entity", "error") for at in places)


def test_a_helpers_templates_and_actions_are_logic(tmp_path):
    switch = helper(
        "switch.lamp",
        "template",
        template_type="switch",
        value_template="{{ is_state('light.porch', 'onn') }}",
        turn_on=[{"action": "light.turn_on", "target": {"entity_id": "switch.heater"}}],
        additional_options={"availability": "{{ has_value('sensor.cellar') }}"},
    )
    group = helper("light.outside", "group", entities=[ENTITIES[2]["id"]])
    off = helper("sensor.off", "derivative", source="sensor.celar")
    off[0]["disabled_by"] = off[1]["disabled_by"] = "user"
    people = {"person": {"items": [{"id": "sam", "device_trackers": ["device_tracker.phone"]}]}}
    home = stored_home(tmp_path, ENTITIES, [switch, group, off], people)
    assert [rule for _, rule, _ in seen(home)] == ["impossible-state", "wrong-domain"]
    graph = Project(home).graph
    assert graph.members("light.outside") == ["light.porch"]
    assert {"light.porch", "sensor.cellar"} < set(graph.upstream(["switch.lamp"]))
    assert graph.upstream(["person.sam"]) == ["person.sam", "device_tracker.phone"]


@pytest.mark.parametrize("format_name", ["terminal", "json", "junit", "sarif", "github"])
def test_every_format_says_where_to_click(tmp_path, format_name):
    home = stored_home(
        tmp_path, ENTITIES, [helper("sensor.used", "integration", source="sensor.celar")]
    )
    text = render(check(Project(home), STATIC), format_name, "repository/").replace("&gt;", ">")
    assert "Settings > Helpers > Used" in text
    assert "repository/Settings" not in text and "Used:5" not in text


def test_a_pulled_dashboard_takes_the_stored_ones_place(tmp_path):
    home = stored_home(tmp_path, ENTITIES, stores=dashboard_stores({"cards": [TILE]}))
    file = home / "lovelace/dashboard-wall.json"
    assert hassay("pull-dashboard", "wall", home).status == 0
    assert json.loads(file.read_text()) == {"views": [{"cards": [TILE]}]}
    assert seen(home) == [("lovelace/dashboard-wall.json", "unknown-entity", "error")]
    file.write_text(mended := file.read_text().replace("porhc", "porch"))
    assert seen(home) == []
    again, other = (hassay("pull-dashboard", name, home) for name in ("/dashboard-wall", "Hall"))
    assert (again.status, other.status, file.read_text()) == (2, 2, mended)
    assert "give one of dashboard-wall (Wall)" in other.err


def test_a_dashboard_with_a_token_is_pulled_only_on_request(tmp_path):
    frame = {"type": "iframe", "url": "https://example.invalid/?token=planted9f3kq7"}
    home = stored_home(tmp_path, ENTITIES, stores=dashboard_stores({"cards": [frame]}))
    refused = hassay("pull-dashboard", "Wall", home)
    assert refused.status == 2 and "planted" not in refused.err and not (home / "lovelace").exists()
    assert hassay("pull-dashboard", "Wall", home, "--keep-private").status == 0


WORDS = st.sampled_from(["light.a", "two words", "{{ 'x' }}", "a: b", "", "é", 5, 1.5, None, True])
VALUES = st.recursive(
    WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(VALUES)
def test_what_is_shown_is_the_value_as_yaml_with_each_node_in_its_place(value):
    sources = Sources(None)
    top = show(sources, "here", {"top": value})
    assert top.plain() == yaml.safe_load(sources.shown["here"]) == {"top": value}
    for node in (node for node in top.walk() if not node.children()):
        text = sources.line("here", node.location.line)[node.location.column - 1 :]
        assert yaml.safe_load(text) == node.value
