"""`Cells`, a table before its columns have types, and how rows or a DataFrame become one."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError
from study.data.formats.grid import Row, crop_table
from study.data.formats.numbers import MISSING_WORDS, are_plain_numbers, looks_numeric
from study.data.formats.orange import OrangeHeader, orange_header
from study.data.limits import require_shape

MOST_EXTRA_HEADERS = 3
JUDGED_ROWS = 1000
_MARKED_NUMBER = re.compile(r"\W*\d*[.,]\d[\W\d]*")  # such as 0.91* or 85.2 (1.3)

ErrorCell = tuple[int, str]  # an error's line and text

# Each language has its own words, but they share a shape: #VALUE!, #¿NOMBRE?, #N/D.
_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_][\w/. ]*[!?]|#[^\W\d_]/[^\W\d_]|#NV|#GETTING_DATA|Err:\d{3}", re.IGNORECASE
)


@dataclass(frozen=True)
class OriginalType:
    """The dtype and values that a DataFrame's column had, before it became floats or text."""

    dtype: str
    values: dict[str, Any] | None = None  # by their text; None for a column of numbers
    categories: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Cells:
    """A table's cells as they were saved, with what its format declares.

    Each column is floats, or stripped text with "" for an empty cell. The index is the line.
    """

    origin: str
    frame: pd.DataFrame
    categorical: frozenset[str] = frozenset()  # declared so by the format
    unnamed: frozenset[str] = frozenset()  # a first column with no header, as a saved index has
    index: frozenset[str] = frozenset()  # they were a DataFrame's named index
    places: tuple[int, ...] = ()  # each column's number in the file, if empty ones were skipped
    delimiter: str = ""
    checks: tuple[Check, ...] = ()
    has_header: bool = True
    header_line: int = 0
    types: dict[str, OriginalType] = field(default_factory=dict)  # empty for text and sheets
    test_lines: frozenset[str] = frozenset()  # the rows that came from a test file
    target: str | None = None  # declared so by the format
    unused: tuple[str, ...] = ()  # declared by the format to be no attributes
    titles: tuple[str, ...] = ()  # the lines above the table
    extra_headers: tuple[tuple[str, ...], ...] = ()  # the rows of words that were skipped
    is_transposed: bool = False


class Tidied(str):
    """A cell that was stripped or read as an error. A column of text takes it as `written`."""

    written: str


def _tidied(text: str, written: Any) -> str:
    if not isinstance(written, str) or written == text:
        return text
    cell = Tidied(text)
    cell.written = written
    return cell


def as_written(cell: Any) -> str:
    """A cell's text, exactly as the user's table has it."""
    return cell.written if isinstance(cell, Tidied) else as_text(cell)


def as_text(value: Any) -> str:
    """Any cell as stripped text, with "" for a missing one."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, np.ndarray | list | tuple | dict):
        return str(value)
    if pd.isna(value):
        return ""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).removesuffix(".0")


def as_level(text: str) -> str:
    """The category that a text stands for: 1.0 and 1 are one, however the file was saved."""
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", text) if text.endswith("0") else text


def cells_from_frame(origin: str, frame: pd.DataFrame) -> Cells:
    """Make `Cells` of a DataFrame, and remember its columns' types."""
    require_shape(len(frame), frame.shape[1], origin)
    index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(index) if index else frame
    names = _distinct([as_text(name) for name in frame.columns])
    columns: dict[str, Any] = {}
    categorical, types = set(), {}
    errors: dict[str, list[ErrorCell]] = {}
    for name, (_, values) in zip(names, frame.items(), strict=True):
        if isinstance(values.dtype, pd.CategoricalDtype):
            categorical.add(name)
        if values.dtype.kind == "m":
            columns[name] = values.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
            types[name] = OriginalType(str(values.dtype))
        # Long integers stay text: as floats, two IDs could become one.
        elif values.dtype.kind == "f" or (
            values.dtype.kind in "iu" and not _has_long_integers(values)
        ):
            columns[name] = values.to_numpy(dtype=float, na_value=np.nan)
            types[name] = OriginalType(str(values.dtype))
        else:
            # Through objects, since whole-number categories with gaps would turn into floats.
            given = values.astype(object).tolist()
            texts = list(map(as_text, given))
            for row in () if name in categorical else errors_among(texts):
                errors.setdefault(name, []).append((row + 1, texts[row]))
                texts[row] = ""
            columns[name] = pd.Series(list(map(_tidied, texts, given)), dtype=object)
            types[name] = _typed(values.dtype, dict(zip(texts, given, strict=True)))
    table = pd.DataFrame(columns).set_axis(range(1, len(frame) + 1))
    from_index = frozenset(names[: len(index)])
    checks = tuple(error_checks(errors))
    return Cells(
        origin, table, frozenset(categorical), index=from_index, checks=checks, types=types
    )


