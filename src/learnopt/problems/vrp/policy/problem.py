"""Vehicle routing as a `Problem`, in the manner of Clarke and Wright's savings.

Each customer begins on a route of its own. Customers take turns, the farthest from the depot
first. One that is an end of its route links to an end of another, which joins the two, or chooses
the depot, which ends its turn. It can still be chosen by a later customer.

The very first choice is a pivot, which tilts the order of turns. The usual one is the depot.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.decode.problem import NO_CHOICE
from learnopt.problems.vrp.generator import generate
from learnopt.problems.vrp.policy.customers import DEPOT, Customers
from learnopt.problems.vrp.policy.view import SavingsView

_EXPERT_ITERATIONS_PER_STOP = 300
_EXPERT_REACH = 16


class PartialPlan:
    """The readable twin of `routes.Routes`."""

    def __init__(self, customers: Customers) -> None:
        self.customers = customers
        self.route_at = {node: [node] for node in range(1, len(customers))}
        """The route that each end belongs to."""
        self.waiting: list[int] | None = None
        """The ends whose turn is not over, with the present one last. None before the pivot."""

    def allowed(self) -> Bools:
        allowed = np.full(len(self.customers), self.waiting is None)
        if self.waiting:
            own, demands = self.route_at[self.waiting[-1]], self.customers.demands
            for end, route in self.route_at.items():
                fits = demands[own].sum() + demands[route].sum() <= self.customers.capacity
                allowed[end] = fits and route is not own
            allowed[DEPOT] = True
        return allowed

    def choose(self, node: int) -> None:
        if self.waiting is None:
            self.waiting = self.customers.turns(node)[::-1].tolist()
        elif node == DEPOT:
            self.waiting.pop()
        else:
            self._link(self.waiting[-1], node)
        while self.waiting and self.waiting[-1] not in self.route_at:
            self.waiting.pop()

    def _link(self, one: int, other: int) -> None:
        head, tail = self.route_at.pop(one), self.route_at.pop(other)
        route = (head if head[-1] == one else head[::-1]) + (
            tail if tail[0] == other else tail[::-1]
        )
        self.route_at[route[0]] = self.route_at[route[-1]] = route

    def routes(self) -> list[list[int]]:
        return [route for end, route in self.route_at.items() if end == route[0]]

    def cost(self) -> float:
        links = [link for route in self.routes() for link in pairwise(route)]
        return self.customers.cost(*np.array(links, np.int64).reshape(-1, 2).T)


class Routing:
    """One depot, one kind of vehicle and one load. Training instances are uniform."""

    name = "vrp"

    def generate(self, size: int, rng: np.random.Generator) -> Customers:
        return Customers(generate(size, rng, "uniform"))

    def start(self, instances: Sequence[Customers]) -> list[PartialPlan]:
        return [PartialPlan(customers) for customers in instances]

    def features(self, state: list[PartialPlan]) -> Floats:
        """For a critic: each node's distance from the depot, spacing, and share of a vehicle."""
        shapes = [plan.customers.geometry for plan in state]
        rows = [(one.distances[DEPOT], one.scale, one.demands / one.capacity) for one in shapes]
        features: Floats = np.transpose(rows, (0, 2, 1)) * np.array([3.0, 10.0, 10.0]) - 1
        return features

    def allowed(self, state: list[PartialPlan]) -> Bools:
        return np.array([plan.allowed() for plan in state])

    def step(self, state: list[PartialPlan], choices: Ints) -> list[PartialPlan]:
        for plan, choice in zip(state, choices.tolist(), strict=True):
            if choice != NO_CHOICE:
                plan.choose(choice)
        return state

    def finished(self, state: list[PartialPlan]) -> Bools:
        return np.array([plan.waiting == [] for plan in state])

    def cost(self, state: list[PartialPlan]) -> Floats:
        return np.array([plan.cost() for plan in state])

    def local_view(self, model: Model | None) -> SavingsView:
        return SavingsView()

    def expert(self, customers: Customers) -> Ints:
        """The choices that build the plan of the product's own search."""
        from learnopt.problems.vrp.engine.search import search_plan

        iterations = _EXPERT_ITERATIONS_PER_STOP * (len(customers) - 1)
        routes = search_plan(customers.instance, Budget(), iterations=iterations).plan.values()
        node_of = {stop: node for node, stop in enumerate(customers.stops.tolist())}
        return choices_for(customers, [[node_of[stop] for stop in route] for route in routes])


def choices_for(customers: Customers, routes: Sequence[Sequence[int]]) -> Ints:
    """The choices that build these routes. A long link is left for its second end's turn."""
    wanted: list[set[int]] = [set() for _ in range(len(customers))]
    for one, other in (link for route in routes for link in pairwise(route)):
        wanted[one].add(other)
        wanted[other].add(one)
    reach = np.sort(customers.distances)[:, : _EXPERT_REACH + 1].max(axis=1)
    plan, choices, passed = PartialPlan(customers), [DEPOT], set()
    plan.choose(DEPOT)
    while plan.waiting:
        here = plan.waiting[-1]
        distances = customers.distances[here]
        due = [node for node in wanted[here] if node in passed or distances[node] <= reach[here]]
        choice = min(due, key=distances.__getitem__, default=DEPOT)
        wanted[here].discard(choice)
        wanted[choice].discard(here)
        if choice == DEPOT:
            passed.add(here)
        plan.choose(choice)
        choices.append(choice)
    return np.array(choices)
