"""Cuts a rectangular table out of rows of any length, without the stray cells around it."""

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cell_texts import CellTexts
from study.data.formats.numbers import MISSING_WORDS, looks_numeric
from study.data.formats.rows import Rows

FEWEST_ROWS = 4  # in fewer, a stray cell cannot be told from a column
ROWS_PER_STRAY = 20


def crop_table(origin: str, rows: Rows) -> tuple[CellTexts, pd.DataFrame, list[Check]]:
    """Cut the table out of the rows, and give a check for what is skipped around it.

    The frame holds positions in the texts. Its index is the line, and its columns are the places
    in a row, from 0.
    """
    width, first_line = int(rows.widths[0]), int(rows.lines[0])
    following = rows.only(slice(1, 3))
    if len(following) and all(following.widths == width + 1) and all(following.column(width)):
        header = Rows.of([(first_line, ["", *rows[0]])])  # R writes none above its row names
        rows, width = Rows.joined([header, rows.only(slice(1, None))]), width + 1
    names_end, checks = _names_end(rows), []
    if (end := _remarks_start(rows, names_end)) < len(rows):
        checks.append(Check("text-below-table", line=int(rows.lines[end])))
        rows = rows.only(slice(end))
    lines = rows.lines
    for i in np.flatnonzero(rows.widths < names_end)[:1]:
        raise _uneven(origin, lines[i], rows.widths[i], first_line, width)
    texts, grid = rows.rectangle(width)
    is_filled = texts.is_filled[grid.T].T
    filled = is_filled.sum(axis=1)
    longer = np.flatnonzero(rows.filled > filled).tolist()
    last_cells = texts.at(grid[:, names_end - 1]) if longer else np.empty(0)
    for i in longer:
        others = np.delete(last_cells, [0, i])[np.delete(filled, [0, i]) > 0].tolist()
        if len(longer) > _few(len(rows)) or _may_be_shifted(rows[i], others, names_end, width):
            raise _uneven(origin, lines[i], rows.widths[i], first_line, width)
    is_stray = _stray_columns(is_filled)
    strays = [(lines[i], next(filter(None, rows[i][width:]))) for i in longer]
    beside = is_filled[:, is_stray]
    strays += zip(lines[beside.nonzero()[0]], texts.at(grid[:, is_stray][beside]), strict=True)
    used = np.flatnonzero(is_filled.any(axis=0) & ~is_stray)
    frame = pd.DataFrame(grid.T[used].T if len(used) < width else grid, lines, used, copy=False)
    if not strays:
        return texts, frame, checks
    line, text = min(strays)
    checks.append(Check("stray-cells", count=len(strays), example=text, line=int(line)))
    return texts, frame[is_filled[:, used].any(axis=1)], checks


def _few(rows: int) -> int:
    return max(1, rows // ROWS_PER_STRAY) if rows >= FEWEST_ROWS else 0


def _names_end(table: Rows) -> int:
    """How many cells a row needs: up to the last name, unless that stands alone past a gap."""
    *before, last = (i for i, cell in enumerate(table[0]) if cell)
    is_apart = bool(before) and before[-1] < last - 1
    if is_apart and not any(any(cells[before[-1] + 1 :]) for cells in table.only(slice(1, None))):
        return before[-1] + 1
    return last + 1


def _remarks_start(table: Rows, names_end: int) -> int:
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


def _may_be_shifted(row: list[str], column: list[str], names_end: int, width: int) -> bool:
    """Whether a stray separator may have pushed the row's last cell out of the table.

    `column` has the other rows' last cells.
    """
    if not any(row[:width]):
        return False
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
