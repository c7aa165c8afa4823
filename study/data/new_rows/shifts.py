"""Detects shift from the training rows: more missing cells, other units, and outliers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy.stats import hypergeom, kstwo

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.wording import some
from study.data.schema.saved_schema import SHARES

CHANCE = 0.01  # that a file like the training table gets a check of one kind, over all its columns
# A long file shows the slightest difference, so one must also be large.
MORE_GAPS, APART, FACTOR = 0.1, 0.2, 1.5
MOST_CODES, MORE_CODES = 10, 0.05  # the second is the share of rows with a code beyond the range
FEWEST_TO_REFUSE = 10  # fewer rows may all lack one measurement
MOST_CHARACTERS = 80  # of a level that is quoted, which may be a whole text
SAMPLE_CELLS, FEWEST_SAMPLED = 2_000_000, 100


class Shifts:
    """Compares new rows, coded and a batch at a time, with the statistics of the training rows.

    A model that was saved without those statistics gets fewer checks.
    """

    def __init__(self, reading: dict[str, Any]) -> None:
        self._columns, self._training = reading["columns"], reading.get("training")
        reaches = [self._reach(place) for place in range(len(self._columns))]
        self._low, self._high = np.reshape(reaches, (-1, 2)).T
        self._rows, self._stride = 0, 1
        self._gaps, self._far = np.zeros((2, len(self._columns)), int)
        self._first_far: dict[int, tuple[float, int]] = {}
        self._sampled = [np.empty((0, len(self._columns)))]

    def _reach(self, place: int) -> tuple[float, float]:
        """The bounds outside which a column's value is an outlier.

        Half the range beyond each end, or more beyond a long tail, where records often fall.
        """
        if not self._columns[place].get("range"):
            return -np.inf, np.inf
        low, high = self._columns[place]["range"]
        below = above = 0.5
        if self._training:
            start, end = np.interp([0.05, 0.95], SHARES, self._training["quantiles"][:, place])
            if end > start:
                below, above = np.clip(np.array([start - low, high - end]) / (end - start), 0.5, 10)
        return low - below * (high - low), high + above * (high - low)

    def add(self, X: Array, lines: Array) -> None:
        """Take in a batch of encoded rows, with their line numbers."""
        self._gaps += _counts_by_column(np.isnan(X))
        far = (self._low > X) | (self._high < X)
        self._far += (counts := _counts_by_column(far))
        for place in np.flatnonzero(counts).tolist():
            row = far[:, place].argmax()
            self._first_far.setdefault(place, (X[row, place], lines[row]))
        # Evenly spaced rows stand for a long table.
        self._sampled.append(X[-self._rows % self._stride :: self._stride].copy())
        count = sum(map(len, self._sampled))
        while count * X.shape[1] > SAMPLE_CELLS and count > 2 * FEWEST_SAMPLED:
            self._sampled, self._stride = [np.vstack(self._sampled)[::2]], 2 * self._stride
            count = len(self._sampled[0])
        self._rows += len(X)

    def checks(self, origin: str, unseen: Mapping[str, Counter[str]]) -> list[Check]:
        """The checks on all rows that were added. `unseen` counts each column's new levels."""
        checks, on_gaps = [], []
        self._sample = np.asfortranarray(np.vstack(self._sampled))
        for place, name in enumerate(column["name"] for column in self._columns):
            checks.append(self._coding(place) or self._unit(place) or self._far_values(place))
            if count := (levels := unseen.get(name, Counter())).total():
                self._require_a_known_level(origin, place, levels)
                checks.append(Check("unseen-levels", column=name, count=count, levels=_cut(levels)))
            on_gaps.append(self._more_gaps(origin, place, self._gaps[place] - count))
        return list(filter(None, checks + on_gaps))

    def _require_a_known_level(self, origin: str, place: int, unseen: Counter[str]) -> None:
        """Raise if a column's every value is unknown, since it is as good as empty."""
        column = self._columns[place]
        if self._gaps[place] == self._rows and unseen.total() >= FEWEST_TO_REFUSE:
            raise StudyError(
                f"{origin}: the model knows none of the values in the column {column['name']!r}. "
                f"They are {some(_cut(sorted(unseen)))}, and in training they were "
                f"{some(_cut(column['levels']))}. Write them as in training, or compare again with "
                f"{option('drop', column['name'])} and fit a model without it."
            )

    def _coding(self, place: int) -> Check | None:
        """Check for a recoded column of a few integers, such as 0 and 1 that are now 1 and 2."""
        column = self._columns[place]
        if column["kind"] != "number" or not column.get("range") or not self._training:
            return None
        (low, high), new = column["range"], self._sample[:, place]
        new, old = new[~np.isnan(new)], self._training["quantiles"][:, place]
        if not 0 < high - low < MOST_CODES or np.any(np.append(old, new) % 1):
            return None
        others = new[(new < low) | (new > high)]
        if len(others) < max(FEWEST_TO_REFUSE, MORE_CODES * len(new)):
            return None
        training = {"training_low": low, "training_high": high}
        return Check(
            "other-coding", column=column["name"], low=new.min(), high=new.max(), **training
        )

    def _far_values(self, place: int) -> Check | None:
        """Check for values far outside the training range."""
        if place not in self._first_far:
            return None
        column, (value, line) = self._columns[place], self._first_far[place]
        facts = dict(zip(("training_low", "training_high"), column["range"], strict=True))
        facts |= {"count": self._far[place], "value": value, "line": line}
        return Check("far-values", column=column["name"], **facts)

    def _more_gaps(self, origin: str, place: int, gaps: int) -> Check | None:
        """Check for clearly more missing cells than in training. Raises for an empty column."""
        name, rows = self._columns[place]["name"], self._rows
        if gaps <= 0:
            return None
        if not self._training:
            return Check("empty-column", column=name) if gaps == rows else None
        old_rows, old_gaps = self._training["rows"], self._training["gaps"][place]
        if gaps / rows < old_gaps / old_rows + MORE_GAPS:
            return None
        # Fisher's exact test.
        chance = hypergeom.sf(gaps - 1, rows + old_rows, gaps + old_gaps, rows)
        if chance > CHANCE / len(self._columns) and (gaps < rows or old_gaps):
            return None
        if gaps == rows >= FEWEST_TO_REFUSE:
            raise StudyError(
                f"{origin}: the column {name!r} is empty, and the model needs it: "
                f"{1 - old_gaps / old_rows:.0%} of the training rows had a value. Fill it in, or "
                f"compare again with {option('drop', name)} and fit a model without it."
            )
        share = old_gaps / old_rows
        return Check("more-missing", column=name, count=gaps, rows=rows, training_share=share)

    def _unit(self, place: int) -> Check | None:
        """Check for values of such another size that their unit may have changed."""
        column = self._columns[place]
        if not self._training or column["kind"] != "number":
            return None
        present = self._sample[~np.isnan(self._sample[:, place]), place]
        new, old = np.sort(present[present != 0]), self._training["quantiles"][:, place]
        count = self._training["nonzero"][place]
        if not (len(new) and count and _is_of_another_size(new, old)):
            return None
        # The Kolmogorov-Smirnov distance, as far as the training quantiles show it.
        below, up_to = (np.searchsorted(new, old, side) / len(new) for side in ("left", "right"))
        distance = max((SHARES - up_to).max(), (below - SHARES).max()) - 1 / (count + 1)
        size = max(1, round(len(new) * count / (len(new) + count)))
        if distance < APART or kstwo.sf(distance, size) > CHANCE / len(self._columns):
            return None
        what, here, there = "median", np.median(present), self._training["medians"][place]
        if here == there:
            what, here, there = "median without zeros", np.median(new), np.median(old)
        return Check(
            "other-unit", column=column["name"], statistic=what, value=here, training_value=there
        )


def _counts_by_column(mask: Array) -> Array:
    """Its `sum(axis=0)`, which is slower where few cells are true."""
    return np.bincount(np.flatnonzero(mask) % max(mask.shape[1], 1), minlength=mask.shape[1])


def _cut(levels: Iterable[str]) -> list[str]:
    return [level[:MOST_CHARACTERS] + "…" * (len(level) > MOST_CHARACTERS) for level in levels]


def _is_of_another_size(new: Array, old: Array) -> bool:
    """Whether the values are multiplied, or moved as far as kelvins move them."""
    ratio = np.median(np.abs(new)) / np.median(np.abs(old))
    return not (1 / FACTOR < ratio < FACTOR and old[0] <= np.median(new) <= old[-1])
