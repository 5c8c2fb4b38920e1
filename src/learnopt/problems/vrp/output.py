"""A result as its summary, its files and its pictures."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnopt.core.result import Result
from learnopt.io.files import replacing
from learnopt.io.text import printable
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.read.formats.vrplib_writer import instance_text
from learnopt.problems.vrp.write import formats, plot, rows
from learnopt.problems.vrp.write.figures import plan_notes
from learnopt.problems.vrp.write.report import Report
from learnopt.problems.vrp.write.summary import balance_summary, changes_summary, idle_summary
from learnopt.problems.vrp.write.summary import summary as plan_summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

check_output = formats.check_output
check_plot = plot.check_plot


def summary(instance: VRP, result: Result) -> list[str]:
    report = _report(instance, result)
    lines = plan_summary(report)
    if (extra := result.extras.get("balance_cost")) is not None:
        lines.append(balance_summary(report, result.unbalanced_objective, extra))
        lines += idle_summary(report)
    if (changes := result.extras.get("changes")) is not None:
        lines += changes_summary(changes)
    return [*lines, *instance.notes, *map(printable, plan_notes(report))]


def result_rows(instance: VRP, result: Result) -> list[dict[str, Any]]:
    return rows.result_rows(_report(instance, result))


def write_result(instance: VRP, result: Result, path: Path) -> None:
    formats.write_plan(_report(instance, result), path)


def write_instance(instance: VRP, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(instance_text(instance), "utf-8")


def figure_of(instance: VRP, result: Result) -> "Figure":
    return plot.figure_of(_report(instance, result))


def plot_result(instance: VRP, result: Result, path: Path) -> "Figure | None":
    return plot.plot_plan(_report(instance, result), path)


def _report(instance: VRP, result: Result) -> Report:
    reasons = {each["stop"]: each["reason"] for each in result.unserved}
    instance = instance.with_vehicles(result.plan.broken_down)
    return Report(instance, result.plan, reasons, result.extras.get("notes", ()))
