from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt.decode.rollout import Plan, padded
from learnopt.learn.policy.active_search import untrained
from learnopt.problems.vrp.check.outcome import sound_plan
from learnopt.problems.vrp.generator import generate
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.policy.customers import Customers
from learnopt.problems.vrp.policy.kernel import VIEW
from learnopt.problems.vrp.policy.problem import PartialPlan, Routing, choices_for
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

DAY = generate(30, np.random.default_rng(0))
EXAMPLE = Customers(DAY)
METHODS = [
    {"method": "greedy", "starts": 3},
    {"method": "sample", "samples": 20},
    {"method": "active-search", "samples": 140},
]


@pytest.fixture
def policy():
    return untrained(Routing(), "local", EXAMPLE, seed=0)


def day(points, demands, **vehicle):
    stops = Stops.without_rules(len(points), 1)
    stops.deliveries[:, 0] = demands
    locations = Locations(Metric.EXACT, np.array(points, float))
    return VRP(locations, stops, (Vehicle(**vehicle),), load_names=("demand",))


def with_vehicles(**changes):
    return replace(DAY, fleet=(replace(DAY.fleet[0], **changes),))


def with_stop(**changes):
    stops = Stops(*(array.copy() for array in DAY.stops))
    for name, value in changes.items():
        getattr(stops, name)[3] = value
    return replace(DAY, stops=stops)


def test_routing_keeps_the_protocol():
    learnopt.check_problem(Routing())


