"""Sixteen float32 values that a kernel handles as one.

Numba does not keep a tile of sums in vector registers by itself, which makes small matrix products
several times slower than they need be. LLVM lowers these vectors to whatever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    """Numba's name for the vector."""


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    place = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, place)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _is_matrix(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_lanes(matrix, row, column), generate) if _is_matrix(matrix) else None


def _store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return (types.void(matrix, row, column, values), generate) if _is_matrix(matrix) else None


def _splat(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.cast(builder, arguments[0], value, types.float32)
        first = builder.insert_element(_VECTOR(ir.Undefined), number, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _lanes(value), generate


def _total(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for distance in (8, 4, 2, 1):
            partners = ir.VectorType(_INDEX, LANES)([i ^ distance for i in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(values), generate


def _elementwise(build: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _c, builder, _s, pair: build(builder, *pair)

    return intrinsic(typed)


def _define_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda x, y: _lanes if x == y == _lanes else None)
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda _c, builder, _s, pair: getattr(builder, instruction)(*pair, flags=("contract",))
    )


load = intrinsic(_load)
"""load(matrix, row, column): sixteen values of a row, from that column on."""
store = intrinsic(_store)
"""store(matrix, row, column, values)"""
splat = intrinsic(_splat)
"""splat(number): the number in every lane."""
total = intrinsic(_total)
"""total(values): the sum of the lanes."""
maximum = _elementwise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
minimum = _elementwise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))

_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
