"""Finds how a file is sorted, and tests whether sorting alone makes its neighbours alike."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.ordering import codes
from study.data.dependence.rows import RankedColumns, Rows
from study.data.dependence.similarity import Pairs, lower_median, shuffle_within, similarity
from study.data.schema.column_profile import STRAYS, goes_one_way

WINDOWS = 12  # within so short a stretch of the file, a smooth effect hardly changes
FOLLOWS = 0.95  # the correlation with the order, above which a column just repeats the sort key
CLEARLY_ALIKE = 0.25  # asked of a sorted file's attributes, in which sorting leaves traces
MOST_KEYS = 12
FEW_TIES = 0.25  # a share of neighbouring rows, below which no further key is looked for
SMALLEST_PART = 10  # rows, since in fewer the line itself shapes what it leaves
SHORTEST_WINDOW = 30  # rows, since a line through fewer would take up their similarity too


@dataclass(frozen=True)
class Sorting:
    """The columns that a file is sorted by. The arrays number runs of rows, in file order."""

    keys: list[str]
    parts: Array  # rows that are equal in all keys but the last, which sorts each part anew
    ties: Array  # rows that are equal in every key, and so are in an order of their own


def sorting_of(columns: dict[str, Array], rows: int) -> Sorting:
    """Find the first sort key, then the one that orders its ties, and so on.

    The columns are in the file's order.
    """
    keys: list[str] = []
    is_tie = is_same_part = np.ones(rows - 1, bool)
    while len(keys) < MOST_KEYS and is_tie.mean() > FEW_TIES:
        changes = {name: _changes_if_sorted(values, is_tie) for name, values in columns.items()}
        if not (found := [name for name in changes if changes[name]]):
            break
        keys.append(min(found, key=changes.__getitem__))
        # Blank cells come first or last, but are no part of the key's trend.
        is_same_part = is_tie & ~np.diff(pd.isna(columns[keys[-1]]))
        is_tie = is_tie & (np.diff(codes(columns[keys[-1]])) == 0)
    return Sorting(keys, _stretches(is_same_part), _stretches(is_tie))


def _stretches(is_tie: Array) -> Array:
    return np.append(0, np.cumsum(~is_tie))


def _changes_if_sorted(values: Array, is_tie: Array) -> int:
    """How often it changes among tied rows, or 0 if it does not order them."""
    is_category, values = (
        values.dtype == object,
        codes(values) if values.dtype == object else values,
    )
    steps = np.nan_to_num(np.diff(values)[is_tie])
    changes = int(np.count_nonzero(steps))
    # Two sorted files may have been pasted together.
    if goes_one_way(steps) or np.count_nonzero(steps > 0) in (1, changes - 1):
        return changes
    if not is_category or changes > len(steps) / 2:
        return 0
    # Levels can be sorted in any order, but then none comes back.
    ties = _stretches(is_tie)
    needed = len(np.unique(ties * (values.max() + 1) + values)) - ties[-1] - 1
    return (
        changes
        if changes <= max((1 + STRAYS) * needed, 2 * needed + 1 if needed < WINDOWS else 0)
        else 0
    )


def windows(order: Array) -> Array:
    """Cut the rows into `WINDOWS` equal parts along this order, and give each row's part."""
    return np.sort(order).searchsorted(order) * WINDOWS // len(order)


def similarity_beyond_sorting(rows: Rows, pairs: Pairs, sorting: Sorting) -> float:
    """How alike neighbours in a sorted file are, for other reasons than its sorting."""
    parts, ties = sorting.parts[rows.places], sorting.ties[rows.places]
    is_tie = ties[pairs.first] == ties[pairs.second]
    # Where ties are few, a further key may have ordered them unnoticed.
    if np.mean(np.diff(sorting.ties) == 0) > FEW_TIES:
        strata = _by_class(rows, ties * WINDOWS + windows(rows.places))
        ranked = rows.ranked_attributes(*sorting.keys)
        if found := _similarity_within(strata, ranked, pairs.where(is_tie)):
            return found
    return similarity_beyond_trend(rows, pairs, ties, sorting.keys, parts)


def similarity_beyond_trend(
    rows: Rows, pairs: Pairs, order: Array, keys: list[str], parts: Array | int = 0
) -> float:
    """How alike neighbours are once each attribute's trend along the sort keys is removed.

    Attributes that go with a sort key have a trend along it. Those of a recording also wander.
    `order` is each row's rank by the keys. Rows of equal rank are alike because of it, and so are
    not paired. The trend is a line through each short window of a part and a class.
    """
    parts = _by_class(rows, parts)
    in_part = pd.Series(order).groupby(parts)
    place, size = in_part.rank("min").to_numpy() - 1, in_part.transform("size").to_numpy()
    ranked = rows.ranked_attributes(*keys).values.astype(float)
    # What a line leaves of a column that repeats the key is only its curve, which is smooth too.
    unexplained = (_detrended(ranked, place, parts) ** 2).sum(axis=0)
    ranked = ranked[:, unexplained > (1 - FOLLOWS**2) * (_centred(ranked, parts) ** 2).sum(axis=0)]
    strata = codes(parts * WINDOWS + place * np.clip(size // SHORTEST_WINDOW, 1, WINDOWS) // size)
    rest = RankedColumns(_detrended(ranked, place, strata).round(9))
    counts = (order[pairs.first] != order[pairs.second]) & (size[pairs.first] >= SMALLEST_PART)
    return _similarity_within(strata, rest, pairs.where(counts))


def _by_class(rows: Rows, groups: Array | int) -> Array:
    return codes(groups * len(rows) + rows.strata * rows.has_classes)


def _similarity_within(strata: Array, ranked: RankedColumns, pairs: Pairs) -> float:
    pairs = pairs.where(strata[pairs.first] == strata[pairs.second])
    return similarity(ranked, pairs, shuffle_within(strata), CLEARLY_ALIKE, lower_median)


def _group_means(values: Array, groups: Array) -> Array:
    return pd.DataFrame(values).groupby(groups).transform("mean").to_numpy(dtype=float)


def _centred(values: Array, groups: Array) -> Array:
    return values - _group_means(values, groups)


def _detrended(values: Array, place: Array, groups: Array) -> Array:
    """The residuals of each column from its least-squares line in each group."""
    values, place = _centred(values, groups), _centred(place[:, None], groups)
    slopes = _group_means(values * place, groups) / np.maximum(_group_means(place**2, groups), 1e-9)
    return values - slopes * place


def lists_all_cases(rows: Rows, pairs: Pairs) -> bool:
    """Whether the table enumerates combinations of values, as a factorial design does.

    Neighbours share so many values that, if they were measured, some would be identical.
    """
    cells = rows.ranked_attributes().values
    equal = cells[pairs.first] == cells[pairs.second]
    is_coarse = all(len(np.unique(column)) <= 10 for column in cells.T)
    return is_coarse and equal.mean() > 0.75 and not rows.compared.duplicated().any()
