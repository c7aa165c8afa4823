"""Encodes new rows as numbers, in the same way as the training Dataset's X."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array, Texts
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_level, as_text
from study.data.formats.measurements import number_in
from study.data.formats.numbers import MISSING_WORDS, parse_number
from study.data.schema.column_types import ColumnReader
from study.data.schema.named_columns import missing_words
from study.data.schema.texts import text_code
from study.options.reading import RowOptions, TableOptions

SPAN = re.compile(r"-?\d+ days( \+?\d\d:\d\d:[\d.]+)?")
_MARKED = re.compile(r"[.,]\d")
TRUTH = {"true": "1", "false": "0"}
JUDGED_NUMBERS = 20
Column = dict[str, Any]  # as `saved_schema` describes it


class RowEncoder:
    """Encodes the batches of one table for a model. They must come in their order."""

    def __init__(self, reading: dict[str, Any], options: RowOptions) -> None:
        self._reading, self._options = reading, options
        self._marks: dict[str, str] = {}  # the decimal marks of the batches so far
        self.unseen: dict[str, Counter[str]] = defaultdict(Counter)  # new levels, by column
        self._limits: dict[str, Check] = {}
        self.texts: Texts = {}  # of the latest batch

    def code(self, cells: Cells, names: dict[str, str]) -> Array:
        """Encode one batch as a matrix.

        `names` has the table's name for each of the model's columns. No other is looked at.
        """
        columns, self.texts = self._reading["columns"], {}
        options = self._with_missing_words(cells, names)
        stored = cells.stored[list(names.values())].set_axis(list(names), axis=1)
        cells = replace(cells, stored=stored, places=())
        numeric = [column for column in columns if column["kind"] == "number"]
        # How the training file wrote its numbers says nothing about a file of another kind.
        is_alike = cells.delimiter == self._reading["delimiter"]
        marks, marked = dict.fromkeys((column["name"] for column in numeric), ""), []
        converted = {}
        for column in (column for column in numeric if cells.is_text(column["name"])):
            name = column["name"]
            if (numbers := _as_plain_numbers(cells, column)) is not None:
                converted[name] = numbers
            elif with_mark := _some_with_a_mark(cells, name):
                marked.append(name)
                marks[name] = (
                    self._marks.get(name)
                    or (is_alike and column.get("decimal"))
                    or _mark_within_range(with_mark, column)
                )
        units = {column["name"]: column.get("unit", "") for column in numeric}
        if converted:
            cells = cells.with_frame(pd.DataFrame(dict(cells.frame.items()) | converted))
        reader = ColumnReader(cells, options, marks, units)
        X = np.add(np.array([self._read(reader, column) for column in columns]).T, 0.0, order="C")
        for name in marked:
            self._require_same_mark(reader, name)
        for name in units:
            for check in reader.limit_checks(name):
                before = self._limits[name].facts["count"] if name in self._limits else 0
                self._limits[name] = check.with_facts(count=before + check.facts["count"])
        return X

    @property
    def checks(self) -> list[Check]:
        """The checks on cells such as "<0.05", over all batches so far."""
        return [Check("limits-in-new-rows", **check.facts) for check in self._limits.values()]

    def _with_missing_words(self, cells: Cells, names: dict[str, str]) -> TableOptions:
        everywhere, by_column = missing_words(TableOptions(missing=self._options.missing), cells)
        own = [
            f"{column['name']}={word}"
            for column in self._reading["columns"]
            for word in (*column.get("missing", ()), *by_column.get(names[column["name"]], ()))
        ]
        words = (*everywhere, *self._reading["missing"], *own)
        return TableOptions(missing=words, decimal=self._options.decimal)

    def _require_same_mark(self, reader: ColumnReader, name: str) -> None:
        """Raise if a column's decimal mark differs from that of earlier batches."""
        mark = reader.decimals.get(name, ".")
        if self._marks.setdefault(name, mark) != mark:
            raise StudyError(
                f"{reader.cells.origin}, column {name!r}: the decimal mark is {mark!r} further "
                f"down, and was read as {self._marks[name]!r} in the first rows. "
                f"If it is {mark!r} throughout, pass {option('decimal', mark)}."
            )

    def _read(self, reader: ColumnReader, column: Column) -> Array:
        name = column["name"]
        if column["kind"] == "category":
            return self._level_codes(reader, name, column["levels"])
        if column["kind"] == "text":
            return self._text_codes(reader, name, column["type"])
        if column["kind"] == "date":
            return reader.days(name, pd.Timestamp(column["first_day"])).to_numpy(dtype=float)
        return reader.floats(name)

    def _text_codes(self, reader: ColumnReader, name: str, level_type: str) -> Array:
        """Each text's code, or NaN. What the codes stand for is put in `texts`."""
        cells = reader.texts(name)
        codes = {text: text_code(text) for text in set(cells.dropna())}
        self.texts[name] = {code: _as_type(text, level_type) for text, code in codes.items()}
        return np.array([codes.get(cell, np.nan) for cell in cells.tolist()], dtype=float)

    def _level_codes(self, reader: ColumnReader, name: str, levels: list[str]) -> Array:
        """Each cell's code among the training levels, or NaN. Unseen levels are counted."""
        by_meaning: dict[str | float, list[int]] = {}
        for code, level in enumerate(levels):
            by_meaning.setdefault(canonical_value(level), []).append(code)
        codes = {level: float(code) for code, level in enumerate(levels)}
        places, values = reader.cells.distinct(name)
        texts = list(map(as_text, values))
        for text, count in zip(texts, np.bincount(places).tolist(), strict=True):
            if as_level(text) in reader.blanks(name):
                codes[text] = np.nan
            elif text not in codes:
                alike = by_meaning.get(canonical_value(text), [])
                codes[text] = alike[0] if len(alike) == 1 else np.nan
                if len(alike) != 1 and text.lower() not in MISSING_WORDS - {"none"}:
                    self.unseen[name][text] += count
        return np.array([codes[text] for text in texts], dtype=float)[places]


