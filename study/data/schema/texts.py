"""Codes for texts that need no list of the training texts, so that a model can do without one."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np

from study.core.dataset import Array, Dataset
from study.data.formats.cells import as_level, as_text

# Every code is at least this, which no number in a table is: those fit single precision.
LEAST_TEXT_CODE = 2.0**130


def text_code(text: str) -> float:
    """A hash of the text, in the 52 bits of a float's fraction."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest()
    return LEAST_TEXT_CODE * (1 + (int.from_bytes(digest) >> 4) / 2**52)


def comparable_codes(cells: Iterable[Any]) -> Array:
    """The codes by which texts are recognised in another table, however that was saved."""
    return np.array([text_code(as_level(as_text(cell))) for cell in cells])


def without_texts(dataset: Dataset, names: Collection[str]) -> Dataset:
    """The dataset as a model may know it: these columns have comparable codes, and no levels."""
    if not names:
        return dataset
    X, columns, described = dataset.X.copy(), list(dataset.columns), [*dataset.reading["columns"]]
    for place, column in enumerate(dataset.columns):
        if column.name in names:
            codes = np.append(comparable_codes(column.levels or ()), np.nan)
            X[:, place] = codes[np.nan_to_num(X[:, place], nan=-1).astype(int)]
            columns[place] = replace(column, levels=(), values=())
            own = {key: value for key, value in described[place].items() if key != "levels"}
            described[place] = own | {"kind": "text", "type": column.level_type}
    reading = dataset.reading | {"columns": described}
    return replace(dataset, X=X, columns=tuple(columns), reading=reading)
