"""HiGHS's options: the checked values of `--set`, and those that a model may set."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import Any

from highspy import Highs, HighsStatus

from learnopt.backends.settings import SCIP_NAMES, Given, pairs, typed, unknown
from learnopt.core.errors import InputError

SAFE: Mapping[str, tuple[Any, ...]] = MappingProxyType(
    {
        "presolve": ("choose", "off"),
        "presolve_mode": (0, 2),
        "mip_find_analytic_centre": (True, False),
        "mip_allow_restart": (True, False),
        "mip_detect_symmetry": (True, False),
        "mip_allow_cut_separation_at_nodes": (True, False),
        "mip_heuristic_effort": (0.05, 0.0, 0.3),
        "mip_heuristic_run_feasibility_jump": (True, False),
        "mip_heuristic_run_rins": (True, False),
        "mip_heuristic_run_rens": (True, False),
        "mip_heuristic_run_root_reduced_cost": (True, False),
        "mip_heuristic_run_zi_round": (False, True),
        "mip_heuristic_run_shifting": (False, True),
        "mip_pscost_minreliable": (8, 0, 2),
        "mip_lp_age_limit": (10, 3, 30),
        "mip_root_presolve_only": (False, True),
        "mip_lifting_for_probing": (-1, 1),
        "mip_pool_age_limit": (30, 5),
        "mip_pool_soft_limit": (10_000, 10, 100, 1_000),
    }
)
"""Options that say only where effort goes, with values worth trying. The first is the default."""

NO_HEURISTICS = MappingProxyType(
    {"mip_heuristic_effort": 0.0, "mip_find_analytic_centre": False}
    | {name: False for name in SAFE if "_heuristic_run_" in name}
)
"""For a solve that has a good start. The analytic centre is there to be rounded."""

_REFUSED = {
    "solve_relaxation": "its answer would not be a solution",
    "log_to_console": "standard output is for results. Use output_flag=true",
}


def silent_highs() -> Highs:
    highs = Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    return highs


def parse_settings(given: Given) -> dict[str, Any]:
    """Options with values that HiGHS accepts. Of two that set the same, the later wins."""
    settings = {}
    highs = silent_highs()
    for name, value in pairs(given):
        own = SCIP_NAMES.get(name, name)
        if own in _REFUSED:
            raise InputError(f"--set {name} does not apply: {_REFUSED[own]}.")
        if own not in _names():
            raise unknown("HiGHS", name, _names(), "mip_max_nodes")
        settings[own] = typed(name, value, type(highs.getOptionValue(own)[1]))
        # Trying these would open a file, or turn the log on.
        untried = own.endswith("_file") or own == "output_flag"
        if not untried and not _accepts(highs, own, settings[own]):
            raise InputError(f"--set {name}={value}: HiGHS does not take this value.")
    return settings


def _accepts(highs: Highs, name: str, value: Any) -> bool:
    too_large = type(value) is int and abs(value) >= 2**31
    return not too_large and highs.setOptionValue(name, value) == HighsStatus.kOk


@cache
def _names() -> frozenset[str]:
    """Neither list has them all."""
    highs = silent_highs()
    with TemporaryDirectory(prefix="learnopt-") as folder:
        path = Path(folder, "options.txt")
        highs.writeOptions(str(path))
        written = [line.split(" =")[0] for line in path.read_text().splitlines()]
    names = [*written, *dir(highs.getOptions())]
    return frozenset(name for name in names if highs.getOptionType(name)[0] == HighsStatus.kOk)
