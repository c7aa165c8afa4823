"""Turns the rows of a text file or a sheet into `Cells`, and finds their titles and header."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.data.formats.cell_texts import CellTexts
from study.data.formats.cells import (
    Cells,
    ErrorCell,
    distinct_names,
    error_checks,
    errors_among,
    tidied,
)
from study.data.formats.grid import crop_table
from study.data.formats.numbers import MISSING_WORDS, are_plain_numbers, looks_numeric
from study.data.formats.orange import OrangeHeader, orange_header
from study.data.formats.rows import Rows
from study.data.limits import require_shape

MOST_EXTRA_HEADERS = 3
JUDGED_ROWS = 1000
_MARKED_NUMBER = re.compile(r"\W*\d*[.,]\d[\W\d]*")  # such as 0.91* or 85.2 (1.3)


def cells_from_rows(origin: str, rows: Rows, header: bool | None) -> Cells:
    """Make `Cells` of a text file's or a sheet's rows, which may include titles and a header."""
    rows, errors = _without_errors(rows)
    table = _table(origin, rows.only(rows.filled > 0), header)
    names = dict(zip(table.places, table.names, strict=True))
    by_column: dict[str, list[ErrorCell]] = {}
    for line, place, text in errors:
        if place + 1 in names:
            by_column.setdefault(names[place + 1], []).append((line, text))
    return replace(table, checks=(*table.checks, *error_checks(by_column)))


def _without_errors(rows: Rows) -> tuple[Rows, list[tuple[int, int, str]]]:
    """The rows with a spreadsheet's errors as empty cells, and each one's line, place and text."""
    content = rows.texts.content.tobytes()
    if b"#" not in content and not (b":" in content and b"Err:" in content):
        return rows, []
    suspects = pc.match_substring_regex(
        rows.texts.arrow.view(pa.large_binary()), "^(#|[Ee][Rr]{2}:)"
    )
    positions = np.flatnonzero(suspects.to_numpy(zero_copy_only=False))
    if not errors_among(rows.texts.distinct(positions)[1] + ["#"]):
        return rows, []
    listed = list(zip(rows.lines.tolist(), rows.as_lists(), strict=True))
    errors = [(line, i, cells[i]) for line, cells in listed for i in errors_among(cells)]
    failed = {text for _, _, text in errors}
    blanked = [
        (line, [tidied("", c) if c in failed else c for c in cells]) for line, cells in listed
    ]
    return Rows.of(blanked), errors


def _table(origin: str, rows: Rows, header: bool | None) -> Cells:
    """Find the table and its header among the rows. With `header` None, guess if it has one."""
    if len(rows) < (1 if header is False else 2):
        raise StudyError(f"{origin} holds no table: it has fewer than two rows.")
    usual = float(np.median(rows.filled[:JUDGED_ROWS]))
    start = next(i for i, cells in enumerate(rows) if not _is_title(cells, usual))
    below = rows.only(slice(start + 1, start + JUDGED_ROWS))
    if header is not False and (declared := orange_header(below)):
        rest = np.delete(np.arange(len(rows)), slice(start + 1, start + 1 + declared.rows))
        return _as_declared(_table(origin, rows.only(rest), header=True), declared)
    texts, grid, checks = crop_table(origin, rows.only(slice(start, None)))
    if start and header is not False and _names_last_column(rows[start - 1], texts, grid):
        start -= 1
        texts, grid, checks = crop_table(origin, rows.only(slice(start, None)))
    if start:
        checks.insert(0, Check("lines-above-table", count=start))
    require_shape(len(grid) - 1, grid.shape[1], origin)
    places = tuple(place + 1 for place in grid.columns)
    repeats = _repeats_of_first_row(texts, grid.to_numpy())
    once = grid.drop(grid.index[repeats]) if len(repeats) else grid
    if header is None and _first_row_is_data(texts, once.to_numpy()):
        header = False
        checks.append(Check("no-header"))
    if header is False:
        numbered = grid.set_axis(list(map(str, places)), axis=1)
        return Cells(origin, texts, numbered, places=places, checks=tuple(checks), has_header=False)
    if len(repeats):
        checks.append(Check("repeated-header", line=grid.index[repeats[0]]))
    given, body = texts.at(grid.to_numpy()[0]).tolist(), once.to_numpy()[1:]
    names = distinct_names(given)
    if extra := _extra_header_rows(texts, body):
        checks.append(Check("extra-headers", count=extra, line=once.index[1]))
    return Cells(
        origin,
        texts,
        pd.DataFrame(body[extra:], once.index[1 + extra :], names, copy=False),
        unnamed=frozenset(() if given[0] else names[:1]),
        places=places,
        checks=tuple(checks),
        header_line=grid.index[0],
        titles=tuple(" ".join(filter(None, cells)) for cells in rows.only(slice(start))),
        extra_headers=tuple(map(tuple, texts.at(body[:extra]))),
    )


def _repeats_of_first_row(texts: CellTexts, grid: Array) -> Array:
    """The numbers of the later rows that equal the first."""
    rows = np.arange(1, len(grid))
    for column in grid.T:
        if not len(rows):
            break
        first = texts.arrow[column[0]]
        rows = rows[pc.equal(texts.arrow.take(column[rows]), first).to_numpy(zero_copy_only=False)]
    return rows


def _values_in(texts: CellTexts, column: Array) -> set[str]:
    return {value for value in texts.distinct(column)[1] if value.lower() not in MISSING_WORDS}


def _as_declared(cells: Cells, declared: OrangeHeader) -> Cells:
    """Apply the types and roles of an Orange header."""
    names = dict(zip(cells.places, cells.names, strict=True))
    categorical, targets, unused = (
        [names[place + 1] for place in places if place + 1 in names]
        for places in (declared.categorical, declared.targets, declared.unused)
    )
    return replace(
        cells,
        categorical=frozenset(categorical),
        target=targets[0] if len(targets) == 1 else None,
        unused=tuple(unused),
        checks=(*cells.checks, Check("orange-header", count=declared.rows)),
    )


def _extra_header_rows(texts: CellTexts, rows: Array) -> int:
    """Count the rows of questions or units below the names, as surveys and instruments have."""
    body = rows[MOST_EXTRA_HEADERS:][:JUDGED_ROWS]
    if len(body) < 2 * MOST_EXTRA_HEADERS:
        return 0
    return next(
        (
            i
            for i in range(MOST_EXTRA_HEADERS)
            if not _describes_columns(texts, rows[i], body, i > 0)
        ),
        MOST_EXTRA_HEADERS,
    )


def _describes_columns(texts: CellTexts, row: Array, body: Array, follows_another: bool) -> bool:
    """Whether a row is a further header.

    No cell fits its column, and some clearly do not. One alone in the first may be a slip.
    """
    above_numbers = above_levels = 0
    for cell, column in zip(texts.at(row), body.T, strict=True):
        if cell.lower() in MISSING_WORDS:
            continue
        values = _values_in(texts, column)
        if cell in values or looks_numeric(cell) or _MARKED_NUMBER.fullmatch(cell):
            return False
        if values and all(map(looks_numeric, values)):
            above_numbers += 1
        elif 0 < len(values) <= len(column) / 2:
            above_levels += 1
    if follows_another:
        return above_numbers + above_levels >= 1
    return above_numbers >= 1 and above_numbers + above_levels >= 2


def _names_last_column(above: list[str], texts: CellTexts, grid: pd.DataFrame) -> bool:
    """A mostly empty line is still the header if it reaches the last column and data follows."""
    last = grid.columns[-1]
    return len(above) > last and bool(above[last]) and _first_row_is_data(texts, grid.to_numpy())


def _is_title(cells: list[str], usual: float) -> bool:
    filled = [cell for cell in cells if cell]
    is_comment = cells[0].startswith("#") and len(filled) < usual
    mostly_empty = len(filled) <= usual / 2 and not all(map(looks_numeric, filled))
    return is_comment or mostly_empty


def _first_row_is_data(texts: CellTexts, grid: Array) -> bool:
    """Whether each cell of the first row would fit the column below it."""
    first = texts.at(grid[0]).tolist()
    counted = [cell for cell in first if cell]
    if any(counted == [str(i + base) for i in range(len(counted))] for base in (0, 1)):
        return False
    fits = []
    for cell, column in zip(first, grid[1:].T, strict=True):
        values = _values_in(texts, column)
        if cell.lower() in MISSING_WORDS or not values:
            continue
        if are_plain_numbers(values) or all(map(looks_numeric, values)):
            fits.append(looks_numeric(cell))
        elif len(values) <= len(column) / 2:
            fits.append(cell in values)
        if fits and not fits[-1]:
            return False
    return bool(fits)
