"""Figures of each learner's own results on one dataset."""

from math import ceil
from typing import Any

import numpy as np

from study.analysis import curves
from study.analysis.comparison import Comparison
from study.analysis.importance import importances, most_important_first
from study.analysis.learning_curve import learning_curve
from study.core.dataset import Array, Dataset
from study.core.trial import Record
from study.reporting.figures.risks import decision_figure, distribution_figure
from study.reporting.figures.style import (
    GUIDE,
    HALF_A_PAGE,
    LARGEST,
    LINES,
    Figure,
    Looks,
    legend,
    short,
)
from study.reporting.tables.results import worsening
from study.reporting.text.inputs import inputs_sentence
from study.reporting.text.notation import notation_of

MOST_COLUMNS = 15
MOST_POINTS = 2000
UNIT_SQUARE = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}


def _records(comparison: Comparison, name: str) -> dict[str, list[Record]]:
    """By learner, for those with held-out predictions."""
    samples = (comparison.evidence.sample(arm, name) for arm in comparison.arms)
    scored = [[record for record in s.records.values() if record.rows] for s in samples]
    return {k: records for k, records in zip(comparison.learners, scored, strict=True) if records}


def _figure_name(comparison: Comparison, kind: str, name: str) -> str:
    """Datasets are told apart by their place in the report, since names may be any text."""
    datasets = comparison.evidence.datasets()
    number = f"-{datasets.index(name) + 1}" if len(datasets) > 1 else ""
    return f"{comparison.experiment}-{kind}{number}"


def prediction_figures(comparison: Comparison, name: str, looks: Looks) -> list[Figure]:
    """Those that the records allow."""
    dataset, records = comparison.evidence.run.datasets[name], _records(comparison, name)
    if not dataset.classes:
        return [_against_observed(comparison, dataset, records, looks)] if records else []
    figures = []
    if ranked := {k: own for k, own in records.items() if curves.can_rank(own)}:
        figures.append(_roc(comparison, dataset, ranked, looks))
        figures.append(_precision_recall(comparison, dataset, ranked, looks))
    if stated := {k: own for k, own in records.items() if all(r.probabilities for r in own)}:
        figures.append(_calibration(comparison, dataset, stated, looks))
        if dataset.positive is not None:
            figures += _risk_figures(comparison, dataset, stated, looks)
    return figures


def _square(
    comparison: Comparison,
    name: str,
    caption: str,
    lines: dict[str, tuple[Array, Array]],
    looks: Looks,
    labels: tuple[str, str],
    guide: tuple[float, float] = (0, 1),
) -> Figure:
    """One line a learner in the unit square, and a straight guide between two heights."""
    titles = [comparison.evidence.label(learner) for learner in lines]

    def draw(canvas: Any) -> None:
        axes, keys = canvas.subplots(), {}
        axes.plot([0, 1], guide, **GUIDE)
        for i, (learner, (x, y)) in enumerate(lines.items()):
            look = looks[learner] | {"ls": LINES[i % len(LINES)]}
            if len(x) > curves.MOST_BINS:
                look["marker"] = ""
            keys[titles[i]] = axes.plot(x, y, **look)[0]
        axes.set(xlabel=labels[0], ylabel=labels[1], **UNIT_SQUARE)
        legend(canvas, keys, columns=2)

    caption = f"{caption} {inputs_sentence(comparison, list(lines))}"
    return Figure(name, caption, draw, (HALF_A_PAGE, 3.2 + 0.2 * ceil(len(lines) / 2)))


def _averaging(dataset: Dataset) -> str:
    if dataset.positive is None:
        return "of each class against the rest, averaged over the splits and the classes"
    return f"for the class “{dataset.classes[dataset.positive]}”, averaged over the splits"


