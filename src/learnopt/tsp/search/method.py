"""The default method: build the graph, let the guide score it, and search."""

import math
from collections.abc import Callable

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.tsp.circuit import FEW, checked_answer, no_tour, route_of, try_every_order
from learnopt.tsp.guide.scores import edge_logits
from learnopt.tsp.instance import TSP
from learnopt.tsp.reach import why_infeasible
from learnopt.tsp.search.cycle import Cycle, as_cycle
from learnopt.tsp.search.graph import Graph, build_graph, find_edges
from learnopt.tsp.search.rounds import TourSearch, Tuning
from learnopt.tsp.search.schedule import spend, usual_kicks

GUIDED = Tuning(likely=-1.5, noise=1.0, edges_a_city=2)
GEOMETRIC = Tuning(likely=-1.0, noise=0.8, edges_a_city=3)
_REPORT_SECONDS = 0.2


def search(instance: TSP, job: Job) -> Answer:
    if instance.size <= FEW:
        return try_every_order(instance)
    if why_infeasible(instance):
        return no_tour(instance)
    cycle = as_cycle(instance, job.budget)
    graph = build_graph(cycle.costs, find_edges(cycle.costs, cycle.tree, job.budget), cycle.fixed)
    return checked_answer(instance, cycle.stops(shortest_cycle(cycle, graph, job)), "search")


def default_kicks(instance: TSP) -> int:
    return usual_kicks(instance.size)


def shortest_cycle(cycle: Cycle, graph: Graph, job: Job) -> Ints:
    """The best order of the cycle's cities that the job's budget finds."""
    budget, kicks = job.budget, job.options.iterations
    if cycle.size <= 3:
        return np.arange(cycle.size)
    # The guide takes about twice as long as all before it, and pays only if a search follows.
    guide = job.models[0] if job.models and budget.remaining > 4 * budget.elapsed else None
    logits = edge_logits(graph, guide, budget)
    tuning = GEOMETRIC if guide is None else GUIDED
    tours = TourSearch(cycle, graph, logits, tuning, job.seed, budget, _reporter(cycle, budget))
    if kicks is None and budget.time_limit is None:
        kicks = default_kicks(cycle.instance)
    spend(tours, cycle.instance.size, kicks)
    return tours.best.astype(np.int64)


def _reporter(cycle: Cycle, budget: Budget) -> Callable[[Ints], None]:
    """Reports a tour's length in the user's units, seldom enough to cost next to nothing."""
    due = _REPORT_SECONDS if budget.progress else math.inf

    def watch(order: Ints) -> None:
        nonlocal due
        if due < math.inf and (began := budget.elapsed) > due:
            route = route_of(cycle.instance, cycle.stops(order))
            budget.report(None if route is None else cycle.instance.evaluate(route))
            due = budget.elapsed + max(_REPORT_SECONDS, 50 * (budget.elapsed - began))

    return watch
