"""Tables 2 to 5 of Bello et al. as lists of cells: what to run, and the figure they printed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnopt.core.errors import InputError, check_choice
from learnopt.decode.spec import POLICIES

_SAMPLES, _ACTIVE_SAMPLES = 1280, 12_800
_TOUR_OPTIMA = {20: 3.82, 50: 5.68, 100: 7.77}
_KNAPSACK_OPTIMA = {50: 20.07, 100: 40.50, 200: 57.45}


@dataclass(frozen=True)
class Cell:
    column: str
    policy: str
    """Empty for a method that uses none."""
    size: int
    paper: float | None
    count: int
    """The default number of instances."""
    options: Mapping[str, Any]

    @property
    def words(self) -> list[str]:
        """What --only may call it: `sampling, T = 1` is both sampling and sampling-t=1."""
        name = self.column.lower().replace(" = ", "=").replace(",", "").replace(" ", "-")
        return [word for word in (name, name.split("-")[0], self.policy, str(self.size)) if word]

    @property
    def can_use_a_gpu(self) -> bool:
        return self.policy == "pointer" and "samples" in self.options


@dataclass(frozen=True)
class PaperTable:
    title: str
    kind: str
    cells: Callable[[int | None], Iterator[Cell]]
    """From --samples."""
    optima: Mapping[int, float] | None
    """The paper's mean optimum by size. None if the table is of seconds."""
    differences: Sequence[str]

    def choose(self, samples: int | None, words: Sequence[str], device: str | None) -> list[Cell]:
        """The cells that have every word. Those that can use a GPU run on the device."""
        cells = list(self.cells(samples))
        for word in (each.strip().lower().replace(" ", "-") for each in words):
            check_choice("--only", word, sorted({each for cell in cells for each in cell.words}))
            cells = [cell for cell in cells if word in cell.words]
        if device and not any(cell.can_use_a_gpu for cell in cells):
            raise InputError("--device applies only where a pointer network draws samples.")
        return [
            replace(cell, options={**cell.options, "device": device})
            if device and cell.can_use_a_gpu
            else cell
            for cell in cells
        ]


def _row(
    column: str, paper: Mapping[int, float | None], count: int, policy: str = "", /, **options: Any
) -> Iterator[Cell]:
    """A column's cell at each size. `{size}` in a model's name is filled in."""
    for size, figure in paper.items():
        model = {"model": options["model"].format(size=size)} if "model" in options else {}
        yield Cell(column, policy, size, figure, count, options | model)


def _tour_model(policy: str) -> str:
    return "local-tsp" if policy == "local" else "pointer-tsp{size}"


def _tour_lengths(samples: int | None) -> Iterator[Cell]:
    def paper(*figures: float | None) -> dict[int, float | None]:
        return dict(zip(_TOUR_OPTIMA, figures, strict=True))

    active = {"method": "active-search", "samples": samples or _ACTIVE_SAMPLES}
    for policy in POLICIES:
        local = policy == "local"
        model = _tour_model(policy)
        greedy = {"method": "greedy", "model": model}
        for size, figure in paper(3.88, 6.09, 10.81).items():
            imitator = "local-tsp-imitation" if local else f"pointer-tsp{min(size, 50)}-supervised"
            yield Cell("supervised", policy, size, figure, 1000, greedy | {"model": imitator})
        yield from _row("greedy", paper(3.89, 5.95, 8.30), 1000, policy, **greedy)
        yield from _row("greedy@16", paper(None, 5.80, 7.97), 1000, policy, starts=16, **greedy)
        sampling = {"method": "sample", "samples": samples or _SAMPLES, "model": model}
        yield from _row("sampling", paper(3.82, 5.70, 7.88), 100, policy, **sampling)
        count = 20 if local else 4
        yield from _row(
            "Active Search", paper(3.82, 5.70, 7.83), count, policy, model=model, **active
        )
        fresh = {**active, "model": "none", "policy": policy}
        yield from _row("untrained Active Search", paper(3.96, 5.87, 8.19), 4, policy, **fresh)
    yield from _row("Christofides", paper(4.30, 6.62, 9.18), 1000, method="christofides")
    yield from _row("OR-Tools", paper(3.85, 5.80, 7.99), 1000, method="ortools")
    yield from _row("optimal", _TOUR_OPTIMA, 1000, method="exact")


