"""Decides whether cells such as "78.4 kg" and "<0.05" are numbers, or levels such as "3a"."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from study.data.formats.measurements import Measurement, is_known_unit, measurement_in, unit_key
from study.data.formats.numbers import CURRENCY_SIGNS

FEW_LEVELS = 10  # up to this many values may be answers to choose from, or doses
MANY_VALUES = 20
FEWEST_FRACTIONS = 3
_FRACTION = re.compile(r"[.,]\d*[1-9]")
_ZERO = re.compile(r"0+([.,]0*)?")
_CURRENCY = re.compile(f"[{CURRENCY_SIGNS}]")
# After a number, these make an ordinal, a time of day or a code as often as a quantity.
_NO_UNITS = {"nd", "rd", "th", "am", "pm"}
_AMBIGUOUS_WITHOUT_SPACE = re.compile(r"[A-Za-z]|st|ST")


def measurements_among(counts: Mapping[str, int], has_none: bool) -> dict[str, Measurement]:
    """Those of a column's values that are numbers, if it is a column of measurements.

    `counts` lacks the missing cells. `has_none` says that some of those were the word "none".
    """
    parsed = {text: found for text in counts if (found := measurement_in(text))}
    units = _units_among(parsed.values())
    parsed = {text: m for text, m in parsed.items() if not m.unit or unit_key(m.unit) in units}
    exact = [found for found in parsed.values() if not found.sign]
    has_limits = len(exact) < len(parsed)
    if not exact or not (units or has_limits):
        return {}
    if len(exact) > FEW_LEVELS:
        # Any other words are slips, unless they are many, as among codes or in free text.
        return parsed if len(parsed) > 4 * (len(counts) - len(parsed)) else {}
    # A few values are levels if anything else stands among them: placebo, none, 3+ or 1 week.
    if len(parsed) < len(counts) or (units and has_none):
        return {}
    if has_limits and not _has_fractions(parsed.values(), len(exact)):
        return {}
    kinds = {unit_key(m.unit) for m in parsed.values() if not _ZERO.fullmatch(m.number)}
    repeats = sum(counts.values()) >= 2 * len(counts)
    return {} if len(kinds) > 1 and repeats else parsed


def _has_fractions(cells: Collection[Measurement], values: int) -> bool:
    return values >= FEWEST_FRACTIONS and any(_FRACTION.search(cell.number) for cell in cells)


def _units_among(cells: Collection[Measurement]) -> set[str]:
    """The keys of the words after the numbers that are units. A doubtful one needs evidence."""
    spellings = {(cell.unit, cell.has_space) for cell in cells if cell.unit}
    keys = {unit_key(unit) for unit, _ in spellings}
    known = [(unit, has_space) for unit, has_space in spellings if is_known_unit(unit)]
    clear = [u for u, has_space in known if has_space or not _AMBIGUOUS_WITHOUT_SPACE.fullmatch(u)]
    with_unit = [cell for cell in cells if cell.unit]
    has_fractions = _has_fractions(with_unit, len(with_unit))
    is_measured = has_fractions or len(with_unit) > MANY_VALUES
    if len(keys) == 1 and not known:
        is_word = all(
            " " not in unit and len(unit) > 1 and (has_space or has_fractions)
            for unit, has_space in spellings
        )
        return keys - _NO_UNITS if is_word and is_measured else set()
    # A letter alone, as in 12m, is a unit unless other letters make codes of them all.
    if clear or (len(known) == len(spellings) and is_measured and (has_fractions or len(keys) < 2)):
        return {unit_key(unit) for unit, _ in known}
    return set()


def unit_of(cell: Measurement) -> str:
    """A cell's unit or currency sign, or ""."""
    return cell.unit or (found[0] if (found := _CURRENCY.search(cell.number)) else "")


def commonest_unit(cells: Collection[Measurement]) -> str:
    """The unit that most of the cells have, or ""."""
    units = Counter(filter(None, map(unit_of, cells)))
    return units.most_common(1)[0][0] if units else ""


def in_another_unit(cells: Mapping[str, Measurement], unit: str) -> list[str]:
    """The cells that have a unit other than this one."""
    key = unit_key(unit)
    others = {given for given in set(map(unit_of, cells.values())) if unit_key(given) != key}
    return [text for text, cell in cells.items() if unit_of(cell) in others - {""}]


def without_unit(cells: Mapping[str, Measurement]) -> list[str]:
    """The cells that lack a unit where others have one. Zero and limits often do, and may."""
    if not any(cell.unit for cell in cells.values()):
        return []
    return [
        t for t, cell in cells.items() if not (unit_of(cell) or cell.sign or _ZERO.fullmatch(t))
    ]
