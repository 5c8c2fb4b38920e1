"""The default method: build the graph, let the guide score it, and search."""

import math
from contextlib import closing
from dataclasses import replace
from random import Random
from threading import Event

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.tsp.baselines import nearest
from learnopt.problems.tsp.circuit import checked_answer, no_tour, route_of, unchanged_if_tied
from learnopt.problems.tsp.dynamic_program import solve_small
from learnopt.problems.tsp.guide.network import guide_logits
from learnopt.problems.tsp.guide.scores import add_up, edge_logits
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.reach import why_infeasible
from learnopt.problems.tsp.search.cycle import Cycle, as_cycle
from learnopt.problems.tsp.search.decomposition import sweeps
from learnopt.problems.tsp.search.local_search.candidates import Thresholds
from learnopt.problems.tsp.search.rounds import Context, Parameters, Reporter, TourSearch
from learnopt.problems.tsp.search.schedule import default_iterations, quick_iterations, spend
from learnopt.problems.tsp.solutions import starting_tour
from learnopt.routing.sparse import count_usable

GUIDED = Parameters(
    Thresholds(likely=-2.8, most_likely=8, plausible=-5.0), noise=1.3, edges_a_city=3
)
GEOMETRIC = Parameters(
    Thresholds(likely=-1.0, most_likely=3, plausible=-2.0), noise=1.2, edges_a_city=3
)
FEW, SMALL = 10, 16
"""The most stops for the dynamic program: where it is as quick as a search, and by default."""
_SMALL_SECONDS = 0.05
_SPARSE_LEGS = 8
"""A sparse graph has at most so many legs out of a stop, on average."""
_MOST_STOPS_PROVEN = 1000
_PROOF_SECONDS_A_STOP = 2e-3
"""With less time, the search alone does better."""
_FINDING_SECONDS, _IMPROVING_SECONDS = 20, 2
_REPORT_SECONDS = 0.02
_SECONDS_A_LEG = 6e-8
"""About what a matrix takes to prepare. With less time, the tour goes to the nearest stop."""


def search(instance: TSP, job: Job) -> Answer:
    """The guide counts as used only if its odds steered a search."""
    guided = Event()
    answer = _no_worse_than_start(instance, job, guided)
    return replace(answer, used_models=guided.is_set())


def _no_worse_than_start(instance: TSP, job: Job, guided: Event) -> Answer:
    """It is never worse than the start of --initial, however short its time."""
    if job.initial is None:
        return unchanged_if_tied(instance, _search(instance, job, guided), instance.given_order())
    start = starting_tour(instance, job.initial)
    answer = _search(instance, replace(job, initial=start), guided)
    if start is None or answer.proven:
        return unchanged_if_tied(
            instance, answer, instance.given_order() if start is None else start
        )
    if answer.solution is None or instance.evaluate(start) <= instance.evaluate(answer.solution):
        return replace(answer, solution=start, reason=None)
    return unchanged_if_tied(instance, answer, start)


def _search(instance: TSP, job: Job, guided: Event) -> Answer:
    """Unless iterations are given, an exact method takes over where it is quick or needed."""
    budget, may_prove = job.budget, job.options.iterations is None
    if instance.size <= (SMALL if may_prove and budget.remaining > _SMALL_SECONDS else FEW):
        return solve_small(instance)
    if reason := why_infeasible(instance):
        return no_tour(reason)
    has_time = budget.remaining > _PROOF_SECONDS_A_STOP * instance.size
    if may_prove and has_time and _is_small_and_sparse(instance):
        options = replace(job.options, iterations=default_iterations(instance))
        first = replace(job, options=options, budget=budget.part(budget.remaining / 3))
        answer = _heuristic(instance, first, guided)
        return _proven(instance, answer, budget)
    answer = _heuristic(instance, job, guided)
    if may_prove and answer.status == "unknown" and instance.size <= _MOST_STOPS_PROVEN:
        return _proven(instance, answer, budget)
    timed = may_prove and budget.time_limit is not None and not budget.stop.is_set()
    # A search may end a little early, so as not to end late.
    return replace(answer, stopped_by="time") if timed and not answer.proven else answer


def _is_small_and_sparse(instance: TSP) -> bool:
    """Few legs leave local search few moves, and branch and cut few choices."""
    if instance.costs is None or instance.size > _MOST_STOPS_PROVEN:
        return False
    return count_usable(instance.costs) <= min(_SPARSE_LEGS, instance.size / 2) * instance.size


