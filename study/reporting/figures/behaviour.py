"""Figures on how learners behave: under damage, over rounds, in time, and inside a forest."""

from itertools import count
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.core.dataset import Dataset
from study.core.trial import Record
from study.learners.search import ROUNDS
from study.reporting.figures.style import (
    INK,
    MUTED,
    RULE,
    Figure,
    Looks,
    legend,
    plain_log_ticks,
    short,
)
from study.reporting.tables.general import level_curves, pooled, pools
from study.reporting.text.notation import notation_of

MOST_PANELS = 3


def _panels(canvas: Any, comparison: Comparison) -> list[tuple[Any, list[str]]]:
    """One plot for each set of datasets whose scores can be averaged."""
    shown = list(pools(comparison).items())[:MOST_PANELS]
    panels = canvas.subplots(1, len(shown), squeeze=False)[0]
    for axes, (title, datasets) in zip(panels, shown, strict=True):
        axes.set_title(short(title) + " datasets" * (len(datasets) > 1), fontsize=8.5)
        axes.grid()
    return [(axes, datasets) for axes, (_, datasets) in zip(panels, shown, strict=True)]


def against_level(comparison: Comparison, looks: Looks) -> Figure:
    notation, title = (
        notation_of(comparison.measure),
        comparison.evidence.title(comparison.experiment),
    )

    def draw(canvas: Any) -> None:
        keys = {}
        for axes, datasets in _panels(canvas, comparison):
            levels, curves = level_curves(comparison, datasets)
            percents = np.multiply(levels, 100)
            for learner, label, curve in zip(
                comparison.learners, comparison.labels, curves, strict=True
            ):
                keys[label] = axes.plot(percents, curve * notation.factor, **looks[learner])[0]
            axes.set(xticks=percents, xlabel="Level (%)", ylabel=f"Test {notation.title}")
        legend(canvas, keys, columns=3 if len(keys) > 4 else 4)

    caption = f"{title}: test {notation.label} against the level. Only training rows are changed."
    return Figure(f"{comparison.experiment}-levels", caption, draw)


def bias_and_variance(comparison: Comparison, looks: Looks) -> Figure:
    evidence, datasets = comparison.evidence, comparison.datasets

    def draw(canvas: Any) -> None:
        colours = [looks[learner]["color"] for learner in comparison.learners]
        for axes, score in zip(
            canvas.subplots(1, 2, sharey=True), ("bias", "variance"), strict=True
        ):
            means = [
                100 * pooled(evidence, changed(a, score=score), datasets) for a in comparison.arms
            ]
            axes.bar_label(
                axes.barh(range(len(means)), means, color=colours), fmt="%.1f", padding=3
            )
            axes.set_yticks(range(len(means)), [short(label) for label in comparison.labels])
            axes.set_title(score.capitalize(), fontsize=8.5)
            axes.set(xlabel="Percent", ylim=(len(means) - 0.4, -0.6))
            axes.margins(x=0.15)

    caption = (
        "Bias is how often a row's most common prediction is wrong, and variance how often a "
        "repeat departs from it. Under 0-1 loss they do not add up to the error."
    )
    return Figure(
        f"{comparison.experiment}-bars", caption, draw, (6, 1 + 0.3 * len(comparison.arms))
    )


def against_time(comparison: Comparison, looks: Looks) -> Figure:
    evidence, notation = comparison.evidence, notation_of(comparison.measure)
    samples = (evidence.sample(a, d) for a in comparison.arms for d in comparison.datasets)
    is_apart = all(record.timings for sample in samples for record in sample.records.values())

    def draw(canvas: Any) -> None:
        keys = {}
        for axes, datasets in _panels(canvas, comparison):
            for learner, label, arm in zip(
                comparison.learners, comparison.labels, comparison.arms, strict=True
            ):
                records = [r for d in datasets for r in evidence.sample(arm, d).records.values()]
                if not records:
                    continue
                score = pooled(evidence, arm, datasets) * notation.factor
                times = [
                    [r.timings[p] for p in ("fit", "tuning")] if is_apart else [r.seconds]
                    for r in records
                ]
                seconds, look = np.mean(times, axis=0).clip(1e-3), looks[learner]
                ends = look | {"ms": 7, "lw": 0.6, "mfc": "white", "label": f"One fit of {label}"}
                axes.plot(seconds, [score] * len(seconds), **ends | {"gid": "guide"})
                axes.plot(seconds[:-1], [score] * is_apart, **ends)
                keys[label] = axes.plot(seconds[-1], score, ms=7, ls="", **look)[0]
            axes.set(
                xscale="log",
                xlabel="Seconds" if is_apart else "Seconds a trial",
                ylabel=f"Test {notation.title}",
            )
            plain_log_ticks(axes.xaxis)
        legend(canvas, keys)

    caption = f"Test {notation.label} against the time to tune, refit and score once."
    if is_apart:
        caption = (
            f"Test {notation.label} against time. An open marker is one fit with the chosen "
            "settings. A filled one is the tuning, whose time also depends on the size of the grid."
        )
    return Figure(
        f"{comparison.experiment}-time", caption, draw, (6.4, 3.0 + 0.1 * len(comparison.arms))
    )


