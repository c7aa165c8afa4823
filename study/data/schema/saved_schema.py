"""A table's `reading`: its schema as plain data, which `new_rows` applies to another table."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import blake2b
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array, Dataset
from study.data.limits import has_too_many_levels
from study.data.schema.column_types import ColumnReader
from study.data.schema.texts import LEAST_TEXT_CODE

SHARES = np.linspace(0, 1, 41)  # of the quantiles that a model keeps
MOST_FURTHER_COLUMNS = 60  # that a model does not use, but recognises its training rows by
MOST_SAMPLED_ROWS = 1000
HASHED_AT_ONCE = 10_000  # rows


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
        elif has_too_many_levels(len(column.levels)):
            columns.append({"name": column.name, "kind": "text"})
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
    for place in np.flatnonzero(np.logical_not(dataset.categorical)):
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


def with_columns(dataset: Dataset, places: Array) -> Dataset:
    """The dataset with only the columns at these places."""
    reading, attributes = reading_of(dataset), {column.name for column in dataset.columns}
    return replace(
        dataset,
        X=dataset.X[:, places],
        columns=tuple(dataset.columns[place] for place in places),
        roles=tuple(role for role in dataset.roles if role.name not in attributes),
        reading=reading | {"columns": [reading["columns"][place] for place in places]},
    )


def fuller_columns(dataset: Dataset, used: Array) -> Array:
    """The used columns, and those of the others in which two rows least often agree."""
    rows = np.random.default_rng(0).permutation(len(dataset.X))[:MOST_SAMPLED_ROWS]
    X = np.nan_to_num(dataset.X[rows], nan=np.inf)
    finest = np.argsort((X[1:] == X[:-1]).sum(axis=0), kind="stable")
    return np.union1d(used, finest[~np.isin(finest, used)][:MOST_FURTHER_COLUMNS])


def reading_for_small_model(own: Dataset, fuller: Dataset, whole: Dataset) -> dict[str, Any]:
    """The schema of a model that uses only the columns of `own`, among those of `whole`."""
    used = {column.name for column in own.columns}
    return reading_for_model(own) | {
        # As one text, since a model file takes a hundred bytes for each item of a list.
        "unused": json.dumps([c.name for c in whole.columns if c.name not in used]),
        "fuller": {"columns": fuller.reading["columns"], "seen": seen_rows(fuller)},
    }


def unused_columns(reading: Mapping[str, Any]) -> list[str]:
    """The names of the attributes that a model was offered in training, and does not use."""
    return json.loads(reading.get("unused", "[]"))


def other_columns(reading: Mapping[str, Any]) -> list[str]:
    """The names of all columns of the training table that the model does not predict from."""
    return [*reading.get("others", ()), *unused_columns(reading)]


def rows_with_value(reading: Mapping[str, Any], X: Array) -> Array:
    """A mask of the coded rows that get a prediction: those with a value in some column.

    If the few columns of a small model all had gaps in training, a row of gaps is an ordinary one.
    """
    is_ordinary = "unused" in reading and bool(reading["training"]["gaps"].all())
    return np.logical_or(~np.isnan(X).all(axis=1), is_ordinary)


def row_digests(X: Array) -> Array:
    """Hash each row's attributes, in single precision, which survives saving a file again."""
    if len(X) > HASHED_AT_ONCE:
        starts = range(0, len(X), HASHED_AT_ONCE)
        return np.concatenate([row_digests(X[start : start + HASHED_AT_ONCE]) for start in starts])
    cells = np.ascontiguousarray(np.where(X < LEAST_TEXT_CODE, X, np.inf), "<f4") + np.float32(0)
    content, size = cells.tobytes(), cells.shape[1] * cells.itemsize
    rows: Iterable[bytes] = (content[row * size : (row + 1) * size] for row in range(len(X)))
    if (X >= LEAST_TEXT_CODE).any():  # a text's code needs all its bits
        rows = map(add, rows, (row[row >= LEAST_TEXT_CODE].astype("<f8").tobytes() for row in X))
    digests = b"".join([blake2b(row, digest_size=8).digest() for row in rows])
    return np.frombuffer(digests, "<i8").astype(np.int64)


def seen_rows(dataset: Dataset) -> dict[str, Any]:
    """The training rows' digests, and how many of those rows have a twin in another unit."""
    rows = np.arange(len(dataset.y))
    rows = rows if dataset.is_test is None else rows[~dataset.is_test]
    digests = row_digests(dataset.X[rows])
    units = pd.Series(rows if dataset.groups is None else dataset.groups[rows])
    twins = units.groupby(digests).transform("nunique") > 1
    return {"digests": np.sort(digests), "twins": int(twins.sum())}
