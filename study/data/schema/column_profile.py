"""Statistics of one column, alone and beside the target, and the chance of seeing them by luck."""

from functools import cached_property
from math import lgamma, log

import numpy as np
import pandas as pd

from study.core.dataset import Array

STRAYS = 0.03  # the share of rows that may be out of place in a sorted file

MANY_COLUMNS = 100  # in a narrower table a suspect is rare, and is taken at its word
FALSE_ALARMS = 0.001  # the most that one check may expect in a table of noise


def runs(values: Array) -> int:
    """How many stretches of equal values there are."""
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _count_distinct(values: Array) -> int:
    if values.dtype == object or not len(values):
        return len(set(values.tolist()))
    return runs(np.sort(values))


def goes_one_way(steps: Array) -> bool:
    """Whether these differences nearly all have one sign, as in a sorted column."""
    fewer, more = sorted([np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)])
    return bool(fewer <= STRAYS * more)


class Target:
    """The target as each column is checked against it, worked out once for all `columns`."""

    def __init__(self, target: pd.Series, columns: int) -> None:
        self.name, self.has_classes, self.columns = target.name, target.dtype == object, columns
        self.values = pd.factorize(target)[0] if self.has_classes else target.to_numpy()

    @cached_property
    def counts(self) -> Array:
        """The number of rows with each label."""
        return np.unique(self.values, return_counts=True)[1]

    @cached_property
    def sorts_the_file(self) -> bool:
        """Whether the file is sorted by the target.

        Each class is then one block, or two where sorted files were pasted together. Labels that
        only change slowly, as in a file sorted by time, come back more often.
        """
        labels = self.values
        if not self.has_classes:
            return goes_one_way(np.diff(labels))
        is_stray = np.zeros(len(labels), bool)
        is_stray[1:-1] = (labels[1:-1] != labels[:-2]) & (labels[1:-1] != labels[2:])
        strays = np.bincount(labels[is_stray], minlength=len(self.counts))
        # A rare class that is scattered over the file is no stray.
        if is_stray.mean() <= STRAYS and (strays < self.counts / 4).all():
            labels = labels[~is_stray]
        return runs(labels) <= 2 * len(self.counts)

    def is_luck(self, log_chance: float) -> bool:
        """Whether a finding with this chance could be luck in a table of this width."""
        return could_be_luck(log_chance, self.columns)


class Profile:
    """A column's cells that are not missing, in the file's order, as plain arrays for speed."""

    def __init__(self, name: str, cells: Array, target: Target, unnamed: bool = False) -> None:
        self.name, self.unnamed, self.target = name, unnamed, target
        self.numeric = cells.dtype != object
        self.known = ~np.isnan(cells) if self.numeric else pd.notna(cells)
        self.rows = int(np.count_nonzero(self.known))
        self.present, self.labels = cells, target.values
        if self.rows < len(cells):
            self.present, self.labels = cells[self.known], target.values[self.known]
        self.distinct = _count_distinct(self.present)
        self.whole = self.numeric and not np.count_nonzero(self.present != np.floor(self.present))

    @cached_property
    def steps(self) -> Array:
        """The difference from each value to the next."""
        return self.present[1:] - self.present[:-1]

    @cached_property
    def least(self) -> float:
        """The smallest value."""
        return float(self.present.min())

    @cached_property
    def label_counts(self) -> Array:
        """The number of rows with each label, among those that have a value."""
        if self.rows == len(self.known):
            return self.target.counts
        return np.unique(self.labels, return_counts=True)[1]

    @property
    def comes_in_blocks(self) -> bool:
        """Whether each value's rows are all adjacent."""
        return runs(self.present) == self.distinct

    @property
    def has_one_label_a_value(self) -> bool:
        """Whether rows with the same value always have the same label."""
        pairs = zip(self.present.tolist(), self.labels.tolist(), strict=True)
        return len(set(pairs)) == self.distinct

    @property
    def label_runs(self) -> int:
        """How many runs of equal labels there are, with the rows sorted by this column."""
        return runs(self.labels[np.argsort(self.present)])

    def matches_by_luck(self, parts: int) -> bool:
        """Whether a column with so many parts could settle the labels by luck."""
        return self.target.is_luck(log_chance_of_matching(self.label_counts, parts))

    @property
    def ranks_as_the_target(self) -> bool:
        """Whether Spearman's correlation is as good as 1 or -1. SciPy's own call is far slower."""
        a, b = _centred_ranks(self.present), _centred_ranks(self.labels)
        return bool(abs(a @ b) > 0.99999 * np.sqrt((a @ a) * (b @ b)))


def _centred_ranks(values: Array) -> Array:
    ordered = np.sort(values)
    ends = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return (ends - len(values)) / 2


def could_be_luck(log_chance: float, columns: int) -> bool:
    """Whether one of so many columns may well show what has this chance in each.

    Among thousands of columns, some look like a leak by luck alone, above all on few rows.
    """
    return columns > MANY_COLUMNS and not is_beyond_luck(log_chance, columns)


def is_beyond_luck(log_chance: float, columns: int) -> bool:
    """Whether a finding survives a Bonferroni correction, however narrow the table is."""
    return bool(log_chance + log(columns) <= log(FALSE_ALARMS))


def log_chance_of_matching(counts: Array, parts: int, cuts: int = 0, wrong: int = 0) -> float:
    """The log of a bound on the chance that a column's parts settle all but `wrong` labels.

    `counts` are the classes' sizes, and `cuts` the thresholds that were chosen to make the parts.
    """
    rows, classes = int(counts.sum()), len(counts)
    orders = lgamma(rows + 1) - sum(lgamma(count + 1) for count in counts)
    # The last cut is forced, as the classes' sizes are fixed.
    fitting = parts * log(classes) + max(cuts - 1, 0) * log(rows)
    exceptions = lgamma(rows + 1) - lgamma(wrong + 1) - lgamma(rows - wrong + 1)
    return fitting + exceptions + wrong * log(max(classes - 1, 1)) - orders


def log_chance_of_no_repeat(rows: int, values: int) -> float:
    """The log of the chance that so many draws from so many values all differ."""
    return lgamma(values + 1) - lgamma(values - rows + 1) - rows * log(values)