def _running_times(_: int | None) -> Iterator[Cell]:
    for policy in POLICIES:
        greedy = {"method": "greedy", "model": _tour_model(policy)}
        yield from _row("greedy", {50: 0.003, 100: 0.01}, 1000, policy, **greedy)
        yield from _row("greedy@16", {50: 0.04, 100: 0.15}, 1000, policy, starts=16, **greedy)
    yield from _row("OR-Tools", {50: 0.02, 100: 0.10}, 1000, method="ortools")
    yield from _row("optimal", {50: 0.05, 100: 0.22}, 1000, method="exact")
    yield from _row("LKH", {50: 0.14, 100: 0.88}, 1000, method="lkh")


_BUDGETS = (128, 1280, 12_800, 128_000, 1_280_000)
_BY_BUDGET: dict[str, tuple[dict[str, Any], dict[int, tuple[float, ...]]]] = {
    "sampling, T = 1": (
        {"method": "sample", "temperature": 1.0},
        {50: (5.80, 5.77, 5.75, 5.73, 5.72), 100: (8.05, 8.00, 7.95, 7.92, 7.89)},
    ),
    "sampling, T = T*": (
        {"method": "sample"},
        {50: (5.80, 5.75, 5.73, 5.71, 5.70), 100: (8.09, 8.00, 7.95, 7.91, 7.88)},
    ),
    "Active Search": (
        {"method": "active-search"},
        {50: (5.80, 5.76, 5.74, 5.72, 5.70), 100: (8.04, 7.98, 7.92, 7.87, 7.83)},
    ),
}


def _search_budget(most: int | None) -> Iterator[Cell]:
    most = most or _ACTIVE_SAMPLES
    for policy in POLICIES:
        for column, (options, figures) in _BY_BUDGET.items():
            for samples in sorted({most, *(budget for budget in _BUDGETS if budget < most)}):
                paper = {
                    size: dict(zip(_BUDGETS, row, strict=True)).get(samples)
                    for size, row in figures.items()
                }
                model = _tour_model(policy)
                yield from _row(column, paper, 30, policy, model=model, samples=samples, **options)


def _knapsack(samples: int | None) -> Iterator[Cell]:
    def paper(*figures: float) -> dict[int, float]:
        return dict(zip(_KNAPSACK_OPTIMA, figures, strict=True))

    active = {"method": "active-search", "samples": samples or _SAMPLES}
    for policy in POLICIES:
        model = f"{policy}-knapsack"
        yield from _row(
            "greedy", paper(19.86, 40.27, 57.10), 1000, policy, method="greedy", model=model
        )
        yield from _row(
            "Active Search", paper(20.07, 40.50, 57.45), 10, policy, model=model, **active
        )
    random = {"method": "random", "samples": samples or _SAMPLES}
    yield from _row("random search", paper(17.91, 33.23, 35.95), 1000, "", **random)
    yield from _row("ratio rule", paper(19.24, 38.53, 55.42), 1000, method="ratio")
    yield from _row("optimal", _KNAPSACK_OPTIMA, 1000, method="exact")


_STARTS = "greedy@16 is one model from 16 starts; the paper trained 16 models."
_EXACT = "The method exact stands in for Concorde."
TABLES = {
    "tour-lengths": PaperTable(
        "Table 2: mean tour length",
        "tsp",
        _tour_lengths,
        _TOUR_OPTIMA,
        (
            _STARTS,
            "The paper drew 1,280,000 tours for sampling and Active Search, more if untrained.",
            "At 100 cities, the supervised pointer network is the one that was trained on 50.",
            "The untrained local policy sees geometric scores in place of the guide's.",
            _EXACT,
        ),
    ),
    "running-times": PaperTable(
        "Table 3: mean seconds an instance",
        "tsp",
        _running_times,
        None,
        (_STARTS, _EXACT, "Ours are on one CPU core, one instance at a time. LKH makes one run."),
    ),
    "search-budget": PaperTable(
        "Table 4: mean tour length by the number of tours drawn",
        "tsp",
        _search_budget,
        _TOUR_OPTIMA,
        ("T* is the default temperature, which was tuned for these models.",),
    ),
    "knapsack": PaperTable(
        "Table 5: mean knapsack value",
        "knapsack",
        _knapsack,
        _KNAPSACK_OPTIMA,
        (
            "The paper's Active Search took 5,000 steps of 128 solutions.",
            "The ratio rule skips an item that does not fit, and so beats the paper's Greedy.",
            "One pointer network serves all three sizes.",
        ),
    ),
}
