"""The figures of a validation, with a panel for each subset of its rows."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np

from study.analysis import curves
from study.analysis.validation.assessment import Subset
from study.analysis.validation.smooth_curve import smooth_curve
from study.reporting.figures.results import MOST_POINTS
from study.reporting.figures.risks import decision_figure, distribution_figure, panels_figure
from study.reporting.figures.style import COLOURS, GUIDE, INK, Figure, short

Panels = Mapping[str, Subset]
MODEL = "Model"


def risk_figures(
    prefix: str, subject: str, panels: Panels, threshold: float | None
) -> list[Figure]:
    risks = {title: (own.rows.events, own.rows.risks) for title, own in panels.items()}
    return [
        calibration_figure(f"{prefix}-calibration", subject, panels),
        decision_figure(
            f"{prefix}-decision-curve",
            f"Decision curve for {subject}.",
            {title: {MODEL: own} for title, own in risks.items()},
            {MODEL: COLOURS[0]},
            threshold,
        ),
        distribution_figure(
            f"{prefix}-risks", f"Distribution of the risks of {subject}.", risks, threshold
        ),
    ]


def calibration_figure(name: str, subject: str, panels: Panels) -> Figure:
    def draw_one(axes: Any, subset: Subset) -> dict[str, Any]:
        rows, keys = subset.rows, {}
        stated, observed = curves.binned(rows.events, rows.risks, len(rows.truth))
        top = max(stated.max(), observed.max(), 0.01)
        if curve := smooth_curve(rows):
            axes.fill_between(curve.risks, curve.low, curve.high, fc=COLOURS[0], alpha=0.18)
            keys["Smooth curve"] = axes.plot(curve.risks, curve.observed, color=COLOURS[0])[0]
            top = max(top, curve.risks[-1], curve.observed.max())
        keys["Bins"] = axes.plot(stated, observed, "o", color=INK, ms=3.5)[0]
        keys["Ideal"] = axes.plot([0, 1], [0, 1], **GUIDE)[0]
        top = min(1.0, 1.1 * top)
        axes.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))
        return keys

    caption = (
        f"Calibration of the risks of {subject}. The curve is a spline with a pointwise 95% band, "
        "drawn where the rows allow one, and the dots are bins of about equally many rows. Below "
        "the diagonal, the risks are too high."
    )
    return panels_figure(name, caption, panels, draw_one, ("Predicted risk", "Observed share"))


def observed_figure(name: str, target: str, panels: Panels) -> Figure:
    def draw_one(axes: Any, subset: Subset) -> dict[str, Any]:
        rows, step = subset.rows, ceil(len(subset.rows.truth) / MOST_POINTS)
        look = {"color": COLOURS[0], "ms": 3, "mew": 0, "alpha": 0.5}
        axes.plot(rows.answers[::step], rows.truth[::step], "o", **look)
        ends = np.array([rows.answers.min(), rows.answers.max()])
        intercept, slope = (subset.measures[f"calibration-{k}"] for k in ("intercept", "slope"))
        fitted = axes.plot(ends, intercept.value + slope.value * ends, color=COLOURS[1])[0]
        return {"Fitted line": fitted, "Ideal": axes.plot(ends, ends, **GUIDE | {"color": INK})[0]}

    caption = (
        f"Observed against predicted “{target}”. A panel shows at most {MOST_POINTS:,} rows, "
        "evenly chosen, and its line is fitted to all."
    )
    labels = f"Predicted {short(target)}", f"Observed {short(target)}"
    return panels_figure(name, caption, panels, draw_one, labels)
