"""Reads a table of any length in batches of rows, to bound the memory that it takes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import pandas as pd

from study.core.errors import StudyError
from study.data.formats.cells import Cells, as_frame, as_text, cells_from_frame, cells_from_rows
from study.data.formats.table_files import (
    DELIMITERS,
    PARQUET,
    SPREADSHEETS,
    delimiter_of,
    read_file,
    reading_errors,
    table_lines,
    text_rows,
)
from study.data.formats.transposed import oriented_cells_from_frame
from study.data.limits import TITLE_ROOM, TooLarge
from study.data.new_rows.names import normalised_name
from study.options.reading import RowOptions

MOST_ROWS, MOST_CELLS = 20_000, 400_000
OPENING_ROWS = 20  # they hold the header, and any rows of units below it


@dataclass(frozen=True, eq=False)
class Batch:
    """The cells of some consecutive rows of a table."""

    cells: Cells
    typed: pd.DataFrame | None = None  # the same rows, if their columns came with types
    last_line: int = 0  # of a text file, where that is known to hold separators at least


def batches_of(
    data: Any, options: RowOptions, needed: Sequence[str], skipped: Collection[str] = ()
) -> Iterator[Batch]:
    """Read a file's path or a table in batches. `needed` are columns that it should have.

    A DataFrame and a Parquet file are read without the columns that are `skipped`.
    """
    if not isinstance(data, str | Path):
        frame = as_frame(data)
        if options.transpose:  # every line holds a cell of every sample, so it is read whole
            yield Batch(oriented_cells_from_frame("the new table", frame, transpose=True))
            return
        if skipped:
            frame = frame.iloc[:, _places_to_read(list(frame.columns), skipped)]
        size = _rows_at_once(frame.shape[1])
        for start in range(0, len(frame), size):
            yield _typed("the new table", frame.iloc[start : start + size], start)
        return
    path = Path(data).expanduser()
    with reading_errors(path):
        if options.transpose:
            yield Batch(read_file(path, options))
        elif path.suffix.lower() in PARQUET:
            yield from _parquet(path, skipped)
        elif path.suffix.lower() in (*SPREADSHEETS, ".arff"):
            yield Batch(_whole(path, options))
        else:
            yield from _text(path, options, needed)


def _places_to_read(columns: list[Any], skipped: Collection[str]) -> list[int]:
    """The first column always stays, so that the rows do. A repeated name depends on its place."""
    names = list(map(as_text, columns))
    skipped = skipped if len(set(names)) == len(names) else ()
    return [place for place, name in enumerate(names) if not place or name not in skipped]


def _rows_at_once(columns: int) -> int:
    return max(OPENING_ROWS, min(MOST_ROWS, MOST_CELLS // max(columns, 1)))


def _typed(origin: str, frame: pd.DataFrame, start: int) -> Batch:
    cells = cells_from_frame(origin, frame)
    index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = (frame.reset_index(index) if index else frame).set_axis(cells.frame.columns, axis=1)
    return Batch(replace(cells, frame=cells.frame.set_axis(cells.frame.index + start)), frame)


def _parquet(path: Path, skipped: Collection[str]) -> Iterator[Batch]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        # pandas saves an index of consecutive numbers as a range, which no batch carries.
        indices = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        ranges = [index for index in indices if isinstance(index, dict)]
        start, names = 0, file.schema_arrow.names
        read = [names[place] for place in _places_to_read(names, skipped)]
        columns = read if len(read) < len(names) else None
        for rows in file.iter_batches(_rows_at_once(len(read)), columns=columns):
            frame = rows.to_pandas()
            for saved in ranges:
                whole = pd.RangeIndex(*map(saved.get, ("start", "stop", "step")))
                if len(whole) == file.metadata.num_rows:
                    frame.index = whole[start : start + len(frame)].rename(saved["name"])
            yield _typed(path.name, frame, start)
            start += len(frame)


def _whole(path: Path, options: RowOptions) -> Cells:
    """Read a file whose format cannot be read in batches."""
    try:
        return read_file(path, options)
    except TooLarge as error:
        raise StudyError(
            f"{path.name} is too large to be read in one piece, as its format must be. "
            "Save it as CSV or Parquet, which can have any length."
        ) from error


def _layout(path: Path, options: RowOptions, needed: Sequence[str]) -> tuple[str, int]:
    """The delimiter and the table's first line. The needed names show both, if it has them."""
    likeliest = delimiter_of(path, options, fewest_columns=min(2, len(needed) or 1))
    if not needed:
        return likeliest, 0
    names = set(map(normalised_name, needed))
    # Spaces come last, since they would find a name within a title.
    for delimiter in dict.fromkeys(likeliest.strip(" ") + DELIMITERS) if options.header else ():
        for line, cells in islice(text_rows(path, options, delimiter), TITLE_ROOM):
            if names <= set(map(normalised_name, cells)):
                # Below a lone name, commas and spaces are part of the values.
                return "\t" if len(cells) == 1 else delimiter, line
    return likeliest, 0


def _text(path: Path, options: RowOptions, needed: Sequence[str]) -> Iterator[Batch]:
    """Read a delimited text file in batches."""
    delimiter, first_line = _layout(path, options, needed)
    lines = enumerate(table_lines(path, options), start=1)
    last_line = max((number for number, line in lines if line.strip("\n ")), default=0)
    rows = dropwhile(lambda row: row[0] < first_line, text_rows(path, options, delimiter))
    opening = list(islice(rows, OPENING_ROWS if first_line else TITLE_ROOM))
    size = _rows_at_once(max((len(cells) for _, cells in opening), default=1))
    more, done = list(islice(rows, size)), 0
    while more or not done:
        # With the opening rows above it, each batch is understood as the first one was.
        cells = cells_from_rows(path.name, opening + more, options.header)
        frame = cells.frame[cells.frame.index > done]
        yield Batch(replace(cells, frame=frame, delimiter=delimiter), last_line=last_line)
        more, done = list(islice(rows, size)), opening[-1][0]
