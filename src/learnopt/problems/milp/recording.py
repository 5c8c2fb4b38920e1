"""Keeping the instances that a script solves, and their solutions, for `train`."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from learnopt.core.errors import InputError
from learnopt.core.result import Answer
from learnopt.io.text import printable
from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.output import write_instance, write_sol


def record(folder: Path, instance: MILP, answer: Answer, is_predicted: bool) -> None:
    """Write NAME-DATE-DIGEST.mps and .sol. A failure costs only this record.

    The digest is of the program, so no other is ever replaced, even by scripts that run at once.
    """
    name = re.sub(r"[^\w-]+", "_", instance.name)[:40].strip("_") or "program"
    path = folder / f"{name}-{date.today()}-{instance.digest[:12]}.mps"
    is_new = False
    try:
        is_new = not path.exists()
        if is_new:
            write_instance(instance, path)
        # A predicted solution would teach the next model this one's mistakes.
        if answer.solution is not None and not is_predicted:
            _keep_the_better(instance, answer.solution.by_name, path.with_suffix(".sol"))
    except (InputError, OSError) as error:
        if is_new:
            with suppress(OSError):
                path.unlink()
        logging.getLogger("learnopt").warning(printable(f"This solve was not recorded. {error}"))


def _keep_the_better(instance: MILP, solution: Mapping[str, float], path: Path) -> None:
    """Of this solution, and the record of an earlier solve of the same program."""
    program = instance.linear_part
    objective = instance.objective(instance.values_of(solution))
    with suppress(FileNotFoundError, ValueError), path.open(encoding="utf-8") as file:
        earlier = float(file.readline().rpartition(" ")[2])
        if program.sign * earlier <= program.sign * objective:
            return
    write_beside_mps(instance, solution, path)


def write_beside_mps(instance: MILP, solution: Mapping[str, float], path: Path) -> None:
    """A solution under the names that the program's MPS file has."""
    names = instance.linear_part.names
    in_file = dict(zip(names, writable(names), strict=True))
    objective = instance.objective(instance.values_of(solution))
    write_sol(path, objective, {in_file[name]: value for name, value in solution.items()})
