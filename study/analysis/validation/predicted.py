"""Rows with their outcomes, and what was predicted for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from study.core.dataset import Array, Task
from study.stats.fixed_intervals import count_clusters


@dataclass(frozen=True, eq=False)
class Predicted:
    """Rows with their true outcomes, their predictions and their clusters."""

    truth: Array  # class codes, of which 1 is the positive one out of two; or quantities
    answers: Array  # in the same form
    probabilities: Array  # [row, class], so with no columns in regression
    clusters: Array
    has_points: bool = False  # a score's points stand in for the risks, and can only rank rows

    @staticmethod
    def of_risks(events: Array, flagged: Array, risks: Array, clusters: Array) -> "Predicted":
        """Make it for two classes, from the positive class's risks."""
        probabilities = np.column_stack([1 - risks, risks])
        return Predicted(events.astype(int), flagged.astype(int), probabilities, clusters)

    @property
    def classes(self) -> int:
        return self.probabilities.shape[1]

    @property
    def task(self) -> Task:
        return "regression" if not self.classes else "binary" if self.classes == 2 else "multiclass"

    @property
    def events(self) -> Array:
        return self.truth == 1

    @property
    def risks(self) -> Array:
        return self.probabilities[:, 1]

    @cached_property
    def clusters_by_class(self) -> list[int]:
        return [count_clusters(self.clusters[self.truth == code]) for code in range(self.classes)]

    def only(self, rows: Array) -> "Predicted":
        """Select these rows."""
        return replace(
            self,
            truth=self.truth[rows],
            answers=self.answers[rows],
            probabilities=self.probabilities[rows],
            clusters=self.clusters[rows],
        )

    def against_the_rest(self, code: int) -> "Predicted":
        """Recast the rows as two classes: this one, and all others."""
        risks = self.probabilities[:, code]
        return self.of_risks(self.truth == code, self.answers == code, risks, self.clusters)
