"""Maximum independent set on a Barabási-Albert graph."""

from itertools import combinations
from typing import Any

import networkx
import numpy as np
from scipy.sparse import coo_array

from learnopt.problems.milp.formats.rows import Rows

AFFINITY = 4


def generate(size: int, rng: np.random.Generator) -> Rows:
    """`size` vertices. A row for each clique of a partition, and for each edge that is left."""
    graph = networkx.complete_graph(min(size, AFFINITY + 1))
    if size > len(graph):
        graph = networkx.barabasi_albert_graph(size, AFFINITY, int(rng.integers(2**32)))
    cliques = _clique_partition(graph)
    graph.remove_edges_from(edge for clique in cliques for edge in combinations(clique, 2))
    groups = [clique for clique in cliques if len(clique) > 1] + list(graph.edges) or cliques
    rows, columns = np.array([(row, v) for row, group in enumerate(groups) for v in group]).T
    matrix = coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(groups), size))
    return Rows(np.ones(size), matrix, np.ones(len(groups)), at_least=False, maximise=True)


def _clique_partition(graph: Any) -> list[list[int]]:
    """Grow a clique around each vertex that is still free, the best connected first."""
    cliques = []
    taken = set()
    for centre in sorted(graph, key=graph.degree, reverse=True):
        if centre not in taken:
            clique = [centre]
            for vertex in sorted(graph[centre], key=graph.degree, reverse=True):
                if vertex not in taken and all(other in graph[vertex] for other in clique):
                    clique.append(vertex)
            taken.update(clique)
            cliques.append(clique)
    return cliques
