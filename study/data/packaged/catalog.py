"""The tables that ship with the package, and their catalog."""

import csv
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

from study.core.checks import Check
from study.core.dataset import Dataset, Role, make_dataset
from study.core.errors import unknown
from study.core.positive_class import rarer_class
from study.data.schema.frame_types import with_user_types
from study.data.schema.saved_schema import reading_of

FOLDER = Path(__file__).parent
UCI_LICENCE = "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"


@dataclass(frozen=True)
class Entry:
    """One packaged table's row in catalog.csv."""

    name: str
    number: int | None
    task: str
    target: str
    rows: int
    features: int
    categorical: tuple[str, ...]
    openml_id: int | None
    openml_target: str
    openml_drop: tuple[str, ...]
    doi: str
    credit: str
    note: str


@cache
def catalog() -> dict[str, Entry]:
    """The packaged tables' entries, by name."""
    with (FOLDER / "catalog.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: _entry(row) for row in csv.DictReader(file)}


@cache
def citations() -> dict[str, dict[str, str]]:
    """The tables' sources by DOI: the authors, year, title and place of publication."""
    with (FOLDER / "citations.csv").open(encoding="utf-8", newline="") as file:
        return {row["doi"]: row for row in csv.DictReader(file)}


def is_from_uci(doi: str) -> bool:
    """Whether this is a packaged table of the UCI repository, and so under `UCI_LICENCE`."""
    return citations().get(doi, {}).get("published_in") == "UCI Machine Learning Repository"


def _entry(row: dict[str, str]) -> Entry:
    return Entry(
        name=row["name"],
        number=int(row["number"]) if row["number"] else None,
        task=row["task"],
        target=row["target"],
        rows=int(row["rows"]),
        features=int(row["features"]),
        categorical=tuple(filter(None, row["categorical_columns"].split(";"))),
        openml_id=int(row["openml_id"]) if row["openml_id"] else None,
        openml_target=row["openml_target"],
        openml_drop=tuple(filter(None, row["openml_drop"].split(";"))),
        doi=row["doi"],
        credit=row["credit"],
        note=row["note"],
    )


def read_table(name: str) -> pd.DataFrame:
    """A packaged table as it is stored, the target last."""
    if name not in catalog():
        raise unknown("dataset", name, catalog())
    entry = catalog()[name]
    text_columns = [*entry.categorical, *([] if entry.task == "regression" else [entry.target])]
    # Through text, since how exactly pandas parses a float depends on its version.
    table = pd.read_csv(
        FOLDER / "tables" / f"{name}.csv", dtype=object, keep_default_na=False, na_values=[""]
    )
    return table.astype({column: float for column in table if column not in text_columns})


def load_packaged(name: str) -> Dataset:
    """Load a packaged table as a Dataset."""
    return as_dataset(name, read_table(name))


def as_dataset(name: str, table: pd.DataFrame) -> Dataset:
    """Make a Dataset of a packaged table's frame, with the target and credit of its entry."""
    entry = catalog()[name]
    dataset = make_dataset(
        name,
        table.drop(columns=entry.target),
        table[entry.target],
        regression=entry.task == "regression",
        number=entry.number,
        credit=entry.credit,
        doi=entry.doi,
        checks=(Check("packaged-table", text=entry.note),) if entry.note else (),
    )
    roles = [Role(c.name, "number" if c.levels is None else "category") for c in dataset.columns]
    return replace(
        with_user_types(dataset, {}),
        # The paper takes the rarer class, and shipped scores rest on a fingerprint that holds it.
        positive=rarer_class(dataset.y) if dataset.task == "binary" else None,
        roles=(*roles, Role(entry.target, "target")),
        reading=reading_of(dataset),
    )
