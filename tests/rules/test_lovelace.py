import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hassay.project.project import Project
from support import EXAMPLE, SHARED, findings, hassay, needs_shared, places, small_home, write

FILE = "lovelace/home.json"
RULES = {"card-type", "card-action", "card-entity", "lovelace-dashboard", "markdown-template"}
GONE = "light.gone"


def run(folder, dashboard, version=None):
    small_home(folder, {FILE: json.dumps(dashboard, indent=1)})
    return findings(folder, version=version)


def assert_one(folder, found, rule, text, severity="error"):
    """There is one finding, on the first line that holds `text`."""
    lines = (folder / FILE).read_text().split("\n")
    line = next(number for number, written in enumerate(lines, 1) if text in written)
    assert places(found) == [(rule, FILE, line)]
    assert found[0].severity == severity


def view(**options):
    return {"views": [options]}


def cards(*listed):
    return view(cards=list(listed))


def tile(**options):
    return {"type": "tile", "entity": "light.hall", **options}


def rows(*listed, **options):
    return {"type": "entities", "entities": list(listed), **options}


def custom(**options):
    return {"type": "custom:some-card", **options}


def markdown(content):
    return {"type": "markdown", "content": content}


def call(action="light.turn_on", **options):
    return {"action": "perform-action", "perform_action": action, **options}


@pytest.mark.parametrize(
    "dashboard",
    [
        view(badges=[GONE]),
        view(badges=[{"entity": GONE}]),
        view(header={"card": tile(entity=GONE)}),
        view(sections=[{"visibility": [{"condition": "state", "entity": GONE, "state": "on"}]}]),
        cards({"type": "grid", "cards": [{"type": "conditional", "card": tile(entity=GONE)}]}),
        cards(rows(GONE)),
        cards(rows({"type": "conditional", "row": {"entity": GONE}})),
        cards(rows({"type": "buttons", "entities": [{"entity": GONE}]})),
        cards(rows({"type": "button", "service": "light.turn_on", "data": {"entity_id": GONE}})),
        cards(rows(footer={"type": "graph", "entity": GONE})),
        cards({"type": "heading", "badges": [{"entity": GONE}]}),
        cards({"type": "picture-glance", "camera_image": GONE}),
        cards({"type": "picture-elements", "elements": [{"type": "state-icon", "entity": GONE}]}),
        cards({"type": "logbook", "target": {"entity_id": [GONE]}}),
        cards({"type": "entity-filter", "entities": [GONE], "card": {"title": "On"}}),
        cards(tile(features=[{"type": "area-controls", "controls": [{"entity_id": GONE}]}])),
        cards(tile(visibility=[{"condition": "or", "conditions": [{"entity": GONE}]}])),
        cards(tile(visibility=[{"condition": "numeric_state", "above": GONE}])),
        cards(tile(icon_tap_action={"action": "more-info", "entity": GONE})),
        cards(tile(hold_action=call(target={"entity_id": GONE}))),
        cards(tile(tap_action=call(data={"entity_id": GONE}))),
        cards(tile(card_mod={"style": "{{ states('light.gone') }}"})),
        cards(markdown("${{ states('light.gone') }}")),
        cards(custom(entity=GONE)),
        cards(custom(card=tile(entity=GONE))),
        cards(custom(primary="{{ states('light.[[room]]') ~ states('light.gone') }}")),
    ],
)
def test_an_entity_in_a_known_position_is_an_error(tmp_path, dashboard):
    assert_one(tmp_path, run(tmp_path, dashboard), "unknown-entity", GONE)


@pytest.mark.parametrize(
    "dashboard",
    [
        cards(custom(glow=GONE)),
        cards(custom(variables=[{"entity": GONE}])),
        {**cards(tile()), "button_card_templates": {"lamp": {"entity": GONE}}},
    ],
)
def test_a_lookalike_is_a_warning(tmp_path, dashboard):
    assert_one(tmp_path, run(tmp_path, dashboard), "unknown-entity", GONE, "warning")


