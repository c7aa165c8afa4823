"""Finds a column that counts how many rows each row stands for, and writes those rows out."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.data.formats.cells import Cells
from study.data.limits import require_shape
from study.data.roles.weights import number_columns, read_amounts
from study.data.schema.column_types import ColumnReader

COUNT_NAME = re.compile(r"freq|frequency|counts?|n|n obs|fweight|freq(uency)? (weight|wt)")
LEAST_FILLED = 0.75  # of the combinations of levels, in a table of counts


def count_column(reader: ColumnReader) -> tuple[str | None, list[Check]]:
    """The column of counts that the user named, or else that of a plain contingency table.

    Such a table has one row for nearly every combination of its other columns' levels.
    """
    if reader.options.count is not None:
        return reader.options.count, []
    for values in number_columns(reader, COUNT_NAME):
        if not ((values >= 0) & (values % 1 == 0)).all() or values.nunique() < 2:
            continue
        others = reader.cells.frame.drop(columns=[values.name, *reader.options.drop])
        others = others.drop(columns=[c for c in others if _numbers_the_rows(reader, c)])
        sizes = others.nunique(dropna=False)
        if reader.options.target not in others or others.duplicated().any():
            continue
        if len(others) >= LEAST_FILLED * np.prod(sizes.to_numpy(float)):
            facts = {"column": values.name, "rows": len(values), "total": int(values.sum())}
            return str(values.name), [Check("counts-found", **facts)]
        if sizes.max() <= len(others) ** 0.5:
            return None, [Check("may-be-counts", column=values.name)]
    return None, []


def _numbers_the_rows(reader: ColumnReader, name: str) -> bool:
    """Whether a column counts the rows from 0 or 1, as one that R or pandas has saved does."""
    numbers = pd.to_numeric(reader.cells.column(name), errors="coerce").to_numpy(float)
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def read_counts(reader: ColumnReader, name: str) -> Array:
    """Read the counts. Raises unless they are whole numbers whose rows can all be held."""
    counts = read_amounts(reader, name, "count")
    if (is_broken := counts % 1 != 0).any():
        raise StudyError(
            f"{reader.place(name, is_broken)}: a count must be a whole number, and this is "
            f"{counts[is_broken].iloc[0]:g}. Is the column a sampling weight?"
        )
    origin = f"{reader.cells.origin}, with each row repeated {name!r} times,"
    require_shape(int(counts.sum()), reader.cells.stored.shape[1], origin)
    return counts.to_numpy(int)


def with_rows_repeated(cells: Cells, counts: Array) -> Cells:
    """The table with each row as many times as its count. A row's first copy keeps its line."""
    frame = cells.stored.iloc[np.repeat(np.arange(len(counts)), counts)]
    copies = np.arange(len(frame)) - np.repeat(counts.cumsum() - counts, counts)
    named = zip(frame.index, copies.tolist(), strict=True)
    lines = pd.Index([f"{line}, copy {copy + 1}" if copy else line for line, copy in named])
    test_lines = frozenset(lines[frame.index.isin(cells.test_lines)])
    return replace(cells, stored=frame.set_axis(lines), test_lines=test_lines)
