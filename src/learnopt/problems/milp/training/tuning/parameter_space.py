"""The settings that tuning chooses among. Each parameter's first level is the solver's default."""

import re
from collections.abc import Mapping
from typing import Any

from learnopt.backends.highs.parameters import NO_HEURISTICS, SAFE
from learnopt.backends.scip.parameters import defaults, parse_settings
from learnopt.core.model import Model
from learnopt.problems.milp.learned.settings import with_settings
from learnopt.problems.milp.solve.checked import BACKENDS

Configuration = Mapping[str, str]
"""A level for each parameter."""
_Space = dict[str, dict[str, dict[str, Any]]]


def _off(group: str, names: str) -> dict[str, int]:
    return {f"{group}/({names})/freq": -1}


def _preferred(selector: str) -> dict[str, int]:
    return {f"nodeselection/{selector}/stdpriority": 300_000}


_DIVING = r"\w*diving|feaspump"
_NEIGHBOURHOODS = "alns|crossover|gins|rens|rins|scheduler|undercover"
_ROUNDING = "rounding|shifting|intshifting|randrounding|zirounding"
_ROOT_ONLY = {"separating/maxrounds": 0}
_COMPLETES_A_START = "heuristics/completesol/"
"""An emphasis switches it off, and SCIP would then drop a start that the user gives."""

# Each level maps patterns of SCIP's parameter names to values. Later ones write over earlier ones.
_SCIP: _Space = {
    "cuts": {
        "default": {},
        "off": {"separating/emphasis": "off"},
        "fast": {"separating/emphasis": "fast"},
        "root": _ROOT_ONLY,
        "brief": {"separating/emphasis": "fast", "separating/maxroundsroot": 5, **_ROOT_ONLY},
    },
    "gomory cuts": {"on": {}, "off": _off("separating", "gomory|gomorymi|strongcg")},
    "aggregation cuts": {"on": {}, "off": _off("separating", "aggregation|mcf")},
    "zero-half cuts": {"on": {}, "off": _off("separating", "zerohalf")},
    "clique cuts": {"on": {}, "off": _off("separating", "clique")},
    "heuristics": {
        "default": {},
        "fast": {"heuristics/emphasis": "fast"},
        "aggressive": {"heuristics/emphasis": "aggressive"},
        "off": {"heuristics/emphasis": "off"},
    },
    "diving": {
        "on": {},
        "off": _off("heuristics", _DIVING),
        "root": {**_off("heuristics", _DIVING), "heuristics/farkasdiving/freq": 0},
    },
    "neighbourhoods": {"on": {}, "off": _off("heuristics", _NEIGHBOURHOODS)},
    "rounding": {
        "on": {},
        "off": _off("heuristics", _ROUNDING),
        "rare": {f"heuristics/({_ROUNDING})/freq": 10},
    },
    "presolving": {
        "default": {},
        "fast": {"presolving/emphasis": "fast"},
        "off": {"presolving/emphasis": "off"},
    },
    "symmetry": {"on": {}, "off": {"misc/usesymmetry": 0}},
    "restarts": {"on": {}, "off": {"presolving/maxrestarts": 0}},
    "conflicts": {"on": {}, "off": {"conflict/enable": False}},
    "propagation": {
        "full": {},
        "light": _off("propagating", "pseudoobj|vbounds|genvbounds|obbt"),
        "root": {"propagating/maxrounds": 0},
    },
    "branching": {
        "reliability": {},
        "pseudocost": {"branching/pscost/priority": 20_000},
        "brief": {
            "branching/relpscost/(minreliable|maxreliable)": 1,
            "branching/relpscost/initcand": 10,
            "branching/relpscost/maxlookahead": 3,
            "branching/relpscost/sbiterofs": 1000,
            "branching/relpscost/sbiterquot": 0.1,
        },
    },
    "nodes": {
        "estimate": {},
        "plunging": {"nodeselection/estimate/maxplungequot": 0.8},
        "depth": _preferred("restartdfs"),
        "bound": _preferred("bfs"),
        "strictly by bound": {**_preferred("bfs"), "nodeselection/bfs/maxplungedepth": 0},
    },
    "child": {
        "hybrid": {},
        "up": {"nodeselection/childsel": "u"},
        "down": {"nodeselection/childsel": "d"},
    },
    "pricing": {"default": {}, "devex": {"lp/pricing": "d"}, "quick": {"lp/pricing": "q"}},
    "scaling": {"on": {}, "off": {"lp/scaling": 0}},
    "basis": {"default": {}, "columns": {"lp/rowrepswitch": -1}},
    "statistics": {"timed": {}, "untimed": {"timing/statistictiming": False}},
}
_HIGHS: _Space = {
    "HiGHS heuristics": {
        "default": {},
        "light": {f"mip_heuristic_run_{n}": False for n in ("rins", "root_reduced_cost")},
        "off": dict(NO_HEURISTICS),
    },
    "HiGHS analytic centre": {"on": {}, "off": {"mip_find_analytic_centre": False}},
    "HiGHS presolving": {
        "default": {},
        "light": {"presolve_mode": 2},
        "off": {"presolve": "off"},
        "root": {"mip_root_presolve_only": True},
    },
    "HiGHS restarts": {"on": {}, "off": {"mip_allow_restart": False}},
    "HiGHS symmetry": {"on": {}, "off": {"mip_detect_symmetry": False}},
    "HiGHS branching": {
        "reliability": {},
        "pseudocost": {"mip_pscost_minreliable": 0},
        "brief": {"mip_pscost_minreliable": 2},
    },
    "HiGHS separation": {"default": {}, "root": {"mip_allow_cut_separation_at_nodes": False}},
    "HiGHS cut pool": {
        "default": {},
        "small": {"mip_pool_soft_limit": 100},
        "tiny": {"mip_pool_soft_limit": 10},
        "young": {"mip_pool_age_limit": 5},
    },
    "HiGHS row age": {
        "default": {},
        "short": {"mip_lp_age_limit": 3},
        "long": {"mip_lp_age_limit": 30},
    },
}
SPACES = {"scip": _SCIP, "highs": _HIGHS}
PARAMETER_SPACE: _Space = {"back end": {name: {} for name in SPACES}, **_SCIP, **_HIGHS}
_HEURISTICS = ("heuristics", "diving", "neighbourhoods", "rounding", "HiGHS heuristics")

