"""The benchmark's pages, in Chromium."""

import json
import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from browser import assert_reads_well
from energy_support import bench, problem, run
from hassay.energy.plan import Command
from hassay.energy.plan_series import MOST_POINTS, PlanSeries
from hassay.energy.planners.base import Planned
from hassay.energy.reports.plan_page import plan_page
from hassay.energy.scoring import Scoring
from support import write

PLANNER = """
    def plan(scenario):
        if scenario["id"] == 14:
            raise ValueError("<i>no plan</i>")
        return ["idle"] * scenario["steps"]
"""


@pytest.fixture(scope="module")
def folder(five, tmp_path_factory):
    """Its scenarios' ids are 10 to 14, so that none can be mistaken for a position."""
    scenarios = re.sub(r"- id: (\d)", r"- id: 1\1", five.read_text())
    folder = write(tmp_path_factory.mktemp("pages"), {"s.yaml": scenarios, "idler.py": PLANNER})
    with chdir(folder):
        for name, options, status in (
            ("a", ("--planner", "optimal", "--full-debug"), 0),
            ("b", ("--planner", "python:idler:plan", "--full-debug"), 1),
            ("c", ("--planner", "self-consumption"), 0),
        ):
            run("s.yaml", Path(f"{name}.json"), "--jobs", 1, *options, status=status)
    return folder


def compared(folder, *names, to="pages/compared.html"):
    done = bench("compare", *(folder / f"{name}.json" for name in names), "--html", folder / to)
    assert done.status == 0, done.err
    return folder / to, done.out


def rows_of(path):
    return {row["id"]: row for row in json.loads(path.read_text())["results"]}


def test_a_plan(folder, visit):
    page, row = visit(folder / "plan_scenario12.html"), rows_of(folder / "a.json")[12]
    assert page.inner_text("h1") == "Scenario 12: optimal"
    assert "Money is in pence or cents" in page.inner_text("header")
    assert f"Metric\n{row['metric']:,.2f}" in page.inner_text(".facts")
    assert page.locator("figure").count() == 4 and page.locator("tbody tr").count() == 48
    assert_reads_well(page, "bench-plan")


def test_a_comparison_names_the_winner_and_leads_to_the_worst_plans(folder, visit):
    path, printed = compared(folder, "a", "b")
    page, (a, b) = visit(path), (rows_of(folder / f"{name}.json") for name in "ab")
    assert page.inner_text("h1") == "A wins: optimal"
    assert {"Metric", "Cost", "Money"} <= set(page.locator(".terms dt").all_inner_texts())
    assert "in pence or cents" in page.inner_text(".terms")
    assert_reads_well(page, "bench-comparison")

    worst = [14, *sorted(range(10, 14), key=lambda n: a[n]["metric"] - b[n]["metric"])]
    names = [f"Scenario {number}" for number in worst]
    assert page.locator("ol a").all_inner_texts() == names
    assert re.findall(r"Scenario \d+", printed) == names
    page.get_by_role("link", name=names[0]).click()
    assert "failed: ValueError: <i>no plan</i>" in page.inner_text(":target")
    page.get_by_role("link", name=names[1]).click()
    stored = page.locator(":target figure").first
    assert stored.locator("figcaption span").all_inner_texts() == ["The optimum", "A", "B"]
    heights = stored.locator("path.line").evaluate_all("all => all.map(p => p.getBBox().height)")
    assert heights[0] > 100 and heights[1] == 0  # B never moves the battery
    page.locator(":target").get_by_role("link", name="every step").last.click()
    assert page.inner_text("h1") == f"{names[1]}: python:idler:plan"


def test_a_page_of_another_result_is_not_linked(folder, tmp_path):
    stale = json.loads((folder / "b.json").read_text())
    for row in stale["results"][:4]:
        row["metric"] += 1
    write(folder, {"stale.json": stale})
    links = re.findall(
        r'href="(plan[^"]*)"', compared(folder, "a", "stale", to="s.html")[0].read_text()
    )
    assert sorted(links) == [f"plan_scenario{number}.html" for number in range(10, 15)]


def test_a_comparison_with_no_winner_says_so(folder, visit):
    page = visit(compared(folder, "c", "c")[0])
    assert page.inner_text("h1") == "No winner"
    assert "the same metric in all 5 scenarios" in page.inner_text("header")
    assert_reads_well(page, "bench-no-winner")


def test_a_league(folder, visit):
    page = visit(compared(folder, "b", "c", "a")[0])
    names = page.locator("tbody td:first-child").all_inner_texts()
    assert names == ["optimal", "self-consumption", "python:idler:plan"]
    assert "optimal" in page.inner_text("header")
    page.locator("ol a").last.click()
    assert page.inner_text(":target h3") == "Scenario 14: python:idler:plan failed"
    assert_reads_well(page, "bench-league")
    page.set_viewport_size({"width": 390, "height": 900})
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_long_plan_is_thinned_to_means_and_still_reads(visit):
    steps = 2 * MOST_POINTS + 2  # the last point is a short one
    load = [1.0, 2.0, 6.0] * (steps // 3) + [4.0, 5.0]
    scoring = Scoring(problem(load, buy=0.2), Planned([Command("idle")] * steps, 0), 10)
    plan = PlanSeries.of(scoring)
    assert plan.load_kw == [3] * (steps // 3) + [4.5] and plan.point_minutes == 180
    assert np.array(plan.stored_kwh) == approx(5)
    page = visit(plan_page(scoring, "idle"))
    page.evaluate("document.querySelector('table').remove()")
    assert "the same unit as the prices" in page.inner_text("header")
    assert_reads_well(page, "bench-long-plan")
