"""On each rule's page, the faulty example gives that one finding, and its cure gives none."""

import json
import re

import pytest
import yaml

from hassay.rules.registry import built_in_rules
from support import FAULTS, findings, small_home

RULES = [rule for rule in built_in_rules().values() if "\nFaulty:\n" in rule.page]
SNAPSHOT = "tests/fixtures/snapshot.json"
AN_AUTOMATION = {
    "id": "example",
    "alias": "Example",
    "triggers": [{"trigger": "state", "entity_id": "switch.kettle"}],
    "actions": [{"delay": 1}],
}
ITS_KEYS = {*AN_AUTOMATION, "conditions", "variables", "trigger_variables", "mode"}


def files_of(section):
    for text in re.findall(r"```(?:yaml|jinja)\n(.*?)```", section, re.S):
        if named := re.match(r"# ([\w./-]+\.\w+)\n", text):
            yield named[1], text[named.end() :]
        elif (keys := yaml.safe_load(text)).keys() <= ITS_KEYS:
            whole = {"automation": [AN_AUTOMATION | keys]}
            yield "packages/example.yaml", yaml.dump(whole, sort_keys=False)
        else:
            yield "packages/example.yaml", text


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_the_faulty_example_is_found_and_its_cure_is_clean(rule, tmp_path, request):
    def rules_broken(name, files):
        if SNAPSHOT in files:  # an example's entities join the home's
            whole = json.loads((FAULTS / "home" / SNAPSHOT).read_text())
            whole["entities"] += json.loads(files[SNAPSHOT])["entities"]
            files = files | {SNAPSHOT: whole}
        home = small_home(tmp_path / name, files)
        if "# no snapshot\n" in rule.page:
            (home / SNAPSHOT).unlink()
        is_static = not rule.needs_engine
        found = (
            findings(home) if is_static else request.getfixturevalue("warm").check(home).findings
        )
        return [f.rule for f in found if f.severity != "note" or f.rule == rule.id]

    faulty, cured = rule.page.partition("\nFaulty:\n")[2].split("\nCured:\n")
    faulty, cured = dict(files_of(faulty)), dict(files_of(cured))
    assert rules_broken("faulty", faulty) == [rule.id]
    assert rules_broken("cured", faulty | cured) == []
