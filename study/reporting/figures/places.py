"""The map of the test folds and of one learner's errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from study.analysis.evidence import SplitNumber
from study.core.dataset import Dataset
from study.core.trial import Record
from study.evaluation.map_area import MOST_POINTS, sample_of, unwrapped
from study.reporting.figures import style
from study.reporting.figures.style import COLOURS, MARKERS, RULE, Figure

MOST_FOLDS_IN_LEGEND = 10
FLATTEST = 0.2  # the least ratio of the map's sides at which it is drawn to scale


def map_figure(dataset: Dataset, records: Mapping[SplitNumber, Record], learner: str) -> Figure:
    """Two maps of the rows: by the fold that tests them, and by their error in these records."""
    places = dataset.places
    assert places is not None
    x, y = ("Longitude", "Latitude") if places.in_degrees else ("X", "Y")
    error = "Share misclassified" if dataset.classes else "Mean absolute error"
    rows = np.flatnonzero(~np.isnan(places.coordinates[:, 0]))

    def make_frame() -> pd.DataFrame:
        frame = pd.DataFrame(places.coordinates, columns=[x, y])
        frame[["Fold", error]] = _folds_and_errors(dataset, records)
        frame = frame.iloc[sample_of(rows)].reset_index(drop=True)
        return frame.assign(**{x: unwrapped(frame[x].to_numpy())}) if places.in_degrees else frame

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        of_folds, of_errors = style.panel_grid(canvas, 2, 2, sharey=True)
        look = {"s": 14 if len(frame) < 500 else 5, "linewidths": 0}
        handles, untested = {}, frame[frame["Fold"].isna()]
        if len(untested):
            handles["Training only"] = of_folds.scatter(untested[x], untested[y], c=RULE, **look)
        for i, (fold, own) in enumerate(frame.groupby("Fold")):
            marks = {"c": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}
            handles[f"Fold {fold:.0f}"] = of_folds.scatter(own[x], own[y], **marks, **look)
        if len(handles) <= MOST_FOLDS_IN_LEGEND + 1:
            style.legend(canvas, handles, columns=6)
        tested = frame.dropna(subset=error)
        scale = {"cmap": "viridis_r", "vmin": 0, "vmax": 1 if dataset.classes else None}
        dots = of_errors.scatter(tested[x], tested[y], c=tested[error], **scale, **look)
        canvas.colorbar(dots, ax=of_errors, label=error, shrink=0.8)
        of_folds.set(title="Test folds", xlabel=x, ylabel=y)
        of_errors.set(title=f"Errors of {style.short(learner)}", xlabel=x)
        of_errors.set_xlim(of_folds.get_xlim())
        narrowing = np.cos(np.radians(frame[y].mean())) if places.in_degrees else 1.0
        width, height = np.ptp(frame[x]) * narrowing, np.ptp(frame[y])
        for axes in (of_folds, of_errors):
            if min(width, height) > FLATTEST * max(width, height):
                axes.set_box_aspect(height / width)

    caption = (
        f"The rows on the map. Left: the fold that tests each row in the first repeat. Right: the "
        f"held-out error of {learner} on each row, over all repeats."
    )
    caption += f" A random {MOST_POINTS:,} rows are shown." * (len(rows) > MOST_POINTS)
    return Figure("map", caption, make_frame, plot, (7.0, 3.6))


def _folds_and_errors(dataset: Dataset, records: Mapping[SplitNumber, Record]) -> np.ndarray:
    """For each row, its fold in the first repeat and its mean error. NaN if it was not tested."""
    folds = np.full(len(dataset.y), np.nan)
    totals, times = np.zeros((2, len(folds)))
    first_repeat = min(records)[0]
    for (repeat, fold), record in records.items():
        rows = np.array(record.rows)
        misses = np.abs(np.array(record.predictions) - dataset.y[rows])
        totals[rows] += misses > 0 if dataset.classes else misses
        times[rows] += 1
        if repeat == first_repeat:
            folds[rows] = fold + 1
    return np.column_stack([folds, totals / np.where(times, times, np.nan)])
