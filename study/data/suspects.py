"""Columns that would make a result look better than it is."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from study.data import chance
from study.model.dataset import Array

ID_NAME = re.compile(
    r"(?i:unnamed: ?\d+|index|level_0|idx|row ?(n(o|um(ber)?)?|names?)?|#|no\.?|nr\.?|序号|编号"
    r"|(.*[\W_])?(id|uuid|key)|id[\W_].*|(row|sample|patient|case|record|user|subject)id)"
    r"|.*[a-z](Id|ID)"
)
SUBJECT_NAME = re.compile(r"(?i)(patient|subject|participant|person|speaker|user)[\W_]?(no|nr)?")
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(timestamp|datetime|unixtime)([\W_].*)?")
SHORT_TIME_NAME = re.compile(r"(?i)(.*[\W_])?(ts|epoch|time|date)([\W_].*)?")
FEW_ROWS = 12  # below this, real measurements fall in order by chance
FEW_LEVELS = 20
FEW_SUBJECTS = 6
A_COPY = "a copy of the target"
A_DATE = "a date or time"
A_TIMESTAMP = "a timestamp or serial number"


class Target:
    """What each column is checked against, worked out once for all of the table's `columns`."""

    def __init__(self, target: pd.Series, columns: int) -> None:
        self.name, self.has_classes, self.columns = target.name, target.dtype == object, columns
        self.values = pd.factorize(target)[0] if self.has_classes else target.to_numpy()

    @cached_property
    def counts(self) -> Array:
        return np.unique(self.values, return_counts=True)[1]

    def is_luck(self, log_chance: float) -> bool:
        return chance.could_be_luck(log_chance, self.columns)


class _Column:
    """Its cells that are not missing, and their rows' labels, as plain arrays: those are fast."""

    def __init__(self, values: pd.Series, target: Target) -> None:
        cells = values.to_numpy()
        self.name, self.numeric, self.target = str(values.name), cells.dtype != object, target
        self.known = ~np.isnan(cells) if self.numeric else pd.notna(cells)
        self.present, self.labels = cells[self.known], target.values[self.known]
        self.distinct = len(set(self.present.tolist()))
        self.whole = self.numeric and bool((self.present == np.floor(self.present)).all())

    @cached_property
    def label_counts(self) -> Array:
        if len(self.labels) == len(self.known):
            return self.target.counts
        return np.unique(self.labels, return_counts=True)[1]

    @property
    def has_one_label_a_value(self) -> bool:
        pairs = zip(self.present.tolist(), self.labels.tolist(), strict=True)
        return len(set(pairs)) == self.distinct

    @property
    def label_runs(self) -> int:
        """With the rows in the order of their values."""
        return _runs(self.labels[np.argsort(self.present)])

    def matches_by_luck(self, parts: int) -> bool:
        return self.target.is_luck(chance.of_matching(self.label_counts, parts))


def suspicion(values: pd.Series, target: Target, unnamed: bool) -> str | None:
    """What the column seems to be, if not an attribute. Both are in the file's order."""
    column = _Column(values, target)
    distinct, rows = column.distinct, len(column.present)
    if _copies(column):
        return A_COPY
    could_be_id = column.whole or not column.numeric
    many = distinct > min(FEW_LEVELS, rows / 2)
    if could_be_id and many and (unnamed or ID_NAME.fullmatch(column.name)):
        return "a row index or ID"
    if could_be_id and _is_subject_id(column, values):
        return "the ID of subjects that each have one label"
    if not column.numeric:
        return "free text or an ID" if distinct > max(FEW_LEVELS, rows / 2) else None
    return None if rows < FEW_ROWS else _clock_or_counter(column)


def may_name_subjects(values: pd.Series) -> bool:
    name = str(values.name)
    is_named_so = ID_NAME.fullmatch(name) or SUBJECT_NAME.fullmatch(name)
    return bool(is_named_so) and FEW_SUBJECTS <= values.nunique() < values.count()


def _runs(values: Array) -> int:
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _is_subject_id(column: _Column, values: pd.Series) -> bool:
    distinct = column.distinct
    if not FEW_SUBJECTS <= distinct <= 0.6 * len(column.present):
        return False
    in_blocks = _runs(column.present) == distinct and distinct > 3 * len(column.label_counts)
    return (in_blocks or may_name_subjects(values)) and column.has_one_label_a_value


