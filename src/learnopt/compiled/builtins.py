"""`min`, `max` and `int` as a few instructions each.

Numba compiles each of them as a function of its own, for every combination of types that it meets.
"""

import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba.core import types
from numba.core.cgutils import unpack_tuple
from numba.core.types.containers import StarArgTuple
from numba.core.types.misc import unliteral
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic

NUMBER = types.Integer | types.Float | types.Boolean


def with_own_builtins(function: Any) -> Callable[..., Any]:
    """A copy of the function in which those names mean the versions here."""
    scope = {"min": _min, "max": _max, "int": _int, **function.__globals__}
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy


def _extreme(comparison: Any) -> Any:
    """Of two or more numbers."""

    def extreme(context: Any, *kinds: Any) -> Any:
        plain = list(map(unliteral, kinds))
        if len(plain) < 2 or not all(isinstance(kind, NUMBER) for kind in plain):
            return None

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return do_minmax(
                context, builder, plain, unpack_tuple(builder, arguments[0]), comparison
            )

        return context.unify_types(*plain)(StarArgTuple.from_types(plain)), generate

    return intrinsic(extreme)


_min, _max = _extreme(operator.lt), _extreme(operator.gt)


@intrinsic  # type: ignore[untyped-decorator]
def _int(_: Any, kind: Any) -> Any:
    if not isinstance(kind, NUMBER):
        return None
    whole = unliteral(kind) if isinstance(kind, types.Integer) else types.intp
    return whole(kind), lambda context, builder, _, given: context.cast(
        builder, *given, kind, whole
    )
