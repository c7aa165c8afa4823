"""Tables that are handed over in Python, as pandas DataFrames."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from study.core.errors import StudyError


def is_table(data: Any) -> bool:
    """Whether this is a NumPy array or a data frame of any library that narwhals knows."""
    if isinstance(data, pd.DataFrame | np.ndarray):
        return True
    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def as_frame(data: Any) -> pd.DataFrame:
    """Convert a NumPy array, or any frame that narwhals takes, to a pandas DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, np.ndarray):
        if data.ndim != (1 if data.dtype.names else 2):
            raise StudyError(f"An array needs rows and columns, and this has shape {data.shape}.")
        return pd.DataFrame(data).infer_objects()
    if not is_table(data):
        raise StudyError(f"A table is a data frame or an array, not {type(data).__name__}.")
    frame = nw.from_native(data)
    return (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_pandas()
