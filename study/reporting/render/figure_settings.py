"""Matplotlib's settings for every figure."""

from functools import cache
from typing import Any

from study.reporting.figures.style import INK, MUTED, RULE
from study.reporting.render.font import small_family


@cache
def settings(more_fonts: tuple[str, ...] = ()) -> Any:
    return {
        "font.family": [small_family(), *more_fonts, "sans-serif"],
        "font.size": 8.5,
        "text.parse_math": False,  # a dollar sign in a name is text
        "text.color": INK,
        "axes.edgecolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titley": 1.0,  # no figure has ticks on top, so none need be measured
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": RULE,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4.5,
        "svg.fonttype": "none",
        "svg.hashsalt": "study",  # the same run gives the same bytes
        "pdf.fonttype": 3 if len(more_fonts) > 1 else 42,  # 42 cannot embed most CJK fonts
    }
