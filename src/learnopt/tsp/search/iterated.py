"""Iterated local search: kick the tour, repair it, and keep it unless it got longer."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.core.arrays import Bools, Ints
from learnopt.tsp.search.candidates import Candidates
from learnopt.tsp.search.costs import Costs
from learnopt.tsp.search.exchange import *
from learnopt.tsp.search.kicks import choose_kick, gain_of, new_random, random_below
from learnopt.tsp.search.links import UNCUTTABLE, Links, holds, new_links, refresh
from learnopt.tsp.search.moves import Frontier, find_move, new_frontier
from learnopt.tsp.search.tour import Tour, new_tour
from learnopt.tsp.search.population import enrol


class Queue(NamedTuple):
    cities: Ints
    waiting: Bools
    count: Ints


class Search(NamedTuple):
    costs: Costs
    candidates: Candidates
    tour: Tour
    links: Links
    kept: Ints
    queue: Queue
    journal: Journal
    frontier: Frontier
    move: Exchange
    random: Ints
    p: Ints


def new_search(costs, candidates, fixed, order, seed, p):
    n = len(order)
    return Search(costs, candidates, new_tour(order), new_links(fixed), np.full((n, 2), -1), Queue(np.zeros(n, np.int64), np.zeros(n, bool), np.zeros(2, np.int64)),
        new_journal(4096), new_frontier(), new_exchange(), new_random(seed), p)


@inlined
def _enqueue(queue, city):
    if not queue.waiting[city]:
        queue.waiting[city] = True
        slot = queue.count[1] + queue.count[0]
        queue.cities[slot - len(queue.cities) if slot >= len(queue.cities) else slot] = city
        queue.count[0] += 1


@inlined
def _dequeue(queue):
    city = queue.cities[queue.count[1]]
    queue.count[1] = 0 if queue.count[1] + 1 == len(queue.cities) else queue.count[1] + 1
    queue.count[0] -= 1
    queue.waiting[city] = False
    return city


@inlined
def _make(s, k):
    apply_exchange(s.tour, s.journal, s.move, k)
    for end in range(2 * k):
        refresh(s.links, s.tour, s.costs, s.candidates, s.move.t[end])
        _enqueue(s.queue, s.move.t[end])


@subroutine
def _repair(s, keep_going, total):
    while s.queue.count[0]:
        city = _dequeue(s.queue)
        if keep_going:
            s.journal.count[0] = 0
        elif s.journal.count[0] > len(s.journal.flips) - 4 * MOST_EDGES:
            continue
        for side in range(2):
            if s.links.gain[city, side] > 0 and (total > 0 or not holds(s.kept, city, s.links.city[city, side])):
                k, gain = find_move(s.tour, s.links, s.costs, s.candidates, s.frontier, s.move, city, side, s.p[0], s.p[1], s.p[2])
                if k:
                    _make(s, k)
                    total += gain
                    break
    return total


@kernel
def run(s, kicks):
    n = len(s.kept)
    total = 0
    if s.kept[0, 0] < 0:
        for city in range(n):
            refresh(s.links, s.tour, s.costs, s.candidates, city)
            _enqueue(s.queue, city)
        _repair(s, n > 0, np.int64(n * 0))
        for city in range(n):
            s.kept[city, 0], s.kept[city, 1] = s.links.city[city, 0], s.links.city[city, 1]
    for _ in range(kicks):
        s.journal.count[0] = 0
        city = random_below(s.random, n)
        for _ in range(int(s.p[4])):
            other = random_below(s.random, n)
            if min(s.links.strain[other, 0], s.links.strain[other, 1]) < min(s.links.strain[city, 0], s.links.strain[city, 1]):
                city = other
        if not choose_kick(s.tour, s.links, s.candidates, s.random, s.move, city, int(s.p[3])):
            continue
        gain = gain_of(s.costs, s.move, 4)
        _make(s, 4)
        gain = _repair(s, n < 0, gain)
        if gain < 0 and s.p[7] == 0:
            undo_flips(s.tour, s.journal, 0)
        else:
            total += gain
        for row in range(s.journal.count[0]):
            for column in range(4):
                city = s.journal.flips[row, column]
                if gain < 0 and s.p[7] == 0:
                    refresh(s.links, s.tour, s.costs, s.candidates, city)
                else:
                    s.kept[city, 0], s.kept[city, 1] = s.links.city[city, 0], s.links.city[city, 1]
    return total


@kernel
def restart(s, order):
    n = len(order)
    for i in range(n):
        s.tour.order[i] = order[i]
        s.tour.place[order[i]] = i
        s.kept[i, 0] = s.kept[i, 1] = -1


@kernel
def record(s, population, member):
    total = 0
    for city in range(len(s.kept)):
        population.order[member, city], population.place[member, city] = s.tour.order[city], s.tour.place[city]
        for side in range(2):
            population.links[member, city, side] = s.links.city[city, side]
            if city < s.links.city[city, side]:
                total += max(0, s.links.gain[city, side])
        enrol(population, member, city)
    population.lengths[member] = total
