"""Datasets that are one table under several names, and so are one piece of evidence."""

import hashlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from study.core.dataset import Array, Dataset


def _column_mark(values: Array, y: Array, has_classes: bool) -> bytes:
    """The same whatever the order of the rows, and whatever the classes are called."""
    values = np.nan_to_num(values, nan=np.inf)
    if has_classes:
        parts = sorted(np.sort(values[y == label]).tobytes() for label in np.unique(y))
    else:
        order = np.lexsort((y, values))
        parts = [values[order].tobytes(), y[order].tobytes()]
    return hashlib.sha256(b"|".join(parts)).digest()


def _marks(dataset: Dataset) -> Counter[bytes]:
    varying = [values for values in dataset.X.T if not (values == values[0]).all()]
    return Counter(_column_mark(values, dataset.y, bool(dataset.classes)) for values in varying)


def originals(datasets: Iterable[Dataset]) -> dict[str, str]:
    """For each dataset, the first one with the same rows. That may be itself.

    Rows are the same if most columns of the narrower table are, so another order of the columns,
    a dropped column or another --group does not make a new dataset.
    """
    found: dict[str, str] = {}
    seen: list[tuple[Dataset, Counter[bytes]]] = []
    for dataset in datasets:
        marks = _marks(dataset)
        found[dataset.name] = dataset.name
        for other, others in seen:
            shared, narrower = (marks & others).total(), min(marks.total(), others.total())
            if dataset.fingerprint == other.fingerprint or shared > narrower / 2:
                found[dataset.name] = found[other.name]
                break
        seen.append((dataset, marks))
    return found
