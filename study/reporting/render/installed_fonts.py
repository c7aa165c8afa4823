"""Finds installed fonts that have the characters of users' names, in whatever script."""

from contextlib import suppress
from functools import cache
from typing import Any

from study.reporting.render.font import FAMILY, forget_unreadable_fonts, own_font_file


@cache
def families_for(characters: frozenset[str]) -> tuple[str, ...]:
    """The font families for these characters: our own, and as few others as supply the rest."""
    lacking = characters - _among(own_font_file(), characters)
    offers = {font.name: _among(font.fname, lacking) for font in _fonts()} if lacking else {}
    families = [FAMILY]
    while any(offer & lacking for offer in offers.values()):
        families.append(max(offers, key=lambda name: len(offers[name] & lacking)))
        lacking -= offers[families[-1]]
    return tuple(families)


def _among(file: str, characters: frozenset[str]) -> frozenset[str]:
    """Those of the characters that the font in this file has."""
    from matplotlib.font_manager import get_font

    with suppress(OSError, RuntimeError):  # removed since it was listed, or damaged
        font = get_font(file)
        return frozenset(c for c in characters if font.get_char_index(ord(c)))
    return frozenset()


@cache
def _fonts() -> list[Any]:
    """The plainest face of each family, with sans-serif families first."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    # Matplotlib lists the fonts once, and never sees one that is installed later.
    for file in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(Exception):  # one that it cannot draw, such as colour emoji
            fontManager.addfont(file)
    forget_unreadable_fonts()
    plainest: dict[str, Any] = {}
    for font in sorted(fontManager.ttflist, key=lambda f: (f.style != "normal", f.weight != 400)):
        # A "last resort" font has a box for every character.
        if "lastresort" not in font.name.lower().replace(" ", ""):
            plainest.setdefault(font.name, font)
    return sorted(plainest.values(), key=lambda font: ("Sans" not in font.name, font.name))
