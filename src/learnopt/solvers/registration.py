"""Making `SolverFactory("learnopt")` work, whether Pyomo is imported before learnopt or after.

Pyomo looks for no plugins of other packages, except in its own command. And importing it takes
longer than most solves, so this waits until someone else does.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

NAME = "learnopt"
DESCRIPTION = "SCIP and HiGHS, with settings and decisions learned from your own instances"
_FACTORY_MODULE = "pyomo.opt.base.solvers"


def register_with_pyomo() -> None:
    if _FACTORY_MODULE in sys.modules:
        _register(sys.modules[_FACTORY_MODULE])
    else:
        sys.meta_path.insert(0, _AfterImport())


def _register(module: ModuleType) -> None:
    module.SolverFactory.register(NAME, DESCRIPTION)(_make_solver)


def _make_solver(**keywords: Any) -> Any:
    from learnopt.solvers.pyomo import PyomoSolver

    return PyomoSolver(**keywords)


class _AfterImport:
    """An import hook that leaves the finding and loading to Python, and is used once."""

    def __init__(self) -> None:
        self.waiting = True

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != _FACTORY_MODULE or not self.waiting:
            return None
        self.waiting = False
        spec = find_spec(name)
        if spec is not None:
            spec.loader = _Registering(spec.loader)  # type: ignore[assignment]
        return spec


class _Registering:
    """A module's own loader, with one more step."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        _register(module)
