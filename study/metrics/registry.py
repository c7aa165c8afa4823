"""Every metric and measure by name. A new metric is one entry in the file of its kind."""

from functools import partial

from study.core.dataset import Task
from study.core.protocol import Protocol
from study.metrics import all_classes, calibration, one_class, probabilities, ranking, regression
from study.metrics.metric import Measure, Metric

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
    """The measure that an arm's `score` stands for, in an experiment that tunes for `metric`."""
    return MEASURES[metric if score in ("test", "cv") else score]


def reported_metrics(task: Task, tuned: Metric) -> list[Metric]:
    """The metrics of the results table. One page never gives two figures under one label."""
    by_label = {metric.label: metric for metric in _ALL if task in metric.reported_for}
    is_shown = tuned.label in by_label or tuned.response == "probabilities"
    return list((by_label | ({tuned.label: tuned} if is_shown else {})).values())


def gives_risks(protocol: Protocol) -> bool:
    """Whether labels follow from calibrated probabilities. The protocol's metric must be set."""
    needs_them = METRICS[protocol.metric or "error"].response == "probabilities"
    return protocol.calibration != "none" or protocol.threshold is not None or needs_them


def keeps_own_labels(protocol: Protocol) -> bool:
    """Whether a user's estimator is scored by its own labels, and not by a threshold of ours."""
    return METRICS[protocol.metric or "error"].counts_rows_alike and protocol.threshold is None
