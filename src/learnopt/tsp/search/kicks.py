"""The kick that takes a tour out of its local optimum: a double bridge among nearby cities."""

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.tsp.search.candidates import WIDTH, Candidates
from learnopt.tsp.search.costs import NOBODY, Costs, cost
from learnopt.tsp.search.exchange import Exchange, leaves_one_cycle
from learnopt.tsp.search.links import UNCUTTABLE, Links, side_of
from learnopt.tsp.search.tour import Tour, between, following


def new_random(seed: int) -> Ints:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@inlined
def random_below(state: Ints, bound: int) -> int:
    """From a linear congruential generator, whose high bits are good enough to choose kicks."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) * bound >> 31  # type: ignore[return-value]


@inlined
def choose_kick(
    tour: Tour, links: Links, candidates: Candidates, random: Ints, move: Exchange, city: int, walk: int
) -> bool:
    """Name a double bridge, which makes the stretches A B C D into A D C B and reverses none."""
    t, cuts = move.t, 0
    for _ in range(24):
        after = following(tour, city)
        if links.gain[city, side_of(links, city, after)] == UNCUTTABLE:
            city, after = after, following(tour, after)
        usable = links.gain[city, side_of(links, city, after)] != UNCUTTABLE
        for cut in range(cuts):
            usable &= t[2 * cut] != city
        if usable:
            slot = cuts
            while slot > 1 and between(tour, t[0], city, t[2 * slot - 2]):
                t[2 * slot], t[2 * slot + 1] = t[2 * slot - 2], t[2 * slot - 1]
                slot -= 1
            t[2 * slot], t[2 * slot + 1] = city, after
            cuts += 1
            if cuts == 4:
                for end in range(8):
                    move.joined[end] = end ^ 5
                return leaves_one_cycle(tour, move, 4)
        for _ in range(walk):
            slot = random_below(random, WIDTH + 1)
            other = candidates.city[city, slot] if slot < WIDTH else NOBODY
            city = following(tour, city) if other == NOBODY else other
    return False


@inlined
def gain_of(costs: Costs, move: Exchange, k: int) -> int:
    doubled = 0
    for end in range(2 * k):
        city = move.t[end]
        doubled += cost(costs, city, move.t[end ^ 1]) - cost(costs, city, move.t[move.joined[end]])
    return doubled // 2
