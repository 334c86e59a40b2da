"""What is kept from one check to the next changes no finding, whatever is edited in between."""

import json
import shutil
from random import Random

import pytest

from hassay.base.cache import cache_folder, digest
from hassay.check.rehearsal.director import Director
from hassay.check.run import check
from support import LATEST, write

# Each slip is written in one place, and most show in another, which was not edited.
SLIPS = {
    "automation": ("{{ 6 // 2 }}", "{{ 6 // (trigger.id | int) }}"),
    "caller": ("{share: 2}", "{share: 2, spare: 0}"),
    "script": ("n", "(n - 3)"),
    "script_key": ("late", "later"),
    "script_use": ("quiet", "hush"),
    "macro": ("1", "0"),
    "blueprint": ("x + 1", "x + 1 - 5"),
    "input": ("4", "-1"),
    "helper": ("100", "10"),
    "sensor": ("'a'", "'b'"),
    "section": ("purge_keep_days", "keep_days"),
    "section_template": ("upper", "uper"),
    "call": ("keep_days", "keep_day"),
    "secret": ("'on'", "'neither'"),
    "snapshot": ("15", "3"),
    "setting": ("note", "off"),
    "listener": ("triggers", "triggerz"),
    "alias": ("Listener", "Other"),
    "newcomer": ("fan.old", "fan.new"),
    "lines": ("", "# a comment\n\n"),
}
SHARED = ["macro", "helper", "sensor", "section", "section_template", "secret"]
AUTOMATIONS = {
    "own": "{variables: {x: '<automation>'}}",
    "passes": "{action: script.share, data: <caller>}",
    "calls": "{action: script.divide, data: {n: '{{ 3 }}'}}",
    "calls_by_template": "{action: \"{{ 'script.' ~ 'later' }}\", data: {n: '{{ 0 }}'}}",
    "imports": "{variables: {x: \"{% from 'm.jinja' import n %}{{ 1 / (n() | int) }}\"}}",
    "sets": "{action: input_number.set_value, entity_id: input_number.level,"
    " data: {value: '{{ 50 }}'}}",
    "logs": "{action: recorder.purge, data: {<call>: 3}}",
    "moves": "{action: cover.stop_cover, entity_id: cover.gate}",
    "secretive": "{condition: state, entity_id: switch.kettle, state: !secret wanted}, {delay: 1}",
    "reads": "{condition: \"{{ states(['sensor', 'word'] | join('.')) == 'a' }}\"}, {delay: 1}",
    "counts": "{condition: \"{{ 'old' in states.fan | map(attribute='object_id') }}\"}, {delay: 1}",
    "counted": "{condition: \"{{ states(['sensor', 'fans'] | join('.')) == 'old' }}\"}, {delay: 1}",
    "looks": "{condition: \"{{ has_value(['automation', 'listener'] | join('.')) }}\"}, {delay: 1}",
    "names": "{action: fan.turn_on, entity_id: <newcomer>}, {action: script.<script_use>}",
}
FILES = {
    "configuration.yaml": """
        automation: !include automations.yaml
        automation more: !include more.yaml
        recorder: {<section>: 3}
        rest_command: {ring: {url: "http://bell.invalid/{{ a | <section_template> if a }}"}}
        input_number: {level: {min: 0, max: <helper>}}
        template:
          - sensor:
              - {name: Word, state: "{{ <sensor> }}"}
              - {name: Fans, state: "{{ states.fan | map(attribute='object_id') | min }}"}
        script:
          share: {sequence: {variables: {x: "{{ 1 / (spare if spare is defined else 1) }}"}}}
          divide: {fields: {n: {}}, sequence: {variables: {x: "{{ 1 / <script> }}"}}}
          <script_key>: {fields: {n: {}}, sequence: {variables: {x: "{{ 1 / n }}"}}}
          quiet: {sequence: {delay: 1}}
        """,
    "custom_templates/m.jinja": "{% macro n() %}<macro>{% endmacro %}",
    "blueprints/automation/a.yaml": """
        blueprint: {name: A, domain: automation, input: {x: }}
        variables: {x: !input x}
        triggers: {trigger: event, event_type: a}
        actions: {variables: {y: "{{ 1 / (<blueprint>) }}"}}
        """,
    "secrets.yaml": "wanted: <secret>\nunused: hunter2-hunter2\n",
    "hassay.toml": '[rules]\nmissing-id = "<setting>"\n',
}
OTHERS = [
    "{id: blue, alias: Blue, use_blueprint: {path: a.yaml, input: {x: <input>}}}",
    "{alias: <alias>, <listener>: {trigger: state, entity_id: switch.kettle, for: 5}, actions: []}",
]
START = "triggers: {trigger: state, entity_id: switch.kettle, to: 'on'}"
STATES = [
    {"entity_id": "switch.kettle", "state": "off", "attributes": {}},
    {"entity_id": "fan.old", "state": "off", "attributes": {}},
    {"entity_id": "cover.gate", "state": "open", "attributes": {"supported_features": "<f>"}},
]


