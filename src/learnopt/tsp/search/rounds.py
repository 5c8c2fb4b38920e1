"""The search as Python drives it: the kernels are called in slices, and the best tour is kept."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.tsp.search.assignment import cheapest_assignment
from learnopt.tsp.search.candidates import choose_candidates
from learnopt.tsp.search.costs import DIRECTED
from learnopt.tsp.search.crossover import breed, new_nursery
from learnopt.tsp.search.cycle import Cycle
from learnopt.tsp.search.graph import Graph
from learnopt.tsp.search.iterated import Effort, begin, improve, new_search
from learnopt.tsp.search.lottery import draw_tour, new_lottery
from learnopt.tsp.search.moves import new_board
from learnopt.tsp.search.population import Population, admit, new_population
from learnopt.tsp.search.start import greedy_tour

QUICK = Effort(depth=12, thorough=False)
THOROUGH = Effort(depth=16, thorough=True)


class Tuning(NamedTuple):
    """How far the search trusts a source of log-odds."""

    likely: float
    """A quick descent does not start by cutting a city's two best edges, if they are above this."""
    noise: float
    """The scale of the noise on the log-odds when a tour is drawn."""
    edges_a_city: int
    """How many of the best edges a drawn tour is made from."""


class TourSearch:
    """Starts with the greedy tour, descended. `watch` is shown the best tour after each slice."""

    def __init__(
        self,
        cycle: Cycle,
        graph: Graph,
        logits: Floats,
        tuning: Tuning,
        seed: int,
        budget: Budget,
        watch: Callable[[Ints], None],
    ) -> None:
        self.budget, self.watch, self.size = budget, watch, cycle.size
        candidates = choose_candidates(graph, logits, cycle.costs.hub, tuning.likely)
        self.board = new_board(cycle.costs, candidates, cycle.fixed)
        self.search = new_search(self.board, seed)
        best_first = np.argsort(-logits)[: tuning.edges_a_city * cycle.size]
        edges = np.concatenate([cycle.fixed_edges, graph.ends[best_first]])
        odds = np.concatenate([np.full(len(cycle.fixed_edges), np.inf), logits[best_first]])
        self.lottery = new_lottery(cycle.size, edges, odds / tuning.noise)
        if cycle.costs.rule == DIRECTED:
            assigned = cheapest_assignment(cycle.costs.matrix, budget)
            edges = np.concatenate([cycle.fixed_edges, assigned, edges])
        self._descend(greedy_tour(cycle.costs, cycle.size, edges, budget), QUICK)

    @property
    def best(self) -> Ints:
        """Between calls, the board holds the best tour: no descent or kick leaves it longer."""
        return self.board.tour.order

    def kick(self, kicks: int | None) -> None:
        """Kick and repair the best tour so many times, or until the time is up."""
        self._descend(self.best.copy(), THOROUGH)
        for count in self.budget.slices(kicks, first=8):
            improve(self.search, QUICK, 0, count)
            self.watch(self.best)

    def evolve(self, members: int, kicks_each: int) -> None:
        """Recombine the best tour with so many new local optima, until none of them improves."""
        population = new_population(members + 1, self.size)
        admit(population, 0, self.board)
        for member in range(1, members + 1):
            if self.budget.exhausted:
                break
            draw_tour(self.lottery, self.board.costs, self.search.random)
            begin(self.search, self.lottery.order)
            improve(self.search, QUICK, sys.maxsize, kicks_each)
            admit(population, member, self.board)
            self.watch(population.order[0])
        self._breed(population)
        self._descend(_fittest(population), THOROUGH)

    def _descend(self, order: Ints, effort: Effort) -> None:
        begin(self.search, order)
        for visits in self.budget.slices(first=1000):
            improve(self.search, effort, visits, 0)
            if not self.search.queue.length[0]:
                break
            self.watch(self.best)

    def _breed(self, population: Population) -> None:
        nursery, random = new_nursery(self.size), self.search.random
        turn, until = 0, 2 * len(population.lengths)
        for turns in self.budget.slices(first=1 + 50_000 // self.size):
            until = breed(population, nursery, self.board, random, turn, turn + turns, until)
            turn += turns
            if turn >= until:
                break
            self.watch(_fittest(population))


def _fittest(population: Population) -> Ints:
    order: Ints = population.order[population.lengths.argmin()]
    return order
