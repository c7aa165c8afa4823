"""Turns a classifier's output into calibrated probabilities, and those into labels.

A learner's *logits* are numbers for each class that rise with its probability.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from study.core.dataset import Array
from study.core.roles.weights import effective_rows
from study.core.threshold import split_threshold
from study.metrics.metric import require_finite
from study.stats.recalibration import recalibration, softmax

VOTE_FLOOR = 0.005  # added to each share of the votes, since no vote does not mean impossible
# Where classes count alike, a rarer one counts as if it had this many rows. Its probabilities are
# mostly noise, which dividing by its true share would turn into a label for many rows.
FEWEST_COUNTED_ROWS = 20
# In the summed log-likelihood. With less, the slope lies within a standard error of 0.
LEAST_GAIN_OF_A_SIGNAL = 0.5
FLATTENED = 1e-3  # what is left of such a slope, so that the rows keep their order

# "own": the learner's probabilities stay as they are. The others are recalibrated.
Source = Literal["own", "log-odds", "scores"]


def for_every_class(model: Any, columns: Array, classes: int, absent: float | Array) -> Array:
    """Widen a model's columns to one for each class. One that it never saw gets `absent`."""
    full = np.zeros((len(columns), classes)) + absent
    full[:, np.asarray(model.classes_, int)] = columns
    return full


def logits_of_shares(shares: Array) -> Array:
    """Turn probabilities, or shares of the votes, into logits that are always finite."""
    return np.log(shares + VOTE_FLOOR)


def logits_of_decisions(decisions: Array, present: Array, classes: int) -> Array:
    """Turn decision values, as [..., output, row], into logits as [..., class, row].

    There is an output for each of the `present` classes, or one alone for the second of two. A
    class that the model never saw gets a logit below all the others.
    """
    if decisions.shape[-2] == 1:
        decisions = np.concatenate([np.zeros_like(decisions), decisions], axis=-2)
    found = np.repeat(decisions.min(axis=-2, keepdims=True) - 1, classes, axis=-2)
    found[..., present, :] = decisions
    return found


def logits(model: Any, X: Array, classes: int, source: Source) -> Array:
    """Give a fitted model's logits as [row, class], from the best output that it has.

    That is its decision values, or else its probabilities, or else its labels.
    """
    if source != "own" and hasattr(model, "decision_function"):
        decisions, known = np.asarray(model.decision_function(X)), len(model.classes_)
        # Some estimators give one decision for each pair of classes, or for two classes only.
        outputs = decisions.size // len(X)
        if outputs == known or (outputs, known) == (1, 2):
            by_output = decisions.astype(float).reshape(len(X), -1).T
            found = logits_of_decisions(by_output, np.asarray(model.classes_, int), classes)
            return np.ascontiguousarray(found.T)  # the layout decides the order of later sums
    if not hasattr(model, "predict_proba"):
        return np.eye(classes)[np.asarray(model.predict(X), int).ravel()]
    shares = for_every_class(model, np.asarray(model.predict_proba(X)), classes, absent=0.0)
    return np.log(np.maximum(shares, 1e-300)) if source == "own" else logits_of_shares(shares)


def cut_for(
    threshold: float | str, risks: Array, is_positive: Array, weights: Array | None = None
) -> Array:
    """Give the risk from which a row counts as positive.

    A target sensitivity or specificity is met on `risks`, which are [..., row].
    """
    target, value = split_threshold(threshold)
    if not target:
        return np.array(value)
    rows = is_positive if target == "sensitivity" else ~is_positive
    own = np.ones(rows.sum()) if weights is None else weights[rows]
    order = np.argsort(risks[..., rows])
    up_to = own[order].cumsum(axis=-1)
    if target == "sensitivity":  # the lowest positive row that cannot be missed
        place = (up_to <= (1 - value) * own.sum() + 1e-9).sum(axis=-1, keepdims=True)
    else:  # the highest negative row that must not be flagged
        place = (up_to < value * own.sum() - 1e-9).sum(axis=-1, keepdims=True)
    row = np.take_along_axis(order, np.minimum(place, len(own) - 1), axis=-1)
    risk = np.take_along_axis(risks[..., rows], row, axis=-1)[..., 0]
    return risk if target == "sensitivity" else np.nextafter(risk, 2)


def on_scale_of_rows(weights: Array, y: Array) -> Array:
    """Scale weights so that the class of least weight comes to its effective number of rows.

    Calibration is as sure as that class makes it, and sets its priors against counts of rows.
    """
    totals = np.bincount(y, weights)
    lightest = weights[y == np.where(totals > 0, totals, np.inf).argmin()]
    return weights * effective_rows(lightest) / lightest.sum()


def _labels(
    probabilities: Array, positive: int | None, cut: Array | float, weights: Array
) -> Array:
    """Label rows from [..., class, row]: two classes by the cut, more by weighted probability."""
    if positive is None:
        return (probabilities * weights[..., None]).argmax(axis=-2)
    is_positive = probabilities[..., positive, :] >= np.asarray(cut)[..., None]
    return np.where(is_positive, positive, 1 - positive)


