"""Adding a model's settings and decisions to a PySCIPOpt model."""

import logging
from collections.abc import Container, Iterable
from typing import Any

from learnopt.backends.scip.arrays import linear_part
from learnopt.backends.scip.parameters import defaults
from learnopt.backends.scip.plugins import Guard, has_plugins, is_open, unguarded
from learnopt.core.clock import clock
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.io.text import printable
from learnopt.problems.milp.learned.profile import UNLIKE, is_like
from learnopt.problems.milp.learned.tunable import checked_settings


def attach(model: Model, scip: Any, keep: Iterable[str] = ()) -> None:
    """A parameter that is not at SCIP's default is the user's, and is left alone.

    SCIP does not record that one was set to its default, so `keep` names any others to leave.
    """
    if model.problem != "milp":
        raise InputError(f"The model {model.name} is for {model.problem}, not milp.")
    if not hasattr(scip, "getParams"):
        raise InputError(f"attach takes a pyscipopt.Model, not a {type(scip).__name__}.")
    if not is_open(scip):
        raise InputError("Attach a model before optimize(), or after freeTransform().")
    if has_plugins(scip):
        raise InputError("This SCIP model already has a learned model attached.")
    kept = {keep} if isinstance(keep, str) else set(keep)
    if unknown := kept - defaults().keys():
        raise InputError(f"attach: SCIP has no parameter {min(unknown)!r} to keep.")
    # A program that is yet to be built cannot be judged.
    is_built = "profile" in model.architecture and scip.getNConss(False)
    if is_built and not is_like(model, linear_part(scip)):
        message = f"{scip.getProbName()}: {UNLIKE.format(model.name)}"
        logging.getLogger("learnopt").warning(printable(message))
    else:
        install(model, scip, unguarded, kept)


def install(model: Model, scip: Any, guard: Guard, kept: Container[str] = ()) -> None:
    """Whatever the program is."""
    settings = {name: value for name, value in checked_settings(model).items() if name not in kept}
    # Settings alone need no kernels, which take a second to load.
    if model.architecture.get("decisions") != {}:
        with clock.paused():
            from learnopt.problems.milp.decisions.policy import policies_of
            from learnopt.problems.milp.decisions.warm_up import warm_up
        for policy in policies_of(model):
            warm_up(policy.scorer_config.graph_width > 0)
            policy.install(scip, guard)
    untouched = (name for name in settings if scip.getParam(name) == defaults()[name])
    scip.setParams({name: settings[name] for name in untouched})
