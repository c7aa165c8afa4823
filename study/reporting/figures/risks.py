"""Figures of risks, for a comparison and a validation alike."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import Any, TypeVar

import numpy as np

from study.analysis import curves
from study.core.dataset import Array
from study.reporting.figures.style import (
    COLOURS,
    GUIDE,
    LINES,
    MUTED,
    Figure,
    legend,
    short,
)

Risks = tuple[Array, Array]  # which rows had the event, and their risks
Panel = TypeVar("Panel")
BINS = 25
DECISION_CURVE = (
    "Net benefit is the share of rows that are rightly flagged, less the false alarms weighted by "
    "the threshold's odds. Risks are of use at the thresholds where their curve lies above both "
    "treating all and treating none."
)


def panels_figure(
    name: str,
    caption: str,
    panels: Mapping[str, Panel],
    draw_one: Callable[[Any, Panel], Mapping[str, Any]],
    labels: tuple[str, str],
) -> Figure:
    """A panel for each title. `draw_one` gives the entries of the legend."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3 if len(panels) <= 12 else 5)
    rows = ceil(len(panels) / columns)

    def draw(canvas: Any) -> None:
        grid, keys = canvas.subplots(rows, columns, squeeze=False).ravel(), dict[str, Any]()
        for axes, (title, panel) in zip(grid, panels.items(), strict=False):
            keys |= draw_one(axes, panel)
            axes.set_title(short(title), fontsize=8.5)
        for axes in grid[len(panels) :]:
            axes.remove()
        if len(panels) == 1:
            grid[0].set(xlabel=labels[0], ylabel=labels[1])
        else:
            canvas.supxlabel(labels[0], fontsize=8.5)
            canvas.supylabel(labels[1], fontsize=8.5)
        legend(canvas, keys, columns=2 if len(keys) == 4 or len(panels) == 1 else 3)

    size = (3.85, 3.4) if len(panels) == 1 else (1.2 + 1.9 * columns, 0.9 + 1.9 * rows)
    return Figure(name, caption, draw, size)


def decision_figure(
    name: str,
    caption: str,
    panels: Mapping[str, Mapping[str, Risks]],
    colours: Mapping[str, str],
    threshold: float | None = None,
) -> Figure:
    """Each panel has a line for each of its names."""

    def draw_one(axes: Any, lines: Mapping[str, Risks]) -> dict[str, Any]:
        keys, at = {}, curves.THRESHOLDS
        for i, (title, (events, risks)) in enumerate(lines.items()):
            look = {"color": colours[title], "ls": LINES[i % len(LINES)], "zorder": 3}
            keys[title] = axes.plot(at, curves.net_benefit(events, risks), **look)[0]
        share = max(float(events.mean()), 0.01)
        keys["Treat all"] = axes.plot(at, curves.net_benefit_of_all(events), c=MUTED, lw=1)[0]
        keys["Treat none"] = axes.axhline(0, color="black", linewidth=0.7, ls="--")
        if threshold is not None:
            keys["Threshold"] = axes.axvline(threshold, **GUIDE)
        reach = _reach([risks for _, risks in lines.values()], max(share, threshold or 0))
        axes.set(xlim=(0, reach), ylim=(-0.25 * share, 1.1 * share))
        return keys

    labels = "Threshold of risk", "Net benefit"
    return panels_figure(name, f"{caption} {DECISION_CURVE}", panels, draw_one, labels)


def distribution_figure(
    name: str, caption: str, panels: Mapping[str, Risks], threshold: float | None = None
) -> Figure:
    def draw_one(axes: Any, panel: Risks) -> dict[str, Any]:
        (events, risks), keys = panel, {}
        top = max(threshold or 0, 0.001, *(float(own.max()) for _, own in panels.values()))
        edges = np.linspace(0, top, BINS + 1)
        sides = ("Events", events, 1, COLOURS[1]), ("Others", ~events, -1, COLOURS[0])
        for title, rows, sign, colour in sides:
            shares = 100 * np.histogram(risks[rows], edges)[0] / max(rows.sum(), 1)
            keys[title] = axes.stairs(sign * shares, edges, fill=True, color=colour, alpha=0.8)
        axes.axhline(0, color="black", linewidth=0.7)
        if threshold is not None:
            keys["Threshold"] = axes.axvline(threshold, **GUIDE | {"color": "black"})
        axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
        return keys

    caption += " Events are drawn upwards and the other rows downwards, each as 100%."
    return panels_figure(name, caption, panels, draw_one, ("Predicted risk", "Share of rows (%)"))


def _reach(risks: list[Array], at_least: float) -> float:
    """Beyond it, hardly any row is flagged."""
    highest = max(at_least, *(float(np.quantile(own, 0.995)) for own in risks))
    return min(1.0, max(0.1, 1.15 * highest))
