"""Units of measurement, and which spellings mean the same one. Nothing is ever converted."""

import re

CURRENCY_SIGNS = "$€£¥"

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


def _usual(part: str) -> str | None:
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
    return "/".join(_usual(part) or part.casefold().removesuffix("s") for part in _parts(unit))


def is_known_unit(unit: str) -> bool:
    """Whether this is a listed unit, or a ratio of them such as mg/dL."""
    parts = _parts(unit)
    return any(map(_usual, parts)) and all(_usual(p) or _COUNT_PER.fullmatch(p) for p in parts)
