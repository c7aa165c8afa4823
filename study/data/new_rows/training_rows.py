"""Finds the rows of a new table that the model was trained on.

Other people can have just the same attributes, and in a cohort unlike the training rows they can
have them far more often. So a match counts as proof only where chance could hardly have made it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln
from scipy.stats import poisson

from study.core.dataset import Array
from study.data.schema.saved_schema import row_digests

FALSE_SHARE = 0.001  # of the rows that are taken for training rows by their rare values
MOST_OTHERS, MOST_COLUMNS = 500, 60  # that a row is compared with, which bounds the time
PROOF, EXCESS = 20, 2  # times as many matches as chance can give
CHANCE = 0.001  # of seeing such an excess in a table of new rows


@dataclass(frozen=True, eq=False)
class Matches:
    """Masks of the new rows that match training rows."""

    same: Array  # the rows that have the attributes of a training row
    proven: Array  # those of them that must be that very row
    exceed_chance: bool  # the others hold training rows too, though it is unknown which

    @property
    def are_all_trained_on(self) -> bool:
        """Whether every row matches, and chance cannot explain that."""
        return bool(self.same.all() and (self.proven.all() or self.exceed_chance))


def match_training_rows(known: Array, X: Array) -> Matches:
    """Find the rows of `X` that equal training rows.

    `known` are the training rows' sorted digests. Outcomes play no part, to bias nothing.
    """
    digests = row_digests(X)
    same = np.isin(digests, known)
    if not X.shape[1]:
        return Matches(same, ~same, False)
    if not same.any() or _is_training_table(known, digests):
        return Matches(same, same, False)
    proven = same.copy()
    proven[same] = len(known) * _chance_of_a_twin(X, same) <= FALSE_SHARE * same.mean()
    old, new = (np.unique(own, return_counts=True) for own in (known, digests))
    once_in_each = np.isin(digests, np.intersect1d(old[0][old[1] == 1], new[0][new[1] == 1]))
    # Chance that puts a row once in each table also puts rows twice in one of them. By the
    # Cauchy-Schwarz inequality this bounds the former, however the two cohorts differ.
    by_chance = 2 * np.sqrt((np.sum(old[1] == 2) + 1) * (np.sum(new[1] == 2) + 1))
    found = int(once_in_each.sum())
    if found >= PROOF * by_chance:
        proven |= once_in_each
    is_excess = found >= EXCESS * by_chance and poisson.sf(found - 1, by_chance) < CHANCE
    return Matches(same, proven, bool(is_excess))


def _is_training_table(known: Array, digests: Array) -> bool:
    """Whether both have the same rows equally often, which in few columns can happen by chance."""
    if not np.array_equal(np.sort(digests), known):
        return False
    counts = np.unique(known, return_counts=True)[1]
    # No population gives just these counts more often than the one that has their shares.
    orders = gammaln(len(known) + 1) - gammaln(counts + 1).sum()
    return bool(orders + counts @ np.log(counts / len(known)) < np.log(CHANCE))


def _chance_of_a_twin(X: Array, wanted: Array) -> Array:
    """For each wanted row, about the most often that another person has all its values.

    Columns depend on each other, so it starts from each other row, and asks how likely just the
    cells in which the two differ are to agree instead.
    """
    distinct, kind = np.unique(np.nan_to_num(X, nan=np.inf), axis=0, return_inverse=True)
    shares = np.column_stack([_shares_of_values(column) for column in distinct.T])
    finest = np.argsort(shares.mean(axis=0), kind="stable")[:MOST_COLUMNS]
    distinct, logs = distinct[:, finest], np.log(shares[:, finest])
    others = np.random.default_rng(0).permutation(len(distinct))[:MOST_OTHERS]
    compared, probabilities = distinct[others], np.ones(len(distinct))
    for row in np.unique(kind[wanted]) if len(distinct) > 1 else ():
        probabilities[row] = np.exp((compared != distinct[row]) @ logs[row])[others != row].mean()
    return probabilities[kind[wanted]]


def _shares_of_values(values: Array) -> Array:
    """No value counts as rarer than one in as many as the column can take, by Chao's estimate."""
    _, kind, counts = np.unique(values, return_inverse=True, return_counts=True)
    once, twice = np.sum(counts == 1), np.sum(counts == 2)
    possible = len(counts) + once * (once - 1) / (2 * (twice + 1))
    return np.maximum((counts[kind] - 1) / len(values), 1 / possible)
