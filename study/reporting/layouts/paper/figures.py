"""The figure that only the paper's layout has."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from study.analysis.comparison import Comparison
from study.reporting.figures import frames, style
from study.reporting.figures.style import MOST_ROWS, RULE, Figure, Styles, short
from study.reporting.text.notation import notation_of


def svm_inputs(comparison: Comparison, styles: Styles) -> list[Figure]:
    """The SVM's test score on each dataset, with raw, standardised and scaled input."""
    return style.in_parts(comparison.datasets, MOST_ROWS, partial(_svm_inputs, comparison, styles))


def _svm_inputs(comparison: Comparison, styles: Styles, datasets: Sequence[str]) -> Figure:
    evidence, notation = comparison.evidence, notation_of(comparison.measure)
    colour = styles["svm"]["color"]
    markers = {"raw": ("x", colour), "standardised": ("o", "white"), "scaled": (".", colour)}

    def make_frame() -> pd.DataFrame:
        rows = []
        for way in markers:
            arm = evidence.arm(comparison.experiment, "svm", preprocessing=way)
            rows += frames.points(
                way, way, datasets, evidence.means(arm, list(datasets)) * notation.factor
            )
        return frames.frame_of(rows, frames.NAME, f"SVM test {notation.title}")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        axes, handles, heights = canvas.subplots(), {}, range(len(datasets))
        style.name_rows(axes, [short(name) for name in datasets])
        scores = [frames.points_in(frame, way)[1] for way in markers]
        for (way, (marker, fill)), own in zip(markers.items(), scores, strict=True):
            look = {"marker": marker, "color": colour, "mfc": fill, "ms": 7, "linestyle": ""}
            (handles[way],) = axes.plot(own, heights, **look)
        ends = np.min(scores, axis=0), np.max(scores, axis=0)
        axes.hlines(heights, *ends, color=RULE, linewidth=2, zorder=1)
        axes.set_xlabel(frame.columns[-1])
        style.legend(canvas, handles)

    caption = "The SVM's mean test score under raw, standardised and scaled input."
    return Figure("svm-inputs", caption, make_frame, plot, (6, 1.2 + 0.2 * len(datasets)))
