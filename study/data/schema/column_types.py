"""Reads each column as numbers, categories or dates. Doubt ends in a message, not a guess."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_level, as_text, as_written
from study.data.formats.measurements import (
    Measurement,
    measurement_in,
    number_in,
    value_beyond_limit,
)
from study.data.formats.numbers import (
    BLANKS,
    MISSING_WORDS,
    are_plain_numbers,
    looks_numeric,
    parse_number,
    possible_decimals,
)
from study.data.formats.plain_numbers import PlainNumbers
from study.data.schema import column_measurements as measured
from study.data.schema.named_columns import missing_words
from study.options.reading import TableOptions

_CLOCK = r"\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d{2}:?\d{2})?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.](\d{2}|\d{4})"
    r"|(19|20)\d{2}[-/年](0?[1-9]|1[0-2])月?"
    rf"|\d{{1,2}}[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
)
DATE = re.compile(rf"({_DAY})([t ]{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
# A measurement with a bound or a unit, such as "<0.5", "90+" or "12 kg".
_QUALIFIED = re.compile(r"[<>≤≥~=\s]*[+-]?[\d.,]+\s*[^\d]*")
_BOUND = re.compile(r"[<>≤≥]=?\s*\d+|\d+\s*(\+|or (more|less|fewer))")
_DIGIT_OF = {"true": "1", "1": "1", "false": "0", "0": "0"}
FEW_CODES, MANY_CODES = 20, 5
LARGEST = float(np.finfo(np.float32).max)  # trees work in single precision


def _one_spelling_of_truths(texts: list[str]) -> dict[str, str]:
    """Map a mix of 1, TRUE and True to one spelling. `texts` come with the commonest first."""
    digits = {}
    for text in texts:
        if (digit := _DIGIT_OF.get(as_level(text).lower())) is None:
            return {}
        digits[text] = digit
    levels = set(map(as_level, texts))
    if len(levels) == len(set(digits.values())):
        return {}
    if levels & {"0", "1"}:
        return digits
    commonest = {digit: text for text, digit in reversed(digits.items())}
    return {text: commonest[digit] for text, digit in digits.items()}


@dataclass
class _Survey:
    """What a column's distinct values are."""

    codes: Array  # each cell's place among the `values`
    values: list[Any]
    is_respelled: bool = False  # it wrote a truth value in several ways
    # The rest is for a column of text that is mostly numbers.
    numbers: list[str] | None = None
    words: list[str] = field(default_factory=list)
    are_plain: bool = False  # its numbers are all written as a program would
    measurements: dict[str, Measurement] = field(default_factory=dict)  # by cell
    missing_words: set[str] = field(default_factory=set)

    @property
    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True)))

    def spread(self, by_value: Mapping[Any, Any], dtype: type) -> Array:
        """What each cell's value maps to, or NaN."""
        return np.array([by_value.get(value, np.nan) for value in self.values], dtype)[self.codes]


