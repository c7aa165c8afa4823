"""Metrics. Each scores many candidates at once: responses are arrays of [..., row]."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from study.core.dataset import Array, Task

Response = Literal["label", "score", "value"]
CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Metric:
    """`compute(truth, responses, positive)`. A score is higher for the positive class."""

    name: str
    label: str
    compute: Callable[[Array, Array, int | None], Array]
    lower_is_better: bool
    response: Response
    tasks: tuple[Task, ...]

    @property
    def is_by_class(self) -> bool:
        """Whether each class counts apart, so that a scored set needs them all."""
        return self.response != "value" and self.name != "error"

    def over_folds(
        self, truths: Sequence[Array], responses: Sequence[Array], positive: int | None
    ) -> Array:
        """Labels and values are pooled. Scores of different models cannot be: folds average."""
        if not all(np.isfinite(part).all() for part in responses):
            raise ValueError("The learner gave NaN or infinite predictions.")
        if self.response != "score":
            return self.compute(np.concatenate(truths), np.concatenate(responses, -1), positive)
        folds = [
            self.compute(truth, response, positive)
            for truth, response in zip(truths, responses, strict=True)
            if len(np.unique(truth)) == 2
        ]
        if not folds:
            raise ValueError(f"{self.label} is undefined: no scored set holds both classes.")
        return np.mean(folds, axis=0)

    def loss(self, scores: Array) -> Array:
        """Lower is better, and rounding cannot break a tie."""
        if self.response == "value":
            return scores
        return np.round(scores if self.lower_is_better else 1 - scores, 12)


def _error(truth: Array, labels: Array, _: int | None) -> Array:
    return (labels != truth).sum(axis=-1) / len(truth)


def _recall(truth: Array, labels: Array, wanted: int | None) -> Array:
    return (labels[..., truth == wanted] == wanted).mean(axis=-1)


def _balanced_accuracy(truth: Array, labels: Array, _: int | None) -> Array:
    return np.mean([_recall(truth, labels, k) for k in np.unique(truth)], axis=0)


def _macro_f1(truth: Array, labels: Array, _: int | None) -> Array:
    """Over the classes that occur in the truth or the labels, as scikit-learn."""
    classes = range(max(truth.max(), labels.max()) + 1)
    hits = np.array([(labels[..., truth == k] == k).sum(axis=-1) for k in classes])
    sizes = np.array([(labels == k).sum(axis=-1) + (truth == k).sum() for k in classes])
    return (2 * hits / np.maximum(sizes, 1)).sum(axis=0) / (sizes > 0).sum(axis=0)


def _auc(truth: Array, scores: Array, positive: int | None) -> Array:
    from scipy.stats import rankdata

    is_positive = truth == positive
    hits, others = is_positive.sum(), (~is_positive).sum()
    rank_sum = rankdata(scores, axis=-1)[..., is_positive].sum(axis=-1)
    return (rank_sum - hits * (hits + 1) / 2) / (hits * others)


def _average_precision(truth: Array, scores: Array, positive: int | None) -> Array:
    from scipy.stats import rankdata

    is_positive = truth == positive
    flagged = rankdata(-scores, method="max", axis=-1)[..., is_positive]
    return (rankdata(-scores[..., is_positive], method="max", axis=-1) / flagged).mean(axis=-1)


def _sse(truth: Array, values: Array, _: int | None) -> Array:
    return ((values - truth) ** 2).sum(axis=-1)


def _rmse(truth: Array, values: Array, _: int | None) -> Array:
    return np.sqrt(_sse(truth, values, None) / len(truth))


def _mae(truth: Array, values: Array, _: int | None) -> Array:
    return np.abs(values - truth).mean(axis=-1)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("error", "error", _error, True, "label", CLASSIFICATION),
        Metric(
            "balanced-accuracy",
            "balanced accuracy",
            _balanced_accuracy,
            False,
            "label",
            CLASSIFICATION,
        ),
        Metric("macro-f1", "macro F1", _macro_f1, False, "label", CLASSIFICATION),
        Metric("auc", "AUC", _auc, False, "score", ("binary",)),
        Metric(
            "average-precision",
            "average precision",
            _average_precision,
            False,
            "score",
            ("binary",),
        ),
        Metric("recall", "positive-class recall", _recall, False, "label", ("binary",)),
        Metric("rmse", "RMSE", _rmse, True, "value", ("regression",)),
        Metric("mae", "MAE", _mae, True, "value", ("regression",)),
        Metric("sse", "SSE", _sse, True, "value", ("regression",)),
    )
}
