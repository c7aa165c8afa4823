"""Cuts a delimited text file, such as CSV, into rows of cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cell_texts import CellTexts
from study.data.formats.cells import as_text
from study.data.formats.rows import Row, Rows
from study.data.limits import TooLarge, require_lines
from study.options.reading import RowOptions

DELIMITERS = "\t;|, "  # the first wins a tie, since commas also occur within numbers
# The delimiter is judged from the first rows: fewer where they are long.
MOST_JUDGED, FEWEST_JUDGED, JUDGED_CHARACTERS = 200, 20, 1_000_000
FEWEST_FOR_ARROW = 50  # lines, since it takes a while over each column
_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def text_lines(path: Path, encoding: str) -> Iterator[str]:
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
    lines = text_lines(path, options.encoding)
    return chain(("\n" for _ in islice(lines, options.skip_rows)), lines)


def _rows(lines: Iterable[str], delimiter: str, last_line: float = np.inf) -> Iterator[Row]:
    """The rows that are not empty, as far as they begin by `last_line`."""
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    first_line = 1
    for cells in reader:
        if any(map(str.strip, cells)):
            yield first_line, cells
        if (first_line := reader.line_num + 1) > last_line:
            return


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


def require_within_limits(path: Path, options: RowOptions, delimiter: str) -> None:
    """Raise if the file has too many rows or cells. This only counts, and keeps nothing."""
    marks = Counter(line.count(delimiter) for line in table_lines(path, options))
    try:
        require_lines(marks.total(), max(marks) + 1, path.name)
    except TooLarge:  # unless that was for empty lines, or for delimiters within quotes
        for count, (_, cells) in enumerate(_rows(table_lines(path, options), delimiter), start=1):
            require_lines(count, len(cells), path.name)


class DelimitedFile:
    """Gives a text file's rows that are not empty, with their cells stripped, some at a time."""

    def __init__(self, path: Path, options: RowOptions, delimiter: str) -> None:
        self._path, self._options, self._delimiter = path, options, delimiter
        self._lines, self._lines_read = table_lines(path, options), 0
        self._are_quotes_checked = False
        self.last_line = 0  # of those read so far that hold separators at least

    def take(self, count: int) -> Rows:
        """The next rows. They are fewer than `count` only at the end of the file."""
        parts = []
        while count and (lines := list(islice(self._lines, count))):
            numbers = self._lines_read + 1 + np.arange(len(lines))
            if (texts := _columns_of_even_lines(lines, self._delimiter)) is None:
                rows = self._uneven_rows(lines)
            else:
                rows = Rows.of_columns(texts, numbers)
            self._lines_read += len(lines)
            blank = next((i for i, line in enumerate(reversed(lines)) if line.strip("\n ")), None)
            self.last_line = self.last_line if blank is None else self._lines_read - blank
            parts.append(rows.only(rows.filled > 0))
            count -= len(parts[-1])
        return Rows.joined(parts)

    def _uneven_rows(self, lines: list[str]) -> Rows:
        """The rows that begin in these lines. Any further lines of the last are added to them."""
        count, rows = len(lines), []

        def further() -> Iterator[str]:
            for line in self._lines:
                lines.append(line)
                yield line

        for line, cells in _rows(chain(lines[:count], further()), self._delimiter, count):
            cells = list(map(str.strip if "".join(cells).isascii() else as_text, cells))
            if not self._are_quotes_checked and "\n" in "".join(cells):
                whole = table_lines(self._path, self._options)
                _refuse_open_quote(self._path.name, whole, self._delimiter)
                self._are_quotes_checked = True
            rows.append((self._lines_read + line, cells))
        return Rows.of(rows)


def _columns_of_even_lines(lines: list[str], delimiter: str) -> CellTexts | None:
    """The stripped cells, column after column, if each line is one row and all are equally long.

    Arrow parses no other lines, and knows of no quote that follows a space.
    """
    if len(lines) < FEWEST_FOR_ARROW or delimiter == " ":
        return None
    text = "".join(lines)
    has_quotes = '"' in text
    if has_quotes and (f'{delimiter} "' in text or '  "' in text or '\n "' in f"\n{text}"):
        return None
    if text.startswith("\ufeff") or not unicodedata.is_normalized("NFC", text):
        return None
    content = text.encode()
    try:
        names = [str(place) for place in range(len(next(csv.reader(lines, delimiter=delimiter))))]
        table = pa.csv.read_csv(
            pa.BufferReader(content),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pa.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pa.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except (pa.ArrowInvalid, csv.Error, OverflowError):
        return None
    if not names or len(table) != len(lines):
        return None
    texts = CellTexts(
        pa.concat_arrays([part for column in table.columns for part in column.chunks])
    )
    if has_quotes and (texts.content == ord("\n")).any():  # the last line leaves a quote open
        return None
    if np.diff(texts.offsets).max() > csv.field_size_limit():
        return None
    first, last = (texts.content.take(texts.offsets - back, mode="clip") for back in (0, 1))
    # As signed bytes, those of characters beyond ASCII lie below the space too.
    if min(first.view(np.int8).min(), last.view(np.int8).min()) <= ord(" "):
        return CellTexts(pc.utf8_trim(texts.arrow, _WHITESPACE))
    return texts
