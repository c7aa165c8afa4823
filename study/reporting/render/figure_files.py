"""Turns figures into PDF, SVG, PNG and CSV files. They are drawn on several cores."""

import gc
import io
import logging
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from importlib import import_module
from threading import Thread
from typing import Any

import numpy as np
import pandas as pd
from loky import ProcessPoolExecutor, cpu_count

from study.core.csv_text import frame_as_csv
from study.core.dataset import Array
from study.reporting.figures.style import INK, MUTED, RULE, Figure
from study.reporting.render.fonts import CHARACTERS, families_for, small_family
from study.reporting.render.svg import compact
from study.running.worker import can_fork, forked_workers, new_worker

DPI = 300
KINDS = ("pdf", "svg", "png", "csv")
FIGURES_A_CORE = 20  # fewer are done before a new process has started
FIGURES_A_FORK = 2  # a copy of this process starts at once
Files = dict[str, bytes]  # one figure's files, by their kind
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that the bytes repeat


@cache
def settings(more_fonts: tuple[str, ...] = ()) -> Any:
    """Matplotlib's settings (rcParams) for every figure, with `more_fonts` to fall back on."""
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


def render(figure: Figure, kinds: Sequence[str] = KINDS, more_fonts: tuple[str, ...] = ()) -> Files:
    """Draw the figure, and give the content of its file in each of these formats.

    If its text has unusual characters, it is drawn again with `more_fonts` that have them.
    """
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    files = {}
    with matplotlib.rc_context(settings(more_fonts)), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a glyph that no installed font has
        canvas = Canvas(figure.size, DPI, layout="constrained")
        pixels = FigureCanvasAgg(canvas)
        figure.draw(canvas)
        pixels.draw()  # savefig would draw it twice
        if not more_fonts and (unusual := unusual_characters(canvas)):
            with suppress(Exception):  # a damaged font can open, and fail only at one glyph
                return render(figure, kinds, families_for(unusual))
        with ThreadPoolExecutor(1) as beside:  # packing pixels needs little of the interpreter
            rgba = np.asarray(pixels.buffer_rgba())
            png = beside.submit(_as_png, rgba) if "png" in kinds else None
            _keep_layout(canvas)
            for kind in (kind for kind in UNDATED if kind in kinds):
                canvas.savefig(file := io.BytesIO(), format=kind, metadata=UNDATED[kind])
                files[kind] = compact(file.getvalue()) if kind == "svg" else file.getvalue()
    if png:
        files["png"] = png.result()
    if "csv" in kinds:
        files["csv"] = _as_csv(figure.frame)
    return files


def _as_csv(frame: pd.DataFrame) -> bytes:
    """A figure's frame as CSV, with its numbers rounded to six significant digits."""
    rounded = frame.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell)
    return frame_as_csv(rounded).encode()


def unusual_characters(canvas: Any) -> frozenset[str]:
    """The characters in a drawn figure's text that our small font lacks."""
    from matplotlib.text import Text

    written = "".join(text.get_text() for text in canvas.findobj(Text))
    return frozenset(written) - frozenset(CHARACTERS + "\n")


def _as_png(rgba: Array) -> bytes:
    """The pixels as a PNG file of 256 colours.

    Most pixels repeat the one before, so only the others are looked up in the palette.
    """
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
    """Freeze the layout and the ticks, which Matplotlib would work out again for each format."""
    canvas.set_layout_engine(None)
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            if axis.get_visible() and axis.get_scale() == "linear":
                _keep_ticks(axis)


def _keep_ticks(axis: Any) -> None:
    """Make the axis draw the ticks and the title where they are now."""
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
    """Hide existing objects from the garbage collector, so that it skips the run's records."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _render_in_worker(figure: Figure, kinds: Sequence[str]) -> Files:
    files = render(figure, kinds)
    if not gc.get_freeze_count():  # by now it has imported all that it needs
        gc.freeze()
    return files


def _load_matplotlib(kinds: Sequence[str]) -> None:
    """Import and prepare what drawing needs, so that each copy of this process has it."""
    for backend in ("agg", *(kind for kind in UNDATED if kind in kinds)):
        import_module(f"matplotlib.backends.backend_{backend}")
    import_module("matplotlib.figure")
    settings(())


def render_all(figures: Sequence[Figure], kinds: Sequence[str] = KINDS) -> dict[str, Files]:
    """Render each figure in these formats, and give the files by the figure's name.

    This process starts from the first figures, which need the whole run. Worker processes start
    from the last, which need only a few records each and so are cheap to send.
    """
    waiting = deque(figures)
    done: dict[str, Files] = {}

    def feed(forked: ProcessPoolExecutor | None) -> None:
        # Whatever a worker cannot do is done below, where a real error is then raised.
        with suppress(Exception), nullcontext(forked) if forked else new_worker() as worker:
            while waiting:
                figure = waiting.pop()
                done[figure.name] = worker.submit(_render_in_worker, figure, kinds).result()

    cores = min(cpu_count(), len(figures) // (FIGURES_A_FORK if can_fork() else FIGURES_A_CORE))
    if cores > 1 and can_fork():
        _load_matplotlib(kinds)
    forks = forked_workers(cores - 1)
    threads = [Thread(target=feed, args=[fork]) for fork in forks or [None] * (cores - 1)]
    for thread in threads:
        thread.start()
    try:
        with _young_garbage_only(), suppress(IndexError):  # none is left
            while figure := waiting.popleft():
                done[figure.name] = render(figure, kinds)
    finally:
        waiting.clear()
        for thread in threads:
            thread.join()
        for fork in forks:
            fork.shutdown(kill_workers=True)
    return {f.name: done.get(f.name) or render(f, kinds) for f in figures}
