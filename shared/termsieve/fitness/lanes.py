"""A SIMD value for numba: one number for each of 32 individuals, held in registers.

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


class Lanes(types.Type):
    """The numba type of `LANES` values of one scalar type."""

    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        scalar = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(scalar, LANES))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    first = builder.gep(data, [builder.mul(row, row.type(LANES))])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


@intrinsic
def load(_typing: Any, array: Any, _row: Any) -> Any:
    """Row `row` of a C-contiguous array of shape (rows, LANES)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=1)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, _row: Any, _value: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, Lanes(array.dtype)), emit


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
