"""Figures as Matplotlib objects, to show in a notebook or to change and save."""

import io
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from study.reporting.figures.style import Figure
from study.reporting.render.figure_files import settings, unusual_characters
from study.reporting.render.fonts import families_for

SCREEN_DPI = 120


class LiveFigure(Canvas):
    """A Matplotlib figure that keeps the report's style whenever it is shown or saved.

    It needs no pyplot, and leaves the user's Matplotlib settings as they are.
    """

    more_fonts: tuple[str, ...] = ()

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        """Save the figure as Matplotlib does, under the report's settings."""
        with matplotlib.rc_context(settings(self.more_fonts)):
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=SCREEN_DPI)
        return picture.getvalue()


def live_figure(figure: Figure, more_fonts: tuple[str, ...] = ()) -> LiveFigure:
    """Draw a report's figure as a Matplotlib figure that the user can change."""
    with matplotlib.rc_context(settings(more_fonts)):
        canvas = LiveFigure(figure.size, SCREEN_DPI, layout="constrained")
        canvas.more_fonts = more_fonts
        FigureCanvasAgg(canvas)
        figure.draw(canvas)
        canvas.draw_without_rendering()  # ticks are made on first use, and must get this look too
    if not more_fonts and (unusual := unusual_characters(canvas)):
        return live_figure(figure, families_for(unusual))
    return canvas