def _roc(
    comparison: Comparison, dataset: Dataset, records: dict[str, list[Record]], looks: Looks
) -> Figure:
    lines = {
        learner: (np.append(0, curves.GRID), np.append(0, curves.roc(own, dataset)))
        for learner, own in records.items()
    }
    caption = (
        f"{dataset.name}: ROC curves {_averaging(dataset)}. Random guessing gives the diagonal."
    )
    labels = "False positive rate (1 − specificity)", "True positive rate (sensitivity)"
    name = _figure_name(comparison, "roc-curve", dataset.name)
    return _square(comparison, name, caption, lines, looks, labels)


def _precision_recall(
    comparison: Comparison, dataset: Dataset, records: dict[str, list[Record]], looks: Looks
) -> Figure:
    lines = {k: (curves.GRID, curves.precision_recall(own, dataset)) for k, own in records.items()}
    chance = 1 / len(dataset.classes)
    if dataset.positive is not None:
        truth = np.concatenate([record.truth for record in next(iter(records.values()))])
        chance = float(np.mean(truth == dataset.positive))
    caption = (
        f"{dataset.name}: precision-recall curves {_averaging(dataset)}. Random guessing gives "
        "the horizontal line."
    )
    labels = "Recall (sensitivity)", "Precision (positive predictive value)"
    name = _figure_name(comparison, "precision-recall", dataset.name)
    return _square(comparison, name, caption, lines, looks, labels, guide=(chance, chance))


def _calibration(
    comparison: Comparison, dataset: Dataset, records: dict[str, list[Record]], looks: Looks
) -> Figure:
    lines = {learner: curves.calibration(own, dataset) for learner, own in records.items()}
    subject = "each row's likeliest class"
    if dataset.positive is not None:
        subject = f"the class “{dataset.classes[dataset.positive]}”"
    caption = (
        f"{dataset.name}: calibration of the probability of {subject}, in bins of about equally "
        "many held-out predictions. On the diagonal, a probability means what it says."
    )
    name = _figure_name(comparison, "calibration", dataset.name)
    labels = "Predicted probability", "Observed share"
    return _square(comparison, name, caption, lines, looks, labels)


def _risk_figures(
    comparison: Comparison, dataset: Dataset, records: dict[str, list[Record]], looks: Looks
) -> list[Figure]:
    assert dataset.positive is not None
    label = comparison.evidence.label
    risks = {label(k): curves.held_out_risks(own, dataset.positive) for k, own in records.items()}
    colours = {label(learner): looks[learner]["color"] for learner in records}
    subject = (
        f"the class “{dataset.classes[dataset.positive]}”, from the held-out predictions of all "
        f"splits. {inputs_sentence(comparison, list(records))}"
    )
    return [
        decision_figure(
            _figure_name(comparison, "decision-curve", dataset.name),
            f"{dataset.name}: decision curves for {subject}",
            {"": risks},
            colours,
        ),
        distribution_figure(
            _figure_name(comparison, "risks", dataset.name),
            f"{dataset.name}: distribution of the risks of {subject}",
            risks,
        ),
    ]


def _against_observed(
    comparison: Comparison, dataset: Dataset, records: dict[str, list[Record]], looks: Looks
) -> Figure:
    points = {learner: curves.observed_and_predicted(own) for learner, own in records.items()}
    titles = {learner: comparison.evidence.label(learner) for learner in points}
    step = ceil(max(len(observed) for observed, _ in points.values()) / MOST_POINTS)
    columns = min(len(points), 3)
    rows, target = ceil(len(points) / columns), short(dataset.target)

    def draw(canvas: Any) -> None:
        panels = canvas.subplots(rows, columns, squeeze=False).ravel()
        values = np.concatenate([part for pair in points.values() for part in pair])
        ends = values.min(), values.max()
        for axes, (learner, (observed, predicted)) in zip(panels, points.items(), strict=False):
            look = {"color": looks[learner]["color"], "ms": 3, "mew": 0, "alpha": 0.5}
            axes.plot(observed[::step], predicted[::step], "o", **look)
            axes.plot(ends, ends, **GUIDE)
            axes.set_title(short(titles[learner]), fontsize=8.5)
        for axes in panels[len(points) :]:
            axes.remove()
        canvas.supxlabel(f"Observed {target}", fontsize=8.5)
        canvas.supylabel(f"Predicted {target}", fontsize=8.5)

    drawn = "Each row is drawn once" if step == 1 else f"One row in {step} is drawn"
    caption = (
        f"{dataset.name}: predicted against observed. {drawn}, with its first held-out "
        "prediction. Perfect predictions would lie on the diagonal. "
        f"{inputs_sentence(comparison, list(points))}"
    )
    name = _figure_name(comparison, "predicted", dataset.name)
    return Figure(name, caption, draw, (1.2 + 1.9 * columns, 0.6 + 2.2 * rows))


