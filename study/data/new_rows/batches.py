"""Reads a table of any length in batches of rows, to bound the memory that it takes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from study.core.errors import StudyError
from study.data.formats.cells import Cells, as_frame, as_text
from study.data.formats.delimited import DELIMITERS, DelimitedFile, delimiter_of
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.row_cells import cells_from_rows
from study.data.formats.rows import Rows
from study.data.formats.table_files import (
    OPENING_ROWS,
    PARQUET,
    SPREADSHEETS,
    read_file,
    reading_errors,
)
from study.data.formats.transposed import oriented_cells_from_frame
from study.data.limits import TITLE_ROOM, TooLarge
from study.data.new_rows.names import normalised_name
from study.options.reading import RowOptions

MOST_ROWS, MOST_CELLS = 20_000, 400_000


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
    frame = (frame.reset_index(index) if index else frame).set_axis(cells.names, axis=1)
    return Batch(cells.on_lines(cells.lines + start), frame)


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
        file = DelimitedFile(path, options, delimiter)
        for _ in range(TITLE_ROOM):
            if (row := file.take(1)) and names <= set(map(normalised_name, row[0])):
                # Below a lone name, commas and spaces are part of the values.
                return "\t" if len(row[0]) == 1 else delimiter, int(row.lines[0])
    return likeliest, 0


def _text(path: Path, options: RowOptions, needed: Sequence[str]) -> Iterator[Batch]:
    """Read a delimited text file in batches."""
    delimiter, first_line = _layout(path, options, needed)
    file = DelimitedFile(path, options, delimiter)
    first = file.take(1)
    while first and first.lines[0] < first_line:
        first = file.take(1)
    opening = Rows.joined([first, file.take((OPENING_ROWS if first_line else TITLE_ROOM) - 1)])
    size = _rows_at_once(opening.widths.max(initial=1))
    more, done = file.take(size), 0
    while more or not done:
        # With the opening rows above it, each batch is understood as the first one was.
        cells = cells_from_rows(path.name, Rows.joined([opening, more]), options.header)
        below = cells.stored.iloc[cells.lines.searchsorted(done, "right") :]
        more, done = file.take(size), opening.lines[-1]
        yield Batch(replace(cells, stored=below, delimiter=delimiter), last_line=file.last_line)
