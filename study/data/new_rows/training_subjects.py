"""Finds the rows of a new table that are of subjects the model was trained on.

An ID alone proves nothing, since another hospital can reuse it. The new rows must also be more like
the training rows of their own ID than like those of other IDs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import combine_pvalues, norm

from study.core.dataset import Array, Dataset
from study.data.dependence.rows import MOST_ATTRIBUTES
from study.data.new_rows.subject_ids import NO_ID, Part, id_digests

CHANCE = 0.001  # of taking reused IDs for the same subjects
MOST_SUBJECTS, MOST_OTHERS = 500, 500  # enough for that, and they bound the time
# Two files that are sorted alike and then numbered have alike rows under each number, but just as
# alike under the numbers next to it. So a subject must also be nearer than those beside it.
NEIGHBOURS, NEARER_THAN, CHANCE_AMONG_NEIGHBOURS = 8, 0.6, 0.01


@dataclass(frozen=True, eq=False)
class Subjects:
    """The training subjects that one ID column names, in the order of the training file."""

    column: str
    part: Part
    digests: Array
    typical_rows: Array  # of each subject, in the compared attributes
    # For a model that uses few columns: how many its fuller set has, and the same rows in those.
    fuller: tuple[int, Array] | None = None

    def places_of(self, ids: pd.Series) -> Array:
        """Each row's subject, or -1 if its ID was not in training."""
        return pd.Index(self.digests).get_indexer(pd.Index(id_digests(ids, self.part)))

    def are_alike(self, places: Array, X: Array, categorical: Array) -> bool:
        """Whether the rows `X`, as a whole, resemble the subjects at `places`."""
        if len(self.digests) < 2 or not X.size:
            return False
        new, own = _typical_rows(X, categorical, places)
        rng, is_category = np.random.default_rng(0), _compared(categorical)
        old = self.fuller[1] if self.fuller and self.fuller[0] == X.shape[1] else self.typical_rows
        old, new = _as_ranks(old, new, is_category)
        others, probabilities, nearer = rng.permutation(len(old))[:MOST_OTHERS], [], []
        for row in rng.permutation(len(new))[:MOST_SUBJECTS]:
            place = own[row]
            reach = min(NEIGHBOURS // 2, max(min(place, len(old) - 1 - place), 1))
            beside = np.arange(max(place - reach, 0), min(place + reach + 1, len(old)))
            to_own, to_others, to_beside = (
                _distances(new[row], old[rows], is_category)
                for rows in ([place], others[others != place], beside[beside != place])
            )
            probabilities.append((1 + np.sum(to_others <= to_own)) / (1 + len(to_others)))
            nearer.append(np.mean(np.sign(to_beside - to_own) + 1) / 2)
        by_chance = 0.5 + norm.isf(CHANCE_AMONG_NEIGHBOURS) / np.sqrt(12 * len(nearer))
        is_nearest = np.mean(nearer) >= max(NEARER_THAN, by_chance)
        return bool(is_nearest and combine_pvalues(probabilities, "fisher").pvalue < CHANCE)


def subjects_of(dataset: Dataset) -> Sequence[Subjects]:
    """A dataset's training subjects, for each of its ID columns."""
    rows = dataset.outside_test_file
    in_file, found = np.argsort(dataset.source_rows[rows]), []
    for column, ids in dataset.reading.get("subjects", {}).items():
        digests = np.array(ids["digests"], np.int64)[in_file]
        X, has_id = dataset.X[rows][in_file], digests != NO_ID
        typical, distinct = _typical_rows(X[has_id], dataset.categorical, digests[has_id])
        found.append(Subjects(column, ids["part"], distinct, typical))
    return found


def _compared(values: Array) -> Array:
    """Of a wide table, an evenly spread sample of the attributes."""
    return values[..., :: -(-values.shape[-1] // MOST_ATTRIBUTES) or 1]


def _typical_rows(X: Array, categorical: Array, subjects: Array) -> tuple[Array, Array]:
    """Each subject's median numbers and first categories, and the subjects in that order."""
    by_subject = pd.DataFrame(_compared(X)).groupby(subjects, sort=False)
    medians = by_subject.median()
    typical = np.where(_compared(categorical), by_subject.first(), medians)
    return typical, medians.index.to_numpy()


def _as_ranks(old: Array, new: Array, is_category: Array) -> tuple[Array, Array]:
    """Numbers become their rank among the old ones, from 0 to 1, so that no outlier decides."""
    both = np.vstack([old, new])
    for column in np.flatnonzero(~is_category):
        values = both[:, column]
        known = np.sort(old[~np.isnan(old[:, column]), column])
        ranks = np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
        both[:, column] = np.where(np.isnan(values), np.nan, ranks / (2 * max(len(known), 1)))
    return both[: len(old)], both[len(old) :]


def _distances(row: Array, others: Array, is_category: Array) -> Array:
    """A row's distance to each of the others.

    Scaled so that two unrelated numbers are 1 apart on average, as two levels are.
    """
    gaps = np.where(is_category, np.abs(np.sign(others - row)), 6 * (others - row) ** 2)
    return np.where(np.isnan(gaps), 1, gaps).sum(axis=1)
