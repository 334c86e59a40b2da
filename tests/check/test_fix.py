"""`check --fix` makes the edits that are certain, and touches nothing else."""

import json
import os
import random
import re
from pathlib import Path
from textwrap import dedent

import pytest
from stored_home import back_up, contents, dashboard_stores, entity, stored_home

from hassay.check.fixing.run import fix
from hassay.source.problems import Skip
from hassay.workspace import Workspace
from support import LATEST, STATIC, hassay, write

# «before|after» marks each edit. Whatever is unmarked must stay.
LAMP = "«light.old_lamp|light.lamp»"
WORD = "«old_lamp|lamp»"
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
              {{{{ has_value('{LAMP}') and states.light['{WORD}'].state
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
                description: "{{{{ states('{LAMP}') }}}}"
                title: "{{{{ answer['{LAMP}'].name }}}}"
                url: /history?entity_id={LAMP}
            - action: light.toggle
              target:
                entity_id: "{{% if true %}}\\n  {LAMP}\\n{{% else %}}
                  {{{{\\nstates.{LAMP}.entity_id }}}}{{% endif %}}"
            - action: light.toggle
              entity_id: &lamp {LAMP}
              data: {{transition: "{{% set a = '{LAMP}' %}}{{{{ has_value(a) | int }}}}"}}
            - {{action: light.turn_off, entity_id: *lamp}}
            - {{action: recorder.purge_entities, data: {{entity_id: [light.old_lamp]}}}}
        """,
    "wall.yaml": f"""\
        views:
          - cards:
              - type: entities
                entities: [{LAMP}]
              - type: custom:button-card
                name: "[[[ return states['{LAMP}'].state ]]]"
              - type: custom:config-template-card
                variables: ["states['{LAMP}'].state"]
        """,
    "custom_templates/a.jinja": f"{{% macro a() %}}{{{{ states('{LAMP}') }}}}{{% endmacro %}}",
    "tests/lamp.test.yaml": f"tests:\n- name: light.old_lamp\n  given:\n    {LAMP}: 'on'\n",
    "tests/test_lamp.py": f"""\
        def test_lamp(home):
            # "light.old_lamp"
            home.set("{LAMP}", 'light.old_lamp' + '_2')
            home.call("script.rest")
        """,
    "python_scripts/lamp.py": f"hass.states.get('{LAMP}')",
    "hassay.toml": f"""\
        ha_version = "{LATEST}"
        entities.required = ["{LAMP}"]
        paths.snapshot = "snapshot.json"
        """,
    "grafana/home.json": rf"""{{"panels": [
        {{"title": "light.old_lamp", "datasource": "influx", "targets": [
          {{"measurement": "{LAMP}", "tags": [
            {{"key": "entity_id::tag", "value": "{WORD}"}},
            {{"key": "entity_id", "operator": "=~", "value": "/^{WORD}$/"}},
            {{"key": "entity_id", "operator": "=~", "value": "/old_lamp/"}},
            {{"key": "friendly_name", "value": "old_lamp"}}]}},
          {{"query": "FROM \"{LAMP}\" WHERE \"entity_id\"::tag = '{WORD}' AND a = 'old_lamp'"}},
          {{"query": "from(b) |> filter(fn: (r) =>\n r[\"entity_id\"] == \"{WORD}\")"}},
          {{"expr": "up{{entity=\"{LAMP}\"}} + up{{entity=~\"light.old_lamp.*\"}}"}}],
         "fieldConfig": {{"overrides": [{{"matcher": {{"options": "{LAMP}.mean"}}}}]}}}},
        {{"title": "Before and after", "datasource": "influx", "targets": [
          {{"measurement": "light.old_lamp"}}, {{"measurement": "light.lamp"}}]}}]}}
        """,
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
    files = dict(files or {name: dedent(text) for name, text in FILES.items()})
    files.setdefault("hassay.toml", 'paths.snapshot = "snapshot.json"')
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
    offered = sum("fixes" in result for result in results)
    assert f"`hassay check --fix` mends {offered} findings" in hassay(*options).out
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
    assert f"Made {len(edits)} edits in {len(FILES)} files" in run.out
    assert run.status == 1
    assert "removed the field color_temp" in run.out
    assert "renamed" not in run.out
    assert "Left to you: light.old_lamp is still written at automations.yaml:1, " in run.out


def test_a_former_id_that_only_a_panel_or_a_test_has_is_a_finding(tmp_path):
    names = ("grafana/home.json", "tests/lamp.test.yaml")
    files = {"configuration.yaml": "sun:", **{name: dedent(FILES[name]) for name in names}}
    found = Workspace(home(tmp_path, files)).check({3}).findings
    assert {(one.rule, one.file) for one in found} == {("renamed-entity", name) for name in names}
    written = {one.source[one.column - 1 : one.end_column - 1] for one in found}
    assert written == {"light.old_lamp", "old_lamp"}


def test_half_an_id_is_left_where_another_entity_shares_it(tmp_path):
    files = {
        "configuration.yaml": "input_boolean: {old_lamp: }",
        "grafana/home.json": FILES["grafana/home.json"].replace(WORD, "old_lamp"),
    }
    fixed(home(tmp_path, files))
    assert (tmp_path / "grafana/home.json").read_bytes() == side(files["grafana/home.json"], 2)


def test_an_id_is_left_where_it_is_an_option_or_stands_beside_its_successor(tmp_path):
    text = f"""\
input_select: {{which: {{options: [light.old_lamp, light.old_lamp_2]}}}}
group: {{both: [light.old_lamp, light.lamp]}}
automation:
  - triggers: {{trigger: state, entity_id: input_select.which, to: light.old_lamp}}
    conditions:
      - "{{{{ trigger.to_state.state == 'light.old_lamp' }}}}"
      - "{{{{ is_state('{LAMP}', 'off') }}}}"
    actions: {{action: light.turn_on, entity_id: {LAMP}}}
"""
    fixed(home(tmp_path, {"configuration.yaml": text}))
    assert (tmp_path / "configuration.yaml").read_bytes() == side(text, 2)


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


def test_a_file_with_two_names_gets_each_edit_once(tmp_path):
    packages = "homeassistant: {packages: {a: !include a.yaml, b: !include é.yaml}}"
    write(tmp_path, {"configuration.yaml": packages, "a.yaml": BARE})
    (tmp_path / "é.yaml").symlink_to("a.yaml")
    found = Workspace(tmp_path).check(STATIC).findings
    assert [edit.file for finding in found for edit in finding.edits] == ["a.yaml"]
    fixed(tmp_path)
    assert (tmp_path / "é.yaml").read_text() == BARE.replace("to: on", 'to: "on"')


def test_a_read_only_file_is_left_and_named(tmp_path, monkeypatch):
    if os.geteuid() == 0:  # for whom no file is
        monkeypatch.setattr(
            os, "access", lambda path, mode, **_: Path(path).stat().st_mode & mode << 6
        )
    packages = "homeassistant: {packages: !include_dir_named packages}"
    write(
        tmp_path, {"configuration.yaml": packages, "packages/a.yaml": BARE, "packages/b.yaml": BARE}
    )
    (tmp_path / "packages/a.yaml").chmod(0o444)
    assert Skip("1 edit in packages/a.yaml", "the file is read-only") in fixed(tmp_path).skipped
    assert (tmp_path / "packages/a.yaml").read_text() == BARE
    assert '"on"' in (tmp_path / "packages/b.yaml").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(tmp_path):
    file = write(tmp_path, {"configuration.yaml": BARE}) / "configuration.yaml"
    os.chown(file, 1234, 1235)
    fixed(tmp_path)
    assert (file.stat().st_uid, file.stat().st_gid, '"on"' in file.read_text()) == (
        1234,
        1235,
        True,
    )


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
