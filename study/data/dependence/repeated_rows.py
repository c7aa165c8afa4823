"""Rows that are alike in every cell, and so can be both trained and tested on."""

import numpy as np
from scipy.stats import fisher_exact

from study.core.checks import Check
from study.core.dataset import Array, Dataset
from study.core.errors import StudyError

CHANCE = 0.001  # of refusing two files that are a random split of one table


def _kinds(dataset: Dataset) -> Array:
    """Number the rows so that those with the same attributes and target share a number."""
    rows = np.column_stack([np.nan_to_num(dataset.X, nan=np.inf), dataset.y])
    # As bytes, since NumPy compares wide rows slowly. Adding zero turns -0.0 into 0.0.
    kinds: dict[bytes, int] = {}
    return np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in rows + 0.0])


def repeated_rows(dataset: Dataset) -> int:
    """How many rows repeat an earlier one in every attribute and in the target."""
    return len(dataset.y) - 1 - int(_kinds(dataset).max())


def check_test_rows(dataset: Dataset) -> list[Check]:
    """Refuses a test file with more training rows in it than the data's own repeats explain."""
    if dataset.is_test is None:
        return []
    kinds, is_test = _kinds(dataset), dataset.is_test
    copies = np.bincount(kinds[~is_test], minlength=kinds.max() + 1)[kinds]
    twins, repeated = copies[is_test] > 0, copies[~is_test] > 1
    if not twins.any():
        return []
    table = [[twins.sum(), (~twins).sum()], [repeated.sum(), (~repeated).sum()]]
    if fisher_exact(table, alternative="greater").pvalue < CHANCE:
        first = dataset.source_rows[is_test][twins].min()
        raise StudyError(
            f"{dataset.name}: {twins.sum()} of the {len(twins)} test rows are also training rows, "
            f"the first being row {first} of the test file. That would flatter every score. Remove "
            "them from one of the files."
        )
    return [Check("test-rows-in-training", count=twins.sum(), rows=len(twins))]
