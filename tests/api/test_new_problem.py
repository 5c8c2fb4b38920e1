"""A problem that is added through a ProblemSpec alone: jobs on machines, to finish soonest."""

import json
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import learnopt
from learnopt.api import problems
from learnopt.core.options import ReadOptions, SolveOptions, at_least, option
from learnopt.core.result import Answer, Check, Verified
from learnopt.core.spec import Benchmark, Generator, Method, ProblemSpec
from learnopt.io.files import replacing


@dataclass(frozen=True)
class Jobs:
    problem = "jobs"
    unit = "h"
    hours: list
    machines: int
    name: str = "jobs"

    @property
    def size(self):
        return len(self.hours)


@dataclass(frozen=True)
class JobOptions(ReadOptions):
    machines: int | None = option("N", "How many work at once.", int, at_least(1))
    start: str | None = option("HOURS", "A set-up time for each job.")


@dataclass(frozen=True)
class ShiftOptions(SolveOptions):
    longest: float | None = option("HOURS", "Leave out any longer job.", float)


class Backlog(list):
    """Another library's way to hold the jobs."""


def read(source, options):
    hours = source.value if source.is_object else map(float, source.text.split())
    hours = [each + float(options.start or 0) for each in hours]
    return [Jobs(hours, options.machines or 2, source.path.stem)]


def longest_first(jobs, job):
    plan = [list(row) for row in job.initial or [[]] * jobs.machines]
    waiting = set(range(jobs.size)) - {each for row in plan for each in row}
    for each in sorted(waiting, key=lambda each: -jobs.hours[each]):
        if jobs.hours[each] <= (ShiftOptions.among(job.options).longest or 1e9):
            min(plan, key=lambda row: sum(jobs.hours[j] for j in row)).append(each)
    return Answer(plan, extras={"limit": job.budget.time_limit})


def one_machine(jobs, job):
    LIMITS.append(job.budget.time_limit)
    return Answer([list(range(jobs.size))])


def left_out(jobs, plan):
    return sorted(set(range(jobs.size)) - {each for row in plan for each in row})


def check_solution(jobs, plan):
    hours = max(sum(jobs.hours[each] for each in row) for row in plan)
    return Check(hours, [f"Job {each} is left out." for each in left_out(jobs, plan)])


def verify(jobs, answer):
    plan, missing = answer.solution, left_out(jobs, answer.solution)
    hours = check_solution(jobs, plan).objective
    return Verified(hours, plan, extras={"unserved": missing}, partial=bool(missing), plan=missing)


def write(path, text):
    with replacing(path) as scratch:
        scratch.write_text(text)


LIMITS = []
PARTS = SimpleNamespace(
    summary=lambda jobs, result: [f"done in {result.objective:g} hours"],
    result_rows=lambda jobs, result: [{"jobs": row} for row in result.solution],
    check_output=lambda jobs, path: None,
    write_result=lambda jobs, result, path: write(path, json.dumps(result.solution)),
    write_instance=lambda jobs, path: write(path, " ".join(map(str, jobs.hours))),
    check_plot=lambda jobs, path: None,
    plot_result=lambda jobs, result, path: write(path, f"<p>{result.objective:g}"),
    read_solution=lambda jobs, source: json.loads(source.text),
    check_solution=check_solution,
)
SPEC = ProblemSpec(
    name="jobs",
    plural="schedules",
    suffixes=(".jobs",),
    claims=lambda source: (
        source.suffix == ".jobs" or "machines" in source.options or type(source.value) is Backlog
    ),
    read=read,
    reading=JobOptions,
    methods={"longest-first": Method(lambda name: longest_first, ("longest", "initial"))},
    solving=ShiftOptions,
    verify=verify,
    output=lambda: PARTS,
    output_suffixes=(".plan",),
    plot=lambda: PARTS,
    plot_suffixes=(".html",),
    solutions=lambda: PARTS,
    kinds=("jobs",),
    generator=lambda kind, options: Generator(
        lambda size, rng: Jobs(rng.integers(1, 9, size).tolist(), 2), kind, ".jobs"
    ),
    benchmark=Benchmark(
        peers={"one-machine": Method(lambda name: one_machine)},
        usual_peers=lambda model: ["one-machine"],
        optima={"best.csv": "hours"},
        has_stops=True,
    ),
)


