"""The benchmark's splits. They are stored, so that no platform or library can change them."""

from functools import cache
from pathlib import Path

import numpy as np

from study.core.dataset import Array, Dataset

FILE = Path(__file__).with_suffix(".npz")
UNUSED, TRAINED, TESTED = 0, 1, 2  # a row beside a test block is neither


@cache
def stored_splits() -> dict[str, Array]:
    """By packaged table, each row's side as [repeat, fold, row], in the order of its file."""
    with np.load(FILE) as stored:
        return dict(stored)


def stored_sides(dataset: Dataset) -> Array:
    """The same, in the dataset's order."""
    return stored_splits()[dataset.name][..., np.argsort(np.argsort(dataset.source_rows))]
