"""Turns the tables and estimators that a caller passes into a study's datasets and learners."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.settings import listed
from study.data.formats.cells import as_frame, is_table
from study.data.formats.transposed import oriented_cells_from_frame
from study.data.packaged.catalog import catalog
from study.data.source import DataSource, default_name, is_file
from study.data.user_table import dataset_from_cells
from study.learners.learner import COMBINATION, Learner
from study.learners.search import candidates
from study.learners.user.estimators import learner_from_object
from study.models.trained_model import TrainedModel
from study.models.training import LEARNER_OF
from study.options.argument_types import Learners
from study.options.reading import TableOptions
from study.studies.definition import LearnerSpec
from study.studies.request import for_resampling
from study.studies.study_learners import adjusted

Data: TypeAlias = pd.DataFrame | str | Path


def named_tables(data: object) -> list[tuple[str | None, Data]]:
    """List the tables in `data` as (name, table). With None, it keeps its source's name."""
    if isinstance(data, Mapping):
        tables: list[tuple[str | None, Data]] = [(k, _as_pandas(v)) for k, v in data.items()]
    elif isinstance(data, list | tuple) and all(isinstance(item, str | Path) for item in data):
        places = list(dict.fromkeys(map(str, data)))
        stems = Counter(map(default_name, places))
        tables = [(p if is_file(p) and stems[default_name(p)] > 1 else None, p) for p in places]
    else:
        tables = [("data" if is_table(data) else None, _as_pandas(data))]
    if not tables or not all(isinstance(item, pd.DataFrame | str | Path) for _, item in tables):
        raise StudyError(
            "data is a DataFrame, an array, a path, a dataset's name, a list of paths and names, "
            "or a dict."
        )
    return tables


def _as_pandas(item: Any) -> Any:
    return as_frame(item) if is_table(item) else item


def is_packaged(item: Data) -> bool:
    """Whether this is the name of a dataset that ships with the package."""
    return isinstance(item, str) and item in catalog()


def sources_of(
    tables: list[tuple[str | None, Data]],
    test: Data | None,
    reading: TableOptions,
    resampling: str | None,
) -> tuple[list[dict[str, Any]], dict[str, Dataset]]:
    """Make the entries of a study's `datasets`, and read those tables that are DataFrames.

    The reading options are for the user's own tables, or for all if all are packaged.
    """
    own, test = [not is_packaged(item) for _, item in tables], _as_pandas(test)
    if test is not None and (sum(own) or len(own)) > 1:
        raise StudyError(
            f"{option('test')} needs exactly one training file. To give several, each with its "
            "test file, write a study file."
        )
    sources = []
    frames: dict[str, Dataset] = {}
    for (name, item), is_own in zip(tables, own, strict=True):
        # Unlike the shipped studies, a comparison looks for copies in the packaged tables too.
        keys = {"name": name, "independent_rows": bool(reading.independent_rows)}
        if not is_own and any(own):
            sources.append(keys | {"data": item})
            continue
        keys |= reading.model_dump(exclude_unset=True)
        if test is not None and isinstance(test, pd.DataFrame) != isinstance(item, pd.DataFrame):
            raise StudyError("data and test must both be DataFrames, or both be files.")
        if not isinstance(item, pd.DataFrame):
            sources.append(keys | {"data": str(item), "test": test and str(test)})
            continue
        source = DataSource.model_validate(keys | {"data": f"frame {len(frames) + 1}"})
        held_out = (
            None
            if test is None
            else oriented_cells_from_frame("the test table", test, source.transpose)
        )
        read_as = for_resampling(source, resampling if test is None else None)
        frames[source.data] = dataset_from_cells(
            source.key,
            oriented_cells_from_frame(source.key, item, source.transpose),
            read_as,
            held_out,
        )
        sources.append(source.model_dump())
    return sources, frames


def named_learners(learners: Learners) -> Mapping[str, Any]:
    """Give the learners by name. An estimator that has no name gets that of its class."""
    if isinstance(learners, Mapping):
        return learners
    named: dict[str, Any] = {}
    for place, learner in enumerate(listed(learners), start=1):
        name = learner if isinstance(learner, str) else type(learner).__name__
        named[f"{name} {place}" if name in named and name != learner else name] = learner
    return named


def learner_definitions(
    named: Mapping[str, Any], grids: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Learner]]:
    """Make the entries of a study's `learner` table, and a `Learner` of each estimator object."""
    specs, objects = {}, {}
    for key in dict.fromkeys([*named, *grids]):
        learner, axes = named.get(key, key), grids.get(key, {})
        if isinstance(axes, list) and axes and all(isinstance(part, Mapping) for part in axes):
            parts = [
                {name: listed(values) or [None] for name, values in part.items()} for part in axes
            ]
            axes = {COMBINATION: [params for part in parts for params in candidates(part)]}
        if not isinstance(axes, Mapping):
            raise StudyError(f"grids[{key!r}] is a dict from each parameter to its values.")
        grid = {axis: listed(values) for axis, values in axes.items()}
        for axis, values in grid.items():
            if not values:
                raise StudyError(f"grids[{key!r}] gives no values for {axis}.")
            grid[axis] = [v.item() if isinstance(v, np.generic) else v for v in values]
        if isinstance(learner, str):
            if learner == key and not grid:
                continue  # a bare name defines nothing
            kind = "estimator" if ":" in learner else "base"
            specs[key] = {"grid": grid} | ({} if learner == key else {kind: learner})
        else:
            objects[key] = adjusted(_learner_of(key, learner), LearnerSpec(grid=grid))
            specs[key] = {}
    return specs, objects


def _learner_of(name: str, model: Any) -> Learner:
    """Make a `Learner` of an estimator, or of a model from `fit`.

    Such a model is tuned and fitted anew, since its hyperparameters were chosen on its rows too.
    """
    if not isinstance(model, TrainedModel):
        return learner_from_object(name, model)
    if model not in LEARNER_OF:
        raise StudyError(
            f"The learner {name} is a saved model, which may have seen the test rows and cannot "
            f"be fitted again. Pass the learner that it was made of in {option('learners')}, or "
            "use study.predict to score it on new rows."
        )
    return replace(LEARNER_OF[model], name=name, label=name)
