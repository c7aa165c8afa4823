"""Reads a new table for a model: its encoded rows and IDs in batches, and then the checks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array, Texts
from study.core.errors import StudyError
from study.core.read_ahead import read_ahead
from study.data.formats.cells import Cells, without_errors_in
from study.data.new_rows.batches import Batch, batches_of
from study.data.new_rows.coding import RowEncoder
from study.data.new_rows.names import match_columns, require_columns
from study.data.new_rows.shifts import Shifts
from study.data.schema.column_samples import refuse_attributes_in_rows
from study.data.schema.saved_schema import other_columns, rows_with_value, unused_columns
from study.options.reading import RowOptions


@dataclass(frozen=True, eq=False)
class NewRows:
    """One batch of encoded rows, in the table's own order."""

    X: Array  # coded as the training Dataset's X is
    ids: pd.DataFrame  # the columns that identify a row, as they were written, by its line
    cells: Cells  # all its columns that were read
    has_value: Array  # a mask of the rows that have enough values for a prediction
    texts: Texts  # what the codes in its columns of text stand for


def joined_texts(parts: Iterable[Texts]) -> Texts:
    """The texts of several batches or tables together. A text has the same code in each."""
    joined: Texts = {}
    for texts in parts:
        for name, own in texts.items():
            joined.setdefault(name, {}).update(own)
    return joined


class NewTable:
    """A table to predict on, which yields `NewRows` in batches.

    `reading` is a model's, and `data` a file's path or a table. Other columns are ignored. The
    attributes are known once all batches have been taken. Columns that the model was offered and
    does not use are skipped where the format allows, unless it `reads_unused`.
    """

    def __init__(
        self,
        reading: dict[str, Any],
        data: Any,
        options: RowOptions | None,
        reads_unused: bool = False,
    ) -> None:
        options = options or RowOptions()
        if options.header is None:
            options = options.model_copy(update={"header": reading["header"]})
        self._reading, self._data, self._options = reading, data, options
        self._skipped = set(() if reads_unused else unused_columns(reading))
        self.checks: list[Check] = []
        self.skips_lines = False
        self.lines_without_value: list[int] = []

    def __iter__(self) -> Iterator[NewRows]:
        reading = self._reading
        needed, others = [column["name"] for column in reading["columns"]], other_columns(reading)
        encoder, shifts = RowEncoder(reading, self._options), Shifts(reading)
        checks: dict[Check, None] = {}
        origin, rows, header_line, last_line = "The new table", 0, 0, 0
        for batch in read_ahead(batches_of(self._data, self._options, needed, self._skipped)):
            cells, lines = batch.cells, batch.cells.lines.to_numpy()
            origin, header_line = cells.origin, cells.header_line
            if needed and not cells.is_transposed and not set(needed) & set(cells.names):
                refuse_attributes_in_rows(cells, needed)
            names = require_columns(origin, needed, list(cells.names), others)
            texts = [names[c["name"]] for c in reading["columns"] if c["kind"] == "text"]
            checks |= dict.fromkeys(without_errors_in(texts, cells.checks))
            last_line = max(last_line, batch.last_line)
            if not len(lines):
                continue
            X = encoder.code(cells, names) if needed else np.empty((len(lines), 0))
            ids = _ids(reading["ids"], needed, batch)
            read = NewRows(X, ids, cells, rows_with_value(reading, X), encoder.texts)
            shifts.add(X if read.has_value.all() else X[read.has_value], lines[read.has_value])
            self.lines_without_value += lines[~read.has_value].tolist()
            rows, last_line = rows + len(lines), max(lines[-1], last_line)
            yield read
        if not rows:
            raise StudyError(f"{origin} has no rows to predict.")
        self.checks = [*checks, *encoder.checks, *shifts.checks(origin, encoder.unseen)]
        self.skips_lines = last_line - header_line > rows


def _ids(ids: list[str], needed: list[str], batch: Batch) -> pd.DataFrame:
    """The batch's columns that identify a row, to be written beside its prediction."""
    cells = batch.cells
    wanted = {
        *match_columns(ids, cells.names, needed).values(),
        *cells.index,
        *cells.unnamed,
    }
    names = [name for name in cells.names if name in wanted]
    if batch.typed is not None:
        return batch.typed[names].set_axis(cells.lines)
    found = pd.DataFrame({name: cells.column(name) for name in names}, cells.lines)
    whole = [n for n in names if found[n].dtype != object and (found[n].dropna() % 1 == 0).all()]
    return found.astype(dict.fromkeys(whole, "Int64"))
