"""A SIMD value for numba: a number for each of 32 individuals, or of a few classes, in registers.

numba vectorises loops over arrays, but then stores every partial sum to memory. These operations
are plain LLVM vector instructions, which LLVM maps to whatever the processor has. They can be
called from compiled functions only. numba's disk cache does not notice a change to this file.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 32
FEW = 8


class Lanes(types.Type):
    """The numba type of `width` values of one scalar type."""

    def __init__(self, dtype: types.Type, width: int = LANES) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        scalar = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(scalar, kind.width))


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    first = builder.gep(data, [builder.mul(args[1], args[1].type(lanes.width))])
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def _loader(width: int) -> Any:
    @intrinsic
    def load(_typing: Any, array: Any, _row: Any) -> Any:
        lanes = Lanes(array.dtype, width)

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_address(context, builder, signature, args, lanes), align=1)

        return lanes(array, types.intp), emit

    return load


load = _loader(LANES)  # (array, row): that row, were the C-contiguous array LANES wide
load_few = _loader(FEW)


@intrinsic
def store(_typing: Any, array: Any, _row: Any, value: Any) -> Any:
    """The inverse of `load` and `load_few`."""
    lanes = Lanes(array.dtype, value.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, lanes), align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), emit


def _splat(scalar: types.Type) -> Any:
    @intrinsic
    def splat(_typing: Any, _value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            empty = context.get_value_type(signature.return_type)(ir.Undefined)
            first = builder.insert_element(empty, args[0], ir.IntType(32)(0))
            return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))

        return Lanes(scalar)(scalar), emit

    return splat


singles = _splat(types.float32)  # the same float32 in every lane
doubles = _splat(types.float64)


@intrinsic
def widen(_typing: Any, value: Any) -> Any:
    """float32 lanes as float64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fpext(args[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64)(value), emit


@intrinsic
def multiply_add(_typing: Any, a: Any, _b: Any, _c: Any) -> Any:
    """`a * b + c`, fused where the processor can."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0].type
        name = f"llvm.fmuladd.v{LANES}f{a.dtype.bitwidth}"
        kind = ir.FunctionType(vector, [vector] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return a(a, a, a), emit


@intrinsic
def where(_typing: Any, test: Any, a: Any, _b: Any) -> Any:
    """`a` in the lanes where `test` holds, and `b` in the others."""
    return a(test, a, a), lambda context, builder, signature, args: builder.select(*args)


@intrinsic
def bits(_typing: Any, test: Any) -> Any:
    """A comparison's outcome as an integer, with lane `i` at bit `i`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(test), emit


def _define(symbol: Callable[..., Any], build: Callable[..., Any], test: bool = False) -> None:
    @intrinsic
    def apply(_typing: Any, a: Any, _b: Any) -> Any:
        result = Lanes(types.boolean) if test else a
        return result(a, a), lambda context, builder, signature, args: build(builder, *args)

    @overload(symbol, jit_options={"forceinline": True})
    def _(a, b):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 (must equal the lambda's)
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), test=True)
_define(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), test=True)