def test_every_compiled_rollout_is_one_of_its_twin_and_a_valid_plan(policy):
    instances = [EXAMPLE, Customers(with_vehicles(fixed_cost=3, distance_cost=2, driving_cost=1))]
    rollouts = policy.freeze()(instances, Plan(10, temperature=1.0, starts=np.array([0, 7])))
    for row, cost in enumerate(rollouts.costs):
        customers, choices = instances[row // 10], rollouts.solution(row)
        assert learnopt.Case(Routing(), customers).evaluate(choices) == pytest.approx(cost)
        plan = PartialPlan(customers)
        for choice in choices:
            plan.choose(choice)
        assert sorted(node for route in plan.routes() for node in route) == list(range(1, 31))
        assert sound_plan(
            customers.instance, dict(enumerate(plan.routes()))
        ).objective == pytest.approx(cost)


def test_the_view_is_the_depot_and_the_allowed_links_that_save_most(policy):
    """With equal logits, each choice has the probability of one in the view's size."""
    policy.logit.weight.data.zero_()
    rollouts = policy.freeze()([EXAMPLE], Plan(10, temperature=1.0, record=True))
    for row, likelihood in enumerate(rollouts.trace.log_likelihood):
        plan, (pivot, *choices), expected = PartialPlan(EXAMPLE), rollouts.solution(row), 0.0
        plan.choose(pivot)
        for choice in choices:
            allowed = np.flatnonzero(plan.allowed())[1:]
            savings = 0.7 * EXAMPLE.distances[0] - EXAMPLE.distances[plan.waiting[-1]]
            view = [0, *allowed[np.argsort(-savings[allowed])]][:VIEW]
            assert choice in view
            expected -= np.log(len(view))
            plan.choose(choice)
        assert likelihood == pytest.approx(expected)


def test_any_plan_can_be_forced_even_out_of_view(policy):
    routes = np.random.default_rng(0).permutation(np.arange(1, 31)).reshape(-1, 3).tolist()
    label = choices_for(EXAMPLE, routes)
    rollouts = policy.freeze()([EXAMPLE], Plan(1, 1.0, forced=padded([label]), record=True))
    assert rollouts.solution(0).tolist() == label.tolist()
    assert rollouts.costs[0] == pytest.approx(sound_plan(DAY, dict(enumerate(routes))).objective)


@pytest.mark.parametrize(("method", "steps"), [("supervised", 25), ("actor-critic", 40)])
def test_training_learns(method, steps, tmp_path):
    config = {"validation_instances": 16, "test_instances": 16, "warmup_steps": 5}
    config |= {"learning_rate": 0.01, "width": 16, "blocks": 1}
    options = {"size": 12, "steps": steps, "output": tmp_path / "vrp.safetensors"}
    model = learnopt.train("vrp", method=method, config=config, **options)
    log = (tmp_path / "vrp.run/log.csv").read_text().splitlines()
    at_first = next(float(line.split(",")[-1]) for line in log if "gap_to_expert" in line)
    assert model.results["gap_to_expert_percent"] < min(10, at_first / 2)


def test_the_shipped_policy_is_near_the_search():
    days = [generate(100, np.random.default_rng(seed)) for seed in range(4)]
    best = sum(
        learnopt.Case(Routing(), c).evaluate(Routing().expert(c)) for c in map(Customers, days)
    )
    assert sum(learnopt.solve(one, method="greedy").objective for one in days) < 1.05 * best


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", METHODS, ids=lambda options: options["method"])
@pytest.mark.parametrize(
    ("instance", "objective", "unserved"),
    [
        (day([(0, 0), (3, 4)], [0, 1], capacity=(1,)), 10, []),
        (day([(0, 0), (3, 4)], [0, 2], capacity=(1,)), 0, [1]),
        (day([(0, 0), (3, 4), (9, 9)], [0, 1, 7], count=2, capacity=(5,)), 10, [2]),
        (day([(1, 1)] * 4, [0, 1, 1, 1], count=3, capacity=(2,)), 0, []),
        (day([(0, 0), (3, 4), (3, 4)], [0, 0, 0], capacity=(0,)), 10, []),
        (day([(3, 4), (3, 4), (0, 0)], [1, 2, 0], start=2, end=2, capacity=(np.inf,)), 10, []),
        (day([(0, 0), (3e9, 4e9), (3e9, 4e9)], [0, 0.1, 0.2], capacity=(0.3,)), 1e10, []),
    ],
)
def test_days_with_one_answer(options, instance, objective, unserved):
    result = learnopt.solve(instance, **options)
    assert result.objective == objective
    assert [stop["stop"] for stop in result.unserved] == unserved


@pytest.mark.parametrize("options", METHODS, ids=lambda options: options["method"])
def test_a_fleet_that_is_too_small_gets_a_partial_plan(options):
    result = learnopt.solve(with_vehicles(count=2), **options)
    assert (result.status, len(result.solution)) == ("partial", 2)
    assert sum(len(route["stops"]) for route in result.solution) + len(result.unserved) == 30


def test_a_plan_that_fits_the_fleet_beats_a_shorter_one_that_does_not():
    points = [(0, 0), (10, 0), (10, 1), (-10, 0), (-10, 1)]
    instance = day(points, [0, 6, 6, 4, 4], count=2, capacity=(10,))
    assert learnopt.solve(instance, method="sample", temperature=100).status == "feasible"


@pytest.mark.parametrize(
    ("instance", "name"),
    [
        (generate(5, np.random.default_rng(0), "roads"), "a matrix, time windows"),
        (generate(2001, np.random.default_rng(0)), "more than 2,000 stops"),
        (with_vehicles(end=1), "several depots"),
        (with_vehicles(end=None), "routes that do not start and end at a depot"),
        (replace(DAY, fleet=(*DAY.fleet, Vehicle(capacity=(9,)))), "several kinds of vehicle"),
        (with_stop(pickups=1), "pickups"),
        (with_stop(windows=(5, np.inf)), "time windows"),
        (with_stop(prizes=1), "optional stops"),
        (with_stop(priorities=1), "priorities"),
        (replace(DAY, skills={3: frozenset(["cold"])}), "skills"),
        (replace(DAY, only_vehicles={3: frozenset([0])}), "stops kept for some vehicles"),
        (with_vehicles(shift_end=9), "shifts"),
        (with_vehicles(rest=Break(1, 2, 3)), "breaks"),
        (with_vehicles(max_duration=9), "a longest duration"),
        (with_vehicles(max_distance=9), "a longest distance"),
        (with_vehicles(max_stops=9), "a limit on a route's stops"),
    ],
)
def test_other_rules_are_refused_by_name(instance, name):
    with pytest.raises(learnopt.InputError, match=f"cannot take {name}. Use --method search"):
        learnopt.solve(instance, method="greedy")


def test_the_pointer_network_is_refused(tmp_path):
    with pytest.raises(learnopt.InputError, match="only --policy local"):
        learnopt.solve(DAY, method="active-search", model="none", policy="pointer")
    with pytest.raises(learnopt.InputError, match="only --policy local"):
        learnopt.train(
            "vrp", method="supervised", policy="pointer", output=tmp_path / "a.safetensors"
        )
