"""Named tuples of arrays, passed between compiled functions by reference.

Numba passes a tuple as all of its parts, and an array has seven or more. A search's state is then
hundreds of arguments, which take long to compile and to pass. Here a kernel's named tuples are
unpacked once, on its stack, and its functions get a pointer. They read its fields by name,
by a constant index or by unpacking, and cannot loop over them.
"""

# mypy: allow-untyped-decorators

from itertools import accumulate
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typeconv import Conversion
from numba.core.types import containers
from numba.core.types.misc import SliceLiteral
from numba.extending import NativeValue, box, models, register_model, unbox

from learnopt.compiled.fingerprint import digest

_WORD = ir.IntType(64)
_NUMBER = types.Integer | types.Float | types.Boolean


class Reference(containers.NamedTuple):  # type: ignore[misc]
    """The type of such a pointer. A tuple in a tuple lies within the outer one's memory."""

    def __init__(self, plain: Any) -> None:
        super().__init__(list(map(by_reference, plain.types)), plain.instance_class)
        self.plain, self.name = plain, f"&{plain.name}"

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        """The whole name would make symbols of thousands of letters."""
        return self.instance_class.__name__ + digest(self.name), ()

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.plain else None

    def unify(self, context: Any, other: Any) -> Any:
        return context.unify_pairs(self.plain, getattr(other, "plain", other))


def by_reference(kind: Any) -> Any:
    """The type that a kernel gives to an argument of this type."""
    if type(kind) not in (containers.NamedTuple, containers.NamedUniTuple):
        return kind
    parts = _parts(kind)
    # Anything else might need cleaning up after the call.
    is_data = all(isinstance(part, types.Array | _NUMBER) for part in parts)
    has_array = any(isinstance(part, types.Array) for part in parts)
    return Reference(kind) if is_data and has_array else kind


def _parts(kind: Any) -> list[Any]:
    """What is left when all tuples are taken apart."""
    is_tuple = isinstance(kind, containers.BaseTuple)
    return [part for item in kind for part in _parts(item)] if is_tuple else [kind]


@register_model(Reference)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Reference) -> None:
        words = [sum(map(_words, _parts(field))) for field in kind]
        *self.offsets, total = accumulate(words, initial=0)
        pointer = ir.ArrayType(_WORD, total).as_pointer()
        pointer.referenced_bytes = 8 * total
        super().__init__(manager, kind, pointer)


def _words(kind: Any) -> int:
    """A number fits in one. An array has five, and a length and a stride for each axis."""
    return 5 + 2 * int(kind.ndim) if isinstance(kind, types.Array) else 1


def promise_constant(function: ir.Function) -> None:
    """Tell LLVM that no store changes what the references hold, so that loops read it once."""
    for argument in function.args:
        if size := getattr(argument.type, "referenced_bytes", 0):
            argument.add_attribute("noalias")
            argument.attributes.dereferenceable, argument.attributes.align = size, 8


def _address(context: Any, builder: Any, kind: Reference, pointer: Any, index: int) -> Any:
    offset = context.data_model_manager[kind].offsets[index]
    address = cgutils.gep_inbounds(builder, pointer, 0, offset)
    field = context.get_value_type(kind[index])
    is_nested = isinstance(kind[index], Reference)
    return builder.bitcast(address, field if is_nested else field.as_pointer())


def _field(context: Any, builder: Any, kind: Reference, pointer: Any, index: int) -> Any:
    address = _address(context, builder, kind, pointer, index)
    return address if isinstance(kind[index], Reference) else builder.load(address)


@imputils.lower_getattr_generic(Reference)
def _attribute(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    return _field(context, builder, kind, pointer, kind.fields.index(name))


@imputils.lower_builtin("static_getitem", Reference, types.IntegerLiteral)
@imputils.lower_builtin("static_getitem", Reference, SliceLiteral)
def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, (pointer, key) = signature.args[0], arguments
    chosen = range(len(kind))[key]
    if isinstance(chosen, int):
        return _field(context, builder, kind, pointer, chosen)
    fields = [_field(context, builder, kind, pointer, index) for index in chosen]
    return context.make_tuple(builder, signature.return_type, fields)


@imputils.lower_cast(Reference, containers.BaseNamedTuple)
def _copied(context: Any, builder: Any, kind: Reference, plain: Any, pointer: Any) -> Any:
    fields = [
        context.cast(builder, _field(context, builder, kind, pointer, index), kind[index], wanted)
        for index, wanted in enumerate(plain)
    ]
    return context.make_tuple(builder, plain, fields)


@box(Reference)
def _box(kind: Reference, pointer: Any, c: Any) -> Any:
    return c.box(kind.plain, _copied(c.context, c.builder, kind, kind.plain, pointer))


@unbox(Reference)
def _unbox(kind: Reference, given: Any, c: Any) -> Any:
    pointer = cgutils.alloca_once(c.builder, c.context.get_value_type(kind).pointee)
    return NativeValue(pointer, is_error=_unpack(kind, given, pointer, c))


def _unpack(kind: Reference, given: Any, pointer: Any, c: Any) -> Any:
    """Return whether that failed. The dispatcher has checked the types."""
    failed = cgutils.false_bit
    for index, field in enumerate(kind):
        item = c.pyapi.tuple_getitem(given, index)
        address = _address(c.context, c.builder, kind, pointer, index)
        if isinstance(field, Reference):
            failed = c.builder.or_(failed, _unpack(field, item, address, c))
        elif isinstance(field, types.Array):
            c.pyapi.numba_array_adaptor(item, c.builder.bitcast(address, c.pyapi.voidptr))
        else:
            native = c.unbox(field, item)
            c.builder.store(native.value, address)
            failed = c.builder.or_(failed, native.is_error)
    return failed
