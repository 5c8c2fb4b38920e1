"""The search as Python drives it: the kernels are called in slices, and the best tour is kept."""

import sys
from random import Random
from typing import NamedTuple, Protocol

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.tsp.graph.costs import DIRECTED, FORBIDDEN, leg_costs
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.search.construction.assignment import cheapest_assignment, patched
from learnopt.problems.tsp.search.construction.greedy import affordable_ends, make_greedy_tour
from learnopt.problems.tsp.search.construction.randomised_greedy import (
    RandomisedGreedy,
    likely_edges,
    new_randomised_greedy,
)
from learnopt.problems.tsp.search.construction.repair import repaired
from learnopt.problems.tsp.search.construction.rotations import rotated
from learnopt.problems.tsp.search.cycle import Cycle
from learnopt.problems.tsp.search.eax.crossover import (
    COLD,
    HOT,
    Workspace,
    breed,
    new_workspace,
)
from learnopt.problems.tsp.search.eax.initial_population import initialise_members
from learnopt.problems.tsp.search.eax.population import (
    Population,
    fittest,
    merge_frequencies,
    new_population,
    own_view,
)
from learnopt.problems.tsp.search.local_search.candidates import Thresholds, choose_candidates
from learnopt.problems.tsp.search.local_search.iterated import (
    Search,
    improve,
    load_tour,
    new_search,
)
from learnopt.problems.tsp.search.local_search.moves import new_state

_SMALLEST_SUBPOPULATION = 5
_INITIAL_POPULATION_SHARE = 0.65
"""Of the time that is left. The members that exist by then are bred."""
_COOLING_SHARE = 0.7
"""Of the time that is left for breeding. If it is short, the clock cools the population."""


class Parameters(NamedTuple):
    """How far the search trusts a source of log-odds."""

    thresholds: Thresholds
    noise: float
    """The scale of the noise on the log-odds when a tour is drawn."""
    edges_a_city: int
    """How many of the best edges a drawn tour is made from."""


class Reporter(Protocol):
    def __call__(self, order: Ints, share: float | None = None, /) -> None:
        """Is shown the best tour after each slice, and the share done if no slices tell it."""


class Context(NamedTuple):
    """What a search runs under."""

    random: Random
    """Python's own, as NumPy's takes long to seed."""
    budget: Budget
    pool: ThreadPool
    report: Reporter


class Worker(NamedTuple):
    """One thread's own state."""

    search: Search
    greedy: RandomisedGreedy


