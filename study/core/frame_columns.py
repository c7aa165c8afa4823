"""A DataFrame's columns as plain arrays, since a Series is too slow to make for each of 50,000."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def arrays_of(frame: pd.DataFrame) -> list[NDArray[Any]]:
    """A frame's columns. Those of floats are taken together."""
    is_float = (frame.dtypes == np.dtype(float)).to_numpy()
    floats = iter((frame if is_float.all() else frame.loc[:, is_float]).to_numpy().T)
    others = map(_as_array, (values for _, values in frame.loc[:, ~is_float].items()))
    return [next(floats if own else others) for own in is_float.tolist()]


def _as_array(values: pd.Series) -> NDArray[Any]:
    """Categories and dates become objects, so that each keeps its own text."""
    return values.to_numpy(None if values.dtype.kind in "fiub" else object)


def frame_of(columns: Mapping[str, NDArray[Any]], index: pd.Index) -> pd.DataFrame:
    """A frame of these arrays. Texts stay objects, whatever pandas would infer."""
    given = {
        name: pd.Series(values, index, object) if values.dtype == object else values
        for name, values in columns.items()
    }
    return pd.DataFrame(given, index)
