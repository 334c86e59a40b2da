"""`--watch` reuses a run only where a fresh one would go the same."""

import json
import random

import pytest

from hassay.workspace import Workspace
from support import LATEST, write

SENSORS = [f"binary_sensor.{name}" for name in ("door", "motion", "window", "spare")]
TRIGGERS = [
    *({"trigger": "state", "entity_id": name, "to": "on"} for name in SENSORS),
    {"trigger": "state", "entity_id": "input_boolean.guests"},
    {"trigger": "state", "entity_id": "sensor.derived"},
    {"trigger": "state", "entity_id": "automation.hall", "attribute": "last_triggered"},
    {"trigger": "numeric_state", "entity_id": "sensor.level", "above": 5},
    {"trigger": "event", "event_type": "knock"},
    {"trigger": "event", "event_type": "call_service", "event_data": {"domain": "script"}},
    {"trigger": "time", "at": "12:00:00"},
    {"trigger": "time", "at": "12:20:00"},
    {"trigger": "time", "at": "00:05:00"},
    {"trigger": "time_pattern", "minutes": "/10"},
    {"trigger": "homeassistant", "event": "start"},
    {"trigger": "homeassistant", "event": "shutdown"},
    {"trigger": "template", "value_template": "{{ is_state('binary_sensor.motion', 'on') }}"},
    {"trigger": "no_such_kind"},
]
# These cannot fail. They write down all that they see, which says more than a verdict would.
OBSERVERS = """
import json, pathlib, pytest

STEPS = {
    "idle": lambda home: None,
    "door": lambda home: home.set("binary_sensor.door", "on"),
    "motion": lambda home: (home.set("binary_sensor.motion", "on"), home.wait("30m")),
    "window": lambda home: home.set({"binary_sensor.window": "on", "sensor.level": 9}),
    "knock": lambda home: (home.fire("knock"), home.restart()),
    "midnight": lambda home: (home.at("2026-06-15 23:50:00"), home.wait("20m")),
}

@pytest.mark.parametrize("name", STEPS)
def test_observing(home, name):
    STEPS[name](home)
    states = home.render("{{ states | map(attribute='state') | list }}")
    word = home.render("{% from 'm.jinja' import word %}{{ word() }}") if name == "idle" else ""
    seen = [[{**call, "node": None} for call in home.calls], states, word]
    assert states
    pathlib.Path(__file__).parents[2].joinpath(f"{name}.seen").write_text(json.dumps(seen))
"""
FIRST = {
    **dict.fromkeys(("hall", "porch", "script", "blueprint", "input", "macro"), "a"),
    **dict.fromkeys(("template", "helper", "expected", "shared", "snapshot"), "a"),
    "triggers": [TRIGGERS[3]],
    "extra": False,
    "mode": "single",
    "lines": 0,
    "tests": "tests",
}
TEXTS = [key for key, value in FIRST.items() if value == "a"]


def say(text):
    return {"action": "notify.phone", "data": {"message": text}}


def automation(name, triggers, *actions, **more):
    return {"id": name, "alias": name, "triggers": triggers, "actions": list(actions), **more}


