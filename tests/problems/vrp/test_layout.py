import grimp
import networkx as nx

import learnopt

PACKAGE = "learnopt.problems.vrp"


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("learnopt", cache_dir=None)
    modules = graph.find_descendants(PACKAGE)
    imports = nx.DiGraph({m: graph.find_modules_directly_imported_by(m) & modules for m in modules})
    assert len(imports.edges) > len(modules)
    assert [group for group in nx.strongly_connected_components(imports) if len(group) > 1] == []


def test_a_day_that_was_read_is_of_the_public_class():
    rows = [{"name": "Depot", "x": 0, "y": 0}, {"name": "Shop", "x": 3, "y": 4}]
    assert isinstance(learnopt.read(rows, vehicles=1), learnopt.VRP)
    assert isinstance(learnopt.VRP.from_tables(rows, 1), learnopt.VRP)
