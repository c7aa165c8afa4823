"""Transposes a table that has a sample in each column, as tables of genes and spectra do."""

from dataclasses import replace

import pandas as pd

from study.core.checks import Check
from study.data.formats.cells import Cells, as_text
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.numbers import looks_numeric
from study.data.formats.row_cells import cells_from_rows
from study.data.formats.rows import Row, Rows
from study.data.limits import require_shape


def oriented_cells_from_rows(
    origin: str, rows: Rows, header: bool | None, transpose: bool
) -> Cells:
    """Make `Cells` of a file's rows, transposed if that is asked for."""
    if not transpose:
        return cells_from_rows(origin, rows, header)
    # Titles and footnotes lie around the table as it was saved, so they go first.
    saved = cells_from_rows(origin, rows, header=False)
    columns = zip(saved.places, saved.frame.to_numpy().T.tolist(), strict=True)
    cells = _from_columns(origin, list(columns), header)
    return replace(cells, checks=(*saved.checks, *cells.checks))


def oriented_cells_from_frame(origin: str, frame: pd.DataFrame, transpose: bool) -> Cells:
    """Make `Cells` of a DataFrame, transposed if that is asked for.

    To be transposed, a frame has its attributes' names in its index or its first column.
    """
    if not transpose:
        return cells_from_frame(origin, frame)
    require_shape(frame.shape[1], len(frame), origin)
    has_own_index = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    columns = [[name, *values.tolist()] for name, values in frame.items()]
    if has_own_index or all(dtype.kind in "iuf" for dtype in frame.dtypes):
        columns.insert(0, [frame.index.name, *frame.index])
    texts = [list(map(as_text, column)) for column in columns]
    return _from_columns(origin, list(enumerate(texts, start=1)), header=True)


def _from_columns(origin: str, columns: list[Row], header: bool | None) -> Cells:
    cells = cells_from_rows(f"{origin} (transposed)", Rows.of(columns), header)
    first = cells.column(cells.names[0])
    # The file's top row names the samples, whatever stands in its corner.
    names_samples = first.is_unique and not any(map(looks_numeric, first))
    return replace(
        cells,
        unnamed=frozenset([str(first.name)]) if names_samples else cells.unnamed,
        checks=(Check("transposed"), *cells.checks),
        is_transposed=True,
    )
