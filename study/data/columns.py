"""What kind each column is: numbers, categories or dates. Doubt ends in a message, not a guess."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from study.data.cells import Cells, as_text
from study.data.numbers import (
    BLANKS,
    MISSING_WORDS,
    looks_numeric,
    parse_number,
    possible_decimals,
)
from study.data.source import DataSource
from study.errors import StudyError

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
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", text)


class ColumnReader:
    """Reads one table's columns. What some of them show about its habits holds for the others."""

    def __init__(self, cells: Cells, source: DataSource) -> None:
        self.cells, self.source = cells, source
        self.blanks = BLANKS | {*source.missing, *map(as_level, source.missing)}
        self._numbers: dict[str, list[str]] = {}  # for each text column that is mostly numbers
        self._words: dict[str, list[str]] = {}
        self.missing_words: set[str] = set()  # such as NA, where it stands among numbers
        for name, values in cells.frame.items():
            if values.dtype == object:
                self._survey(str(name), values)

    def _survey(self, name: str, values: pd.Series) -> None:
        counts = values[~values.isin(self.blanks)].value_counts()
        is_missing = np.array([text.lower() in MISSING_WORDS for text in counts.index], bool)
        written = counts[~is_missing]
        numeric = np.array([looks_numeric(text) for text in written.index], bool)
        if (
            written[numeric].sum() > written[~numeric].sum()
            or numeric.sum() > 10 * (~numeric).sum()
        ):
            self._numbers[name] = written.index[numeric].tolist()
            self._words[name] = written.index[~numeric].tolist()
            self.missing_words.update(counts.index[is_missing])

    def place(self, name: str, rows: pd.Series) -> str:
        """Where the first of these cells is."""
        return f"{self.cells.origin}, line {rows.idxmax()}, column {name!r}"

    def is_numeric(self, name: str) -> bool:
        return name in self._numbers or self.cells.frame[name].dtype != object

    def has_words(self, name: str) -> bool:
        return bool(self._words.get(name))

    def is_date(self, name: str) -> bool:
        texts = [
            t for t in self.categories(name).dropna().unique() if t.lower() not in MISSING_WORDS
        ]
        return sum(DATE.fullmatch(text) is not None for text in texts) > len(texts) / 2

    def categories(self, name: str, words_are_missing: bool = True) -> pd.Series:
        values = self.cells.frame[name]
        texts = {value: as_text(value) for value in values.dropna().unique()}
        blanks = self.blanks | self._borrowed_words(name) if words_are_missing else self.blanks
        levels = {v: as_level(text) for v, text in texts.items() if as_level(text) not in blanks}
        return values.map(levels).astype(object)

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
        return sorted(self._borrowed_words(name) & set(self.cells.frame[name]))

    def numbers(self, name: str) -> pd.Series:
        values = self.cells.frame[name]
        if self.has_words(name):
            stray = values.isin(self._words[name])
            word = values[stray].iloc[0]
            raise StudyError(
                f"{self.place(name, stray)}: {word!r} stands among numbers. Correct it, or pass "
                f"--missing {word!r} if it means a missing cell, or --categorical {name!r}."
            )
        if values.dtype == object:
            mark = self._decimal(name)
            values = values.map({text: parse_number(text, mark) for text in self._numbers[name]})
        codes = [parse_number(word, ".") for word in self.source.missing]
        values = values.astype(float).mask(values.isin([c for c in codes if c is not None]))
        if (huge := values.abs() > LARGEST).any():
            value = values[huge].iloc[0]
            kind = "infinite" if np.isinf(value) else "too large for single precision"
            raise StudyError(
                f"{self.place(name, huge)}: {value} is {kind}. Correct it, "
                f"or pass --missing={value} to read it as missing, or --drop {name!r}."
            )
        return values

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        return {name: possible_decimals(texts) for name, texts in self._numbers.items()}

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
            shown = {mark for other in self._marks.values() if len(other) == 1 for mark in other}
            if len(shown) == 1:
                return shown.pop()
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
