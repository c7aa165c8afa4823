"""Parses numbers with a unit or a limit, such as "78.4 kg" or "<0.05". No unit is converted."""

import re
from dataclasses import dataclass
from decimal import Decimal
from math import inf, nextafter

from study.data.formats.numbers import looks_numeric

_NUMBER = r"[$€£¥]?[+\-−]?(?:\d(?:[\d.,'’]|\s(?=\d{3}\b))*|[.,]\d+)(?:[eE][+-]?\d+)?(?:\s?%)?"
_UNIT = r"(?:[^\W\d_]|[°℃℉‰/×*]|(?<=\s)10[\^*⁹³])[\w°/^*.\s]{0,24}"
_MEASUREMENT = re.compile(
    rf"(?P<sign>[<>＜＞]=?|[≤≥])?\s*(?P<number>(?>{_NUMBER}))(?P<plus>\+)?"
    rf"(?:(?P<space>\s*)(?P<unit>{_UNIT}))?"
)
_PLAIN_SIGNS = str.maketrans({"＜": "<", "＞": ">", "≤": "<=", "≥": ">="})


@dataclass(frozen=True)
class Measurement:
    """A cell's number, with its unit and its limit sign if it has them."""

    number: str  # as it was written
    unit: str = ""
    sign: str = ""  # of a limit: <, <=, > or >=
    has_space: bool = False  # between the number and its unit


def measurement_in(text: str) -> Measurement | None:
    """Parse a cell as a measurement, or give None.

    Any word after the number counts as a unit here. Only a whole column shows if it is one.
    """
    if looks_numeric(text):
        return Measurement(text)
    found = _MEASUREMENT.fullmatch(text)
    if not found or not looks_numeric(found["number"]):
        return None
    sign = (found["sign"] or (">=" if found["plus"] else "")).translate(_PLAIN_SIGNS)
    return Measurement(found["number"], found["unit"] or "", sign, bool(found["space"]))


def number_in(text: str) -> str:
    """The number in a measurement, as 78.4 in "78.4 kg". Any other text stays as it is."""
    return found.number if (found := measurement_in(text)) else text


def beyond(limit: float, sign: str) -> float:
    """The value that stands for a limit: 0.045 for <0.05, and 90.5 for >90.

    It lies half a step of the limit's last digit beyond it. That keeps the order, makes no outlier
    of <35 °C, and is the same in every file.
    """
    if sign not in ("<", ">"):
        return limit
    exact = Decimal(repr(limit)).normalize()
    if not isinstance(last_digit := exact.as_tuple().exponent, int):
        return limit
    half_step = Decimal(5).scaleb(min(last_digit, 0) - 1)
    # A limit of 17 digits has no float half a step from it.
    if sign == "<":
        return min(float(exact - half_step), nextafter(limit, -inf))
    return max(float(exact + half_step), nextafter(limit, inf))
