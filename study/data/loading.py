"""Loads the datasets that a study names: from the package, a user's file or OpenML."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.positive_class import rarer_class
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.table_files import read_file
from study.data.openml.connection import Connection
from study.data.openml.downloads import OpenML
from study.data.packaged.catalog import as_dataset, catalog, read_table
from study.data.source import DataSource, is_file
from study.data.user_table import dataset_from_cells

Origin = Literal["packaged", "openml"]


def load_all(
    sources: Sequence[DataSource],
    origin: Origin,
    cache: Path,
    say: Callable[[str], None] = lambda _: None,
) -> dict[DataSource, list[Dataset]]:
    """Each source's datasets: several for a suite, else one. `say` is told of downloads."""

    def load(source: DataSource, place: str) -> list[Dataset]:
        if is_file(source.data):
            return [_from_file(source)]
        if source.data not in catalog():
            return openml.datasets(source, place)
        if origin == "openml":
            return [_from_catalog(source, openml.pinned_table(catalog()[source.data], place))]
        return [_from_catalog(source, read_table(source.data))]

    with Connection(say) as connection:
        openml = OpenML(connection, cache, say)
        return {s: load(s, f" ({i} of {len(sources)})") for i, s in enumerate(sources, start=1)}


def _from_file(source: DataSource) -> Dataset:
    """Load a user's file, with its test file if it has one."""
    path = Path(source.data).expanduser()
    if not path.suffix and not path.exists():
        raise unknown("dataset", str(path), [*catalog(), "a file", "openml:ID", "openml-suite:ID"])
    if source.test and Path(source.test).expanduser().resolve() == path.resolve():
        raise StudyError(f"{path.name} cannot be its own test file. Save the test rows apart.")
    test = read_file(Path(source.test).expanduser(), source) if source.test else None
    return dataset_from_cells(source.name or path.stem, read_file(path, source), source, test)


def _from_catalog(source: DataSource, table: pd.DataFrame) -> Dataset:
    """Load a packaged table. With reading options, it is read as a user's table would be."""
    entry, plain = catalog()[source.data], as_dataset(source.data, table)
    plain = replace(plain, name=source.name or plain.name)
    is_plain = source == DataSource(
        data=source.data, name=source.name, independent_rows=source.independent_rows
    )
    # A study's own tables keep their plain random splits, unless the search is asked for.
    is_searched = source.independent_rows is False
    if is_plain and not is_searched:
        return plain
    if source.test:
        raise StudyError(
            f"{entry.name} is a packaged table. {option('test')} can only be used with a training "
            "file of your own."
        )
    kinds = dict.fromkeys(table.select_dtypes(exclude="number").columns, "category")
    settled = {"target": source.target or entry.target, "independent_rows": not is_searched}
    if source.target is None and entry.task == "regression":
        settled["task"] = "regression"
    # The types are ours, and not a user's.
    cells = replace(cells_from_frame(entry.name, table.astype(kinds)), types={})
    dataset = dataset_from_cells(
        source.name or entry.name, cells, source.model_copy(update=settled)
    )
    if dataset.task == "binary" and source.positive is None and dataset.target == entry.target:
        dataset = replace(dataset, positive=rarer_class(dataset.y))  # as in the plain table
    if is_plain and not dataset.grouping_checks:
        return plain
    if source.independent_rows is None and dataset.has_independent_rows:
        # Those about grouping would answer an option that nobody gave.
        dataset = replace(dataset, checks=tuple(dataset.reading_checks))
    return replace(
        dataset,
        number=plain.number if is_plain else None,
        credit=plain.credit,
        doi=plain.doi,
        checks=plain.checks + dataset.checks,
    )