class TourSearch:
    """Starts with the greedy tour, descended."""

    def __init__(
        self, cycle: Cycle, graph: Graph, logits: Floats, parameters: Parameters, context: Context
    ) -> None:
        self.random, self.budget, self.pool, self.report = context
        self.size = cycle.size
        candidates = choose_candidates(graph, logits, cycle.costs.dummy, parameters.thresholds)
        most = parameters.edges_a_city * cycle.size
        likely = likely_edges(cycle.fixed_edges, graph.ends, logits, most, parameters.noise)
        self.workers = [
            Worker(
                new_search(new_state(cycle.costs, candidates, cycle.fixed), self.random),
                new_randomised_greedy(cycle.size, likely),
            )
            for _ in range(self.pool.size)
        ]
        self.search, self.state = self.workers[0].search, self.workers[0].search.state
        first = self._first_tour(cycle, likely.ends)
        began = self.budget.elapsed
        self.descend(first, thorough=False)
        self.descent_seconds = self.budget.elapsed - began
        if not self.is_usable:
            self._remove_forbidden_edges(cycle, graph)

    def _first_tour(self, cycle: Cycle, edges: Ints) -> Ints:
        costs, fragments = cycle.costs, self.workers[0].greedy.fragments
        if costs.rule == DIRECTED and costs.matrix.size:
            assigned = cheapest_assignment(costs.matrix, self.budget)
            assigned = patched(costs.matrix, assigned, self.budget)
            edges = np.concatenate([cycle.fixed_edges, assigned, edges])
        make_greedy_tour(fragments, costs, edges, affordable_ends(costs, self.budget.remaining))
        return fragments.order

    def _remove_forbidden_edges(self, cycle: Cycle, graph: Graph) -> None:
        """Rotations reverse stretches, so they need symmetric costs."""
        if cycle.costs.rule != DIRECTED:
            share = self.budget.part(0.7 * self.budget.remaining)
            self.offer(rotated(cycle, graph, self.best, self.search.random, share))
        if not self.is_usable:
            share = self.budget.part(0.8 * self.budget.remaining)
            if (usable := repaired(cycle, graph, self.best, self.search.random, share)) is not None:
                self.offer(usable)

    @property
    def is_usable(self) -> bool:
        """Whether the best tour is free of forbidden edges, which only a matrix has."""
        return bool(len(self.state.costs.points) or self.state.links.gain.max() < FORBIDDEN)

    @property
    def best(self) -> Ints:
        """Between calls, the current tour is the best: no descent or kick leaves it longer."""
        return self.state.tour.order

    def offer(self, order: Ints) -> None:
        """Go on from this tour, if it is shorter."""
        # Many forbidden edges would overflow a whole number.
        new, old = (leg_costs(self.state.costs, o).sum(dtype=float) for o in (order, self.best))
        if new < old:
            self.descend(order.astype(np.uint32), thorough=False)

    def descend(self, order: Ints, thorough: bool) -> None:
        load_tour(self.search, order)
        for visits in self.budget.slices(first=4000):
            improve(self.search, thorough, visits, 0)
            if not self.search.queue.length[0]:
                break
            self.report(self.best)

    def kick(self, kicks: int | None) -> None:
        """Kick and repair the best tour so many times, or until the time is up."""
        for count in self.budget.slices(kicks, first=8):
            improve(self.search, False, sys.maxsize, count)
            self.report(self.best)

    def evolve(self, members: int) -> None:
        """Recombine the best tour with so many new local optima, until none of them improves."""
        population = new_population(members + 1, self.size)
        views = [population, *(own_view(population) for _ in self.workers[1:])]
        self._initialise(views)
        (made,) = (population.lengths < np.inf).nonzero()
        if len(made) > 1:
            self._breed(views, made)
        self.descend(fittest(population), thorough=True)

    def _initialise(self, views: list[Population]) -> None:
        population = views[0]

        def work(worker: int, budget: Budget) -> None:
            members = np.arange(1 + worker, len(population.lengths), self.pool.size)
            for first, last in budget.ranges(len(members), first=1 + 4000 // self.size):
                initialise_members(*self.workers[worker], views[worker], members[first:last])
                if worker == 0:
                    self.report(population.order[0], last / len(members) / 2)

        initialise_members(*self.workers[0], population, np.zeros(1, np.int64))
        share = self.budget.part(_INITIAL_POPULATION_SHARE * self.budget.remaining)
        self.pool.run(work, self.pool.size, share)

    def _breed(self, views: list[Population], members: Ints) -> None:
        """Each thread breeds a subpopulation, which is drawn anew for every generation."""
        population = views[0]
        shared = np.zeros_like(population.frequencies)
        groups = max(1, min(self.pool.size, len(members) // _SMALLEST_SUBPOPULATION))
        generations, allowed = _generations(self.size), _COOLING_SHARE * self.budget.remaining
        workspaces = [
            new_workspace(self.size, worker.search.random, generations)
            for worker in self.workers[:groups]
        ]

        def work(worker: int, budget: Budget) -> bool:
            own, workspace = members[worker::groups].copy(), workspaces[worker]
            turns = sys.maxsize if self.pool.size == 1 else len(own)
            workspace.failures[0] = 0
            for first, last in budget.ranges(turns, first=1 + 50_000 // self.size):
                if not breed(views[worker], workspace, self.state, own, first, last):
                    return False
                _cool_by_the_clock(workspace, budget.remaining, allowed)
                if self.pool.size == 1:
                    self.report(fittest(population))
            return not budget.exhausted

        while True:
            if self.pool.size > 1:
                members[:] = self.random.sample(members.tolist(), len(members))
                merge_frequencies(views, shared)
                self.report(fittest(population))
            if not any(self.pool.run(work, groups, self.budget)):
                return


def _generations(size: int) -> int:
    """How many it takes to cool. Few cities leave few cycles to choose among."""
    return max(1, min(9, size // 45))


def _cool_by_the_clock(workspace: Workspace, remaining: float, allowed: float) -> None:
    if 0 < allowed < np.inf:
        done = 1 / _COOLING_SHARE - remaining / allowed
        due = HOT * (COLD / HOT) ** done if done < 1 else 0
        workspace.temperature[0] = min(workspace.temperature[0], due)
