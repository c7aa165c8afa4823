"""Parses numbers as people write them: decimal commas, thousands, currency or percent signs."""

import re
from collections.abc import Collection

import numpy as np

from study.core.dataset import Array

CURRENCY_SIGNS = "$€£¥"
BLANKS = frozenset({"", "?"})
MISSING_WORDS = BLANKS | {"na", "n/a", "n.a.", "nan", "null", "none", "#n/a", "<na>", "-", "."}
INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)

# What surveys and instruments write where they have no value.
MISSING_CODES = frozenset({-9} | {sign * (10**n - 1) for n in range(2, 10) for sign in (1, -1)})

SIMPLE_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_PLAIN = re.compile(r"[0-9.eE+-]*")
_UNITS = CURRENCY_SIGNS + "% \u00a0"
_SPACES = " '\u2019\u00a0\u202f"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}{_SPACES}]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_GROUPING = {
    ".": str.maketrans("", "", "," + _SPACES),
    ",": str.maketrans(",", ".", "." + _SPACES),
}


def parse_number(text: str, decimal: str) -> float | None:
    """The text's value under this decimal mark, or None if it is no number."""
    bare = text.replace("\u2212", "-").replace("-$", "-").strip(_UNITS)
    if not _PATTERNS[decimal].fullmatch(bare):
        return float(text.replace("∞", "inf")) if INFINITY.fullmatch(text) else None
    digits = bare.translate(_GROUPING[decimal])
    if text.endswith("%"):
        # Moving the point in the text keeps 12.3% the very same float as 0.123.
        mantissa, _, exponent = digits.lower().partition("e")
        digits = f"{mantissa}e{int(exponent or 0) - 2}"
    return float(digits)


def looks_numeric(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def are_plain_numbers(texts: Collection[str]) -> bool:
    """Whether `float` reads them all just as `parse_number` does with a point, but far faster."""
    try:
        return bool(_PLAIN.fullmatch("".join(texts))) and len(list(map(float, texts))) > 0
    except ValueError:
        return False


def possible_decimals(texts: Collection[str], are_plain: bool) -> set[str]:
    """The decimal marks under which every one of these numbers can be read."""

    def fits(mark: str) -> bool:
        return all(parse_number(t, mark) is not None for t in texts if "." in t or "," in t)

    return {mark for mark in ".," if (are_plain and mark == ".") or fits(mark)}


def missing_code_among(values: Array) -> int | None:
    """Find a code for a missing value, such as -999, that lies apart from all other values."""
    for code in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if code not in MISSING_CODES:
            continue
        others = values[~np.isnan(values) & (values != code)]
        if not len(others) or others.min() == others.max():
            continue
        if np.abs(others - code).min() > np.ptp(others) or code < 0 <= others.min():
            return int(code)
    return None
