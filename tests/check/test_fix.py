"""`check --fix` makes the edits that are certain, and touches nothing else."""

import json
import random
import re
from textwrap import dedent

import pytest
from stored_home import back_up, contents, dashboard_stores, entity, stored_home

from hassay.check.fixing.run import fix
from hassay.workspace import Workspace
from support import LATEST, STATIC, hassay, write

# «before|after» marks each edit. Whatever is unmarked must stay.
LAMP = "«light.old_lamp|light.lamp»"
FILES = {
    "configuration.yaml": f"""\
        # light.old_lamp was renamed: on
        homeassistant:
          customize:
            {LAMP}: {{icon: "mdi:lamp"}}
        recorder:
          exclude:
            entities: [{LAMP}, light.old_lamp_2]
        lovelace:
          dashboards:
            wall-panel: {{mode: yaml, title: Wall, filename: wall.yaml}}
        input_boolean:
          guest: {{initial: off}}
        script: !include scripts.yaml
        automation: !include automations.yaml
        """,
    "scripts.yaml": """\
        wake:
          sequence:
            - action: script.turn_on
              target: {entity_id: «script.rest|script.bedtime»}
            - action: script.rest
        rest:
          sequence:
            - delay: 5:00
        """,
    "automations.yaml": f"""\
        - id: light.old_lamp
          alias: "Café 💡 light.old_lamp"
          triggers:
            - {{alias: "é💡", trigger: state, entity_id: {LAMP}, to: «on|"on"», from: «off|"off"»}}
            - trigger: time
              at: «22:30|"22:30"»   # 22:30
          conditions:
            - "{{{{ is_state(\\"{LAMP}\\", 'on') and states.{LAMP}.state != 'off' }}}}"
            - '{{{{ states(''{LAMP}'') != states(''light.old_lamp_2'') }}}}'
            - >-  # 'light.old_lamp'
              {{# 'light.old_lamp' #}}
              {{{{ has_value('{LAMP}') and states.light['«old_lamp|lamp»'].state
                 and states('light.old_lamp' ~ '_2') }}}}
          actions:
            - action: light.turn_on
              target:
                entity_id: light.old_lamp_2, {LAMP}
              data:
                «kelvin|color_temp_kelvin»: 2700  # kelvin
            - action: light.turn_on
              target: {{entity_id: light.old_lamp_2}}
              data: {{color_temp: 300}}
            - enabled: false
              action: light.turn_off
              entity_id: '{LAMP}'
            - action: persistent_notification.create
              data:
                message: "light.old_lamp is {{{{ states('{LAMP}') }}}}"
        """,
    "wall.yaml": f"""\
        views:
          - cards:
              - type: entities
                entities: [{LAMP}]
              - type: custom:button-card
                name: "[[[ return states['{LAMP}'].state ]]]"
        """,
    "custom_templates/a.jinja": f"{{% macro a() %}}{{{{ states('{LAMP}') }}}}{{% endmacro %}}",
    "tests/lamp.test.yaml": f"tests:\n- name: light.old_lamp\n  given:\n    {LAMP}: 'on'\n",
}
ENTITIES = ("light.lamp", "light.old_lamp_2")
SNAPSHOT = {
    "format": 2,
    "entities": [*map(entity, ENTITIES), entity("script.bedtime", "script", unique_id="rest")],
    "renamed": {"light.old_lamp": "light.lamp", "script.rest": "script.bedtime"},
}


def side(text, which):
    return re.sub(r"«(.*?)\|(.*?)»", rf"\{which}", text).encode()


def home(folder, files=None):
    files = files or {name: dedent(text) for name, text in FILES.items()}
    write(folder, {"hassay.toml": f'ha_version = "{LATEST}"\n[paths]\nsnapshot = "snapshot.json"'})
    write(folder, {"snapshot.json": SNAPSHOT})
    return write(folder, {name: side(text, 1) for name, text in files.items()})


def fixed(folder):
    workspace = Workspace(folder)
    return fix(workspace.load(), workspace.load, lambda: workspace.check(STATIC))


def as_someone_saves_it(name, text, chance):
    lines = dedent(text).split("\n")
    if name.endswith(".yaml"):
        for _ in range(chance.randrange(6)):
            places = [n for n, line in enumerate(lines) if re.match(r" *(- |\w+:)", line)]
            extra = chance.choice(["", "# é💡 'light.old_lamp': on", "#\tkelvin: 22:30  "])
            lines.insert(chance.choice(places), extra)
    ends = chance.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
    text = "".join(line + chance.choice(ends) for line in lines)
    return chance.choice(["", "\ufeff"]) + chance.choice([text, text.rstrip("\r\n")])


@pytest.mark.parametrize("seed", range(8))
def test_every_other_byte_stays_and_a_second_run_changes_nothing(tmp_path, seed):
    chance = random.Random(seed)
    files = {name: as_someone_saves_it(name, text, chance) for name, text in FILES.items()}
    wanted = contents(home(tmp_path, files)) | {tmp_path / n: side(t, 2) for n, t in files.items()}
    fixed(tmp_path)
    assert contents(tmp_path) == wanted
    assert fixed(tmp_path).summary[0] == "Made no edit"
    assert contents(tmp_path) == wanted


