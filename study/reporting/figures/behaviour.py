"""Figures on how learners behave: under damage, over rounds, in time, and inside a forest."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.core.dataset import Dataset
from study.core.trial import Record
from study.learners.search import ROUNDS
from study.reporting.figures import frames, style
from study.reporting.figures.style import INK, MUTED, RULE, Figure, Styles, short
from study.reporting.tables.general import level_curves, pooled, pools
from study.reporting.text.notation import notation_of

MOST_PANELS = 3


def _panels(comparison: Comparison) -> dict[str, list[str]]:
    """The title and the datasets of each panel. Its datasets' scores can be averaged."""
    shown = list(pools(comparison).items())[:MOST_PANELS]
    return {title + " datasets" * (len(datasets) > 1): datasets for title, datasets in shown}


def _panel_axes(
    canvas: Any, frame: pd.DataFrame, comparison: Comparison
) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Make the panels side by side, and give each one's axes with its part of the frame."""
    titles = _panels(comparison)
    for axes, title in zip(style.panel_grid(canvas, len(titles), len(titles)), titles, strict=True):
        axes.set_title(short(title), fontsize=8.5)
        axes.set(**frames.axis_titles(frame))
        axes.grid()
        yield axes, frames.in_panel(frame, title)


def against_level(comparison: Comparison, styles: Styles) -> Figure:
    """Each learner's test score against the level of a treatment, such as label noise."""
    notation = notation_of(comparison.measure)
    title = comparison.evidence.title(comparison.experiment)

    def make_frame() -> pd.DataFrame:
        rows = []
        for panel, datasets in _panels(comparison).items():
            levels, curves = level_curves(comparison, datasets)
            for i, label in enumerate(comparison.labels):
                scores = curves[i] * notation.factor
                rows += frames.points(i, label, np.multiply(levels, 100), scores, panel)
        return frames.frame_of(rows, "Level (%)", f"Test {notation.title}")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        handles = {}
        for axes, panel in _panel_axes(canvas, frame, comparison):
            for i, learner in enumerate(comparison.learners):
                levels, scores = frames.points_in(panel, i)
                (handles[comparison.labels[i]],) = axes.plot(levels, scores, **styles[learner])
            axes.set_xticks(levels)
        style.legend(canvas, handles, columns=3 if len(handles) > 4 else 4)

    caption = f"{title}: test {notation.label} against the level. Only training rows are changed."
    return Figure(f"{comparison.experiment}-levels", caption, make_frame, plot)


def bias_and_variance(comparison: Comparison, styles: Styles) -> Figure:
    """Bars of each learner's bias and variance, as means over the datasets."""
    evidence, datasets = comparison.evidence, comparison.datasets

    def make_frame() -> pd.DataFrame:
        rows = []
        for score in ("bias", "variance"):
            arms = [changed(arm, score=score) for arm in comparison.arms]
            means = [100 * pooled(evidence, arm, datasets) for arm in arms]
            rows += frames.points(score, "", comparison.labels, means, panel=score.capitalize())
        return frames.frame_of(rows, frames.NAME, "Percent")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        colours = [styles[learner]["color"] for learner in comparison.learners]
        panels = frame.groupby("Panel", sort=False)
        for axes, (title, bars) in zip(canvas.subplots(1, 2, sharey=True), panels, strict=True):
            rows = range(len(bars))
            axes.bar_label(axes.barh(rows, bars["Percent"], color=colours), fmt="%.1f", padding=3)
            axes.set_yticks(rows, [short(label) for label in bars[frames.NAME]])
            axes.set_title(title, fontsize=8.5)
            axes.set(xlabel="Percent", ylim=(len(bars) - 0.4, -0.6))
            axes.margins(x=0.15)

    caption = (
        "Bias is how often a row's most common prediction is wrong, and variance how often a "
        "repeat departs from it. Under 0-1 loss they do not add up to the error."
    )
    return Figure(
        f"{comparison.experiment}-bars",
        caption,
        make_frame,
        plot,
        (6, 1 + 0.3 * len(comparison.arms)),
    )


