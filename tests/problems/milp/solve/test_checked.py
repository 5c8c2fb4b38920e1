"""One call, and the same answers from either back end."""

import gc
import itertools
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import MILP, InputError
from learnopt.api.generate import generate
from learnopt.backends.highs import session
from learnopt.backends.highs.parameters import SAFE, silent_highs
from learnopt.backends.interface import Incumbent, Request
from learnopt.backends.linear import LinearProgram, Row
from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.solve.checked import parse_settings
from learnopt.problems.milp.solve.retries import solve_program

both = pytest.mark.parametrize("backend", ["scip", "highs"])
HARD = next(generate("setcover", 1000))
WEIGHTS = np.random.default_rng(0).integers(10, 100, (4, 16))
PACKING = MILP.from_linear(
    LinearProgram.of(
        WEIGHTS.sum(axis=0) + np.arange(16),
        WEIGHTS,
        row_upper=WEIGHTS.sum(axis=1) // 2,
        upper=1,
        integer=True,
        maximise=True,
    )
)
SOS = parse_program("Max\n x + 2 y + z\nST\n x + y + z <= 4\nSOS\n s: S1:: x:1 y:2\nEnd\n", "lp")


def random_program(seed):
    rng = np.random.default_rng(seed)
    lows = rng.choice([-np.inf, -4, -1, 0], 3)
    return LinearProgram.of(
        rng.integers(-5, 6, 4),
        rng.integers(-3, 4, (3, 4)),
        row_lower=lows,
        row_upper=np.maximum(lows, -2) + rng.choice([np.inf, 0, 3, 5, -1], 3),
        lower=rng.integers(-2, 1, 4),
        upper=rng.integers(0, 3, 4),
        integer=True,
        names=["x", "x", "x#2", "the y"],
        offset=rng.integers(-9, 9),
        maximise=seed % 2,
    )


def by_enumeration(program):
    points = np.array(list(itertools.product(*map(np.arange, program.lower, program.upper + 1))))
    sums = points @ program.matrix.T
    fit = points[((program.row_lower <= sums) & (sums <= program.row_upper)).all(axis=1)]
    return (max if program.maximise else min)(fit @ program.costs + program.offset, default=None)


@both
def test_arrays_and_their_file_give_the_optimum_of_enumeration(backend, tmp_path):
    optima = []
    for seed in range(40):
        instance = MILP.from_linear(program := random_program(seed))
        (path := tmp_path / "program.mps").write_bytes(instance.text)
        optima.append(by_enumeration(program))
        expected = ("infeasible" if optima[-1] is None else "optimal", optima[-1])
        for source in (instance, path):
            result = learnopt.solve(source, method=backend)
            assert (result.status, result.objective, result.method) == (*expected, backend)
    assert 5 < optima.count(None) < 35


@both
@pytest.mark.parametrize("integer", [False, True])
def test_no_optimum(backend, integer):
    def status(matrix):
        program = LinearProgram.of([-1, 0, 0], matrix, row_lower=1, integer=integer)
        return solve_program(MILP.from_linear(program), Request(backend), Budget()).status

    assert status([[0, 1, -1]]) == "unbounded"
    assert status([[0, 1, -1], [0, -1, 1]]) == "infeasible"


@pytest.mark.parametrize("wrong", [{"lower": np.nan}, {"row_upper": -np.inf}, {"offset": np.nan}])
def test_what_is_not_a_number_is_refused(wrong):
    with pytest.raises(InputError, match=r"'x1'|'r1'|constant"):
        LinearProgram.of([1], [[1]], **wrong)


@both
@pytest.mark.parametrize("unknown", [0, 2])
def test_a_start_is_the_first_solution(backend, unknown):
    instance = PACKING
    best = solve_program(instance, Request(), Budget())
    start = np.where(np.arange(16) < unknown, np.nan, best.values)
    settings = {"limits/solutions": 1 + 3 * unknown} if backend == "scip" else {"mip_rel_gap": 1e9}
    started = solve_program(instance, Request(backend, settings, start=start), Budget())
    plain = solve_program(instance, Request(backend, settings), Budget())
    assert plain.objective < started.objective == best.objective
    wrong = solve_program(instance, Request(backend, start=np.ones(16)), Budget())
    assert (wrong.status, wrong.objective) == ("optimal", best.objective)


@both
def test_solutions_are_shared(backend):
    instance, first, second = PACKING, Incumbent(True), Incumbent(True)
    best = solve_program(instance, Request(backend, incumbent=first), Budget())
    assert first.objective == pytest.approx(best.objective)
    second.offer(best.values, best.objective)
    taken = solve_program(instance, Request(backend, gap=0.2, incumbent=second), Budget())
    alone = solve_program(instance, Request(backend, gap=0.2), Budget())
    assert alone.objective < taken.objective == best.objective


