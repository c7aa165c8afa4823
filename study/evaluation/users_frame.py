"""Turns coded rows back into the user's DataFrame, for their estimator or their steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from study.core.dataset import Array, Texts
from study.evaluation.steps import BLANK, UsersStep

# Each column of the frame, as plain data. A column of text has "if_missing", which is what stands
# for its missing cells: "" or, with None, NaN. In a model its codes are looked up in "texts".
Layout = list[dict[str, Any]]


def _numbers(values: Array, dtype: str) -> pd.Series:
    column = pd.Series(values)
    if not dtype.lower().startswith(("int", "uint", "float")):
        return column
    try:
        typed = column.astype(dtype)
    except (TypeError, ValueError):  # scaled or blanked, so no longer whole
        return column
    is_kept = np.array_equal(typed.to_numpy(float, na_value=np.nan), values, equal_nan=True)
    return typed if is_kept else column


def _categories(codes: Array, column: Mapping[str, Any]) -> pd.Series:
    values, dtype = list(column["values"] or column["levels"]), column["dtype"]
    if "texts" in column:
        cells = np.array([column["texts"].get(code, np.nan) for code in codes.tolist()], object)
    else:
        places = np.where(codes < BLANK, codes, -1).astype(int)
        cells = np.array([*values, np.nan], object)[places]
    if column.get("if_missing") is not None:
        cells[pd.isna(cells)] = column["if_missing"]
    is_missing = pd.isna(cells)
    if "category" in dtype or not dtype:
        categories = list(column["categories"]) or values
        if "if_missing" in column:  # new levels come last, so those of training keep their codes
            categories = list(dict.fromkeys([*categories, *cells[~is_missing]]))
        return pd.Series(pd.Categorical(cells, categories, ordered="ordered" in dtype))
    if dtype == "object" or (is_missing.any() and dtype in ("bool", "int64")):
        return pd.Series(cells, dtype=object)
    return pd.Series(cells.tolist())


def as_frame(X: Array, layout: Layout) -> pd.DataFrame:
    """Turn coded rows back into a DataFrame with the user's column names, types and levels."""
    columns = {}
    for column in layout:
        if column["source"] is None:
            columns[column["name"]] = pd.Series(np.zeros(len(X)))
        elif column["levels"] is None:
            columns[column["name"]] = _numbers(X[:, column["source"]], column["dtype"])
        else:
            columns[column["name"]] = _categories(X[:, column["source"]], column)
    return pd.DataFrame(columns)


def with_texts(layout: Layout, texts: Texts) -> Layout:
    """The layout for rows with these texts. It has none of the texts that it had before."""
    return [
        column | {"levels": (), "values": (), "texts": texts.get(column["name"], {})}
        if "if_missing" in column
        else column
        for column in layout
    ]


@dataclass(eq=False)
class StepOnFrame(UsersStep):
    """The user's steps as one Pipeline, which gets a DataFrame, since the table has text."""

    layout: Layout
    most_cells: int  # of its output for the training rows

    def _input(self, X: Array) -> pd.DataFrame:
        return as_frame(X, self.layout)

    def _as_numbers(self, found: Any, rows: int) -> Array:
        is_training = not hasattr(self, "sources_")
        if is_training and issparse(found) and rows * found.shape[1] > self.most_cells:
            raise ValueError(
                f"The steps make {found.shape[1]:,} columns of {rows:,} rows, which is more than "
                f"the limit of {self.most_cells:,} cells. Set max_features, add a step such as "
                "TruncatedSVD, or pass a Pipeline as the learner, which keeps them sparse."
            )
        return super()._as_numbers(found, rows)
