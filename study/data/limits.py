"""The limits on a dataset's size, and the checks that enforce them."""

from study.core.errors import StudyError

LIMITS = {
    "rows": 100_000,
    "columns": 50_000,
    "cells": 20_000_000,
    "cells after one-hot encoding": 50_000_000,
    "levels": 1_000,
    "classes": 100,
    "megabytes": 500,
}
TITLE_ROOM = 100  # lines above and between the rows, before a file counts as too long


class TooLarge(StudyError):
    """A table is past one of the `LIMITS`."""


def require_within(what: str, count: float, subject: str, way_out: str = "") -> None:
    """Raise `TooLarge` if `count` is past the limit on `what`. `way_out` is advice to add."""
    if count > LIMITS[what]:
        raise TooLarge(
            f"{subject} has more than the limit of {LIMITS[what]:,} {what}. {way_out}".strip()
        )


def has_too_many_levels(count: int) -> bool:
    """Whether a column is past what we encode, so that only a user's pipeline can take it."""
    return count > LIMITS["levels"]


def require_shape(rows: int, columns: int, subject: str) -> None:
    """Raise `TooLarge` if a table has too many rows, columns or cells."""
    require_within("rows", rows, subject, "Use a random sample of it.")
    require_within("columns", columns, subject)
    require_within("cells", rows * columns, subject)


def require_lines(lines: int, columns: int, subject: str) -> None:
    """Like `require_shape`, but for a raw file, some of whose lines may be titles and a header."""
    room = min(TITLE_ROOM, max(LIMITS["cells"] // 100 // max(columns, 1), 10))
    require_shape(lines - room, columns, subject)
