"""A whole file, masked for a page."""

import random

import pytest
import yaml

from hassay.privacy.whole_files import masked_lines
from hassay.project.project import Project
from planted_home import Planted
from support import write


def shown(folder, text):
    project = Project(write(folder, {"configuration.yaml": text, "secrets.yaml": SECRETS}))
    return masked_lines(project.sources.texts["configuration.yaml"])


SECRETS = 'phrase: "sésame, ouvre-toi donc"\n'
WRITTEN = """\
# the gate opens to 5150
script:  # ask for swordfish
  gate:
    variables: {known: !secret phrase}
    sequence:
      - condition: state
        entity_id: input_text.gate_pin
        state:
          - "739"
      - action: notify.me
        data:
          title: "s\\xe9same, ouvre-toi
            donc"
          message: >-  # or swordfish
            # 739 steps {# or
            swordfish #}
          colour: "#fff"  # swordfish
          password: |
            two
            lines
"""
SHOWN = """\

script:
  gate:
    variables: {known: !secret phrase}
    sequence:
      - condition: state
        entity_id: input_text.gate_pin
        state:
          - ***
      - action: notify.me
        data:
          title: ***
***
          message: >-
            # 739 steps

          colour: "#fff"
          password: |
            ***
***
"""


def test_comments_go_and_a_private_value_is_masked_however_it_is_written(tmp_path):
    assert shown(tmp_path, WRITTEN) == SHOWN.split("\n")


def test_text_that_is_not_yaml_is_not_shown():
    assert masked_lines('a: "unclosed\npassword: x') == []


@pytest.mark.parametrize("seed", range(12))
def test_no_planted_value_shows_in_any_style_and_lines_keep_their_numbers(tmp_path, seed):
    chance, planted = random.Random(seed), Planted(seed)
    files = planted.files()
    automations = files["automations.yaml"].replace("!secret ", "")
    files["automations.yaml"] = yaml.dump(
        [*yaml.safe_load(automations), {"alias": "K\xfcche \U0001f373\u2028", "actions": []}],
        default_style=chance.choice([None, '"', "'", "|", ">"]),
        default_flow_style=chance.choice([None, True, False]),
        width=chance.choice([20, 40, 80]),
        allow_unicode=chance.choice([True, False]),
    )
    texts = Project(write(tmp_path, files)).sources.texts
    for name in ("configuration.yaml", "automations.yaml"):
        lines, written = masked_lines(texts[name]), texts[name].split("\n")
        assert planted.found_in(texts[name])
        assert not planted.found_in("\n".join(lines))
        assert len(lines) == len(written)
        assert all(a == b for a, b in zip(lines, written, strict=True) if "notify.me" in b[-11:])
