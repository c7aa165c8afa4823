"""The measures that journals ask for, each with an interval by units, from held-out predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from study.analysis.baseline import held_out
from study.analysis.influence import HeldOut, Influence, influence_of, is_defined
from study.analysis.unit_interval import estimate_from_influence, unit_estimate
from study.core.dataset import Array, Dataset
from study.core.trial import Record
from study.evaluation.resampling import Resampling
from study.metrics.registry import METRICS
from study.stats.paired_tests import Estimate

UNDEFINED = Estimate(float("nan"), 0)


def performance(records: Sequence[Record], resampling: Resampling) -> dict[str, Estimate]:
    """By measure, for one learner's splits. One that needs what the records lack is left out."""
    records = [record for record in records if record.rows]
    if not records:
        return {}
    by_task = {"binary": _binary, "multiclass": _multiclass, "regression": _regression}
    return by_task[resampling.dataset.task](records, resampling)


def within(estimate: Estimate, lowest: float, highest: float) -> Estimate:
    """With its interval cut to what the measure can be."""
    if estimate.low is None or estimate.high is None:
        return estimate
    return replace(estimate, low=max(estimate.low, lowest), high=min(estimate.high, highest))


def _binary(records: list[Record], resampling: Resampling) -> dict[str, Estimate]:
    dataset = resampling.dataset
    assert dataset.positive is not None
    negative = 1 - dataset.positive
    found = {name: _metric(name, records, resampling) for name in ("error", "balanced-accuracy")}
    if all(record.scores for record in records):
        found["auc"] = _metric("auc", records, resampling)
    # Specificity is the recall of the other class.
    swapped = replace(resampling, dataset=replace(dataset, positive=negative))
    found["sensitivity"] = _metric("recall", records, resampling)
    found["specificity"] = _metric("recall", records, swapped)
    found["ppv"] = _predictive_value(records, dataset.positive, resampling)
    found["npv"] = _predictive_value(records, negative, resampling)
    if all(record.probabilities for record in records):
        found["brier"] = _brier(records, resampling)
    return {name: within(estimate, 0, 1) for name, estimate in found.items()}


def _multiclass(records: list[Record], resampling: Resampling) -> dict[str, Estimate]:
    names = "error", "balanced-accuracy", "macro-f1"
    found = {name: within(_metric(name, records, resampling), 0, 1) for name in names}
    if all(record.probabilities for record in records):
        found["macro-auc"] = within(_macro_auc(records, resampling), 0, 1)
        found["brier"] = within(_brier(records, resampling), 0, 2)
    return found


def _regression(records: list[Record], resampling: Resampling) -> dict[str, Estimate]:
    found = {n: within(_metric(n, records, resampling), 0, np.inf) for n in ("rmse", "mae")}
    return found | {"r2": within(_r_squared(records, resampling), -np.inf, 1)}


def _metric(name: str, records: list[Record], resampling: Resampling) -> Estimate:
    metric = METRICS[name]
    return unit_estimate([(1, [held_out(r, metric) for r in records])], metric, resampling)


def _end_to_end(records: list[Record]) -> tuple[Array, Array]:
    """Each prediction's split, and its row."""
    splits = np.repeat(np.arange(len(records)), [len(record.rows) for record in records])
    return splits, np.concatenate([record.rows for record in records])


def _ratio_of_sums(records: list[Record], top: Array, bottom: Array, counts: Array) -> Influence:
    """Of sum(top) / sum(bottom) over all splits, by the delta method.

    A small split's own ratio can be wild or undefined, so its score here is the overall ratio plus
    what its rows add to that. `counts` marks the predictions that take part.
    """
    (splits, rows), ratio = _end_to_end(records), top.sum() / bottom.sum()
    values = (top - ratio * bottom) * len(records) / bottom.sum()
    weights = counts * len(records) / counts.sum()
    return Influence(ratio + np.bincount(splits, values), splits, rows, values, weights)


def _predictive_value(records: list[Record], label: int, resampling: Resampling) -> Estimate:
    """Of the rows that are given this class, the share that have it."""
    is_given = np.concatenate([record.predictions for record in records]) == label
    if not is_given.any():
        return UNDEFINED
    is_right = is_given & (np.concatenate([record.truth for record in records]) == label)
    influence = _ratio_of_sums(records, is_right, is_given, counts=is_given)
    return estimate_from_influence(influence, resampling)


def _r_squared(records: list[Record], resampling: Resampling) -> Estimate:
    truth = np.concatenate([record.truth for record in records])
    if not np.ptp(truth):
        return UNDEFINED
    squares = (np.concatenate([record.predictions for record in records]) - truth) ** 2
    spread = (truth - truth.mean()) ** 2
    unexplained = _ratio_of_sums(records, squares, spread, counts=np.ones(len(truth)))
    explained = replace(unexplained, scores=1 - unexplained.scores, values=-unexplained.values)
    miss = float(squares.sum() / spread.sum()) or 1.0
    return estimate_from_influence(explained, resampling, miss)


def _brier(records: list[Record], resampling: Resampling) -> Estimate:
    """The squared error of the probabilities: of one class out of two, and else summed over all."""
    dataset, (splits, rows) = resampling.dataset, _end_to_end(records)
    errors = np.vstack([record.probabilities for record in records]).astype(float)
    errors[np.arange(len(rows)), dataset.y[rows]] -= 1
    losses = (errors**2).sum(axis=1) / (2 if dataset.task == "binary" else 1)
    weights = 1 / np.bincount(splits)[splits]
    scores = np.bincount(splits, losses * weights)
    influence = Influence(scores, splits, rows, (losses - scores.mean()) * weights, weights)
    return estimate_from_influence(influence, resampling)


def _one_against_rest(dataset: Dataset, label: int) -> Dataset:
    return replace(dataset, y=(dataset.y == label).astype(int), classes=("rest", "one"), positive=1)


def _macro_auc(records: list[Record], resampling: Resampling) -> Estimate:
    """The mean over the classes of each one's AUC against the rest, in the splits that hold it."""
    auc, parts, means = METRICS["auc"], [], []
    chances = [HeldOut(np.array(r.rows), np.array(r.probabilities)) for r in records]
    for label in range(len(resampling.dataset.classes)):
        dataset = _one_against_rest(resampling.dataset, label)
        splits = [HeldOut(split.rows, split.responses[:, label]) for split in chances]
        usable = np.flatnonzero([is_defined(split, auc, dataset) for split in splits])
        if len(usable):
            own = influence_of([splits[i] for i in usable], auc, dataset)
            scale = len(records) / len(usable)  # its splits stand in for those without the class
            parts.append((usable[own.splits], own.rows, own.values * scale, own.weights * scale))
            means.append(own.scores.mean())
    if not parts:
        return UNDEFINED
    numbers, rows, values, weights = map(np.concatenate, zip(*parts, strict=True))
    values, weights = values / len(parts), weights / len(parts)
    scores = np.mean(means) + np.bincount(numbers, values, len(records))
    influence = Influence(scores, numbers, rows, values, weights)
    return estimate_from_influence(influence, resampling, ranks=True)
