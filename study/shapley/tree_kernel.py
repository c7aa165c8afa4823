"""The compiled walk through trees that gives their Shapley values.

A row's *pattern* at a node has one bit for each player on the path there, which is 1 if the row
fails any of the path's splits on that player. A leaf's values depend on a row only through its
pattern, so they are worked out once for all rows that share one.

Rows are numbered with the background first. Nothing here checks bounds.
"""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import helper, kernel
from study.learners.compiled.lanes import (
    WIDTH,
    count_bits,
    load,
    multiply_add,
    padded,
    pointer,
    splat,
    store,
)

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, for Fibonacci hashing


def room(depth: int, longest: int, background: int, rows: int) -> tuple[Array, ...]:
    """Make the working memory that ends the arguments of `add_values`."""
    count = background + rows
    return (
        np.zeros((depth + 1, longest // 64 + 1, count), np.uint64),
        np.zeros((depth + 2, 4), np.int64),
        np.zeros(longest + 1, np.int64),
        np.zeros(4 << count.bit_length(), np.int64),
        np.zeros((6, count), np.int64),
        np.zeros((count, padded(longest + 1))),
    )


@helper
def _merge(
    patterns: Any, first: int, end: int, table: Any, mask: int, group: Any, leader: Any, size: Any
) -> int:
    """Group the rows from `first` to `end` by one word of pattern, and give the groups' end.

    Groups are numbered from `first`. `table` is a hash table of their numbers plus 1, and is left
    empty. With a `mask` of 0, every row is a group of its own.
    """
    groups = first
    for row in range(first, end):
        pattern = patterns[row]
        place = np.int64(pattern * SCRAMBLE >> np.uint64(40)) & mask
        while table[place] and patterns[leader[table[place] - 1]] != pattern:
            place = (place + 1) & mask
        own = table[place] - 1
        if own < 0:
            own, leader[groups], size[groups] = groups, row, 0
            groups += 1
            table[place] = groups if mask else 0
        group[row] = own
        size[own] += 1
    for own in range(first, groups):
        place = np.int64(patterns[leader[own]] * SCRAMBLE >> np.uint64(40)) & mask
        while table[place]:
            table[place] = 0
            place = (place + 1) & mask
    return groups


@helper
def _credit_leaf(
    patterns: Any, length: int, background: int, shares: Array, table: Array, lists: Array,
    credits: Array,
) -> None:  # fmt: skip
    """Group the rows, and fill credits[group, place on the path] for a leaf of the value 1.

    A mix of a row and a background row can reach the leaf only if no player fails in both. It must
    then take from the row what the background row fails, and leave out what the row fails.
    """
    count, width, words = lists.shape[1], credits.shape[1], (length + 63) >> 6
    group, leader, size = pointer(lists, 0), pointer(lists, count), pointer(lists, 2 * count)
    fails, partners = pointer(lists, 3 * count), pointer(lists, 4 * count)
    share, credit = pointer(shares, 0), pointer(credits, 0)
    mask, slots = len(table) - 1 if words == 1 else 0, pointer(table, 0)
    starts = _merge(patterns, 0, background, slots, mask, group, leader, size)
    end = _merge(patterns, background, count, slots, mask, group, leader, size)
    for start in range(starts):
        fails[start] = 0
        for place in range(length):
            bit = np.int64(patterns[(place >> 6) * count + leader[start]]) >> (place & 63) & 1
            credit[start * width + place] = bit * size[start]
            fails[start] += bit
        partners[count + start] = start
    for own in range(background, end):
        against, reaching, candidates = 0, starts, pointer(lists, 5 * count)
        for word in range(words):
            pattern, kept = patterns[word * count + leader[own]], 0
            against += count_bits(pattern)
            for candidate in range(reaching):
                start = partners[kept] = candidates[candidate]
                kept += not pattern & patterns[word * count + leader[start]]
            reaching, candidates = kept, partners
        for block in range(0, length, WIDTH):
            gains, loss = splat(0.0), 0.0
            for partner in range(reaching):
                start = partners[partner]
                gain = share[against * len(shares) + fails[start]]
                gains = multiply_add(load(credit, start * width + block), gain, gains)
                loss += share[fails[start] * len(shares) + against] * size[start]
            store(credit, own * width + block, gains)
            bits = np.int64(patterns[(block >> 6) * count + leader[own]])
            for place in range(block, min(block + WIDTH, length)):
                credit[own * width + place] -= loss * (bits >> (place & 63) & 1)


@kernel
def add_values(
    roots: Array, inputs: Array, children: Array, sets: Array, players: Array,
    leaf_starts: Array, leaf_outputs: Array, leaf_values: Array, thresholds: Array, cells: Array,
    missing_goes_right: Array, bits: Array, shares: Array, found: Array,
    patterns: Array, stack: Array, path: Array, table: Array, lists: Array, credits: Array,
) -> None:  # fmt: skip
    """Add to found[output, player, row]. `cells` are [input, row], and `TreeSum` names the rest.

    Each entry of `stack` is a branch to follow: its split, its side, the split's depth, and how
    many players lie on the path above it. `path` lists those players.
    """
    (words, count), rows, width = patterns.shape[1:], found.shape[2], credits.shape[1]
    group = pointer(lists, count - rows)
    for root in roots:
        node, depth, length, waiting = root, 0, 0, 0
        while True:
            if inputs[node] >= 0:
                for side in range(2):
                    child = children[node, side]
                    if inputs[child] >= 0 or leaf_starts[child] < leaf_starts[child + 1]:
                        entry = pointer(stack, 4 * waiting)
                        entry[0], entry[1], entry[2], entry[3] = node, side, depth, length
                        waiting += 1
            elif length:
                here = pointer(patterns, depth * words * count)
                _credit_leaf(here, length, count - rows, shares, table, lists, credits)
                for term in range(leaf_starts[node], leaf_starts[node + 1]):
                    value, first = leaf_values[term], leaf_outputs[term] * found.shape[1]
                    for place in range(length):
                        target = pointer(found, (first + path[place]) * rows)
                        credit = pointer(credits, place)
                        for row in range(rows):
                            target[row] += value * credit[group[row] * width]
            if not waiting:
                break
            waiting -= 1
            entry = pointer(stack, 4 * waiting)
            split, side, depth, length = entry[0], entry[1], entry[2] + 1, entry[3]
            node, place = children[split, side], 0
            path[length] = players[inputs[split]]
            while path[place] != path[length]:
                place += 1
            length += place == length
            above = pointer(patterns, (depth - 1) * words * count)
            for cell in range(words * count):
                above[words * count + cell] = above[cell]
            word = pointer(patterns, (depth * words + (place >> 6)) * count)
            column, bit = pointer(cells, inputs[split] * count), np.uint64(place & 63)
            threshold, if_missing = thresholds[split], missing_goes_right[split] != 0
            if not sets[split, 1]:
                for row in range(count):
                    value = column[row]
                    goes_right = (value > threshold) | (if_missing & (value != value))
                    word[row] |= np.uint64(goes_right != side) << bit
            else:
                goes_left, levels = pointer(bits, sets[split, 0]), sets[split, 1]
                for row in range(count):
                    value = column[row]
                    goes_right = if_missing | (value == value)
                    if 0 <= value < levels:
                        goes_right = goes_left[np.int64(value)] == 0
                    word[row] |= np.uint64(goes_right != side) << bit
