"""Turns an OpenML download into a Dataset, by its default target, ignored columns and status."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from study.core.checks import Check
from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_text
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.table_files import read_arff, read_file
from study.data.limits import require_shape, require_within
from study.data.openml.cache import Download
from study.data.packaged.catalog import Entry, as_dataset, load_packaged, read_table
from study.data.source import DataSource
from study.data.user_table import dataset_from_cells

STATUS_CODES = {"deactivated": "openml-deactivated", "in_preparation": "openml-in-preparation"}


def _origin(about: dict[str, Any]) -> str:
    return f"OpenML dataset {about['id']}"


def status_checks(about: dict[str, Any]) -> tuple[Check, ...]:
    """The check on a dataset that OpenML does not list as active."""
    code = STATUS_CODES.get(about.get("status", ""))
    return (Check(code, number=about["id"]),) if code else ()


def require_usable(source: DataSource, about: dict[str, Any]) -> None:
    """Raise before the download if the description shows too large a table, or no target."""
    subject, size = f"{_origin(about)} ({about['name']})", about.get("size", {})
    require_shape(size.get("rows", 0), size.get("columns", 0), subject)
    if not source.target:
        require_within("classes", size.get("classes", 0), subject)
        if not about["target"]:
            raise _no_target(about)


def _no_target(about: dict[str, Any]) -> StudyError:
    return StudyError(
        f"{_origin(about)} has no single default target. Name one with {option('target')}."
    )


def _cells(download: Download) -> Cells:
    origin = _origin(download.about)
    if download.is_parquet:
        return cells_from_frame(origin, _parquet_frame(origin, download.content))
    try:
        text = download.content.decode("utf-8-sig")
    except UnicodeDecodeError:  # ARFF names no encoding, and in this one any bytes are text
        text = download.content.decode("latin-1")
    return read_arff(origin, text.replace("\r\n", "\n").replace("\r", "\n"))


def _parquet_frame(origin: str, content: bytes) -> pd.DataFrame:
    """Read a Parquet download, with the types that the same table has in ARFF."""
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(io.BytesIO(content))
        require_shape(file.metadata.num_rows, file.metadata.num_columns, origin)
        frame = file.read().to_pandas()
    except (ArrowException, OSError) as error:
        raise StudyError(f"Cannot read {origin} as Parquet: {error}") from error
    for name in frame.select_dtypes("float32"):
        frame[name] = frame[name].to_numpy().astype(str).astype(float)  # 5.1, not 5.0999999
    flags = [name for name in frame if pd.api.types.infer_dtype(frame[name]) == "boolean"]
    return frame.astype(dict.fromkeys(flags, "category"))


def pinned_table(entry: Entry, download: Download) -> pd.DataFrame:
    """OpenML's table under the packaged one's column names, provided that it is the same data."""
    packaged, frame = read_table(entry.name), _cells(download).frame
    try:
        features = frame.drop(columns=list(entry.openml_drop), errors="ignore")
        target = features.pop(entry.openml_target)
        table = features.assign(**{entry.openml_target: target}).set_axis(packaged.columns, axis=1)
        numeric = packaged.select_dtypes("number").columns
        for name in table.columns.difference(numeric):  # Parquet may hold the level "1" as 1
            table[name] = table[name].map(as_text).astype(object)
        table = table.mask(table == "").astype(dict.fromkeys(numeric, float))
        if as_dataset(entry.name, table).fingerprint == load_packaged(entry.name).fingerprint:
            return table
    except (KeyError, ValueError):
        pass
    raise StudyError(
        f"OpenML dataset {entry.openml_id} is not the pinned {entry.name}: its content differs. "
        f"Use {option('source', 'packaged')}, or check STUDY_OPENML_SERVER."
    )


def dataset_from_download(source: DataSource, download: Download) -> Dataset:
    """Read a download as a user's table, with OpenML's target and ignored columns as defaults."""
    about, cells = download.about, _cells(download)
    target = source.target or about["target"]
    if not target or ("," in target and target not in cells.names):
        raise _no_target(about)
    listed = [name.strip("\"' ") for names in about["ignored"] for name in names.split(",")]
    kept = (*source.keep, *source.coordinates)
    wanted = (target, *source.role_columns.values(), *kept, *",".join(kept).split(","))
    ignored = [name for name in listed if name in cells.names and name not in wanted]
    checks = tuple(Check("openml-ignored", column=name) for name in ignored)
    settled = source.model_copy(update={"target": target, "drop": (*source.drop, *ignored)})
    test = read_file(Path(source.test), source) if source.test else None
    is_named = source.name and source.data.startswith("openml:")
    name = str(source.name) if is_named else f"{about['name']}-{about['id']}"
    dataset = dataset_from_cells(name, replace(cells, checks=checks), settled, test)
    creators = [about["creator"]] if isinstance(about["creator"], str) else about["creator"] or []
    credit = "; ".join([*creators, _origin(about)])
    return replace(dataset, credit=credit, checks=status_checks(about) + dataset.checks)
