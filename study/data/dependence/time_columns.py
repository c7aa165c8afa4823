"""Finds the columns that hold dates or times, and checks the one that a user names."""

import re

import numpy as np
import pandas as pd

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.dependence.dates import DAY, Times, parse_times
from study.data.schema.column_rules import DATE, TIMESTAMP, Rule
from study.data.schema.column_types import ColumnReader

COUNTER_NAME = re.compile(
    r"(?i)t|(.*[\W_])?(time|date|ts|epoch|year|month|week|day|hour|second|step|period)s?([\W_].*)?"
    r"|time_?step"
)
CLOCK_NAME = re.compile(r"(?i)t|ts|date|epoch|year|month|week|day|hour|step|time_?step")
BIRTH_NAME = re.compile(r"(?i)birth|born|(?<![a-z])dob(?![a-z])")
FEWEST_TIMES = 3


def is_time_column(reader: ColumnReader, name: str, doubt: Rule | None) -> bool:
    """Whether a column holds dates, timestamps, or evenly rising numbers named like `day`."""
    if doubt in (DATE, TIMESTAMP):
        return True
    if not reader.is_numeric(name):
        return reader.is_date(name)
    if not COUNTER_NAME.fullmatch(name):
        return False
    values = plain_values(reader, name)
    if values.dtype == object or values.nunique() < FEWEST_TIMES:
        return False
    if not (values.is_unique or values.is_monotonic_increasing):
        return False  # such as the hour of the day
    steps = np.diff(np.unique(values.dropna()))
    return bool(np.isclose(steps, np.median(steps)).mean() > 0.75)


def may_be_a_quantity(name: str) -> bool:
    """Whether the name could mean a duration, as `days` and `age_years` can and `day` cannot."""
    return not CLOCK_NAME.fullmatch(name)


def plain_values(reader: ColumnReader, name: str) -> pd.Series:
    """A column as numbers if it reads as such, else as text. It is never refused."""
    if reader.is_numeric(name):
        try:
            return reader.numbers(name)
        except StudyError:
            pass
    return reader.categories(name)


def possible_times(columns: list[pd.Series]) -> list[Times]:
    """Every way to parse these columns that could say when the rows were recorded."""
    # People born at the same time are alike, but nobody predicts the young from the old.
    found = [t for v in columns if not BIRTH_NAME.search(str(v.name)) for t in parse_times(v)]
    found = [times for times in found if np.isnan(times.values).mean() <= 0.2]
    dates = [times for times in found if not times.is_time_of_day]
    hours = [times for times in found if times.is_time_of_day]
    if not dates:
        return [times for times in hours if times.is_in_order]  # or they are of many days
    if len(hours) != 1:
        return dates
    of_day = np.nan_to_num(hours[0].values)
    return [
        Times(d.column, d.values + of_day) if not np.nansum(d.values % DAY) else d for d in dates
    ]


def only_time_column(origin: str, columns: list[pd.Series]) -> str:
    """The name of the table's one time column. Raises if it has none or several."""
    if len(columns) == 1:
        return str(columns[0].name)
    names = ", ".join(repr(values.name) for values in columns)
    found = f"several columns of dates or times ({names})" if names else "no column of dates"
    raise StudyError(
        f"{origin} has {found}. Pass {option('time')} with the column that orders its rows."
    )


def given_time(reader: ColumnReader, values: pd.Series) -> Times:
    """Parse the time column that the user named. Raises unless every row can be placed in time."""
    name, origin = str(values.name), reader.cells.origin
    times, *others = parse_times(values)
    unread = pd.Series(np.isnan(times.values), index=values.index)
    if (wrong := unread & values.notna()).any():
        if reader.has_words(name):
            reader.numbers(name)  # names the stray word, not the first number
        raise StudyError(
            f"{reader.place(name, wrong)}: {values[wrong].iloc[0]!r} is not a date, a time or a "
            "number that fits the others. Write dates as 2024-01-31."
        )
    if others:
        raise StudyError(
            f"{origin}: the dates in {name!r} can be read with the day first or with the month "
            "first. Write them as 2024-01-31, or sort the file by time."
        )
    if len(np.unique(times.values[~unread])) < FEWEST_TIMES:
        raise StudyError(f"{origin}: {name!r} has too few different times to test forward in time.")
    if unread.any() and not times.is_in_order:
        raise StudyError(
            f"{reader.place(name, unread)}: this row has no time. "
            "Fill it in, remove the row, or sort the file by time."
        )
    return times
