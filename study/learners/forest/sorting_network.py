"""Sixteen lists sorted at once, one in each lane, by a bitonic sorting network (Batcher, 1968)."""

from typing import Any

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import WIDTH, larger, load, smaller, splat, store

LAST = np.int32(2**31 - 1)


@inlined
def _pair(a: Any, b: Any) -> Any:
    return smaller(a, b), larger(a, b)


@inlined
def _merge_four(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Sorts four that first rise and then fall, or the reverse."""
    (a, c), (b, d) = _pair(a, c), _pair(b, d)
    return (*_pair(a, b), *_pair(c, d))


@inlined
def _sort_four(a: Any, b: Any, c: Any, d: Any) -> Any:
    (a, b), (c, d) = _pair(a, b), _pair(c, d)
    (a, c), (b, d) = _pair(a, c), _pair(b, d)
    return (a, *_pair(b, c), d)


@inlined
def _four(entries: Any, at: int, step: int) -> Any:
    a, b = load(entries, at), load(entries, at + step)
    return a, b, load(entries, at + 2 * step), load(entries, at + 3 * step)


@inlined
def _put_four(entries: Any, at: int, step: int, four: Any) -> None:
    store(entries, at, four[0])
    store(entries, at + step, four[1])
    store(entries, at + 2 * step, four[2])
    store(entries, at + 3 * step, four[3])


@inlined
def _merge_eight(entries: Any, low_at: int, high_at: int, step: int, low: Any, high: Any) -> None:
    """Three stages of the network, with each entry loaded and stored once."""
    (a, e), (b, f) = _pair(low[0], high[0]), _pair(low[1], high[1])
    (c, g), (d, h) = _pair(low[2], high[2]), _pair(low[3], high[3])
    _put_four(entries, low_at, step, _merge_four(a, b, c, d))
    _put_four(entries, high_at, step, _merge_four(e, f, g, h))


@inlined
def sort_lanes(entries: Any, count: int) -> None:
    """Sort the first `count` vectors of `entries` in place, each lane on its own.

    `entries` must have room up to the next power of two, and for at least eight.
    """
    size, end = 8 * WIDTH, count * WIDTH
    while size < end:
        size *= 2
    for at in range(end, size, WIDTH):
        store(entries, at, splat(LAST))
    for at in range(0, end, 8 * WIDTH):
        low = _sort_four(*_four(entries, at, WIDTH))
        e, f, g, h = _sort_four(*_four(entries, at + 4 * WIDTH, WIDTH))
        _merge_eight(entries, at, at + 4 * WIDTH, WIDTH, low, (h, g, f, e))
    merged = 16 * WIDTH
    while merged <= size:
        start = 0
        while start + (merged >> 1) < end:
            _merge_halves(entries, start, merged, end)
            start += merged
        merged *= 2


@inlined
def _merge_halves(entries: Any, start: int, size: int, end: int) -> None:
    step = size >> 3
    for offset in range(0, step, WIDTH):
        low_at, last = start + offset, start + size - WIDTH - offset
        low, high = _four(entries, low_at, step), _four(entries, last, -step)
        _merge_eight(entries, low_at, last - 3 * step, step, low, high)
    while step > WIDTH:
        step = max(step >> 3, WIDTH)  # a stage that comes twice changes nothing
        part = start
        while part < min(start + size, end):
            for at in range(part, part + step, WIDTH):
                low, high = _four(entries, at, step), _four(entries, at + 4 * step, step)
                _merge_eight(entries, at, at + 4 * step, step, low, high)
            part += 8 * step
