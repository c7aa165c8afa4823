"""Cuts a rectangular table out of rows of any length, without the stray cells around it."""

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.numbers import MISSING_WORDS, looks_numeric

Row = tuple[int, list[str]]  # its line in the file, and its cells
FEWEST_ROWS = 4  # in fewer, a stray cell cannot be told from a column
ROWS_PER_STRAY = 20


def crop_table(origin: str, rows: list[Row]) -> tuple[pd.DataFrame, list[Check]]:
    """Cut the table out of the rows, and give a check for what is skipped around it.

    The frame's index is the line, and its columns are the places in a row, from 0.
    """
    lines, table = [line for line, _ in rows], [cells for _, cells in rows]
    width = len(table[0])
    if len(table) > 1 and all(len(cells) == width + 1 and cells[-1] for cells in table[1:3]):
        table[0], width = ["", *table[0]], width + 1  # R writes no header above its row names
    names_end, checks = _names_end(table), []
    if (end := _remarks_start(table, names_end)) < len(table):
        checks.append(Check("text-below-table", line=lines[end]))
        lines, table = lines[:end], table[:end]
    longer = []
    for i, cells in enumerate(table):
        if len(cells) < names_end:
            raise _uneven(origin, lines[i], len(cells), lines[0], width)
        if len(cells) > width and any(cells[width:]):
            longer.append(i)
    for i in longer:
        if len(longer) > _few(len(table)) or _may_be_shifted(table[i], table, names_end, width):
            raise _uneven(origin, lines[i], len(table[i]), lines[0], width)
    grid = np.array([(cells + [""] * width)[:width] for cells in table], dtype=object)
    is_filled = grid != ""
    is_stray = _stray_columns(is_filled)
    strays = [(lines[i], next(filter(None, table[i][width:]))) for i in longer]
    strays += [(lines[i], grid[:, is_stray][i, j]) for i, j in np.argwhere(is_filled[:, is_stray])]
    used = np.flatnonzero(is_filled.any(axis=0) & ~is_stray)
    frame = pd.DataFrame(grid[:, used], lines, used.tolist(), dtype=object, copy=False)
    if not strays:
        return frame, checks
    line, text = min(strays)
    checks.append(Check("stray-cells", count=len(strays), example=text, line=line))
    return frame[is_filled[:, used].any(axis=1)], checks


def _few(rows: int) -> int:
    return max(1, rows // ROWS_PER_STRAY) if rows >= FEWEST_ROWS else 0


def _names_end(table: list[list[str]]) -> int:
    """How many cells a row needs: up to the last name, unless that stands alone past a gap."""
    *before, last = (i for i, cell in enumerate(table[0]) if cell)
    is_apart = bool(before) and before[-1] < last - 1
    if is_apart and not any(any(cells[before[-1] + 1 :]) for cells in table[1:]):
        return before[-1] + 1
    return last + 1


def _remarks_start(table: list[list[str]], names_end: int) -> int:
    """The first of the last lines that is too short for a row and holds only a phrase or two."""
    start = len(table)
    for i in range(len(table) - 1, 1, -1):
        filled = [cell for cell in table[i] if cell]
        may_be_value = " " not in filled[0] and any(map(str.isalnum, filled[0]))
        if len(filled) > 2 or may_be_value or any(map(looks_numeric, filled)):
            break
        if len(table[i]) < names_end:
            start = i
    return start


def _may_be_shifted(row: list[str], table: list[list[str]], names_end: int, width: int) -> bool:
    """Whether a stray separator may have pushed the row's last cell out of the table."""
    if not any(row[:width]):
        return False
    others = (cells for cells in table[1:] if cells is not row and any(cells[:width]))
    column = [cells[names_end - 1] for cells in others]
    values = {value for value in column if value.lower() not in MISSING_WORDS}
    are_numbers, are_levels = all(map(looks_numeric, values)), len(values) <= len(column) / 2

    def fits(cell: str) -> bool:
        return looks_numeric(cell) if are_numbers else cell in values or not are_levels

    last, following = row[names_end - 1], row[names_end]
    if not fits(last):
        return last.lower() not in MISSING_WORDS or fits(next(filter(None, row[names_end:])))
    return bool(following) and fits(following)


def _stray_columns(is_filled: np.ndarray) -> np.ndarray:
    """A mask of the side columns with few cells and no name, or just one cell past a gap."""
    counts, is_named = is_filled.sum(axis=0), is_filled[0]
    is_stray = (counts <= _few(len(is_filled))) & ~(is_named & (counts > 1))
    if is_stray.all():
        return ~is_stray
    left, right = np.flatnonzero(~is_stray)[[0, -1]]
    while left > 0 and is_named[left - 1]:
        left -= 1
    while right + 1 < len(counts) and is_named[right + 1]:
        right += 1
    is_stray[left : right + 1] = False
    return is_stray


def _uneven(origin: str, line: int, cells: int, first_line: int, width: int) -> StudyError:
    return StudyError(
        f"{origin}, line {line}: {cells} cells, where line {first_line} has {width}. "
        "Look for a stray separator, a cut-off row or a note below the table. "
        f"If the table starts further down, pass {option('skip_rows')}."
    )
