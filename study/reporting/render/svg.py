"""Matplotlib's SVG made small, and given a dark theme for the page."""

import re

from study.reporting.figures.stability import CHANGED
from study.reporting.figures.style import INK, MUTED, RULE

# Each colour that would vanish or glare on a dark page, and the one that stands for it there.
ON_DARK = {
    "#ffffff": "#14181f",  # the page's own, in report.css
    INK: "#e3e7ed",
    "#000000": "#e3e7ed",
    MUTED: "#a3adbb",
    RULE: "#39424f",
    CHANGED: "#4d3f14",
    "#0072b2": "#4aa8e0",
    "#332288": "#9a8cf0",
    "#882255": "#dd77aa",
    "#117733": "#4fbf73",
    "#00694d": "#3fbf98",
}
NEEDLESS = re.compile(r'<!DOCTYPE[^>]*>|<metadata>.*?</metadata>|(?<=<g) id="\w+_\d+"', re.DOTALL)
TEXT = re.compile(r"(>[^<]*</text>)")
LONG_DECIMALS = re.compile(r"(\.\d\d)\d{2,}")


def compact(svg: bytes) -> bytes:
    """Shrink an SVG file: drop its metadata and round its coordinates, but leave its text."""
    parts = TEXT.split(svg.decode())
    markup = "\0".join(parts[::2]).replace("\n", " ")
    markup = " ".join(LONG_DECIMALS.sub(r"\1", NEEDLESS.sub("", markup)).split())
    parts[::2] = markup.replace("> <", "><").split("\0")
    return "".join(parts).encode()


def with_dark_theme(svg: bytes) -> bytes:
    """Add a style sheet that swaps the SVG's colours on a screen with a dark theme."""
    rules = [
        f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
        for light, dark in ON_DARK.items()
        for paint in ("fill", "stroke")
        if f"{paint}: {light}".encode() in svg
    ]
    # Black is SVG's default, and so is often not named.
    theme = f"svg{{fill:{ON_DARK[INK]}}}{''.join(rules)}"
    style = f'<style id="dark">@media screen and (prefers-color-scheme:dark){{{theme}}}</style>'
    return svg.replace(b"</svg>", f"{style}</svg>".encode())
