"""Finds rows that were made from others by oversampling, as SMOTE and ADASYN make them.

Such a row lies on the line between two rows of its class, up to the rounding of the file. It gives
those rows away, whichever side of a split it is on.
"""

import numpy as np
from scipy import linalg, stats

from study.core.dataset import Array
from study.data.dependence.rows import Rows, nearest, numbers_of, standardised

NEIGHBOURS = 24  # among which a row's two ends are looked for, under each of two distances
# A row close to one end of its line can have very many rows nearer than the other end.
CLOSE_ENDS, MOST_FAR_ENDS, MOST_WORK = 3, 2000, 2_000_000
SAMPLED = 150  # rows of a class that decide whether it was oversampled
FEWEST_ROWS = 12
FEW_VALUES = 10
UNLIKELY = 0.02  # the chance of a row's fit, below which it counts as evidence
POSSIBLE = 0.5  # in an oversampled class, a row below this is taken to be made up
CHANCE = 1e-4  # of so much evidence in a class of real rows
ROUNDING = 1.25  # steps of a column that three rounded values can be off a line, with a margin
BATCH = 100


def oversampled_rows(rows: Rows) -> Array:
    """A mask of the rows that were made by oversampling, in the file's order."""
    found = np.zeros(len(rows), bool)
    # A few numbers may stand for categories, which are copied and not interpolated.
    numbers = rows.compared.select_dtypes("number")
    values = _independent(numbers_of(numbers.loc[:, numbers.nunique() > FEW_VALUES]))
    if values.shape[1] < 2:
        return found
    steps = _rounding_steps(values)
    for label in range(rows.labels.max() + 1 if rows.has_classes else 1):
        own = np.flatnonzero(rows.labels == label) if rows.has_classes else np.arange(len(rows))
        if len(own) >= FEWEST_ROWS and _is_oversampled(values[own], steps):
            found[rows.places[own[_all_between(values[own], steps)]]] = True
    return found


def _independent(values: Array) -> Array:
    """Drop totals and columns in another unit, which are on the line whenever their parts are."""
    if not values.size:
        return values
    triangle, order = linalg.qr(standardised(values), mode="r", pivoting=True)
    rank = int((np.abs(np.diag(triangle)) > 0.01 * np.sqrt(len(values))).sum())
    return values[:, np.sort(order[:rank])]


def _rounding_steps(values: Array) -> Array:
    """Each column's smallest step, or what saving it with six digits loses."""
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    six_digits = np.minimum(1e-5 * np.abs(values).max(axis=0), 1e-3 * values.std(axis=0))
    return np.maximum(np.where(gaps > 0, gaps, np.inf).min(axis=0), six_digits)


def _is_oversampled(values: Array, steps: Array) -> bool:
    """Whether more of a class's rows lie between two others than chance explains."""
    sample = np.arange(min(len(values), SAMPLED))  # the rows are shuffled
    evidence = int((_chance_of_fit(values, steps, sample) < UNLIKELY).sum())
    return bool(stats.binom.sf(evidence - 1, len(sample), UNLIKELY) < CHANCE)


def _all_between(values: Array, steps: Array) -> Array:
    """A mask of the rows that lie between two others.

    Made-up rows can crowd out another's ends, so the search goes on without them.
    """
    found = np.zeros(len(values), bool)
    for is_last in (False, False, True):
        left = np.flatnonzero(~found)
        far = min(MOST_FAR_ENDS, MOST_WORK // len(left))
        counts = (CLOSE_ENDS, far) if is_last else (NEIGHBOURS, NEIGHBOURS)
        probabilities = _chance_of_fit(values[left], steps, np.arange(len(left)), counts)
        found[left[probabilities < POSSIBLE]] = True
    left = np.flatnonzero(~found)
    # One that was made at the very end of its line is a copy, up to rounding.
    points = values[left] / steps
    others = nearest(points, np.arange(len(left)), 1)[1][:, 0]
    is_copy = np.abs(points - points[others]).max(axis=1) <= 4 * ROUNDING
    found[left[is_copy & (others < np.arange(len(left)))]] = True
    return found


def _chance_of_fit(
    values: Array, steps: Array, among: Array, counts: tuple[int, int] = (NEIGHBOURS, NEIGHBOURS)
) -> Array:
    """For each of these rows, how likely a real one is to lie as well between two neighbours."""
    # The oversampler may have measured distance in the columns' own units, or in none.
    spaces = values - values.mean(axis=0), standardised(values)
    found = [nearest(points, among, max(counts))[1] for points in spaces]
    ends = [np.hstack([numbers[:, :count] for numbers in found]) for count in counts]
    points, probabilities = values / steps, []
    for start in range(0, len(among), BATCH):
        batch = slice(start, start + BATCH)
        probabilities.append(
            _best_fit(*(points[end[batch]] - points[among[batch], None] for end in ends))
        )
    return np.concatenate(probabilities)


def _best_fit(one: Array, other: Array) -> Array:
    """Each row's chance of fitting its best line so well.

    From each row's offsets to its possible ends, as [row, end, column] in rounding steps.
    """
    rows, count, columns = other.shape
    products = one @ other.transpose(0, 2, 1)
    a, b = (one**2).sum(axis=2)[:, :, None], (other**2).sum(axis=2)[:, None, :]
    is_between = (products < 0) & (np.minimum(a, b) > (2 * ROUNDING) ** 2)  # and not at an end
    lengths, areas = a + b - 2 * products, a * b - products**2
    is_near = is_between & (areas <= (columns / 3 + 0.5) * lengths)  # as near as rounding leaves it
    # The longest line is the hardest to fit by chance.
    best = np.where(is_near, lengths, 0).reshape(rows, -1).argmax(axis=1)
    first, second = one[np.arange(rows), best // count], other[np.arange(rows), best % count]
    line = second - first
    along = -(first * line).sum(axis=1) / np.maximum((line**2).sum(axis=1), 1)
    fits = np.abs(first + along[:, None] * line).max(axis=1) <= 2 * ROUNDING
    # One column only says how far along the line the row is. Each other could have missed it.
    by_column = np.sort(np.minimum(2 * ROUNDING / np.maximum(np.abs(line), 1), 1), axis=1)[:, 1:]
    chance = by_column.prod(axis=1) * is_between.sum(axis=(1, 2)) / 2
    return np.where(is_near.any(axis=(1, 2)) & fits, chance, 1)
