"""Seeded, on awkward sites: tight limits, negative prices, export above import."""

import math
from itertools import product
from random import Random

import highspy
import numpy as np
import pytest
from pytest import approx

from energy_support import problem
from hassay.energy.inputs.generator import generate
from hassay.energy.optimum.solver import solve
from hassay.energy.plan import MODES, Command
from hassay.energy.referee import play
from hassay.energy.scenario import EnergyScenario, pose
from hassay.energy.site import Site

SEEDS = range(300)
NOISE = 1e-7


def awkward(seed, steps=None):
    draw = Random(seed)
    steps = steps or draw.randint(1, 12)

    def one(low, high, *special):
        return draw.choice([*special, *[round(draw.uniform(low, high), 2)] * 3])

    def many(*arguments):
        return [one(*arguments) for _ in range(steps)]

    capacity = one(1, 12, 0, 5, 5)
    return problem(
        many(0, 5, 0),
        many(0, 7, 0),
        many(-15, 40, 0, 20),
        many(-10, 25, 0),
        series={"carbon_g_kwh": many(0, 400)},
        battery={
            "capacity_kwh": capacity,
            "initial_kwh": capacity * one(0, 1, 0, 1),
            "reserve_kwh": capacity * one(0, 0.5, 0),
            "final_kwh": draw.choice([None, capacity * one(0, 1)]),
            "charge_kw": one(0, 5, None),
            "discharge_kw": one(0, 5, None),
            "charge_efficiency": one(0.7, 1, 1),
            "discharge_efficiency": one(0.7, 1, 1),
        },
        inverter={"limit_kw": one(0, 6, None), "hybrid": draw.random() < 0.6},
        grid={"import_kw": one(0, 7, None), "export_kw": one(0, 5, None, 0)},
        metric={
            "stored_energy_value": one(0, 30, None),
            "carbon_price": one(0, 50, 0),
            "cycle_cost": one(0, 3, 0),
            "import_surcharge": one(0, 3, 0, 0),
            "penalty": one(0, 50, None, None),
        },
    )


def wild_command(draw):
    return Command(
        draw.choice([*MODES, "power", "power"]),
        draw.uniform(-9, 9),
        draw.choice([math.inf, draw.uniform(0, 5)]),
        draw.choice([None, draw.uniform(0, 12)]),
        draw.choice([math.inf, 0, draw.uniform(0, 7)]),
    )


def test_energy_balances_and_limits_hold_in_every_step():
    for seed in SEEDS:
        posed, draw = awkward(seed), Random(seed)
        done = play(posed, [wild_command(draw) for _ in range(posed.steps)])
        into, out = np.maximum(-done.battery_kw, 0), np.maximum(done.battery_kw, 0)
        losses = into * (1 - posed.charge_efficiency) + out * (1 / posed.discharge_efficiency - 1)
        supplied = done.imported + done.pv_kw * posed.hours
        spent = done.exported + (posed.load_kw + losses) * posed.hours + np.diff(done.stored_kwh)
        assert supplied == approx(spent, abs=NOISE), seed
        bare_load = posed.load_kw - np.minimum(posed.pv_kw, posed.hybrid_kw)
        for value, limit in [
            (into, posed.charge_kw),
            (out, posed.discharge_kw),
            (done.stored_kwh, posed.capacity_kwh),
            (posed.reserve_kwh, done.stored_kwh),
            (0, done.pv_kw),
            (done.pv_kw, posed.pv_kw),
            (np.abs(done.pv_kw + done.battery_kw), posed.hybrid_kw),
            (-done.grid_kw, posed.export_kw),
            (done.grid_kw, np.maximum(posed.import_kw, bare_load)),
        ]:
            assert np.all(value <= limit + NOISE), seed


def test_the_referee_agrees_with_the_solver_on_its_plan():
    generated = [pose(EnergyScenario(**generate(0, seed)), Site()) for seed in range(40)]
    for number, posed in enumerate([*map(awkward, SEEDS), *generated]):
        solution = solve(posed, 60)
        assert solution.is_proven
        assert play(posed, solution.plan).metric == approx(solution.metric, abs=1e-5), number
        assert solution.metric == approx(solution.bound, abs=2e-4), number


def test_no_plan_beats_the_bound():
    for seed in SEEDS:
        posed, draw = awkward(seed), Random(seed)
        solution = solve(posed, 60)
        plans = [[Command(mode)] * posed.steps for mode in MODES]
        for _ in range(10):  # near the optimum, where a slip in the bound would show
            plans.append(plan := list(solution.plan))
            plan[draw.randrange(posed.steps)] = wild_command(draw)
        assert min(play(posed, plan).metric for plan in plans) >= solution.bound - 1e-5, seed