DEFAULT: Configuration = {name: next(iter(levels)) for name, levels in PARAMETER_SPACE.items()}

_LEAN = {"cuts": "off", "heuristics": "fast", "restarts": "off", "statistics": "untimed"}
_BARE = {
    **_LEAN,
    "branching": "pseudocost",
    "diving": "root",
    "rounding": "rare",
    "presolving": "fast",
    "symmetry": "off",
    "conflicts": "off",
    "propagation": "light",
}
_HIGHS_BRIEF = {
    "back end": "highs",
    "HiGHS analytic centre": "off",
    "HiGHS restarts": "off",
    "HiGHS symmetry": "off",
    "HiGHS branching": "pseudocost",
}
INITIAL_DESIGN: list[Configuration] = [
    {**DEFAULT, **changes}
    for changes in (
        _BARE,
        {**_LEAN, "cuts": "brief", "branching": "brief"},
        {**_BARE, "cuts": "brief", "aggregation cuts": "off"},
        {**_LEAN, "branching": "pseudocost"},
        {"branching": "brief", "statistics": "untimed"},
        {**_BARE, "restarts": "on", "presolving": "default"},
        {**_BARE, "cuts": "fast"},
        {"cuts": "off", "branching": "pseudocost"},
        {"heuristics": "fast", "cuts": "root"},
        {"heuristics": "aggressive", "cuts": "brief"},
        _HIGHS_BRIEF,
        {**_HIGHS_BRIEF, "HiGHS heuristics": "off"},
        {**_HIGHS_BRIEF, "HiGHS heuristics": "light", "HiGHS restarts": "on"},
    )
]
"""The first trials: far apart, and each good for some kind of program."""

