"""CSV that a spreadsheet opens safely, with users' names as text."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Signs alone have nothing to compute with, and a signed number is only a number.
_INERT = re.compile(r"[-+/ ]+|[=@]|[-+]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?%?")
# Only a text that matches can be a formula or need quotes.
_MAY_CHANGE = r'^[^0-9A-Za-z]|[",;\t\r\n]'
CELLS_AT_ONCE = 200_000


def _not_a_formula(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return value if _INERT.fullmatch(value) else "'" + value
    return value


def frame_as_csv(frame: pd.DataFrame, delimiter: str = ",") -> str:
    """Write a DataFrame as pandas would, but faster, and safe from formula injection."""
    names = frame.iloc[:0].rename(columns=_not_a_formula)
    parts = [names.to_csv(sep=delimiter, index=False, lineterminator="\n")]
    size = max(CELLS_AT_ONCE // max(frame.shape[1], 1), 1000)
    for start in range(0, len(frame), size):
        parts.append(_lines(frame.iloc[start : start + size], delimiter))
    text = "".join(parts)
    return text if text.isascii() else "\ufeff" + text  # Excel needs the mark to read UTF-8


def _lines(rows: pd.DataFrame, delimiter: str) -> str:
    columns = [_cells(values, delimiter) for _, values in rows.items()]
    if not columns:
        return "\n" * len(rows)
    if len(columns) == 1:  # an empty line would be no row
        columns = [pc.if_else(pc.equal(columns[0], b""), b'""', columns[0])]
    lines = pc.binary_join_element_wise(*columns, delimiter.encode())
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), b"\n")[0].as_py()
    return text.decode(errors="surrogatepass") + "\n"


def _cells(values: pd.Series, delimiter: str) -> pa.BinaryArray:
    """A column's cells as they are written. Arrow writes the ordinary ones, and Python the rest."""
    dtype = values.dtype
    is_number = isinstance(dtype, np.dtype) and (dtype == np.float64 or dtype.kind in "iu")
    if is_number:
        given = values.to_numpy()
        cells = pa.array(given, from_pandas=True).cast(pa.string()).fill_null("").cast(pa.binary())
        if dtype.kind != "f":
            return cells
        # Arrow writes no ".0", and turns to exponents at other sizes.
        is_odd = (np.abs(given) < 1e-4) | (np.abs(given) >= 1e9) | (given == np.floor(given))
        odd = list(map(repr, given[is_odd].tolist()))
    else:
        given = _as_texts(values)
        try:
            cells = pa.array(given, pa.binary())
        except UnicodeEncodeError:
            cells = pa.array([text.encode(errors="surrogatepass") for text in given], pa.binary())
        is_odd = pc.match_substring_regex(cells, _MAY_CHANGE).to_numpy(zero_copy_only=False)
        odd = [
            _quoted(_not_a_formula(value) if isinstance(value, str) else text, delimiter)
            for value, text in zip(values[is_odd], given[is_odd], strict=True)
        ]
    if not odd:
        return cells
    encoded = pa.array([text.encode(errors="surrogatepass") for text in odd], pa.binary())
    return pc.replace_with_mask(cells, pa.array(is_odd), encoded)


def _as_texts(values: pd.Series) -> np.ndarray:
    if values.dtype in (np.float16, np.float32, pd.Float32Dtype()):  # they have fewer digits
        narrow = getattr(values.dtype, "numpy_dtype", values.dtype)
        texts = values.to_numpy(narrow, na_value=np.nan).astype(str).astype(object)
    elif pd.api.types.infer_dtype(values) == "string":
        texts = values.to_numpy(dtype=object, copy=True)
    else:
        texts = np.array(list(map(str, values.astype(object))), dtype=object)
    texts[values.isna().to_numpy()] = ""
    return texts


def _quoted(text: str, delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow([text])
    return line.getvalue()[:-1]
