"""The paper's tables: the two-learner view of a run."""

import numpy as np

from study.analysis.claims import relative
from study.analysis.contrasts import Contrast
from study.analysis.results import Results, changed
from study.analysis.statistics import Estimate
from study.analysis.table import (
    Cell,
    Heading,
    Table,
    best_in_bold,
    count_cell,
    dataset_cell,
    numbers,
    p_cell,
    score_cell,
    words,
)
from study.analysis.units import counted, level_text, p_phrase

LEARNERS = ("rf", "svm")
KINDS = {"cv": "CV", "test": "Test"}
TWO_TESTS = (
    "p is the paper's permutation test over the repeats, which share rows, so it rejects far too "
    "often. Corr. p is the Nadeau-Bengio corrected t-test on test scores, Holm-adjusted over these "
    "rows. † marks a win that also passes it."
)


def rf_less_svm(results: Results, experiment: str, **keys: object) -> Contrast:
    first, second = (results.arm(experiment, learner, **keys) for learner in LEARNERS)
    return Contrast(results, first, second)


def _labels(results: Results) -> tuple[str, str]:
    return results.label(LEARNERS[0]), results.label(LEARNERS[1])


def _outcome(contrast: Contrast, name: str, corrected: Estimate | None = None) -> list[Cell]:
    """The nominal winner and the paper's p, then the corrected p where one is given."""
    tested, unit = contrast.permutation(name), contrast.results.unit(contrast.first)
    agrees = corrected is not None and corrected.significant and corrected.mean * tested.mean > 0
    winner = Cell(unit.better(tested.mean, *_labels(contrast.results)), marked=agrees)
    return [winner, p_cell(tested), *([p_cell(corrected)] if corrected else [])]


def _outcome_headings(group: str, corrected: bool) -> list[Heading]:
    return [
        *words("Winner", group=group),
        *numbers(*("p", "Corr. p")[: 1 + corrected], group=group),
    ]


def across_note(what: str, contrast: Contrast, datasets: list[str]) -> str:
    results, estimate = contrast.results, contrast.across(datasets)
    if not estimate.pairs:
        return f"{what}: no results yet."
    unit, (first, second) = results.unit(contrast.first), _labels(results)
    wins, ties, losses = contrast.tally(datasets)
    text = (
        f"{what}, across {counted(estimate.pairs, 'dataset')}: {first} − {second} is "
        f"{unit.difference(estimate)}, {p_phrase(estimate)}. "
        f"{first} wins {wins}, ties {ties} and loses {losses}."
    )
    if counts := contrast.significant_wins(datasets):
        text += f" Significant wins by the paper's test: {counts}."
    return text


def _table(
    name: str,
    caption: str,
    headings: list[Heading],
    cells: dict[str, list[Cell]],
    notes: list[str],
    counted_on: Contrast,
) -> Table:
    """Rows start with the dataset, and end with their number of pairs if any falls short."""
    results = counted_on.results
    pairs = {dataset: counted_on.permutation(dataset).pairs for dataset in cells}
    short = any(count != results.run.study.repeats for count in pairs.values())
    rows = [
        [count_cell(results.run.datasets[d].number), dataset_cell(d), *row]
        + [count_cell(pairs[d])] * short
        for d, row in cells.items()
    ]
    headings = [*numbers("No."), *words("Dataset"), *headings, *numbers("Pairs") * short]
    if not rows:
        return Table(name, caption, headings, rows, ["This run has no such trials."])
    has_tests = any(heading.title == "Corr. p" for heading in headings)
    return Table(name, caption, headings, rows, notes, key=TWO_TESTS * has_tests)


def generalisation_table(results: Results, name: str, task: str) -> Table:
    experiment, labels = "generalisation", _labels(results)
    datasets, by_cv = results.datasets(experiment, task), rf_less_svm(results, experiment)
    corrected, unit = by_cv.corrected_family(datasets), results.unit(by_cv.first)
    headings: list[Heading] = []
    cells: dict[str, list[Cell]] = {dataset: [] for dataset in datasets}
    notes = []
    for score, kind in KINDS.items():
        contrast = rf_less_svm(results, experiment, score=score, preprocessing="best")
        titles = [f"{label} {when}" for label in labels for when in ("before", "after")]
        group, on_test = f"{kind} {unit.title}", score == "test"
        headings += [*numbers(*titles, group=group), *_outcome_headings(group, on_test)]
        for dataset, row in cells.items():
            for learner in LEARNERS:
                arm = results.arm(experiment, learner, score=score)
                ways = [changed(arm, preprocessing=way) for way in ("raw", "scaled")]
                row += best_in_bold(unit, [results.sample(way, dataset).mean for way in ways])
            row += _outcome(contrast, dataset, corrected[dataset] if on_test else None)
        notes.append(across_note(f"{kind} {unit.label}", contrast, datasets))
    notes += [_relative_note(results, score, datasets) for score in KINDS]
    notes.append("Bold is each learner's better value, and the winner is between those.")
    if same := [d for d in datasets if results.run.datasets[d].categorical.all()]:
        notes.append(
            f"No column is numeric, so before and after are the same trials: {', '.join(same)}."
        )
    caption = f"Generalisation on the {task} datasets, before and after preprocessing"
    return _table(name, caption, headings, cells, notes, by_cv)


