"""A report with many findings, as a person and as code scanning read it."""

import json
import re

import pytest
from click import unstyle

from hassay.check.run import check
from hassay.project.project import Project
from hassay.report.formats import render
from support import STATIC, small_home

UNNAMED = "".join(f"  - {{alias: A{n}, triggers: [], actions: []}}\n" for n in range(4))
FILES = {
    "packages/a.yaml": f"automation:\n{UNNAMED}",
    "packages/b.yaml": """\
    script:
      s:
        sequence:
          - {action: light.turn_on, entity_id: switch.kettle}
          - {action: light.turn_on, entity_id: light.gone}
          - {delay: "{{ states('light.gone') }}", alias: One, alias: Two}
    group: {g: [light.gone]}
    """,
    "packages/c.yaml": "frontend: !include nothing.yaml\n",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return check(Project(small_home(tmp_path_factory.mktemp("reading"), FILES)), STATIC)


def test_the_terminal_has_the_worst_first_each_cause_once_and_a_count(report):
    text = unstyle(render(report, "terminal"))
    assert re.findall(r"^\w+\[(.*?)\]", text, re.MULTILINE) == [
        "missing-include",
        "unknown-entity",
        "duplicate-key",
        "wrong-domain",
        "missing-id",
    ]
    assert "  = also: packages/b.yaml:6:29\n  = also: packages/b.yaml:7:13\n" in text
    assert '  = also: packages/a.yaml:5:5: the automation "A3" has no id\n' in text
    assert text.splitlines()[-7:] == [
        "By rule:",
        "  missing-include  error    1",
        "  unknown-entity   error    3",
        "  duplicate-key    error    1",
        "  wrong-domain     warning  1",
        "  missing-id       error    4",
        "Failed: 9 errors, 1 warning",
    ]


def test_json_keeps_every_place(report):
    found = json.loads(render(report, "json"))["findings"]
    assert [one["line"] for one in found if one["cause"] == "light.gone"] == [5, 6, 7]


def test_sarif_keeps_every_place_with_a_fingerprint_of_its_own(report):
    document = json.loads(render(report, "sarif"))
    (run,) = document["runs"]
    assert len({result["partialFingerprints"]["hassay/v1"] for result in run["results"]}) == 10
    (related,) = (r["relatedLocations"] for r in run["results"] if r["ruleId"] == "duplicate-key")
    assert related[0]["physicalLocation"]["region"] == {"startLine": 6, "startColumn": 47}
    assert document["$schema"].endswith("sarif-2.1.0.json")
    assert all(rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])