@dataclass(frozen=True)
class RiskRule:
    """What turns one fitted model's logits into its probabilities and labels."""

    source: Source
    slope: float
    offsets: Array
    positive: int | None
    threshold: float  # of the positive class, where there are two
    weights: Array  # of each class's probability, where there are more
    keeps_labels: bool  # the model's own `predict` gives them
    # The tuning folds' rows, on which another threshold can be chosen later:
    tuning_risks: Array
    tuning_truth: Array
    has_signal: bool = True  # whether it did better than the class shares on those rows
    tuning_weights: Array | None = None

    def probabilities(self, model: Any, X: Array) -> Array:
        """Give the model's calibrated probabilities, as [row, class]."""
        return self.of_logits(logits(model, X, len(self.offsets), self.source).T).T

    def of_logits(self, found: Array) -> Array:
        """Calibrate logits. Both they and the probabilities are [class, row]."""
        return softmax((self.slope * found.T + self.offsets).T)

    def labels(self, model: Any, X: Array) -> Array:
        """Give the class that follows from each row's probabilities."""
        return self.labels_of(self.probabilities(model, X))

    def labels_of(self, probabilities: Array) -> Array:
        """Give the classes that follow from calibrated probabilities, which are [row, class]."""
        require_finite([probabilities.T])
        return _labels(probabilities.T, self.positive, self.threshold, self.weights)

    def with_threshold(self, threshold: float | str) -> "RiskRule":
        """Give a copy with another threshold. A target is met on the tuning folds."""
        is_positive = self.tuning_truth == self.positive
        cut = cut_for(threshold, self.tuning_risks, is_positive, self.tuning_weights)
        return replace(self, threshold=float(cut), keeps_labels=False)


@dataclass(frozen=True)
class RiskPolicy:
    """How a trial makes its `RiskRule`, and scores each candidate as that rule would."""

    source: Source
    positive: int | None
    counts: Array  # of the classes, in the rows whose shares the probabilities are to have
    threshold: float | str | None
    evens_classes: bool  # without a threshold: each class counts the same, and not each row
    keeps_labels: bool
    breaks_ties: bool  # candidates that nearly tie are told apart by their probabilities
    is_sampled: bool = False  # the folds score only some rows, whose class shares may be others
    folds_differ_from_refit: bool = False  # so that their logits must be brought to its scale

    def _recalibration(
        self, candidates: Array, truth: Array, weights: Array | None
    ) -> tuple[Array, Array]:
        if self.source == "own":
            return np.ones(len(candidates)), np.zeros(candidates.shape[:2])
        return recalibration(candidates, truth, self.source == "log-odds", weights)

    def probabilities(self, found: Array, truth: Array, weights: Array | None = None) -> Array:
        """Recalibrate each candidate's out-of-fold logits, which are [..., class, row]."""
        candidates = found.reshape(-1, *found.shape[-2:])
        slopes, offsets = self._recalibration(candidates, truth, weights)
        return softmax(slopes[:, None, None] * candidates + offsets[..., None]).reshape(found.shape)

    def _has_signal(self, probabilities: Array, truth: Array, weights: Array | None) -> Array:
        """For each candidate, whether its probabilities beat the class shares on these rows."""
        if self.source == "own":  # they may rank well, however poorly they are calibrated
            return np.ones(probabilities.shape[:-2], bool)
        of_truth = np.maximum(probabilities[..., truth, np.arange(len(truth))], 1e-15)
        counts = np.bincount(truth, weights)
        gains = np.log(of_truth / (counts[truth] / counts.sum()))
        return (gains if weights is None else gains * weights).sum(axis=-1) > LEAST_GAIN_OF_A_SIGNAL

    def _cut_and_weights(
        self,
        probabilities: Array,
        truth: Array,
        row_weights: Array | None,
        counts: Array,
        has_signal: Array,
    ) -> tuple[Array, Array]:
        """Give the threshold for two classes, and the classes' weights for more.

        Without a signal, a lower bar for a rare class would give it rows at random.
        """
        evens = has_signal & self.evens_classes
        counted = np.where(counts > 0, np.maximum(counts, FEWEST_COUNTED_ROWS), np.inf)
        weights = np.where(evens[..., None], counts.sum() / counted, 1.0)
        if self.positive is None:
            return np.array(np.nan), weights
        if self.threshold is None:
            return np.where(evens, counts[self.positive] / counts.sum(), 0.5), weights
        risks = probabilities[..., self.positive, :]
        return cut_for(self.threshold, risks, truth == self.positive, row_weights), weights

    def labels(self, probabilities: Array, truth: Array, weights: Array | None = None) -> Array:
        """Give each candidate's labels, as the rule made from its probabilities would."""
        counts = np.bincount(truth, weights, len(self.counts)) if self.is_sampled else self.counts
        has_signal = self._has_signal(probabilities, truth, weights)
        rule = self._cut_and_weights(probabilities, truth, weights, counts, has_signal)
        return _labels(probabilities, self.positive, *rule)

    def rule(self, found: Array, truth: Array, weights: Array | None = None) -> RiskRule:
        """Make the refitted model's rule, from the winner's out-of-fold [class, row] logits."""
        (slope,), (offsets,) = self._recalibration(found[None], truth, weights)
        has_signal = self._has_signal(softmax(slope * found + offsets[:, None]), truth, weights)
        scored = np.bincount(truth, weights, len(self.counts))
        if not has_signal and self.evens_classes and self.threshold is None:
            slope = slope * FLATTENED
            offsets = np.log(scored + 0.5) - slope * np.median(found, axis=1)
        if self.is_sampled and self.source != "own":
            offsets = offsets + np.log((self.counts + 0.5) / (scored + 0.5))
        probabilities = softmax(slope * found + offsets[:, None])
        cut, by_class = self._cut_and_weights(
            probabilities, truth, weights, self.counts, has_signal
        )
        if self.keeps_labels and self.positive is not None:  # the risk at which its answer turns
            cut = softmax(offsets[:, None])[self.positive, 0]
        risks = np.zeros(0) if self.positive is None else probabilities[self.positive]
        return RiskRule(
            self.source,
            float(slope),
            offsets,
            self.positive,
            float(cut),
            by_class,
            self.keeps_labels,
            risks,
            truth[: len(risks)],
            bool(has_signal),
            None if weights is None else weights[: len(risks)],
        )