_PROVING = {"heuristics": "off", "restarts": "off", "symmetry": "off", "statistics": "untimed"}
_HIGHS_PROVING = {**_HIGHS_BRIEF, "HiGHS heuristics": "off"}
_HIGHS_LIGHT = {**_HIGHS_PROVING, "HiGHS presolving": "light"}
_FEW_CUTS = {"HiGHS restarts": "on", "HiGHS separation": "root", "HiGHS cut pool": "small"}
_FEWEST_CUTS = {**_FEW_CUTS, "HiGHS cut pool": "tiny", "HiGHS row age": "short"}
_FEW_ROUNDS = {**_BARE, "cuts": "brief"}
QUICK: dict[str, Configuration] = {
    "highs": {
        **DEFAULT,
        "back end": "highs",
        "HiGHS analytic centre": "off",
        "HiGHS presolving": "light",
    },
    "scip": {**DEFAULT, **_FEW_ROUNDS, "branching": "brief"},
}
"""For each back end, settings that suit a poor start too. The quicker solves the past days."""
DESIGN_FOR_A_START: list[Configuration] = [
    {**DEFAULT, **changes}
    for changes in (
        {**_HIGHS_LIGHT, **_FEWEST_CUTS, "HiGHS branching": "brief"},
        {**_HIGHS_LIGHT, "HiGHS restarts": "on"},
        {**_HIGHS_PROVING, **_FEWEST_CUTS, "HiGHS branching": "brief"},
        _HIGHS_LIGHT,
        {**_FEW_ROUNDS, **_PROVING},
        {**_PROVING, "presolving": "fast", "cuts": "root", "branching": "pseudocost"},
        {**_HIGHS_PROVING, **_FEW_CUTS},
        _HIGHS_PROVING,
        {**_HIGHS_PROVING, "HiGHS presolving": "off"},
        {**_PROVING, "presolving": "off", "branching": "brief"},
        {**_BARE, **_PROVING},
        {**_HIGHS_PROVING, "HiGHS restarts": "on"},
        {**_HIGHS_PROVING, "HiGHS separation": "root", "HiGHS branching": "brief"},
        {**_PROVING, "restarts": "on"},
        _HIGHS_BRIEF,
    )
]
"""The first trials for solves that have a good start, and need little but a proof."""

_MANY_NODES = {**_BARE, **_PROVING, "presolving": "off", "propagation": "root"}
_BOUNDING = {**_MANY_NODES, "nodes": "strictly by bound", "branching": "brief"}
DESIGN_FOR_A_BOUND: list[Configuration] = [
    {**DEFAULT, **changes}
    for changes in (
        _BOUNDING,
        {**_MANY_NODES, "nodes": "bound"},
        {**_BOUNDING, "cuts": "root", "presolving": "fast", "propagation": "light"},
        {**_HIGHS_LIGHT, **_FEW_CUTS},
        {**_BOUNDING, "branching": "reliability"},
    )
]
"""These go first for solves that have a start and will not finish, so must move the bound."""


def default_of(backend: str) -> Configuration:
    return {**DEFAULT, "back end": backend}


def without_start(configuration: Configuration) -> Configuration:
    """With the heuristics that a start made needless."""
    return {**configuration, **{name: DEFAULT[name] for name in _HEURISTICS}}


def with_start(configuration: Configuration) -> Configuration:
    return tidied({**configuration, "heuristics": "off", "HiGHS heuristics": "off"})


def tidied(configuration: Configuration) -> Configuration:
    """Parameters that do nothing beside the others go back to their defaults."""
    idle = [name for name in DEFAULT if name.endswith(" cuts") and configuration["cuts"] == "off"]
    idle += ["neighbourhoods"] * (configuration["heuristics"] == "fast")
    idle += ["diving", "neighbourhoods", "rounding"] * (configuration["heuristics"] == "off")
    idle += [
        name for b, space in SPACES.items() if b != configuration["back end"] for name in space
    ]
    idle += ["symmetry", "restarts"] * (configuration["presolving"] == "off")
    return {name: DEFAULT[name] if name in idle else configuration[name] for name in DEFAULT}


def settings_for(configuration: Configuration) -> dict[str, Any]:
    """The plain parameters of its back end that differ from their defaults."""
    wanted: dict[str, Any] = {}
    for parameter, choices in SPACES[configuration["back end"]].items():
        for pattern, value in choices[configuration[parameter]].items():
            names = (
                filter(re.compile(pattern).fullmatch, defaults()) if "(" in pattern else [pattern]
            )
            for name in names:
                wanted.pop(name, None)
                wanted[name] = value
    if configuration["back end"] == "highs":
        return {name: value for name, value in wanted.items() if value != SAFE[name][0]}
    return {
        name: value
        for name, value in parse_settings(wanted).items()
        if value != defaults()[name] and not name.startswith(_COMPLETES_A_START)
    }


def described(configuration: Configuration) -> str:
    backend = configuration["back end"]
    changed = [
        f"{name.removeprefix('HiGHS ')} {configuration[name]}"
        for name in SPACES[backend]
        if configuration[name] != DEFAULT[name]
    ]
    return f"{BACKENDS[backend]} with {', '.join(changed) or 'its defaults'}"


def configured(model: Model, configuration: Configuration) -> Model:
    return with_settings(model, configuration["back end"], settings_for(configuration))
