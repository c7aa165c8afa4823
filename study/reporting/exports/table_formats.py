"""A table as the bytes of a file, in the format that the file's name says."""

import io
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from study.core.csv_text import frame_as_csv
from study.core.errors import StudyError
from study.core.option_names import option

SHEET_ROWS = 1_048_575  # below the header
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767  # where one outside Unicode's first plane, such as an emoji, counts twice


def _sheet_cell(value: Any) -> Any:
    """Convert a value for Excel. A sheet keeps 15 digits of a number, so a longer ID is text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    if value is None or value is pd.NA or value != value:
        return None
    return value if isinstance(value, float) else str(value)


def _too_large_for_a_sheet(problem: str) -> StudyError:
    return StudyError(f"{problem} Give {option('output')} a name that ends in .csv or .parquet.")


def _as_workbook(table: pd.DataFrame) -> bytes:
    """The table as an Excel file. One that is too large for a sheet is refused."""
    from xlsxwriter import Workbook

    for size, most, what in zip(
        table.shape, (SHEET_ROWS, SHEET_COLUMNS), ("rows", "columns"), strict=True
    ):
        if size > most:
            raise _too_large_for_a_sheet(f"A sheet holds {most:,} {what}, and there are {size:,}.")

    def write_text(sheet: Any, row: int, column: int, text: str, *_: Any) -> int:
        """Never as a formula or a link, and never cut short."""
        if (length := len(text.encode("utf-16-le", "surrogatepass")) // 2) > CELL_CHARACTERS:
            name = str(table.columns[column])[:40]
            place = f"row {row:,} of the column {name!r}" if row else f"the name {name!r}"
            raise _too_large_for_a_sheet(
                f"A sheet's cell holds {CELL_CHARACTERS:,} characters, and {place} has {length:,}."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # it would be taken for XML
            return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        return sheet.write_string(row, column, text)

    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, write_text)
        rows = chain([table.columns], table.itertuples(index=False, name=None))
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, list(map(_sheet_cell, row)))
    return content.getvalue()


def _as_parquet(table: pd.DataFrame) -> bytes:
    """The table as a Parquet file. A column there has one type, so a mixed one becomes text."""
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
    """The function that converts a table to the format of this path's suffix."""
    if path.suffix.lower() not in FORMATS:
        raise StudyError(
            f"{path} names no format that can be written. Give {option('output')} a name that "
            f"ends in one of {', '.join(FORMATS)}."
        )
    return FORMATS[path.suffix.lower()]