def _typed(dtype: Any, by_text: dict[str, Any]) -> OriginalType:
    values = {text: _plain(value) for text, value in by_text.items() if text}
    if not isinstance(dtype, pd.CategoricalDtype):
        return OriginalType(str(dtype), values)
    categories = tuple(map(_plain, dtype.categories.tolist()))
    return OriginalType("ordered category" if dtype.ordered else "category", values, categories)


def _plain(value: Any) -> Any:
    """The value in a type that JSON can hold."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, str | int | float) else as_text(value)


def _has_long_integers(values: pd.Series) -> bool:
    return bool((values.array > 2**53).any())


def cells_from_rows(origin: str, rows: list[Row], header: bool | None) -> Cells:
    """Make `Cells` of a text file's or a sheet's rows, which may include titles and a header."""
    errors = [(line, i, cells[i]) for line, cells in rows for i in errors_among(cells)]
    if errors:
        failed = {text for _, _, text in errors}
        rows = [
            (line, [_tidied("", c) if c in failed else c for c in cells]) for line, cells in rows
        ]
    table = _table(origin, [(line, cells) for line, cells in rows if any(cells)], header)
    names = dict(zip(table.places, table.frame.columns, strict=True))
    by_column: dict[str, list[ErrorCell]] = {}
    for line, place, text in errors:
        if place + 1 in names:
            by_column.setdefault(names[place + 1], []).append((line, text))
    return replace(table, checks=(*table.checks, *error_checks(by_column)))


def _table(origin: str, rows: list[Row], header: bool | None) -> Cells:
    """Find the table and its header among the rows. With `header` None, guess if it has one."""
    if len(rows) < (1 if header is False else 2):
        raise StudyError(f"{origin} holds no table: it has fewer than two rows.")
    usual = np.median([sum(map(bool, cells)) for _, cells in rows[:JUDGED_ROWS]])
    start = next(i for i, (_, cells) in enumerate(rows) if not _is_title(cells, usual))
    below = [cells for _, cells in rows[start + 1 : start + JUDGED_ROWS]]
    if header is not False and (declared := orange_header(below)):
        del rows[start + 1 : start + 1 + declared.rows]
        return _as_declared(_table(origin, rows, header=True), declared)
    grid, checks = crop_table(origin, rows[start:])
    if start and header is not False and _names_last_column(rows[start - 1][1], grid):
        start -= 1
        grid, checks = crop_table(origin, rows[start:])
    if start:
        checks.insert(0, Check("lines-above-table", count=start))
    require_shape(len(grid) - 1, grid.shape[1], origin)
    places = tuple(place + 1 for place in grid.columns)
    is_first_again = pd.Series((grid.to_numpy() == grid.to_numpy()[0]).all(axis=1), grid.index)
    is_first_again.iloc[0] = False
    if header is None and _first_row_is_data(grid[~is_first_again]):
        header = False
        checks.append(Check("no-header"))
    if header is False:
        numbered = grid.set_axis(list(map(str, places)), axis=1)
        return Cells(origin, numbered, places=places, checks=tuple(checks), has_header=False)
    if is_first_again.any():
        checks.append(Check("repeated-header", line=is_first_again.idxmax()))
    given = grid.iloc[0].tolist()
    names = _distinct(given)
    unnamed = frozenset(() if given[0] else names[:1])
    frame = grid[~is_first_again].iloc[1:].set_axis(names, axis=1)
    if extra := _extra_header_rows(frame.to_numpy()):
        checks.append(Check("extra-headers", count=extra, line=frame.index[0]))
    return Cells(
        origin,
        frame.iloc[extra:],
        unnamed=unnamed,
        places=places,
        checks=tuple(checks),
        header_line=grid.index[0],
        titles=tuple(" ".join(filter(None, cells)) for _, cells in rows[:start]),
        extra_headers=tuple(map(tuple, frame.iloc[:extra].to_numpy())),
    )


def _as_declared(cells: Cells, declared: OrangeHeader) -> Cells:
    """Apply the types and roles of an Orange header."""
    names = dict(zip(cells.places, cells.frame.columns, strict=True))
    categorical, targets, unused = (
        [names[place + 1] for place in places if place + 1 in names]
        for places in (declared.categorical, declared.targets, declared.unused)
    )
    return replace(
        cells,
        categorical=frozenset(categorical),
        target=targets[0] if len(targets) == 1 else None,
        unused=tuple(unused),
        checks=(*cells.checks, Check("orange-header", count=declared.rows)),
    )


def _extra_header_rows(rows: np.ndarray) -> int:
    """Count the rows of questions or units below the names, as surveys and instruments have."""
    body = rows[MOST_EXTRA_HEADERS:][:JUDGED_ROWS]
    if len(body) < 2 * MOST_EXTRA_HEADERS:
        return 0
    return next(
        (i for i in range(MOST_EXTRA_HEADERS) if not _describes_columns(rows[i], body, i > 0)),
        MOST_EXTRA_HEADERS,
    )


def _describes_columns(row: np.ndarray, body: np.ndarray, follows_another: bool) -> bool:
    """Whether a row is a further header.

    No cell fits its column, and some clearly do not. One alone in the first may be a slip.
    """
    above_numbers = above_levels = 0
    for cell, column in zip(row, body.T, strict=True):
        if cell.lower() in MISSING_WORDS:
            continue
        values = {value for value in set(column) if value.lower() not in MISSING_WORDS}
        if cell in values or looks_numeric(cell) or _MARKED_NUMBER.fullmatch(cell):
            return False
        if values and all(map(looks_numeric, values)):
            above_numbers += 1
        elif 0 < len(values) <= len(column) / 2:
            above_levels += 1
    if follows_another:
        return above_numbers + above_levels >= 1
    return above_numbers >= 1 and above_numbers + above_levels >= 2


def _names_last_column(above: list[str], grid: pd.DataFrame) -> bool:
    """A mostly empty line is still the header if it reaches the last column and data follows."""
    last = grid.columns[-1]
    return len(above) > last and bool(above[last]) and _first_row_is_data(grid)


def _is_title(cells: list[str], usual: float) -> bool:
    filled = [cell for cell in cells if cell]
    is_comment = cells[0].startswith("#") and len(filled) < usual
    mostly_empty = len(filled) <= usual / 2 and not all(map(looks_numeric, filled))
    return is_comment or mostly_empty


def _first_row_is_data(grid: pd.DataFrame) -> bool:
    """Whether each cell of the first row would fit the column below it."""
    first = grid.iloc[0].tolist()
    counted = [cell for cell in first if cell]
    if any(counted == [str(i + base) for i in range(len(counted))] for base in (0, 1)):
        return False
    fits = []
    for cell, column in zip(first, grid.to_numpy()[1:].T, strict=True):
        values = {value for value in set(column) if value.lower() not in MISSING_WORDS}
        if cell.lower() in MISSING_WORDS or not values:
            continue
        if are_plain_numbers(values) or all(map(looks_numeric, values)):
            fits.append(looks_numeric(cell))
        elif len(values) <= len(column) / 2:
            fits.append(cell in values)
        if fits and not fits[-1]:
            return False
    return bool(fits)


def without_duplicate_suffix(name: str) -> str:
    """A column's name without the ending that this program or pandas gives to a duplicate."""
    return re.sub(r" \(column \d+\)$|\.\d{1,3}$", "", name)


