"""The default method: build the graph, let the guide score it, and search."""

import numpy as np

from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.tsp.guide.scores import edge_logits
from learnopt.tsp.instance import TSP
from learnopt.tsp.search.candidates import choose_candidates
from learnopt.tsp.search.crossover import breed, new_nursery
from learnopt.tsp.search.cycle import as_cycle
from learnopt.tsp.search.graph import build_graph, find_edges
from learnopt.tsp.search.iterated import new_search, record, restart, run
from learnopt.tsp.search.population import new_population
from learnopt.tsp.search.start import greedy_tour


def search(instance: TSP, job: Job) -> Answer:
    cycle = as_cycle(instance)
    graph = build_graph(cycle.costs, find_edges(cycle.costs, cycle.tree, job.budget), cycle.fixed)
    return Answer(cycle.solution(shortest_cycle(cycle, graph, job)))


def shortest_cycle(cycle, graph, job):
    budget = job.budget
    p = np.array([4, 0.5, 0.3, 10, 0, 15, 1e-9, 0])
    logits = edge_logits(graph, job.models[0] if job.models else None, budget)
    candidates = choose_candidates(graph, logits, cycle.costs.hub)
    top = np.argsort(-logits)[: 4 * cycle.size]
    ends, logits = graph.ends[top], logits[top]
    order = greedy_tour(cycle.costs, cycle.fixed, ends, budget)
    state = new_search(cycle.costs, candidates, cycle.fixed, order, job.seed, p)
    each = max(1, cycle.instance.size // 20)
    members = max(2, (job.options.iterations or 30 * each) // each)
    rng = np.random.default_rng(job.seed)
    population = new_population(members, cycle.size)
    for member in range(members):
        if member:
            noisy = np.argsort(rng.logistic(size=len(logits)) - logits)
            restart(state, greedy_tour(cycle.costs, cycle.fixed, ends[noisy], budget))
        run(state, each)
        record(state, population, member)
    nursery, stalled = new_nursery(cycle.size), 0
    while stalled < 3:
        bred = breed(population, nursery, cycle.costs, candidates, cycle.fixed, state.random, 0, members, p)
        stalled = 0 if bred else stalled + 1
    return population.order[population.lengths.argmin()].astype(np.int64)
