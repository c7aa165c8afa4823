"""Reads a table from a file: delimited text, a spreadsheet, Parquet or ARFF."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.data.formats.arff import read_arff, require_arff_within_limits
from study.data.formats.cells import Cells, as_text
from study.data.formats.delimited import (
    DelimitedFile,
    delimiter_of,
    require_within_limits,
    text_lines,
)
from study.data.formats.formulas import Place, uncomputed_formulas
from study.data.formats.rows import Rows
from study.data.formats.transposed import oriented_cells_from_frame, oriented_cells_from_rows
from study.data.limits import require_lines, require_shape, require_within
from study.options.reading import RowOptions

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
OPENING_ROWS = 20  # they hold the header, and any rows of units below it
ROWS_AT_ONCE = 20_000


def read_file(path: Path, options: RowOptions) -> Cells:
    """Read a whole file, in the format that its suffix names, or else as delimited text."""
    suffix = path.suffix.lower()
    with reading_errors(path):
        require_within("megabytes", path.stat().st_size / 1e6, path.name)
        if suffix in SPREADSHEETS:
            return _read_sheet(path, options)
        if suffix in PARQUET:
            return _read_parquet(path, options.transpose)
        if suffix == ".arff":
            require_arff_within_limits(path.name, text_lines(path, options.encoding))
            cells = read_arff(path.name, "".join(text_lines(path, options.encoding)))
            return (
                oriented_cells_from_frame(path.name, cells.frame, True)
                if options.transpose
                else cells
            )
        return _delimited(path, options)


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    """Turn any failure while reading into a `StudyError` that names the file."""
    try:
        yield
    except StudyError:
        raise
    except Exception as error:  # each format's library has exceptions of its own
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise StudyError(f"Cannot read {path}: {reason}.") from error


def _delimited(path: Path, options: RowOptions) -> Cells:
    """Read a delimited text file, such as CSV."""
    delimiter = delimiter_of(path, options)
    require_within_limits(path, options, delimiter)
    file = DelimitedFile(path, options, delimiter)
    parts = [file.take(OPENING_ROWS)]  # apart, since titles and headers make them uneven
    while parts[-1]:
        parts.append(file.take(ROWS_AT_ONCE))
    rows = Rows.joined(parts)
    parts.clear()
    table = oriented_cells_from_rows(path.name, rows, options.header, options.transpose)
    return replace(table, delimiter=delimiter)


def _read_sheet(path: Path, options: RowOptions) -> Cells:
    """Read the sheet that was named, or else the only visible one that has cells."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with CalamineWorkbook.from_path(path) as book:
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise unknown("sheet", options.sheet, book.sheet_names)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [options.sheet] if options.sheet else visible
        merges = path.suffix.lower() != ".ods"
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise StudyError(
            f"{path.name} has several sheets. Choose one with {option('sheet')}: {names}."
        )
    if sheets and (end := sheets[0].end):
        require_lines(end[0] + 1, end[1] + 1, path.name)
    table: list[Any] = sheets[0].to_python(False, preserve_errors=True) if sheets else []
    merged = sheets[0].merged_cell_ranges if sheets and merges else []
    for (top, left), (bottom, _) in merged:
        for row in table[top + 1 : bottom + 1]:  # a cell merged downwards speaks for all its rows
            if left < len(row):  # an empty one may lie beyond the table
                row[left] = table[top][left]
    rows = [
        (line, [cell.value if type(cell) is CellError else as_text(cell) for cell in row])
        for line, row in enumerate(table[options.skip_rows :], start=options.skip_rows + 1)
    ]
    uncomputed = uncomputed_formulas(path, sheets[0].name) if sheets else []
    if sum(any(cells) for _, cells in rows) < 2:
        _refuse_uncomputed(path.name, uncomputed)
    cells = oriented_cells_from_rows(path.name, Rows.of(rows), options.header, options.transpose)
    lines, places = set(cells.lines), set(cells.places)
    if options.transpose:
        lines, places = {line for line, _ in rows}, lines
    _refuse_uncomputed(path.name, [at for at in uncomputed if at[0] in lines and at[1] in places])
    return cells


def _refuse_uncomputed(name: str, formulas: list[Place]) -> None:
    if formulas:
        line, column = formulas[0]
        raise StudyError(
            f"{name}, line {line}, column {column}: this formula has no saved value "
            f"({len(formulas)} in all). Open the workbook in a spreadsheet program and save it, "
            "so that they are computed."
        )


def _read_parquet(path: Path, transpose: bool) -> Cells:
    """Read a Parquet file, and restore its categorical columns."""
    from pyarrow.parquet import read_metadata, read_schema

    metadata = read_metadata(path)
    require_shape(metadata.num_rows, metadata.num_columns, path.name)
    frame = pd.read_parquet(path)
    # Only categories of text come back as categories. The others are named in the metadata.
    for column in (read_schema(path).pandas_metadata or {}).get("columns", ()):
        name = column["name"]
        if (
            column["pandas_type"] == "categorical"
            and name in frame
            and frame[name].dtype != "category"
        ):
            values = frame[name].convert_dtypes().astype(object)
            frame[name] = pd.Categorical(values, ordered=column["metadata"]["ordered"])
    return oriented_cells_from_frame(path.name, frame, transpose)
