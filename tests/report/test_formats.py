import json
from textwrap import dedent
from xml.etree import ElementTree

import pytest

from support import hassay, small_home

NASTY = 'a<b>&"c",%0A::error::\x1b[2J'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    script = """\
    s:
      sequence:
        - action: notify.mobile_app_phone
          data:
            message: >
              The porch is
              {{ states('light.porhc') }}
        - action: light.turn_on
          target: {area_id: %s}
    lock_up: {sequence: []}
    """
    return small_home(
        tmp_path_factory.mktemp("formats") / "my home", {"scripts.yaml": script % json.dumps(NASTY)}
    )


def output(home, name):
    run = hassay("check", home.name, "--tier", "0,2,3", "--format", name, cwd=home.parent)
    assert (run.status, run.err) == (1, "")
    assert "\x1b" not in run.out
    return run.out


def test_terminal(home):
    assert output(home, "terminal").startswith(
        dedent("""\
        error[unknown-entity]: light.porhc does not exist
         --> scripts.yaml:7:22
        7 |           {{ states('light.porhc') }}
          |                      ^^^^^^^^^^^
          = fix: did you mean light.porch?
        """)
    )


def test_json(home):
    document = json.loads(output(home, "json"))
    assert document["findings"][0].items() >= {
        "rule": "unknown-entity",
        "tier": 3,
        "severity": "error",
        "file": "scripts.yaml",
        "line": 7,
        "column": 22,
        "message": "light.porhc does not exist",
        "hint": "did you mean light.porch?",
    }.items()  # fmt: skip
    assert NASTY in document["findings"][1]["message"]
    assert document["tests"] == document["differences"] == document["skipped"] == []


def test_junit(home):
    suite = ElementTree.fromstring(output(home, "junit")).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "2")
    assert NASTY[:8] in suite.findall("testcase/failure")[1].get("message")


def test_sarif(home):
    (run,) = json.loads(output(home, "sarif"))["runs"]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"] == {"uri": "my%20home/scripts.yaml"}
    assert place["region"] == {"startLine": 7, "startColumn": 22, "endLine": 7, "endColumn": 33}
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [
        "unknown-area",
        "unknown-entity",
    ]


def test_github(home):
    lines = output(home, "github").splitlines()
    assert len(lines) == 3
    assert lines[0] == (
        "::error file=my home/scripts.yaml,line=7,col=22,title=unknown-entity::"
        "my home/scripts.yaml:7: unknown-entity: light.porhc does not exist"
        "%0Adid you mean light.porch?"
    )
    assert "%250A" in lines[1]


def test_json_stays_one_object_when_nothing_could_run(tmp_path):
    run = hassay("check", tmp_path, "--format", "json")
    assert run.status == 2
    assert "no configuration.yaml" in run.json["error"]
    assert run.json["skipped"][0]["what"] == "everything"
