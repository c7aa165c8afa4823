"""The measures that journals ask for, from held-out predictions, with confidence intervals."""

from collections.abc import Sequence

from study.analysis.held_out import held_out, held_out_estimate
from study.core.trial import Record
from study.evaluation.resampling import Resampling
from study.metrics.metric import Metric
from study.stats.paired_tests import Estimate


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
