"""The figure that only the paper's layout has."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.reporting.figures.comparison import name_rows
from study.reporting.figures.style import MOST_ROWS, RULE, Figure, Looks, in_parts, legend
from study.reporting.text.notation import notation_of


def svm_inputs(comparison: Comparison, looks: Looks) -> list[Figure]:
    return in_parts(comparison.datasets, MOST_ROWS, partial(_svm_inputs, comparison, looks))


def _svm_inputs(comparison: Comparison, looks: Looks, datasets: Sequence[str]) -> Figure:
    evidence, notation = comparison.evidence, notation_of(comparison.measure)
    colour = looks["svm"]["color"]
    markers = {"raw": ("x", colour), "standardised": ("o", "white"), "scaled": (".", colour)}

    def draw(canvas: Any) -> None:
        axes, keys, scores = canvas.subplots(), {}, []
        name_rows(axes, datasets)
        for way, (marker, fill) in markers.items():
            arm = evidence.arm(comparison.experiment, "svm", preprocessing=way)
            scores.append(evidence.means(arm, list(datasets)) * notation.factor)
            look = {"marker": marker, "color": colour, "mfc": fill, "ms": 7, "linestyle": ""}
            keys[way] = axes.plot(scores[-1], range(len(datasets)), **look)[0]
        ends = np.min(scores, axis=0), np.max(scores, axis=0)
        axes.hlines(range(len(datasets)), *ends, color=RULE, linewidth=2, zorder=1, gid="guide")
        axes.set_xlabel(f"SVM test {notation.title}")
        legend(canvas, keys)

    caption = "The SVM's mean test score under raw, standardised and scaled input."
    return Figure("svm-inputs", caption, draw, (6, 1.2 + 0.2 * len(datasets)))