def _records(comparison: Comparison, learner: int, datasets: list[str]) -> list[Record]:
    samples = (comparison.evidence.sample(comparison.arms[learner], name) for name in datasets)
    return [record for sample in samples for record in sample.records.values()]


def against_rounds(comparison: Comparison, looks: Looks) -> list[Figure]:
    """None unless some learner was tuned over its rounds alone."""
    notation = notation_of(comparison.measure)
    boosters = [
        i
        for i in range(len(comparison.arms))
        for record in _records(comparison, i, comparison.datasets)[:1]
        if list(record.surface["axes"]) == [ROUNDS] and len(record.surface["scores"]) > 2
        if all(type(rounds) is int for rounds in record.surface["axes"][ROUNDS])
    ]

    def draw(canvas: Any) -> None:
        keys = {}
        for axes, datasets in _panels(canvas, comparison):
            for i in boosters:
                if records := _records(comparison, i, datasets):
                    curve = np.mean([record.surface["scores"] for record in records], axis=0)
                    look = looks[comparison.learners[i]] | {"markevery": 4}
                    rounds = records[0].surface["axes"][ROUNDS]
                    keys[comparison.labels[i]] = axes.plot(rounds, curve * notation.factor, **look)[
                        0
                    ]
            axes.set(xlabel="Rounds", ylabel=f"CV {notation.title}")
        legend(canvas, keys)

    caption = (
        f"CV {notation.label} against boosting rounds. "
        "A model that stopped early keeps its last value."
    )
    return [Figure(f"{comparison.experiment}-rounds", caption, draw)] if boosters else []


def inside_weighted_forest(comparison: Comparison, looks: Looks) -> list[Figure]:
    """For the first repeat on one dataset: iris if it is there, else a numeric one."""
    known = comparison.evidence.run.datasets
    for i, learner in enumerate(comparison.learners):
        for name in sorted(
            comparison.datasets, key=lambda d: (known[d].categorical.any(), d != "iris")
        ):
            for record in _records(comparison, i, [name])[:1]:
                if "tree_errors" in record.details:
                    colour = looks[learner]["color"]
                    return [
                        _tree_errors(known[name], record, colour),
                        _tree(known[name], record, colour),
                    ]
    return []


def _tree_errors(dataset: Dataset, record: Record, colour: str) -> Figure:
    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        axes.hist(np.multiply(record.details["tree_errors"], 100), 12, color=colour, ec="white")
        axes.set(xlabel="A tree's out-of-bag error (%)", ylabel="Trees")

    caption = (
        f"The weighted-vote forest on {dataset.name}, first repeat. "
        "A tree's weight is 1 minus this error."
    )
    return Figure("weighted-forest-errors", caption, draw, (4.6, 2.6))


def _tree(dataset: Dataset, record: Record, colour: str) -> Figure:
    def draw(canvas: Any) -> None:
        axes, columns = canvas.subplots(), count()

        def place(node: dict[str, Any], depth: int) -> float:
            if "children" in node:
                below = [place(child, depth + 1) for child in node["children"]]
                x = float(np.mean(below))
                for child_x in below:
                    axes.plot([x, child_x], [-depth, -depth - 1], color=MUTED, linewidth=1)
                names = [column.name for column in dataset.columns]
                column = short(dict(enumerate(names)).get(node["attribute"], "a blank"), 14)
                if "levels" in node:
                    text = f"{column} in {len(node['levels'])} of its levels"
                else:
                    text = f"{column} ≤ {node['threshold']:.3g}"
            else:
                x = float(next(columns))
                text = short(dataset.classes[node["label"]], 15) + ("" if node["leaf"] else " …")
            box = {"boxstyle": "round", "fc": "white", "ec": RULE if "children" in node else colour}
            look = {"ha": "center", "va": "center", "bbox": box, "fontsize": 7.5, "color": INK}
            axes.text(x, -depth, f"{text}\n{node['rows']} rows", **look)
            return x

        place(record.details["heaviest_tree"], 0)
        axes.margins(0.1)
        axes.set_axis_off()

    caption = (
        "That forest's heaviest tree, to three levels. Rows that meet a condition go left, and "
        "thresholds are in preprocessed units. An ellipsis marks a branch that goes on."
    )
    return Figure("weighted-forest-tree", caption, draw, (6.8, 3.2))
