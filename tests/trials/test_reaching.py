"""The recipe for a step, tried on the engine, reaches that step."""

from hassay.client.wiring import Wiring
from hassay.logic.steps import Command
from hassay.stress.firings import Firings, Goal
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from support import write

LEVEL = "states('sensor.level') | float"


def over(number, side="above"):
    return {"condition": "numeric_state", "entity_id": "sensor.level", side: number}


def mode(state):
    return {"condition": "state", "entity_id": "input_select.mode", "state": state}


# The options of a `choose`, which also has a default.
CHOICES = [
    [over(10), over(5), over(-3, "below")],
    [mode("a"), mode("b")],
    [
        f"{{{{ 0.1 < {LEVEL} < 0.5 }}}}",
        f"{{{{ {LEVEL} / 1000 - 1 >= 2 }}}}",
        f"{{{{ 7 < {LEVEL} }}}}",
    ],
    [
        {"condition": "time", "after": "08:00", "before": "20:00"},
        {"condition": "time", "weekday": "sat"},
    ],
    ["{{ is_high }}", "{% if is_state('input_select.mode', 'a') %}false{% else %}true{% endif %}"],
    ["{{ state_attr('light.a', 'brightness') | int(0) > 100 }}"],
]


def test_each_branch_is_reached(tmp_path, warm):
    def tell(name):
        return {"action": "notify.a", "data": {"message": f"to {name}"}}

    automations = [
        {
            "id": f"n{number}",
            "variables": {"is_high": f"{{{{ {LEVEL} > 500 }}}}"},
            "triggers": {"trigger": "event", "event_type": f"e{number}"},
            "actions": {
                "choose": [
                    {"conditions": one, "sequence": tell(n)} for n, one in enumerate(options)
                ],
                "default": tell("default"),
            },
        }
        for number, options in enumerate(CHOICES)
    ]
    helpers = {"mode": {"options": ["a", "b", "c"]}}
    files = {"configuration.yaml": {"automation": automations, "input_select": helpers}}
    engines = warm.engines(write(tmp_path, files))
    with engines.take() as engine, engine.open() as home:
        guesses = StateGuesser(Wiring(engines), home)
    runner = TrialRunner(engines, guesses)
    for routine in engines.project.routines:
        for step in routine.find(Command):
            firing = Firings(guesses, routine, 0).to(routine.triggers[0], Goal(step, routine))
            clashes = firing.route.clashes
            told = [call["data"]["message"] for call in runner.run(firing.trial).calls]
            assert (clashes, told) == (0, [step.data["message"].text]), (routine.id, firing.trial)
