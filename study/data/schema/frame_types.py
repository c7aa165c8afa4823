"""Records the types and values that the user's DataFrame has, or would have after `read_csv`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array, Column, Dataset
from study.data.formats.cells import OriginalType, as_level
from study.data.schema.attributes import TEXT

_TRUTH = {"true": True, "false": False}


def with_user_types(
    dataset: Dataset, types: dict[str, OriginalType], target_cells: Iterable[Any] = ()
) -> Dataset:
    """Give the columns and labels the user's own dtypes and values.

    `types` has the columns that came with one.
    """
    columns = tuple(
        _typed_column(column, cells, types.get(column.name))
        for column, cells in zip(dataset.columns, dataset.X.T, strict=True)
    )
    typed = types.get(dataset.target)
    labels = _values(dataset.classes, typed) if typed else _as_typed(dataset.classes, target_cells)
    return replace(dataset, columns=columns, labels=labels)


def with_text_columns(dataset: Dataset, as_written: Collection[str]) -> Dataset:
    """Mark the columns whose role is text. Those `as_written` have their values as levels."""
    texts = {role.name for role in dataset.roles if role.role == TEXT}
    columns = (
        Column(column.name, column.levels, "object", is_text=True)
        if column.name in as_written
        else replace(column, is_text=column.name in texts)
        for column in dataset.columns
    )
    return replace(dataset, columns=tuple(columns))


def _as_typed(classes: tuple[str, ...], cells: Iterable[Any]) -> tuple[Any, ...]:
    """The class labels as the user typed them.

    Numbers or truth values only if they print as they were typed, which 01 and TRUE do not.
    """
    counts = Counter(map(str, cells) if classes else ())
    commonest = {as_level(text): text for text, _ in reversed(counts.most_common())}
    texts = tuple(level if level in counts else commonest.get(level, level) for level in classes)
    values = _parsed(texts)
    return values if tuple(map(str, values)) == texts else texts


def _typed_column(column: Column, cells: Array, typed: OriginalType | None) -> Column:
    """The column with the dtype and level values that it has in the user's DataFrame."""
    has_gaps, dtype = bool(np.isnan(cells).any()), typed.dtype if typed else ""
    if has_gaps and dtype.startswith(("int", "uint", "bool")) and "[" not in dtype:
        dtype = {"bool": "object", "boolean": "boolean"}.get(dtype, "float64")  # after --missing
    if column.levels is None:
        if typed is None and (cells == np.floor(cells)).all() and np.abs(cells).max() < 2**53:
            dtype = "int64"
        # Text, dates and time spans that were read as numbers are numbers from here on.
        is_number = dtype.lower().startswith(("int", "uint", "float", "double"))
        return Column(column.name, dtype=dtype if is_number else "float64")
    values = _values(column.levels, typed)
    if typed is None:
        dtype = str(pd.Series([*values, np.nan] if has_gaps else values).dtype)
    return Column(column.name, column.levels, dtype, values, typed.categories if typed else ())


def _values(levels: tuple[str, ...], typed: OriginalType | None) -> tuple[Any, ...]:
    if typed is None or typed.values is None:
        values = _parsed(levels)
        is_float = typed is not None and typed.dtype.lower().startswith("float")
        are_numbers = not any(isinstance(value, str) for value in values)
        return tuple(map(float, values)) if is_float and are_numbers else values
    written = {as_level(text): value for text, value in typed.values.items()} | typed.values
    return tuple(written.get(level, level) for level in levels)


def _parsed(levels: tuple[str, ...]) -> tuple[Any, ...]:
    """The levels as booleans, integers or floats if all are such, and else as text."""
    values: tuple[Any, ...] = levels
    if all(level.lower() in _TRUTH for level in levels):
        values = tuple(_TRUTH[level.lower()] for level in levels)
    elif all(re.fullmatch(r"[+-]?[0-9]{1,18}", level) for level in levels):
        values = tuple(map(int, levels))
    elif all(re.fullmatch(r"[+-]?[0-9]*\.?[0-9]+([eE][+-]?[0-9]{1,2})?", v) for v in levels):
        values = tuple(map(float, levels))
    # Levels such as 07 and 7 must not become one value.
    return values if len(set(values)) == len(levels) else levels
