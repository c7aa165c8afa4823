"""Reads the header of Orange's files: below the names, a row of types and one of roles."""

import re
from dataclasses import dataclass

from study.data.formats.numbers import MISSING_WORDS
from study.data.formats.rows import Rows

DISCRETE = ("d", "discrete")
TYPES = (*DISCRETE, "c", "continuous", "s", "string", "text", "t", "time", "")
TARGET, UNUSED = {"c", "class"}, {"m", "meta", "i", "ignore", "w", "weight"}


@dataclass(frozen=True)
class OrangeHeader:
    """The types and roles that the header declares. Columns are given by position, from 0."""

    rows: int  # that it takes up below the names
    categorical: list[int]
    targets: list[int]
    unused: list[int]


def orange_header(rows: Rows) -> OrangeHeader | None:
    """Parse Orange's header, or give None if there is none.

    `rows` are the first ones below the names. An empty row of roles is not among them.
    """
    if len(rows) < 3:
        return None
    types, roles = rows[0], [set(cell.split()) for cell in rows[1]]
    has_roles = all(word in TARGET | UNUSED or "=" in word for cell in roles for word in cell)
    if not has_roles and (2 * sum(map(bool, types)) <= len(types) or set(types).isdisjoint(TYPES)):
        return None
    for place, cell in enumerate(types):
        if cell not in TYPES and " " not in cell:
            return None
        values = set(rows.only(slice(2, None)).column(place)) - MISSING_WORDS
        if cell in values or not (cell in TYPES or values <= _levels(cell)):
            return None
    roles = roles if has_roles else []
    return OrangeHeader(
        1 + has_roles,
        [place for place, cell in enumerate(types) if cell in DISCRETE or cell not in TYPES],
        [place for place, words in enumerate(roles) if words & TARGET],
        [place for place, words in enumerate(roles) if words & UNUSED],
    )


def _levels(cell: str) -> set[str]:
    """The levels that a type lists. A space within one has a backslash before it."""
    return {level.replace("\\ ", " ") for level in re.split(r"(?<!\\) +", cell)}
