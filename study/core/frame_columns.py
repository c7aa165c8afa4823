"""A DataFrame's columns as plain arrays, since a Series is too slow to make for each of 50,000."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LONG = 5000  # rows, from which copying a column takes longer than making a Series of it


def arrays_of(frame: pd.DataFrame) -> list[NDArray[Any]]:
    """A frame's columns. In a short one, those of floats or integers are taken together."""
    found: dict[int, NDArray[Any]] = {}
    for dtype in (float, int) if len(frame) < LONG else ():
        places = np.flatnonzero(frame.dtypes == np.dtype(dtype))
        own = frame if len(places) == frame.shape[1] else frame.iloc[:, places]
        found.update(zip(places.tolist(), np.ascontiguousarray(own.to_numpy().T), strict=True))
    return [
        found[place] if place in found else _as_array(frame.iloc[:, place])
        for place in range(frame.shape[1])
    ]


def _as_array(values: pd.Series) -> NDArray[Any]:
    """Categories and dates become objects, so that each keeps its own text."""
    return values.to_numpy(None if values.dtype.kind in "fiub" else object)


def frame_of(columns: Mapping[str, NDArray[Any]], index: pd.Index) -> pd.DataFrame:
    """A frame that may share these arrays. Texts stay objects, whatever pandas would infer."""
    given = {
        name: pd.Series(values, index, object) if values.dtype == object else values
        for name, values in columns.items()
    }
    return pd.DataFrame(given, index, copy=len(index) < LONG)  # copying joins them into blocks
