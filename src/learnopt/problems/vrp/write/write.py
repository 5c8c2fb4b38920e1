"""Writing a plan in the format that a file's extension names."""

from collections.abc import Mapping
from pathlib import Path

from learnopt.core.errors import InputError, check_choice
from learnopt.io.files import replacing
from learnopt.io.tables.writer import TABLE_SUFFIXES, write_table
from learnopt.problems.vrp.check.violations import CheckedPlan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.write.maps import plan_geojson, plan_gpx
from learnopt.problems.vrp.write.rows import plan_table
from learnopt.problems.vrp.write.workbook import write_workbook

_MAPS = {".geojson": plan_geojson, ".gpx": plan_gpx}
PLAN_SUFFIXES = (*TABLE_SUFFIXES, *_MAPS)


def check_output(instance: VRP, path: Path) -> None:
    check_choice("--output extension", path.suffix.lower(), PLAN_SUFFIXES)
    if path.suffix.lower() in _MAPS and instance.locations.latlon is None:
        raise InputError(
            f"{path}: this format needs latitude and longitude, and {instance.name} has none. "
            "Write .csv or .xlsx."
        )


def write_plan(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str], path: Path) -> None:
    check_output(instance, path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook(instance, plan, reasons, path)
    elif suffix in _MAPS:
        with replacing(path) as scratch:
            scratch.write_text(_MAPS[suffix](instance, plan, reasons), "utf-8", errors="replace")
    else:
        header, columns, _ = plan_table(instance, plan, reasons)
        write_table(path, header, columns, like=instance.locations.source)
