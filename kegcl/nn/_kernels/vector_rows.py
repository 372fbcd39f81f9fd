"""Arithmetic on rows of contiguous arrays, for compiled loops, in vector instructions.

numba unrolls a short loop into scalar ones instead. `width` must be a constant, and `row` counts
runs of `width` numbers from the array's start, whatever its shape.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic(prefer_literal=True)
def add_scaled(
    _: Any, width: Any, into: Any, row: Any, scale: Any, other: Any, other_row: Any
) -> Any:
    """into[row] += scale · other[other_row]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, source = (_row(context, builder, signature, args, at) for at in (1, 4))
        vector, count = _load(builder, source), width.literal_value
        first = builder.insert_element(vector, args[3], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))
        product = builder.fmul(repeated, vector)
        builder.store(builder.fadd(_load(builder, target), product), target, align=4)

    return types.void(width, into, types.intp, into.dtype, other, types.intp), generate


@intrinsic(prefer_literal=True)
def dot(_: Any, width: Any, one: Any, row: Any, other: Any, other_row: Any) -> Any:
    """⟨one[row], other[other_row]⟩."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = (_load(builder, _row(context, builder, signature, args, at)) for at in (1, 3))
        products = builder.fmul(*rows)
        number = products.type.element
        name = f"llvm.vector.reduce.fadd.v{width.literal_value}f{one.dtype.bitwidth}"
        kind = ir.FunctionType(number, [number, products.type])
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [number(0), products], fastmath=["reassoc"])

    return one.dtype(width, one, types.intp, other, types.intp), generate


def _row(context: Any, builder: Any, signature: Any, args: Any, at: int) -> Any:
    """A pointer to row `args[at + 1]` of the array `args[at]`, as one vector."""
    array, width = signature.args[at], signature.args[0].literal_value
    data = context.make_array(array)(context, builder, args[at]).data
    start = builder.gep(data, [builder.mul(args[at + 1], args[at + 1].type(width))])
    vector = ir.VectorType(context.get_value_type(array.dtype), width)
    return builder.bitcast(start, vector.as_pointer())


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=4)
