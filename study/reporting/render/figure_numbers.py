"""A figure's numbers, read off what was drawn, so that the two cannot disagree."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from study.core.csv_text import frame_as_csv

Points = Iterator[tuple[str, Any, Any, Any]]  # which part of a series, x, y, and a cell's value
# What the two ends of a bar or a band are, by its `gid`.
SPANS = {
    "interval": ["interval from", "interval to"],
    "sd": ["mean minus SD", "mean plus SD"],
    "range": ["least", "most"],
}


def numbers_of(canvas: Any) -> str:
    """As CSV, with a row for each point. An axis of names gives the names."""
    from matplotlib.colors import to_rgba_array

    plots = [axes for axes in canvas.axes if axes.get_label() != "<colorbar>"]
    if not plots:
        return ""
    drawn = [(axes, artist) for axes in plots for artist in _data_in(axes)]

    def look(artist: Any) -> tuple[str, str]:
        colour = artist.get_color() if hasattr(artist, "get_color") else artist.get_facecolor()
        dashes = artist.get_linestyle() if hasattr(artist, "get_xydata") else ""
        return str(to_rgba_array(colour)[:1, :3].round(3)), dashes

    # A legend names only one panel's lines. The other panels' look the same.
    keys = {look(artist): _name(artist) for _, artist in drawn if artist.get_label()[:1] == " "}
    colours = {colour: name for (colour, _), name in keys.items()}
    rows = []
    for axes, artist in drawn:
        name = _name(artist)
        if keys and not name and artist.get_label() != "_":  # that label says it is no one's
            name = keys.get(look(artist)) or colours.get(look(artist)[0], "")
        panel, xs, ys = " ".join(axes.get_title().split()), _names(axes.xaxis), _names(axes.yaxis)
        for part, x, y, value in _points(artist, has_named_rows=bool(ys)):
            series = ", ".join(filter(None, [name, part]))
            rows.append((panel, series, _read(x, xs), _read(y, ys), _read(value, {})))
    rows = rows or [("", text.get_text(), "", "", "") for axes in plots for text in axes.texts]
    titles = ["Panel", "Series", *_axis_titles(canvas, plots), _colour_title(canvas)]
    frame = pd.DataFrame(rows, columns=titles, dtype=object)
    is_used = (frame != "").any().to_numpy() & (np.array(titles) != "")
    order = [0, 1, 3, 2, 4] if titles[3] == "Name" else range(5)
    return frame_as_csv(frame.iloc[:, [column for column in order if is_used[column]]])


def _data_in(axes: Any) -> list[Any]:
    """Without guides, such as a diagonal or the line at zero. A diagram names what is data."""
    return [
        artist
        for artist in (*axes.lines, *axes.collections, *axes.patches)
        if artist.get_gid() != "guide" and artist.get_transform().contains_branch(axes.transData)
        if axes.axison or _name(artist)
    ]


def _name(artist: Any) -> str:
    label = str(artist.get_label() or "_")
    return "" if label.startswith("_") else label.strip()


def _points(artist: Any, has_named_rows: bool) -> Points:
    from matplotlib.collections import LineCollection, QuadMesh
    from matplotlib.patches import Rectangle, StepPatch

    ends = SPANS.get(artist.get_gid(), SPANS["interval"])
    if isinstance(artist, QuadMesh):
        cells = np.ndenumerate(np.asarray(artist.get_array()))
        yield from (("", x, y, value) for (y, x), value in cells)
    elif isinstance(artist, LineCollection):
        for (low, y), (high, _) in filter(len, artist.get_segments()):
            yield from [(ends[0], low, y, ""), (ends[1], high, y, "")]
    elif isinstance(artist, StepPatch):
        values, edges, _ = artist.get_data()
        centres = (edges[1:] + edges[:-1]) / 2
        yield from (("", x, abs(y), "") for x, y in zip(centres, values, strict=True))
    elif isinstance(artist, Rectangle):
        x, y = artist.get_center()
        yield (
            ("", artist.get_width(), y, "") if has_named_rows else ("", x, artist.get_height(), "")
        )
    elif hasattr(artist, "get_paths"):  # a band
        for path in artist.get_paths():
            band = pd.Series(path.vertices[:, 1]).groupby(path.vertices[:, 0]).agg(["min", "max"])
            for x, low, high in band.itertuples():
                yield from [(ends[0], x, low, ""), (ends[1], x, high, "")]
    else:
        points = artist.get_xydata().tolist()
        parts = ends if artist.get_gid() in SPANS else [""] * len(points)
        yield from ((part, x, y, "") for part, (x, y) in zip(parts, points, strict=True))


def _names(axis: Any) -> dict[int, str]:
    """Empty unless its ticks were given labels."""
    labels = getattr(getattr(axis.get_major_formatter(), "func", None), "args", [{}])[0]
    return {round(place): getattr(label, "full", str(label)) for place, label in labels.items()}


def _read(place: Any, names: dict[int, str]) -> Any:
    if place == "" or np.isnan(place):
        return ""
    return names.get(round(place), "") if names else float(f"{place:.6g}")


def _axis_titles(canvas: Any, plots: list[Any]) -> tuple[str, str]:
    xs, ys = {axes.get_xlabel() for axes in plots}, {axes.get_ylabel() for axes in plots}
    x = canvas.get_supxlabel() or (" ".join(xs.pop().split()) if len(xs) == 1 else "Value")
    y = canvas.get_supylabel() or max(ys) or ("Name" if plots[0].axison else "")
    return x, y


def _colour_title(canvas: Any) -> str:
    bars = [axes for axes in canvas.axes if axes.get_label() == "<colorbar>"]
    return bars[0].get_ylabel() if bars else ""
