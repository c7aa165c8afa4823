"""A whole validation: all rows, each subgroup and each class, and what their intervals show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.analysis.validation.measures import Measures, measures_of
from study.analysis.validation.predicted import Predicted
from study.data.new_rows.labelled import WHOLE, Labelled
from study.stats.fixed_intervals import count_clusters

# To be judged, two classes need so many clusters each, and a regression twice as many in all.
FEWEST_TO_JUDGE = 20
CLOSE = (0.8, 1.25)  # a ratio or slope whose whole interval lies in here is close to 1


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows of a validation, such as a subgroup, with their measures."""

    name: str
    rows: Predicted
    threshold: float | None

    @cached_property
    def measures(self) -> Measures:
        return measures_of(self.rows, self.threshold)

    @property
    def is_too_small(self) -> bool:
        """Whether it has too few clusters to be judged."""
        if self.rows.task == "regression":
            return count_clusters(self.rows.clusters) < 2 * FEWEST_TO_JUDGE
        return sorted(self.rows.clusters_by_class)[-2] < FEWEST_TO_JUDGE

    def miscalibration(self, tests: int) -> tuple[int, int]:
        """Test the outcomes' mean against the predictions', and the calibration slope against 1.

        Each is 1 if significantly above, -1 if below, and else 0.
        """
        is_quantity = self.rows.task == "regression"
        level, mark = ("mean-error", 0) if is_quantity else ("observed-expected", 1)
        slope = self.measures["calibration-slope"]
        return self.measures[level].side_of(mark, tests), slope.side_of(1, tests)

    def is_close_to_one(self, measure: str) -> bool:
        """Whether the measure's whole confidence interval lies within CLOSE."""
        return CLOSE[0] <= self.measures[measure].low and self.measures[measure].high <= CLOSE[1]

    @property
    def sides_of_acting(self) -> tuple[int, int]:
        """Test the net benefit against treating none, and all: 1 if better, and -1 if worse.

        It beats none just if more than the threshold's share of the flagged rows are events, and
        all just if less than that share of the others are. Shares have the sounder intervals.
        """
        assert self.threshold is not None
        ppv, npv = self.measures["ppv"], self.measures["npv"]
        return ppv.side_of(self.threshold), npv.side_of(1 - self.threshold)

    @property
    def certain_and_wrong(self) -> int:
        """How many rows have a predicted probability of 0 for their true class."""
        rows = self.rows
        return int((rows.probabilities[np.arange(len(rows.truth)), rows.truth] == 0).sum())


@dataclass(frozen=True, eq=False)
class Assessment:
    """A whole validation: the table, its predictions, and the subsets that are measured."""

    table: Labelled
    rows: Predicted
    source: str  # of the predictions, as it stands within a sentence
    positive: str | None = None
    threshold: float | None = None
    threshold_note: str = ""  # where it came from
    is_column: bool = False  # of risks, whose class only the user knows

    @cached_property
    def whole(self) -> Subset:
        return Subset(WHOLE, self.rows, self.threshold)

    @cached_property
    def subgroups(self) -> list[Subset]:
        groups = self.table.subgroups.items()
        return [Subset(name, self.rows.only(rows), self.threshold) for name, rows in groups]

    @property
    def subsets(self) -> list[Subset]:
        return [self.whole, *self.subgroups]

    @cached_property
    def each_class(self) -> list[Subset]:
        """Each class against the rest, where there are more than two."""
        classes = self.table.classes if self.rows.task == "multiclass" else ()
        return [Subset(name, self.rows.against_the_rest(k), None) for k, name in enumerate(classes)]
