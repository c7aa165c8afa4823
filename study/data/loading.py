"""From the name of a dataset to the Dataset, wherever it comes from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from study.data.cells import cells_from_frame
from study.data.openml_cache import Download, entry_path, fetch
from study.data.own_table import dataset_from_cells
from study.data.packaged import Entry, as_dataset, catalog, load_packaged, read_table
from study.data.readers import read_arff, read_file
from study.data.source import OPENML_PREFIXES, DataSource, is_file
from study.errors import StudyError, unknown
from study.model.dataset import Dataset

Origin = Literal["packaged", "openml"]


def load_all(
    sources: Sequence[DataSource], origin: Origin, cache: Path
) -> dict[DataSource, list[Dataset]]:
    """Each source's datasets: several for a suite, else one."""
    ids = {source: _openml_ids(source.data, origin, cache) for source in sources}
    pinned = {i for source in sources if source.data in catalog() for i in ids[source]}
    downloads = fetch(cache, "dataset", [i for some in ids.values() for i in some], pinned)

    def load(source: DataSource) -> list[Dataset]:
        if is_file(source.data):
            return [_from_file(source)]
        if source.data not in catalog():
            return [_from_openml(source, downloads[i]) for i in ids[source]]
        entry = catalog()[source.data]
        if ids[source]:
            return [_from_catalog(source, _pinned_table(entry, downloads[ids[source][0]], cache))]
        return [_from_catalog(source, read_table(entry.name))]

    return {source: load(source) for source in sources}


def _openml_ids(data: str, origin: Origin, cache: Path) -> list[int]:
    if data in catalog() and origin == "openml":
        if (number := catalog()[data].openml_id) is None:
            raise StudyError(f"{data} has no pinned OpenML id. Use --source packaged for it.")
        return [number]
    if not data.startswith(OPENML_PREFIXES):
        return []
    kind, _, digits = data.partition(":")
    if not re.fullmatch(r"[0-9]{1,9}", digits):
        raise StudyError(f"{data!r} needs a number after the colon, as in {kind}:61.")
    if kind == "openml":
        return [int(digits)]
    if members := fetch(cache, "suite", [int(digits)])[int(digits)][0]["datasets"]:
        return list(dict.fromkeys(members))
    raise StudyError(f"{data} holds no datasets.")


def _from_file(source: DataSource) -> Dataset:
    path = Path(source.data).expanduser()
    if not path.suffix and not path.exists():
        raise unknown("dataset", path.name, [*catalog(), "a file", "openml:ID", "openml-suite:ID"])
    if source.test and Path(source.test).expanduser().resolve() == path.resolve():
        raise StudyError(f"{path.name} cannot be its own test file. Save the test rows apart.")
    test = read_file(Path(source.test).expanduser(), source) if source.test else None
    return dataset_from_cells(source.name or path.stem, read_file(path, source), source, test)


def _from_catalog(source: DataSource, table: pd.DataFrame) -> Dataset:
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
        raise StudyError(f"{entry.name} is a packaged table, and --test goes with a file.")
    kinds = dict.fromkeys(table.select_dtypes(exclude="number").columns, "category")
    settled = {"target": source.target or entry.target, "independent_rows": not is_searched}
    if source.target is None and entry.task == "regression":
        settled["task"] = "regression"
    # The types are ours, and not a user's.
    cells = replace(cells_from_frame(entry.name, table.astype(kinds)), types={})
    dataset = dataset_from_cells(
        source.name or entry.name, cells, source.model_copy(update=settled)
    )
    if is_plain and not dataset.units_note:
        return plain
    if source.independent_rows is None and dataset.has_independent_rows:
        dataset = replace(dataset, units_note="")  # it would answer an option that nobody gave
    return replace(
        dataset,
        number=plain.number if is_plain else None,
        credit=plain.credit,
        doi=plain.doi,
        notes=plain.notes + dataset.notes,
    )


def _pinned_table(entry: Entry, download: Download, cache: Path) -> pd.DataFrame:
    """OpenML's table under the packaged one's column names, provided that it is the same data."""
    packaged = read_table(entry.name)
    frame = read_arff(f"OpenML dataset {entry.openml_id}", download[1]).frame
    try:
        features = frame.drop(columns=list(entry.openml_drop), errors="ignore")
        target = features.pop(entry.openml_target)
        table = features.assign(**{entry.openml_target: target}).set_axis(packaged.columns, axis=1)
        numeric = dict.fromkeys(packaged.select_dtypes("number").columns, float)
        table = table.mask(table == "").astype(numeric)
        if as_dataset(entry.name, table).fingerprint == load_packaged(entry.name).fingerprint:
            return table
    except (KeyError, ValueError):
        pass
    entry_path(cache, "dataset", download[0]["id"]).unlink()
    raise StudyError(
        f"OpenML dataset {entry.openml_id} is not the pinned {entry.name}: its content differs. "
        "Use --source packaged, or check STUDY_OPENML_SERVER."
    )


def _from_openml(source: DataSource, download: Download) -> Dataset:
    about, text = download
    origin = f"OpenML dataset {about['id']}"
    cells = read_arff(origin, text)
    target = source.target or about["target"]
    if not target or ("," in target and target not in cells.frame):
        raise StudyError(f"{origin} has no single default target. Name one with --target.")
    listed = [name.strip("\"' ") for names in about["ignored"] for name in names.split(",")]
    wanted = (target, source.group, source.time, *source.keep, *",".join(source.keep).split(","))
    ignored = [name for name in listed if name in cells.frame and name not in wanted]
    notes = tuple(f"Left out {name!r}, as OpenML's description asks." for name in ignored)
    settled = source.model_copy(update={"target": target, "drop": (*source.drop, *ignored)})
    test = read_file(Path(source.test), source) if source.test else None
    is_named = source.name and source.data.startswith("openml:")
    name = str(source.name) if is_named else f"{about['name']}-{about['id']}"
    dataset = dataset_from_cells(name, replace(cells, notes=notes), settled, test)
    creators = [about["creator"]] if isinstance(about["creator"], str) else about["creator"] or []
    return replace(dataset, credit="; ".join([*creators, origin]))