def against_time(comparison: Comparison, styles: Styles) -> Figure:
    """Each learner's test score against the time of one fit and of its tuning."""
    evidence, notation = comparison.evidence, notation_of(comparison.measure)
    samples = (evidence.sample(a, d) for a in comparison.arms for d in comparison.datasets)
    has_phases = all(record.timings for sample in samples for record in sample.records.values())

    def make_frame() -> pd.DataFrame:
        rows = []
        for panel, datasets in _panels(comparison).items():
            for i, label in enumerate(comparison.labels):
                if not (records := _records(comparison, i, datasets)):
                    continue
                score = pooled(evidence, comparison.arms[i], datasets) * notation.factor
                if has_phases:
                    series = [f"One fit of {label}", label]
                    times = [[r.timings["fit"], r.timings["tuning"]] for r in records]
                else:
                    series, times = [label], [[r.seconds] for r in records]
                for name, seconds in zip(series, np.mean(times, axis=0).clip(1e-3), strict=True):
                    rows += frames.points(i, name, seconds, score, panel)
        return frames.frame_of(
            rows, "Seconds" if has_phases else "Seconds a trial", f"Test {notation.title}"
        )

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        handles = {}
        for axes, panel in _panel_axes(canvas, frame, comparison):
            for i, learner in enumerate(comparison.learners):
                (seconds, scores), look = frames.points_in(panel, i), styles[learner] | {"ms": 7}
                if len(seconds):
                    axes.plot(seconds, scores, lw=0.6, mfc="white", **look)
                    (filled,) = axes.plot(seconds[-1], scores[-1], ls="", **look)
                    handles[comparison.labels[i]] = filled
            axes.set_xscale("log")
            style.plain_log_ticks(axes.xaxis)
        style.legend(canvas, handles)

    caption = f"Test {notation.label} against the time to tune, refit and score once."
    if has_phases:
        caption = (
            f"Test {notation.label} against time. An open marker is one fit with the chosen "
            "settings. A filled one is the tuning, whose time also depends on the size of the grid."
        )
    return Figure(
        f"{comparison.experiment}-time",
        caption,
        make_frame,
        plot,
        (6.4, 3.0 + 0.1 * len(comparison.arms)),
    )


def _records(comparison: Comparison, learner: int, datasets: list[str]) -> list[Record]:
    samples = (comparison.evidence.sample(comparison.arms[learner], name) for name in datasets)
    return [record for sample in samples for record in sample.records.values()]


def against_rounds(comparison: Comparison, styles: Styles) -> list[Figure]:
    """The CV score against boosting rounds, if some learner was tuned over its rounds alone."""
    notation = notation_of(comparison.measure)
    boosters = [
        i
        for i in range(len(comparison.arms))
        for record in _records(comparison, i, comparison.datasets)[:1]
        if list(record.surface["axes"]) == [ROUNDS] and len(record.surface["scores"]) > 2
        if all(type(rounds) is int for rounds in record.surface["axes"][ROUNDS])
    ]

    def make_frame() -> pd.DataFrame:
        rows = []
        for panel, datasets in _panels(comparison).items():
            for i in boosters:
                if records := _records(comparison, i, datasets):
                    curve = np.mean([record.surface["scores"] for record in records], axis=0)
                    rounds = records[0].surface["axes"][ROUNDS]
                    rows += frames.points(
                        i, comparison.labels[i], rounds, curve * notation.factor, panel
                    )
        return frames.frame_of(rows, "Rounds", f"CV {notation.title}")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        handles = {}
        for axes, panel in _panel_axes(canvas, frame, comparison):
            for i in boosters:
                (rounds, scores), look = frames.points_in(panel, i), styles[comparison.learners[i]]
                if len(rounds):
                    (handles[comparison.labels[i]],) = axes.plot(
                        rounds, scores, markevery=4, **look
                    )
        style.legend(canvas, handles)

    caption = (
        f"CV {notation.label} against boosting rounds. "
        "A model that stopped early keeps its last value."
    )
    name = f"{comparison.experiment}-rounds"
    return [Figure(name, caption, make_frame, plot)] if boosters else []


