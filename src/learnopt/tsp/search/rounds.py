"""The search as Python drives it: the kernels are called in slices, and the best tour is kept."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.tsp.search.candidates import choose_candidates
from learnopt.tsp.search.crossover import breed, new_nursery
from learnopt.tsp.search.cycle import Cycle
from learnopt.tsp.search.graph import Graph
from learnopt.tsp.search.iterated import Effort, begin, improve, new_search
from learnopt.tsp.search.lottery import draw_tour, new_lottery
from learnopt.tsp.search.moves import new_board
from learnopt.tsp.search.population import Population, admit, new_population
from learnopt.tsp.search.start import greedy_tour


class Tuning(NamedTuple):
    unlikely: float = -5.0
    """Log-odds below which moves do not try an edge."""
    likely: float = 0.5
    """Log-odds above which moves do not start by cutting it."""
    noise: float = 1.3
    """The scale of the noise on the log-odds when a first tour is drawn."""
    depth: int = 5
    polishing_depth: int = 15


class TourSearch:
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
        """Build the greedy tour and descend from it. `watch` is shown the best tour after each slice."""
        self.budget, self.watch, self.size = budget, watch, cycle.size
        self.quick, self.thorough = (
            Effort(tuning.depth, False),
            Effort(tuning.polishing_depth, True),
        )
        candidates = choose_candidates(
            graph, logits, cycle.costs.hub, tuning.unlikely, tuning.likely
        )
        self.board = new_board(cycle.costs, candidates, cycle.fixed)
        self.search = new_search(self.board, seed)
        best_first = np.argsort(-logits)[: 3 * cycle.size]
        edges = np.concatenate([cycle.fixed_edges, graph.ends[best_first]])
        odds = np.concatenate([np.full(len(cycle.fixed_edges), np.inf), logits[best_first]])
        self.lottery = new_lottery(cycle.size, edges, odds / tuning.noise)
        self.best = greedy_tour(cycle.costs, cycle.size, edges, budget)
        self.polish(0)

    def polish(self, kicks: int | None) -> None:
        """Descend thoroughly from the best tour and kick it: so many times, or until time is up."""
        begin(self.search, self.best)
        # Neither a descent nor a kick ever leaves the board's tour longer.
        self.best = self.board.tour.order
        self._improve(self.thorough, self.quick, kicks)
        self.best = self.best.copy()

    def evolve(self, members: int, kicks_each: int) -> None:
        """Recombine the best tour with new local optima, until the population stops improving."""
        population = new_population(members, self.size)
        admit(population, 0, self.board)
        for member in range(1, members):
            if self.budget.exhausted:
                break
            draw_tour(self.lottery, self.board.costs, self.search.random)
            begin(self.search, self.lottery.order)
            self._improve(self.quick, self.quick, kicks_each)
            admit(population, member, self.board)
        self._breed(population)
        self.best = _fittest(population)
        self.polish(0)

    def _improve(self, descending: Effort, kicking: Effort, kicks: int | None) -> None:
        # The first slice of a descent is small enough for a million cities.
        improve(self.search, descending, 1000, 0)
        if self.search.queue.length[0]:
            for visits in self.budget.slices(first=1000):
                improve(self.search, descending, visits, 0)
                self.watch(self.best)
                if not self.search.queue.length[0]:
                    break
        for count in self.budget.slices(kicks, first=8):
            improve(self.search, kicking, 0, count)
            self.watch(self.best)

    def _breed(self, population: Population) -> None:
        nursery, turn, until = new_nursery(self.size), 0, 2 * len(population.lengths)
        for turns in self.budget.slices(first=1 + 20_000 // self.size):
            until = breed(
                population, nursery, self.board, self.search.random, turn, turn + turns, until
            )
            turn += turns
            if turn >= until:
                break
            self.watch(_fittest(population))


def _fittest(population: Population) -> Ints:
    order: Ints = population.order[population.lengths.argmin()]
    return order
