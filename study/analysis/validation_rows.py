"""The rows of a validation, with their outcomes, predictions, clusters and weights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from study.analysis import curves
from study.analysis.validation_weights import (
    effective_clusters,
    weighted_interval,
    weighted_mean,
    weighted_proportion,
)
from study.core.dataset import Array, Task
from study.data.new_rows.weighting import Weighting
from study.stats.influence import Influence
from study.stats.validation_intervals import (
    LINEAR,
    Interval,
    Scale,
    count_clusters,
    interval_from_influence,
    mean_interval,
    proportion_interval,
)


@dataclass(frozen=True, eq=False)
class PredictedRows:
    """Rows with their true outcomes, their predictions and their clusters."""

    truth: Array  # class codes, of which 1 is the positive one out of two; or quantities
    predictions: Array  # in the same form
    probabilities: Array  # [row, class], so with no columns in regression
    clusters: Array
    has_points: bool = False  # a score's points stand in for the risks, and can only rank rows
    weighting: Weighting | None = None  # None if all rows count the same
    lacks_horizon: bool = False  # rows were censored, and it is unknown by when the risks are meant

    @staticmethod
    def of_risks(events: Array, flagged: Array, risks: Array, clusters: Array) -> "PredictedRows":
        """Make it for two classes, from the positive class's risks."""
        probabilities = np.column_stack([1 - risks, risks])
        return PredictedRows(events.astype(int), flagged.astype(int), probabilities, clusters)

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

    @property
    def has_risks(self) -> bool:
        """Whether there are risks of one event, whose calibration and net benefit can be judged."""
        return self.task == "binary" and not self.has_points and not self.lacks_horizon

    @property
    def is_estimable(self) -> bool:
        """Whether anything can be measured, which takes a follow-up that reaches the horizon."""
        return self.weighting is None or self.weighting.is_estimable

    @cached_property
    def known(self) -> Array:
        """A mask of the rows whose outcome is known. The others were censored, and weigh 0."""
        return (
            np.ones(len(self.truth), bool) if self.weighting is None else self.weighting.weights > 0
        )

    @property
    def event_count(self) -> int:
        return int((self.events & self.known).sum())

    @property
    def weights(self) -> Array | None:
        return None if self.weighting is None else self.weighting.weights

    def weights_of(self, rows: Array) -> Array | None:
        """These rows' weights as they are within the whole, scaled to a mean of 1."""
        if self.weights is None or not rows.any():
            return None
        return self.weights[rows] / self.weights[rows].mean()

    @property
    def known_risks(self) -> tuple[Array, Array, Array | None]:
        """The events, risks and weights of the rows whose outcome is known."""
        return self.events[self.known], self.risks[self.known], self.weights_of(self.known)

    @property
    def decision_curves(self) -> tuple[Array, Array]:
        """The net benefit of the risks, and of treating all, at each of the curves' thresholds."""
        if not self.is_estimable:
            return np.nan * curves.THRESHOLDS, np.nan * curves.THRESHOLDS
        events, risks, weights = self.known_risks
        own = curves.net_benefit(events, risks, weights=weights)
        return own, curves.net_benefit_of_all(events, weights=weights)

    def count_clusters_by_class(self, among: Array) -> list[int]:
        """Count each class's clusters among these rows, where their outcome is known."""
        truth, clusters = self.truth[among & self.known], self.clusters[among & self.known]
        return [count_clusters(clusters[truth == code]) for code in range(self.classes)]

    @cached_property
    def clusters_by_class(self) -> list[int]:
        return self.count_clusters_by_class(self.known)

    @cached_property
    def effective_sizes(self) -> list[int]:
        """Each class's clusters, or in regression all. Uneven weights make them count as fewer."""
        if self.weights is None:
            return self.clusters_by_class or [count_clusters(self.clusters)]
        parts = [self.truth == code for code in range(self.classes)] or [self.known]
        return [round(effective_clusters(self.weights * own, self.clusters)) for own in parts]

    def interval(self, total: Influence, scale: Scale = LINEAR) -> Interval:
        """Make a measure's interval from the influence of the rows whose outcome is known."""
        if self.weighting is None:
            return interval_from_influence(total, self.clusters, scale)
        places, size = np.flatnonzero(self.known)[total.rows], len(self.truth)
        influence = self.weighting.whole_influence(np.bincount(places, total.values, size))
        shares = np.bincount(places, total.weights, size)
        value = float(total.scores[0])
        return weighted_interval(value, influence, self.weighting, self.clusters, scale, shares)

    def mean(self, values: Array) -> Interval:
        """The mean of one value for each row, with its interval."""
        if self.weighting is None:
            return mean_interval(values, self.clusters)
        return weighted_mean(values, self.weighting.weights, self.weighting, self.clusters)

    def proportion(self, hits: Array, among: Array | None = None) -> Interval:
        """The share of hits among the masked rows, or among all, with its interval."""
        among = self.known if among is None else among & self.known
        if self.weighting is None:
            return proportion_interval(hits[among], self.clusters[among])
        # Where the outcome decides what is a hit, a row that differs would be of another class.
        absent = ~np.isin(self.truth, self.truth[among])
        return weighted_proportion(hits, among, self.weighting, self.clusters, absent)

    def proportion_in_class(self, hits: Array, code: int) -> Interval:
        """The share of hits among the rows of one class, with its interval."""
        among = (self.truth == code) & self.known
        if self.weighting is None or not among.any() or not np.ptp(self.weighting.weights[among]):
            return proportion_interval(hits[among], self.clusters[among])
        return weighted_proportion(hits, among, self.weighting, self.clusters, among)

    def only(self, rows: Array) -> "PredictedRows":
        """Select these rows."""
        return replace(
            self,
            truth=self.truth[rows],
            predictions=self.predictions[rows],
            probabilities=self.probabilities[rows],
            clusters=self.clusters[rows],
            weighting=self.weighting and self.weighting.only(rows),
        )

    def against_the_rest(self, code: int) -> "PredictedRows":
        """Recast the rows as two classes: this one, and all others."""
        risks = self.probabilities[:, code]
        rows = self.of_risks(self.truth == code, self.predictions == code, risks, self.clusters)
        return replace(rows, weighting=self.weighting, lacks_horizon=self.lacks_horizon)
