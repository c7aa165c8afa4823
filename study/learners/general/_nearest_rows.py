"""The nearest neighbours of many rows, by comparing each with sixteen training rows at once."""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined, kernel
from study.learners.compiled.lanes import (
    WIDTH,
    aligned_zeros,
    any_lane,
    larger,
    load,
    padded,
    pointer,
    splat,
    store,
)


@inlined
def _term(gap: Any, squares: bool) -> Any:
    return gap * gap if squares else larger(gap, 0.0 - gap)


@inlined
def _keep_nearest(found: Any, first: int, row: int, sums: Array, places: Array, room: Any) -> None:
    """Insert those of sixteen training rows that are near enough into a row's sorted lists."""
    own_sums, own_places = pointer(sums, row * sums.shape[1]), pointer(places, row * sums.shape[1])
    last = sums.shape[1] - 1
    if not any_lane(own_sums[last] > found):
        return
    store(room, 0, found)
    for lane in range(WIDTH):
        if room[lane] < own_sums[last]:
            at = last
            while at and own_sums[at - 1] > room[lane]:
                own_sums[at], own_places[at] = own_sums[at - 1], own_places[at - 1]
                at -= 1
            own_sums[at], own_places[at] = room[lane], first + lane


@kernel
def _fill(X: Array, blocks: Array, squares: bool, sums: Array, places: Array, room: Array) -> None:
    """Take four rows at a time, which share each load. `blocks` is [block, attribute, lane]."""
    for i in range(0, len(X), 4):
        for number in range(len(blocks)):
            block = pointer(blocks, number * X.shape[1] * WIDTH)
            a = b = c = d = splat(0.0)
            for f in range(X.shape[1]):
                others = load(block, f * WIDTH)
                a = a + _term(others - X[i, f], squares)
                b = b + _term(others - X[i + 1, f], squares)
                c = c + _term(others - X[i + 2, f], squares)
                d = d + _term(others - X[i + 3, f], squares)
            _keep_nearest(a, number * WIDTH, i, sums, places, pointer(room, 0))
            _keep_nearest(b, number * WIDTH, i + 1, sums, places, pointer(room, 0))
            _keep_nearest(c, number * WIDTH, i + 2, sums, places, pointer(room, 0))
            _keep_nearest(d, number * WIDTH, i + 3, sums, places, pointer(room, 0))


def nearest_rows(training: Array, X: Array, count: int, squares: bool) -> tuple[Array, Array]:
    """Give the distances and the places of each row's nearest training rows, the nearest first.

    The distance is Euclidean with `squares`, and else Manhattan.
    """
    rows = np.zeros((padded(len(X)), training.shape[1]))
    rows[: len(X)] = X
    spare = [(0, padded(len(training)) - len(training)), (0, 0)]
    filled = np.pad(training, spare, constant_values=np.inf).reshape(-1, WIDTH, rows.shape[1])
    blocks = aligned_zeros(filled.size, np.float64).reshape(len(filled), -1, WIDTH)
    blocks[:] = filled.swapaxes(1, 2)
    sums, places = np.full((len(rows), count), np.inf), np.zeros((len(rows), count), np.intp)
    _fill(rows, blocks, squares, sums, places, np.empty(WIDTH))
    return (np.sqrt(sums) if squares else sums)[: len(X)], places[: len(X)]
