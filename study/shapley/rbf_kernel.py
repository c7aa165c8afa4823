"""The compiled quadrature that gives an SVM's Shapley values, for sixteen vectors at a time."""

from study.core.dataset import Array
from study.learners.compiled.jit import kernel
from study.learners.compiled.lanes import (
    WIDTH,
    larger,
    largest,
    load,
    multiply_add,
    pointer,
    splat,
    store,
    total,
)


@kernel
def add_values(
    own: Array, theirs: Array, weights: Array, reaches: Array, starts: Array, nodes: Array,
    negligible: float, room: Array, found: Array,
) -> None:  # fmt: skip
    """Add to found[row, player, output], from the factors of rows and of background rows.

    Those are [row, player, vector]. The product over all players but one is made from the product
    before it and the product after it, since a factor may be too small to divide by.
    """
    size = own.shape[1] * WIDTH
    gaps, sums = pointer(room, 0), pointer(room, size)
    before_low, before_high = pointer(room, 2 * size), pointer(room, 3 * size)
    zeros = splat(0.0)
    for row in range(len(own)):
        a = pointer(own, row * size)
        for at in range(0, size, WIDTH):
            store(sums, at, zeros)
        for other in range(len(theirs)):
            b, distance, ceiling = pointer(theirs, other * size), zeros, splat(1.0)
            for at in range(0, size, WIDTH):
                gap = load(a, at) - load(b, at)
                store(gaps, at, gap)
                distance = distance + larger(gap, zeros - gap)
                ceiling = ceiling * larger(load(a, at), load(b, at))
            if largest(ceiling) <= negligible:  # no mix of the two rows comes near these vectors
                continue
            rule, farthest = 0, largest(distance)
            while farthest > reaches[rule]:
                rule += 1
            for node in range(starts[rule], starts[rule + 1]):
                t_low, t_high = splat(nodes[node, 0]), splat(1 - nodes[node, 0])
                low = high = splat(nodes[node, 1])
                for at in range(0, size, WIDTH):
                    store(before_low, at, low)
                    store(before_high, at, high)
                    gap, start = load(gaps, at), load(b, at)
                    low = low * multiply_add(gap, t_low, start)
                    high = high * multiply_add(gap, t_high, start)
                low = high = splat(1.0)
                for at in range(size - WIDTH, -1, -WIDTH):
                    gap, start = load(gaps, at), load(b, at)
                    both = multiply_add(load(before_low, at), low, load(before_high, at) * high)
                    store(sums, at, multiply_add(both, gap, load(sums, at)))
                    low = low * multiply_add(gap, t_low, start)
                    high = high * multiply_add(gap, t_high, start)
        for player in range(own.shape[1]):
            for output in range(len(weights)):
                weighted = load(sums, player * WIDTH) * load(pointer(weights, 0), output * WIDTH)
                found[row, player, output] += total(weighted)
