"""The page of each command, from a real run, in Chromium. Replay's is with replay's tests."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from browser import assert_reads_well, without_policy
from hassay.cli import main
from hassay.report.formats import render
from hassay.report.model import Difference, Effect, Report
from hassay.report.page.verdict import verdict_of
from hassay.source.problems import Skip
from hassay.workspace import CoverageWanted, Workspace
from site_under_test import commit
from support import EXAMPLE, LATEST, SHARED, needs_shared, small_home, write

HOSTILE = "<img src=x onerror=alert(1)></summary><script>alert(2)</script> {{ 7 * 7 }}"
FAULTY = f"""\
script:
  greet:
    alias: '{HOSTILE}'
    fields: {{visitor: {{}}}}
    sequence:
      # the door opens to swordfish
      - action: lock.unlock
        data: {{code: "73914", entity_id: lock.frnt_door}}
      - action: light.turn_on
        target: {{entity_id: light.porhc}}
      - action: notify.mobile_app_phone
        data: {{message: "{{{{ vistor }}}}"}}
"""
OLD_SPELLING = """\
script:
  warm:
    sequence: {action: light.turn_on, entity_id: light.hall, data: {kelvin: 2700}}
"""
SHED = """\
automation:
  - alias: Shed light
    id: shed
    triggers:
      - trigger: state
        entity_id: binary_sensor.shed_door
        from: "off"
        to: "on"
      - trigger: time
        at: "03:00:00"
    conditions:
      - condition: state
        entity_id: input_boolean.dark
        state: "on"
    actions:
      - action: light.turn_on
        target:
          entity_id: light.shed
      - delay: 600
      - action: script.darken
script:
  darken:
    sequence:
      - action: light.turn_off
        target:
          entity_id: light.shed
input_boolean:
  dark:
    initial: true
"""
TESTS = """\
tests:
  - name: lit
    given: {binary_sensor.shed_door: off, light.shed: off}
    steps:
      - set: {binary_sensor.shed_door: on}
      - expect: {light.shed: on}
  - name: dark again in <b>five</b> minutes
    given: {binary_sensor.shed_door: off, light.shed: off}
    steps:
      - set: {binary_sensor.shed_door: on}
      - wait: 5m
      - expect: {light.shed: off}
