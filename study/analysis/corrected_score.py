"""The leader's score, corrected for the selection bias of being the best of several."""

from dataclasses import replace

from study.analysis.comparison import Comparison
from study.analysis.held_out import held_out, influence_of, is_defined
from study.stats.influence import Influence
from study.stats.paired_tests import Estimate
from study.stats.selection_bias import optimism


def corrected_score(comparison: Comparison, dataset: str) -> Estimate | None:
    """Estimate the leader's bias-corrected score. None with too few held-out predictions.

    The interval is the leader's own, with its worse end moved by the correction.
    """
    leader, metric = comparison.leader(dataset), comparison.measure
    own = comparison.own(dataset)[leader]
    found = {i: _loss(comparison, dataset, i) for i in range(len(comparison.learners))}
    losses = {i: loss for i, loss in found.items() if loss}
    if leader not in losses or len(losses) < 2 or own.low is None or own.high is None:
        return None
    # Where rows depend on each other in two ways, the larger correction counts.
    amounts = [
        optimism(list(losses.values()), list(losses).index(leader), clusters)
        for clusters in comparison.evidence.resampling(dataset).clusters()
    ]
    if None in amounts:
        return None
    shift = max(amount or 0.0 for amount in amounts) * (1 if metric.lower_is_better else -1)
    lowest, highest = metric.range
    mean = min(max(own.mean + shift, lowest), highest)
    low, high = own.low + min(shift, 0), own.high + max(shift, 0)
    return Estimate(mean, own.pairs, low=low, high=high).within(lowest, highest)


def _loss(comparison: Comparison, name: str, learner: int) -> Influence | None:
    """A learner's influences, with the sign turned where needed so that lower is better."""
    evidence, metric = comparison.evidence, comparison.measure
    dataset = evidence.resampling(name).dataset
    records = evidence.sample(comparison.arms[learner], name).records.values()
    splits = [held_out(record, metric) for record in records if record.rows]
    splits = [split for split in splits if is_defined(split, metric, dataset)]
    influence = influence_of(splits, metric, dataset) if splits else None
    if influence is None or metric.lower_is_better:
        return influence
    return replace(influence, scores=-influence.scores, values=-influence.values)
