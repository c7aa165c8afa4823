"""What the order of a sorted file, or of a list of all cases, owes to its own columns."""

from dataclasses import dataclass

import numpy as np

from study.core.dataset import Array
from study.data.schema.column_profile import STRAYS, goes_one_way
from study.data.units.likeness import Pairs, likeness, typical, within
from study.data.units.rows import Rows, Traits, codes

WINDOWS = 12  # within so short a stretch of the file, a smooth effect hardly changes
FOLLOWS = 0.95  # the correlation with the order, above which a column just repeats the sort key
CLEARLY_ALIKE = 0.25  # asked of a sorted file's attributes, in which sorting leaves traces
MOST_KEYS = 12


@dataclass(frozen=True)
class Sorting:
    keys: list[str]
    parts: Array  # of the rows in the file's order: the long stretches with equal keys


def sorting_of(columns: dict[str, Array], rows: int) -> Sorting:
    """The first key, then the one that orders its ties, and so on. Columns are in file order."""
    keys: list[str] = []
    is_tie = is_long_tie = np.ones(rows - 1, bool)
    while len(keys) < MOST_KEYS and is_tie.mean() > 0.25:
        changes = {name: _changes_if_sorted(values, is_tie) for name, values in columns.items()}
        if not (found := [name for name in changes if changes[name]]):
            break
        keys.append(min(found, key=changes.__getitem__))
        is_tie = is_tie & (np.diff(codes(columns[keys[-1]])) == 0)
        if np.count_nonzero(~is_tie) < 2 * WINDOWS:
            is_long_tie = is_tie
    return Sorting(keys, np.append(0, np.cumsum(~is_long_tie)))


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
    ties = np.append(0, np.cumsum(~is_tie))
    needed = len(np.unique(ties * (values.max() + 1) + values)) - ties[-1] - 1
    return (
        changes
        if changes <= max((1 + STRAYS) * needed, 2 * needed + 1 if needed < WINDOWS else 0)
        else 0
    )


def windows(order: Array) -> Array:
    """Equally many rows each, in this order."""
    return np.sort(order).searchsorted(order) * WINDOWS // len(order)


def likeness_beyond_sorting(
    rows: Rows, pairs: Pairs, order: Array, keys: list[str], parts: Array | int = 0
) -> float:
    """Sorting makes neighbours alike, but no more so than rows a little further apart."""
    traits = rows.attribute_traits(*keys).values
    centred, position = traits - traits.mean(axis=0), order - order.mean()
    sizes = np.linalg.norm(centred, axis=0) * np.linalg.norm(position)
    others = Traits(traits[:, np.abs(position @ centred) < FOLLOWS * sizes])
    strata = codes((parts * WINDOWS + windows(order)) * len(rows) + rows.strata * rows.has_classes)
    pairs = pairs.where(strata[pairs.first] == strata[pairs.second])
    return likeness(others, pairs, within(strata), CLEARLY_ALIKE, typical)


def lists_all_cases(rows: Rows, pairs: Pairs) -> bool:
    """Neighbours share so many values that, if they were measured, some would be identical."""
    cells = rows.attribute_traits().values
    equal = cells[pairs.first] == cells[pairs.second]
    is_coarse = all(len(np.unique(column)) <= 10 for column in cells.T)
    return is_coarse and equal.mean() > 0.75 and not rows.compared.duplicated().any()