"""


def shed(folder):
    entities = "binary_sensor.shed_door\nlight.shed\n"
    files = {"configuration.yaml": SHED, "tests/fixtures/entities.txt": entities}
    return write(folder, files | {"hassay.toml": f'ha_version = "{LATEST}"\n'})


def page_of(*arguments, status):
    done = CliRunner().invoke(main, [*map(str, arguments), "--format", "html"])
    assert done.exit_code == status, done.output
    return done.stdout


def shown(page, selector):
    return [
        " ".join(text.split()) for text in page.locator(f"{selector}:visible").all_inner_texts()
    ]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    home = small_home(tmp_path_factory.mktemp("checked"), {"packages/faulty.yaml": FAULTY})
    return page_of("check", home, "--tier", "0,2,3", status=1)


def test_check_opens_with_the_verdict_and_shows_each_findings_source(checked, visit):
    page = visit(checked)
    assert page.inner_text("h1") == "Failed: 2 errors, 1 warning"
    assert shown(page, "#findings .source [class]") == [
        "data: {code: ***, entity_id: lock.frnt_door}",
        "target: {entity_id: light.porhc}",
        'data: {message: "{{ vistor }}"}',
    ]
    assert shown(page, "mark") == ["light.porhc", "vistor"]  # never what masking moved there
    assert "action: light.turn_on" in shown(page, "#finding-2 .source")[0]
    assert_reads_well(page, "check")


def test_the_homes_text_stays_text_and_its_secrets_stay_out(checked, visit):
    assert not re.search("73914|swordfish", checked)
    page = visit(without_policy(checked))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert HOSTILE in shown(page, "#automations summary b")


def test_the_keyboard_alone_filters_and_follows_links(checked, visit):
    page = visit(checked)
    everything = shown(page, "#findings h3")
    page.keyboard.type("/HALL light.hall")
    assert shown(page, "#findings h3") == []
    assert shown(page, "#findings .shown") == ["The filter hides 3 of 3."]
    assert shown(page, "#automations summary b")[0] == "Hall light on motion"
    assert HOSTILE not in shown(page, "#automations summary b")

    page.keyboard.press("Escape")
    assert shown(page, "#findings h3") == everything
    for key in ("Tab", "Space"):  # no errors
        page.keyboard.press(key)
    assert shown(page, "#findings h3") == everything[2:]

    for key in ("Tab", "Tab", "Tab", "Enter"):  # past the warnings and the rule, to the script
        page.keyboard.press(key)
    assert shown(page, "#automations [open] summary b") == [HOSTILE]
    for key in ("Tab", "Tab", "Enter"):  # back to an error, which the filter was hiding
        page.keyboard.press(key)
    assert shown(page, ":target h3") == everything[:1]


def test_tests_have_timelines_and_coverage_is_drawn_on_the_yaml(tmp_path, warm, visit):
    home = write(shed(tmp_path / "home"), {"tests/shed.test.yaml": TESTS})
    page = visit(render(warm.test(home, coverage=CoverageWanted(tmp_path / "c.xml")), "html"))
    assert page.inner_text("h1") == "Failed: 1 failed test"
    assert "Total" not in page.text_content("header")
    assert shown(page, "#tests summary b") == ["dark again in <b>five</b> minutes", "1 test"]
    assert "light.turn_on light.shed" in shown(page, ".timeline .call")[0]
    assert shown(page, ".timeline li")[-1] == "12:05:00 The test fails"

    page.get_by_text("Shed light", exact=True).first.click()
    assert shown(page, ".flow > div") == [
        "Starts on state binary_sensor.shed_door time 03:00:00",
        "Reads input_boolean.dark",
        "Commands light.turn_on light.shed script.darken",
    ]
    assert shown(page, "#automations a") == ["darken"]
    lines = {
        tone: [int(line.get_attribute("data-line")) for line in found.all()]
        for tone in ("good", "doubt", "bad")
        if (found := page.locator(f".source > .{tone}:visible"))
    }
    assert lines == {
        "good": [5, 6, 7, 8, 16, 17, 18, 19],
        "doubt": [12, 13, 14],
        "bad": [9, 10, 20],
    }
    assert shown(page, ".source small") == ["never fired", "never false", "never run"]
    assert_reads_well(page, "test")


def test_a_difference_has_both_versions_on_one_timeline(tmp_path, visit):
    commit(shed(tmp_path / "home"))
    write(tmp_path / "home", {"configuration.yaml": SHED.replace("600", "900")})
    page = visit(page_of("diff", tmp_path / "home", status=0))
    assert re.fullmatch(r"\d differences?", page.inner_text("h1"))
    assert shown(page, ".timeline .step")
    for side in ("base", "head"):
        assert "light.turn_off light.shed" in shown(page, f".timeline .{side} .differs")[0]
    assert_reads_well(page, "diff")


def test_a_finding_of_stress_comes_with_its_test(visit):
    """It is the one in docs/report.png."""
    page = visit(page_of("stress", EXAMPLE, "-k", "everyone_left", "-j", "1", status=0))
    assert "leaves lock.front_door unlocked" in page.inner_text("#findings h3")
    assert "lost-on-restart" in shown(page, "#findings summary b")
    assert "- restart" in page.locator(".group", has_text="lost-on-restart").text_content()
    assert_reads_well(page, "stress")


def test_an_upgrade_opens_with_its_answer(tmp_path, visit):
    warm_white = SHED.replace("      - delay", "        data: {color_temp: 400}\n      - delay")
    home = write(shed(tmp_path / "home"), {"configuration.yaml": warm_white})
    page = visit(page_of("upgrade", home, "--ha-version", "2026.1.1", "--to", LATEST, status=1))
    assert page.inner_text("h1") == f"Not safe to upgrade from 2026.1.1 to {LATEST}"
    assert page.inner_text(".detail").startswith("Mend 1 new error")
    assert "integrations set up in the UI" in page.inner_text(".unchecked")
    assert "color_temp" in shown(page, "mark")[0]
    assert_reads_well(page, "upgrade")


def test_the_edits_of_a_fix_are_folded_away(tmp_path, visit):
    home = small_home(tmp_path / "home", {"packages/faulty.yaml": FAULTY})
    write(home, {"packages/old.yaml": OLD_SPELLING})
    page = visit(page_of("check", home, "--tier", "2,3", "--fix", status=1))
    assert "+++" in page.text_content(".about details pre")
    assert "+++" not in page.inner_text(".about")


def test_a_run_that_could_not_be_made_says_so_on_a_page_beside_any_format(tmp_path, visit):
    path = tmp_path / "pages/report.html"
    done = CliRunner().invoke(main, ["check", str(tmp_path), "--format", "json", "--html", path])
    assert (done.exit_code, done.stdout[0]) == (2, "{")
    page = visit(path)
    assert page.inner_text("h1") == "Could not run"
    assert "there is no configuration.yaml" in page.inner_text(".detail")


def test_a_page_that_cannot_be_written_is_an_error_and_loses_no_result(tmp_path):
    path = small_home(tmp_path) / "configuration.yaml/report.html"
    done = CliRunner().invoke(main, ["check", str(tmp_path), "--tier", "2", "--html", path])
    assert (done.exit_code, "Passed" in done.stdout) == (2, True)
    assert str(path) in done.stderr


@pytest.mark.parametrize(("is_diff", "answer"), [(False, "Passed"), (True, "No difference found")])
def test_a_pass_that_left_something_out_is_not_green(is_diff, answer):
    report = Report(is_diff=is_diff)
    assert verdict_of(report) == ("good", answer, "")
    report.skipped.append(Skip("a step", "nothing reached it"))
    assert verdict_of(report) == ("doubt", f"{answer}, but not everything was checked", "")
    assert render(report, "markdown").partition("\n")[0].endswith("no difference, 1 not checked")


def test_the_axis_of_a_replay_is_legible_over_any_period(visit):
    start, charts = datetime(2026, 6, 15, 9, 7, tzinfo=UTC), []
    for hours in (0.01, 0.6, 2, 20, 47, 90, 7 * 24, 8 * 24, 31 * 24, 366 * 24):
        period = start.isoformat(), (start + timedelta(hours=hours)).isoformat()
        calls = [Difference(time, "head", "light.turn_on", [], None, {}) for time in period]
        html = render(Report(period=period, effects=[Effect("A", "", "new", calls)]), "html")
        charts += re.findall(r"(?s)<article.*</article>", html)
        labels = re.findall(r'class="tick".*?<span>(.*?)<', html)
        assert len(labels) >= 2 and len(set(labels)) > 1, hours
    assert_reads_well(visit(html.replace(charts[-1], "".join(charts))), "axes")


def test_many_findings_are_folded_by_rule_and_cause_until_they_are_searched_for(tmp_path, visit):
    names = [f"light.absent_{number}" for number in (*range(30), 7, 7)]
    steps = [{"action": "light.turn_on", "entity_id": name} for name in names]
    home = small_home(tmp_path, {"packages/many.yaml": {"script": {"many": {"sequence": steps}}}})
    page = visit(page_of("check", home, "--tier", "3", status=1))
    assert (shown(page, ".tally"), shown(page, "#findings h3")) == (["32"], [])
    page.click("#findings summary")
    assert len(shown(page, "#findings h3")) == 30
    page.fill("#filter", "absent_7 exist")
    assert shown(page, "#findings h3").count("light.absent_7 does not exist") == 3


def test_a_file_that_was_not_loaded_gives_nothing_away(tmp_path):
    left_out = "a: 1\nb: {action: input_text.set_value, entity_id: input_text.pin, value: 73914}"
    files = {"configuration.yaml": "automation: !include_dir_merge_list some\n"}
    html = page_of("check", write(tmp_path, files | {"some/one.yaml": left_out}), status=1)
    assert "input_text.pin, value: ***" in html


@needs_shared
def test_a_large_home_reads_well(visit):
    report = Workspace(SHARED / "homes/CCOSTAN").check({2})
    page = visit(render(report, "html"))
    assert page.locator("#findings article").count() == len(report.findings) > 0
    assert page.locator("#automations .flow").count() == 244
    assert_reads_well(page, "large")
