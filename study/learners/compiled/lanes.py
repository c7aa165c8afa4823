"""Vectors of sixteen numbers, called lanes, that are computed as one: portable SIMD for Numba.

LLVM maps a vector onto whatever registers the processor has. The width is fixed, so sums add up in
the same order on every machine. Nothing here checks bounds: callers pad with `padded`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

from study.core.dataset import Array

WIDTH = 16
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
INSTRUCTIONS = next((name for name in ("avx512f", "avx2") if f"+{name}" in _FEATURES), "other")


class Lanes(types.Type):
    """Numba's type for a vector of sixteen numbers. Operators work on it lane by lane."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def padded(count: int) -> int:
    """Round a count up to a whole number of vectors."""
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(size: int, dtype: type) -> Array:
    """Zeros that start on a cache line, so that no load straddles two."""
    item = np.dtype(dtype).itemsize
    block: Array = np.zeros(size + 64 // item, dtype)
    skip = -block.ctypes.data % 64 // item
    return block[skip : skip + size]


@intrinsic
def pointer(_: Any, array: Any, offset: Any) -> Any:
    """Where a C-ordered array's element number `offset` lies. Indexing it skips all checks."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.gep(data, [context.cast(builder, args[1], offset, types.intp)])

    return types.CPointer(array.dtype)(array, offset), generate


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """Count the bits of a word that are 1."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(args[0], [offset]), vector.as_pointer())


@intrinsic
def load(_: Any, source: Any, offset: Any) -> Any:
    """Read sixteen numbers, starting at `source[offset]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return Lanes(source.dtype)(source, offset), generate


@intrinsic
def store(_: Any, target: Any, offset: Any, value: Any) -> Any:
    """Write sixteen numbers, starting at `target[offset]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(target, offset, Lanes(target.dtype)), generate


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    """`value` as lanes: a scalar is cast and repeated."""
    if isinstance(given, Lanes):
        return value
    vector = context.get_value_type(lanes)
    scalar = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """Repeat one number in every lane."""
    lanes = Lanes(types.unliteral(value))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(context, builder, args[0], value, lanes)

    return lanes(value), generate


@intrinsic
def lane_numbers(_: Any) -> Any:
    """Give each lane's own number, from 0.0 to 15.0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_value_type(signature.return_type)([float(i) for i in range(WIDTH)])

    return Lanes(types.float64)(), generate


@intrinsic
def convert(_: Any, value: Any, kind: Any) -> Any:
    """Convert every lane to another type of number. Floats are cut off to become integers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if value == signature.return_type:
            return args[0]
        instruction = builder.fpext if kind.instance_type == types.float64 else builder.fptrunc
        instruction = builder.sitofp if isinstance(value.dtype, types.Integer) else instruction
        instruction = builder.fptosi if kind.instance_type == types.int32 else instruction
        return instruction(args[0], context.get_value_type(signature.return_type))

    return Lanes(kind.instance_type)(value, kind), generate


def _lanewise(operands: tuple[Any, ...], emit: Callable[..., Any], result: Any = None) -> Any:
    """Signature and code for an operation whose operands are lanes of one type, or scalars."""
    given = [t for t in operands if isinstance(t, Lanes)]
    lanes = next((t for t in given if t.dtype != types.boolean), given[0])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, operands, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    return (result or lanes)(*operands), generate


def _is_float(vector: Any) -> bool:
    return not isinstance(vector.type.element, ir.IntType)


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if _is_float(a) else builder.icmp_signed)(symbol, a, b)


def _define(operation: Any, emit: Callable[..., Any], result: Any = None) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanewise((a, b), emit, result)

    @overload(operation, jit_options={"forceinline": True})
    def on_lanes(a, b):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        if isinstance(a, Lanes) or isinstance(b, Lanes):
            return lambda a, b: apply(a, b)
        return None


_MASK = Lanes(types.boolean)
_define(operator.add, lambda at, a, b: (at.fadd if _is_float(a) else at.add)(a, b))
_define(operator.sub, lambda at, a, b: at.fsub(a, b))
_define(operator.mul, lambda at, a, b: at.fmul(a, b))
_define(operator.truediv, lambda at, a, b: at.fdiv(a, b))
_define(operator.and_, lambda at, a, b: at.and_(a, b))
_define(operator.or_, lambda at, a, b: at.or_(a, b))
_define(operator.lshift, lambda at, a, b: at.shl(a, b))
_define(operator.rshift, lambda at, a, b: at.lshr(a, b))
_define(operator.eq, lambda at, a, b: _compare(at, "==", a, b), _MASK)
_define(operator.gt, lambda at, a, b: _compare(at, ">", a, b), _MASK)
_define(operator.le, lambda at, a, b: _compare(at, "<=", a, b), _MASK)


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """In each lane, take `a` where the mask is true and `b` where it is not."""
    return _lanewise((mask, a, b), lambda builder, *values: builder.select(*values))


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    """Take the larger of the two in each lane, and `b` if either is NaN."""
    return _lanewise((a, b), _larger)


@intrinsic
def smaller(_: Any, a: Any, b: Any) -> Any:
    """Take the smaller of the two in each lane, and `b` if either is NaN."""
    return _lanewise((a, b), lambda at, a, b: at.select(_compare(at, "<", a, b), a, b))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, ">", a, b), a, b)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the processor has it."""

    def emit(builder: Any, *values: Any) -> Any:
        name = f"llvm.fmuladd.v{WIDTH}{values[0].type.element.intrinsic_name}"
        return _call(builder, name, *values)

    return _lanewise((a, b, c), emit)


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    """Tell whether the mask is true in any lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), generate


def _picked(builder: Any, vector: Any, picks: list[int]) -> Any:
    """These of its lanes. Lane number WIDTH is zero."""
    numbers = ir.VectorType(ir.IntType(32), len(picks))(picks)
    return builder.shuffle_vector(vector, vector.type(None), numbers)


@intrinsic
def running_sum(_: Any, value: Any) -> Any:
    """Add to each lane of integers all the lanes before it."""

    def emit(builder: Any, vector: Any) -> Any:
        for shift in (1, 2, 4, 8):
            earlier = [WIDTH] * shift + list(range(WIDTH - shift))
            vector = builder.add(vector, _picked(builder, vector, earlier))
        return vector

    return _lanewise((value,), emit)


@intrinsic
def last_lane(_: Any, value: Any) -> Any:
    """Repeat the last lane's number in every lane."""
    return _lanewise((value,), lambda builder, v: _picked(builder, v, [WIDTH - 1] * WIDTH))


def _nonzero_bits(builder: Any, vector: Any) -> tuple[Any, Any]:
    kept = builder.icmp_signed("!=", vector, vector.type(None))
    return kept, builder.zext(builder.bitcast(kept, ir.IntType(vector.type.count)), ir.IntType(64))


def _call(builder: Any, name: str, *args: Any) -> Any:
    shape = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)


def _compress_by_table(context: Any, builder: Any, vector: Any, address: Any) -> None:
    """AVX2 has no instruction for it, and LLVM's stand-in moves one lane at a time."""
    half = ir.VectorType(ir.IntType(32), 8)
    orders = [sorted(range(8), key=lambda lane: not bits >> lane & 1) for bits in range(256)]
    constant = ir.ArrayType(half, 256)([half(order) for order in orders])
    table = context.insert_unique_const(builder.module, "nonzero_first", constant)
    target = builder.bitcast(address, half.element.as_pointer())
    for first in (0, 8):
        part = _picked(builder, vector, list(range(first, first + 8)))
        bits = _nonzero_bits(builder, part)[1]
        order = builder.load(builder.gep(table, [bits.type(0), bits]), align=4)
        packed = _call(builder, "llvm.x86.avx2.permd", part, order)
        builder.store(packed, builder.bitcast(target, half.as_pointer()), align=4)
        target = builder.gep(target, [builder.ctpop(bits)])


@intrinsic
def store_nonzero(_: Any, target: Any, offset: Any, value: Any) -> Any:
    """Store the 32-bit integers that are not 0 side by side. Gives their number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, address = args[2], _address(context, builder, signature, args)
        kept, bits = _nonzero_bits(builder, vector)
        if INSTRUCTIONS == "avx2":
            _compress_by_table(context, builder, vector, address)
        else:
            name = f"llvm.experimental.vector.compress.v{WIDTH}i32"
            builder.store(_call(builder, name, vector, kept, vector.type(None)), address, align=4)
        return builder.ctpop(bits)

    return types.int64(target, offset, value), generate


@intrinsic
def look_up(_: Any, first: Any, second: Any, places: Any) -> Any:
    """Pick from the 32 integers of two vectors, at `places` modulo 32. Fast only under AVX-512."""

    def emit(builder: Any, first: Any, second: Any, places: Any) -> Any:
        if INSTRUCTIONS == "avx512f":
            return _call(builder, "llvm.x86.avx512.vpermi2var.d.512", first, places, second)
        word, found = ir.IntType(32), places
        both = builder.shuffle_vector(first, second, ir.VectorType(word, 32)(list(range(32))))
        for lane in map(word, range(WIDTH)):
            place = builder.and_(builder.extract_element(places, lane), word(31))
            found = builder.insert_element(found, builder.extract_element(both, place), lane)
        return found

    return _lanewise((first, second, places), emit)


def _reduction(value: Lanes, combine: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, half = args[0], WIDTH // 2
        while half:
            low = _picked(builder, vector, list(range(half)))
            high = _picked(builder, vector, list(range(half, 2 * half)))
            vector, half = combine(builder, low, high), half // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return value.dtype(value), generate


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """Give the largest of the sixteen numbers."""
    return _reduction(value, _larger)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """Give the sum of the sixteen numbers."""
    return _reduction(value, lambda builder, a, b: builder.fadd(a, b))