def _relative_note(results: Results, score: str, datasets: list[str]) -> str:
    parts = []
    for learner in LEARNERS:
        after = results.arm("generalisation", learner, score=score, preprocessing="scaled")
        contrast = Contrast(results, after, changed(after, preprocessing="raw"))
        changes, left_out = contrast.relative_changes(datasets)
        if len(changes):
            mean, median = relative(changes.mean()), relative(float(np.median(changes)))
            skipped = f", leaving out {left_out} with none before" if left_out else ""
            parts.append(f"{results.label(learner)} {mean} (median {median}{skipped})")
    what = f"{'CV' if score == 'cv' else score} {results.unit(after).label}"
    return f"Mean relative change in {what} from preprocessing: {', '.join(parts) or 'none yet'}."


def arithmetic_rise(level: float, error: float, classes: int) -> float:
    """How far flipped labels raise the error of predictions that do not change at all."""
    return level * (1 - error * classes / (classes - 1))


def noise_table(results: Results) -> Table:
    datasets, labels = results.datasets("noise"), _labels(results)
    on_cv = rf_less_svm(results, "noise", score="cv", preprocessing="best-cv", rise=True)
    on_test = rf_less_svm(results, "noise", preprocessing="best-cv", rise=True)
    corrected = rf_less_svm(results, "noise", rise=True).corrected_family(datasets)
    unit, cells = results.unit(on_cv.first), {}
    for name in datasets:
        cv, test = (
            [
                results.sample(changed(contrast.first, learner=(learner,)), name)
                for learner in LEARNERS
            ]
            for contrast in (on_cv, on_test)
        )
        classes = len(results.run.datasets[name].classes)
        expected = [
            [
                arithmetic_rise(
                    sample.records[r].measures["changed"] / sample.records[r].measures["n_train"],
                    sample.untreated[r].cv_score or 0,
                    classes,
                )
                for r in sample.values
                if results.metric("noise") == "error"
            ]
            for sample in cv
        ]
        cells[name] = [
            *best_in_bold(unit, [sample.mean for sample in cv], signed=True),
            *_outcome(on_cv, name),
            *(score_cell(unit, float(np.mean(e)) if e else None, signed=True) for e in expected),
            *best_in_bold(unit, [sample.mean for sample in test], signed=True),
            *_outcome(on_test, name, corrected[name]),
        ]
    cv_group, test_group = (
        f"Rise in {kind} {unit.difference_title}" for kind in ("CV", "clean test")
    )
    headings = [
        *numbers(*labels, group=cv_group),
        *_outcome_headings(cv_group, False),
        *numbers(*labels, group="By arithmetic"),
        *numbers(*labels, group=test_group),
        *_outcome_headings(test_group, True),
    ]
    notes = [
        across_note(f"Rise in CV {unit.label}", on_cv, datasets),
        across_note(f"Rise in clean test {unit.label}", on_test, datasets),
        "Each learner has the preprocessing with its better mean CV score in Tables 2 and 3. "
        "By arithmetic is the rise in CV error if no prediction changed at all. It is smaller for "
        "the worse learner, so judge robustness by the clean test set.",
    ]
    level = level_text(results.experiment("noise").levels[-1])
    caption = f"The effect of corrupting {level} of the training labels"
    return _table("table4", caption, headings, cells, notes, on_cv)


def imbalance_table(results: Results) -> Table:
    datasets, labels = results.datasets("imbalance"), _labels(results)
    by_cv = rf_less_svm(results, "imbalance")
    corrected, unit = by_cv.corrected_family(datasets), results.unit(by_cv.first)
    headings, notes, cells = numbers("Rows deleted"), [], {}
    for name in datasets:
        records = results.sample(by_cv.first, name).records.values()
        deleted = [record.measures["changed"] for record in records]
        cells[name] = [count_cell(round(float(np.mean(deleted))) if deleted else None)]
    for score, kind in KINDS.items():
        contrast = rf_less_svm(results, "imbalance", score=score, preprocessing="best-cv")
        group, on_test = f"{kind} {unit.title}", score == "test"
        headings += [*numbers(*labels, group=group), *_outcome_headings(group, on_test)]
        for name, row in cells.items():
            arms = [changed(contrast.first, learner=(learner,)) for learner in LEARNERS]
            row += best_in_bold(unit, [results.sample(arm, name).mean for arm in arms])
            row += _outcome(contrast, name, corrected[name] if on_test else None)
        notes.append(across_note(f"{kind} {unit.label}", contrast, datasets))
    notes += [
        "Each learner has the preprocessing with its better mean CV score. The best of many CV "
        "scores is optimistic, more so for the SVM, which picks among more candidates. Where its "
        "kernel is nearly flat, the SVM's AUC also depends on the solver's tolerance.",
    ]
    return _table("table5", "Class imbalance", headings, cells, notes, by_cv)


def preprocessing_table(results: Results) -> Table:
    """How much of the SVM's gain depends on what "before" meant."""
    experiment, ways = "generalisation", ("raw", "standardised", "scaled")
    arms = [results.arm(experiment, "svm", preprocessing=way) for way in ways]
    datasets, unit = results.datasets(experiment), results.unit(arms[0])
    cells = {d: best_in_bold(unit, [results.sample(arm, d).mean for arm in arms]) for d in datasets}
    notes = []
    for before, arm in zip(ways[:2], arms, strict=False):
        contrast = Contrast(results, arms[2], arm)
        estimate, changes = contrast.across(datasets), contrast.relative_changes(datasets)[0]
        if len(changes):
            notes.append(
                f"If before means {before}, scaling changes the test {unit.label} by "
                f"{unit.difference(estimate)}, {p_phrase(estimate)}: {relative(changes.mean())} "
                "relative."
            )
    headings = numbers(*(way.capitalize() for way in ways), group=f"SVM test {unit.title}")
    caption = "The SVM under three kinds of input"
    return _table(
        "svm-inputs", caption, headings, cells, notes, Contrast(results, arms[2], arms[0])
    )
