"""What a user would write without learnopt. A solver returns its objective."""

import csv
import html
import math
from pathlib import Path

import numpy as np

RADIUS = 6371.0088
WHOLE = 1e5
"""For solvers that take whole numbers, distances in the unit square are multiplied by this."""


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def length(points, tour):
    return float(np.linalg.norm(points[tour] - np.roll(points[tour], 1, axis=0), axis=1).sum())


def lkh(tour):
    import elkai

    points = tour.points
    cities = elkai.Coordinates2D(dict(enumerate((points * WHOLE / points.max()).tolist())))
    return length(points, cities.solve_tsp(runs=1))


def christofides(tour):
    import networkx as nx

    points = tour.points
    return length(points, nx.approximation.christofides(nx.from_numpy_array(distances(points))))


def nearest(tour):
    points = tour.points
    left, order = points[:, 0] + 1j * points[:, 1], [0]
    for _ in range(len(points) - 1):
        here, left[order[-1]] = left[order[-1]], np.inf
        order.append(abs(left - here).argmin())
    return length(points, order)


def circuit(tour):
    from ortools.sat.python import cp_model

    costs, model, solver = distances(tour.points), cp_model.CpModel(), cp_model.CpSolver()
    arcs = [(i, j, model.new_bool_var("")) for i, j in np.argwhere(costs).tolist()]
    model.add_circuit(arcs)
    model.minimize(sum(round(WHOLE / costs.max() * costs[i, j]) * used for i, j, used in arcs))
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.solve(model)
    return float(sum(costs[i, j] for i, j, used in arcs if solver.value(used)))


def whole_fleet(fleet):
    costs = np.rint(WHOLE * distances(fleet.locations.points)).astype(int)
    return costs, fleet.stops.deliveries[:, 0].astype(int).tolist(), int(fleet.fleet[0].capacity[0])


