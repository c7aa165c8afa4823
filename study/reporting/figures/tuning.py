"""How tuning went on one dataset. Each learner's tuner says what there is to show."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.learners.tuning_plots import ColumnShares, Curves, HeatMap
from study.reporting.figures.style import HALF_A_PAGE, INK, Figure, Looks, legend, short
from study.reporting.text.notation import Notation, notation_of

SIZE = (HALF_A_PAGE, 2.6)
MOST_ATTRIBUTES = 10


def tuning_figures(
    comparison: Comparison, dataset: str, stem: str, looks: Looks
) -> Iterator[Figure]:
    run, notation = comparison.evidence.run, notation_of(comparison.measure)
    names = [column.name for column in run.datasets[dataset].columns]
    for learner, label, arm in zip(
        comparison.learners, comparison.labels, comparison.arms, strict=True
    ):
        sample = comparison.evidence.sample(changed(arm, preprocessing="best-cv"), dataset)
        records, colour = list(sample.records.values()), looks[learner]["color"]
        for plot in (
            run.learners[learner].tuner.plots(records, comparison.measure) if records else ()
        ):
            if isinstance(plot, HeatMap):
                draw = partial(_heat_map, plot, notation)
            elif isinstance(plot, Curves):
                draw = partial(_curves, plot, notation, colour)
            elif len(plot.shares) == len(names):  # and not of one-hot columns
                draw = partial(_shares, plot, names, colour)
            else:
                continue
            caption = f"{label}, {sample.preprocessing} input. {plot.caption}"
            yield Figure(f"{stem}-{learner}-{plot.name}", caption, draw, SIZE)


def _within_fixed_margins(canvas: Any, **margins: float) -> Any:
    """A long report is mostly these figures, and measuring labels takes a quarter of its time."""
    canvas.set_layout_engine(None)
    return canvas.subplots(gridspec_kw={"left": 0.23, "right": 0.96, "bottom": 0.18} | margins)


def _heat_map(plot: HeatMap, notation: Notation, canvas: Any) -> None:
    axes = _within_fixed_margins(canvas, left=0.17, right=0.84, top=0.92)
    scores = plot.scores * notation.factor
    colours = "cividis_r" if notation.lower_is_better else "cividis"
    mesh = axes.pcolormesh(*map(range, scores.shape), scores.T, cmap=colours)
    canvas.colorbar(mesh, label=f"CV {notation.title}").outline.set_visible(False)
    for x, y, is_on_edge in plot.winners:
        axes.plot(x, y, "X" if is_on_edge else "o", mfc="white", mec=INK, ms=6, label="Chosen")
    for axis, (label, values) in zip((axes.xaxis, axes.yaxis), plot.axes.items(), strict=True):
        axis.set_ticks(range(len(values)), [f"{np.log2(v):.2g}" for v in values], size=7.5)
        axis.set_label_text(f"log2 {label}")


def _curves(plot: Curves, notation: Notation, colour: str, canvas: Any) -> None:
    axes = _within_fixed_margins(canvas, top=0.82 if any(plot.lines) else 0.92)
    if plot.band:
        low, high = (end * notation.factor for end in plot.band)
        axes.fill_between(plot.values, low, high, color=colour, alpha=0.15, lw=0, gid="range")
        axes.xaxis.get_major_locator().set_params(integer=True, nbins=6)
    keys = {
        label: axes.plot(plot.values, scores * notation.factor, c=colour, ls=dashes, label="Mean")[
            0
        ]
        for (label, scores), dashes in zip(plot.lines.items(), cycle(("-", "--", "-.", ":")))
    }
    axes.set(xlabel=plot.setting, ylabel=f"{plot.kind} {notation.title}")
    if any(keys):
        legend(canvas, keys, columns=2)


def _shares(plot: ColumnShares, names: list[str], colour: str, canvas: Any) -> None:
    axes = canvas.subplots()
    top = np.argsort(-plot.shares, kind="stable")[:MOST_ATTRIBUTES][::-1]
    axes.barh(range(len(top)), 100 * plot.shares[top], color=colour)
    axes.set_yticks(range(len(top)), [short(names[i], 20) for i in top])
    axes.set_xlabel("Importance (%)")
