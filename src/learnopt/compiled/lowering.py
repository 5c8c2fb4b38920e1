"""Short LLVM code for what kernels do most: indexing by numbers, and arithmetic on them.

Numba's own ways serve every kind of array and index. They write several times as many
instructions, which LLVM must then take out again. The results here are the same.
"""

import operator
from functools import cache
from typing import Any

from numba.core import cgutils, lowering, types
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.core.types.containers import BaseAnonymousTuple

from learnopt.compiled.builtins import NUMBER

_POWERS = (operator.pow, operator.ipow)
# Where Numba keeps these in an array's structure.
_DATA, _SHAPE = 4, 5


@cache
def signature_of(typing: Any, function: Any, arguments: tuple[Any, ...], *keywords: Any) -> Any:
    """Numba asks this many times for each call, and tries every version of the function anew."""
    return typing.resolve_function_type(function, arguments, dict(keywords))


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_getitem(
        self, kind: Any, expression: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        stored = self.typeof(array.name).dtype
        value = self.context.unpack_value(self.builder, stored, address)
        return self.context.cast(self.builder, value, stored, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        stored = self.typeof(array.name).dtype
        return self.context.pack_value(self.builder, stored, self._cast_var(value, stored), address)

    def lower_binop(self, kind: Any, expression: Any, function: Any) -> Any:
        signature, operands = self.fndesc.calltypes[expression], (expression.lhs, expression.rhs)
        # Numba first looks for versions that take a constant, which only a power has.
        if function in _POWERS or not all(isinstance(each, NUMBER) for each in signature.args):
            return super().lower_binop(kind, expression, function)
        left, right = map(self._cast_var, operands, signature.args)
        divisor = expression.static_rhs
        halves = type(divisor) is int and divisor > 0 and divisor.bit_count() == 1
        if halves and signature.return_type == types.int64 and function is operator.floordiv:
            result = self.builder.ashr(left, left.type(divisor.bit_length() - 1))
        elif halves and signature.return_type == types.int64 and function is operator.mod:
            result = self.builder.and_(left, left.type(divisor - 1))
        else:
            typing = self.context.typing_context
            typed = typing.resolve_value_type(function)
            generate = self.context.get_function(typed, signature_of(typing, typed, signature.args))
            result = generate(self.builder, (left, right))
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        """This and `storevar` leave out the notes for a debugger, which are slow to prepare."""
        return cgutils.alloca_once(self.builder, kind)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        super().storevar(value, name)

    def delvar(self, name: str) -> None:
        """No references are counted, so nothing is released."""

    def _address(self, array: Any, index: Any) -> Any:
        """Of one number in a contiguous array. None for any other kind of indexing."""
        kind, builder, indices = self.typeof(array.name), self.builder, self.typeof(index.name)
        is_tuple = isinstance(indices, BaseAnonymousTuple)
        axes = list(indices) if is_tuple else [indices]
        if not (
            type(kind) is types.Array
            and kind.layout == "C"
            and kind.aligned
            and isinstance(kind.dtype, NUMBER)
            and len(axes) == kind.ndim > 0
            and all(isinstance(axis, types.Integer) for axis in axes)
            and not self.context.enable_boundscheck
        ):
            return None
        parts, given, offset = self.loadvar(array.name), self.loadvar(index.name), None
        for number, axis in enumerate(axes):
            place = builder.extract_value(given, number) if is_tuple else given
            place = self.context.cast(builder, place, axis, types.intp)
            size = builder.extract_value(parts, [_SHAPE, number])
            if axis.signed:
                negative = builder.icmp_signed("<", place, place.type(0))
                place = builder.add(place, builder.select(negative, size, size.type(0)))
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        return builder.gep(builder.extract_value(parts, _DATA), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class ShortLowering(NativeLowering):  # type: ignore[misc]
    _name = "learnopt_lowering"
    lowering_class = _Lower
