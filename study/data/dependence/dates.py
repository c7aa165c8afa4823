"""Parses dates and times, as people write them, into numbers that can be put in order."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.ordering import codes

DAY = 86_400.0  # seconds
_CLOCK = re.compile(r"(\d{1,2}):(\d{2})(?::(\d{2}(?:[.,]\d+)?))?\s*(?:([ap])m)?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?!\d)(.*)")


@dataclass(frozen=True)
class Times:
    """One column's dates or times, as numbers that rise with time."""

    column: str
    values: Array  # in the file's order; NaN where a cell is missing or is no time
    is_time_of_day: bool = False

    @property
    def is_in_order(self) -> bool:
        """Whether the file runs forward in time, or backward."""
        steps = np.diff(self.values[~np.isnan(self.values)])
        return bool((steps >= 0).all() or (steps <= 0).all())


def parse_times(values: pd.Series) -> list[Times]:
    """Parse a column as times: in two ways if 03/04/2024 could be in March or April, else one."""
    name = str(values.name)
    if values.dtype != object:
        return [Times(name, values.to_numpy(dtype=float))]
    texts = values.dropna().unique()

    def reading(seconds: Array | list[float], is_time_of_day: bool = False) -> Times:
        by_text = pd.Series(seconds, index=texts, dtype=float)
        return Times(name, values.map(by_text).to_numpy(dtype=float), is_time_of_day)

    if sum(bool(_CLOCK.fullmatch(text)) for text in texts) > len(texts) / 2:
        return [reading([_since_midnight(text) for text in texts], is_time_of_day=True)]
    day_first, month_first = ([_year_first(text, day) for text in texts] for day in (1, 2))
    if day_first == month_first:
        return [reading(_seconds(day_first))]
    return _likelier_times(reading(_seconds(day_first)), reading(_seconds(month_first)))


def _likelier_times(one: Times, other: Times) -> list[Times]:
    """The reading under which more cells are dates, or else the one that the file is sorted by."""
    if np.array_equal(codes(one.values), codes(other.values)):
        return [one]
    merits = [(-np.isnan(times.values).sum(), times.is_in_order) for times in (one, other)]
    return [t for t, merit in zip((one, other), merits, strict=True) if merit == max(merits)]


def _since_midnight(text: str) -> float:
    if not (clock := _CLOCK.fullmatch(text)):
        return np.nan
    hours = int(clock[1])
    if clock[4]:
        hours = hours % 12 + (12 if clock[4].lower() == "p" else 0)
    return 3600 * hours + 60 * int(clock[2]) + float((clock[3] or "0").replace(",", "."))


def _year_first(text: str, day: int) -> str:
    """Rewrite a date with its year first. `day` says which of the first two numbers is the day."""
    if date := _YEAR_LAST.fullmatch(text):
        year = int(date[3])
        if year < 100:
            year += 2000 if year < 69 else 1900  # as strptime reads two digits
        return f"{year}-{date[3 - day]:0>2}-{date[day]:0>2}{date[4]}"
    return re.sub("[年月]", "-", text).replace("日", "").removesuffix("-")


def _seconds(texts: list[str]) -> Array:
    """Each date as seconds since 1970, or NaN if it is no date."""

    def parsed(some: pd.Series, form: str) -> pd.Series:
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(some, format=form, errors="coerce", utc=True)
        return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()

    written = pd.Series(texts, dtype=object)
    # Words such as "today" and "May" are no dates here, though pandas would read them.
    seconds = parsed(written.where(written.str.contains(r"\d{2}")), "ISO8601")
    # The slow reader would take month 13 for a day, so it only gets what has letters.
    rest = seconds.isna() & written.str.contains(r"\d.*[A-Za-z]{2}|[A-Za-z]{2}.*\d")
    if rest.any():
        seconds = seconds.fillna(parsed(written[rest], "mixed"))
    return seconds.to_numpy(dtype=float)
