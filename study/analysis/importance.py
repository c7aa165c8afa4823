"""Permutation importance of the columns, averaged over a learner's splits."""

from dataclasses import dataclass

import numpy as np

from study.analysis.comparison import Comparison
from study.core.dataset import Array


@dataclass(frozen=True)
class Importance:
    """How much the test score worsens when a column is shuffled. One entry a column."""

    mean: Array
    sd: Array  # over the splits, and NaN if there is only one


def importances(comparison: Comparison, dataset: str) -> dict[int, Importance]:
    """Each learner's importances, by its place in the comparison, if its records hold any."""
    found = {}
    for place, arm in enumerate(comparison.arms):
        records = comparison.evidence.sample(arm, dataset).records.values()
        rises = np.array([record.importance for record in records if record.importance])
        if len(rises):
            sd = rises.std(axis=0, ddof=1) if len(rises) > 1 else np.full(rises.shape[1], np.nan)
            found[place] = Importance(rises.mean(axis=0), sd)
    return found


def most_important_first(found: dict[int, Importance]) -> list[int]:
    """Order the columns by their mean importance over the learners."""
    means = np.mean([importance.mean for importance in found.values()], axis=0)
    return np.argsort(-means, kind="stable").tolist()
