"""The evidence for a trained model: what became of its parts, and its costs on test instances."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from learnopt.evaluation.statistics import Speedup, speedup

_TIE = 1.05
_INTEGRAL_SHIFT = 1e-3


class Costs(NamedTuple):
    """What one instance cost each solver, the baseline first. Less is better."""

    values: Sequence[float]
    """For a solver that is unfinished, only a stand-in: it may be averaged, and is never shown."""
    failed: Sequence[int] = ()
    """The solvers that were far worse on it than the baseline."""
    unfinished: Sequence[int] = ()
    """The solvers that were cut off."""
    integrals: Sequence[float] = ()
    """Primal-dual integrals, where solvers have them."""
    doubtful: bool = False
    """A solver looks far worse, and it takes another paired run to tell that from chance."""

    @property
    def measured(self) -> list[float | None]:
        return [None if n in self.unfinished else cost for n, cost in enumerate(self.values)]

    @property
    def gain(self) -> float | None:
        """Of the last solver over the baseline, if both finished."""
        first, last = self.measured[0], self.measured[-1]
        return None if first is None or last is None else (first + 1e-9) / (last + 1e-9)

    @property
    def counts(self) -> bool:
        """If both were cut off, their costs say nothing."""
        return self.measured[0] is not None or self.measured[-1] is not None


@dataclass(frozen=True)
class EvaluationReport:
    baseline: str
    """What the model is compared with, such as `default SCIP`."""
    measure: str
    """What a cost is, such as `seconds`. Less is better."""
    shift: float
    parts: Mapping[str, str] = field(default_factory=dict)
    """What became of each part that might have been learned, in words."""
    kept: Sequence[str] = ()
    costs: Sequence[tuple[str, Costs]] = ()
    """Each test instance's name, with the baseline's cost and the cost after each kept part."""
    notes: Sequence[str] = ()
    curves: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)
    figures: Mapping[str, Any] = field(default_factory=dict)
    """More keys for the results, as JSON can hold them."""
    findings: Sequence[str] = ()
    """Sentences on the tested model. Unlike the notes, they go if it is dropped."""

    @property
    def solvers(self) -> list[str]:
        return [self.baseline, *(f"+ {part}" for part in self.kept)]

    @property
    def by_integral(self) -> bool:
        """Whether every instance was too hard, so that only the integrals can be compared."""
        return bool(self.costs) and not any(row.counts for _, row in self.costs)

    def columns(self) -> list[list[float]]:
        """Each solver's costs on the instances that the speed-up is taken over."""
        rows = [row.values for _, row in self.costs if row.counts]
        rows = rows or [row.integrals for _, row in self.costs]
        return [list(column) for column in zip(*rows, strict=True)]

    def unfinished(self) -> dict[str, list[str]]:
        """For each instance with a solve that was cut off, the solvers."""
        cut_off = ((name, row.unfinished) for name, row in self.costs if row.unfinished)
        return {name: [self.solvers[n] for n in solvers] for name, solvers in cut_off}

    def speedup(self) -> Speedup:
        """Of the last solver over the baseline."""
        first, *_, last = self.columns()
        return self._between(first, last)

    def results(self) -> dict[str, Any]:
        """For the model file, which gets shared, so it names no instance."""
        columns = self.columns()
        whole: dict[str, float | None] = dict.fromkeys(("speedup", "low", "high"), 1.0)
        if self.kept:
            whole = self._speedup(columns[0], columns[-1]) if columns else dict.fromkeys(whole)
        ratios = [row.gain for _, row in self.costs if row.gain is not None]
        rows = (row for _, row in self.costs if row.counts)
        worst = min(
            ((row.values[0] + 1e-9) / (row.values[-1] + 1e-9) for row in rows), default=None
        )
        steps = zip(self.kept, pairwise(columns), strict=False)
        return {
            **whole,
            "kept": list(self.kept),
            "baseline": self.baseline,
            "measure": "the primal-dual integral" if self.by_integral else self.measure,
            "instances": len(columns[0]) if columns else 0,
            "tested": len(self.costs),
            "unfinished": len(self.costs) - len(ratios),
            "wins": sum(ratio > _TIE for ratio in ratios),
            "losses": sum(ratio < 1 / _TIE for ratio in ratios),
            "worst": worst,
            "added": {part: self._speedup(*pair) for part, pair in steps},
            "parts": dict(self.parts),
            "notes": [*self.findings, *self.notes],
            **self.figures,
        }

    def _speedup(self, before: list[float], after: list[float]) -> dict[str, float | None]:
        return as_figures(self._between(before, after))

    def _between(self, before: list[float], after: list[float]) -> Speedup:
        return speedup(before, after, _INTEGRAL_SHIFT if self.by_integral else self.shift)


def as_figures(found: Speedup) -> dict[str, float | None]:
    """As strict JSON can hold them."""
    figures = zip(("speedup", "low", "high"), found, strict=True)
    return {name: value if math.isfinite(value) else None for name, value in figures}


def headline(results: Mapping[str, Any]) -> str:
    baseline, count = results["baseline"], results["instances"]
    if not results["kept"]:
        return f"No gain: nothing beat {baseline} by more than the noise, so that is the model."
    if not count:
        return f"It beat {baseline} in validation, but no time was left to test it."
    cut_off, worst = results["unfinished"], results.get("worst")
    tested = results.get("tested", count)
    among = f"{count} test instances"
    if tested > count:
        among = f"the {count} of {tested} test instances that either finished"
    return (
        f"Against {baseline}, in {results['measure']}: {_speedup_in(results)} on {among}."
        + (
            f" It won {results['wins']} and lost {results['losses']}."
            if worst or not cut_off
            else ""
        )
        + (f" On its worst instance: {worst:.2f}x." if worst else "")
        + (f" Unfinished, and named in the report: {cut_off}." if cut_off else "")
    )


def part_lines(results: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for part, outcome in results["parts"].items():
        added = results["added"].get(part)
        yield part, f"adds {_speedup_in(added)} in the test; {outcome}" if added else outcome


def _speedup_in(results: Mapping[str, Any]) -> Speedup:
    return Speedup(results["speedup"], results["low"], results["high"] or math.inf)