@both
@pytest.mark.parametrize("sign", [1, -1])
def test_a_cutoff(backend, sign):
    program = PACKING.linear_part
    program = replace(program, costs=sign * program.costs, offset=sign * 1e4, maximise=sign > 0)
    instance = MILP.from_linear(program)
    plain = solve_program(instance, Request(backend), Budget())
    below, above, far = (
        solve_program(instance, Request(backend, cutoff=plain.objective + sign * by), Budget())
        for by in (-0.5, 0.5, 300)
    )
    assert (below.status, below.objective) == ("optimal", plain.objective)
    assert (above.status, far.status) == ("infeasible", "infeasible")
    assert far.stats.nodes < plain.stats.nodes


def test_any_program_can_be_restricted():
    def optimum(instance):
        return solve_program(instance, Request(), Budget()).objective

    bounded = SOS.restricted(upper=np.array([9, 1, 0.5]))
    assert (optimum(SOS), optimum(bounded)) == (8, 4)
    assert optimum(bounded.restricted(rows=[Row(np.array([0]), np.ones(1), upper=1)])) == 2.5


@both
def test_progress_and_an_interrupt(backend):
    stop, seen = threading.Event(), []

    def progress(best, bound):
        if best is not None and bound:
            seen.append((best, bound))
            stop.set()

    solved = solve_program(HARD, Request(backend, progress=progress), Budget(stop=stop))
    assert (solved.status, solved.stopped_by) == ("feasible", "interrupt")
    assert seen[0][1] <= solved.bound < solved.objective <= seen[0][0] + 1e-6


@both
def test_the_log_is_on_standard_error_and_only_if_asked(backend, capfd):
    solved = solve_program(PACKING, Request(backend, gap=0.2), Budget())
    assert (solved.status, solved.stopped_by, solved.stats.finished) == ("feasible", "gap", True)
    assert solved.objective < solved.bound
    assert 0 < solved.stats.integral <= solved.stats.seconds
    assert capfd.readouterr() == ("", "")
    solve_program(PACKING, Request(backend, gap=0.2, log=True), Budget())
    out, err = capfd.readouterr()
    assert (out, "Gap" in err) == ("", True)


def test_highs_stops_at_limits():
    timed = learnopt.solve(HARD, method="highs", time_limit=0.01)
    assert (timed.stopped_by, timed.effort.counted_seconds) == ("time", 0.01)
    assert timed.bound is None or timed.bound <= 1000
    assert learnopt.solve(PACKING, set=["mip_max_nodes=1"]).stopped_by == "limit"


def test_highs_is_freed(monkeypatch):
    made = []
    monkeypatch.setattr(session, "silent_highs", lambda: made.append(silent_highs()) or made[-1])
    learnopt.solve(PACKING, method="highs", gap=0.5)
    reference = weakref.ref(made.pop())
    for thread in threading.enumerate():
        if "_solve" in thread.name:
            thread.join(5)
    gc.collect()
    assert reference() is None


def test_highs_refuses_by_name():
    with pytest.raises(InputError, match="has SOS constraints"):
        learnopt.solve(SOS, method="highs")
    for setting, message in {
        "mip_max_node=1": "Did you mean mip_max_nodes",
        "mip_rel_gap=-1": "does not take",
        "mip_max_nodes=1e12": "does not take",
        "presolve=maybe": "does not take",
        "solve_relaxation=true": "does not apply",
        "separating/emphasis=off": "HiGHS has no parameter",
    }.items():
        with pytest.raises(InputError, match=message):
            learnopt.solve(HARD, method="highs", set=[setting])


def test_safe_settings_begin_with_the_default_and_keep_the_optimum():
    instance = next(generate("facility", 6))
    optimum = learnopt.solve(instance).objective
    for name, (default, *others) in SAFE.items():
        assert silent_highs().getOptionValue(name)[1] == default
        for value in others:
            request = Request("highs", parse_settings("highs", {name: value}))
            assert solve_program(instance, request, Budget()).objective == pytest.approx(optimum)


def test_the_model_chooses_the_back_end_unless_the_user_does():
    def method(instance=None, highs_settings=None, **options):
        chosen = {"backend": "highs", "highs": highs_settings or {}}
        model = Model("mine", "milp", {"kind": "scip", "decisions": {}, **chosen}, {})
        return learnopt.solve(instance or PACKING, model=model, gap=0.5, **options).method

    assert method() == method(set={"limits/nodes": 5}) == "highs"
    assert method(SOS) == method(method="scip") == method(set={"lp/scaling": 0}) == "scip"
    with pytest.raises(InputError, match="no model may set"):
        method(highs_settings={"mip_abs_gap": 9})
