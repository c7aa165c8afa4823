"""Tables for any datasets and any number of learners."""

from itertools import product

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.contrasts import Contrast
from study.analysis.results import Results, changed
from study.analysis.statistics import TOO_FEW, Estimate, Ranking, holm
from study.analysis.table import (
    INTERVAL_TITLES,
    Cell,
    Table,
    best_in_bold,
    count_cell,
    dataset_cell,
    interval_cells,
    numbers,
    p_cell,
    score_cell,
    words,
)
from study.analysis.units import Unit, counted, level_text, p_phrase, unit_of
from study.data.dataset import Array
from study.spec import Arm
from study.tuning.remedies import REMEDIES
from study.tuning.splits import share_of

TWO_DECIMALS = Unit("", decimals=2)
REMEDY_SCORES = ("auc", "average-precision", "balanced-accuracy", "recall")
OTHER_MEASURES = ("sse", "mae", "out_of_bag_error", "out_of_bag_share", "leaves", "seconds")


def datasets_table(results: Results) -> Table:
    run, rows = results.run, []
    for name in results.datasets():
        data = run.datasets[name]
        if data.is_test is not None:
            tested = int(data.is_test.sum())
        else:
            tested = share_of(len(data.y), run.study.protocol.test_fraction)
        ratio = data.class_counts.min() / data.class_counts.max() if data.classes else None
        sizes = (
            len(data.y),
            len(data.y) - tested,
            tested,
            len(data.columns),
            len(data.classes) or None,
        )
        rows.append(
            [
                count_cell(data.number),
                dataset_cell(name),
                *map(count_cell, sizes),
                score_cell(TWO_DECIMALS, ratio),
            ]
        )
    headings = [
        *numbers("No."),
        *words("Dataset"),
        *numbers("All", "Training", "Test", group="Rows"),
        *numbers("Attributes", "Classes", "Class ratio"),
    ]
    has_classes = any(data.classes for data in run.datasets.values())
    notes = ["The class ratio is the smallest class over the largest."] * has_classes
    if any(data.groups is not None for data in run.datasets.values()):
        notes.append("Groups are kept whole, so the sizes of a grouped dataset's splits vary.")
    numbered = any(data.number for data in run.datasets.values())
    shown = slice(0 if numbered else 1, None if has_classes else -2)
    return Table("table1", "The datasets", headings[shown], [row[shown] for row in rows], notes)


def scores_table(comparison: Comparison, score: str) -> Table:
    results, unit, datasets = comparison.results, comparison.unit, comparison.datasets
    means = np.column_stack(
        [results.means(changed(a, score=score), datasets) for a in comparison.arms]
    )
    rows = [
        [dataset_cell(d), *best_in_bold(unit, row)] for d, row in zip(datasets, means, strict=True)
    ]
    headings = [*words("Dataset"), *numbers(*comparison.labels)]
    if score == "test":
        headings += numbers("Baseline")
        for dataset, row in zip(datasets, rows, strict=True):
            row.append(score_cell(unit, comparison.baseline(dataset)))
    notes = [
        "Means over the repeats, with preprocessing chosen by CV score in each. Bold is the best "
        "mean, significant or not. The baseline always gives the most common class, or the mean."
        if score == "test"
        else "The best of many CV scores is optimistic, so compare learners by their test scores."
    ]
    caption = f"{'Test' if score == 'test' else 'CV'} {unit.title}{comparison.condition}"
    return Table(f"{comparison.experiment}-{score}", caption, headings, rows, notes)


def corrected_table(comparison: Comparison) -> Table:
    unit, labels = comparison.unit, comparison.labels
    rows = [
        [
            dataset_cell(dataset),
            Cell(f"{labels[a]} − {labels[b]}"),
            *interval_cells(unit, estimate),
            p_cell(estimate),
            Cell(
                unit.better(estimate.mean, labels[a], labels[b])
                if estimate.significant
                else "not shown"
            ),
            count_cell(estimate.pairs),
        ]
        for dataset in comparison.datasets
        for a, b, estimate in comparison.shown_pairs(dataset)
    ]
    headings = [
        *words("Dataset", "Pair"),
        *numbers(*INTERVAL_TITLES, group=f"Difference in test {unit.difference_title}"),
        *numbers("Holm p"),
        *words("Better"),
        *numbers("Pairs"),
    ]
    notes = [
        f"p is adjusted for {comparison.family}, and the intervals are not. "
        "Not shown does not mean equal: read the interval."
    ]
    if len(labels) > 4:
        notes.append("Only each dataset's leader's pairs are listed. The adjustment covers all.")
    if any(data.is_test is not None for data in comparison.results.run.datasets.values()):
        notes.append(
            "With a separate test file, the standard error comes from resampling its rows."
        )
    caption = f"The corrected test, dataset by dataset{comparison.condition}"
    return Table(f"{comparison.experiment}-corrected", caption, headings, rows, notes)


