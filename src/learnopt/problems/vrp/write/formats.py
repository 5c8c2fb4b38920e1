"""Writing a plan in the format that a file's extension names."""

from pathlib import Path

from learnopt.core.errors import InputError, check_choice
from learnopt.io.files import replacing
from learnopt.io.tables.writer import TABLE_SUFFIXES, write_table
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.write.maps import plan_geojson, plan_gpx
from learnopt.problems.vrp.write.report import Report
from learnopt.problems.vrp.write.rows import plan_table
from learnopt.problems.vrp.write.sol import plan_sol
from learnopt.problems.vrp.write.workbook import write_workbook

_MAPS = {".geojson": plan_geojson, ".gpx": plan_gpx}
_TEXTS = {**_MAPS, ".sol": plan_sol}
PLAN_SUFFIXES = (*TABLE_SUFFIXES, *_TEXTS)


def check_output(instance: VRP, path: Path) -> None:
    check_choice("--output extension", path.suffix.lower(), PLAN_SUFFIXES)
    if path.suffix.lower() in _MAPS and instance.locations.latlon is None:
        raise InputError(
            f"{path}: this format needs latitude and longitude, and {instance.name} has none. "
            "Write .csv or .xlsx."
        )


def write_plan(report: Report, path: Path) -> None:
    check_output(report.instance, path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook(report, path)
    elif suffix in _TEXTS:
        with replacing(path) as scratch:
            scratch.write_text(_TEXTS[suffix](report), "utf-8", errors="replace")
    else:
        table = plan_table(report)
        write_table(path, table.header, table.columns, like=report.instance.locations.source)
