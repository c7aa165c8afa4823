"""What kind each column is: numbers, categories or dates. Doubt ends in a message, not a guess."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from study.data.cells import Cells, as_text
from study.data.numbers import (
    BLANKS,
    MISSING_WORDS,
    are_plain_numbers,
    looks_numeric,
    parse_number,
    possible_decimals,
)
from study.data.source import DataSource
from study.errors import StudyError
from study.model.dataset import Array

_CLOCK = r"\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d{2}:?\d{2})?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.](\d{2}|\d{4})"
    r"|(19|20)\d{2}[-/年](0?[1-9]|1[0-2])月?"
    rf"|\d{{1,2}}[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
)
DATE = re.compile(rf"({_DAY})([t ]{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
LARGEST = float(np.finfo(np.float32).max)  # trees work in single precision


def as_level(text: str) -> str:
    """1.0 and 1 are one level, however the file was saved."""
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", text) if text.endswith("0") else text


class ColumnReader:
    """Reads one table's columns. What some of them show about its habits holds for the others."""

    def __init__(self, cells: Cells, source: DataSource) -> None:
        self.cells, self.source = cells, source
        self.blanks = BLANKS | {*source.missing, *map(as_level, source.missing)}
        self._numbers: dict[str, list[str]] = {}  # for each text column that is mostly numbers
        self._words: dict[str, list[str]] = {}
        self._plain: set[str] = set()  # those whose numbers are all written as a program would
        self.missing_words: set[str] = set()  # such as NA, where it stands among numbers
        self._codes = [c for word in source.missing if (c := parse_number(word, ".")) is not None]
        # Plain arrays, since a step in pandas is too slow to take for each of 50,000 columns.
        self._columns = {str(name): values.to_numpy() for name, values in cells.frame.items()}
        for name, values in self._columns.items():
            if values.dtype == object:
                self._survey(name, values)

    def _survey(self, name: str, values: Array) -> None:
        counts = Counter(values.tolist())
        texts = [text for text, _ in counts.most_common() if text not in self.blanks]
        numbers = written = [text for text in texts if text.lower() not in MISSING_WORDS]
        words = []
        if are_plain_numbers(written):
            self._plain.add(name)
        else:
            numbers = list(filter(looks_numeric, written))
            words = list(set(written).difference(numbers))
        if len(numbers) > 10 * len(words) or (
            sum(counts[text] for text in numbers) > sum(counts[text] for text in words)
        ):
            self._numbers[name], self._words[name] = numbers, words
            if len(written) < len(texts):
                self.missing_words.update(set(texts).difference(written))

    def _series(self, name: str, values: Array) -> pd.Series:
        return pd.Series(values, self.cells.frame.index, values.dtype, name, copy=False)

    def place(self, name: str, rows: pd.Series) -> str:
        """Where the first of these cells is."""
        return f"{self.cells.origin}, line {rows.idxmax()}, column {name!r}"

    def is_numeric(self, name: str) -> bool:
        return name in self._numbers or self._columns[name].dtype != object

    def has_words(self, name: str) -> bool:
        return bool(self._words.get(name))

    def is_date(self, name: str) -> bool:
        levels = set(self._levels(name, words_are_missing=True).values())
        texts = [level for level in levels if level.lower() not in MISSING_WORDS]
        return sum(DATE.fullmatch(text) is not None for text in texts) > len(texts) / 2

    def categories(self, name: str, words_are_missing: bool = True) -> pd.Series:
        levels = self._levels(name, words_are_missing)
        cells = [levels.get(value, np.nan) for value in self._columns[name].tolist()]
        return self._series(name, np.array(cells, dtype=object))

    def _levels(self, name: str, words_are_missing: bool) -> dict[str | float, str]:
        """The level of each value that is not missing."""
        blanks = self.blanks | self._borrowed_words(name) if words_are_missing else self.blanks
        levels = {value: as_level(as_text(value)) for value in set(self._columns[name].tolist())}
        return {value: level for value, level in levels.items() if level not in blanks}

    def _borrowed_words(self, name: str) -> set[str]:
        """Words that mark missing numbers do so among categories too, unless the column is kept."""
        if name in self.source.keep and not self.is_numeric(name):
            return set()
        # "None" is too common a category to be read as missing on another column's word.
        return {word for word in self.missing_words if word.lower() not in ("none", "-", ".")}

    def doubtful_words(self, name: str) -> list[str]:
        """Those that are read as missing in this column only on the others' evidence."""
        if self.is_numeric(name):
            return []
        return sorted(self._borrowed_words(name) & set(self._columns[name]))

    def numbers(self, name: str) -> pd.Series:
        values = self._columns[name]
        if self.has_words(name):
            stray = self.cells.frame[name].isin(self._words[name])
            word = values[stray][0]
            raise StudyError(
                f"{self.place(name, stray)}: {word!r} stands among numbers. Correct it, or pass "
                f"--missing {word!r} if it means a missing cell, or --categorical {name!r}."
            )
        if values.dtype == object:
            mark, texts = self._decimal(name), self._numbers[name]
            is_plain = name in self._plain and mark == "."
            parsed = {t: float(t) if is_plain else parse_number(t, mark) for t in texts}
            values = np.array(list(map(parsed.get, values.tolist())), dtype=float)
        if self._codes:
            values = np.where(np.isin(values, self._codes), np.nan, values)
        if (huge := np.abs(values) > LARGEST).any():
            value = values[huge][0]
            kind = "infinite" if np.isinf(value) else "too large for single precision"
            raise StudyError(
                f"{self.place(name, self._series(name, huge))}: {value} is {kind}. Correct it, "
                f"or pass --missing={value} to read it as missing, or --drop {name!r}."
            )
        return self._series(name, values)

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        return {n: possible_decimals(texts, n in self._plain) for n, texts in self._numbers.items()}

    @cached_property
    def _shown_marks(self) -> set[str]:
        """Those of the columns that leave no doubt."""
        return {mark for marks in self._marks.values() if len(marks) == 1 for mark in marks}

    def _decimal(self, name: str) -> str:
        marks, texts = self._marks[name], self._numbers[name]
        if self.source.decimal:
            marks = marks & {self.source.decimal}
        if len(marks) == 1:
            return next(iter(marks))
        doubtful = [text for text in texts if "," in text or "." in text]
        if not doubtful:
            return "."
        if marks:
            if len(self._shown_marks) == 1:
                return next(iter(self._shown_marks))
            if self.cells.delimiter != ";" and not any("," in text for text in doubtful):
                return "."
        example = next((text for text in doubtful if "," in text), doubtful[0])
        where = self.place(name, self.cells.frame[name] == example)
        if marks:
            raise StudyError(
                f"{where}: {example!r} has two readings. Pass --decimal . or --decimal ,"
            )
        raise StudyError(f"{where}: {example!r} does not fit the other numbers' decimal mark.")

    def days(self, name: str) -> pd.Series:
        """A date column as days since its earliest."""
        try:
            dates = pd.to_datetime(self.categories(name), format="ISO8601", utc=True)
        except ValueError as error:
            raise StudyError(
                f"{self.cells.origin}: to keep the dates in {name!r}, write them as 2024-01-31. "
                "Other forms can be read in two ways."
            ) from error
        return (dates - dates.min()) / pd.Timedelta(days=1)
