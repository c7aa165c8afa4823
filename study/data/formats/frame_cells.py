"""Turns a DataFrame into `Cells`."""

from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from study.core.dataset import Array
from study.core.frame_columns import frame_of
from study.data.formats.cell_texts import CellTexts
from study.data.formats.cells import (
    Cells,
    ErrorCell,
    OriginalType,
    as_text,
    distinct_names,
    error_checks,
    errors_among,
    tidied,
)
from study.data.limits import require_shape


def cells_from_frame(origin: str, frame: pd.DataFrame) -> Cells:
    """Make `Cells` of a DataFrame, and remember its columns' types."""
    require_shape(len(frame), frame.shape[1], origin)
    index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(index) if index else frame
    names = distinct_names([as_text(name) for name in frame.columns])
    dtypes = frame.dtypes.tolist()
    spelled = {dtype: str(dtype) for dtype in set(dtypes)}
    columns: dict[str, Array] = dict.fromkeys(names, np.empty(0))
    types = {name: OriginalType(spelled[dtype]) for name, dtype in zip(names, dtypes, strict=True)}
    # NumPy's own numbers are taken together, since there may be many thousands of such columns.
    are_plain = np.array([isinstance(t, np.dtype) and t.kind in "fiu" for t in dtypes], bool)
    numbers = np.ascontiguousarray(frame.loc[:, are_plain].to_numpy(dtype=float).T)
    are_short = ~(numbers >= 2**53).any(axis=1)
    are_plain[are_plain] = are_short
    plain_names = (name for name, is_plain in zip(names, are_plain, strict=True) if is_plain)
    columns.update(zip(plain_names, compress(numbers, np.ravel(are_short)), strict=True))
    categorical = set()
    errors: dict[str, list[ErrorCell]] = {}
    all_texts: list[str] = []
    for place in np.flatnonzero(~are_plain).tolist():
        name, values = names[place], frame.iloc[:, place]
        if isinstance(values.dtype, pd.CategoricalDtype):
            categorical.add(name)
        if values.dtype.kind == "m":
            columns[name] = values.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
        # Long integers stay text: as floats, two IDs could become one.
        elif values.dtype.kind == "f" or (
            values.dtype.kind in "iu" and not _has_long_integers(values)
        ):
            columns[name] = values.to_numpy(dtype=float, na_value=np.nan)
        else:
            codes, given = _distinct_values(values)
            texts = list(map(as_text, given))
            if name not in categorical and (failed := errors_among(texts)):
                rows = np.flatnonzero(np.isin(codes, failed)).tolist()
                errors[name] = [(row + 1, texts[codes[row]]) for row in rows]
                for code in failed:
                    texts[code] = ""
            columns[name] = codes + len(all_texts)
            all_texts += map(tidied, texts, given)
            by_text = dict(zip(texts, given, strict=True))
            if len(by_text) < len(texts):  # of values with one text, the table's last counts
                by_text = {texts[code]: given[code] for code in codes.tolist()}
            types[name] = _typed(values.dtype, by_text)
    return Cells(
        origin,
        CellTexts.of(all_texts),
        frame_of(columns, pd.RangeIndex(1, len(frame) + 1)),
        frozenset(categorical),
        index=frozenset(names[: len(index)]),
        checks=tuple(error_checks(errors)),
        types=types,
    )


def _distinct_values(values: pd.Series) -> tuple[Array, list[Any]]:
    """Each cell's number in a list of values, which has a text or a category only once."""
    if pd.api.types.infer_dtype(values) == "string":
        # pandas would end a text at its first null character.
        with suppress(UnicodeEncodeError, pa.ArrowException):
            cells = pa.table({"cells": values}).column(0).combine_chunks()
            encoded = cells.dictionary_encode(null_encoding="encode")
            return encoded.indices.to_numpy().astype(int), encoded.dictionary.to_pylist()
    codes = np.arange(len(values))
    if values.dtype.kind == "b" or isinstance(values.dtype, pd.CategoricalDtype):
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        values = values[~values.duplicated().to_numpy()]
    # Through objects, since whole-number categories with gaps would turn into floats.
    return codes, values.astype(object).tolist()


def _typed(dtype: Any, by_text: dict[str, Any]) -> OriginalType:
    values = {text: _plain(value) for text, value in by_text.items() if text}
    if not isinstance(dtype, pd.CategoricalDtype):
        return OriginalType(str(dtype), values)
    categories = tuple(map(_plain, dtype.categories.tolist()))
    return OriginalType("ordered category" if dtype.ordered else "category", values, categories)


def _plain(value: Any) -> Any:
    """The value in a type that JSON can hold."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, str | int | float) else as_text(value)


def _has_long_integers(values: pd.Series) -> bool:
    return bool((values.array > 2**53).any())