def friedman_note(ranking: Ranking) -> str:
    phrase = p_phrase(Estimate(0, ranking.datasets, ranking.friedman_p))
    return f"Friedman test across {counted(ranking.datasets, 'dataset')}: {phrase}."


def ranks_table(comparison: Comparison, ranking: Ranking) -> Table:
    labels, rows = comparison.labels, []
    nobody = TOO_FEW if ranking.friedman_p is None else "none"
    for a in ranking.order:
        beaten = []
        for b in ranking.order:
            if a != b and ranking.differ(a, b):
                first, second = sorted((a, b))
                mean = ranking.pairs[first, second].mean
                if comparison.unit.better(mean, labels[first], labels[second]) == labels[a]:
                    beaten.append(labels[b])
        rank = score_cell(TWO_DECIMALS, ranking.mean_ranks[a])
        rows.append([Cell(labels[a]), rank, Cell(", ".join(beaten) or nobody)])
    headings = [*words("Learner"), *numbers("Mean rank"), *words("Significantly better than")]
    notes = [friedman_note(ranking), "Rank 1 is best, and learners that tie share their ranks."]
    caption = f"Mean ranks by test {comparison.unit.label}{comparison.condition}"
    return Table(f"{comparison.experiment}-ranks", caption, headings, rows, notes)


def pairs_table(comparison: Comparison, ranking: Ranking) -> Table:
    labels, unit, rows = comparison.labels, comparison.unit, []
    common = comparison.results.run.datasets[comparison.datasets[0]].classes
    for (a, b), estimate in ranking.pairs.items():
        tally = comparison.contrast(a, b).tally(comparison.ranked_datasets)
        mean = score_cell(unit, estimate.mean if common else None, signed=True)
        rows.append(
            [Cell(f"{labels[a]} − {labels[b]}"), mean, *map(count_cell, tally), p_cell(estimate)]
        )
    headings = [*words("Pair"), *numbers("Mean difference", "Wins", "Ties", "Losses", "Holm p")]
    notes = [
        f"Paired permutation tests of the means on the {counted(ranking.datasets, 'dataset')} "
        "that all learners have, Holm-adjusted over all these pairs."
    ]
    caption = f"Every pair of learners across datasets, in test {unit.difference_title}"
    return Table(f"{comparison.experiment}-pairs", caption, headings, rows, notes)


def pools(comparison: Comparison) -> dict[str, list[str]]:
    """The sets of datasets whose scores can be averaged: in regression, each on its own."""
    datasets = comparison.datasets
    if len(datasets) > 1 and comparison.results.run.datasets[datasets[0]].classes:
        return {f"mean of {len(datasets)}": datasets}
    return {name: [name] for name in datasets}


def pooled(results: Results, arm: Arm, datasets: list[str]) -> float:
    """NaN if any dataset lacks it, since means over different datasets cannot be compared."""
    return float(results.means(arm, datasets).mean())


def level_curves(comparison: Comparison, datasets: list[str]) -> tuple[list[float], Array]:
    """The levels from 0, and test scores as [learner, level]."""
    results = comparison.results
    levels = sorted({0.0, *results.experiment(comparison.experiment).levels})

    def at(arm: Arm, level: float) -> Arm:
        own = level in results.experiment(arm.experiment).levels
        return changed(arm, level=level, experiment=arm.experiment if own else "generalisation")

    scores = [
        [pooled(results, at(a, level), datasets) for level in levels] for a in comparison.arms
    ]
    return levels, np.array(scores)


