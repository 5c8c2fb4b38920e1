"""The SCIP parameters that a model may set.

Each says only how much effort goes where. None is a tolerance, a gap, a limit or a file's name, so
a model from a stranger can change how long a solve takes and nothing else.
"""

import re
from collections.abc import Mapping
from typing import Any

from learnopt.backends.scip.parameters import parse_settings
from learnopt.core.errors import InputError
from learnopt.core.model import Model

_TUNABLE = re.compile(
    r"""
      branching/(pscost|relpscost|inference)/priority
    | branching/relpscost/(minreliable|maxreliable|sbiterofs|sbiterquot|initcand|maxlookahead)
    | conflict/enable
    | constraints/\w+/(sepafreq|maxprerounds|presolpairwise)
    | constraints/(setppc/cliquelifting|logicor/implications)
    | heuristics/\w+/(freq|maxlpiterofs|maxlpiterquot)
    | heuristics/(alns|crossover|rens)/(minfixingrate|nodesofs|nodesquot|nwaitingnodes)
    | heuristics/(alns/trustregion/active|crossover/dontwaitatroot)
    | lp/(pricing|scaling|rowrepswitch)
    | misc/usesymmetry
    | nodeselection/(childsel|\w+/stdpriority|estimate/(maxplungequot|bestnodefreq))
    | nodeselection/bfs/maxplungedepth
    | presolving/(maxrounds|maxrestarts|\w+/maxrounds)
    | propagating/(maxrounds|\w+/(freq|maxprerounds))
    | separating/(maxrounds|maxroundsroot|maxcutsroot|maxstallroundsroot|maxbounddist)
    | separating/\w+/(freq|maxroundsroot|maxsepacutsroot)
    | separating/aggregation/(maxaggrsroot|maxtriesroot)
    | timing/statistictiming
    """,
    re.VERBOSE,
)


def is_tunable(name: str) -> bool:
    return _TUNABLE.fullmatch(name) is not None


def checked_settings(model: Model) -> dict[str, Any]:
    for name in model.settings:
        if not is_tunable(name):
            raise InputError(f"The model {model.name} sets {name!r}, which no model may set.")
    try:
        return parse_settings(model.settings)
    except InputError as error:
        cause = str(error).removeprefix("--set").lstrip(": ")
        raise InputError(f"The model {model.name} has a bad setting: {cause}") from None


def as_set_file(settings: Mapping[str, Any]) -> str:
    """The text that SCIP's `readParams` and `scip -s` read."""
    return "".join(
        f"{name} = {str(value).upper() if isinstance(value, bool) else value}\n"
        for name, value in sorted(settings.items())
    )
