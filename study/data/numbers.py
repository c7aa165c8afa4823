"""Numbers as people write them: decimal commas, grouped thousands, a currency or percent sign."""

import re
from collections.abc import Iterable

BLANKS = frozenset({"", "?"})
MISSING_WORDS = BLANKS | {"na", "n/a", "n.a.", "nan", "null", "none", "#n/a", "<na>", "-", "."}
INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)

_UNITS = "$€£¥% \u00a0"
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
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def possible_decimals(texts: Iterable[str]) -> set[str]:
    """The decimal marks under which every one of these numbers can be read."""
    marks = {".", ","}
    for text in texts:
        if "." in text or "," in text:
            marks = {mark for mark in marks if parse_number(text, mark) is not None}
    return marks
