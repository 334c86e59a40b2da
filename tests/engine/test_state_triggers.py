"""A state trigger that was built ahead of the start acts as one that was built in it."""

import random

import pytest

from support import write

SENSORS = [f"sensor.s{number}" for number in range(4)]
NAMES = [f"automation.a{number}" for number in range(12)]


def home_of(dice, more):
    """`more` is added to each state trigger."""

    def trigger():
        watched = dice.sample([*SENSORS, "sensor.sum", "input_boolean.flag"], dice.randint(1, 2))
        if dice.random() < 0.2:
            return {"trigger": "numeric_state", "entity_id": watched[0], "above": 1}
        lasting = dice.choice([{}, {}, {"for": 30}, {"to": "2"}])
        return {"trigger": "state", "entity_id": watched, **lasting, **more}

    def automation(name):
        said = {"message": f"{name} {{{{ trigger.idx }}}} {{{{ this.last_changed }}}}"}
        return {
            "alias": name.partition(".")[2],
            "initial_state": dice.random() < 0.85,
            "triggers": [trigger() for _ in range(dice.randint(1, 3))],
            "actions": [{"action": "notify.phone", "data": said}],
        }

    at_start = {
        "triggers": [{"trigger": "homeassistant", "event": "start"}],
        "actions": [
            {"action": "automation.toggle", "entity_id": dice.sample(NAMES, 3)},
            {"action": "input_boolean.toggle", "entity_id": "input_boolean.flag"},
        ],
    }
    automations = list(map(automation, NAMES))
    automations.insert(dice.randrange(len(NAMES)), at_start)
    total = " + ".join(f"states('{name}') | int(0)" for name in SENSORS)
    return {
        "automation": automations,
        "input_boolean": {"flag": {}},
        "template": [{"sensor": [{"name": "sum", "state": f"{{{{ {total} }}}}"}]}],
    }


def day(engine, dice):
    given = {name: {"state": dice.choice(["on", "off"])} for name in dice.sample(NAMES, 3)}
    with engine.open(given=given) as home:
        for step in range(30):
            home.set({dice.choice(SENSORS): {"state": str(dice.randrange(4))}})
            home.wait(dice.choice([0, 10, 40]))
            if step % 6 == 5:
                home.call("automation.toggle", {"entity_id": dice.choice(NAMES)}, {})
            if step == 20:
                home.restart(0) if dice.random() < 0.5 else home.call("automation.reload", {}, {})
        states = {name: {**state, "context": None} for name, state in home.states().items()}
        return [(call["time"], call["data"]) for call in home.calls], states


@pytest.mark.parametrize("seed", range(2))
def test_they_fire_in_the_same_order_and_switch_off_alike(tmp_path, warm, seed):
    days = []
    for more in ({}, {"enabled": True}):  # which sends a trigger the usual way
        write(tmp_path, {"configuration.yaml": home_of(random.Random(seed), more)})
        with warm.engines(tmp_path).take() as engine:
            days.append([day(engine, random.Random(number)) for number in range(3)])
    assert all(len(calls) > 20 for calls, _ in days[0])
    assert days[0] == days[1]
