"""Explains why a confusion matrix can give another error than the results table."""

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.held_out import HeldOut, held_out, influence_of
from study.metrics.registry import METRICS
from study.reporting.text.notation import notation_of

SMALLEST_GAP = 0.005  # a smaller one is lost in the rounding of the matrices


def uneven_splits_sentence(comparison: Comparison, name: str) -> str:
    """Give the best learner's error both ways. Empty unless test sets differ enough in size."""
    evidence, error, learner = comparison.evidence, METRICS["error"], comparison.reference(name)
    dataset, records = evidence.run.datasets[name], evidence.sample(comparison.arms[learner], name)
    splits = [held_out(record, error) for record in records.records.values() if record.rows]
    if not (dataset.classes and splits):
        return ""
    rows, labels = zip(*((split.rows, split.responses) for split in splits), strict=True)
    together = HeldOut(np.concatenate(rows), np.concatenate(labels))
    if np.ptp(np.unique(together.rows, return_counts=True)[1]):
        return ""  # the note on the matrices already says how such rows are counted
    found = (influence_of(own, error, dataset) for own in (splits, [together]))
    by_split, by_row = (float(own.scores.mean()) for own in found if own)
    if abs(by_split - by_row) < SMALLEST_GAP:
        return ""
    score = notation_of(error).score
    return (
        "The test sets differ in size. The verdict and the results table count each test set the "
        f"same, which gives {comparison.labels[learner]} an error of {score(by_split)}. The "
        f"confusion matrices count rows, so large test sets weigh more, and give {score(by_row)}."
    )
