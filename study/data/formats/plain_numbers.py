"""Parses together all the columns of text that hold only numbers as a program writes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from study.core.dataset import Array
from study.data.formats.cell_texts import CellTexts
from study.data.formats.numbers import MISSING_WORDS

FIRST_ROWS = 16  # they rule out most other columns, and mostly show the decimal mark
CELLS_AT_ONCE = 100_000  # so that the arrays on the way stay in the processor's cache
_PLAIN_OR_SHORT = r"^([+-]?[0-9]*\.?[0-9]*([eE][+-]?[0-9]+)?|.{0,4})$"  # as a missing word is
_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}([eE]|$)"


@dataclass(frozen=True, eq=False, slots=True)
class PlainNumbers:
    """A column with at least one number, whose other cells are all `MISSING_WORDS`."""

    values: Array
    missing_words: frozenset[str]  # as they are written, without the empty cell
    has_point: bool
    fits_comma: bool  # any point could also separate thousands, as that of 1.234 could


def plain_numbers(texts: CellTexts, columns: Sequence[Array]) -> dict[int, PlainNumbers]:
    """The plain ones among these columns of positions, by their place."""
    if not (columns and len(columns[0])):
        return {}
    first_rows = np.array([column[:FIRST_ROWS] for column in columns])
    places = np.flatnonzero(_matching(texts, first_rows, _PLAIN_OR_SHORT).all(axis=1))
    found: dict[int, PlainNumbers] = {}
    size = max(CELLS_AT_ONCE // len(columns[0]), 1)
    for start in range(0, len(places), size):
        some = places[start : start + size]
        found.update(_parsed(texts, np.array([columns[place] for place in some]), some))
    return found


def _matching(texts: CellTexts, positions: Array, pattern: str) -> Array:
    cells = texts.arrow.take(positions.ravel()).view(pa.large_binary())
    found = pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
    return found.reshape(positions.shape)


def _parsed(
    texts: CellTexts, positions: Array, places: Array
) -> Iterator[tuple[int, PlainNumbers]]:
    columns, rows = positions.shape
    cells = CellTexts(texts.arrow.take(positions.ravel()))
    # Whatever does not end in a digit is judged by its distinct values.
    last = cells.content[cells.offsets[1:] - 1]
    is_number = (last - np.uint8(ord("0")) < 10) & cells.is_filled
    others = np.flatnonzero(~is_number & cells.is_filled)
    codes, words = texts.distinct(positions.ravel()[others])
    is_plain = is_number.reshape(columns, rows).any(axis=1)
    is_missing = np.array([word.lower() in MISSING_WORDS for word in words], bool)
    is_plain[others[~is_missing[codes]] // rows] = False
    is_number &= np.repeat(is_plain, rows)
    valid = pa.py_buffer(np.packbits(is_number, bitorder="little"))
    numbers = pa.Array.from_buffers(
        pa.large_string(), len(cells), [valid, *cells.arrow.buffers()[1:]]
    )
    try:
        values = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False).reshape(columns, rows)
    except pa.ArrowInvalid:  # it does not say in which column
        for part in np.array_split(np.flatnonzero(is_plain), 8) if columns > 1 else ():
            yield from _parsed(texts, positions[part], places[part]) if len(part) else ()
        return
    missing: dict[int, set[str]] = {}
    for pair in np.unique((others // rows * len(words) + codes)[is_plain[others // rows]]).tolist():
        missing.setdefault(pair // len(words), set()).add(words[pair % len(words)])
    content, ends = cells.content.tobytes(), cells.offsets[::rows].tolist()
    has_point = np.array([content.find(b".", ends[i], ends[i + 1]) >= 0 for i in range(columns)])
    fits_comma = np.ones(columns, bool)
    for some in (slice(FIRST_ROWS), slice(FIRST_ROWS, 16 * FIRST_ROWS), slice(None)):
        doubtful = np.flatnonzero(fits_comma & has_point & is_plain)
        judged = positions[doubtful, some]
        is_decimal = _matching(texts, judged, r"\.[0-9eE]") & ~_matching(texts, judged, _THOUSANDS)
        fits_comma[doubtful] = ~is_decimal.any(axis=1)
    for i in np.flatnonzero(is_plain).tolist():
        own = frozenset(missing.get(i, ()))
        yield int(places[i]), PlainNumbers(values[i], own, has_point[i], fits_comma[i])
