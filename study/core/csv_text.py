"""CSV that a spreadsheet opens safely, with users' names as text."""

from typing import Any

import pandas as pd


def _not_a_formula(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value


def frame_as_csv(frame: pd.DataFrame) -> str:
    cells = [[_not_a_formula(value) for value in row] for row in frame.astype(object).to_numpy()]
    safe = pd.DataFrame(cells, columns=frame.columns, dtype=object)
    text = safe.rename(columns=_not_a_formula).to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else "\ufeff" + text  # Excel needs the mark to read UTF-8
