"""Who reads, writes and calls what; and targets and trigger data against the engine's."""

from random import Random

import pytest

from hassay.project.project import Project
from hassay.rules import model
from hassay.rules.model import Type
from support import LATEST, write


def registries(chance):
    def labels():
        return [label for label in ("l0", "l1") if chance.random() < 0.25]

    areas = [
        {"area_id": f"a{n}", "name": f"Area {n}", "floor_id": f"f{n % 2}", "labels": labels()}
        for n in range(4)
    ]
    places = [None, None, "a0", "a1", "a2", "a3"]
    devices = [
        {"id": f"d{n}", "area_id": chance.choice(places), "labels": labels()} for n in range(6)
    ]
    entities = [
        {
            "entity_id": f"{chance.choice(['light', 'switch'])}.e{n}",
            "platform": "demo",
            "unique_id": str(n),
            "device_id": chance.choice([None, *(device["id"] for device in devices)]),
            "area_id": chance.choice([None] * 4 + places),
            "labels": labels(),
            "hidden_by": chance.choice([None] * 5 + ["user"]),
            "entity_category": chance.choice([None] * 5 + ["config"]),
        }
        for n in range(80)
    ]
    return {
        "format": 1,
        "states": [{"entity_id": entity["entity_id"], "state": "off"} for entity in entities],
        "entities": entities,
        "devices": devices,
        "areas": areas,
        "floors": [{"floor_id": f"f{n}", "name": f"Floor {n}"} for n in range(2)],
        "labels": [{"label_id": f"l{n}", "name": f"Label {n}"} for n in range(2)],
    }


TRIGGERS = [
    {"trigger": "state", "entity_id": "input_number.n"},
    {"trigger": "numeric_state", "entity_id": "input_number.n", "above": 5},
    {"trigger": "template", "value_template": "{{ states('input_number.n') | int > 5 }}"},
    {"trigger": "time", "at": "12:30:00"},
    {"trigger": "time_pattern", "hours": 13},
    {"trigger": "sun", "event": "sunset"},
    {"trigger": "event", "event_type": "e"},
    {"trigger": "homeassistant", "event": "start"},
    {"trigger": "mqtt", "topic": "t"},
]


def test_targets_and_the_fields_of_trigger_are_those_that_the_engine_gives(tmp_path, warm, version):
    sizes = {"device": 6, "area": 4, "floor": 2, "label": 2}
    targets = [{f"{kind}_id": f"{kind[0]}{n}"} for kind, size in sizes.items() for n in range(size)]
    steps = [{"action": "light.turn_on", "target": target} for target in targets]
    tell = {
        "action": "notify.a",
        "data": {"message": "{{ trigger.idx }} {{ trigger | join(' ') }}"},
    }
    configuration = {
        "sun": {},
        "input_number": {"n": {"min": 0, "max": 9}},
        "automation": [{"id": "a", "mode": "parallel", "triggers": TRIGGERS, "actions": tell}],
        "script": {"all": {"sequence": steps}},
    }
    files = {
        "configuration.yaml": configuration,
        "tests/fixtures/snapshot.json": registries(Random(1)),
    }
    engines = warm.engines(write(tmp_path, files), version)
    listener, caller = engines.project.routines
    with engines.take() as engine, engine.open() as home:
        home.call("script.all", {}, {})
        reached = [call["entity_id"] for call in home.calls if call["action"] == "light.turn_on"]
        home.set({"input_number.n": {"state": "8"}})
        home.fire("e", {})
        home.publish("t", "{}")
        home.restart(1)
        home.wait(86400)
        told = [
            call["data"]["message"].split() for call in home.calls if call["action"] == "notify.a"
        ]
    assert [sorted(engines.project.graph.targets(step)) for step in caller.main.steps] == reached
    assert sum(map(len, reached)) > 40
    assert {int(words[0]) for words in told} == set(range(len(TRIGGERS)))
    for number, *fields in told:
        (given,) = listener.triggers[int(number)].gives.options
        assert (given.type, set(given.fields)) == (Type.MAPPING, set(fields))


HOME = """
group:
  outer: {entities: [group.inner, light.c]}
  inner: light.a, light.b
scene:
  - {name: Cosy, entities: {light.d: "on"}}
template:
  - triggers: {trigger: state, entity_id: sensor.raw}
    sensor:
      - {name: Level, state: "{% from 'm.jinja' import level %}{{ level() }}"}
script:
  first: {sequence: {action: script.turn_on, entity_id: script.second}}
  second: {sequence: [{scene: scene.cosy}, {action: script.first}]}
automation:
  - alias: A
    variables: {room: hall}
    triggers: {trigger: state, entity_id: sensor.level}
    conditions: "{{ is_state('fan.' ~ room, 'on') }}"
    actions:
      - {action: homeassistant.turn_on, target: {entity_id: group.outer}}
      - {action: script.first, data: {text: "{{ states.fan.other.state }}"}}
      - {action: light.turn_on, target: {entity_id: light.d}, enabled: false}
"""


def test_who_reads_writes_and_calls_what(tmp_path):
    names = "light.a light.b light.c light.d sensor.raw sensor.lux fan.hall fan.other"
    files = {
        "configuration.yaml": HOME,
        "custom_templates/m.jinja": "{% macro level() %}{{ states('sensor.lux') }}{% endmacro %}",
        "tests/fixtures/snapshot.json": {
            "format": 1,
            "states": [{"entity_id": name, "state": "on"} for name in names.split()],
        },
    }
    project = Project(write(tmp_path, files), LATEST)
    graph, routine = project.graph, project.routines[0]
    assert {(use.how, use.entity) for use in graph.uses(routine)} == {
        ("triggers", "sensor.level"),
        ("reads", "fan.hall"),
        ("reads", "fan.other"),
        *(("writes", n) for n in ("group.outer", "group.inner", "light.a", "light.b", "light.c")),
        ("calls", "script.first"),
    }
    assert [script.key for script in graph.scripts_called_by(routine)] == ["first", "second"]
    (use,) = graph.users("light.d", "writes")
    assert (use.routine.key, type(use.part)) == ("second", model.SceneCommand)
    assert graph.upstream(["sensor.level"]) == ["sensor.level", "sensor.lux", "sensor.raw"]


@pytest.mark.parametrize(
    ("step", "chosen"),
    [
        ({"action": "script.a"}, []),
        ({"action": "{{ 'notify.a' if who else 'notify.b' }}"}, []),
        ({"action": "light.turn_{{ who }}"}, []),
        ({"action": "script.{{ 'a' if who else 'b' }}"}, ["script.a", "script.b"]),
        ({"action": "script.{{ who }}"}, None),
        ({"action": "{{ states('input_text.a') }}"}, None),
        ({"action": "script.turn_on", "target": {"entity_id": "{{ who }}"}}, None),
    ],
)
def test_the_scripts_that_a_template_may_choose(tmp_path, step, chosen):
    script = {"fields": {"who": {}}, "sequence": [step]}
    home = write(tmp_path, {"configuration.yaml": {"script": {"caller": script}}})
    (call,) = Project(home, LATEST).calls
    assert call.chosen_scripts == chosen