def _as_type(text: str, level_type: str) -> Any:
    """The text, or its number if the training table's levels were numbers."""
    with suppress(KeyError, ValueError):
        return {"int": int, "float": float}[level_type](as_level(text))
    return text


def canonical_value(text: str) -> str | float:
    """A cell's value in a form that survives saving again: 2.50 as 2.5, True as 1, Male as MALE."""
    text = TRUTH.get(text.lower(), text)
    number = parse_number(text, "," if "," in text else ".")
    return text.casefold() if number is None or abs(number) > 2**53 else number


def _as_plain_numbers(cells: Cells, column: Column) -> pd.Series | None:
    """Convert True and False, or pandas's "3 days 00:21:00", to numbers. Else give None."""
    if column["name"] in cells.plain_numbers:
        return None
    texts = cells.column(column["name"])
    if column["range"] == [0, 1] and any(text.lower() in TRUTH for text in set(texts.tolist())):
        return pd.Series([TRUTH.get(text.lower(), text) for text in texts], texts.index, object)
    if "unit" not in column and SPAN.fullmatch(next(filter(None, texts), "")):
        filled = texts[texts != ""]
        if all(map(SPAN.fullmatch, filled)):
            return pd.to_timedelta(filled).dt.total_seconds().reindex(texts.index)
    return None


def _some_with_a_mark(cells: Cells, name: str) -> list[str]:
    if name in cells.plain_numbers and not cells.plain_numbers[name].has_point:
        return []
    texts = cells.texts.each(cells.arrays[name])
    numbers = map(number_in, filter(_MARKED.search, texts))
    return list(islice(filter(_MARKED.search, numbers), JUDGED_NUMBERS))


def _mark_within_range(texts: list[str], column: Column) -> str:
    """The decimal mark that puts the numbers in the training range, or "".

    The two readings of 6.250 lie a thousandfold apart, so training tells which is meant.
    """
    low, high = column["range"] or (np.inf, -np.inf)
    fitting = []
    for mark in ".,":
        numbers = [n for text in texts if (n := parse_number(text, mark)) is not None]
        if numbers and low <= np.median(numbers) <= high:
            fitting.append(mark)
    return fitting[0] if len(fitting) == 1 else ""
