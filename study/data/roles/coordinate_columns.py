"""Recognises the two columns of coordinates, and reads them from a table or a file of places."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.table_files import read_file
from study.data.roles.found_role import words_of
from study.data.schema.column_types import ColumnReader
from study.data.schema.named_columns import column_named
from study.options.reading import TableOptions

Pair = tuple[str, str]
# The words for the two axes. The rest of both names must agree, as in site_lon and site_lat.
DEGREES = r"longitude|longitud|long|lon|lng", r"latitude|latitud|lat"
PROJECTED = r"eastings?|utm ?(x|e|east)|(x|e) ?utm", r"northings?|utm ?(y|n|north)|(y|n) ?utm"
# These as often place a pixel, a player or nothing at all.
DOUBTFUL = (
    r"^(coords? ?|point )?x( ?coord(inate)?)?$",
    r"^(coords? ?|point )?y( ?coord(inate)?)?$",
)
# With one of these words, the columns tell something about a place, and not where it is.
NO_PLACE = re.compile(r"\b(err|error|sd|std|diff|delta|acc|accel|acceleration|speed|vel|scaled)\b")
MOST_OUT_OF_RANGE = 0.1  # of the rows. So few are slips, or codes for a missing place.


@dataclass(frozen=True)
class Coordinates:
    """Two columns of numbers, with the longitude or x first."""

    x: pd.Series
    y: pd.Series
    in_degrees: bool

    @property
    def names(self) -> list[str]:
        return [str(self.x.name), str(self.y.name)]

    @property
    def values(self) -> Array:
        """As [row, 2], with NaN for a row that lacks either, or lies off the globe."""
        values = np.column_stack([self.x, self.y])
        has_place = _on_globe(values) if self.in_degrees else ~np.isnan(values).any(axis=1)
        return np.where(has_place[:, None], values, np.nan)

    @property
    def are_mostly_given(self) -> bool:
        return bool(np.isnan(self.values[:, 0]).mean() <= 0.5)


def named_coordinates(reader: ColumnReader) -> Coordinates:
    """The coordinates that the user named. Raises if they cannot be such."""
    names, origin = reader.options.coordinates, reader.cells.origin
    if len(names) != 2 or names[0] == names[1]:
        raise StudyError(
            f"{origin}: {option('coordinates')} takes two different columns, the longitude or x "
            "and then the latitude or y."
        )
    x, y = next(iter(_pairs(list(names), DEGREES)), names)  # their names tell which is which
    found = _read(reader, (x, y))
    if not found.are_mostly_given:
        raise StudyError(
            f"{origin}: most rows lack {x!r} or {y!r}, so they cannot be placed on a map. Fill "
            f"them in, or leave out {option('coordinates')}."
        )
    return found


def recognised_coordinates(reader: ColumnReader) -> tuple[Coordinates | None, bool]:
    """The columns that look most like coordinates, if any do, and whether that is beyond doubt."""
    options = reader.options
    taken = options.named_columns - set(options.drop)  # a dropped column still places its row
    names = [name for name in reader.cells.names if name not in taken]

    def readable(words: Pair) -> list[Coordinates]:
        pairs = [p for p in _pairs(names, words) if all(_has_numbers(reader, name) for name in p)]
        return [_read(reader, pair) for pair in pairs]

    degrees, projected = readable(DEGREES), readable(PROJECTED)
    # Whole numbers under `lat` and `long` can be a latency and a length.
    fitting = [c for c in degrees if c.in_degrees and (np.nan_to_num(c.values) % 1).any()]
    for sure in (fitting, projected):
        if len(sure) == 1 and sure[0].are_mostly_given:
            return sure[0], True
    return next(iter(degrees + projected + readable(DOUBTFUL)), None), False


def places_to_map(options: TableOptions, like: Coordinates) -> Array:
    """The distinct coordinates in the file that `predict_at` names, under the same column names."""
    reading = TableOptions(decimal=options.decimal, encoding=options.encoding)
    reader = ColumnReader(read_file(Path(str(options.predict_at)).expanduser(), reading), reading)
    x, y = (_numbers(reader, column_named(name, reader.cells)) for name in like.names)
    values = Coordinates(x, y, like.in_degrees).values
    if (lacks_place := pd.Series(np.isnan(values[:, 0]), x.index)).any():
        raise StudyError(
            f"{reader.place(str(x.name), lacks_place)}: this place to be mapped needs both "
            f"coordinates{', in degrees as in the table' * like.in_degrees}."
        )
    return np.unique(values, axis=0)


def _pairs(names: list[str], words: Pair) -> list[Pair]:
    """The pairs of names that differ only in these words for the two axes."""
    patterns = [re.compile(rf"\b({axis})\b") for axis in words]
    by_rest: tuple[dict[str, str], ...] = ({}, {})
    for name in names:
        text = words_of(name)
        for pattern, found in zip(patterns, by_rest, strict=True):
            if pattern.search(text) and not NO_PLACE.search(text):
                found.setdefault(pattern.sub("", text), name)
    return [(name, by_rest[1][rest]) for rest, name in by_rest[0].items() if rest in by_rest[1]]


def _has_numbers(reader: ColumnReader, name: str) -> bool:
    is_numeric = name not in reader.cells.categorical and reader.is_numeric(name)
    return is_numeric and not reader.has_words(name)


def _numbers(reader: ColumnReader, name: str) -> pd.Series:
    if not reader.is_numeric(name):
        raise StudyError(
            f"{reader.cells.origin}: {name!r} has no numbers, so it is no coordinate. Write "
            "degrees as decimals, such as -33.92."
        )
    return reader.numbers(name)


def _on_globe(values: Array) -> Array:
    return (values[:, 0] >= -180) & (values[:, 0] <= 360) & (np.abs(values[:, 1]) <= 90)


def _read(reader: ColumnReader, pair: Pair) -> Coordinates:
    """Read two columns, and tell degrees from lengths by their names and values."""
    x, y = (_numbers(reader, name) for name in pair)
    values = np.column_stack([x, y])
    values = values[~np.isnan(values).any(axis=1)]
    if not len(values) or _pairs(list(pair), PROJECTED):
        return Coordinates(x, y, in_degrees=False)
    if _pairs(list(pair), DEGREES):
        return Coordinates(x, y, bool(np.mean(~_on_globe(values)) <= MOST_OUT_OF_RANGE))
    # A plot's own grid can fit on the globe too, but it starts at zero or lies around it.
    is_off_zero = (np.abs(values).min(axis=0) > np.ptp(np.abs(values), axis=0) / 2).any()
    return Coordinates(x, y, bool(_on_globe(values).all() and is_off_zero))