def test_a_search_of_two_steps_does_not_beat_the_bound():
    choices = [
        Command(battery_kw=power, pv_limit_kw=limit)
        for power in (-99, -2, -1, 0, 1, 2, 99)
        for limit in (0, 2, math.inf)
    ]
    for seed in range(30):
        posed = awkward(seed, 2)
        found = min(play(posed, list(plan)).metric for plan in product(choices, repeat=2))
        assert found >= solve(posed, 60).bound - 1e-5, seed


def textbook_optimum(posed):
    """A flow model with binaries in every step, which shares nothing with the solver's."""
    highs, big = highspy.Highs(), 60
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    highs.setOptionValue("threads", 1)
    stored, total = posed.initial_kwh, 0
    for load, sun, buy, sell in zip(posed.load_kw, posed.pv_kw, posed.buy, posed.sell, strict=True):
        limits = (posed.charge_kw, posed.discharge_kw, posed.import_kw, posed.export_kw, sun)
        into, out, bought, sold, pv = (highs.addVariable(0, min(big, kw)) for kw in limits)
        over = highs.addVariable(0, max(0, load - min(sun, posed.hybrid_kw) - posed.import_kw))
        is_charging, is_buying, is_over = (highs.addBinary() for _ in range(3))
        after = highs.addVariable(posed.reserve_kwh, posed.capacity_kwh)
        added, taken = into * posed.charge_efficiency, out * (1 / posed.discharge_efficiency)
        highs.addConstrs(
            into <= big * is_charging,
            out <= big - big * is_charging,
            bought + over <= big * is_buying,
            sold <= big - big * is_buying,
            over <= big * is_over,
            bought >= min(big, posed.import_kw) * is_over,
            pv + out + bought + over - into - sold == load,
            pv + out - into <= min(big, posed.hybrid_kw),
            into - pv - out <= min(big, posed.hybrid_kw),
            after - added + taken == stored,
        )
        total += (bought + over) * buy - sold * sell + over * posed.penalty
        total += (added + taken) * posed.cycle_cost
        stored = after
    short = highs.addVariable()
    highs.addConstr(stored + short >= (posed.final_kwh or 0))
    highs.minimize(total + short * posed.penalty - stored * posed.stored_energy_value)
    return highs.getObjectiveValue()


def test_the_bound_is_the_textbook_optimum():
    for seed in range(120):
        posed = awkward(seed)
        assert solve(posed, 60).bound == approx(textbook_optimum(posed), abs=2e-3), seed


@pytest.mark.parametrize(
    ("buy", "sell", "binaries"),
    [([10, 30, 20], 5, 0), ([10, -5, 20], [5, -6, 5], 1), ([10, 30, 20], [15, 15, 15], 1)],
)
def test_binaries_stand_only_in_steps_that_need_them(buy, sell, binaries):
    posed = problem([1, 1, 1], 0, buy, sell, battery={"charge_efficiency": 0.9})
    assert solve(posed, 60).binaries == binaries


def test_out_of_time_it_gives_a_real_plan_and_a_bound_that_holds():
    posed = pose(EnergyScenario(**generate(0, 78)), Site())
    hurried, best = solve(posed, 1e-9), solve(posed, 60)
    assert not hurried.is_proven
    assert hurried.bound < best.metric < hurried.metric
    assert play(posed, hurried.plan).metric == approx(hurried.metric)


def test_the_sweep_agrees_with_highs(monkeypatch):
    for seed in SEEDS:
        posed = awkward(seed, steps=1 + seed % 30)
        best = solve(posed, 30)
        with monkeypatch.context() as patched:
            patched.setattr("hassay.energy.optimum.solver._MOST_SIMPLEX_STEPS", 0)
            hasty = solve(posed, 0)
        assert play(posed, hasty.plan).metric == approx(hasty.metric, abs=1e-5), seed
        assert hasty.bound <= best.metric + 1e-5 and best.bound <= hasty.metric + 1e-5, seed
        if hasty.is_proven or not best.binaries:
            assert (hasty.bound, hasty.metric) == approx((best.metric,) * 2, abs=1e-4), seed


def test_a_long_flat_tariff_is_proven_with_no_time_to_search():
    draw, steps = Random(1), 20_000
    load, sun = ([draw.uniform(0, most) for _ in range(steps)] for most in (1, 2))
    posed = problem(load, sun, 25, 15, battery={"charge_efficiency": 0.9})
    best = solve(posed, 0)
    assert best.is_proven
    assert best.bound == approx(play(posed, best.plan).metric)
