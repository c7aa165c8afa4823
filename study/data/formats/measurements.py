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

# The first spelling of each entry stands for the others. A plural's "s" is understood.
_SPELLINGS = (
    "kg kilo kilogram 公斤 千克, g gram 克, mg milligram, μg ug mcg microgram, ng, pg, lb pound, "
    "oz ounce, t ton tonne, st stone, km kilometer kilometre, m meter metre 米, "
    "cm centimeter centimetre 厘米, mm millimeter millimetre, μm um micron, nm, in inch inches, "
    "ft foot feet, yd yard, mi mile, ha hectare, acre, sqft, sqm, l liter litre, dl, cl, ml, "
    "μl ul, fl, cc, gal gallon, s sec second 秒, ms msec, μs, ns, min minute 分钟, h hr hour 小时, "
    "d day 天, wk week 周, mo month, yr y year yo 岁, "
    "°c ℃ degc, °f ℉ degf, ° deg degree, k kelvin, "
    "mmhg, cmh2o, pa, hpa, kpa, mpa, bar, mbar, psi, atm, mol, mmol, μmol umol, nmol, pmol, meq, "
    "mosm, u, iu, mu, miu, μiu uiu, ppm, ppb, ‰, bpm, rpm, hz, khz, mhz, ghz, db, mph, kph kmh, "
    "knot, mpg, kmpl, hp, bhp, w watt, kw, mw, wh, kwh, mwh, v volt, mv, kv, ma, mah, j, kj, mj, "
    "cal, kcal, n, kn, ohm ω, lux, byte, kb, mb, gb, tb, kbps, mbps, px pixel, bp, gy, cell, "
    "copies, beat, $ usd dollar, € eur euro, £ gbp, ¥ 元, chf, inr, kr"
)
_USUAL_SPELLING = {
    spelling: entry.split()[0] for entry in _SPELLINGS.split(",") for spelling in entry.split()
}
_MEGA = re.compile(r"M(W|Wh|V|J|Pa)")  # in lower case these are a billion times smaller
_POWER = re.compile(r"\^?[23]$")
_COUNT_PER = re.compile(r"([x×*]?10[\^*e]?\d+)?|[\d.]+m2")  # as in 10^9/L, /min and /1.73m2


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


def value_beyond_limit(limit: float, sign: str) -> float:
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


def _standard_spelling(part: str) -> str | None:
    """A unit's standard spelling, or None for a word that is no known unit."""
    if _MEGA.fullmatch(part):
        return part
    word = part.casefold().removesuffix(".")
    power = found[0][-1] if (found := _POWER.search(word)) else ""
    word = _POWER.sub("", word)
    usual = _USUAL_SPELLING.get(word) or _USUAL_SPELLING.get(word.removesuffix("s"))
    return usual and usual + power


def _parts(unit: str) -> list[str]:
    return unit.translate(str.maketrans("²³⁹º", "239°", " \u00a0")).split("/")


def unit_key(unit: str) -> str:
    """A key that all spellings of a unit share, such as kg, KG and kilograms."""
    return "/".join(
        _standard_spelling(part) or part.casefold().removesuffix("s") for part in _parts(unit)
    )


def is_known_unit(unit: str) -> bool:
    """Whether this is a listed unit, or a ratio of them such as mg/dL."""
    parts = _parts(unit)
    return any(map(_standard_spelling, parts)) and all(
        _standard_spelling(p) or _COUNT_PER.fullmatch(p) for p in parts
    )
