"""A table as the bytes of a file, in the format that the file's name says."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from study.core.csv_text import frame_as_csv
from study.core.errors import StudyError
from study.core.option_names import option

SHEET_ROWS = 1_048_575  # below the header


def _sheet_cell(value: Any) -> Any:
    """A sheet keeps 15 digits of a number, so a longer ID goes in as text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    if value is None or value is pd.NA or value != value:
        return None
    return value if isinstance(value, float) else str(value)


def _as_workbook(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

    if len(table) > SHEET_ROWS:
        raise StudyError(
            f"A sheet holds {SHEET_ROWS:,} rows, and there are {len(table):,}. "
            f"Give {option('output')} a name that ends in .csv or .parquet."
        )
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, Worksheet.write_string)  # never a formula or a link
        sheet.write_row(0, 0, list(table.columns))
        for place, row in enumerate(table.itertuples(index=False, name=None), start=1):
            sheet.write_row(place, 0, list(map(_sheet_cell, row)))
    return content.getvalue()


def _as_parquet(table: pd.DataFrame) -> bytes:
    """A column there has one type, so one of numbers and words becomes text."""
    kinds = {name: pd.api.types.infer_dtype(cells) for name, cells in table.items()}
    mixed = {name: "string" for name, kind in kinds.items() if kind in ("mixed", "mixed-integer")}
    return table.astype(mixed).to_parquet(index=False)


FORMATS: dict[str, Callable[[pd.DataFrame], str | bytes]] = {
    ".csv": frame_as_csv,
    ".tsv": lambda table: frame_as_csv(table, "\t"),
    ".xlsx": _as_workbook,
    ".parquet": _as_parquet,
}


def format_named_by(path: Path) -> Callable[[pd.DataFrame], str | bytes]:
    if path.suffix.lower() not in FORMATS:
        raise StudyError(
            f"{path} names no format that can be written. Give {option('output')} a name that "
            f"ends in one of {', '.join(FORMATS)}."
        )
    return FORMATS[path.suffix.lower()]