def importance_figures(comparison: Comparison, name: str, looks: Looks) -> list[Figure]:
    """None unless the records hold an importance."""
    if not (found := importances(comparison, name)):
        return []
    columns = comparison.evidence.run.datasets[name].columns
    height = max(0.25, 0.11 * len(found))  # of one column's row
    shown = most_important_first(found)[: min(MOST_COLUMNS, int((LARGEST[1] - 1.5) / height))]
    factor, xlabel = notation_of(comparison.measure).factor, worsening(comparison)
    learners, labels = comparison.learners, comparison.labels

    def draw(canvas: Any) -> None:
        axes, keys, places = canvas.subplots(), {}, np.arange(len(shown))
        axes.axvline(0, **GUIDE)
        for i, (place, own) in enumerate(found.items()):
            heights = places + 0.7 * ((i + 0.5) / len(found) - 0.5)
            mean, sd = own.mean[shown] * factor, own.sd[shown] * factor
            look = looks[learners[place]]
            axes.hlines(heights, mean - sd, mean + sd, color=look["color"], linewidth=1, gid="sd")
            keys[labels[place]] = axes.plot(mean, heights, ls="", **look)[0]
        axes.set_yticks(places, [short(columns[column].name) for column in shown])
        axes.tick_params(axis="y", length=0)
        axes.set(xlabel=f"{xlabel} when shuffled", ylim=(len(shown) - 0.5, -0.5))
        legend(canvas, keys, columns=3)

    which = f"the {len(shown)} columns that matter most"
    caption = (
        f"{name}: permutation importance of {which if len(shown) < len(columns) else 'each column'}"
        ", on held-out rows. Bars reach one standard deviation over the splits to each side. "
        + inputs_sentence(comparison, [learners[place] for place in found])
    )
    size = 5.2, 1.1 + len(shown) * height
    return [Figure(_figure_name(comparison, "importance", name), caption, draw, size)]


def learning_curve_figure(comparison: Comparison, name: str, looks: Looks) -> Figure:
    notation = notation_of(comparison.measure)
    lines = [learning_curve(comparison.evidence, arm, name) for arm in comparison.arms]
    learners, labels = comparison.learners, comparison.labels

    def draw(canvas: Any) -> None:
        axes, keys = canvas.subplots(), {}
        for learner, label, points in zip(learners, labels, lines, strict=True):
            rows, look = [point.rows for point in points], looks[learner]
            scores = np.array([(p.score.mean, p.score.low, p.score.high) for p in points], float)
            mean, low, high = scores.reshape(-1, 3).T * notation.factor
            axes.fill_between(rows, low, high, color=look["color"], alpha=0.13, linewidth=0)
            keys[label] = axes.plot(rows, mean, **look)[0]
        axes.set(xlabel="Training rows", ylabel=f"Test {notation.title}")
        axes.set_xlim(left=0)
        axes.grid()
        legend(canvas, keys, columns=3)

    caption = (
        f"{name}: test {notation.label} against the number of training rows, with 95% intervals. "
        "A curve that still improves at its right end suggests that more rows would help. "
        + inputs_sentence(comparison)
    )
    return Figure(_figure_name(comparison, "sizes", name), caption, draw, (5.2, 3.4))
