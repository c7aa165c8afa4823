"""Influence values: how much each held-out row moves a score. Standard errors come from them.

A row's influence is its part of the distance between its split's score and the mean score of all
splits. It is measured from the mean of all splits because a small split's own mean would swallow
much of the row's effect, and all of it where the split is one group or one block of time.
"""

from dataclasses import dataclass

import numpy as np

from study.core.dataset import Array
from study.stats.paired_tests import subtract


@dataclass(frozen=True)
class Influence:
    """Each held-out prediction's influence on one learner's scores.

    The splits are laid end to end. All fields but `scores` have one entry for each prediction.
    """

    scores: Array  # of each split
    splits: Array
    rows: Array
    values: Array  # the influence on its split's score
    weights: Array  # how much it counts in its split's score: 1 in all for a split


def signed_sum(signs: list[int], parts: list[Influence]) -> Influence:
    """Add or subtract learners' influences, as for the difference of two learners.

    The result is the influence on the mean of all splits, with weights that come to 1 in all.
    """
    scores = np.array([part.scores for part in parts])
    added, taken = np.maximum(signs, 0) @ scores, -np.minimum(signs, 0) @ scores
    values = [sign * part.values for sign, part in zip(signs, parts, strict=True)]
    return Influence(
        scores=subtract(added, taken),
        splits=np.concatenate([part.splits for part in parts]),
        rows=np.concatenate([part.rows for part in parts]),
        values=np.concatenate(values) / len(added),
        weights=np.concatenate([part.weights for part in parts]) / scores.size,
    )
