"""exp of sixteen numbers at once, so that a kernel value can be used without being stored."""

import math
from typing import Any

from llvmlite import ir
from numba.extending import intrinsic

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import WIDTH, multiply_add, splat

# Adding this rounds to a whole number, and leaves a double's biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2**52 + 1023
_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@intrinsic
def _lowest_bits_as_exponent(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), WIDTH)
        shifted = builder.shl(builder.bitcast(args[0], words), words([52] * WIDTH))
        return builder.bitcast(shifted, args[0].type)

    return value(value), generate


@inlined
def exp(x: Any) -> Any:
    """For doubles between -700 and 700, as 2^whole * exp(rest). Good to the last digit or two."""
    rounded = multiply_add(x, _LOG2_E, _ROUNDER)
    whole = rounded - _ROUNDER
    rest = multiply_add(whole, -_LN2_LOW, multiply_add(whole, -_LN2_HIGH, x))
    series = splat(_TAYLOR[0])
    for term in _TAYLOR[1:]:
        series = multiply_add(series, rest, term)
    return series * _lowest_bits_as_exponent(rounded)
