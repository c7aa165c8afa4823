"""The figures' fonts: a small copy of our own, and installed ones for names in other scripts.

Each PDF embeds the glyphs that it uses. Cutting them out of DejaVu Sans's six thousand takes
longer than drawing the figure, so the usual ones are cut out once.
"""

import atexit
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

FAMILY = "DejaVu Sans"
SMALL_FAMILY = "DejaVu Sans Figures"
CHARACTERS = "".join(map(chr, range(32, 127))) + "−…≤±×"


def own_font_file() -> str:
    """The path of Matplotlib's own copy of DejaVu Sans. The system's may be damaged."""
    from matplotlib import get_data_path

    return str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


def forget_unreadable_fonts(family: str | None = None) -> None:
    """Drop damaged or locked fonts from Matplotlib's list, since it would still pick them."""
    from matplotlib.font_manager import fontManager, get_font

    for font in [font for font in fontManager.ttflist if family in (None, font.name)]:
        try:
            get_font(font.fname)
        except (OSError, RuntimeError):
            fontManager.ttflist.remove(font)


@cache
def small_family() -> str:
    """Make the small font, register it with Matplotlib, and give its family name."""
    from fontTools import subset
    from matplotlib import font_manager

    options = subset.Options(legacy_kern=True, notdef_outline=True)
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]
    options.hinting = False  # it does nothing at 300 dots an inch but take time
    folder = Path(mkdtemp(prefix="study-font-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    forget_unreadable_fonts(FAMILY)
    with subset.load_font(own_font_file(), options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(text=CHARACTERS)
        cutter.subset(font)
        for record in font["name"].names:
            if record.nameID == 6:  # a PDF tells its fonts apart by this, the PostScript name
                record.string = SMALL_FAMILY.replace(" ", "")
        subset.save_font(font, str(folder / "small.ttf"), options)
    entry = font_manager.FontEntry(
        fname=str(folder / "small.ttf"), name=SMALL_FAMILY, size="scalable"
    )
    font_manager.fontManager.ttflist.append(entry)
    return SMALL_FAMILY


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
