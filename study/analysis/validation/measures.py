"""The measures of a validation, each with its cluster-robust confidence interval."""

import numpy as np

from study.analysis.curves import gain_of_acting
from study.analysis.validation.predicted import Predicted
from study.core.dataset import EVERY_TASK
from study.metrics.measure import Measure
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions
from study.metrics.registry import METRICS, reported_metrics
from study.stats import calibration
from study.stats.cluster_interval import FEWEST_CLUSTERS
from study.stats.fixed_intervals import (
    BELOW_ONE,
    LOG,
    LOGIT,
    Interval,
    count_clusters,
    from_influence,
    mean_of,
    of_rows,
    share_of,
    wilson,
)

Measures = dict[str, Interval]
_REPORTED = {task: reported_metrics(task, METRICS["r2"]) for task in EVERY_TASK}
_METRIC = {metric.name: metric for metrics in _REPORTED.values() for metric in metrics}
DESCRIBED: dict[str, Measure] = {
    **_METRIC,
    "calibration-intercept": Measure("calibration-intercept", "calibration intercept"),
    "observed-expected": Measure("observed-expected", "observed to expected", decimals=2),
    "net-benefit": Measure("net-benefit", "net benefit", decimals=3),
    "mean-error": Measure("mean-error", "mean of observed minus predicted"),
}


def measures_of(rows: Predicted, threshold: float | None) -> Measures:
    """Compute every measure that suits these predictions, each with its confidence interval."""
    if rows.has_points:
        labels = {} if threshold is None else _of_labels(rows)
        return {"auc": _of_metric(_METRIC["auc"], rows), **labels}
    if rows.task == "binary":
        return _of_risks(rows, threshold)
    found = {metric.name: _of_metric(metric, rows) for metric in _REPORTED[rows.task]}
    if rows.task == "multiclass":
        return found | {"error": share_of(rows.answers != rows.truth, rows.clusters)}
    line = calibration.straight_line(rows.truth, rows.answers)
    return found | {
        "calibration-slope": _coefficient(line, 1, rows),
        "calibration-intercept": _coefficient(line, 0, rows),
        "mean-error": mean_of(rows.truth - rows.answers, rows.clusters),
    }


def _of_risks(rows: Predicted, threshold: float | None) -> Measures:
    """The discrimination, calibration and net benefit of risks for two classes."""
    events, risks, clusters, flagged = rows.events, rows.risks, rows.clusters, rows.answers == 1
    found = {
        "auc": _of_metric(_METRIC["auc"], rows),
        "brier": _of_metric(_METRIC["brier"], rows),
        "calibration-slope": _coefficient(calibration.calibration_slope(events, risks), 1, rows),
        "calibration-intercept": _coefficient(
            calibration.calibration_intercept(events, risks), 0, rows
        ),
        "observed-expected": _observed_to_expected(rows),
        **_of_labels(rows),
    }
    if threshold is not None and threshold < 1:
        gains = flagged * gain_of_acting(events, threshold)
        is_known = (
            min(count_clusters(clusters[flagged]), _clusters_of_rarest(rows)) >= FEWEST_CLUSTERS
        )
        found["net-benefit"] = (
            mean_of(gains, clusters) if is_known else Interval(float(gains.mean()))
        )
    return found


def _of_labels(rows: Predicted) -> Measures:
    """Sensitivity, specificity and the predictive values."""
    events, flagged = rows.events, rows.answers == 1
    among = {"sensitivity": events, "specificity": ~events, "ppv": flagged, "npv": ~flagged}
    return {
        name: share_of((flagged == events)[own], rows.clusters[own]) for name, own in among.items()
    }


def _clusters_of_rarest(rows: Predicted) -> int:
    """Count the rarest class's clusters. Of more than two, a class without rows does not count."""
    if rows.task == "regression":
        return count_clusters(rows.clusters)
    return min(n for n in rows.clusters_by_class if n or rows.task == "binary")


def _of_metric(metric: Metric, rows: Predicted) -> Interval:
    """A metric's value, with a confidence interval on the scale that suits its range."""
    positive, places = 1 if rows.task == "binary" else None, np.arange(len(rows.truth))
    responses = rows.probabilities if metric.response == "probabilities" else rows.answers
    responses = rows.risks if metric.response == "score" else responses
    predictions = Predictions(0 * places, places, rows.truth, responses, rows.classes, positive)
    total = metric.is_defined(rows.truth, positive) and metric.influence(predictions)
    if not total:
        return Interval()
    value, rarest = float(total.scores[0]), _clusters_of_rarest(rows)
    is_by_class = metric.is_by_class or metric.ranks_rows
    if rarest < FEWEST_CLUSTERS and (is_by_class or rows.task == "binary"):
        return Interval(value)
    if is_by_class and value in (0, 1):  # no row varies, and the rarest class's next one may
        return wilson(value, rarest)
    lowest, highest = metric.range_on(rows.task)
    scale = BELOW_ONE if lowest < 0 else LOGIT if highest == 1 else LOG
    return from_influence(total, rows.clusters, scale)


def _coefficient(fit: calibration.Fit | None, place: int, rows: Predicted) -> Interval:
    """One coefficient of a calibration fit, with its confidence interval."""
    if fit is None:
        return Interval()
    value = float(fit.coefficients[place])
    if rows.classes:
        rows_in_fit = rows.only(calibration.is_uncertain(rows.risks))
        if _clusters_of_rarest(rows_in_fit) < FEWEST_CLUSTERS:
            return Interval(value)
    return from_influence(of_rows(value, fit.influence[:, place]), rows.clusters)


def _observed_to_expected(rows: Predicted) -> Interval:
    """The O/E ratio: the number of events over the sum of the risks."""
    if not (expected := float(rows.risks.sum())):
        return Interval()
    # With few events, their count is nearly all the noise.
    if rows.clusters_by_class[1] < FEWEST_CLUSTERS:
        return share_of(rows.events, rows.clusters).over(float(rows.risks.mean()))
    ratio = rows.events.sum() / expected
    influence = (rows.events - ratio * rows.risks) / expected
    return from_influence(of_rows(ratio, influence), rows.clusters, LOG)