def _distinct(names: list[str]) -> list[str]:
    """Make the column names unique, and name the empty ones."""
    distinct: list[str] = []
    seen: set[str] = set()
    for place, given in enumerate(names, start=1):
        name = re.sub(r"\s+", " ", given) or f"column {place}"
        distinct.append(f"{name} (column {place})" if name in seen else name)
        seen.add(distinct[-1])
    return distinct


def errors_among(texts: list[str]) -> list[int]:
    """The positions of a spreadsheet's error words, such as #DIV/0!, which stay in a text file."""
    joined = "".join(texts)
    if "#" not in joined and "Err:" not in joined:
        return []
    return [place for place, text in enumerate(texts) if _ERROR.fullmatch(text)]


def error_checks(by_column: dict[str, list[ErrorCell]]) -> list[Check]:
    """One check for each column that holds errors."""
    return [
        Check("error-cells", column=name, count=len(found), line=found[0][0], example=found[0][1])
        for name, found in by_column.items()
    ]


def without_errors_in(texts: Collection[str], checks: Iterable[Check]) -> list[Check]:
    """The checks, but for those on errors in these columns of text, where they stay as they are."""
    return [c for c in checks if c.code != "error-cells" or c.facts["column"] not in texts]


def is_table(data: Any) -> bool:
    """Whether this is a NumPy array or a data frame of any library that narwhals knows."""
    if isinstance(data, pd.DataFrame | np.ndarray):
        return True
    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def as_frame(data: Any) -> pd.DataFrame:
    """Convert a NumPy array, or any frame that narwhals takes, to a pandas DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, np.ndarray):
        if data.ndim != (1 if data.dtype.names else 2):
            raise StudyError(f"An array needs rows and columns, and this has shape {data.shape}.")
        return pd.DataFrame(data).infer_objects()
    if not is_table(data):
        raise StudyError(f"A table is a data frame or an array, not {type(data).__name__}.")
    frame = nw.from_native(data)
    return (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_pandas()
