"""The frame of numbers that a figure is drawn from, and that is saved as its CSV file.

A frame has a row for each point, and the columns Panel, Series, and one for each axis. Build one
by passing `points` and `intervals` to `frame_of`. Draw from it with `points_in` and `intervals_in`.

Users choose the names of their learners, so two series can have one name. A series is therefore
found by its key, such as its learner's position. Keys are in the index, which is not saved.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from study.core.dataset import Array
from study.stats.paired_tests import Estimate

NAME = "Name"  # the title of an axis that lists names, such as those of datasets


class Point(NamedTuple):
    """One row of a figure's frame."""

    key: Hashable
    is_interval_end: bool
    panel: str
    series: str
    x: float | str  # a name, if one of the axes lists names
    y: float


def points(key: Hashable, series: str, x: Any, y: ArrayLike, panel: str = "") -> list[Point]:
    """The rows of one line, or of one set of markers or bars. `x` and `y` may be single values."""
    pairs = zip(_as_list(x), _as_list(y), strict=True)
    return [Point(key, False, panel, series, *pair) for pair in pairs]


def intervals(
    key: Hashable,
    series: str,
    x: Any,
    bounds: tuple[Any, Any],
    panel: str = "",
    ends: tuple[str, str] = ("interval from", "interval to"),
) -> list[Point]:
    """The rows of a band or of error bars: the lower and the upper bound at each `x`.

    `ends` is added to the series' name. There are no rows if no `x` has both bounds.
    """
    low, high = np.array(bounds, float).reshape(2, -1)
    if (np.isnan(low) | np.isnan(high)).all():
        return []
    names = [f"{series}, {end}" if series else end for end in ends]
    return [
        Point(key, True, panel, name, place, bound)
        for place, *pair in zip(_as_list(x), low, high, strict=True)
        for name, bound in zip(names, pair, strict=True)
    ]


def scaled(estimate: Estimate, factor: float) -> Array:
    """An estimate's mean and bounds times `factor`, such as 100. A missing bound is NaN."""
    return np.array([estimate.mean, estimate.low, estimate.high], float) * factor


def _as_list(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def frame_of(rows: Iterable[Point], x_title: str, y_title: str) -> pd.DataFrame:
    """The frame of these rows. Panel and Series are left out if no row has one."""
    frame = pd.DataFrame(rows, columns=["key", "is_interval_end", "Panel", "Series", "x", "y"])
    frame = frame.astype({"y": float} if x_title == NAME else {"x": float, "y": float})
    unused = [title for title in ("Panel", "Series") if (frame[title] == "").all()]
    frame = frame.drop(columns=unused).set_index(["key", "is_interval_end"])
    return frame.rename(columns={"x": x_title, "y": y_title})


def axis_titles(frame: pd.DataFrame) -> dict[str, str]:
    """The titles of the frame's last two columns, as keywords for Matplotlib's `Axes.set`."""
    return {"xlabel": frame.columns[-2], "ylabel": frame.columns[-1]}


def in_panel(frame: pd.DataFrame, title: str) -> pd.DataFrame:
    """The rows of the panel with this title."""
    return frame[frame["Panel"] == title] if "Panel" in frame else frame


def points_in(frame: pd.DataFrame, key: Hashable) -> tuple[Array, Array]:
    """The x and y of the series with this key. They are empty if there is none."""
    return _select(frame, key, is_interval_end=False)


def intervals_in(frame: pd.DataFrame, key: Hashable) -> tuple[Array, Array, Array]:
    """The x, lower bounds and upper bounds of the series with this key, or three empty arrays."""
    x, bounds = _select(frame, key, is_interval_end=True)
    return x[::2], bounds[::2], bounds[1::2]


def error_bar(axes: Any, frame: pd.DataFrame, key: Hashable, height: float, **look: Any) -> None:
    """Draw the interval of the series with this key as a horizontal line, if it has one."""
    for _, low, high in zip(*intervals_in(frame, key), strict=True):
        axes.plot([low, high], [height, height], **look)


def _select(frame: pd.DataFrame, key: Hashable, is_interval_end: bool) -> tuple[Array, Array]:
    rows = np.array([label == (key, is_interval_end) for label in frame.index], bool)
    x, y = (frame[title].to_numpy()[rows] for title in frame.columns[-2:])
    return x, y
