"""How a user names a dataset, and what they say about its columns."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from study.data.formats.cells import as_text
from study.data.packaged.catalog import catalog

OPENML_PREFIXES = ("openml:", "openml-suite:")


def is_file(data: str) -> bool:
    return data not in catalog() and not data.startswith(OPENML_PREFIXES)


def default_name(data: str) -> str:
    return Path(data).stem if is_file(data) else data


def _text(given: Any) -> Any:
    """A number or truth value as a table's cell would show it."""
    return as_text(given) if isinstance(given, int | float | np.generic) else given


def _texts(given: Any) -> list[Any]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [_text(item) for item in ([given] if is_one else given)]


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
    missing: tuple[str, ...] = ()  # more words that mean a missing cell: WORD, or COL=WORD
    skip_rows: int = Field(default=0, ge=0)  # lines at the top of the file
    header: bool | None = None  # by default, judged from the first row
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    @field_validator("drop", "keep", "categorical", "missing", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> list[Any]:
        """One value stands for a list of it, and {COL: WORD} for COL=WORD."""
        if isinstance(given, Mapping):
            return [f"{name}={word}" for name in given for word in _texts(given[name])]
        return _texts(given)

    @field_validator("target", "group", "time", "positive", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        return _text(given)

    @property
    def key(self) -> str:
        """Its name among a study's entries."""
        return self.name or default_name(self.data)
