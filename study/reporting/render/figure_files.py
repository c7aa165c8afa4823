"""From figures to their files. A long report's are shared out among the cores."""

import gc
import io
import logging
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import numpy as np
from loky import cpu_count

from study.core.dataset import Array
from study.reporting.figures.style import Figure
from study.reporting.render.figure_numbers import numbers_of
from study.reporting.render.figure_settings import settings
from study.reporting.render.font import CHARACTERS
from study.reporting.render.installed_fonts import families_for
from study.reporting.render.svg import compact
from study.running.worker import new_worker

DPI = 300
KINDS = ("pdf", "svg", "png", "csv")
FIGURES_A_CORE = 20  # fewer are done before another process has started
Files = dict[str, bytes]


def render(figure: Figure, more_fonts: tuple[str, ...] = ()) -> Files:
    """The figure in each of KINDS. One with unusual characters is drawn a second time."""
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    files = {kind: io.BytesIO() for kind in undated}
    with matplotlib.rc_context(settings(more_fonts)), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a glyph that no installed font has
        canvas = Canvas(figure.size, DPI, layout="constrained")
        pixels = FigureCanvasAgg(canvas)
        figure.draw(canvas)
        pixels.draw()  # savefig would draw it twice
        if not more_fonts and (unusual := unusual_characters(canvas)):
            with suppress(Exception):  # a damaged font can open, and fail only at one glyph
                return render(figure, families_for(unusual))
        with ThreadPoolExecutor(1) as beside:  # packing pixels needs little of the interpreter
            png = beside.submit(_as_png, np.asarray(pixels.buffer_rgba()))
            numbers = numbers_of(canvas).encode()
            _keep_layout(canvas)
            for kind, metadata in undated.items():
                canvas.savefig(files[kind], format=kind, metadata=metadata)
    svg, pdf = compact(files["svg"].getvalue()), files["pdf"].getvalue()
    return {"pdf": pdf, "svg": svg, "png": png.result(), "csv": numbers}


def unusual_characters(canvas: Any) -> frozenset[str]:
    from matplotlib.text import Text

    written = "".join(text.get_text() for text in canvas.findobj(Text))
    return frozenset(written) - frozenset(CHARACTERS + "\n")


def _as_png(rgba: Array) -> bytes:
    """In 256 colours. Most pixels repeat the one before, so only the others are looked up."""
    from PIL import Image

    pixels = rgba.reshape(-1, 4)
    packed = pixels.view(np.uint32).ravel()
    starts = np.flatnonzero(np.append(True, packed[1:] != packed[:-1]))
    runs = Image.fromarray(pixels[None, starts, :3]).quantize(256, Image.Quantize.MAXCOVERAGE)
    colours = np.repeat(np.asarray(runs), np.diff(starts, append=len(packed)))
    picture = Image.fromarray(colours.reshape(rgba.shape[:2]))
    picture.putpalette(runs.getpalette() or [])
    picture.save(file := io.BytesIO(), format="png", dpi=(DPI, DPI))
    return file.getvalue()


def _keep_layout(canvas: Any) -> None:
    """Otherwise each format chooses the ticks and measures their labels again."""
    canvas.set_layout_engine(None)
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            if axis.get_visible() and axis.get_scale() == "linear":
                _keep_ticks(axis)


def _keep_ticks(axis: Any) -> None:
    place = axis.label.get_transform().transform(axis.label.get_position())
    axis.set_label_coords(*axis.axes.transAxes.inverted().transform(place))
    low, high = sorted(axis.get_view_interval())
    slack = 1e-10 * (high - low)
    ticks = [t for t in axis.get_major_ticks() if low - slack <= t.get_loc() <= high + slack]

    def draw(renderer: Any) -> None:
        for part in (*ticks, axis.label):
            part.draw(renderer)

    if not axis.offsetText.get_text():  # such as 1e6, which is placed in pixels
        axis.draw = draw


@contextmanager
def _young_garbage_only() -> Iterator[None]:
    """Figures leave much garbage, and each search for it would go through the whole run too."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _render_as_helper(figure: Figure) -> Files:
    files = render(figure)
    if not gc.get_freeze_count():  # by now it has imported all that it needs
        gc.freeze()
    return files


def render_all(figures: Sequence[Figure]) -> dict[str, Files]:
    """This process works from the front, whose figures need the whole run, and helpers from the
    back, where each needs only a few records."""
    waiting = deque(figures)
    done: dict[str, Files] = {}

    def help_out() -> None:
        # Whatever a helper cannot do is done below, where a real error is then raised.
        with suppress(Exception), new_worker() as worker:
            while waiting:
                figure = waiting.pop()
                done[figure.name] = worker.submit(_render_as_helper, figure).result()

    cores = min(cpu_count(), len(figures) // FIGURES_A_CORE)
    helpers = [Thread(target=help_out) for _ in range(cores - 1)]
    for helper in helpers:
        helper.start()
    try:
        with _young_garbage_only(), suppress(IndexError):  # none is left
            while figure := waiting.popleft():
                done[figure.name] = render(figure)
    finally:
        waiting.clear()
        for helper in helpers:
            helper.join()
    return {f.name: done.get(f.name) or render(f) for f in figures}
