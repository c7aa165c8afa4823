"""Reads a table from a file: delimited text, a spreadsheet, Parquet or ARFF."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.data.formats.arff import read_arff, require_arff_within_limits
from study.data.formats.cells import Cells, as_text
from study.data.formats.formulas import Place, uncomputed_formulas
from study.data.formats.grid import Row
from study.data.formats.transposed import oriented_cells_from_frame, oriented_cells_from_rows
from study.data.limits import require_lines, require_shape, require_within
from study.options.reading import RowOptions

DELIMITERS = "\t;|, "  # the first wins a tie, since commas also occur within numbers
SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# The delimiter is judged from the first rows: fewer where they are long.
MOST_JUDGED, FEWEST_JUDGED, JUDGED_CHARACTERS = 200, 20, 1_000_000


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
            require_arff_within_limits(path.name, _lines(path, options.encoding))
            cells = read_arff(path.name, "".join(_lines(path, options.encoding)))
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


def _lines(path: Path, encoding: str) -> Iterator[str]:
    """A text file's lines, one at a time, so that a table past a limit is never all in memory."""
    try:
        with path.open(encoding=encoding) as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except (UnicodeError, LookupError) as error:
        raise StudyError(
            f"Cannot read {path} as {encoding} ({error}). "
            f"If it is text, name its encoding with {option('encoding')}, such as cp1252, gbk or "
            "utf-16. If it is compressed or in another format, save it as CSV, Excel, Parquet or "
            "ARFF."
        ) from error


def table_lines(path: Path, options: RowOptions) -> Iterator[str]:
    """A text file's lines. Skipped ones come empty, so that messages count as the file does."""
    for number, line in enumerate(_lines(path, options.encoding)):
        yield line if number >= options.skip_rows else "\n"


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    first_line = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield first_line, cells
        first_line = reader.line_num + 1


def _refuse_open_quote(name: str, lines: Iterable[str], delimiter: str) -> None:
    """Raise if a quote is never closed.

    A cell may span lines if its quote closes at the cell's end, as RFC 4180 has it.
    """
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    trimmed = (padding.sub('"', line) for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first_line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > first_line:  # a stray quote within one line swallows no rows
                raise StudyError(
                    f"{name}, line {first_line}: a quote is opened and not closed."
                ) from None


def _delimiter_consistency(lines: Iterable[str], delimiter: str) -> float:
    """The share of the first rows that this delimiter cuts into the same number of cells."""
    widths: Counter[int] = Counter()
    trimmed: Counter[int] = Counter()  # as if no row had separators at its end
    characters = 0
    with suppress(csv.Error):  # under a wrong delimiter, a long line is too large for one cell
        for _, cells in islice(_rows(lines, delimiter), MOST_JUDGED):
            widths[len(cells)] += 1
            trimmed[len(cells) - next(i for i, cell in enumerate(reversed(cells)) if cell)] += 1
            characters += len(cells) + sum(map(len, cells))
            if characters > JUDGED_CHARACTERS and widths.total() >= FEWEST_JUDGED:
                break
    most = max((n for width, n in (widths | trimmed).items() if width > 1), default=0)
    share = most / (widths.total() or 1)
    return share / 2 if delimiter == " " else share


def delimiter_of(path: Path, options: RowOptions, fewest_columns: int = 2) -> str:
    """Guess the delimiter: the one that most often cuts the first rows into equally many cells."""
    consistency = {
        mark: _delimiter_consistency(table_lines(path, options), mark) for mark in DELIMITERS
    }
    delimiter = max(consistency, key=lambda mark: consistency[mark])
    if not consistency[delimiter] and fewest_columns > 1:
        below = (
            f" below the {options.skip_rows} of {option('skip_rows')}" if options.skip_rows else ""
        )
        raise StudyError(f"{path.name} holds no table: no line{below} has two columns.")
    return delimiter


def _delimited(path: Path, options: RowOptions) -> Cells:
    """Read a delimited text file, such as CSV."""
    delimiter = delimiter_of(path, options)
    # A first pass only counts, and keeps nothing.
    for count, (_, cells) in enumerate(_rows(table_lines(path, options), delimiter), start=1):
        require_lines(count, len(cells), path.name)
    rows = list(text_rows(path, options, delimiter))
    table = oriented_cells_from_rows(path.name, rows, options.header, options.transpose)
    return replace(table, delimiter=delimiter)


def text_rows(path: Path, options: RowOptions, delimiter: str) -> Iterator[Row]:
    """A text file's rows that are not empty, each as its line number and stripped cells."""
    are_quotes_checked = False
    for line, cells in _rows(table_lines(path, options), delimiter):
        cells = list(map(str.strip if "".join(cells).isascii() else as_text, cells))
        if not are_quotes_checked and "\n" in "".join(cells):
            _refuse_open_quote(path.name, table_lines(path, options), delimiter)
            are_quotes_checked = True
        yield line, cells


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
    cells = oriented_cells_from_rows(path.name, rows, options.header, options.transpose)
    lines, places = set(cells.frame.index), set(cells.places)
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
