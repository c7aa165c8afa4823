"""Detects a table whose samples are its columns, and picks the default target."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse

import numpy as np

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_text, without_duplicate_suffix
from study.data.formats.measurements import is_known_unit
from study.data.formats.numbers import MISSING_WORDS, SIMPLE_NUMBER, looks_numeric

FEWEST_SAMPLES, SAMPLES_PER_CLASS = 6, 3
JUDGED_ROWS, EDGE_ROWS = 50, 5
MOSTLY = 0.9
_TARGET_NAME = re.compile(r"(?i)class|label|target|outcome|diagnosis|group|status|condition|y")
_TYPE_NAME = re.compile(r"(?i)int(eger)?\d*|float\d*|double|real|num(eric|ber)?|continuous|%")


def refuse_samples_in_columns(cells: Cells, target: str | None) -> None:
    """Raise if the table seems to need transposing.

    `target` is the name that was given, if no column has it.
    """
    if cells.is_transposed or not _has_row_names(cells):
        return
    if target is not None:
        if target.casefold() in {name.casefold() for name in _row_names(cells)}:
            raise _in_columns(cells, f"{target!r} names a row and no column", "")
    elif (name := _row_of_classes(cells)) is not None:
        raise _in_columns(
            cells,
            f"{f'the row {name!r}' if name else 'a row with no name'} seems to hold their classes",
            f" If each row is a sample after all, name the {option('target')}.",
        )


def refuse_attributes_in_rows(cells: Cells, needed: Collection[str]) -> None:
    """Raise if the columns that a model needs are found as the table's rows."""
    names = _row_names(cells)
    found = set(needed).intersection(names)
    if len(found) > min(len(needed), len(names)) / 2:
        raise _in_columns(cells, f"the model's columns, such as {min(found)!r}, are rows", "")


def default_target(cells: Cells) -> tuple[str, str]:
    """The target's name where none is given, and why it was chosen.

    A transposed table tends to have its classes above the measurements.
    """
    if cells.is_transposed:
        frame = cells.frame
        columns = dict(zip(frame.columns, frame.to_numpy().T.tolist(), strict=True))
        few = [name for name, values in columns.items() if _are_classes(values)]
        named = [name for name in few if _TARGET_NAME.fullmatch(name)]
        for found in (named, [name for name in few if _are_words(columns[name])]):
            if len(found) == 1:
                return found[0], "the row that looks like classes"
    return cells.names[-1], "the last column"


def _are_words(values: Sequence[str]) -> bool:
    return not any(map(looks_numeric, values))


def _in_columns(cells: Cells, evidence: str, otherwise: str) -> StudyError:
    return StudyError(
        f"{cells.origin} seems to have its samples in columns: {evidence}. Pass "
        f"{option('transpose', True)} to read each column as a sample.{otherwise}"
    )


def _row_names(cells: Cells) -> list[str]:
    first = map(as_text, cells.column(cells.names[0]).tolist())
    return [*(row[0] for row in cells.extra_headers), *first]


def _has_row_names(cells: Cells) -> bool:
    if len(cells.names) <= FEWEST_SAMPLES or not cells.is_text(cells.names[0]):
        return False
    names = {*(row[0] for row in cells.extra_headers), *cells.distinct(cells.names[0])[1]}
    return len(names) > MOSTLY * (len(cells.extra_headers) + len(cells.lines))


def _are_classes(values: Sequence[str]) -> bool:
    sizes = Counter({v: n for v, n in Counter(values).items() if v.lower() not in MISSING_WORDS})
    is_filled = sizes.total() >= MOSTLY * len(values)
    return is_filled and 2 <= len(sizes) <= len(values) / SAMPLES_PER_CLASS


def _rows(cells: Cells, places: Sequence[int]) -> Iterator[list[str]]:
    rows = cells.only(places).frame.to_numpy().tolist()
    return ([cell if type(cell) is str else as_text(cell) for cell in row] for row in rows)


def _row_of_classes(cells: Cells) -> str | None:
    """The name of a row of a few repeated values, at the edge of a table that is all numbers."""
    rows = range(len(cells.lines))
    usual = [set(row[1:]) for row in _rows(cells, rows[:: len(rows) // JUDGED_ROWS + 1])]
    are_numbers = [
        all(looks_numeric(cell) or cell.lower() in MISSING_WORDS for cell in others)
        for others in (filterfalse(SIMPLE_NUMBER.fullmatch, row) for row in usual)
    ]
    if sum(are_numbers) <= len(usual) / 2:
        return None
    edges = _rows(cells, [*rows[:EDGE_ROWS], *rows[-EDGE_ROWS:]])
    usual_variety = np.median(list(map(len, usual)))
    for name, *values in (*cells.extra_headers, *edges):
        if not _are_classes(values):
            continue
        if _TARGET_NAME.fullmatch(name) and len(set(values)) < usual_variety:
            return name
        if _are_words(values) and not _are_units_or_types(set(values)):
            return name
    # The header itself may hold the classes, if every one of its names comes again.
    corner, *header = cells.names
    stems = [
        stem if (stem := without_duplicate_suffix(name)) in cells.names else name for name in header
    ]
    return corner if _are_classes(stems) and min(Counter(stems).values()) > 1 else None


def _are_units_or_types(words: Collection[str]) -> bool:
    """Whether these are a second header's units or types. One letter is as likely a class."""
    found = [w for w in words if (len(w) > 1 and is_known_unit(w)) or _TYPE_NAME.fullmatch(w)]
    return len(found) >= len(words) / 2
