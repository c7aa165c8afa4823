"""A table's `reading`: its schema as plain data, which `new_rows` applies to another table."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array, Dataset
from study.data.schema.column_types import ColumnReader

SHARES = np.linspace(0, 1, 41)  # of the quantiles that a model keeps


def reading_of(dataset: Dataset) -> dict[str, Any]:
    """A dataset's schema. One that was stored without it gets what its columns show."""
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
    """A dataset's schema, with the units, decimal marks and missing words that the reader found."""
    reading = reading_of(dataset)
    for column in reading["columns"]:
        name = column["name"]
        if words := reader.missing_in.get(name):
            column["missing"] = words
        if unit := reader.units.get(name):
            column["unit"] = unit
        if name in reader.first_days:
            column |= {"kind": "date", "first_day": reader.first_days[name].isoformat()}
        elif mark := reader.decimals.get(name):
            column["decimal"] = mark
    return reading | {
        "ids": list(ids),
        "target_unit": reader.units.get(dataset.target, ""),
        "missing": reader.missing_everywhere,
        "header": reader.cells.has_header,
        "delimiter": reader.cells.delimiter,
    }


def reading_for_model(dataset: Dataset) -> dict[str, Any]:
    """The schema that a model saves, with its unused columns and its training rows' statistics."""
    width = dataset.X.shape[1]
    quantiles, medians = np.zeros((len(SHARES), width)), np.zeros(width)
    nonzero = np.zeros(width, int)
    for place in np.flatnonzero(~dataset.categorical):
        present = dataset.X[~np.isnan(dataset.X[:, place]), place]
        # Zero is zero in nearly every unit, and would hide a change in a sparse column.
        if len(values := present[present != 0]):
            quantiles[:, place] = np.quantile(values, SHARES, method="inverted_cdf")
            medians[place], nonzero[place] = np.median(present), len(values)
    used = {column.name for column in dataset.columns}
    gathering: dict[str, Any] = {"weight": dataset.sampling.column} if dataset.sampling else {}
    if known := dataset.follow_up:
        gathering["follow_up"] = {"column": known.column, "horizon": known.horizon}
    return (
        reading_of(dataset)
        | gathering
        | {
            "others": [role.name for role in dataset.roles if role.name not in used],
            "target": dataset.target,
            "seen": seen_rows(dataset),
            "training": {
                "rows": len(dataset.X),
                "gaps": np.isnan(dataset.X).sum(axis=0),
                "medians": medians,
                "nonzero": nonzero,
                "quantiles": quantiles,
            },
        }
    )


def row_digests(X: Array) -> Array:
    """Hash each row's attributes, in single precision, which survives saving a file again."""
    cells = np.ascontiguousarray(np.where(np.isnan(X), np.inf, X), "<f4") + np.float32(0)
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in cells)
    return np.frombuffer(digests, "<i8").astype(np.int64)


def seen_rows(dataset: Dataset) -> dict[str, Any]:
    """The training rows' digests, and how many of those rows have a twin in another unit."""
    rows = np.arange(len(dataset.y))
    rows = rows if dataset.is_test is None else rows[~dataset.is_test]
    digests = row_digests(dataset.X[rows])
    units = pd.Series(rows if dataset.groups is None else dataset.groups[rows])
    twins = units.groupby(digests).transform("nunique") > 1
    return {"digests": np.sort(digests), "twins": int(twins.sum())}
