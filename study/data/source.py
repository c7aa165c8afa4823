"""How a user names a dataset, and what they say about its columns."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from study.data.packaged import catalog

OPENML_PREFIXES = ("openml:", "openml-suite:")


def is_file(data: str) -> bool:
    return data not in catalog() and not data.startswith(OPENML_PREFIXES)


def default_name(data: str) -> str:
    return Path(data).stem if is_file(data) else data


class DataSource(BaseModel):
    """One entry of a study's `datasets`. The options of `compare` have the same names."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    data: str  # a packaged name, a file's path, openml:ID or openml-suite:ID
    name: str | None = None
    target: str | None = None
    task: Literal["classification", "regression"] = "classification"
    test: str | None = None
    group: str | None = None
    time: str | None = None  # an empty name stands for the table's one column of dates
    independent_rows: bool | None = None  # by default, only a packaged table's are taken to be
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    positive: str | None = None
    complete_rows: bool = False
    missing: tuple[str, ...] = ()  # more words that mean a missing cell
    header: bool | None = None  # by default, judged from the first row
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    @property
    def key(self) -> str:
        """Its name among a study's entries."""
        return self.name or default_name(self.data)
