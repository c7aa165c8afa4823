"""Decides which of the possible IDs name subjects: those whose rows are alike."""

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.groups import joined_groups
from study.core.ordering import codes
from study.data.dependence.ids import Candidate
from study.data.dependence.rows import Rows, one_row_per_cluster
from study.data.dependence.similarity import (
    Pairs,
    lower_median,
    neighbours,
    shuffle_all,
    shuffle_within,
    similarity,
)
from study.data.schema.column_rules import FEW_SUBJECTS

ALIKE = 0.1
CLEARLY_ALIKE = 0.25  # asked of one attribute alone, and of a column that may be no ID
REACH = 5  # each row is paired with so many of its subject's
CLOSE_VALUES = 4


def find_subjects(
    rows: Rows, candidates: list[Candidate], copies: Array
) -> tuple[Array | None, list[Candidate]]:
    """Number the rows by subject, or give None if there are none, and list the IDs used."""
    scores = [_similarity(rows, candidate, one_row_per_cluster(copies)) for candidate in candidates]
    ranked = [candidates[i] for i in np.argsort(scores, kind="stable")[::-1] if scores[i]]
    if not ranked:
        return None, []
    subjects, used = codes(ranked[0].key[rows.places]), ranked[:1]
    # A wider ID counts too if it makes different ones of these alike, as a patient does sessions.
    for wider in ranked[1:]:
        both = merge_groups(subjects, wider.key[rows.places])
        if _can_be_split(both, rows) and _similarity(rows, wider, one_row_per_cluster(subjects)):
            is_nested = both.max() == codes(wider.key).max()
            subjects, used = both, [wider] if is_nested else [*used, wider]
    return subjects, used


def merge_groups(first: Array, second: Array) -> Array:
    """Join two groupings of the rows, whose groups may have any labels."""
    return codes(joined_groups(codes(first), codes(second)))


def _can_be_split(groups: Array, rows: Rows) -> bool:
    """Whether the groups are many and small enough to split by, and are not just the classes."""
    sizes = np.bincount(codes(groups))
    if not FEW_SUBJECTS <= len(sizes) < len(rows) or sizes.max() > len(rows) / 2:
        return False
    # An ID such as setosa_12 names the class, which is what there is to learn.
    in_one_group = pd.Series(groups).groupby(rows.labels).nunique() == 1
    return not rows.has_classes or in_one_group.mean() <= 0.5


def _similarity(rows: Rows, candidate: Candidate, among: Array) -> float:
    """How alike the rows that share this ID are, or 0 if there is no evidence of subjects."""
    key = candidate.key[rows.places]
    if not _can_be_split(key, rows):
        return 0.0
    pairs = neighbours(among, key, REACH)
    pairs = pairs.where(key[pairs.first] == key[pairs.second])
    # Rows of one class are alike anyway, so attributes are shuffled within the class.
    attributes, shuffle = rows.ranked_attributes(candidate.column), shuffle_within(rows.strata)
    if candidate.doubtful:
        found = similarity(attributes, pairs, shuffle, CLEARLY_ALIKE, lower_median)
        if not found or not candidate.ordered:
            return found
        # People of one age are alike, but so are those a year apart. Not so with IDs 7 and 8.
        below = np.flatnonzero(key < key.max())
        next_up = Pairs(below, np.unique(key, return_index=True)[1][key[below] + 1])
        if similarity(attributes, next_up, shuffle, 0.6 * found, lower_median):
            return 0.0
        return similarity(
            attributes, pairs, shuffle_within(key // CLOSE_VALUES), CLEARLY_ALIKE, lower_median
        )
    if found := similarity(attributes, pairs, shuffle, ALIKE):
        return found
    if similarity(attributes, pairs, shuffle, CLEARLY_ALIKE, np.max):
        return ALIKE
    # Any numbering of a sorted file puts equal labels together.
    if any(rows.target_is_sorted_by(order, pasted=2) for order in (key, rows.places)):
        return 0.0
    return similarity(rows.ranked_target, pairs, shuffle_all, ALIKE)
