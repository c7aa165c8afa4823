"""Finds duplicate rows that chance cannot explain, in one table or across a test file.

Chance that makes identical rows also makes rows that differ a little in one column. So a repeated
row with such a neighbour is natural, and one that stands alone is a copy.
"""

from itertools import filterfalse

import numpy as np
import pandas as pd
from scipy import linalg, stats
from scipy.stats import fisher_exact

from study.core.checks import Check
from study.core.dataset import Array, Dataset
from study.core.errors import StudyError
from study.core.frame_columns import arrays_of
from study.core.ordering import are_distinct, codes, row_ranks
from study.data.dependence.rows import Rows

CHANCE = 0.001  # of taking a table's natural repeats for copies
PLAUSIBLE = 0.05  # the chance of the repeats, at which a formula counts as their cause
ALONE = 0.25  # a row stands alone if it should have fewer twins than this
FEW_ROWS = 20
NARROW = 10  # columns
FEW_LEVELS = 4  # of more, a neighbour could have had many other values too
WIDE = 200  # columns, beyond which dependent ones are not looked for

TEST_FILE_CHANCE = 0.001  # of refusing two files that are a random split of one table


def find_copies(rows: Rows) -> Array:
    """Number the rows so that copies share a number. Labels play no part: they may differ."""
    free = np.arange(len(rows))
    if has_no_repeats(rows.features):
        return free
    features = rows.features.loc[:, [not _is_serial(c) for c in arrays_of(rows.features)]]
    _, first, kind, counts = np.unique(
        _hashes(np.column_stack([codes(column) for column in arrays_of(features)])).sum(axis=1),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    if len(first) == 1:
        return free
    if _is_repeated_whole(kind, rows.labels):
        return first[kind]
    features = _with_dummies_joined(features.iloc[first])
    cells = np.column_stack([codes(column) for column in arrays_of(features)])
    columns = _independent_columns(features, cells)
    categorical = (features.dtypes == np.dtype(object)).to_numpy()[columns]
    kinds = cells[:, columns]
    most = _most_copies(kinds, counts, categorical)
    if not most or _is_explained_by_a_formula(kinds, counts, categorical):
        return free
    # Some copies have a neighbour by chance. Only rows far more common than any copy stay free.
    return np.where(counts[kind] <= 3 * most, first[kind], free)


def has_no_repeats(features: pd.DataFrame) -> bool:
    """Whether all rows differ, and not just in a serial number unless there is nothing else."""
    columns = arrays_of(features)
    ranks = row_ranks(filterfalse(_is_serial, columns), len(features))
    return are_distinct(ranks) or all(map(_is_serial, columns))


def _most_copies(kinds: Array, counts: Array, categorical: Array, level: float = CHANCE) -> int:
    """How often the commonest lone row comes, or 0 if chance explains the repeats."""
    expected = np.maximum(
        _twins_from_neighbours(kinds, categorical), _twins_from_frequencies(kinds, counts)
    )
    alone = (expected < ALONE) & (counts > 1)
    # Crowded parts of the table say nothing of how often a lone row has a twin by chance.
    by_chance = expected[expected <= 1].sum() / 2
    # Every column gives an estimate of its own. Their sum is a margin, which must not grow forever.
    by_chance *= min(1, NARROW / kinds.shape[1])
    found = np.minimum(counts[alone] - 1, 3).sum()  # one common row must not decide for all
    is_chance = not found or stats.poisson.sf(found - 1, by_chance) >= level
    return 0 if is_chance else int(counts[alone].max())


def _is_explained_by_a_formula(kinds: Array, counts: Array, categorical: Array) -> bool:
    """Whether the repeats look natural once a derived column is set aside.

    A column such as BMI follows from others, and so hides the neighbours of natural repeats.
    """
    if not 3 <= kinds.shape[1] <= NARROW:
        return False
    for others in ~np.eye(kinds.shape[1], dtype=bool):
        follows = len(pd.unique(_hashes(kinds[:, others]).sum(axis=1))) == len(kinds)
        if follows and not _most_copies(kinds[:, others], counts, categorical[others], PLAUSIBLE):
            return True
    return False


def has_many_copies(copies: Array, rows: Rows) -> bool:
    """Whether more than 2% of the rows repeat another, or more than 10% of one class's."""
    repeats = pd.Series(copies).duplicated()
    of_a_class = repeats.groupby(rows.labels).agg(["sum", "mean"])
    fills_a_class = ((of_a_class["sum"] >= 3) & (of_a_class["mean"] > 0.1)).any()
    return bool(
        (repeats.sum() >= 3 and repeats.mean() > 0.02) or (rows.has_classes and fills_a_class)
    )


def _is_serial(column: Array) -> bool:
    """Whether it holds unique whole numbers. Such an ID would hide every copy."""
    return (
        column.dtype != object and bool((column == np.floor(column)).all()) and are_distinct(column)
    )


def _with_dummies_joined(features: pd.DataFrame) -> pd.DataFrame:
    """Adjacent columns of 0 and 1 that are never 1 together become the category they stand for."""
    columns: list[Array] = []
    levels = 0  # of the last column, if it is made of dummies
    for values in arrays_of(features):
        is_dummy = values.dtype != object and ((values == 0) | (values == 1)).all()
        if is_dummy and levels and not columns[-1][values == 1].any():
            levels += 1
            columns[-1] = (columns[-1] + levels * values).astype(object)
        else:
            columns.append(values)
            levels = int(is_dummy)
    return pd.DataFrame({i: pd.Series(v, dtype=v.dtype) for i, v in enumerate(columns)})


def _hashes(cells: Array) -> Array:
    """Hash each cell. The sum stands for the row, and one cell can be taken out of it again."""
    offsets = np.arange(cells.shape[1]) << 32
    return pd.util.hash_array((cells + offsets).ravel()).reshape(cells.shape)


def _is_repeated_whole(kind: Array, labels: Array) -> bool:
    """Whether every row comes twice, say, or a multiple of that. Chance is never so even."""
    counts = np.unique(kind * (labels.max() + 1) + labels, return_counts=True)[1]
    return kind.max() >= FEW_ROWS and np.gcd.reduce(counts) > 1


def _independent_columns(features: pd.DataFrame, cells: Array) -> Array:
    """The positions of the columns that do not follow from others.

    Rows cannot differ in one column alone if it is a recoding, a total or a dummy of others.
    """
    patterns = [pd.factorize(column)[0].tobytes() for column in cells.T]
    # Where nearly every value is another, two columns share their pattern without being related.
    is_fine = cells.max(axis=0) > len(cells) / 2
    columns = np.flatnonzero(~pd.Series(patterns).duplicated().to_numpy() | is_fine)
    if len(columns) > WIDE:
        return columns
    values = cells[:, columns].astype(float)
    for place, (_, column) in enumerate(features.iloc[:, columns].items()):
        if column.dtype != object:
            values[:, place] = column.fillna(0)
    values -= values.mean(axis=0)
    values /= np.maximum(np.linalg.norm(values, axis=0), np.finfo(float).tiny)
    triangle, order = linalg.qr(values, mode="r", pivoting=True)
    rank = int((np.abs(np.diag(triangle)) > 1e-8).sum())
    # With as many columns as rows, some always depend on the others.
    return columns[np.sort(order[:rank])] if 0 < rank < len(cells) - 1 else columns


def _twins_from_neighbours(kinds: Array, categorical: Array) -> Array:
    """How many twins each distinct row should have, judged by those that differ in one column.

    Such a neighbour could as well have had the row's own value: the more so, the nearer it is.
    """
    hashes = _hashes(kinds)
    whole, expected = hashes.sum(axis=1), np.zeros(len(kinds))
    for values, own, is_categorical in zip(kinds.T, hashes.T, categorical, strict=True):
        rest = whole - own
        order = np.lexsort([values, rest])
        pairs = np.flatnonzero(rest[order][1:] == rest[order][:-1])
        if not len(pairs):
            continue
        lower, upper = order[pairs], order[pairs + 1]
        counts = np.bincount(values)
        up_to = np.cumsum(counts)
        below, low, high = up_to - counts, values[lower], values[upper]
        twins = np.zeros(len(kinds))
        twins[lower] = counts[low] / (up_to[high] - up_to[low])
        twins[upper] = np.maximum(twins[upper], counts[high] / (below[high] - below[low]))
        if is_categorical:  # levels have no order, so all that counts is how many are taken
            others = np.bincount(codes(rest))[codes(rest)] - 1
            twins = others * FEW_LEVELS / len(counts)
        expected += np.minimum(twins, 1)
    return expected


def _twins_from_frequencies(kinds: Array, counts: Array) -> Array:
    """How many twins each row should have if the columns were unrelated."""
    shares = sum(np.log(np.bincount(column, counts)[column] / counts.sum()) for column in kinds.T)
    return (counts.sum() - 1) * np.exp(shares)


def _row_codes(dataset: Dataset) -> Array:
    """Number the rows so that those with the same attributes and target share a number."""
    rows = np.column_stack([np.nan_to_num(dataset.X, nan=np.inf), dataset.y])
    # As bytes, since NumPy compares wide rows slowly. Adding zero turns -0.0 into 0.0.
    kinds: dict[bytes, int] = {}
    return np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in rows + 0.0])


def repeated_rows(dataset: Dataset) -> int:
    """How many rows repeat an earlier one in every attribute and in the target."""
    return len(dataset.y) - 1 - int(_row_codes(dataset).max())


def check_test_rows(dataset: Dataset) -> list[Check]:
    """Refuses a test file with more training rows in it than the data's own repeats explain."""
    if dataset.is_test is None:
        return []
    kinds, is_test = _row_codes(dataset), dataset.is_test
    copies = np.bincount(kinds[~is_test], minlength=kinds.max() + 1)[kinds]
    twins, repeated = copies[is_test] > 0, copies[~is_test] > 1
    if not twins.any():
        return []
    table = [[twins.sum(), (~twins).sum()], [repeated.sum(), (~repeated).sum()]]
    if fisher_exact(table, alternative="greater").pvalue < TEST_FILE_CHANCE:
        first = dataset.source_rows[is_test][twins].min()
        raise StudyError(
            f"{dataset.name}: {twins.sum()} of the {len(twins)} test rows are also training rows, "
            f"the first being row {first} of the test file. That would flatter every score. Remove "
            "them from one of the files."
        )
    return [Check("test-rows-in-training", count=twins.sum(), rows=len(twins))]
