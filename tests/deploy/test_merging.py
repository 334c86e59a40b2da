"""The merge behind `--pull`. `saved` writes a file as Home Assistant's editors do."""

import copy
import random
from textwrap import dedent

import pytest
import yaml

from hassay.deploy.edits.merge import merge, merge_undeployed

BASE = """\
# My automations

# The hall
- id: hall
  alias: Hall  # by the door
  triggers:
    - {trigger: state, entity_id: binary_sensor.hall, to: "on"}
  actions:
    # gently
    - action: light.turn_on
      data: {brightness: 10}
    - delay: 5

# The porch
- id: porch
  alias: Porch
  triggers: []
  actions:
    - action: notify.me
      data:
        message: |
          One
          # not a comment
"""
NEW = "\n- id: git\n  alias: From git\n  triggers: []\n  actions: []\n"
BELL = {"id": "17", "alias": "Bell", "triggers": [], "actions": [{"delay": 1}]}
BELL_TEXT = "\n- id: '17'\n  alias: Bell\n  triggers: []\n  actions:\n  - delay: 1\n"


def saved(data):
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def edited(text, change):
    change(data := yaml.safe_load(text))
    return saved(data)


def merged(ours, base, live):
    result = merge("a.yaml", ours.encode(), base.encode(), live.encode())
    assert result.is_clean == (b"<<<<<<<" not in result.marked())
    return result.marked().decode()


def test_one_added_on_each_side():
    live = edited(BASE, lambda data: data.append(BELL))
    assert merged(BASE + NEW, BASE, live) == BASE + NEW + BELL_TEXT
    assert merged(BASE, BASE, live) == BASE + BELL_TEXT
    assert merged(BASE + NEW, BASE, BASE + BELL_TEXT) == BASE + NEW + BELL_TEXT


def test_a_change_keeps_the_comments_around_it():
    live = edited(BASE, lambda data: data[0]["actions"][1].update(delay=9))
    ours = BASE.replace("alias: Hall", "alias: Lobby").replace("brightness: 10", "brightness: 20")
    assert merged(ours, BASE, live) == ours.replace("delay: 5", "delay: 9")


def test_a_deletion_takes_its_comment_along():
    live = edited(BASE, lambda data: data.pop())
    assert merged(BASE + NEW, BASE, live) == BASE.partition("\n# The porch")[0] + NEW


def test_a_conflict_is_marked_only_where_it_is():
    live = edited(BASE, lambda data: (data[1].update(alias="Yard"), data.append(BELL)))
    marks = "<<<<<<< repository\n  alias: Step\n=======\n  alias: Yard\n>>>>>>> live\n"
    expected = BASE.replace("  alias: Porch\n", marks) + BELL_TEXT
    assert merged(BASE.replace("alias: Porch", "alias: Step"), BASE, live) == expected


@pytest.mark.parametrize(
    ("ours", "change"),
    [
        (BASE.replace("alias: Porch", "alias: Step"), lambda data: data.pop()),
        (BASE + NEW, lambda data: data.insert(0, {**BELL, "id": "git"})),
        (BASE.replace("delay: 5", "delay: 6"), lambda data: data[0]["actions"].reverse()),
    ],
)
def test_what_cannot_both_hold_conflicts(ours, change):
    assert "<<<<<<<" in merged(ours, BASE, edited(BASE, change))


@pytest.mark.parametrize("empty", ["", "[]\n", "# None yet\n[]"])
def test_from_nothing(empty):
    result = merged(NEW, empty, saved([BELL]))
    assert [item["id"] for item in yaml.safe_load(result)] == ["git", "17"]
    assert yaml.safe_load(merged(empty, empty, saved([BELL]))) == [BELL]
    assert yaml.safe_load(merged(NEW, NEW, empty)) == []
    assert yaml.safe_load(merged(empty, "[]", saved([BELL]))) == [BELL]