def write_home(folder, slips):
    entries = [
        f"{{id: {name}, alias: {name}, {START}, actions: [{x}]}}" for name, x in AUTOMATIONS.items()
    ]
    entries = [f"<lines>- {entry}\n" for entry in (*entries, *OTHERS)]
    Random(0).shuffle(entries if "lines" in slips else [])
    files = FILES | {"automations.yaml": "".join(entries[:9]), "more.yaml": "".join(entries[9:])}
    if "has_snapshot" in slips:
        snapshot = json.dumps({"format": 1, "states": STATES}).replace('"<f>"', "<snapshot>")
        files["tests/fixtures/snapshot.json"] = snapshot
    for name, text in files.items():
        for slip, texts in SLIPS.items():
            text = text.replace(f"<{slip}>", texts[slip in slips])
        # To write the secrets is to edit them.
        if not (folder / name).exists() or text != (folder / name).read_text():
            write(folder, {name: text})
    return folder


def verdict(warm, folder):
    engines = warm.engines(folder)
    report = check(engines.project, engines=engines)
    return report.findings, report.skipped, report.rehearsed, report.summary


def kept(folder):
    ending = f"-{LATEST}-{digest(str(folder))}.json"
    return [cache_folder() / "results" / f"{name}{ending}" for name in ("rehearsed", "sections")]


@pytest.fixture
def rehearsed(monkeypatch):
    """The names of what is rehearsed from now on."""
    names, rehearse = [], Director.rehearse

    def noting(director, subject, *rest):
        names.append(getattr(subject, "key", subject))
        rehearse(director, subject, *rest)

    monkeypatch.setattr(Director, "rehearse", noting)
    return names


@pytest.fixture
def one_by_one(monkeypatch):
    """Or a neighbour in a batch could bring about a rehearsal that is owed for another reason."""
    monkeypatch.setattr("hassay.check.rehearsal.run.in_batches", lambda all: [[s] for s in all])


def test_random_edits_give_what_a_first_run_gives(tmp_path, warm, one_by_one):
    random, slips = Random(0), set()
    local = random.sample([slip for slip in SLIPS if slip not in (*SHARED, "snapshot")], 13)
    # An edit that has all rehearsed again would hide a fault in any other that came with it.
    edits = [local[at::4] for at in range(4)] + [[slip] for slip in SHARED]
    edits = [*random.sample(edits, len(edits)), ["has_snapshot"], ["snapshot"]]
    home = write_home(tmp_path / "home", slips)
    before = verdict(warm, home)
    for step, edit in enumerate(edits):
        slips.update(edit)
        after = verdict(warm, write_home(home, slips))
        # What is kept is kept for one folder, so a copy starts with nothing.
        assert after == verdict(warm, shutil.copytree(home, tmp_path / str(step))), edit
        assert after != before, edit
        before = after


def test_only_what_an_edit_can_reach_is_rehearsed_again(tmp_path, warm, one_by_one, rehearsed):
    def again(*slips):
        rehearsed.clear()
        verdict(warm, write_home(tmp_path, slips))
        return set(rehearsed)

    assert {*AUTOMATIONS, "divide", "sensor.word"} <= again()
    assert again("lines", "setting") == set()
    assert again("automation", "script") == {"own", "calls", "divide"}
    assert again("automation", "script", "lines") == set()


def test_a_fault_that_was_kept_can_be_saved_as_a_test(tmp_path, warm):
    engines = warm.engines(write_home(tmp_path / "home", ["automation"]))
    for folder in (None, tmp_path / "saved"):
        check(engines.project, [4], engines=engines, tests_to=folder)
    assert len(list(folder.iterdir())) == 1


def test_a_fault_in_a_situation_that_tells_a_secret_is_not_kept(tmp_path, warm):
    start = "{trigger: state, entity_id: sensor.word, to: !secret word}"
    text = f"automation: {{triggers: {start}, actions: {{event: a, event_data: {{x: '<x>'}}}}}}"
    text = text.replace("<x>", "{{ 1 / (trigger.id | int) }}")
    write(tmp_path, {"configuration.yaml": text, "secrets.yaml": "word: hunter2-hunter2"})
    findings, *_ = verdict(warm, tmp_path)
    assert any("when sensor.word changes to" in finding.message for finding in findings)
    assert not any("hunter" in path.read_text() for path in kept(tmp_path) if path.exists())


def test_no_name_or_secret_is_kept_and_what_is_kept_does_not_pile_up(tmp_path, warm):
    first = verdict(warm, write_home(tmp_path, ()))
    sizes = [len(json.loads(path.read_text())) for path in kept(tmp_path)]
    assert not any(
        word in path.read_text() for path in kept(tmp_path) for word in ("hunter", "kettle")
    )
    (tmp_path / "secrets.yaml").write_text("wanted: 'on'\n")
    verdict(warm, tmp_path)
    assert [len(json.loads(path.read_text())) for path in kept(tmp_path)] == sizes
    for path in kept(tmp_path):
        path.write_text(path.read_text()[:100])
    assert verdict(warm, tmp_path) == first