class ColumnReader:
    """Reads one table's columns. What some of them show about its habits holds for the others."""

    def __init__(
        self,
        cells: Cells,
        options: TableOptions,
        known_numbers: Mapping[str, str] | None = None,
        known_units: Mapping[str, str] | None = None,
    ) -> None:
        """`known_numbers` are columns that must be numbers, with their likely decimal mark.

        `known_units` has those of them that a model was trained on, with their unit or "".
        """
        self.cells, self.options, self._known = cells, options, known_numbers or {}
        self._known_units = known_units or {}
        self.units: dict[str, str] = {}  # of the columns that were read as numbers and have one
        self._as_written = {*options.keep, *options.categorical, *cells.categorical}
        self.missing_everywhere, self.missing_in = missing_words(options, cells)
        self.decimals: dict[str, str] = {}  # the mark that each column of text was read with
        self.first_days: dict[str, pd.Timestamp] = {}  # of the columns that were read as days
        self._surveys: dict[str, _Survey] = {}
        self._found_marks: dict[str, set[str]] = {}

    def of_rows(self, lines: pd.Index) -> "ColumnReader":
        """A reader of only these rows, so that no other row decides how a column is read."""
        if len(lines) == len(self.cells.lines):
            return self
        cells = self.cells.only(self.cells.lines.get_indexer(lines))
        return ColumnReader(cells, self.options, self._known, self._known_units)

    def _given_missing(self, name: str) -> list[str]:
        return [*self.missing_everywhere, *self.missing_in.get(name, ())]

    def blanks(self, name: str) -> frozenset[str]:
        """The texts that always mean a missing cell in this column."""
        words = self._given_missing(name)
        return BLANKS | {*words, *map(as_level, words)}

    def _plain(self, name: str) -> PlainNumbers | None:
        """The column's numbers, if no rule for odd cells has anything to say about it."""
        if self.missing_everywhere or name in self.missing_in:
            return None
        return self.cells.plain_numbers.get(name) if self.cells.is_text(name) else None

    def _survey(self, name: str) -> _Survey:
        if name not in self._surveys:
            survey = _Survey(*self.cells.distinct(name))
            self._surveys[name] = (
                self._sorted_out(name, survey) if self.cells.is_text(name) else survey
            )
        return self._surveys[name]

    def _sorted_out(self, name: str, survey: _Survey) -> _Survey:
        """Sort a text column's values into numbers and words, and decide if it is numeric."""
        counts, blanks = survey.counts, self.blanks(name)
        texts = [text for text, _ in counts.most_common() if text not in blanks]
        numbers = written = [text for text in texts if text.lower() not in MISSING_WORDS]
        if name not in self._as_written and (spelling := _one_spelling_of_truths(written)):
            respelled = [spelling.get(text, text) for text in survey.values]
            values = list(dict.fromkeys(respelled))
            codes = np.array(list(map(values.index, respelled)))[survey.codes]
            return self._sorted_out(name, _Survey(codes, values, is_respelled=True))
        words = []
        survey.are_plain = are_plain_numbers(written)
        if not survey.are_plain:
            numbers = list(filter(looks_numeric, written))
            words = list(set(written).difference(numbers))
            has_none = any(text.lower() == "none" for text in texts)
            if found := self._measurements_in(name, {t: counts[t] for t in written}, has_none):
                survey.measurements = found
                numbers = [cell.number for cell in found.values()]
                words = [text for text in written if text not in found]
        if (
            name in self._known
            or survey.measurements
            or len(numbers) > 10 * len(words)
            or sum(counts[text] for text in numbers) > sum(counts[text] for text in words)
        ):
            survey.numbers, survey.words = numbers, words
            survey.missing_words = set(texts).difference(written)
        return survey

    @cached_property
    def _numeric_texts(self) -> list[str]:
        """The columns of text that are mostly numbers."""
        return [n for n in self.cells.arrays if self.cells.is_text(n) and self.is_numeric(n)]

    @cached_property
    def missing_words(self) -> set[str]:
        """The words, such as NA, that stand for a missing cell among numbers."""
        found = ((self._plain(name) or self._survey(name)) for name in self._numeric_texts)
        return {word for column in found for word in column.missing_words} - BLANKS

    def is_respelled(self, name: str) -> bool:
        """Whether the column wrote a truth value in several ways."""
        return self._survey(name).is_respelled

    def _measurements_in(
        self, name: str, counts: Mapping[str, int], has_none: bool
    ) -> dict[str, Measurement]:
        """Its cells that are numbers, if any may have a unit or a limit."""
        if name in self._known_units or all(map(looks_numeric, counts)):
            return {text: found for text in counts if (found := measurement_in(text))}
        is_label = name == self.options.target and self.options.task != "regression"
        if is_label or name in (*self._known, *self.options.categorical, *self.cells.categorical):
            return {}
        return measured.measurements_among(counts, has_none)

    def _series(self, name: str, values: Array) -> pd.Series:
        return pd.Series(values, self.cells.lines, values.dtype, name, copy=False)

    def place(self, name: str, rows: pd.Series) -> str:
        """The file, line and column of the first of these cells, for a message."""
        return f"{self.cells.origin}, line {rows.idxmax()}, column {name!r}"

    def is_numeric(self, name: str) -> bool:
        """Whether the column holds numbers, perhaps with a few words among them."""
        if not self.cells.is_text(name) or self._plain(name):
            return True
        return self._survey(name).numbers is not None

    def has_words(self, name: str) -> bool:
        """Whether a numeric column also has cells that are neither numbers nor missing."""
        return self.cells.is_text(name) and not self._plain(name) and bool(self._survey(name).words)

    def a_word(self, name: str) -> str:
        """One of the words in a numeric column, as an example."""
        return min(self._survey(name).words)

    def has_whole_numbers(self, name: str) -> bool:
        """Whether all the numbers in a text column are integers."""
        numbers = self._survey(name).numbers or ()
        return all(as_level(text).lstrip("-").isdecimal() for text in numbers)

    def has_codes(self, name: str) -> bool:
        """Whether the words among its numbers make them all codes, and are no slips."""
        if not self.has_words(name):
            return False
        survey = self._survey(name)
        words = survey.words
        if len(survey.numbers or ()) <= FEW_CODES and self.has_whole_numbers(name):
            counts = survey.counts
            if any(counts[word] > 1 or _BOUND.fullmatch(word) for word in words):
                return True  # a few answers, such as 0, 1, 2 and 3+
        codes = [w for w in words if re.search(r"\d", w) and not _QUALIFIED.fullmatch(w)]
        has_letters = sum(any(map(str.isalpha, code)) for code in codes)
        return has_letters >= MANY_CODES  # tickets or diagnoses, such as 7594 and AB 31020

    def keeps_spellings(self, name: str) -> bool:
        """Whether spellings of one number stay separate levels.

        Codes such as 250 and 250.0 differ where one file has both. Two files may just differ.
        """
        is_label = name == self.options.target and name not in self.options.categorical
        if not self.cells.is_text(name) or is_label:
            return False
        survey = self._survey(name)
        is_there = np.bincount(survey.codes[self._in_first_file], minlength=len(survey.values))
        texts = set(compress(survey.values, is_there)) - self.blanks(name)
        return len(set(map(as_level, texts))) < len(texts)

    @cached_property
    def _in_first_file(self) -> Array:
        return ~self.cells.lines.isin(self.cells.test_lines)

    def is_date(self, name: str) -> bool:
        """Whether most of the column's distinct values are dates or times."""
        levels = set(self._levels(name, words_are_missing=True).values())
        texts = [level for level in levels if level.lower() not in MISSING_WORDS]
        return sum(DATE.fullmatch(text) is not None for text in texts) > len(texts) / 2

    def categories(self, name: str, words_are_missing: bool = True) -> pd.Series:
        """The column as text levels, with NaN for a missing cell."""
        levels = self._levels(name, words_are_missing)
        return self._series(name, self._survey(name).spread(levels, object))

    def texts(self, name: str) -> pd.Series:
        """The column's texts as they were written, with NaN for a missing cell."""
        blanks, cells = self.blanks(name), map(as_written, self.cells.column(name).tolist())
        texts = [np.nan if as_level(as_text(text)) in blanks else text for text in cells]
        return self._series(name, np.array(texts, dtype=object))

    def _levels(self, name: str, words_are_missing: bool) -> dict[str | float, str]:
        """The level of each value that is not missing."""
        blanks = self.blanks(name) | (self._borrowed_words(name) if words_are_missing else set())
        # 0.0 and -0.0 are one key, and the first of them gives the level.
        texts = {value: as_text(value) for value in dict.fromkeys(self._survey(name).values)}
        texts = {value: text for value, text in texts.items() if as_level(text) not in blanks}
        if self.keeps_spellings(name):
            return texts
        return {value: as_level(text) for value, text in texts.items()}

    def _borrowed_words(self, name: str) -> set[str]:
        """Words that mark missing numbers do so among categories too, unless the column is kept."""
        if name in self.options.keep and not self.is_numeric(name):
            return set()
        # "None" is too common a category to be read as missing on another column's word.
        return {word for word in self.missing_words if word.lower() not in ("none", "-", ".")}

    def doubtful_words(self, name: str) -> list[str]:
        """The words that are read as missing here only on other columns' evidence."""
        if self.is_numeric(name):
            return []
        return sorted(self._borrowed_words(name) & set(self._survey(name).values))

    def numbers(self, name: str) -> pd.Series:
        """The column as floats. Raises for a stray word, mixed units or too large a value."""
        return self._series(name, self.floats(name))

    def floats(self, name: str) -> Array:
        """The same as a plain array."""
        values = self.cells.arrays[name]
        if self.has_words(name):
            where, word = self._first_of(name, self._survey(name).words)
            as_levels = "" if name in self._known else f", or {option('categorical', name)}"
            raise StudyError(
                f"{where}: {word!r} is text in a column of numbers. Correct it, "
                "or pass "
                f"{option('missing', word)} if it means a missing cell{as_levels}."
            )
        if self.cells.is_text(name):
            mark, plain = self._decimal(name), self._plain(name)
            if len(self._marks(name)) == 1 or self.options.decimal or mark == ",":
                self.decimals[name] = mark
            is_parsed = plain is not None and (mark == "." or not plain.has_point)
            values = plain.values if plain and is_parsed else self._parsed(name, mark)
        if words := self._given_missing(name):
            codes = [parse_number(word, "," if "," in word else ".") for word in words]
            values = np.where(np.isin(values, [c for c in codes if c is not None]), np.nan, values)
        if np.count_nonzero(huge := np.abs(values) > LARGEST):
            value = float(values[huge][0])
            kind = "infinite" if np.isinf(value) else "too large for single precision"
            raise StudyError(
                f"{self.place(name, self._series(name, huge))}: {value} is {kind}. Correct it, "
                f"or pass {option('missing', value)} to read it as missing, or "
                f"{option('drop', name)}."
            )
        return values

    def _parsed(self, name: str, mark: str) -> Array:
        """The column's numbers under this decimal mark, from its distinct texts."""
        survey = self._survey(name)
        is_plain = survey.are_plain and mark == "."
        parsed = {t: float(t) if is_plain else parse_number(t, mark) for t in survey.numbers or ()}
        if survey.measurements:
            self._require_one_unit(name)
            parsed = {
                text: value_beyond_limit(number, cell.sign)
                for text, cell in survey.measurements.items()
                if (number := parsed[cell.number]) is not None
            }
        return survey.spread(parsed, float)

    def _first_of(self, name: str, texts: Collection[str]) -> tuple[str, str]:
        """The place and the text of the first cell that is one of these."""
        survey, wanted = self._survey(name), set(texts)
        code = next(code for code, value in enumerate(survey.values) if value in wanted)
        return self.place(name, self._series(name, survey.codes == code)), survey.values[code]

    def _require_one_unit(self, name: str) -> None:
        """Raise if the column mixes units, or has another unit than in training."""
        cells = self._survey(name).measurements
        unit = measured.commonest_unit(cells.values())
        if name in self._known_units:
            trained = self._known_units[name]
            # A currency sign has always been read past, so older models do not know theirs.
            if not trained and not any(cell.unit for cell in cells.values()):
                return
            if odd := measured.in_another_unit(cells, trained):
                where, text = self._first_of(name, odd)
                raise StudyError(
                    f"{where}: the model was trained on numbers "
                    f"{f'in {trained}' if trained else 'without a unit'}, and this is {text!r}. "
                    f"Write the column in {trained or 'plain numbers, on the same scale'}."
                )
        elif odd := measured.in_another_unit(cells, unit) or measured.without_unit(cells):
            where, text = self._first_of(name, odd)
            raise StudyError(
                f"{where}: {text!r} is not marked as {unit}, as other numbers in this column are. "
                f"Write them all in one unit, or pass {option('categorical', name)} or "
                f"{option('drop', name)}."
            )
        if unit:
            self.units[name] = unit

    def limit_checks(self, name: str) -> list[Check]:
        """The check on this column's cells such as "<0.05", if it has any."""
        if not self.cells.is_text(name) or self._plain(name):
            return []
        survey = self._survey(name)
        texts = [text for text, cell in survey.measurements.items() if cell.sign]
        if not texts:
            return []
        rows = self.cells.column(name).isin(texts).to_numpy()
        example, value = survey.values[survey.codes[rows][0]], self.numbers(name)[rows].iloc[0]
        return [Check("limits", column=name, count=rows.sum(), example=example, value=value)]

    def _marks(self, name: str) -> set[str]:
        """The decimal marks under which all the column's numbers can be read."""
        if plain := self._plain(name):
            return {".", ","} if plain.fits_comma else {"."}
        if name not in self._found_marks:
            survey = self._survey(name)
            self._found_marks[name] = possible_decimals(survey.numbers or (), survey.are_plain)
        return self._found_marks[name]

    @cached_property
    def _shown_marks(self) -> set[str]:
        """The decimal marks of the columns that leave no doubt."""
        every = map(self._marks, self._numeric_texts)
        return {mark for marks in every if len(marks) == 1 for mark in marks}

    def _decimal(self, name: str) -> str:
        """Decide the column's decimal mark. Raises if it is ambiguous or inconsistent."""
        marks, plain = self._marks(name), self._plain(name)
        if self.options.decimal:
            marks = marks & {self.options.decimal}
        if len(marks) == 1:
            return next(iter(marks))
        if plain and not plain.has_point:
            return "."
        doubtful = [text for text in self._survey(name).numbers or () if "," in text or "." in text]
        if not doubtful:
            return "."
        if marks:
            if len(self._shown_marks) == 1:
                return next(iter(self._shown_marks))
            if self._known.get(name) in marks:
                return self._known[name]
            if self.cells.delimiter != ";" and not any("," in text for text in doubtful):
                return "."
        example = next((text for text in doubtful if "," in text), doubtful[0])
        where = self.place(name, self.cells.column(name).map(number_in) == example)
        if marks:
            raise StudyError(
                f"{where}: {example!r} has two readings, since its mark could separate decimals "
                f"or thousands. Pass {option('decimal', '.')} or {option('decimal', ',')}"
            )
        raise StudyError(f"{where}: {example!r} does not fit the other numbers' decimal mark.")

    def days(self, name: str, first: pd.Timestamp | None = None) -> pd.Series:
        """A date column as days since `first`, or since its earliest."""
        try:
            dates = pd.to_datetime(self.categories(name), format="ISO8601", utc=True)
        except ValueError as error:
            raise StudyError(
                f"{self.cells.origin}: to keep the dates in {name!r}, write them as 2024-01-31. "
                "Other forms can be read in two ways."
            ) from error
        self.first_days[name] = dates.min() if first is None else first
        return (dates - self.first_days[name]) / pd.Timedelta(days=1)
