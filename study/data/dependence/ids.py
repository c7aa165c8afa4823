"""Lists the columns, and parts of a column's text, that could be subject IDs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.ordering import codes
from study.data.schema.column_rules import FEW_SUBJECTS, SUBJECT_NAME, may_name_subjects

MANY_CODES = 10  # fewer numbers or codes than this are an ordinary attribute
MANY_WORDS = 15  # more than there are months
MOST_PARTS = 8
MOST_ATTRIBUTES = 20  # tried as IDs, in a table that has very many columns of whole numbers
_PART = re.compile(r"\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Candidate:
    """A column, or a part of its text, that could be a subject ID."""

    column: str
    key: Array  # in the file's order, and rising with the ID; a row with no ID has its own number
    example: str = ""  # of the shared part, if that is not the whole value
    doubtful: bool = False  # it could as well be an ordinary attribute
    ordered: bool = False  # it could be a quantity, whose close values are alike too


def from_id(values: pd.Series) -> Iterator[Candidate]:
    """The candidates in a left-out column: its values, and their parts, as S01 in rec_S01_2."""
    name = str(values.name)
    if values.dtype != object:
        # Numbers that start again and again, under no ID's name, may be the hour of the day.
        cycles = np.mean(np.diff(values) == 1) > 0.5 and not may_name_subjects(
            name, values.to_numpy()
        )
        yield Candidate(name, _key(values), doubtful=bool(cycles), ordered=True)
        return
    yield Candidate(name, _key(values))
    if not _are_codes(values):
        return
    texts = values.dropna().unique()
    spans = [[part.span() for part in _PART.finditer(text)] for text in texts]
    seen = [_key(values)]
    for part in range(min(MOST_PARTS, max(map(len, spans)))):
        ends = [(t, s[part]) for t, s in zip(texts, spans, strict=True) if part < len(s)]
        stems = {text: text[:end] for text, (_, end) in ends}
        fields = {text: text[start:end] for text, (start, end) in ends}
        # A later part alone is often a visit's number, and those are few.
        for parts, fewest in ((stems, FEW_SUBJECTS), (fields, MANY_CODES)):
            if not fewest <= len(set(parts.values())) < len(parts):
                continue
            key = _key(values.map(parts).astype(object))
            if not any(np.array_equal(key, other) for other in seen):
                seen.append(key)
                first = min(parts)
                yield Candidate(name, key, example=f"{parts[first]!r} in {first!r}")


def from_attributes(columns: Mapping[str, Array]) -> list[Candidate]:
    """The candidates among the attributes: those that have an ID's name or form."""
    named: list[Candidate] = []
    formed: list[Candidate] = []
    for name, given in columns.items():
        cells = _as_numbers_if_all_are(given)
        is_named, ordered = may_name_subjects(name, cells), cells.dtype != object
        if is_named or _has_form_of_id(cells):
            # category_id names a kind of thing, where patient_id names a subject.
            doubtful = not (is_named and SUBJECT_NAME.match(name))
            key = _key(pd.Series(cells, dtype=cells.dtype))
            (named if is_named else formed).append(Candidate(name, key, "", doubtful, ordered))
    formed.sort(key=lambda candidate: np.bincount(candidate.key).std())
    return named + formed[:MOST_ATTRIBUTES]


def _as_numbers_if_all_are(values: Array) -> Array:
    """Numbered categories, such as age bands, have an order that subjects' codes lack."""
    if values.dtype != object:
        return values
    levels = pd.Series(list(dict.fromkeys(values.tolist())), dtype=object).dropna()
    if pd.to_numeric(levels, errors="coerce").astype(float).nunique() < len(levels):
        return values
    return pd.to_numeric(values, errors="coerce").astype(float)


def _has_form_of_id(values: Array) -> bool:
    """Whether it has many values and none is common: serial numbers, codes, or even names."""
    if values.dtype != object and (values > np.floor(values)).any():
        return False
    cells = values[pd.notna(values)]
    sizes = np.bincount(codes(cells))
    if not MANY_CODES <= len(sizes) <= len(cells) / 2 or sizes.max() > len(cells) / 5:
        return False
    are_even = sizes.max() <= 2 * sizes.min()
    if values.dtype == object:
        return _are_codes(pd.Series(cells, dtype=object)) or (are_even and len(sizes) >= MANY_WORDS)
    is_serial = np.ptp(cells) < 1.5 * len(sizes)
    return is_serial and (are_even or cells.min() % 100 in (0, 1))


def _are_codes(values: pd.Series) -> bool:
    """Whether the values are short and have a digit, unlike free text or a range like [10, 15)."""
    texts = values.dropna().unique()[:1000]
    is_code = [
        bool(re.search(r"\d", text)) and text.count(" ") < 4 and not re.search(r"[<>(\[]", text)
        for text in texts
    ]
    return sum(is_code) > 0.9 * len(texts)


def _key(values: pd.Series) -> Array:
    """Number the IDs in their natural order. Each row with no ID gets a number of its own."""
    if values.dtype == object:  # S9 comes before S10
        texts = values.dropna().unique()
        padded = [(re.sub(r"\d+", lambda digits: digits[0].zfill(20), t), t) for t in texts]
        values = values.map({text: place for place, (_, text) in enumerate(sorted(padded))})
    key, missing = codes(values), values.isna().to_numpy()
    key[missing] += np.arange(missing.sum())
    return key
