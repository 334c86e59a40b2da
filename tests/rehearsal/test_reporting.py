"""How a rehearsal's findings and its extent are told."""

import json

import pytest

from hassay.base.errors import Crash
from hassay.base.progress import Advance, sent_to
from hassay.check.run import check
from hassay.client.home import Home
from hassay.report.formats.as_json import render
from support import hassay, small_home, write

STOP = "{action: cover.stop_cover, target: {entity_id: cover.garage}}"
HOT = "{action: climate.set_temperature, target: {entity_id: climate.lounge}, data: {temperature: "
HOT += "\"{{ state_attr('climate.lounge', 'hvac_modes') | count * 40 }}\"}}"


def automation(name, *steps, trigger="{trigger: state, entity_id: switch.kettle, to: 'on'}"):
    head = f"- id: {name}\n  alias: {name}\n  triggers: [{trigger}]\n  actions:\n"
    return head + "".join(f"    - {step}\n" for step in steps)


def home_of(folder, *automations):
    return small_home(folder, {"automations.yaml": "".join(automations)})


def problems(report):
    return [finding for finding in report.findings if finding.severity != "note"]


def test_a_finding_names_the_situation_and_the_rest_is_counted(tmp_path, warm):
    away = "{condition: state, entity_id: input_boolean.holiday, state: '%s'}"
    first = automation("away", away % "on", HOT)
    second = automation("never", away % "on", away % "off", "delay: 1", "delay: 2")
    report = warm.check(home_of(tmp_path, first, second), tiers=[4])
    (finding,) = report.findings
    assert (finding.rule, finding.severity, finding.line) == ("refused-command", "error", 6)
    assert finding.message.endswith(
        "7 to 30 (when switch.kettle changes to on and input_boolean.holiday is on)"
    )
    extent = json.loads(render(report, ""))["rehearsal"]
    missed = {"owner": 'automation "never"', "file": "automations.yaml", "line": 13, "steps": 2}
    assert extent["not_reached"] == [missed]
    assert extent["steps"] - extent["steps_rehearsed"] == 2
    assert extent["share"] == round(1 - 2 / extent["steps"], 3)
    assert report.summary[1].endswith("no way was found to automations.yaml:13")


def test_a_fault_that_other_rules_see_too_is_reported_once(tmp_path, warm):
    ordered = "condition: \"{{ states('sensor.house_power') > 3000 }}\""
    at_start = automation("boot", STOP, trigger="{trigger: homeassistant, event: start}")
    report = warm.check(home_of(tmp_path, automation("ordered", ordered), at_start))
    assert [finding.line for finding in problems(report)] == [5, 10]


def test_ignore_comments_and_the_baseline_are_obeyed(tmp_path, warm):
    ignored = automation("ignored", HOT + "  # hassay: ignore[refused-command]")
    engines = warm.engines(home := home_of(tmp_path, ignored, automation("accepted", HOT)))
    assert [f.line for f in check(engines.project, [4], engines=engines).findings] == [10]
    check(engines.project, [4], engines=engines, update_baseline=True)
    other_way = automation("accepted", HOT, trigger="{trigger: time, at: '07:00:00'}")
    write(home, {"automations.yaml": ignored + other_way + automation("new", HOT)})
    assert [f.line for f in warm.check(home, tiers=[4]).findings] == [15]


def test_a_blueprints_fault_names_the_automation_that_meets_it(tmp_path, warm):
    uses = "- {id: %s, alias: %s, use_blueprint: {path: home/heat.yaml, input: {to: %d}}}\n"
    home = home_of(tmp_path, uses % ("a", "Mild", 20), uses % ("b", "Sauna", 90))
    blueprint = """\
        blueprint: {name: Heat, domain: automation, input: {to: {}}}
        variables: {to: !input to}
        triggers: [{trigger: event, event_type: cold}]
        actions:
          - action: climate.set_temperature
            target: {entity_id: climate.lounge}
            data: {temperature: "{{ to }}"}
    """
    write(home, {"blueprints/automation/home/heat.yaml": blueprint})
    (finding,) = warm.check(home, tiers=[4]).findings
    assert (finding.file, finding.line) == ("blueprints/automation/home/heat.yaml", 5)
    assert finding.message.endswith('(in the blueprint used by "Sauna")')


def test_a_secret_is_not_blamed_and_not_shown(tmp_path):
    mode = "{action: climate.set_hvac_mode, target: {entity_id: climate.lounge}, "
    mode += "data: {hvac_mode: !secret mode}}"
    hook = "{trigger: webhook, webhook_id: !secret hook, local_only: true}"
    event = "{trigger: event, event_type: code, event_data: {pin: !secret pin}}"
    automations = [automation("a", mode, HOT, trigger=hook), automation("b", HOT, trigger=event)]
    secrets = "mode: cool\nhook: wh-8d1c77e0a5\npin: pin-55210983\n"
    home = write(home_of(tmp_path / "home", *automations), {"secrets.yaml": secrets})
    write(home, {"tests/fixtures/ci_secrets.yaml": secrets})
    run = hassay("check", home, "--tier", "4", "--format", "json", "--save-tests", tmp_path / "out")
    assert (run.status, [f["line"] for f in run.json["findings"]]) == (1, [6, 11])
    saved = "".join(path.read_text() for path in (tmp_path / "out").glob("*"))
    assert (
        "wh-8d1c" not in run.out + run.err + saved and "pin-5521" not in run.out + run.err + saved
    )


def test_a_run_that_never_ends_is_a_skip_and_the_rest_go_on(tmp_path, warm):
    loops = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    endless = automation("endless", f"variables: {{x: \"{{{{ states('sun.sun') }}}}{loops}\"}}")
    report = warm.check(home_of(tmp_path, endless, automation("later", HOT)), tiers=[4])
    assert [skip.what for skip in report.skipped] == ['the rehearsal of automation "endless"']
    assert [finding.line for finding in report.findings] == [10]


def test_a_crash_is_no_verdict(tmp_path, warm, monkeypatch):
    def crash(home, take):
        raise Crash("a fault in hassay", "")

    monkeypatch.setattr(Home, "rehearse", crash)
    with pytest.raises(Crash):
        warm.check(small_home(tmp_path), tiers=[4])


def test_only_a_large_home_shows_progress(tmp_path, warm):
    events = []
    with sent_to(events.append):
        warm.check(small_home(tmp_path), tiers=[4])
        assert not any(isinstance(event, Advance) for event in events)
        many = (automation(f"a{number}", "delay: 1") for number in range(100))
        warm.check(home_of(tmp_path, *many), tiers=[4])
    assert any(isinstance(event, Advance) and event.is_for_logs for event in events)
