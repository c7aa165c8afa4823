"""All that a learner may see while it is tuned. No test row is in it."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor, rows_without_outliers
from study.evaluation.remedies import Remedy, balanced_weights
from study.learners.risks import RiskPolicy
from study.metrics.metric import Metric, Response, require_finite

Folds = Sequence[Array]  # one array for each fold


def _joined(folds: Folds | None) -> Array | None:
    return None if folds is None else np.concatenate(folds)


@dataclass(frozen=True)
class Training:
    """Rows ready to fit on, and the way to bring others into the same form."""

    X: Array
    y: Array
    row_weights: Array | None  # from sampling, censoring and class weights, with a mean of 1
    preprocessor: Preprocessor
    weights: Array | None = None  # as the rows count in a score: without class weights

    @property
    def categorical(self) -> Array:
        """Which columns of X hold the codes of categories."""
        return self.preprocessor.categorical_

    def transform(self, X: Array) -> Array:
        return self.preprocessor.transform(X)


@dataclass(frozen=True)
class Problem:
    X: Array
    y: Array
    folds: Array  # the fold that scores each row, or -1 for none
    fold_training: dict[int, Array]  # for each fold, a mask of the rows that it trains on
    classes: int  # 0 in regression
    positive: int | None
    independent_rows: bool
    preprocessor: Preprocessor  # not yet fitted
    remedy: Remedy
    metric: Metric
    engine: str
    seed: int
    target_scale: float = 1.0  # learners see the target divided by it
    deletes_beyond: float | None = None  # SD. Training rows with such an outlier are left out.
    risks: RiskPolicy | None = None  # without it, a learner's own answers are scored
    weights: Array | None = None  # of each row, in fitting and in every score
    kept: dict[int, Array] | None = None  # the selected columns of each fold, and at -1 of all rows

    @property
    def response(self) -> Response | Literal["logits"]:
        """What a search collects of each candidate.

        Logits are [..., class, row]. Where a learner keeps its labels, these follow the classes.
        """
        return "logits" if self.risks else self.metric.response

    @property
    def truths(self) -> list[Array]:
        """Of each fold's scored rows."""
        return [self.y[self.folds == fold] for fold in self.fold_training]

    @property
    def fold_weights(self) -> list[Array] | None:
        """The weights of each fold's scored rows, if rows have any."""
        if self.weights is None:
            return None
        return [self.weights[self.folds == fold] for fold in self.fold_training]

    @property
    def scored_weights(self) -> Array | None:
        """`fold_weights`, laid end to end."""
        return _joined(self.fold_weights)

    @property
    def attributes(self) -> int:
        """How many columns the forest chooses among. Behind steps, in the narrowest fold."""
        if self.learns_before_fitting:
            return min(self.training(fold).X.shape[1] for fold in self.fold_training)
        marked, is_number = self.preprocessor.marked, ~self.preprocessor.categorical
        return len(is_number) + (0 if marked is None else int((marked & is_number).sum()))

    @property
    def learns_before_fitting(self) -> bool:
        """Whether a selection or a user's step may use the targets before the learner does."""
        return self.kept is not None or bool(self.preprocessor.transformers)

    @cached_property
    def _prepared(self) -> dict[int, Training]:
        return {}

    def training(self, fold: int = -1) -> Training:
        """A fold's training rows, or by default all, with every step fitted on them alone."""
        if not self.learns_before_fitting:  # the other steps are too quick to be worth keeping
            return self._prepare(fold)
        if fold not in self._prepared:
            self._prepared[fold] = self._prepare(fold)
        return self._prepared[fold]

    def _prepare(self, fold: int) -> Training:
        rows = self.fold_training[fold] if fold >= 0 else slice(None)
        if self.deletes_beyond is not None:
            categorical, most_sd = self.preprocessor.categorical, self.deletes_beyond
            kept = rows_without_outliers(self.X[rows], categorical, most_sd)
            rows = np.arange(len(self.y))[rows][kept]
        X, y = self.X[rows], self.y[rows]
        weights = None if self.weights is None else self.weights[rows] / self.weights[rows].mean()
        fitted, seed = copy(self.preprocessor), self.seed + fold + 1
        if self.kept is not None:
            fitted.kept = np.sort(self.kept[fold])

        def resample(X: Array, y: Array, categorical: Array) -> tuple[Array, Array]:
            return self.remedy.resample(X, y, categorical, seed)

        X, y = fitted.fit_resample(X, y, resample, seed)
        for_fit = balanced_weights(y, weights) if self.remedy.weighs_classes else weights
        return Training(X, y if self.classes else y / self.target_scale, for_fit, fitted, weights)

    def each_fold(self) -> Iterator[tuple[Training, Array, int]]:
        """The training rows, the rows to score, and a seed."""
        for fold in self.fold_training:
            training = self.training(fold)
            yield training, training.transform(self.X[self.folds == fold]), self.seed + fold + 1

    def cv_scores(self, responses: Sequence[Array], calibrated: Array | None = None) -> Array:
        """From each fold's responses, as [..., row]."""
        return self.score(self.truths, responses, self.fold_weights, calibrated)

    def score(
        self,
        truths: Folds,
        responses: Folds,
        weights: Folds | None = None,
        calibrated: Array | None = None,
    ) -> Array:
        """Score some folds' responses, in the target's own unit.

        `calibrated` holds the probabilities that follow from them, if those are known already.
        """
        if not self.classes:
            responses = [self.target_scale * part for part in responses]
        elif self.risks:
            truths, responses = self._from_logits(truths, responses, _joined(weights), calibrated)
            if weights is not None and len(truths) == 1:
                weights = [np.concatenate(weights)]
        return self.metric.over_folds(truths, responses, self.positive, weights)

    def calibrated(self, truths: Folds, logits: Folds, weights: Array | None) -> Array:
        """Turn the folds' logits into probabilities, as [..., class, row] for all folds' rows."""
        assert self.risks
        require_finite(logits)
        truth, found = np.concatenate(truths), np.concatenate(logits, axis=-1)
        return self.risks.probabilities(found, truth, weights)

    def _from_logits(
        self, truths: Folds, logits: Folds, weights: Array | None, probabilities: Array | None
    ) -> tuple[Folds, Folds]:
        """Turn logits into the metric's responses. Folds calibrated together become one."""
        assert self.risks
        if self.risks.keeps_labels:
            return truths, [part[..., -1, :].astype(int) for part in logits]
        if self.metric.response == "score":  # recalibration changes no ranking
            assert self.positive is not None
            require_finite(logits)
            towards = np.array([-1.0, 1.0])[:: 1 if self.positive else -1]
            return truths, [np.einsum("...kr,k->...r", part, towards) for part in logits]
        if probabilities is None:
            probabilities = self.calibrated(truths, logits, weights)
        truth = np.concatenate(truths)
        if self.metric.response == "label":
            return [truth], [self.risks.labels(probabilities, truth, weights)]
        return [truth], [probabilities]

    @property
    def out_of_bag_is_valid(self) -> bool:
        """Whether a row that a tree did not draw is new to it.

        It is not where the row's copies, its group or its neighbours in time can be in the bag. Nor
        is it behind a selection or a user's step, which may have learned from that row's target.
        """
        return self.independent_rows and not (self.remedy.adds_rows or self.learns_before_fitting)