@pytest.mark.parametrize("live", ["- id: [\n", "[" * 5000 + "]" * 5000, "a: 1\na: 2\n", "&a [*a]"])
def test_a_live_file_that_does_not_load_is_merged_by_lines(live):
    assert merged(BASE, BASE, live) == live


def test_scripts_and_scenes():
    base = "a:  # first\n    sequence: [delay: 1]\n"
    live = edited(base, lambda data: data.update(ui={"sequence": []}))
    ours = base + "git:\n    sequence: []\n"
    assert merged(ours, base, live) == ours + "ui:\n  sequence: []\n"

    base = "- id: a\n  name: A\n  entities:\n      light.a: on  # bright\n"
    live = edited(base, lambda data: data[0]["entities"].update({"light.b": "off"}))
    ours = "- {id: b, name: B, entities: {}}\n" + base
    assert merged(ours, base, live) == ours + "      light.b: 'off'\n"


def test_the_id_that_an_editor_gives_to_an_automation_with_none():
    base = BASE.replace("- id: hall\n  alias: Hall", "- alias: Hall")
    live = edited(base, lambda data: data[0].update(id="f00"))
    expected = base.replace("delay: 5\n", "delay: 6\n  id: f00\n")
    assert merged(base.replace("delay: 5", "delay: 6"), base, live) == expected


def test_anchors_stay_until_their_uses_differ():
    base = """\
        - id: a  # kept
          triggers: []
          actions: &steps
            - delay: 1
        - id: b
          triggers: []
          actions: *steps
        """
    base = dedent(base)
    assert merged(base + NEW, base, edited(base, lambda d: d.append(BELL))).startswith(base + NEW)
    live = edited(base, lambda data: data[0].update(actions=[{"delay": 2}]))
    result = merged(base + NEW, base, live)
    assert "# kept" in result
    assert [item["actions"] for item in yaml.safe_load(result)] == [
        [{"delay": 2}],
        [{"delay": 1}],
        [],
    ]


def test_a_package_edited_by_hand():
    base = "automation:\n  - {id: a, triggers: [], actions: [delay: !secret pause]}\n"
    ours = base + "  - {id: git, triggers: [], actions: []}\n"
    added = "  # By hand\n  - {id: live, triggers: [], actions: []}\n"
    assert merged(ours, base, base + added) == ours + added
    assert merged(ours, base, "# Note\n" + base) == "# Note\n" + ours


def test_before_any_deploy_the_history_says_which_side_changed():
    ours = BASE.replace("alias: Hall", "alias: Lobby") + NEW
    live = edited(BASE, lambda data: (data[1].update(alias="Yard"), data.append(BELL)))
    result = merge_undeployed(ours.encode(), [BASE.encode()], live.encode())
    assert result.marked().decode() == ours.replace("alias: Porch", "alias: Yard") + BELL_TEXT


def change_some(items, places, label, chance):
    for place in places:
        item, how = items[place], chance.randrange(4)
        steps = item.get("actions", item.get("action"))
        if how == 0:
            items[place] = None
        elif how == 1 and isinstance(steps, list):
            steps.insert(chance.randrange(len(steps) + 1), {"delay": label})
        else:
            item[chance.choice(["description", "mode"])] = f"{label}:\n# é"


def assert_separate_changes_add_up(text, seed):
    chance, base = random.Random(seed), yaml.safe_load(text)
    live = [copy.deepcopy(item) for item in base]
    change_some(live, chance.sample(range(len(base)), min(len(base), 4)), "ui", chance)
    live = [item for item in live if item] + [BELL]
    result = merged(text + NEW, text, saved(live))
    assert yaml.safe_load(result) == [*live[:-1], *yaml.safe_load(NEW), BELL]
    return result


def test_seeded_edits():
    text = "".join(
        BASE.replace("id: hall", f"id: h{n}").replace("porch\n", f"p{n}\n") for n in "123"
    )
    for seed in range(15):
        result = assert_separate_changes_add_up(text, seed)
        assert result.count("# by the door") == result.count("alias: Hall")
