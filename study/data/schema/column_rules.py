"""The rules by which a column is left out. Any other column is an attribute.

A column goes only if its values say which row this is, or what its label is, and not what the row
is like. A name can support what the values show, but never decides alone.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import kstest

from study.core.dataset import Array
from study.data.schema.column_profile import (
    STRAYS,
    Profile,
    Target,
    goes_one_way,
    log_chance_of_no_repeat,
)

ID_NAME = re.compile(
    r"(?i:unnamed: ?\d+|index|level_0|idx|row ?(n(o|um(ber)?)?|names?)?|#|no\.?|nr\.?|序号|编号"
    r"|(.*[\W_])?(id|uuid|key)|id[\W_].*|(row|sample|patient|case|record|user|subject)id)"
    r"|.*[a-z](Id|ID)"
)
# Matched against a name's words. After other nouns, "number" is a count, as in cell_number.
_NUMBERED = (
    "case|patient|pat|pt|subject|subj|participant|person|respondent|record|chart|sample|specimen"
    "|visit|encounter|admission|hospital|study|account|acct|customer|cust|client|member|user"
    "|employee|emp|student|order|invoice|ticket|policy|claim|loan|card|contract|transaction|serial"
    "|phone|registration|reg|ref|reference|tracking|unit|item|product|household|nhs|id|fall"
)
SERIAL_NAME = re.compile(
    rf"\b({_NUMBERED})(en)? ?(id|no|nr|num|number|nummer|code|ref)\b|. nr\b|号$"
    r"|\b([psu]?id|identifier|mrn|ssn|seqn|serial|barcode|accession|isbn|imei)\b"
)
SUBJECT_NAME = re.compile(r"(?i)(patient|subject|participant|person|speaker|user)[\W_]?(no|nr)?")
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(timestamp|datetime|unixtime|ts|epoch|time|date)([\W_].*)?")
FEW_ROWS = 12  # below this, real measurements fall in order by chance
FEW_LEVELS = 20
FEW_SUBJECTS = 6
FEWEST_WORDS = 3  # of a typical text, as against the name of a level
FEWEST_RANDOM_DIGITS, FEWEST_RANDOM_ROWS = 8, 50


@dataclass(frozen=True)
class Rule:
    """A reason to leave a column out, with the test of whether it applies."""

    name: str
    reason: str
    applies: Callable[[Profile], bool]

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def _copies_the_target(column: Profile) -> bool:
    """Whether it is the target with renamed classes, or on another scale such as a log."""
    if column.rows < len(column.known) / 2 or column.distinct < 2:
        return False
    if not column.target.has_classes:
        return column.numeric and column.ranks_as_the_target
    return (
        column.distinct == len(column.label_counts)
        and column.has_one_label_a_value
        and not column.matches_by_luck(column.distinct)
    )


def _is_named_id(column: Profile) -> bool:
    """Whether both its name and its values are an ID's.

    `NO` is also a gas and `pipe_ID` a diameter. Their values repeat as measurements do.
    """
    if column.numeric and not column.whole:
        return False
    if column.distinct <= min(FEW_LEVELS, column.rows / 2):
        return False
    if column.unnamed or column.name.startswith("Unnamed:"):
        return True
    if not ID_NAME.fullmatch(column.name):
        return False
    if not column.numeric or SUBJECT_NAME.match(column.name):
        return True
    is_unique = column.distinct >= (1 - STRAYS) * column.rows
    is_numbered_through = column.least <= 1 and np.ptp(column.present) == column.distinct - 1
    if is_numbered_through:  # subjects have about as many rows each, unlike a count's values
        sizes = np.unique(column.present, return_counts=True)[1]
        is_numbered_through = sizes.max() <= 2 * np.median(sizes)
    is_long_code = column.least >= 1000
    return bool(is_unique or column.comes_in_blocks or is_numbered_through or is_long_code)


def _is_subject_id(column: Profile) -> bool:
    """Whether it looks like an ID whose values each have several rows and one label."""
    if column.numeric and not column.whole:
        return False
    if not FEW_SUBJECTS <= column.distinct <= 0.6 * column.rows:
        return False
    in_blocks = column.comes_in_blocks and column.distinct > 3 * len(column.label_counts)
    return (in_blocks or _has_ids_name(column.name)) and column.has_one_label_a_value


def _is_free_text(column: Profile) -> bool:
    return not column.numeric and column.distinct > max(FEW_LEVELS, column.rows / 2)


def holds_text(column: Profile) -> bool:
    """Whether a column of levels is free text: mostly unique values, or many of several words."""
    if column.numeric or column.distinct <= FEW_LEVELS:
        return False
    words = np.median([len(text.split()) for text in set(column.present.tolist())])
    return _is_free_text(column) or bool(words >= FEWEST_WORDS)


def _has_many_numbers(column: Profile) -> bool:
    return column.numeric and column.rows >= FEW_ROWS


def _is_timestamp(column: Profile) -> bool:
    """Whether its numbers say when each row was recorded, as Unix time does."""
    if not _has_many_numbers(column):
        return False
    named = TIME_NAME.fullmatch(column.name)
    if column.least <= 1e8:  # a short name such as `time` may well be a duration
        return named is not None and len(named[2]) > len("epoch") and column.distinct > FEW_LEVELS
    # Sorted revenues are large too, but they do not share their leading digits.
    is_narrow = column.present.max() < 2 * column.least
    always_moves = np.mean(column.steps != 0) > 1 - STRAYS
    return bool(named or (is_narrow and always_moves and goes_one_way(column.steps)))


def _is_date_in_digits(column: Profile) -> bool:
    """Whether it holds dates such as 20240131."""
    if not (_has_many_numbers(column) and column.whole):
        return False
    if column.least < 19000101 or column.present.max() > 21001231:
        return False
    texts = column.present.astype("int64").astype(str)
    return bool(pd.to_datetime(texts, format="%Y%m%d", errors="coerce").notna().all())


def _is_row_number(column: Profile) -> bool:
    """Whether it counts the rows. A count that starts again, like the hour, is an attribute."""
    if not (_has_many_numbers(column) and column.whole):
        return False
    rows, target = column.rows, column.target
    if np.mean(column.steps == 1) > 0.85 and column.distinct > FEW_LEVELS:
        restarts = column.steps < 0
        at_new_class = (column.labels[1:] != column.labels[:-1])[restarts].all()
        if not restarts.any() or (target.sorts_the_file and at_new_class):
            return True
    if column.distinct < (1 - STRAYS) * rows:
        return False
    if (span := int(np.ptp(column.present))) < 1.5 * rows:
        is_counter = bool((np.abs(column.steps) == 1).all())
        return is_counter or not target.is_luck(log_chance_of_no_repeat(column.distinct, span + 1))
    # Serial numbers in even steps, given out class by class before the file was shuffled.
    gaps, classes = np.diff(np.sort(column.present)), len(column.label_counts)
    return bool(
        target.has_classes
        and np.mean(gaps == np.median(gaps)) > 0.5
        and column.label_runs <= classes
        and not column.matches_by_luck(classes)
    )


def _is_serial_number(column: Profile) -> bool:
    """Whether it gives each row a long number of its own.

    Incomes and timestamps are unique too, so the name or the digits must show more.
    """
    if not (_has_many_numbers(column) and column.whole and column.least >= 0):
        return False
    if column.distinct < (1 - STRAYS) * column.rows or np.median(column.present) < 1000:
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    words = " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))
    return bool(SERIAL_NAME.search(words)) or _has_random_digits(column)


def _has_random_digits(column: Profile) -> bool:
    """Whether long numbers spread evenly over all those of their length, as no quantity does."""
    digits = len(str(int(column.present.max())))
    if digits < FEWEST_RANDOM_DIGITS or column.rows < FEWEST_RANDOM_ROWS:
        return False
    start = 0.1 if column.least >= 10.0 ** (digits - 1) else 0.0  # with or without leading zeros
    shares = (column.present / 10.0**digits - start) / (1 - start)
    reaches_both_ends = shares.min() < 0.1 and shares.max() > 0.9
    return bool(reaches_both_ends and kstest(shares, "uniform").pvalue > 0.01)


def _follows_the_sorting(column: Profile) -> bool:
    """Whether it only rises or falls through a file that is sorted by the target.

    One that starts again with a new class only sorts the rows within each: an attribute.
    """
    if not (column.numeric and column.distinct > FEW_ROWS and column.target.sorts_the_file):
        return False
    if not goes_one_way(steps := column.steps):
        return False
    direction = np.sign(np.sign(steps).sum())
    starts = np.unique(column.labels, return_index=True)[1]
    ranks = pd.Series(column.present).rank(pct=True).to_numpy()  # so that no outlier counts
    back = -direction * np.diff(ranks)[starts[starts > 0] - 1]
    return not (back > 0.1).any()


COPY = Rule("copy of the target", "it is the target in another form", _copies_the_target)
ID = Rule("ID", "its name and its values look like an ID", _is_named_id)
SUBJECT = Rule("subject ID", "each value has several rows and one label", _is_subject_id)
FREE_TEXT = Rule("free text or ID", "most of its values occur only once", _is_free_text)
TIMESTAMP = Rule("timestamp", "it says when a row was recorded", _is_timestamp)
DATE = Rule("date", "new rows will have other dates", _is_date_in_digits)
ROW_NUMBER = Rule("row number", "it counts the rows", _is_row_number)
SORT_ORDER = Rule("sort order", "it follows a file sorted by the target", _follows_the_sorting)
SERIAL = Rule("ID", "each row has a long number of its own", _is_serial_number)
# Known from the format, whatever the values.
INDEX = Rule("index", "it is the DataFrame's index", lambda column: False)
RULES = (COPY, ID, SUBJECT, FREE_TEXT, TIMESTAMP, DATE, ROW_NUMBER, SORT_ORDER, SERIAL)


def rule_against(values: pd.Series, target: Target, unnamed: bool = False) -> Rule | None:
    """The first rule that leaves the column out. It and the target are in the file's order."""
    return first_rule(Profile(str(values.name), values.to_numpy(), target, unnamed))


def first_rule(column: Profile) -> Rule | None:
    """The same, for a column whose profile is at hand."""
    return next((rule for rule in RULES if rule.applies(column)), None)


def _has_ids_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(name) or SUBJECT_NAME.fullmatch(name))


def may_name_subjects(name: str, cells: Array) -> bool:
    """Whether a column has an ID's name, and values that repeat as subjects' would."""
    if not _has_ids_name(name):
        return False
    values = pd.Series(cells, dtype=cells.dtype)
    return FEW_SUBJECTS <= values.nunique() < values.count()
