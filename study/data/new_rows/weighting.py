"""What each row of a validation weighs: by its sampling, a known prevalence, or censoring."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from study.core.dataset import Array
from study.core.roles.weights import censoring_weights, is_censored


@dataclass(frozen=True, eq=False)
class Weighting:
    """Sampling weights, which are taken as known. Its subclasses estimate weights from the rows."""

    sampling: Array

    @cached_property
    def weights(self) -> Array:
        """Each row's weight in a measure of its outcome. It is 0 where that outcome is unknown."""
        return self.sampling

    @property
    def is_estimable(self) -> bool:
        """Whether the rows with a known outcome can stand for all rows."""
        return True

    def only(self, rows: Array) -> "Weighting":
        """The weighting of these rows, such as a subgroup."""
        return Weighting(self.sampling[rows])

    def whole_influence(self, influence: Array) -> Array:
        """Add to each row's influence on a measure the effect that it has through the weights."""
        return influence


@dataclass(frozen=True, eq=False)
class ToPrevalence(Weighting):
    """Weights under which a case-control sample has the population's share of events."""

    is_event: Array
    class_totals: Array  # the weight of the whole table's other rows, and of its events

    @staticmethod
    def of(prevalence: float, is_event: Array, sampling: Array) -> "ToPrevalence":
        """Scale each class's sampling weights to its share of the population."""
        totals, codes = len(is_event) * np.array([1 - prevalence, prevalence]), is_event.astype(int)
        weights = sampling * (totals / np.bincount(codes, sampling))[codes]
        return ToPrevalence(weights, is_event, totals)

    def only(self, rows: Array) -> "ToPrevalence":
        """A subgroup keeps its weights, since its own prevalence is not known."""
        return replace(self, sampling=self.sampling[rows], is_event=self.is_event[rows])

    def whole_influence(self, influence: Array) -> Array:
        """Each class's total weight is fixed, so what its rows have in common is no noise.

        A subgroup that holds a share f of a class keeps 1 - f of that common variance.
        """
        codes = self.is_event.astype(int)
        totals, common = (np.bincount(codes, own, 2) for own in (self.sampling, influence))
        removed = 1 - np.sqrt((1 - totals / self.class_totals).round(12).clip(0))
        return influence - (removed * common)[codes] * self.sampling / totals[codes]


@dataclass(frozen=True, eq=False)
class ForCensoring(Weighting):
    """Weights by the inverse probability of remaining uncensored, on top of the sampling's."""

    times: Array
    is_event: Array  # at any time
    horizon: float

    @cached_property
    def censored(self) -> Array:
        return is_censored(self.times, self.is_event, self.horizon)

    @cached_property
    def weights(self) -> Array:
        return censoring_weights(self.times, self.is_event, self.horizon, self.sampling)

    @property
    def is_estimable(self) -> bool:
        """It is not if the longest follow-up ends in censoring before the horizon."""
        return not self.censored[self.times == self.times.max()].any()

    def only(self, rows: Array) -> "ForCensoring":
        """Censoring is estimated anew, since a subgroup may have been followed for longer."""
        return ForCensoring(
            self.sampling[rows], self.times[rows], self.is_event[rows], self.horizon
        )

    def whole_influence(self, influence: Array) -> Array:
        """A censored row hands its weight to the rows that outlast it, and so shares their effect.

        This is the delta method. For the share of events it gives Greenwood's variance.
        """
        later, lost = self._later_and_lost
        mean_later = self._after_each_step(influence) / later
        own = self.censored * mean_later[self._steps]
        return influence + self.sampling * (
            own - self._while_at_risk(mean_later * lost / (later + lost))
        )

    def trend_of_censoring(self, values: Array, clusters: Array) -> float:
        """A z statistic for whether rows with higher values are censored sooner.

        It is the log-rank test for a trend, with a cluster-robust variance.
        """
        (later, lost), weighted = self._later_and_lost, self.sampling * values
        of_lost = np.bincount(self._steps, weighted * self.censored)
        means = (self._after_each_step(weighted) + of_lost) / (later + lost)
        hazards = lost / (later + lost)
        expected = values * self._while_at_risk(hazards) - self._while_at_risk(means * hazards)
        scores = self.sampling * (self.censored * (values - means[self._steps]) - expected)
        spread = np.linalg.norm(np.bincount(clusters, scores))
        return float(scores.sum() / spread) if np.ptp(values) and spread else 0.0

    @cached_property
    def _steps(self) -> Array:
        """Each row's place among the different times up to the horizon."""
        return np.unique(np.minimum(self.times, self.horizon), return_inverse=True)[1]

    @cached_property
    def _later_and_lost(self) -> tuple[Array, Array]:
        """For each step, the weight of the rows that outlast it, and of those censored at it."""
        later = self._after_each_step(self.sampling)
        later[-1] = np.inf  # no row outlasts the last step, so nothing is handed on there
        return later, np.bincount(self._steps, self.sampling * self.censored)

    def _after_each_step(self, values: Array) -> Array:
        return np.append(np.bincount(self._steps, values)[:0:-1].cumsum()[::-1], 0.0)

    def _while_at_risk(self, by_step: Array) -> Array:
        """For each row, the sum over the steps at which it could have been censored."""
        return (by_step.cumsum() - by_step)[self._steps] + self.censored * by_step[self._steps]
