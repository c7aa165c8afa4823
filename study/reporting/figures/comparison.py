"""Figures that compare learners or inputs, dataset by dataset."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.analysis.standings import Standings
from study.reporting.figures.style import (
    INK,
    MOST_ROWS,
    MUTED,
    RULE,
    Figure,
    Looks,
    in_parts,
    legend,
    short,
)
from study.reporting.text.inputs import BY_DATASET, input_note
from study.reporting.text.notation import notation_of
from study.reporting.text.phrases import family
from study.stats.paired_tests import Estimate

MOST_CURVES = 20  # panels in one figure


def name_rows(axes: Any, names: Sequence[str], length: int = 24) -> None:
    axes.set_yticks(range(len(names)), [short(name, length) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def differences(comparison: Standings, looks: Looks) -> list[Figure]:
    shown = [(d, *pair) for d in comparison.datasets for pair in comparison.shown_pairs(d)]
    return in_parts(shown, MOST_ROWS, partial(_differences, comparison, looks))


def _differences(
    comparison: Standings, looks: Looks, shown: Sequence[tuple[str, int, int, Estimate]]
) -> Figure:
    notation, labels, learners = (
        notation_of(comparison.measure),
        comparison.labels,
        comparison.learners,
    )

    def name(dataset: str, a: int, b: int) -> str:
        pair = f"{short(labels[a], 16)} − {short(labels[b], 16)}"
        if len(labels) == 2:
            return short(dataset)
        full = f"{labels[a]} − {labels[b]}"
        if len(comparison.datasets) == 1:
            return short(full, shown=pair)
        return short(f"{dataset}: {full}", shown=f"{short(dataset, 12)}: {pair}")

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        name_rows(axes, [""] * len(shown))
        axes.set_yticklabels([name(*row[:3]) for row in shown])
        axes.axvline(0, color=INK, linewidth=0.8)
        for row, (_, a, b, estimate) in enumerate(shown):
            ahead = learners[a if (estimate.mean < 0) == notation.lower_is_better else b]
            look = looks[ahead] if estimate.mean else {"color": MUTED, "marker": "o"}
            if estimate.low is not None and estimate.high is not None:
                ends = np.array([estimate.low, estimate.high]) * notation.factor
                axes.plot(ends, [row, row], color=look["color"], gid="interval", label="_")
            fill = look["color"] if estimate.significant else "white"
            axes.plot(estimate.mean * notation.factor, row, mfc=fill, ms=6, label="Mean", **look)
        pair = f"{labels[0]} − {labels[1]}," if len(labels) == 2 else "Difference in"
        axes.set_xlabel(f"{pair} test {notation.difference_title}")
        keys = {
            f"Ahead: {label}": axes.plot([], [], markerfacecolor="white", **looks[learner])[0]
            for label, learner in zip(labels, learners, strict=True)
        }
        legend(canvas, keys)

    adjusted = f", adjusted for {family(comparison)}" * (len(comparison.pairs) > 1)
    caption = (
        f"Mean differences with 95% intervals{adjusted}. "
        "A filled marker is a significant difference."
    )
    return Figure(
        f"{comparison.experiment}-differences", caption, draw, (6, 1.2 + 0.2 * len(shown))
    )


def roc_curves(comparison: Comparison, looks: Looks) -> list[Figure]:
    return in_parts(comparison.datasets, MOST_CURVES, partial(_roc_curves, comparison, looks))


def _roc_curves(comparison: Comparison, looks: Looks, datasets: Sequence[str]) -> Figure:
    evidence = comparison.evidence
    columns = min(len(datasets), 4)
    rows, rates = ceil(len(datasets) / columns), np.linspace(0, 1, 101)

    def mean_curve(name: str, arm: Any) -> Any:
        from sklearn.metrics import roc_curve

        positive, curves = evidence.run.datasets[name].positive, []
        for record in evidence.sample(changed(arm, preprocessing="best-cv"), name).records.values():
            false, true, _ = roc_curve(record.truth, record.scores, pos_label=positive)
            curves.append(np.interp(rates, false, true))
        return np.mean(curves, axis=0) if curves else np.full(len(rates), np.nan)

    def draw(canvas: Any) -> None:
        panels, keys = canvas.subplots(rows, columns, squeeze=False).ravel(), {}
        for axes, name in zip(panels, datasets, strict=False):
            axes.plot([0, 1], [0, 1], color=RULE, gid="guide")
            for i, arm in enumerate(comparison.arms):
                look = {
                    "color": looks[comparison.learners[i]]["color"],
                    "ls": ("-", "--", ":")[i % 3],
                }
                keys[comparison.labels[i]] = axes.plot(
                    [0, *rates], [0, *mean_curve(name, arm)], **look
                )[0]
            axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.set_title(short(name, 18), fontsize=8.5)
        for axes in panels[len(datasets) :]:
            axes.remove()
        canvas.supxlabel("False positive rate", fontsize=8.5)
        canvas.supylabel("True positive rate", fontsize=8.5)
        legend(canvas, keys)

    caption = "ROC curves on the test rows, averaged over the repeats at each false positive rate."
    caption += f" {input_note(evidence, comparison.experiment, BY_DATASET)}"
    size = (max(1.7 * columns, 3.6), max(1.6 * rows + 0.6, 3.2))
    return Figure(f"{comparison.experiment}-roc", caption, draw, size)
