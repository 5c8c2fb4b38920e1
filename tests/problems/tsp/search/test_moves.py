"""Each move against lists that are sliced and reversed."""

import itertools
from random import Random

import numba
import numpy as np
import pytest

from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.tsp.generator import generate
from learnopt.problems.tsp.graph.costs import edge_costs
from learnopt.problems.tsp.guide.scores import edge_logits
from learnopt.problems.tsp.search.construction import randomised_greedy
from learnopt.problems.tsp.search.cycle import as_cycle
from learnopt.problems.tsp.search.eax.crossover import breed, new_workspace
from learnopt.problems.tsp.search.eax.initial_population import initialise_members
from learnopt.problems.tsp.search.eax.population import add_member, new_population
from learnopt.problems.tsp.search.local_search import kicks, moves, pending_flips, tour
from learnopt.problems.tsp.search.local_search.iterated import improve, load_tour
from learnopt.problems.tsp.search.method import GEOMETRIC
from learnopt.problems.tsp.search.rounds import Context, TourSearch

flip = numba.njit(lambda t, a, b, c, d: tour.flip(t, a, b, c, d))
look = numba.njit(
    lambda t, a, b, c: (tour.following(t, a), tour.preceding(t, a), tour.between(t, a, b, c))
)
find_move = numba.njit(lambda state, a, b, depth: moves.find_move(state, a, b, depth))
draw_tour = numba.njit(
    lambda greedy, costs, random: randomised_greedy.draw_tour(greedy, costs, random)
)
find_kick = numba.njit(lambda state, random: kicks.find_kick(state, random))
add_current = numba.njit(lambda population, member, state: add_member(population, member, state))


@numba.njit
def ranks_after(t, pending, anchor, head, flips):
    path = pending_flips.open_path(t, anchor, head)
    for a, b, c, d in flips:
        path = pending_flips.add_flip(t, pending, path, a, b, c, d)
    return [pending_flips.locate(t, pending, path, city)[0] for city in range(len(t.order))]


def tour_of(order):
    return tour.Tour(np.array(order, np.uint32), np.argsort(order).astype(np.uint32))


def edges_of(order):
    return {
        frozenset(pair) for pair in zip(map(int, order), np.roll(order, -1).tolist(), strict=True)
    }


def flipped(order, a, b, c, d):
    """The obvious flip, which also checks that a-b and c-d are edges that point the same way."""
    order = order[order.index(a) :] + order[: order.index(a)]
    if order[1] != b:
        order = order[:1] + order[:0:-1]
    last = order.index(c)
    assert (order[1], order[(last + 1) % len(order)]) == (b, d)
    return [a, *order[last:0:-1], *order[last + 1 :]]


def length_of(state, order):
    ends = np.column_stack([order, np.roll(order, -1)]).astype(np.int64)
    return sum(edge_costs(state.costs, ends).tolist())


def searching(shape, size, seed):
    cycle = as_cycle(generate(size, np.random.default_rng(seed), shape))
    graph = cycle.graph(Budget())
    logits = edge_logits(graph, None, Budget())
    context = Context(Random(seed), Budget(), ThreadPool(), lambda _: None)
    return TourSearch(cycle, graph, logits, GEOMETRIC, context), cycle


def drawn(tours):
    search, greedy = tours.workers[0]
    draw_tour(greedy, tours.state.costs, search.random)
    load_tour(search, greedy.fragments.order)
    return greedy.fragments.order.tolist()


def after_flips(state, order, flips):
    for row in state.pending.flips[:flips].tolist():
        order = flipped(order, *row)
    return order


def test_next_previous_and_between():
    order = [3, 0, 5, 1, 4, 2]
    for a, b, c in itertools.product(range(6), repeat=3):
        onward = order[order.index(a) :] + order[: order.index(a)]
        expected = onward[1], onward[-1], onward.index(b) <= onward.index(c)
        assert look(tour_of(order), a, b, c) == expected


