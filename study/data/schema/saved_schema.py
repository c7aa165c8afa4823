"""How a table was read, as plain JSON data that `new_rows` applies to another table."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from study.core.dataset import Dataset
from study.data.schema.column_types import ColumnReader


def reading_of(dataset: Dataset) -> dict[str, Any]:
    """For any dataset. One that was stored without its reading gets what its columns show."""
    if dataset.reading:
        return dataset.reading
    lows, highs = np.fmin.reduce(dataset.X).tolist(), np.fmax.reduce(dataset.X).tolist()
    columns: list[dict[str, Any]] = []
    for column, low, high in zip(dataset.columns, lows, highs, strict=True):
        if column.levels is None:
            extent = None if np.isnan(low) else [low, high]
            columns.append({"name": column.name, "kind": "number", "range": extent})
        else:
            columns.append({"name": column.name, "kind": "category", "levels": list(column.levels)})
    return {"columns": columns, "ids": [], "missing": [], "header": True, "delimiter": ""}


def reading_from(dataset: Dataset, reader: ColumnReader, ids: Iterable[str]) -> dict[str, Any]:
    """With all that the reader decided about the dataset's file."""
    reading = reading_of(dataset)
    for column in reading["columns"]:
        name = column["name"]
        if words := reader.missing_in.get(name):
            column["missing"] = words
        if name in reader.first_days:
            column |= {"kind": "date", "first_day": reader.first_days[name].isoformat()}
        elif mark := reader.decimals.get(name):
            column["decimal"] = mark
    return reading | {
        "ids": list(ids),
        "missing": reader.missing_everywhere,
        "header": reader.cells.has_header,
        "delimiter": reader.cells.delimiter,
    }