@pytest.mark.parametrize(
    "card",
    [
        custom(card=tile(entity="[[entity]]", tap_action=call("[[action]]"))),
        custom(card=tile(entity="light.[[room]]", tap_action=call(target={"area_id": "[[a]]"}))),
        custom(card=tile(entity="${vars[0]}")),
        custom(card=tile(entity="this.entity_id")),
        custom(card=tile(entity="{{ 'light.hall' }}")),
        custom(card={"type": "[[kind]]"}),
        custom(card=markdown("{{ states.light.[[room]].state }} {% if [[test]] %}{% endif %}")),
        custom(card={"type": "tile"}, filter={"include": [{"entity_id": GONE}]}),
        custom(name="[[[ return states['light.gone'].state ]]]", entities=["light.gone_*"]),
        custom(exclude=[GONE], entity="config.entity", sensor_prefix="sensor.car"),
        custom(tap_action={"action": "open-popup"}, hold_action={"action": "navigate"}),
        custom(tap_action=call(target={"entity_id": "this.entity_id"})),
        custom(chips=[{"type": "template"}]),
        tile(name=GONE, tap_action={"action": "call-service", "service": "script.lock_up"}),
        tile(tap_action=call("script.lock_up", data={"device_id": "the script's own field"})),
        tile(tap_action=call(target={"entity_id": "all"})),
        tile(entity=GONE, disabled=True),
        tile(visibility=[{"condition": "state", "attribute": "color_mode", "state": "xy"}]),
        rows({"type": "divider"}, {"type": "perform-action", "action": "script.lock_up"}),
        {"type": "statistics-graph", "entities": ["energy_supplier:import"]},
        {"type": "todo-list", "item_tap_action": "toggle"},
    ],
)
def test_no_false_alarm(tmp_path, card):
    assert run(tmp_path, cards(card)) == []


@pytest.mark.parametrize(
    ("card", "rule", "text"),
    [
        (tile(tap_action=call("light.turn_onn")), "unknown-action", "turn_onn"),
        (custom(tap_action=call("script.gone")), "undefined-reference", "script.gone"),
        (tile(tap_action=call(target={"area_id": "attic"})), "unknown-area", "attic"),
        (tile(tap_action=call(target={"floor_id": ["attic"]})), "unknown-floor", "attic"),
        (tile(tap_action=call(target={"label_id": "attic"})), "unknown-label", "attic"),
        (tile(tap_action=call(data={"device_id": "f" * 32})), "unknown-device", "ffff"),
        ({"type": "area", "area": "attic"}, "unknown-area", "attic"),
        ({"type": "tiel"}, "card-type", "tiel"),
        ({"type": "mushroom-light-card"}, "card-type", "mushroom"),
        ({"type": "custom: some-card"}, "card-type", "custom"),
        (custom(cards=[{"type": "entitis"}]), "card-type", "entitis"),
        (rows({"type": "seperator"}), "card-type", "seperator"),
        (tile(features=[{"type": "brightness"}]), "card-type", "brightness"),
        ({"type": "conditional", "card": {"entity": "light.hall"}}, "card-type", '"card"'),
        ("light.hall", "card-type", "light.hall"),
        ({"type": "grid", "cards": tile()}, "lovelace-dashboard", '"cards": {'),
        (tile(tap_action={"action": "toggel"}), "card-action", "toggel"),
        (tile(tap_action={"action": "light.toggle"}), "card-action", "light.toggle"),
        (tile(tap_action="toggle"), "card-action", "toggle"),
        (tile(hold_action={"action": "navigate"}), "card-action", "navigate"),
        (tile(double_tap_action={"action": "url", "url_path": ""}), "card-action", '"url"'),
        (tile(tap_action={"action": "perform-action"}), "card-action", "perform-action"),
        (tile(tap_action=call("turn_on")), "card-action", "turn_on"),
        (tile(entity="hall"), "card-entity", "hall"),
        (tile(entity="Light.Hall"), "card-entity", "Hall"),
        (tile(entity="{{ 'light.hall' }}"), "card-entity", "hall"),
        (tile(entity=["light.hall"]), "card-entity", "entity"),
        (rows("light.hall, light.porch"), "card-entity", "porch"),
        (tile(tap_action=call(target={"entity_id": "porch"})), "card-entity", "porch"),
        (markdown("{{ states('light.hall') }"), "markdown-template", "content"),
    ],
)
def test_faults(tmp_path, card, rule, text):
    assert_one(tmp_path, run(tmp_path, cards(card)), rule, text)


