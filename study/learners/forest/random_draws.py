"""Random draws that depend on a seed and a purpose alone, and not on what was drawn before."""

import numpy as np

from study.learners.compiled.jit import inlined

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's


@inlined
def derive_seed(seed: int, purpose: int) -> int:
    """Derive another seed, by SplitMix64 (Steele, Lea and Flood, 2014)."""
    z = np.uint64(seed) + GOLDEN * np.uint64(purpose + 1)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def next_draw(state: int) -> int:
    """Give the next number of a cheap random stream, whose high bits are good."""
    return np.int64(np.uint64(state) * MULTIPLIER + INCREMENT)  # type: ignore[return-value]


@inlined
def draw_below(draw: int, limit: int) -> int:
    """Turn a random draw into a whole number from 0 to limit - 1."""
    high_bits = np.uint64(draw) >> np.uint64(32)
    return np.int64((high_bits * np.uint64(limit)) >> np.uint64(32))  # type: ignore[return-value]
