"""A plan as CVRPLIB writes it: `Route #k:` is vehicle k, and stops count from 0 in the instance."""

from learnopt.io.text import rounded
from learnopt.problems.vrp.write.report import Report


def plan_sol(report: Report) -> str:
    """A depot among the stops is a reload. Readers take the lines after the routes as notes."""
    calls = report.plan.calls
    lines = []
    # An unused vehicle before a used one keeps an empty line, since other readers count lines.
    for vehicle in range(max(calls, default=0) + 1):
        lines.append(" ".join([f"Route #{vehicle + 1}:", *map(str, calls.get(vehicle, ()))]))
    lines.append(f"Cost {rounded(report.plan.objective)}")
    lines += [f"Late {stop.stop}: {rounded(stop.late)}" for _, stop in report.late]
    return "\n".join([*lines, ""])
