"""The forest plot of the centres that were left out."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from study.analysis.centres import CentreResults
from study.reporting.figures import frames, style
from study.reporting.figures.style import GUIDE, INK, Figure, Styles
from study.reporting.text.notation import notation_of

SUMMARY, NEW_CENTRE, USUAL = "Random-effects mean", "A new centre", "Main comparison"


def forest_plots(found: CentreResults, suffix: str, styles: Styles) -> list[Figure]:
    """The best learner's score at each centre, and their summary, in one figure or several."""
    codes = list(found.scores(found.main.reference(found.name)))
    make = partial(_forest_plot, found, suffix, styles)
    return style.in_parts(codes, style.MOST_ROWS - 2, make)


def _forest_plot(found: CentreResults, suffix: str, styles: Styles, codes: Sequence[int]) -> Figure:
    learner, notation = found.main.reference(found.name), notation_of(found.metric)
    centres, summary, factor = found.centres, found.summary(learner), notation.factor
    look: dict[str, Any] = styles[found.main.learners[learner]]
    shows_usual = not centres.decide_splits

    def make_frame() -> pd.DataFrame:
        rows, scores = [], found.scores(learner)
        for code in codes:
            mean, low, high = frames.scaled(scores[code], factor)
            rows += frames.points(code, "Centre", centres.names[code], mean)
            rows += frames.intervals(code, "Centre", centres.names[code], (low, high))
        if summary:
            rows += frames.points(SUMMARY, "Summary", SUMMARY, factor * summary.mean)
            ends = {SUMMARY: summary.confidence_interval, NEW_CENTRE: summary.prediction_interval}
            for key, (low, high) in ends.items():
                rows += frames.intervals(key, "Summary", key, (factor * low, factor * high))
        if shows_usual:
            rows += frames.points(USUAL, USUAL, USUAL, factor * found.usual_score(learner).mean)
        return frames.frame_of(rows, frames.NAME, f"Test {notation.title}")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        axes, sizes = canvas.subplots(), centres.sizes
        rows: dict[int | str, str] = {
            code: f"{style.short(centres.names[code])} ({sizes[code]:,})" for code in codes
        }
        rows |= {SUMMARY: SUMMARY, NEW_CENTRE: NEW_CENTRE} if summary else {}
        for height, key in enumerate(rows):
            own = look if isinstance(key, int) else {"color": INK, "marker": "D"}
            frames.error_bar(axes, frame, key, height, color=own["color"])
            for value in frames.points_in(frame, key)[1]:
                axes.plot(value, height, **own)
        for value in frames.points_in(frame, USUAL)[1]:
            axes.axvline(value, **GUIDE | {"linewidth": 1.2})
        style.name_rows(axes, list(rows.values()))
        axes.set_xlabel(frame.columns[-1])

    caption = (
        f"Test {notation.label} of {found.main.labels[learner]} at each centre of {found.name} "
        "that was left out, with the centre's rows in brackets, and a 95% interval where those "
        "allow one."
        + " The last line is the 95% prediction interval for a new centre." * bool(summary)
        + " The dotted line is the score in the main comparison." * shows_usual
    )
    size = 6.0, 0.9 + 0.22 * (len(codes) + 2)
    return Figure(f"centres-forest-plot{suffix}", caption, make_frame, plot, size)
