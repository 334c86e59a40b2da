"""`bench compare`, on hassay's results and on files in Predbat's format."""

import json
import re

import pytest
from pytest import approx

from energy_support import bench, run
from hassay.energy.reports.comparison import margin
from support import write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predbat(*metrics, seeds=range(99), **info):
    """None is a failure."""
    rows = [
        {
            "id": number,
            "seed": seeds[number],
            "metric": metric,
            "cost": metric and 2 * metric,
            "runtime_s": metric and metric / 100,
            "failed": metric is None,
            "error": None if metric else "<b>boom</b>",
            "end_record": metric and 1440,
            "cost_pv90": 1,
        }
        for number, metric in enumerate(metrics)
    ]
    names = {"template_yaml": "cases/t.yaml", "scenarios_file": "s.yaml", "timestamp": "today"}
    return {"run_info": names | info, "results": rows}


def compare(folder, a, b, *options):
    write(folder, {"a.json": a, "b.json": b})
    return bench("compare", "a.json", "b.json", *options)


@pytest.fixture(scope="module")
def runs(five, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    paths = {name: folder / f"{name}.json" for name in ("none", "optimal", "self-consumption")}
    for planner, path in paths.items():
        run(five, path, "--planner", planner, "--jobs", 1)
    return paths


def test_the_table_and_summaries(tmp_path):
    done = compare(tmp_path, predbat(10, 20, 30, 40), predbat(10.01, 23, 29, 46))
    assert done.status == 0
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    for expected in [
        "A: a.json (today)",
        "ID metric_A metric_B met_diff cost_A cost_B cost_diff time_A time_B status",
        "1 20.0000 23.0000 +3.0000 40.0000 46.0000 +6.0000 0.200s 0.230s worse",
        "Metric summary (4 scenarios compared):",
        "Average diff : +2.0025 (+ = B worse, - = B better)",
        "95% CI : -3.0260 to +7.0310 (paired confidence interval; no clear difference)",
        "Min diff : -1.0000",
        "Max diff : +6.0000",
        "B worse : 2",
        "B better : 1",
        "Unchanged : 1",
        "Average diff : +4.0050 (+ = B worse, - = B better)",
        "Average A : 0.250s",
        "Average B : 0.270s",
        "Average diff : +0.020s (+ = B slower, - = B faster)",
    ]:
        assert expected in lines
    worst = lines.index("Worst regressions:")
    assert lines[worst + 1 : worst + 4] == ["Scenario 3 : +6.0000", "Scenario 1 : +3.0000", ""]


@pytest.mark.parametrize(("count", "t"), [(2, 12.7062), (3, 4.3027), (11, 2.2281), (10001, 1.9602)])
def test_the_interval_uses_students_t(count, t):
    assert margin([0.0] * (count - 1) + [float(count)]) == approx(t, abs=2e-4)


@pytest.mark.parametrize(
    ("a", "b", "options", "status"),
    [
        ((10, 20), (10, 20), (), 0),
        ((10, 20), (9, 20.005), (), 0),
        ((10, 20), (1, 20.5), (), 1),
        ((10, 20), (1, 20.5), ("--tolerance", 1), 0),
        ((10, 20), (1, None), (), 1),
        ((10, None), (10, None), (), 0),
        ((10, None), (10, 99), (), 0),
        ((10, 20), (10,), (), 1),
        ((None,), (None,), (), 1),
    ],
)
def test_the_gate(tmp_path, a, b, options, status):
    assert compare(tmp_path, predbat(*a), predbat(*b), "--fail-if-worse", *options).status == status


@pytest.mark.parametrize(
    ("a", "b", "winner", "words"),
    [
        ((10, 20, 30), (8, 18.5, 28), "b.json", "B wins. B's metric is 1.83 lower than A's"),
        ((8, 18.5, 28), (10, 20, 30), "a.json", "better in 3 of 3 scenarios, and worse in none"),
        ((10, 20, 30), (1, 25, 30), None, "give or take 17.62, which could be chance"),
        ((10, 20, 30), (9.999, 19.999, 29.999), None, "No winner. A and B have the same metric"),
        ((10, 20, 30), (8, 18, None), None, "B fails 1 scenario that A solves"),
        ((10, 20, 30), (10, 20, None), "a.json", "A wins."),
        ((10, 20, None), (8, 18, 5), "b.json", "A fails 1 scenario that B solves"),
        ((10, None), (None, 20), None, "No scenario was solved by both"),
        ((10,), (9,), "b.json", "in the one scenario compared, which says little"),
    ],
)
def test_the_winner(tmp_path, a, b, winner, words):
    found = compare(tmp_path, predbat(*a), predbat(*b), "--format", "json").json
    assert found["winner"] == winner and words in found["verdict"]
    assert f"Winner       : {found['verdict']}\n" in bench("compare", "a.json", "b.json").out


def test_the_leader_of_a_league_wins_only_if_it_beats_each_of_the_others(tmp_path):
    files = {"a": predbat(10, 20, 30), "b": predbat(20, 31, 40), "c": predbat(15, 25, 36)}
    write(tmp_path, files | {"near": predbat(9, 22, 30)})
    assert bench("compare", *files, "--format", "json").json["winner"] == "a"
    found = bench("compare", *files, "near", "--format", "json").json
    assert found["winner"] is None and "does not clearly beat near." in found["verdict"]
    assert [row["name"] for row in found["league"]] == ["a", "near", "c", "b"]


def test_a_new_failure_is_the_worst_regression_and_its_text_stays_text(tmp_path):
    done = compare(tmp_path, predbat(10, 20), predbat(90, None), "--html", "c.html")
    assert "Worst regressions:\n  Scenario 1   : new failure: <b>boom</b>" in done.out
    assert "2  (1 worse, 1 new failure)" in done.out
    page = (tmp_path / "c.html").read_text()
    assert "&lt;b&gt;boom" in page and "<b>boom" not in page
    assert "its results hold no plan" in page


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (predbat(1, 2, seeds=[0, 7]), "different scenarios (id 1)"),
        (predbat(1, 2, scenarios_file="other.yaml"), "different scenarios"),
        (predbat(1, 2, template_yaml="other.yaml"), "different templates"),
        (predbat(1, 2, template_digest="abc"), "only one was scored by hassay's referee"),
        (predbat(), "b.json: results: List should have at least 1 item"),
        (predbat(float("nan")), "b.json: results.0.metric: Input should be a finite number"),
        ({"results": [{"id": 0}]}, "needs metric, cost and runtime_s"),
        ({"results": [{"id": 0, "failed": True}] * 2}, "two results have the id 0"),
        ({"format": 3}, "b.json: format is 3, and this hassay reads 2"),
        ("{", "b.json:1: invalid JSON"),
        ([], "b.json: expected keys and values"),
    ],
)
def test_refusals(tmp_path, other, message):
    done = compare(tmp_path, predbat(1, 2), other)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_content_decides_what_is_comparable_and_names_do_not(tmp_path, five, runs):
    text = five.read_text()
    edited = text.replace("load_kw: [0.", "load_kw: [1.", 1)
    write(tmp_path, {"copy.yaml": text, "edited.yaml": edited, "t.yaml": "metric: {cycle_cost: 1}"})
    for scenarios, options, message in [
        ("copy.yaml", (), ""),
        ("edited.yaml", (), "different scenarios (id 0)"),
        ("copy.yaml", ("--template", "t.yaml"), "different templates"),
    ]:
        run(scenarios, tmp_path / "b.json", "--scenario", 0, *options)
        done = bench("--random-compare", runs["optimal"], "b.json")
        assert done.status == (2 if message else 0) and message in done.err


def test_a_league(tmp_path, runs):
    done = bench("compare", *runs.values(), "--html", "league.html")
    rows = [re.split(r"\s{2,}", line) for line in done.out.splitlines()[4:]]
    assert [row[0] for row in rows] == ["optimal", "self-consumption", "none"]
    assert (rows[0][1:4], rows[2][1:3]) == (["100.0%", "100.0%", "0.0000"], ["0.0%", "0.0%"])
    results = json.loads(runs["self-consumption"].read_text())["results"]
    assert float(rows[1][3]) == approx(sum(row["regret"] for row in results) / 5, abs=1e-4)
    assert done.out.startswith("League table (5 scenarios): ")
    assert "self-consumption" in (tmp_path / "league.html").read_text()


def test_failing_the_hard_scenarios_does_not_climb_the_league(tmp_path):
    files = {"a": predbat(10, 90), "b": predbat(11, None), "c": predbat(None, None)}
    write(tmp_path, files)
    done = bench("compare", *files, "--fail-if-worse")
    assert done.status == 1 and "the 1 scenario of 2 that every planner solved" in done.out
    ranks = [(line[0], line[-1]) for line in done.out.splitlines()[4:]]
    assert ranks == [("a", "0"), ("b", "1"), ("c", "2")]