def _clock_or_counter(column: _Column) -> str | None:
    name, present, distinct = column.name, column.present, column.distinct
    steps, least = present[1:] - present[:-1], present.min()
    is_ordered = _is_ordered(steps)
    strictly_ordered = is_ordered and np.mean(steps != 0) > 0.97
    is_huge = least > 1e8 and (strictly_ordered or SHORT_TIME_NAME.fullmatch(name))
    if is_huge or (TIME_NAME.fullmatch(name) and distinct > FEW_LEVELS):
        return A_TIMESTAMP
    if column.whole and least >= 19000101 and present.max() <= 21001231 and _are_days(present):
        return A_DATE
    if column.whole and _counts_rows(column, steps):
        return "a row index or ID"
    if is_ordered and distinct > FEW_ROWS and _is_sorted_by_target(column):
        return "a row index or a clock, in a file that is sorted by the target"
    return None


def _is_ordered(steps: Array) -> bool:
    fewer, more = sorted([np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)])
    return bool(fewer <= 0.03 * more)


def _are_days(present: Array) -> bool:
    days = pd.to_datetime(present.astype("int64").astype(str), format="%Y%m%d", errors="coerce")
    return bool(days.notna().all())


def _is_sorted_by_target(column: _Column) -> bool:
    """Roughly: a file pasted together from a few sorted ones counts."""
    labels, counts = column.labels, column.label_counts
    if not column.target.has_classes:
        return _is_ordered(np.diff(labels))
    by_chance = len(labels) * (1 - ((counts / len(labels)) ** 2).sum())
    return _runs(labels) <= max(len(counts), by_chance / 4)


def _counts_rows(column: _Column, steps: Array) -> bool:
    rows, target = len(column.present), column.target
    if np.count_nonzero(steps == 1) > 0.85 * len(steps) and column.distinct > FEW_LEVELS:
        return True  # it may restart in each class
    if column.distinct < rows:
        return False
    if (span := np.ptp(column.present)) < 1.5 * rows:
        is_counter = (np.abs(steps) == 1).all()
        if is_counter or not target.is_luck(chance.of_no_repeat(rows, int(span) + 1)):
            return True
    classes = len(column.label_counts)
    return (
        target.has_classes and column.label_runs <= classes and not column.matches_by_luck(classes)
    )


def _copies(column: _Column) -> bool:
    """Under any renaming of the classes, or in regression any change of scale, such as a log."""
    if len(column.present) < len(column.known) / 2 or column.distinct < 2:
        return False
    if not column.target.has_classes:
        return column.numeric and _agree_in_rank(column.present, column.labels)
    return (
        column.distinct == len(column.label_counts)
        and column.has_one_label_a_value
        and not column.matches_by_luck(column.distinct)
    )


def _agree_in_rank(first: Array, second: Array) -> bool:
    """Whether Spearman's correlation is as good as 1 or -1. SciPy's own call is far slower."""

    def centred_ranks(values: Array) -> Array:
        ordered = np.sort(values)
        ends = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
        return (ends - len(values)) / 2

    a, b = centred_ranks(first), centred_ranks(second)
    return bool(abs(a @ b) > 0.99999 * np.sqrt((a @ a) * (b @ b)))


def gives_away(values: pd.Series, target: Target) -> bool:
    """Whether a column alone settles nearly every label. That can be genuine."""
    labels, classes = target.values, len(target.counts)
    if not target.has_classes or len(labels) < FEW_LEVELS:
        return False
    column, cells = _Column(values, target), values.to_numpy()
    allowed = 0.05 * (len(labels) - target.counts.max())
    is_cut = column.numeric and column.distinct > len(labels) / 10
    if is_cut:
        # A leaf is one run of labels, and a wrong row adds at most two. So few columns need a tree.
        if column.label_runs > classes + 1 + 2 * allowed:
            return False
        tree = DecisionTreeClassifier(max_leaf_nodes=classes + 1, random_state=0)
        cells = tree.fit(cells[:, None], labels).apply(cells[:, None])
    bins = pd.factorize(cells, use_na_sentinel=False)[0]
    parts = int(bins.max()) + 1
    counts = np.bincount(bins * classes + labels, minlength=parts * classes).reshape(parts, classes)
    wrong = int(len(labels) - counts.max(axis=1).sum())
    if parts > len(labels) / 3 or wrong >= allowed:
        return False
    cuts = classes if is_cut else 0
    return not target.is_luck(chance.of_matching(target.counts, parts, cuts, wrong))
