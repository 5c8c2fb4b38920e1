"""New members: each is drawn and descended, with no return to Python in between."""

from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.search.construction.randomised_greedy import RandomisedGreedy, draw_tour
from learnopt.problems.tsp.search.eax.population import Population, add_member
from learnopt.problems.tsp.search.local_search.iterated import Search, improve, load_tour

_ALL_VISITS = 2**62


@kernel
def initialise_members(
    search: Search, greedy: RandomisedGreedy, population: Population, members: Ints
) -> None:
    """Fill in these members. Member 0 is the current tour as it is, so it must come first."""
    for member in members:
        if member:
            draw_tour(greedy, search.state.costs, search.random)
            load_tour(search, greedy.fragments.order)
            improve(search, False, _ALL_VISITS, 0)
        add_member(population, member, search.state)