def test_sarif_carries_the_edits_that_the_command_makes_and_shows(tmp_path):
    options = ("check", home(tmp_path), "--tier", "0,2,3")
    results = hassay(*options, "--format", "sarif").json["runs"][0]["results"]
    changes = [c for r in results for one in r.get("fixes", ()) for c in one["artifactChanges"]]
    edits = [(c["artifactLocation"]["uri"], r) for c in changes for r in c["replacements"]]
    lines = {name: (tmp_path / name).read_text().split("\n") for name in FILES}
    for name, edit in sorted(edits, key=lambda e: -e[1]["deletedRegion"]["startColumn"]):
        line, start, end = (number - 1 for number in edit["deletedRegion"].values())
        text = lines[name][line]
        lines[name][line] = text[:start] + edit["insertedContent"]["text"] + text[end:]
    run = hassay(*options, "--fix")
    assert {name: (tmp_path / name).read_text().split("\n") for name in FILES} == lines
    assert '-      at: 22:30   # 22:30\n+      at: "22:30"   # 22:30\n' in run.out
    assert f"Made {len(edits)} edits in 6 files" in run.out
    assert run.status == 1
    assert "removed the field color_temp" in run.out
    assert "renamed" not in run.out


BARE = "automation:\n  - {triggers: {trigger: state, entity_id: sun.sun, to: on}, actions: []}\n"


def test_nothing_is_written_if_the_result_does_not_load(tmp_path):
    write(tmp_path, {"configuration.yaml": BARE + "script: !include b.yaml", "b.yaml": "a: ["})
    before = contents(tmp_path)
    assert "would not load" in fixed(tmp_path).skipped[-1].why
    assert contents(tmp_path) == before


def test_a_link_and_a_private_file_stay_so_and_the_diff_is_masked(tmp_path):
    text = BARE.replace("actions: []", "actions: [], variables: {password: hunter2hunter2}")
    write(tmp_path, {"real.yaml": text})
    (tmp_path / "real.yaml").chmod(0o600)
    (tmp_path / "configuration.yaml").symlink_to("real.yaml")
    shown = "\n".join(fixed(tmp_path).summary)
    assert 'to: "on"' in shown
    assert "hunter2" not in shown
    assert (tmp_path / "configuration.yaml").is_symlink()
    assert (tmp_path / "real.yaml").read_text() == text.replace("to: on", 'to: "on"')
    assert (tmp_path / "real.yaml").stat().st_mode & 0o777 == 0o600


def test_neither_storage_nor_a_backup_is_edited(tmp_path):
    card = {"type": "entity", "entity": "light.old_lamp"}
    files = {
        "configuration.yaml": "homeassistant: {packages: {a: !include .storage/a.yaml}}",
        ".storage/a.yaml": BARE,
        "hassay.toml": '[paths]\nsnapshot = "snapshot.json"',
        "snapshot.json": json.dumps(
            SNAPSHOT
            | {
                "dashboards": [
                    {"url_path": "a-b", "title": "A", "config": {"views": [{"cards": [card]}]}}
                ]
            }
        ),
    }
    folder = stored_home(tmp_path / "home", stores=dashboard_stores({"cards": [card]}), files=files)
    backup = back_up(folder, tmp_path / "backup.tar")
    before = contents(tmp_path)
    found = " ".join(finding.message for finding in fixed(folder).findings)
    assert "bare on" in found
    assert "renamed" in found
    run = hassay("check", backup, "--fix", "--tier", "0")
    assert (run.status, contents(tmp_path)) == (2, before)
    assert "not a backup" in run.err


def test_a_key_that_only_the_engine_rejects_gets_its_successor(tmp_path, warm):
    step = "{action: mqtt.publish, data: {topic: a, payload_template: '{{ 1 }}'}}"
    write(tmp_path, {"configuration.yaml": f"mqtt:\nscript: {{a: {{sequence: [{step}]}}}}"})
    found = warm.check(tmp_path, tiers=(0, 1)).findings
    assert [edit.text for finding in found for edit in finding.edits] == ["payload"]


def test_a_value_that_may_also_be_a_boolean_is_left(tmp_path):
    files = {
        "configuration.yaml": """\
            input_boolean:
              a: {initial: &no off}
            automation:
              - {triggers: {trigger: state, entity_id: sun.sun, to: *no}, actions: []}
              - use_blueprint: {path: b.yaml, input: {wanted: off}}
            """,
        "blueprints/automation/b.yaml": """\
            blueprint: {name: B, domain: automation, input: {wanted: }}
            triggers: {trigger: state, entity_id: sun.sun, to: !input wanted}
            variables: {is_wanted: !input wanted}
            actions: []
            """,
    }
    before = contents(write(tmp_path, files))
    assert "bare-boolean" in {finding.rule for finding in fixed(tmp_path).findings}
    assert contents(tmp_path) == before