@pytest.fixture(autouse=True)
def _registered(monkeypatch, tmp_path):
    others = dict(problems.PROBLEMS)
    monkeypatch.setitem(problems.PROBLEMS, "jobs", SPEC)
    for name, spec in others.items():
        problems.PROBLEMS[name] = problems.PROBLEMS.pop(name, spec)
    monkeypatch.chdir(tmp_path)
    Path("day.jobs").write_text("3 3 2 2 2")


@pytest.fixture
def run(cli):
    return lambda command: cli(*command.split())


def test_it_is_read_from_its_files_by_its_options_and_from_objects():
    Path("day.txt").write_text("3 3\n2 2")
    assert learnopt.read("day.jobs", start="1").hours == [4, 4, 3, 3, 3]
    assert learnopt.read("day.txt", machines=3).machines == 3
    assert learnopt.solve(Backlog([1, 2, 3])).objective == 3
    with pytest.raises(learnopt.InputError, match="--capacity does not apply to schedules"):
        learnopt.read("day.jobs", capacity=3)
    with pytest.raises(learnopt.InputError, match="Cannot read a list"):
        learnopt.solve([1, 2, 3])


def test_it_is_solved_and_written(run):
    status, out, _ = run("solve day.jobs --machines 3 --output o/ --plot day.html")
    assert (status, out.splitlines()[1]) == (0, "  done in 5 hours")
    assert json.loads(Path("o/day.plan").read_text()) == [[0, 4], [1], [2, 3]]
    assert Path("day.html").read_text() == "<p>5"
    result = learnopt.solve(learnopt.read("day.jobs"), time_limit=2)
    assert (result.file, result.unit, result.limit, result.unserved) == ("day.jobs", "h", 2, [])
    assert result.table() == [{"jobs": [0, 2, 4]}, {"jobs": [1, 3]}]


def test_its_options_are_checked_and_in_the_help(run):
    assert "--machines must be a whole number" in run("solve day.jobs --machines 0")[2]
    assert "--gap does not apply" in run("solve day.jobs --gap 0")[2]
    text = " ".join(run("solve --help")[1].split())
    assert "Schedules: a set-up time for each job." in text
    assert "Tours: the first stop." in text


def test_a_partial_solution_has_its_own_exit_status(run):
    status, out, _ = run("solve day.jobs --longest 2 --json")
    assert (status, json.loads(out)["status"], json.loads(out)["unserved"]) == (
        3,
        "partial",
        [0, 1],
    )


def test_a_solution_is_checked_and_started_from(run):
    Path("mine.plan").write_text("[[0, 1], [2]]")
    status, out, _ = run("check day.jobs mine.plan --start 1 --json")
    violations = ["Job 3 is left out.", "Job 4 is left out."]
    assert (status, json.loads(out)) == (3, {"objective": 8, "violations": violations})
    assert run("solve day.jobs --initial mine.plan --output best.plan")[0] == 0
    assert run("check day.jobs best.plan")[:2] == (
        0,
        "best.plan: objective 6; it keeps every rule\n",
    )
    assert learnopt.check("day.jobs", learnopt.solve("day.jobs")) == (7, [])


def test_it_is_generated_and_benchmarked(run):
    assert run("generate jobs --size 4 --output made")[1].endswith("jobs-4-seed0-0000.jobs\n")
    assert learnopt.read("made").size == 4
    Path("best.csv").write_text("name,hours\nday,6\n")
    out = run("bench . --time-per-stop 2 --peer-time-factor 3 --json")[1]
    gaps = {row["solver"]: row["gap"] for row in map(json.loads, out.splitlines())}
    assert gaps == pytest.approx({"learnopt": 100 / 6, "one-machine": 100})
    assert LIMITS[-1] == 5 * 2 * 3


def test_the_plan_stays_with_the_result_and_out_of_json():
    solved = learnopt.solve(Jobs([1, 9], 2), longest=5)
    result = pickle.loads(pickle.dumps(solved))
    assert result.plan == [1]
    assert "plan" not in result.to_json()
    assert result == replace(result, plan=None)
