"""The figure that only the paper's layout has."""

from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.reporting.figures.comparison import name_rows
from study.reporting.figures.style import RULE, Figure, Looks, legend
from study.reporting.text.notation import notation_of


def svm_inputs(comparison: Comparison, looks: Looks) -> Figure:
    evidence, notation, datasets = (
        comparison.evidence,
        notation_of(comparison.measure),
        comparison.datasets,
    )
    colour = looks["svm"]["color"]
    markers = {"raw": ("x", colour), "standardised": ("o", "white"), "scaled": (".", colour)}

    def draw(canvas: Any) -> None:
        axes, keys, scores = canvas.subplots(), {}, []
        name_rows(axes, datasets)
        for way, (marker, fill) in markers.items():
            arm = evidence.arm(comparison.experiment, "svm", preprocessing=way)
            scores.append(evidence.means(arm, datasets) * notation.factor)
            look = {"marker": marker, "color": colour, "mfc": fill, "ms": 7, "linestyle": ""}
            keys[way] = axes.plot(scores[-1], range(len(datasets)), **look)[0]
        ends = np.min(scores, axis=0), np.max(scores, axis=0)
        axes.hlines(range(len(datasets)), *ends, color=RULE, linewidth=2, zorder=1)
        axes.set_xlabel(f"SVM test {notation.title}")
        legend(canvas, keys)

    caption = "The SVM's mean test score under raw, standardised and scaled input."
    return Figure("svm-inputs", caption, draw, (6, 1.2 + 0.2 * len(datasets)))