def inside_weighted_forest(comparison: Comparison, styles: Styles) -> list[Figure]:
    """The trees' errors and the heaviest tree of the weighted-vote forest, if the run has it.

    They show the first repeat on one dataset: iris if it is there, or else a numeric one.
    """
    known = comparison.evidence.run.datasets
    for i, learner in enumerate(comparison.learners):
        for name in sorted(
            comparison.datasets, key=lambda d: (known[d].categorical.any(), d != "iris")
        ):
            for record in _records(comparison, i, [name])[:1]:
                if "tree_errors" in record.details:
                    colour = styles[learner]["color"]
                    return [
                        _tree_errors(known[name], record, colour),
                        _tree(known[name], record, colour),
                    ]
    return []


def _tree_errors(dataset: Dataset, record: Record, colour: str) -> Figure:
    """A histogram of the out-of-bag errors of the forest's trees."""
    counts, edges = np.histogram(np.multiply(record.details["tree_errors"], 100), 12)

    def make_frame() -> pd.DataFrame:
        bars = frames.points("trees", "", (edges[1:] + edges[:-1]) / 2, counts)
        return frames.frame_of(bars, "A tree's out-of-bag error (%)", "Trees")

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        axes, (errors, trees) = canvas.subplots(), frames.points_in(frame, "trees")
        axes.hist(errors, edges, weights=trees, color=colour, ec="white")
        axes.set(**frames.axis_titles(frame))

    caption = (
        f"The weighted-vote forest on {dataset.name}, first repeat. "
        "A tree's weight is 1 minus this error."
    )
    return Figure("weighted-forest-errors", caption, make_frame, plot, (4.6, 2.6))


def _tree(dataset: Dataset, record: Record, colour: str) -> Figure:
    """The top of the tree with the largest weight. Its frame lists a node after its children."""
    names = dict(enumerate(column.name for column in dataset.columns))

    def nodes(node: dict[str, Any], depth: int) -> Iterator[tuple[str, int]]:
        for child in node.get("children", ()):
            yield from nodes(child, depth + 1)
        if "children" in node:
            text = short(names.get(node["attribute"], "a blank"), 14)
            if "levels" in node:
                text += f" in {len(node['levels'])} of its levels"
            else:
                text += f" ≤ {node['threshold']:.3g}"
        else:
            text = short(dataset.classes[node["label"]], 15) + ("" if node["leaf"] else " …")
        yield f"{text}\n{node['rows']} rows", depth

    def make_frame() -> pd.DataFrame:
        return pd.DataFrame(nodes(record.details["heaviest_tree"], 0), columns=["Series", "Depth"])

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        axes, leaves = canvas.subplots(), count()
        without_parent: dict[int, list[float]] = {}  # at each depth, the x of such nodes
        for text, depth in frame.itertuples(index=False):
            children = without_parent.pop(depth + 1, [])
            x = float(np.mean(children) if children else next(leaves))
            without_parent.setdefault(depth, []).append(x)
            for child_x in children:
                axes.plot([x, child_x], [-depth, -depth - 1], color=MUTED, linewidth=1)
            box = {"boxstyle": "round", "fc": "white", "ec": RULE if children else colour}
            axes.text(x, -depth, text, ha="center", va="center", bbox=box, fontsize=7.5, color=INK)
        axes.margins(0.1)
        axes.set_axis_off()

    caption = (
        "That forest's heaviest tree, to three levels. Rows that meet a condition go left, and "
        "thresholds are in preprocessed units. An ellipsis marks a branch that goes on."
    )
    return Figure("weighted-forest-tree", caption, make_frame, plot, (6.8, 3.2))
