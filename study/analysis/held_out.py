"""From held-out predictions to a score, or a difference, with its confidence interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from study.core.dataset import Array, Dataset
from study.core.roles.weights import effective_rows
from study.core.trial import Record
from study.evaluation.resampling import Resampling
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions
from study.stats.cluster_interval import (
    FEWEST_CLUSTERS,
    LEAVES_ONE_OUT,
    MOST_FOLDS_TO_SHOW_TRAINING,
    TOO_FEW_CLUSTERS,
    estimate_by_clusters,
)
from study.stats.influence import Influence, signed_sum
from study.stats.paired_tests import ROUNDING, Estimate
from study.stats.weighted import weights_of

UNDEFINED = Estimate(float("nan"), 0)


@dataclass(frozen=True)
class HeldOut:
    """One split's scored row numbers, and the responses that the metric takes for them."""

    rows: Array
    responses: Array


Term = tuple[int, Sequence[HeldOut]]


def held_out(record: Record, metric: Metric) -> HeldOut:
    """Take from a record the responses that the metric needs: none, if it did not keep them."""
    kept = {"score": record.scores, "probabilities": record.probabilities}
    return HeldOut(np.array(record.rows), np.array(kept.get(metric.response, record.predictions)))


def is_defined(split: HeldOut, metric: Metric, dataset: Dataset) -> bool:
    """Whether the metric can score this split's rows."""
    return len(split.rows) > 0 and metric.is_defined(dataset.y[split.rows], dataset.positive)


def influence_of(splits: Sequence[HeldOut], metric: Metric, dataset: Dataset) -> Influence | None:
    """Compute each held-out row's influence on the metric.

    The metric must be defined on every split. No step takes longer than sorting the rows.
    """
    rows = np.concatenate([split.rows for split in splits])
    responses = np.concatenate([split.responses for split in splits])
    return metric.influence(
        Predictions(
            split=np.repeat(np.arange(len(splits)), [len(split.rows) for split in splits]),
            rows=rows,
            truth=dataset.y[rows],
            responses=responses.astype(int if metric.response == "label" else float),
            classes=len(dataset.classes),
            positive=dataset.positive,
            weights=weights_of(dataset.weights, rows),
        )
    )


def held_out_estimate(
    terms: Sequence[Term],
    metric: Metric,
    resampling: Resampling,
    constant: float = 0.0,
    confidence: float = 0.95,
) -> Estimate:
    """Estimate a signed sum of mean scores, minus `constant`, and test it against zero.

    Each term is a sign and one learner's held-out predictions: `[(1, a)]` gives a's own interval,
    and `[(1, a), (-1, b)]` that of a minus b. All terms have equally many splits, in one order.
    A split on which the metric is undefined, such as AUC without a positive row, is left out.
    """
    dataset = resampling.dataset
    usable = [
        together
        for together in zip(*(splits for _, splits in terms), strict=True)
        if all(is_defined(split, metric, dataset) for split in together)
    ]
    found = (influence_of(splits, metric, dataset) for splits in zip(*usable, strict=True))
    parts = [part for part in found if part]
    if len(parts) < len(terms):
        return UNDEFINED
    signs = [sign for sign, _ in terms]
    total = signed_sum(signs, parts)
    mean = float(total.scores.mean() - constant)
    if _fewest_clusters(dataset, metric) < FEWEST_CLUSTERS:
        return Estimate(mean, len(usable), why_not=TOO_FEW_CLUSTERS)
    if (variance_factor := resampling.variance_factor if dataset.classes else 1.0) == np.inf:
        return Estimate(mean, len(usable), why_not=LEAVES_ONE_OUT)
    estimate = estimate_by_clusters(
        total,
        total.scores - constant,
        resampling.clusters(),
        retrains=resampling.retrains,
        repeats_show_training=not sum(signs)
        and 0 < resampling.random_folds <= MOST_FOLDS_TO_SHOW_TRAINING,
        miss=_size_of_a_miss(parts, metric, dataset),
        ranks=metric.ranks_rows,
        span=np.inf if constant else _span_of_difference(signs, metric),
        confidence=confidence,
        variance_factor=variance_factor,
    )
    if metric.is_high_on_few_rows and dataset.weights is not None and signs == [1] and not constant:
        return _reaching_pooled_score(estimate, [own for (own,) in usable], metric, dataset)
    return estimate


def _reaching_pooled_score(
    estimate: Estimate, splits: Sequence[HeldOut], metric: Metric, dataset: Dataset
) -> Estimate:
    """Lower the interval's low end by as much as the score of all splits pooled is lower.

    Weights leave a split few effective rows, and the pooled score has far less of their bias.
    """
    if estimate.low is None:
        return estimate
    rows = np.concatenate([split.rows for split in splits])
    responses = np.concatenate([split.responses for split in splits])
    weights = weights_of(dataset.weights, rows)
    pooled = float(metric.compute(dataset.y[rows], responses, dataset.positive, weights))
    return replace(estimate, low=estimate.low - max(estimate.mean - pooled, 0))


def _span_of_difference(signs: list[int], metric: Metric) -> float:
    """The largest that the difference can be. Infinite for what is no difference."""
    lowest, highest = metric.range
    return np.inf if sum(signs) else signs.count(1) * (highest - lowest)


def _fewest_clusters(dataset: Dataset, metric: Metric) -> float:
    """Count the clusters that a score rests on, where that can be fewer than were scored.

    Half of a score by class rests on the rarer class, however many rows the other has. Under
    weights the count is the effective one, so a few heavy rows count as few among any others.
    """
    clusters = np.arange(len(dataset.y)) if dataset.groups is None else dataset.groups
    is_split = metric.is_by_class and dataset.task == "binary"
    parts = [dataset.y == code for code in (0, 1)] if is_split else [np.ones(len(clusters), bool)]
    if (weights := dataset.weights) is not None:
        return min(effective_rows(np.bincount(clusters[rows], weights[rows])) for rows in parts)
    return min(len(np.unique(clusters[rows])) for rows in parts) if is_split else np.inf


def _size_of_a_miss(parts: list[Influence], metric: Metric, dataset: Dataset) -> float:
    """What a badly predicted row scores: 1 for classes, and for values the worst term's error."""
    if dataset.classes:
        return 1.0
    worst = max(float(metric.shortfall(part.scores).mean()) for part in parts)
    if metric.has_common_unit:
        return worst or 1.0
    truth = dataset.y[parts[0].rows[parts[0].splits == 0]]
    if worst > float(metric.compute(truth, truth * (1 + ROUNDING), None)):
        return worst
    # Every prediction is exact but for rounding, so only the target itself gives a scale.
    return float(metric.compute(truth, np.full(len(truth), dataset.y.mean()), None))


def performance(
    records: Sequence[Record], resampling: Resampling, metrics: Sequence[Metric]
) -> dict[str, Estimate]:
    """Estimate each metric for one learner's splits, with a cluster-robust confidence interval.

    A metric that needs what the records lack is left out.
    """
    found = {}
    for metric in metrics:
        splits = [held_out(record, metric) for record in records if record.rows]
        if splits and all(split.responses.size for split in splits):
            estimate = held_out_estimate([(1, splits)], metric, resampling)
            found[metric.name] = estimate.within(*metric.range_on(resampling.dataset.task))
    return found