@pytest.mark.parametrize("subject", [{"entity": "binary_sensor.hall_motion"}, {}])
def test_a_state_in_a_condition(tmp_path, subject):
    card = tile(visibility=[{"condition": "state", "state_not": "Detected", **subject}])
    assert_one(tmp_path, run(tmp_path, cards(card)), "impossible-state", "Detected", "warning")


@pytest.mark.parametrize(
    "dashboard",
    [view(type="odd"), view(sections=[{"type": "odd"}]), view(badges=[{"type": "odd"}])],
)
def test_types_of_views_sections_and_badges(tmp_path, dashboard):
    assert_one(tmp_path, run(tmp_path, dashboard), "card-type", "odd")


@pytest.mark.parametrize(
    ("version", "kind", "severity"),
    [
        ("2027.3.0", "hologram", "warning"),
        ("2027.3.0", "tiel", "error"),
        ("2026.6.1", "timer-list", "error"),
    ],
)
def test_types_depend_on_the_version(tmp_path, version, kind, severity):
    found = run(tmp_path, cards({"type": kind}), version)
    assert_one(tmp_path, found, "card-type", kind, severity)


@pytest.mark.parametrize("content", [{}, [], None, {"view": []}, {"views": None}, tile()])
def test_a_file_that_is_no_dashboard(tmp_path, content):
    assert places(run(tmp_path, content)) == [("lovelace-dashboard", FILE, 1)]


def test_cards_under_a_misspelt_key(tmp_path):
    assert_one(tmp_path, run(tmp_path, view(crads=[tile()])), "lovelace-dashboard", "crads")


def test_strategies_and_storage_files_are_dashboards(tmp_path):
    strategy = {"strategy": {"type": "areas"}}
    for dashboard in (strategy, view(**strategy), {"data": {"config": cards(tile())}}):
        assert run(tmp_path, dashboard) == []


def test_a_syntax_error_is_placed_on_its_line_of_a_yaml_block(tmp_path):
    files = {
        "configuration.yaml": "lovelace: {dashboards: {a-b: {mode: yaml, filename: wall.yaml}}}\n",
        "wall.yaml": """\
            views:
              - cards:
                  - type: markdown
                    content: |
                      Hello
                      {{ 1 + }}
            """,
    }
    assert places(findings(write(tmp_path, files))) == [("markdown-template", "wall.yaml", 6)]


def test_the_example_home_is_clean():
    done = hassay("check", EXAMPLE, "--tier", "0,2,3", "--strict", "--format", "json")
    assert (done.status, done.json["findings"], done.json["skipped"]) == (0, [], [])


@needs_shared
@pytest.mark.parametrize("name", ["CCOSTAN", "golles", "miggi92", "thijsputman"])
def test_public_dashboards_are_read_and_raise_no_alarm(name):
    folder = SHARED / "homes" / name
    assert [f for f in findings(folder, [3], "2026.12.2") if f.rule in RULES] == []
    named = {
        reference.name
        for reference in Project(folder).references.of("entity")
        if reference.node.location.file.startswith(("lovelace/", "dashboards/"))
    }
    assert len(named) > 100
    assert [name for name in named if name.startswith("this.") or set(name) & set("[{$*")] == []


KEYS = """views cards card sections badges type entity entities features elements row header
    tap_action action perform_action target data entity_id area area_id visibility conditions
    state content strategy"""
WORDS = """tile entities markdown conditional area heading custom:x-y perform-action navigate
    light.hall light.gone [[x]] {{ on"""
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", *WORDS.split()]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=15,
)


@seed(1)
@settings(max_examples=80, deadline=None, database=None)
@given(ANY_JSON)
def test_any_json_gives_findings_and_never_a_crash(tmp_path_factory, value):
    everywhere = dict.fromkeys(set(KEYS.split()) - {"type"}, value)
    inside = cards(value, rows(value), tile(**everywhere), custom(**everywhere), markdown(value))
    files = {
        "configuration.yaml": "sun:\n",
        "lovelace/whole.json": json.dumps(value),
        "lovelace/inside.json": json.dumps(inside, indent=1, sort_keys=True),
    }
    for finding in findings(write(tmp_path_factory.mktemp("any"), files)):
        assert finding.file in files
        assert finding.hint