def _proven(instance: TSP, answer: Answer, budget: Budget) -> Answer:
    """Go on from the search's answer by branch and cut, for a bounded time."""
    if budget.exhausted:
        return answer
    with clock.paused():
        from learnopt.problems.tsp.exact.proof import prove

    if budget.time_limit is not None:
        return prove(instance, answer.solution, budget)
    seconds = _FINDING_SECONDS if answer.solution is None else _IMPROVING_SECONDS
    own = replace(budget.part(seconds), time_limit=seconds)
    answer = prove(instance, answer.solution, own)
    if answer.proven or budget.stop.is_set():
        return answer
    reason = f"No tour was found in {seconds} s, but one may exist. Give a longer --time-limit."
    return replace(answer, reason=reason if answer.solution is None else None, stopped_by="limit")


def _heuristic(instance: TSP, job: Job, guided: Event) -> Answer:
    preparation = (
        _SECONDS_A_LEG * instance.costs.size if isinstance(instance.costs, np.ndarray) else 0
    )
    if job.budget.time_limit and job.budget.remaining < preparation and not instance.fixed_edges:
        answer = nearest(instance, job)
        if answer.solution is not None:
            return answer
    cycle = as_cycle(instance, job.budget)
    return checked_answer(instance, cycle.stops(shortest_cycle(cycle, job, guided)), "search")


def shortest_cycle(cycle: Cycle, job: Job, guided: Event | None = None) -> Ints:
    """The best order of the cities that the budget finds. `guided` is set if the guide is used."""
    if cycle.size <= 3:
        return np.arange(cycle.size)
    budget, iterations, guide = job.budget, job.options.iterations, next(iter(job.models), None)
    if iterations is None and budget.time_limit is None:
        iterations = default_iterations(cycle.instance)
    with closing(ThreadPool(job.options.threads or 1)) as pool:
        context = Context(Random(int(job.seed)), budget, pool, _reporter(cycle, budget))

        def search_region(region: Cycle, stops: int, share: Budget, iterations: int | None) -> Ints:
            own = context._replace(budget=share, report=lambda *_: None)
            tours = _begin(region, guide, own, guided)
            tours.offer(region.city_of)
            spend(tours, stops, iterations)
            return tours.best

        start = None if job.initial is None else cycle.order_of(job.initial)
        if cycle.tree is not None and cycle.size > sweeps.MOST_CITIES:
            return sweeps.sweep_regions(cycle, search_region, context, iterations, start)
        tours = _begin(cycle, guide, context, guided)
        if start is not None:
            tours.offer(start)
        if iterations is None and cycle.instance.size <= _MOST_STOPS_PROVEN and not tours.is_usable:
            # If the usual effort finds no tour, the time is better spent on branch and cut.
            spend(tours, cycle.instance.size, quick_iterations(cycle.instance))
            if not tours.is_usable:
                return tours.best
        spend(tours, cycle.instance.size, iterations)
        return tours.best


def _begin(cycle: Cycle, guide: Model | None, context: Context, guided: Event | None) -> TourSearch:
    budget = context.budget
    graph = cycle.graph(budget)
    # The guide takes about as long as all before it, and pays only if a search follows.
    guide = guide if budget.remaining > 4 * budget.elapsed else None
    logits = None if guide is None else guide_logits(graph, guide, budget)
    if logits is None or not add_up(graph, logits):
        return TourSearch(cycle, graph, edge_logits(graph, None, budget), GEOMETRIC, context)
    if guided is not None:
        guided.set()
    return TourSearch(cycle, graph, logits, GUIDED, context)


def _reporter(cycle: Cycle, budget: Budget) -> Reporter:
    """Reports a tour's length in the user's units, seldom enough to cost next to nothing."""
    due = _REPORT_SECONDS if budget.progress else math.inf

    def report(order: Ints, share: float | None = None) -> None:
        nonlocal due
        if due < math.inf and (began := budget.elapsed) > due:
            route = route_of(cycle.instance, cycle.stops(order))
            budget.report(
                None if route is None else cycle.instance.evaluate(route),
                share if budget.time_limit is None else None,
            )
            due = budget.elapsed + max(_REPORT_SECONDS, 50 * (budget.elapsed - began))

    return report
