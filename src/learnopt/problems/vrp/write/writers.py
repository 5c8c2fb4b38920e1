"""A result as its summary, its files and its pictures."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnopt.core.result import Result
from learnopt.io.files import replacing
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import number
from learnopt.problems.vrp.read.formats import sol
from learnopt.problems.vrp.read.formats.vrplib_writer import instance_text
from learnopt.problems.vrp.result import plan_of, reasons_of
from learnopt.problems.vrp.write import plot, rows, write
from learnopt.problems.vrp.write.summary import changes_summary
from learnopt.problems.vrp.write.summary import summary as plan_summary
from learnopt.problems.vrp.write.totals import has_prices

if TYPE_CHECKING:
    from matplotlib.figure import Figure

check_plot = plot.check_plot


def summary(instance: VRP, result: Result) -> list[str]:
    lines = plan_summary(instance, plan_of(instance, result), reasons_of(result))
    if (extra := result.extras.get("balance_cost")) is not None:
        lines.append(_balance_cost(instance, result.unbalanced_objective, extra))
    if (changes := result.extras.get("changes")) is not None:
        lines += changes_summary(changes)
    return [*lines, *instance.notes]


def _balance_cost(instance: VRP, base: float, extra: float) -> str:
    if extra <= 0:
        return "the balance cost nothing"
    share = f" ({extra / base:.1%})" if base else ""
    if instance.unit:
        return f"the balance cost {number(extra)} {instance.unit}{share}"
    what = "cost" if has_prices(instance) else "total travel"
    return f"the balance raised the {what} from {number(base)} to {number(base + extra)}{share}"


def result_rows(instance: VRP, result: Result) -> list[dict[str, Any]]:
    return rows.result_rows(instance, plan_of(instance, result), reasons_of(result))


def check_output(instance: VRP, path: Path) -> None:
    if path.suffix.lower() != ".sol":
        write.check_output(instance, path)


def write_result(instance: VRP, result: Result, path: Path) -> None:
    plan = plan_of(instance, result)
    if path.suffix.lower() == ".sol":
        routes = {route.vehicle: route.stops for route in plan.routes}
        _write_text(path, sol.plan_text(routes, plan.objective))
    else:
        write.write_plan(instance, plan, reasons_of(result), path)


def write_instance(instance: VRP, path: Path) -> None:
    _write_text(path, instance_text(instance))


def figure_of(instance: VRP, result: Result) -> "Figure":
    return plot.figure_of(instance, plan_of(instance, result))


def plot_result(instance: VRP, result: Result, path: Path) -> "Figure | None":
    return plot.plot_plan(instance, plan_of(instance, result), reasons_of(result), path)


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")