@pytest.mark.parametrize("size", [4, 7, 10])
def test_every_flip(size):
    order = np.random.default_rng(size).permutation(size).tolist()
    for (i, j), step in itertools.product(itertools.permutations(range(size), 2), (1, -1)):
        cities = order[i], order[(i + step) % size], order[j], order[(j + step) % size]
        actual = tour_of(order)
        flip(actual, *cities)
        assert edges_of(actual.order) == edges_of(flipped(order, *cities))
        assert actual.place.tolist() == np.argsort(actual.order).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_pending_flips_rank_cities_as_real_reversals_would(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(15).tolist()
    path = np.roll(order, seed).tolist()[:: rng.choice([1, -1])]
    anchor, head, flips = path[0], path[-1], []
    for _ in range(6):
        i, j = sorted(rng.integers(1, 15, 2))
        flips.append((path[i - 1], path[i], path[j], path[(j + 1) % 15]))
        path[i : j + 1] = path[i : j + 1][::-1]
    ranks = ranks_after(
        tour_of(order), pending_flips.new_pending_flips(), anchor, head, np.array(flips)
    )
    assert ranks == np.argsort(path).tolist()


@pytest.mark.parametrize("shape", ["uniform", "grid", "changeovers"])
def test_a_move_gains_what_it_says_and_leaves_the_state_as_it_was(shape):
    tours, cycle = searching(shape, 60, 1)
    state, flip_counts = tours.state, set()
    for _ in range(8):
        order = drawn(tours)
        gains = state.links.gain.copy()
        for city, side in zip(*np.nonzero(gains > 0), strict=True):
            gain, flips = find_move(state, city, int(state.links.city[city, side]), 12)
            after = after_flips(state, order, flips)
            assert length_of(state, order) - length_of(state, after) == gain
            assert (gain > 0) == (flips > 0)
            assert set(map(frozenset, cycle.fixed_edges.tolist())) <= edges_of(after)
            flip_counts.add(flips)
        assert state.tour.order.tolist() == order
        assert np.array_equal(state.links.gain, gains)
    assert max(flip_counts) > 3


@pytest.mark.parametrize("seed", range(20))
def test_a_thorough_descent_leaves_no_2_opt_or_3_opt_move(seed):
    tours, _ = searching("uniform", 9, seed)
    order = np.random.default_rng(seed).permutation(9).astype(np.uint32)
    for _ in range(5):
        load_tour(tours.search, order)
        improve(tours.search, True, 10**6, 0)
        order = tours.best.copy()
    order = order.tolist()
    for i, j, k in itertools.combinations(range(1, 10), 3):
        for first, second in itertools.permutations([order[i:j], order[j:k]]):
            for a, b in itertools.product((1, -1), repeat=2):
                other = order[:i] + first[::a] + second[::b] + order[k:]
                assert length_of(tours.state, other) >= length_of(tours.state, order)


@pytest.mark.parametrize("shape", ["uniform", "changeovers"])
def test_a_kick_is_a_double_bridge(shape):
    tours, cycle = searching(shape, 30, 2)
    order = tours.best.tolist()
    for _ in range(50):
        gain, flips = find_kick(tours.state, tours.search.random)
        cuts = sorted(order.index(city) + 1 for city in tours.state.cuts[:4, 0])
        a, b, c, d, e = np.split(order, cuts)
        after = after_flips(tours.state, order, flips)
        assert edges_of(after) == edges_of(np.concatenate([a, d, c, b, e]))
        assert gain == length_of(tours.state, order) - length_of(tours.state, after)
        assert set(map(frozenset, cycle.fixed_edges.tolist())) <= edges_of(after)


def test_kicks_never_leave_a_longer_tour():
    tours, _ = searching("clustered", 300, 3)
    lengths = [length_of(tours.state, tours.best)]
    for _ in range(200):
        improve(tours.search, False, 0, 1)
        lengths.append(length_of(tours.state, tours.best))
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[-1] < lengths[0]
    links = tours.state.links.city
    assert {
        frozenset((city, int(other))) for city in range(300) for other in links[city]
    } == edges_of(tours.best)


@pytest.mark.parametrize("shape", ["uniform", "lines", "changeovers"])
def test_every_child_is_one_shorter_tour(shape):
    tours, cycle = searching(shape, 300, 4)
    population, members = new_population(6, cycle.size), np.arange(6)
    initialise_members(*tours.workers[0], population, members)
    workspace, initial = (
        new_workspace(cycle.size, tours.search.random, 8),
        population.lengths.copy(),
    )
    for turn in range(90):
        before = population.lengths.copy()
        breed(population, workspace, tours.state, members, turn, turn + 1)
        assert (population.lengths <= before).all()
        for member in np.flatnonzero(population.lengths < before):
            order, links = population.order[member], population.links[member].tolist()
            edges = {frozenset((a, b)) for a, pair in enumerate(links) for b in pair}
            assert np.array_equal(population.place[member], np.argsort(order))
            assert edges == edges_of(order) >= set(map(frozenset, cycle.fixed_edges.tolist()))
            assert sorted(order) == list(range(cycle.size))
            assert length_of(tours.state, order) == population.lengths[member]
    assert population.lengths.max() <= initial.min() < initial.max()
    assert workspace.temperature[0] == 0
    counted = np.zeros_like(population.frequencies)
    for order in population.order:
        for low, high in map(sorted, edges_of(order)):
            counted[low, high % counted.shape[1]] += 1
    assert np.array_equal(population.frequencies, counted)


@pytest.mark.parametrize(("temperature", "mended"), [(0.0, True), (0.1, False)])
def test_a_cold_parent_takes_two_cycles_that_are_no_tour_alone(temperature, mended):
    tours, cycle = searching("uniform", 100, 6)
    b = tours.best.copy()
    first, *stretches, last = np.split(b, [10, 30, 55, 80])
    a = np.concatenate([first, *stretches[::-1], last])
    population = new_population(2, cycle.size)
    for member, order in enumerate([a, b]):
        load_tour(tours.search, order)
        add_current(population, member, tours.state)
    # With no candidates, loops cannot be joined in any other way.
    tours.state.candidates.number[:] = 0
    workspace = new_workspace(cycle.size, tours.search.random, 8)
    workspace.temperature[0] = temperature
    breed(population, workspace, tours.state, np.arange(2), 0, 1)
    assert edges_of(population.order[0]) == edges_of(b if mended else a)


def test_a_high_temperature_keeps_the_population_varied():
    edges_left = []
    for temperature in (0.0, 3.0):
        tours, cycle = searching("uniform", 300, 5)
        population, members = new_population(10, cycle.size), np.arange(10)
        initialise_members(*tours.workers[0], population, members)
        workspace = new_workspace(cycle.size, tours.search.random, 100)
        workspace.temperature[0] = temperature
        breed(population, workspace, tours.state, members, 0, 60)
        edges_left.append(len(set().union(*map(edges_of, population.order))))
    assert edges_left[1] > edges_left[0] + 30