def levels_table(comparison: Comparison) -> Table:
    results, unit, rows = comparison.results, comparison.unit, []
    for pool, datasets in pools(comparison).items():
        levels, curves = level_curves(comparison, datasets)
        for label, arm, curve in zip(comparison.labels, comparison.arms, curves, strict=True):
            rise = Contrast(results, changed(arm, rise=True, level=levels[-1]), 0.0)
            estimate = rise.across(datasets) if len(datasets) > 1 else rise.corrected(datasets[0])
            scores = [score_cell(unit, score) for score in curve]
            rows.append([Cell(pool), Cell(label), *scores, *interval_cells(unit, estimate)])
    headings = [
        *words("Datasets", "Learner"),
        *numbers(*map(level_text, levels), group=f"Test {unit.title} at level"),
        *numbers(*INTERVAL_TITLES, group=f"Change, 0% to {level_text(levels[-1])}"),
    ]
    caption = f"{results.title(comparison.experiment)}: {unit.label} on the untouched test set"
    return Table(f"{comparison.experiment}-levels", caption, headings, rows)


def remedies_table(comparison: Comparison) -> Table:
    results, datasets = comparison.results, comparison.datasets
    remedies = results.experiment(comparison.experiment).remedies
    own = results.metric(comparison.experiment)
    has = [
        s
        for s in REMEDY_SCORES
        if np.isfinite(pooled(results, changed(comparison.arms[0], score=s), datasets))
    ]
    scores = list(dict.fromkeys([own, *has]))
    arms = [changed(arm, remedy=remedy) for arm, remedy in product(comparison.arms, remedies)]
    rows = [[Cell(results.label(a.learner[0])), Cell(REMEDIES[a.remedy].label)] for a in arms]
    headings = words("Learner", "Remedy")
    treated = [arm for arm in arms if arm.remedy != remedies[0]]
    for score in scores:
        unit = unit_of(score)
        headings += numbers("Mean", "Holm p", group=unit.title[0].upper() + unit.title[1:])
        contrasts = [
            Contrast(results, changed(a, score=score), changed(a, score=score, remedy=remedies[0]))
            for a in treated
        ]
        tests = [
            c.across(datasets) if len(datasets) > 1 else c.corrected(datasets[0]) for c in contrasts
        ]
        adjusted = dict(zip(treated, holm(tests), strict=True))
        for arm, row in zip(arms, rows, strict=True):
            row.append(score_cell(unit, pooled(results, changed(arm, score=score), datasets)))
            row.append(p_cell(adjusted[arm]) if arm in adjusted else Cell(""))
    notes = [
        f"p tests the difference from the same learner with {REMEDIES[remedies[0]].label}, "
        f"adjusted over all {len(treated)} in its column. A claim is adjusted over its own parts "
        "only, so its p can be smaller.",
        f"Every model was tuned for {unit_of(own).label}. "
        "Scores on labels use each learner's own threshold.",
    ]
    caption = f"Test scores under each remedy, over {counted(len(datasets), 'dataset')}"
    return Table(f"{comparison.experiment}-by-remedy", caption, headings, rows, notes)


def measures_table(comparison: Comparison, name: str, scores: tuple[str, ...]) -> Table:
    """Each learner's mean of each score that some learner has."""
    results = comparison.results
    places = list(product(pools(comparison).items(), comparison.arms))
    columns = {
        score: [pooled(results, changed(arm, score=score), pool[1]) for pool, arm in places]
        for score in scores
    }
    columns = {score: values for score, values in columns.items() if np.isfinite(values).any()}
    units = [results.unit(changed(comparison.arms[0], score=score)) for score in columns]
    rows = [
        [Cell(pool[0]), Cell(results.label(arm.learner[0]))]
        + [
            score_cell(unit, values[i])
            for unit, values in zip(units, columns.values(), strict=True)
        ]
        for i, (pool, arm) in enumerate(places)
    ]
    kinds = {"test": "test ", "cv": "CV "}
    titles = [kinds.get(score, "") + unit.title for score, unit in zip(columns, units, strict=True)]
    headings = [*words("Datasets", "Learner"), *numbers(*(t[0].upper() + t[1:] for t in titles))]
    caption = f"{results.title(comparison.experiment)}: means by learner"
    return Table(f"{comparison.experiment}-{name}", caption, headings, rows)
