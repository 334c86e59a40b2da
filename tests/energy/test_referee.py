"""The physics and the metric, against figures worked out by hand."""

import math

import pytest
from pytest import approx

from energy_support import problem
from hassay.energy.optimum.solver import solve
from hassay.energy.plan import Command, PlannerFailed, read_plan
from hassay.energy.planners.base import Planned
from hassay.energy.referee import play
from hassay.energy.scoring import Scoring


def played(posed, *entries):
    return play(posed, read_plan(list(entries), posed.steps))


def test_losses_apply_each_way_and_include_the_inverter():
    posed = problem(
        [0, 1.44],
        battery={"charge_efficiency": 0.9, "discharge_efficiency": 0.8},
        inverter={"efficiency": 0.9},
    )
    assert played(posed, -2, 1.44).stored_kwh == approx([5, 6.62, 4.62])


@pytest.mark.parametrize(
    ("site", "pv", "asked", "battery", "used", "grid"),
    [
        ({}, 0, 99, 5, 0, -4),
        ({}, 0, -99, -5, 0, 6),
        ({"battery": {"reserve_kwh": 3}}, 0, 99, 2, 0, -1),
        ({"battery": {"reserve_percent": 40}}, 0, 99, 1, 0, 0),
        ({"battery": {"reserve_kwh": 8}}, 0, 99, 0, 0, 1),
        ({"battery": {"charge_kw": 2}}, 0, -99, -2, 0, 3),
        ({"battery": {"discharge_kw": 2}}, 0, 99, 2, 0, -1),
        ({"grid": {"import_kw": 3}}, 1, -99, -3, 1, 3),
        ({"grid": {"export_kw": 2}}, 2, 99, 1, 2, -2),
        ({"grid": {"export_kw": 2}}, 9, -1, -1, 4, -2),
        ({"inverter": {"limit_kw": 3}}, 2, 99, 1, 2, -2),
        ({"inverter": {"limit_kw": 3}}, 9, -4, -4, 7, -2),
        ({"inverter": {"limit_kw": 3}}, 0, -99, -3, 0, 4),
        ({"inverter": {"limit_kw": 3, "hybrid": False}}, 9, 99, 3, 9, -11),
    ],
)
def test_a_set_point_is_cut_to_the_limits(site, pv, asked, battery, used, grid):
    outcome = played(problem([1], pv, **site), asked)
    assert (*outcome.battery_kw, *outcome.pv_kw, *outcome.grid_kw) == approx((battery, used, grid))


@pytest.mark.parametrize(
    ("mode", "battery"),
    [
        ("self_consumption", [2, -1]),
        ("self-consumption", [2, -1]),
        ("no_discharge", [0, -1]),
        ("no_charge", [2, 0]),
        ("idle", [0, 0]),
        ("charge", [-3, -2]),
        ("discharge", [3, 2]),
    ],
)
def test_modes(mode, battery):
    posed = problem([2, 2], [0, 3], battery={"charge_kw": 3, "discharge_kw": 3})
    assert played(posed, mode, mode).battery_kw == approx(battery)


def test_rate_target_and_curtailment():
    plan = {
        "mode": ["charge", "charge", "discharge", "idle"],
        "rate_kw": [1, None, None, None],
        "target_kwh": [8, 8, 7.5, None],
        "pv_limit_kw": [None, None, None, 0.5],
    }
    outcome = play(problem([0] * 4, [0, 0, 0, 3]), read_plan(plan, 4))
    assert outcome.stored_kwh == approx([5, 6, 8, 7.5, 7.5])
    assert outcome.pv_kw[-1] == 0.5


def test_every_term_of_the_metric():
    posed = problem(
        [3, 1],
        pv=[0, 4],
        buy=[10, 20],
        sell=5,
        series={"pv10_kw": [0, 0], "carbon_g_kwh": [200, 100]},
        metric={
            "stored_energy_value": 7,
            "pv10_weight": 0.25,
            "carbon_price": 50,
            "cycle_cost": 2,
            "import_surcharge": 1,
        },
    )
    figures = Scoring(posed, Planned(read_plan([-1, 0], 2), 0), 10).figures
    forecast = (40 - 15) - 7 * 6 + 50 * (0.8 - 0.3) + 2 * 1 + 4
    low = (40 + 20) - 7 * 6 + 50 * (0.8 + 0.1) + 2 * 1 + 5
    expected = {
        "metric": 0.75 * forecast + 0.25 * low,
        "cost": 25,
        "cost_pv10": 60,
        "import_kwh_battery": 1,
        "import_kwh_house": 3,
        "export_kwh": 3,
        "soc_min": 5,
        "soc_final": 6,
        "battery_cycles": 1,
        "carbon_g": 500,
        "bound": 0.75 * solve(posed, 10).bound + 0.25 * solve(posed.low_future(), 10).bound,
    }
    assert {name: figures[name] for name in expected} == approx(expected)
    assert figures["regret"] == approx(figures["metric"] - figures["bound"])
    gain = figures["metric_none"] - figures["bound"]
    assert figures["score"] == approx((figures["metric_none"] - figures["metric"]) / gain)


def test_emptying_the_battery_does_not_beat_a_plan_that_meets_the_final_charge():
    posed = problem([2, 2], buy=[10, 30], battery={"final_kwh": 5})
    best = play(posed, solve(posed, 10).plan)
    assert (best.cost, best.stored_kwh[-1]) == approx((40, 5))
    greedy = played(posed, 2, 2)
    assert (greedy.cost, greedy.shortfall_kwh, greedy.metric) == approx((0, 4, 4 * 60))


def test_an_unreachable_final_charge_is_priced_alike_by_solver_and_referee():
    posed = problem([0], battery={"final_kwh": 9, "charge_kw": 1}, metric={"penalty": 100})
    solution = solve(posed, 10)
    assert solution.bound == play(posed, solution.plan).metric == approx(10 + 300)


def test_load_past_the_import_limit_is_served_and_penalised():
    outcome = played(problem([5], grid={"import_kw": 3}, metric={"penalty": 100}), -2)
    assert (outcome.battery_kw[0], outcome.cost, outcome.metric) == approx((0, 50, 250))


def test_there_is_no_score_where_there_is_nothing_to_gain():
    posed = problem([1, 1], battery={"capacity_kwh": 0})
    figures = Scoring(posed, Planned([Command("charge")] * 2, 0), 10).figures
    assert (figures["score"], figures["regret"]) == (None, 0)


def test_a_planners_own_keys_are_not_taken_for_slips():
    reply = {"battery_kw": [1, 2], "battery_kwh": [4, 2], "model": "lp", "cost": 3}
    assert read_plan(reply, 2) == read_plan([1, 2], 2)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ([0], "wrong length: 1 values for 2 steps"),
        ([0, math.nan], "step 1: battery_kw is NaN"),
        ([math.inf, 0], "step 0: battery_kw is inf"),
        ([0, None], "step 1 has neither"),
        ([True, 0], "bool, not a number"),
        ([[1], 0], "list, not a number"),
        (["eco", "idle"], "'eco' is not a mode"),
        (None, "must be a list, not NoneType"),
        ("ab", "must be a list, not str"),
        ({}, "step 0 has neither"),
        ({"battery_kw": [0, 0], "pv_limt_kw": [0, 0]}, "did you mean pv_limit_kw"),
        ({"mode": ["charge"] * 2, "rate_kw": [1, -1]}, "rate_kw is negative"),
    ],
)
def test_bad_plans_say_why(reply, message):
    with pytest.raises(PlannerFailed, match=message):
        read_plan(reply, 2)
