"""Reads Weka's ARFF format, by Weka's rules for tokens.

No library follows them: liac-arff hangs on a comment after a list of levels, and SciPy's reader
refuses comments after data, sparse rows and strings.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from study.core.errors import StudyError
from study.data.formats.cells import Cells
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.java_dates import DatePattern
from study.data.limits import require_shape

# Commas and all characters up to the space separate, so a no-break space is part of a word.
# The last choice catches a quote that is not closed.
_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|[^\0- ,{}%'"]+|['"]""")
_SPECIAL = re.compile(r"""[%'"{}\0-\x08\x0e-\x1b]""")
_ISO_PATTERN = re.compile(r"yyyy-MM-dd(('T'| )HH:mm(:ss)?)?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMBER_TYPES, TEXT_TYPES = ("numeric", "real", "integer"), ("string", "date")


@dataclass(frozen=True)
class _Attribute:
    """One @attribute declaration."""

    name: str
    is_numeric: bool
    levels: tuple[str, ...] | None = None
    dates: DatePattern | None = None  # None too for dates that are in ISO form already

    @property
    def zero(self) -> str:
        """What a sparse row leaves out."""
        if self.levels:
            return repr(self.levels[0])
        return "0" if self.is_numeric else "?"


class _ArffError(Exception):
    """A fault in the file, with its line."""

    def __init__(self, line: int, what: str) -> None:
        super().__init__(f"line {line}: {what}")


def require_arff_within_limits(origin: str, lines: Iterable[str]) -> None:
    """Count rows and attributes without parsing, and raise if there are too many."""
    rows = columns = 0
    for line in lines:
        start = line.lstrip()[:10].lower()
        columns += start == "@attribute"
        rows += start[:1] not in ("", "@", "%")
        require_shape(rows, columns, origin)


def read_arff(origin: str, text: str) -> Cells:
    """Parse the text of an ARFF file. `origin` names it in messages."""
    lines = _tokenized(text)
    try:
        attributes = _header(lines)
        places, rows = [], []
        for line, tokens in lines:
            places.append(line)
            rows.append(_row(line, tokens, attributes))
            require_shape(len(rows), len(attributes), origin)
        if not rows:
            raise StudyError(f"{origin} holds no table: it has no rows.")
        columns = zip(attributes, zip(*rows, strict=True), strict=True)
        frame = pd.DataFrame({i: _column(*column, places) for i, column in enumerate(columns)})
    except _ArffError as mistake:
        raise StudyError(f"Cannot read {origin} as ARFF, {mistake}.") from None
    cells = cells_from_frame(origin, frame.set_axis([a.name for a in attributes], axis=1))
    return cells.on_lines(pd.Index(places))


def _tokenized(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and tokens. Quotes stay, since '?' is a value and ? a missing cell."""
    for line, content in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), start=1):
        if not content.isascii() or _SPECIAL.search(content):
            tokens = [token for token in _TOKEN.findall(content) if token[0] != "%"]
            if "'" in tokens or '"' in tokens:
                raise _ArffError(line, "a quote is opened and not closed")
        else:
            tokens = content.replace(",", " ").split()
        if tokens:
            yield line, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _header(lines: Iterator[tuple[int, list[str]]]) -> list[_Attribute]:
    """Read the declarations up to @data."""
    attributes: list[_Attribute] = []
    line = 1
    for line, (keyword, *rest) in lines:
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() == "@attribute" and len(rest) >= 2:
            attributes.append(_attribute(line, rest))
        elif keyword.lower() != "@relation":
            raise _ArffError(line, f"expected @attribute with a name and a type, not {keyword!r}")
    raise _ArffError(line, "the file ends before @data")


def _attribute(line: int, tokens: list[str]) -> _Attribute:
    name, kind = _unquoted(tokens[0]), tokens[1].lower()
    pattern = _unquoted(tokens[2]) if kind == "date" and len(tokens) > 2 else ""
    if pattern and not _ISO_PATTERN.fullmatch(pattern):
        try:
            return _Attribute(name, is_numeric=False, dates=DatePattern(pattern))
        except ValueError as letters:
            raise _ArffError(
                line,
                f"'{letters}' in the date format of {name!r} is not supported. Declare the "
                "attribute as a string",
            ) from None
    if kind in (*NUMBER_TYPES, *TEXT_TYPES):
        return _Attribute(name, is_numeric=kind in NUMBER_TYPES)
    if kind != "{":
        raise _ArffError(line, f"{name!r} has the type {tokens[1]!r}, which is not supported")
    if "}" not in tokens:
        raise _ArffError(line, f"the levels of {name!r} are not closed with }}")
    levels = dict.fromkeys(map(_unquoted, tokens[2 : tokens.index("}")]))
    return _Attribute(name, is_numeric=False, levels=tuple(levels))


def _row(line: int, tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    """One token for each attribute, from a dense or a sparse row."""
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if tokens[-2] not in ("1", "1.0"):
            raise _ArffError(line, "this row has a weight, and weights are not supported")
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise _ArffError(line, f"{len(tokens)} values for {len(attributes)} attributes")
        return tokens
    if tokens[-1] != "}" or len(tokens) % 2:
        raise _ArffError(line, "a sparse row holds pairs of an index and a value, in braces")
    row = [attribute.zero for attribute in attributes]
    for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not index.isdecimal() or int(index) >= len(row):
            raise _ArffError(line, f"{index!r} is no attribute's index")
        row[int(index)] = value
    return row


def _column(attribute: _Attribute, tokens: tuple[str, ...], lines: list[int]) -> Any:
    """Convert one attribute's tokens to its declared type."""
    values: dict[str, Any] = {"?": None}
    levels = None if attribute.levels is None else set(attribute.levels)
    read: Callable[[str], Any] = str
    kind = "a declared level"
    if attribute.is_numeric:
        read, kind = float, "a number"
    elif attribute.dates:
        read, kind = attribute.dates.as_iso, "a date in the declared format"
    for token in dict.fromkeys(tokens):
        if token == "?":
            continue
        text = _unquoted(token)
        try:
            values[token] = read(text)
            fits = levels is None or text in levels
        except (ValueError, OverflowError):
            fits = False
        if not fits:
            raise _ArffError(
                lines[tokens.index(token)], f"{text!r} in {attribute.name!r} is not {kind}"
            )
    cells = [values[token] for token in tokens]
    if attribute.levels is not None:
        return pd.Categorical(cells, attribute.levels)
    return np.array(cells, dtype=float if attribute.is_numeric else object)