def pyvrp(fleet, iterations=250):
    import pyvrp

    costs, demands, capacity = whole_fleet(fleet)
    data = pyvrp.ProblemData(
        [pyvrp.Location(x, y) for x, y in fleet.locations.points],
        [pyvrp.Client(stop, delivery=[demands[stop]]) for stop in range(1, fleet.size)],
        [pyvrp.Depot(0)],
        [pyvrp.VehicleType(fleet.size // 2, [capacity])],
        [costs],
        [0 * costs],
    )
    return pyvrp.solve(data, pyvrp.stop.MaxIterations(iterations), display=False).cost() / WHOLE


def pyvrp_rules(costs, loads, capacity, vans, trips, prizes):
    """With no prizes, every stop is required."""
    import pyvrp

    clients = [
        pyvrp.Client(stop, [loads[stop]], prize=prizes[stop] if prizes else 0, required=not prizes)
        for stop in range(1, len(loads))
    ]
    reloads = {"reload_depots": [0], "max_reloads": trips - 1} if trips > 1 else {}
    fleet = [pyvrp.VehicleType(vans, [capacity], **reloads)]
    places = [pyvrp.Location(0, 0) for _ in loads]
    data = pyvrp.ProblemData(places, clients, [pyvrp.Depot(0)], fleet, [costs], [0 * costs])
    return float(pyvrp.solve(data, pyvrp.stop.MaxIterations(250), display=False).cost())


def vroom(path):
    import vroom

    return float(vroom.Input.from_json(path).solve(exploration_level=0, nb_threads=1).summary.cost)


def savings(fleet):
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    costs, demands, capacity = whole_fleet(fleet)
    model = pywrapcp.RoutingModel(pywrapcp.RoutingIndexManager(fleet.size, fleet.size // 2, 0))
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(costs.tolist()))
    model.AddDimension(model.RegisterUnaryTransitVector(demands), 0, capacity, True, "load")
    settings = pywrapcp.DefaultRoutingSearchParameters()
    settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.SAVINGS
    settings.solution_limit = 1
    return model.SolveWithParameters(settings).ObjectiveValue() / WHOLE


def branch_and_bound(bag):
    from ortools.algorithms.python.knapsack_solver import KnapsackSolver, SolverType

    solver = KnapsackSolver(SolverType.KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER, "")
    values, weights = (np.rint(WHOLE * a).astype(int).tolist() for a in (bag.values, bag.weights))
    solver.init(values, [weights], [int(WHOLE * bag.capacity)])
    return solver.solve() / WHOLE


def fill(bag, order):
    room, value = bag.capacity, 0.0
    for weight, worth in zip(bag.weights[order].tolist(), bag.values[order].tolist(), strict=True):
        if weight <= room:
            room, value = room - weight, value + worth
    return value


def ratio(bag):
    return fill(bag, np.argsort(bag.weights / bag.values))


def random_orders(bag):
    rng = np.random.default_rng(0)
    return max(fill(bag, rng.permutation(bag.size)) for _ in range(1280))


def scip_model(path):
    from pyscipopt import Model

    model = Model()
    model.hideOutput()
    model.readProblem(str(path))
    return model


def scip(path, settings=None):
    model = scip_model(path)
    model.setParams(settings or {})
    model.optimize()
    return model.getPrimalbound()


def highs(path, gap=0):
    from highspy import Highs

    model = Highs()
    model.silent()
    model.readModel(str(path))
    model.setOptionValue("mip_rel_gap", gap)
    model.run()
    return model.getObjectiveValue()


def write_csv(rows, path):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def html_table(rows):
    lines = ("".join(f"<td>{html.escape(str(cell))}" for cell in row.values()) for row in rows)
    return f"<table><tr>{'<tr>'.join(lines)}</table>"


def write_html(rows, path):
    Path(path).write_text(html_table(rows))


def write_xlsx(rows, path):
    from xlsxwriter import Workbook

    with Workbook(path, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(line, 0, row)


def read_xlsx(path):
    from openpyxl import load_workbook

    return list(load_workbook(path, read_only=True).active.values)


def draw(points, path):
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().plot(*points.T, ".-")
    figure.savefig(path, dpi=150)


def kilometres(one, other):
    north, east = (math.sin((one[axis] - other[axis]) / 2) ** 2 for axis in (0, 1))
    return 2 * RADIUS * math.asin(math.sqrt(north + math.cos(one[0]) * math.cos(other[0]) * east))


def named_rows(instance, path):
    """The positions of the stops or items that a CSV file names."""
    positions = {name: n for n, name in enumerate(getattr(instance, "locations", instance).labels)}
    with Path(path).open(newline="") as file:
        return [positions[row["name"]] for row in csv.DictReader(file)]


def check_tour(tour, path):
    order, places = named_rows(tour, path), np.radians(tour.points).tolist()
    assert len(set(order)) == tour.size
    return sum(kilometres(places[order[n - 1]], places[stop]) for n, stop in enumerate(order))


def check_knapsack(bag, path):
    chosen = named_rows(bag, path)
    assert len(set(chosen)) == len(chosen)
    assert bag.weights[chosen].sum() <= bag.capacity
    return float(bag.values[chosen].sum())


def check_routes(fleet, routes):
    """Loads, windows, and that every stop is served once."""
    places, total = np.radians(fleet.locations.points).tolist(), 0.0
    windows, service = fleet.stops.windows.tolist(), fleet.stops.service.tolist()
    assert sorted(stop for route in routes for stop in route) == list(range(1, fleet.size))
    for route in routes:
        assert fleet.stops.deliveries[route].sum() <= fleet.fleet[0].capacity[0]
        now = 0.0
        for last, stop in zip([0, *route], [*route, 0], strict=True):
            total += (leg := kilometres(places[last], places[stop]))
            now = max(now + service[last] + leg * fleet.pace, windows[stop][0])
            assert now <= windows[stop][1] + 1e-6
    return total


def check_plan(fleet, path):
    import vrplib

    return check_routes(fleet, vrplib.read_solution(path)["routes"])


def check_program(model, path):
    solution = model.readSolFile(str(path))
    assert model.checkSol(solution, original=True)
    objective = model.getSolObjVal(solution)
    model.freeSol(solution)
    return objective
