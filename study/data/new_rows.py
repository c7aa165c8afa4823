"""New rows, read as a training table was, so that a fitted model can take them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError
from study.data.formats.cells import Cells, as_level, as_text, cells_from_frame
from study.data.formats.frames import as_frame
from study.data.formats.numbers import MISSING_WORDS, parse_number
from study.data.formats.table_files import read_file
from study.data.schema.column_types import ColumnReader
from study.options.reading import RowOptions, TableOptions

MOST_NAMED = 5
SPAN = re.compile(r"-?\d+ days( \+?\d\d:\d\d:[\d.]+)?")


@dataclass(frozen=True, eq=False)
class NewRows:
    """In the table's own order."""

    X: Array  # coded as the training Dataset's X is
    ids: pd.DataFrame  # the columns that identify a row, as they were written
    notes: tuple[str, ...]


def read_new_rows(reading: dict[str, Any], data: Any, options: RowOptions | None = None) -> NewRows:
    """`reading` is a Dataset's, and `data` a file's path or a table. Other columns are ignored."""
    opening = _as_in_training(reading, options or RowOptions())
    columns, frame = reading["columns"], None
    if isinstance(data, str | Path):
        cells = read_file(Path(data).expanduser(), opening, fewest_columns=min(2, len(columns)))
    else:
        frame = as_frame(data)
        cells = cells_from_frame("the new table", frame)
    if absent := [column["name"] for column in columns if column["name"] not in cells.frame]:
        raise StudyError(
            f"{cells.origin} lacks {len(absent)} column(s) that the model was trained on: "
            f"{_some(absent)}."
        )
    # How the training file wrote its numbers says nothing about a file of another kind.
    is_alike = cells.delimiter == reading["delimiter"]
    marks = {
        column["name"]: column.get("decimal", "") if is_alike else ""
        for column in columns
        if column["kind"] == "number"
    }
    cells = _with_spans_as_seconds(cells, list(marks))
    reader = ColumnReader(cells, opening, known_numbers=marks)
    notes = list(cells.notes)
    X = np.column_stack([_read(reader, column, notes) for column in columns]) + 0.0
    ids, lines = _ids(reading["ids"], cells, frame), cells.frame.index
    if len(lines) and lines[-1] - lines[0] >= len(lines):
        ids.insert(0, "line in the file", lines, allow_duplicates=True)
        notes.append("Some lines hold no row, such as empty ones, so each row's line is given.")
    return NewRows(X, ids, tuple(notes))


def _with_spans_as_seconds(cells: Cells, numeric: list[str]) -> Cells:
    """pandas saves a time span to text as "3 days 00:21:00"."""
    spans = {}
    for name in numeric:
        texts = cells.frame[name]
        if texts.dtype == object and (texts != "").any():
            filled = texts[texts != ""]
            if SPAN.fullmatch(filled.iloc[0]) and all(map(SPAN.fullmatch, filled)):
                spans[name] = pd.to_timedelta(filled).dt.total_seconds().reindex(texts.index)
    return replace(cells, frame=cells.frame.assign(**spans)) if spans else cells


def _as_in_training(reading: dict[str, Any], options: RowOptions) -> TableOptions:
    own = [f"{c['name']}={word}" for c in reading["columns"] for word in c.get("missing", ())]
    given = {"header": reading["header"]} | options.model_dump(exclude_none=True)
    given["missing"] = (*options.missing, *reading["missing"], *own)
    return TableOptions.model_validate(given)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(repr, names[:MOST_NAMED])) + more


def _read(reader: ColumnReader, column: dict[str, Any], notes: list[str]) -> Array:
    name = column["name"]
    if column["kind"] == "category":
        return _level_codes(reader, name, column["levels"], notes)
    if column["kind"] == "date":
        values = reader.days(name, pd.Timestamp(column["first_day"]))
    else:
        values = reader.numbers(name)
    if column["range"]:
        low, high = column["range"]
        far = (values < low - (high - low) / 2) | (values > high + (high - low) / 2)
        if far.any():
            notes.append(
                f"{far.sum()} value(s) of {name!r} lie far outside the training range, {low:g} to "
                f"{high:g}. The first is {values[far].iloc[0]:g}, on line {far.idxmax()}."
            )
    return values.to_numpy(dtype=float)


def _meaning(text: str) -> str | float:
    """What stays the same when another program saves the cell: 2.50 as 2.5, True as TRUE."""
    if text.lower() in ("true", "false"):
        return text.lower()
    number = parse_number(text, "," if "," in text else ".")
    return text if number is None or abs(number) > 2**53 else number


def _level_codes(reader: ColumnReader, name: str, levels: list[str], notes: list[str]) -> Array:
    by_meaning: dict[str | float, list[int]] = {}
    for code, level in enumerate(levels):
        by_meaning.setdefault(_meaning(level), []).append(code)
    codes = {level: float(code) for code, level in enumerate(levels)}
    texts, unseen = list(map(as_text, reader.cells.frame[name].tolist())), []
    for text in dict.fromkeys(texts):
        if as_level(text) in reader.blanks(name):
            codes[text] = np.nan
        elif text not in codes:
            alike = by_meaning.get(_meaning(text), [])
            codes[text] = alike[0] if len(alike) == 1 else np.nan
            if len(alike) != 1 and text.lower() not in MISSING_WORDS - {"none"}:
                unseen.append(text)
    if unseen:
        notes.append(
            f"{pd.Series(texts).isin(unseen).sum()} row(s) have a level of {name!r} that was not "
            f"seen in training, and is read as missing: {_some(unseen)}."
        )
    return np.array([codes[text] for text in texts])


def _ids(names: list[str], cells: Cells, frame: pd.DataFrame | None) -> pd.DataFrame:
    wanted = {*names, *cells.index, *cells.unnamed}
    names = [name for name in cells.frame.columns if name in wanted]
    if frame is not None:
        index = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(index) if index else frame
        return frame.set_axis(cells.frame.columns, axis=1)[names].reset_index(drop=True)
    ids = cells.frame[names].reset_index(drop=True)
    whole = [n for n in names if ids[n].dtype != object and (ids[n].dropna() % 1 == 0).all()]
    return ids.astype(dict.fromkeys(whole, "Int64"))
