"""Finding datasets that are one table under several names, and so are one piece of evidence."""

import hashlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from study.core.dataset import Array, Dataset


def _column_digest(values: Array, y: Array, has_classes: bool) -> bytes:
    """Hash a column and its targets, whatever the order of the rows and the classes' names."""
    values = np.nan_to_num(values, nan=np.inf)
    if has_classes:
        parts = sorted(np.sort(values[y == label]).tobytes() for label in np.unique(y))
    else:
        order = np.lexsort((y, values))
        parts = [values[order].tobytes(), y[order].tobytes()]
    return hashlib.sha256(b"|".join(parts)).digest()


def _column_digests(dataset: Dataset) -> Counter[bytes]:
    varying = [values for values in dataset.X.T if not (values == values[0]).all()]
    return Counter(_column_digest(values, dataset.y, bool(dataset.classes)) for values in varying)


def originals(datasets: Iterable[Dataset]) -> dict[str, str]:
    """Map each dataset's name to that of the first one with the same rows, which may be itself.

    Rows are the same if most columns of the narrower table are, so another order of the columns,
    a dropped column or another --group does not make a new dataset.
    """
    found: dict[str, str] = {}
    seen: list[tuple[Dataset, Counter[bytes]]] = []
    for dataset in datasets:
        digests = _column_digests(dataset)
        found[dataset.name] = dataset.name
        for other, others in seen:
            shared, narrower = (digests & others).total(), min(digests.total(), others.total())
            if dataset.fingerprint == other.fingerprint or shared > narrower / 2:
                found[dataset.name] = found[other.name]
                break
        seen.append((dataset, digests))
    return found
