"""Data for actions that only the live home can run."""

import json

import pytest
from stored_home import entity, stored_home

from support import findings, hassay, write

SERVICES = """\
chime:
  fields:
    tone: {required: true, selector: {select: {options: [ding, {value: dong, label: Dong}]}}}
    volume: {required: true, default: 5}
    entity_id: {required: true}
    more: {collapsed: true, fields: {repeat: {}}}
"""
CALLS = [
    ({"tone": "dong", "repeat": 2}, None),
    ({"tone": "{{ 'x' }}"}, None),
    ("{{ {'tone': 'ding'} }}", None),
    ({"tone": "ding", "volmue": 1}, "error"),
    ({"tones": "ding"}, "error"),
    ({"tone": "dign"}, "error"),
    ({}, "error"),
    ({"tone": "fanfare"}, "warning"),
    ({"tone": "ding", "colour": "red"}, "warning"),
]


@pytest.mark.parametrize("is_committed", [False, True])
def test_fields_are_those_of_services_yaml(tmp_path, is_committed):
    target = {"entity_id": "siren.bell"}
    steps = [{"action": "bell.chime", "target": target, "data": data} for data, _ in CALLS]
    steps += [{"action": "bell.chiem"}, {"action": "bell.undescribed"}]
    lines = "".join(f"      - {json.dumps(step)}\n" for step in steps)
    own = {"configuration.yaml": f"script:\n  a:\n    alias: A\n    sequence:\n{lines}"}
    files = {"custom_components/bell/services.yaml": SERVICES, **own}
    home = stored_home(tmp_path / "live", [entity("siren.bell")], files=files)
    if is_committed:
        home = write(tmp_path / "repository", own)
        assert hassay("snapshot", home, "--storage", tmp_path / "live").status == 0
    expected = [(n, "action-field", found) for n, (_, found) in enumerate(CALLS, 5) if found]
    expected.append((5 + len(CALLS), "unknown-action", "error"))
    assert [(f.line, f.rule, f.severity) for f in findings(home) if f.tier] == expected
