"""Every metric and measure by name. A new metric is one entry in the file of its kind."""

from functools import partial

from study.core.dataset import Task
from study.metrics import all_classes, calibration, one_class, probabilities, ranking, regression
from study.metrics.measure import Measure
from study.metrics.metric import Metric

_ALL = [
    metric
    for kind in (all_classes, ranking, one_class, probabilities, calibration, regression)
    for metric in kind.METRICS
]
METRICS = {metric.name: metric for metric in _ALL if metric.score}  # those that can be tuned for

_error = partial(Measure, kind_of="error", unit="percent", decimals=2, range=(0, 1))
MEASURES: dict[str, Measure] = {  # all that a claim can compare
    measure.name: measure
    for measure in (
        *METRICS.values(),
        _error("bias", "bias"),
        _error("variance", "variance"),
        _error("out_of_bag_error", "out-of-bag error"),
        _error("training_error", "training error"),
        Measure("out_of_bag_share", "share of rows out of bag", unit="percent", decimals=2),
        Measure("leaves", "leaves a tree"),
        Measure("seconds", "seconds a trial"),
    )
}


def measure_of(score: str, metric: str) -> Measure:
    """An arm's `score`, in an experiment that tunes for this metric."""
    return MEASURES[metric if score in ("test", "cv") else score]


def reported_metrics(task: Task, tuned: Metric) -> list[Metric]:
    """The rows of the results table. One page never gives two figures under one label."""
    return [tuned if m.label == tuned.label else m for m in _ALL if task in m.reported_for]
