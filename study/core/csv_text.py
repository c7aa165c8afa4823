"""CSV that a spreadsheet opens safely, with users' names as text."""

import re
from typing import Any

import pandas as pd

# Signs alone have nothing to compute with, and a signed number is only a number.
_INERT = re.compile(r"[-+/ ]+|[=@]|[-+]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?")


def _not_a_formula(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return value if _INERT.fullmatch(value) else "'" + value
    return value


def frame_as_csv(frame: pd.DataFrame, delimiter: str = ",") -> str:
    """Write a DataFrame as CSV text that is safe from formula injection."""
    safe = frame.rename(columns=_not_a_formula)
    for place, (_, cells) in enumerate(frame.items()):
        if cells.dtype.kind not in "fiub":
            safe.isetitem(place, pd.Series(map(_not_a_formula, cells), cells.index, object))
    text = safe.to_csv(sep=delimiter, index=False, lineterminator="\n")
    return text if text.isascii() else "\ufeff" + text  # Excel needs the mark to read UTF-8
