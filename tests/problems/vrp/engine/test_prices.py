"""Each kind of move is priced as the checker prices it, under every mix of rules."""

import math
from dataclasses import replace

import numpy as np
import pytest
from random_days import random_day

from learnopt.compiled.jit import kernel
from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.engine.data import NOBODY, Features
from learnopt.problems.vrp.engine.drive.anneal import anneal
from learnopt.problems.vrp.engine.drive.grace import Grace
from learnopt.problems.vrp.engine.drive.prepare import prepare
from learnopt.problems.vrp.engine.drive.solution import Solution, current, load
from learnopt.problems.vrp.engine.drive.start import mended
from learnopt.problems.vrp.engine.moves.insert import EVERYWHERE, best_position, place
from learnopt.problems.vrp.engine.moves.settings import ALWAYS, HARD, Settings
from learnopt.problems.vrp.engine.route.log import begin_move, count_loss, keep
from learnopt.problems.vrp.engine.route.nodes import new_state

STRINGS = Settings(temperature=50.0, longest_string=3.0, most_strings=2.0, most_recalled=3, width=4)
MOVES = {
    "strings": STRINGS,
    "tails": STRINGS._replace(tails_chance=ALWAYS),
    "vehicles": STRINGS._replace(vehicle_chance=ALWAYS),
    "trips": STRINGS._replace(trip_chance=ALWAYS),
    "whole routes": STRINGS._replace(opening_chance=ALWAYS, closing_chance=ALWAYS, route_size=3.0),
}


def prepared_day(seed):
    """All lateness has a cost, since the search makes up a price for any that has none."""
    day = random_day(seed, clients=9, vehicles=3)
    day = replace(day, stops=day.stops._replace(late_cost=np.maximum(0.5, day.stops.late_cost)))
    prepared = prepare(day, {})
    return day, prepared, new_state(prepared.data, day.vehicles, np.random.default_rng(seed))


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("seed", range(30))
def test_each_route_after_a_move_has_the_checkers_price_and_verdict(move, seed):
    day, prepared, state = prepared_day(seed)
    data = prepared.data
    start = mended(prepared, state, Solution.of([], []), Grace(Budget(), 0))
    load(data, state, start.with_penalty(3.0), prepared.clients, prepared.fleet)
    for step in range(12):
        anneal(data, state, MOVES[move], prepared.clients, 2 * step, 2 * step + 2)
        priced = state.routes[state.routes["size"] > 0]
        plan = prepared.plan_of(current(data, state))
        for ours, (vehicle, calls) in zip(priced, plan.items(), strict=True):
            route = follow_route(day, vehicle, calls)
            is_sound = not any(broken_rules(day, route))
            assert is_sound == (ours["overload"] == ours["lateness"] == 0)
            assert not is_sound or ours["cost"] == pytest.approx(route.cost)


@kernel
def insert_at_best(data, state, settings, stop):
    begin_move(state)
    best = best_position(data, state, settings, stop, 1e9, EVERYWHERE)
    if best.after != NOBODY:
        place(data, state, stop, best)
        count_loss(data, state, stop, -1)
        keep(data, state)
    return best


def test_an_insertion_costs_what_it_was_predicted_to():
    kinds = set()
    for seed in range(150):
        day, prepared, state = prepared_day(seed)
        # Every day takes the kernel of the highest level, so that only one is compiled.
        data = prepared.data._replace(features=Features(prepared.data.features.present, (0,) * 3))
        load(data, state, Solution.of([], []), prepared.clients, prepared.fleet)
        before, stops = 0.0, data.stops[prepared.clients]
        for stop in prepared.clients[stops["delivery"] == NOBODY]:
            position = insert_at_best(data, state, Settings(width=4, least_penalty=HARD), stop)
            if position.after != NOBODY:
                checked = check_plan(day, prepared.plan_of(current(data, state)))
                after = math.fsum(route.cost for route in checked.routes)
                assert checked.violations == []
                assert position.cost == pytest.approx(after - before, abs=1e-6)
                before = after
                kinds.add((position.pickup_after != NOBODY, position.depot != NOBODY))
    assert kinds == {(False, False), (True, False), (False, True)}