def files_of(p):
    by_macro = "{% from 'm.jinja' import word %}{{ word() }}"
    guests = {"action": "input_boolean.toggle", "entity_id": "input_boolean.guests"}
    inputs = {"path": "b.yaml", "input": {"word": p["input"]}}
    automations = [
        automation("free", p["triggers"], say("free"), mode=p["mode"]),
        automation("hall", [TRIGGERS[0]], say(p["hall"]), {"action": "script.tell"}, guests),
        automation("porch", [TRIGGERS[1]], say(p["porch"]), {"delay": 60}, say(by_macro)),
        {"id": "made", "alias": "made", "use_blueprint": inputs},
        *[automation("extra", [TRIGGERS[0]], say("extra"))] * p["extra"],
    ]
    derived = f"{{{{ states('sensor.level') }}}}{p['template']}"
    states = {**dict.fromkeys(SENSORS, "off"), "sensor.level": "1", "sensor.note": p["snapshot"]}
    door = [{"set": {SENSORS[0]: "on"}}, {"expect_calls": [say(p["expected"]), say("a")]}]
    return {
        "hassay.toml": f'ha_version = "{LATEST}"\n[paths]\ntests = "{p["tests"]}"\n',
        "configuration.yaml": "\n" * p["lines"]
        + json.dumps(
            {
                "automation": automations,
                "script": {"tell": {"sequence": [say(p["script"])]}},
                "template": [{"sensor": [{"name": "derived", "state": derived}]}],
                "input_boolean": {"guests": {}},
                "input_text": {"word": {"initial": p["helper"]}},
            },
            indent=1,
        ),
        "custom_templates/m.jinja": f"{{% macro word() %}}{p['macro']}{{% endmacro %}}",
        "blueprints/automation/b.yaml": f"""
            blueprint: {{name: b, domain: automation, input: {{word: {{}}}}}}
            triggers: {json.dumps([TRIGGERS[2]])}
            actions:
              - {{action: notify.phone, data: {{title: {p["blueprint"]}, message: !input word}}}}
            """,
        "tests/fixtures/snapshot.json": {
            "format": 1,
            "config": {"version": LATEST},
            "states": [{"entity_id": n, "state": s, "attributes": {}} for n, s in states.items()],
            "services": {"notify": {"phone": {}}},
        },
        "tests/test_observing.py": OBSERVERS,
        "tests/yaml/shared.yaml": {"given": {"input_text.word": p["shared"]}},
        "tests/yaml/a.test.yaml": {
            "tests": [
                {"name": "door", "steps": door},
                {"name": "word", "steps": [{"expect": {"input_text.word": "a"}}]},
            ]
        },
    }


class Watched:
    def __init__(self, folder, warm):
        self.folder, self.settings = folder, dict(FIRST)
        write(folder / "home", files_of(self.settings))
        engines = warm.engines(folder / "home")
        self.workspace = Workspace.of(engines.project, engines)
        self.run(watching=True)

    def save(self, **changes):
        self.settings |= changes
        write(self.folder / "home", files_of(self.settings))
        self.workspace.load()
        return self.run(watching=True)

    def run(self, watching):
        for path in self.folder.glob("*.seen"):
            path.unlink()
        report = self.workspace.test(check=False, jobs=1, watching=watching)
        seen = {path.stem: json.loads(path.read_text()) for path in self.folder.glob("*.seen")}
        return report, seen


def said(report, start):
    return next((line for line in report.summary if line.startswith(start)), "")


def edits(dice):
    """One of each kind, and more of those that are the hardest to judge."""
    found = [{key: f"edit{dice.randrange(100)}"} for key in TEXTS]
    found += [{"triggers": [trigger]} for trigger in dice.sample(TRIGGERS, 7)]
    found += [{"extra": True}, {"mode": "queued"}, {"tests": "tests/yaml"}]
    dice.shuffle(found)
    return [{"tests": "tests", **edit, "lines": dice.randrange(5)} for edit in found]


@pytest.mark.parametrize("seed", [1])
def test_random_edits_give_the_same_with_and_without_reuse(tmp_path, warm, seed):
    home, rounds_with_reuse, before = Watched(tmp_path, warm), 0, None
    for edit in (every := edits(random.Random(seed))):
        reusing, seen = home.save(**edit)
        fresh, seen_afresh = home.run(watching=False)
        assert seen == seen_afresh, edit
        assert reusing.tests == fresh.tests, edit
        assert not said(fresh, "Reused")
        rounds_with_reuse += bool(said(reusing, "Reused")) and seen != before
        before = seen
    assert rounds_with_reuse > len(every) / 3


def test_the_output_says_what_was_reused_and_what_ran(tmp_path, warm):
    home = Watched(tmp_path, warm)
    report, _ = home.save(porch="b")
    assert said(report, "Reused").startswith("Reused: the last run of 7 of 8 tests")
    assert said(report, "Ran afresh") == 'Ran afresh: "test_observing[motion]"'
    assert report.exit_status == 0

    report, _ = home.save(triggers=[{"trigger": "time", "at": "00:05:00"}])
    # A restart writes every state anew, that of the trigger which has gone among them.
    ran = 'Ran afresh: "test_observing[knock]", "test_observing[midnight]"'
    assert said(report, "Ran afresh") == ran

    # Only the expectation has changed. The message needs a real home's timeline.
    report, _ = home.save(expected="b", lines=3)
    [failed] = [test for test in report.tests if test.outcome == "failed"]
    assert said(report, "Ran afresh") == 'Ran afresh: "door"'
    assert failed == next(t for t in home.run(watching=False)[0].tests if t.name == "door")
