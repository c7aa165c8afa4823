"""The file formats: delimited text, spreadsheets, Parquet and ARFF."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from study.data.cells import Cells, Row, as_text, cells_from_frame, cells_from_rows
from study.data.limits import LIMITS, require_lines, require_shape, require_within
from study.data.source import DataSource
from study.errors import StudyError, unknown

DELIMITERS = "\t;|, "  # the first wins a tie, since commas also occur within numbers
SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# The delimiter is judged from the first rows: fewer where they are long.
MOST_JUDGED, FEWEST_JUDGED, JUDGED_CHARACTERS = 200, 20, 1_000_000


def read_file(path: Path, source: DataSource) -> Cells:
    suffix = path.suffix.lower()
    try:
        require_within("megabytes", path.stat().st_size / 1e6, path.name)
        if suffix in SPREADSHEETS:
            return _read_sheet(path, source)
        if suffix in (".parquet", ".pq"):
            return _read_parquet(path)
        if suffix == ".arff":
            _require_arff_within_limits(path.name, _lines(path, source.encoding))
            return read_arff(path.name, "".join(_lines(path, source.encoding)))
        return _delimited(path, source)
    except StudyError:
        raise
    except Exception as error:  # each format's library has exceptions of its own
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise StudyError(f"Cannot read {path}: {reason}.") from error


def _lines(path: Path, encoding: str) -> Iterator[str]:
    """One at a time, so that a table past a limit is never all in memory."""
    try:
        with path.open(encoding=encoding) as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except (UnicodeError, LookupError) as error:
        raise StudyError(
            f"Cannot read {path} as {encoding} ({error}). "
            "If it is text, name its encoding with --encoding, such as cp1252, gbk or utf-16. "
            "If it is compressed or in another format, save it as CSV, Excel, Parquet or ARFF."
        ) from error


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    first_line = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield first_line, cells
        first_line = reader.line_num + 1


def _refuse_open_quote(name: str, rows: list[Row], delimiter: str) -> None:
    """A quote that is never closed swallows the rows below it into one cell."""
    width = max(len(cells) for _, cells in rows)
    for line, cells in rows:
        for cell in cells if "\n" in "".join(cells) else ():
            if "\n" in cell and cell.split("\n")[1].count(delimiter) == width - 1 > 1:
                raise StudyError(f"{name}, line {line}: a quote is opened and not closed.")


def _steadiness(lines: Iterable[str], delimiter: str) -> float:
    """The share of the first rows that this delimiter cuts into the same number of cells."""
    widths: Counter[int] = Counter()
    characters = 0
    with suppress(csv.Error):  # under a wrong delimiter, a long line is too large for one cell
        for _, cells in islice(_rows(lines, delimiter), MOST_JUDGED):
            widths[len(cells)] += 1
            characters += len(cells) + sum(map(len, cells))
            if characters > JUDGED_CHARACTERS and widths.total() >= FEWEST_JUDGED:
                break
    share = max((n for width, n in widths.items() if width > 1), default=0) / (widths.total() or 1)
    return share / 2 if delimiter == " " else share


def _delimited(path: Path, source: DataSource) -> Cells:
    steadiness = {mark: _steadiness(_lines(path, source.encoding), mark) for mark in DELIMITERS}
    delimiter = max(steadiness, key=lambda mark: steadiness[mark])
    if not steadiness[delimiter]:
        raise StudyError(f"{path.name} holds no table: no line has two columns.")
    # A first pass only counts, and keeps nothing.
    for count, (_, cells) in enumerate(_rows(_lines(path, source.encoding), delimiter), start=1):
        require_lines(count, len(cells), path.name)
    rows = [
        (line, list(map(str.strip if "".join(cells).isascii() else as_text, cells)))
        for line, cells in _rows(_lines(path, source.encoding), delimiter)
    ]
    _refuse_open_quote(path.name, rows, delimiter)
    return replace(cells_from_rows(path.name, rows, source.header), delimiter=delimiter)


def _read_sheet(path: Path, source: DataSource) -> Cells:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        if source.sheet is not None and source.sheet not in book.sheet_names:
            raise unknown("sheet", source.sheet, book.sheet_names)
        names = [source.sheet] if source.sheet else book.sheet_names
        merges = path.suffix.lower() != ".ods"
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise StudyError(f"{path.name} has several sheets. Choose one with --sheet: {names}.")
    if sheets and (end := sheets[0].end):
        require_lines(end[0] + 1, end[1] + 1, path.name)
    table = sheets[0].to_python(False) if sheets else []
    for (top, left), (bottom, _) in sheets[0].merged_cell_ranges if sheets and merges else ():
        for row in table[top + 1 : bottom + 1]:  # a cell merged downwards speaks for all its rows
            row[left] = table[top][left]
    rows = [(line, [as_text(cell) for cell in row]) for line, row in enumerate(table, start=1)]
    return cells_from_rows(path.name, rows, source.header)


def _read_parquet(path: Path) -> Cells:
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(path)
    require_shape(metadata.num_rows, metadata.num_columns, path.name)
    return cells_from_frame(path.name, pd.read_parquet(path))


_ATTRIBUTE_TYPE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+){}\b.*$"""


def _require_arff_within_limits(origin: str, lines: Iterable[str]) -> None:
    rows = columns = 0
    for line in lines:
        start = line.lstrip()[:10].lower()
        columns += start == "@attribute"
        rows += start[:1] not in ("", "@", "%")
        require_shape(rows, columns, origin)


def read_arff(origin: str, text: str) -> Cells:
    import arff

    # The library knows no dates, and cuts the decimals off a column declared as integer.
    text = re.sub(_ATTRIBUTE_TYPE.format("date"), r"\1string", text)
    text = re.sub(_ATTRIBUTE_TYPE.format("(?:integer|real)"), r"\1numeric", text)
    try:
        table = arff.loads(text, return_type=arff.DENSE_GEN)
        names = [name for name, _ in table["attributes"]]
        most = min(LIMITS["rows"], LIMITS["cells"] // len(names)) + 1
        frame = pd.DataFrame(list(islice(table["data"], most)), columns=names, dtype=object)
    except arff.ArffException as error:
        raise StudyError(f"Cannot read {origin} as ARFF: {error}") from error
    kinds = {
        name: "category" if isinstance(kind, list) else float if kind == "NUMERIC" else object
        for name, kind in table["attributes"]
    }
    return cells_from_frame(origin, frame.astype(kinds))
