"""Combinatorial auction (the "arbitrary" scheme of Leyton-Brown et al.): sell each item once."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from learnopt.core.arrays import Floats
from learnopt.problems.milp.formats.rows import Rows

BIDS_PER_ITEM = 5
LOWEST_VALUE = 1
HIGHEST_VALUE = 100
DEVIATION = 0.5
ADD_ITEM_PROBABILITY = 0.7
MOST_SUBSTITUTES = 5
ADDITIVITY = 0.2
BUDGET_FACTOR = 1.5
RESALE_FACTOR = 0.5

Bundle = tuple[int, ...]


def generate(size: int, rng: np.random.Generator) -> Rows:
    """`size` items, and a variable for each bid."""
    values = rng.uniform(LOWEST_VALUE, HIGHEST_VALUE, size)
    affinity = np.triu(rng.random((size, size)), 1)
    affinity += affinity.T
    affinity /= np.maximum(affinity.sum(axis=0), 1e-12)
    bids: list[tuple[Bundle, float]] = []
    goods = size
    while len(bids) < BIDS_PER_ITEM * size:
        bidder = _Bidder(values, affinity, rng.random(size), rng)
        own = bidder.bids()[: BIDS_PER_ITEM * size - len(bids)]
        # A substitute shares an item with the first bid, but perhaps none with another substitute.
        if len(own) > 2:
            own = [((*bundle, goods), price) for bundle, price in own]
            goods += 1
        bids += own
    rows, columns = np.array([(g, bid) for bid, (bundle, _) in enumerate(bids) for g in bundle]).T
    matrix = coo_array((np.ones(len(rows)), (rows, columns)), shape=(goods, len(bids)))
    prices = np.array([price for _, price in bids])
    return Rows(prices, matrix, np.ones(goods), at_least=False, maximise=True)


@dataclass(frozen=True)
class _Bidder:
    values: Floats
    affinity: Floats
    interests: Floats
    rng: np.random.Generator

    def bids(self) -> list[tuple[Bundle, float]]:
        """A bundle and its dearest substitutes, of which the bidder wants one."""
        length = min(len(self.values), int(self.rng.geometric(1 - ADD_ITEM_PROBABILITY)))
        first = self._bundle(self._draw(self.interests), length)
        if self._price(first) < 0:
            return []
        others = dict.fromkeys(self._bundle(item, length) for item in first)
        substitutes = [
            bundle
            for bundle in sorted(others, key=self._price, reverse=True)
            if bundle != first
            and 0 <= self._price(bundle) <= BUDGET_FACTOR * self._price(first)
            and self._resale(bundle) >= RESALE_FACTOR * self._resale(first)
        ]
        return [(b, self._price(b)) for b in [first, *substitutes[:MOST_SUBSTITUTES]]]

    def _bundle(self, item: int, length: int) -> Bundle:
        items = [item]
        while len(items) < length:
            weights = self.interests * self.affinity[items].mean(axis=0)
            weights[items] = 0
            items.append(self._draw(weights))
        return tuple(sorted(items))

    def _draw(self, weights: Floats) -> int:
        return int(self.rng.choice(len(weights), p=weights / weights.sum()))

    def _resale(self, bundle: Bundle) -> float:
        return float(self.values[list(bundle)].sum())

    def _price(self, bundle: Bundle) -> float:
        liking = HIGHEST_VALUE * DEVIATION * (2 * self.interests[list(bundle)] - 1).sum()
        return float(self._resale(bundle) + liking + len(bundle) ** (1 + ADDITIVITY))
