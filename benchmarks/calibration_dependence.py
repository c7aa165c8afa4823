"""False verdicts where rows depend on each other, and false finds where they do not.

Tables go through the product's own search, resampling, metric and test. The learners are untuned,
to be quick: five nearest neighbours and a forest, both of which exploit a row's relatives.
"""

import time

import numpy as np

from study.analysis.baseline import baseline_guesses
from study.analysis.held_out import HeldOut, unit_estimate
from study.core.errors import StudyError
from study.core.protocol import Protocol
from study.core.trial import Record
from study.data.formats.cells import cells_from_frame
from study.data.user_table import dataset_from_cells
from study.evaluation.resampling import resampling_of
from study.learners.forest.estimators import ForestClassifier
from study.metrics.registry import METRICS
from study.options.reading import TableOptions
from study.stats.paired_tests import holm


def read(frame, **options):
    return dataset_from_cells("t", cells_from_frame("t", frame), TableOptions(**options))


def neighbours(X, y, new):
    distances = (((new[:, None] - X) / np.maximum(X.std(axis=0), 1e-9)) ** 2).sum(axis=2)
    return np.eye(y.max() + 1)[y[distances.argsort(axis=1)[:, :5]]].sum(axis=1).argmax(axis=1)


def forest(X, y, new):
    return ForestClassifier(50, random_state=0).fit(X, y).predict(new)


def beats_baseline(dataset) -> bool:
    """In balanced accuracy where a class is rare, since error would then never show a winner."""
    is_even = dataset.class_counts.max() < 0.6 * len(dataset.y)
    metric = METRICS["error" if is_even else "balanced-accuracy"]
    resampling = resampling_of(Protocol(resampling="cv", metric=metric.name), dataset)
    X, y = dataset.X, dataset.y
    splits = [resampling.split(0, fold) for fold in range(resampling.folds)]
    splits = [
        (train, test)
        for train, test in splits
        if metric.suits_test_set(y[test], len(dataset.classes), dataset.positive)
        and np.ptp(y[train])
    ]
    records = [
        Record("", 0, rows=test.tolist(), truth=y[test].tolist(), guess=metric.best_guess(y[train]))
        for train, test in splits
    ]
    guesses = zip(splits, baseline_guesses(records, metric, dataset), strict=True)
    guessed = [HeldOut(test, np.full(len(test), guess)) for (_, test), guess in guesses]
    gaps = []
    for learner in (neighbours, forest):
        held_out = [HeldOut(test, learner(X[train], y[train], X[test])) for train, test in splits]
        gaps.append(unit_estimate([(1, held_out), (-1, guessed)], metric, resampling))
    return any(gap.significant and (gap.mean < 0) == metric.lower_is_better for gap in holm(gaps))


def measure_dependence(generator, tables: int, seed: int, is_noise: bool) -> dict[str, float]:
    found, false, unsearched, seconds = [], [], [], []
    for number in range(tables):
        frame = generator(np.random.default_rng([seed, number]))
        start = time.process_time()
        try:
            dataset = read(frame)
        except StudyError:  # such as a table of one class
            continue
        seconds.append(time.process_time() - start)
        found.append(bool(dataset.units_note))
        if is_noise:
            false.append(beats_baseline(dataset))
        if is_noise and number % 5 == 0:
            unsearched.append(beats_baseline(read(frame, independent_rows=True)))
    rates = {"found": found, "false verdicts": false, "with random splits": unsearched}
    return {name: 100 * np.mean(rate) for name, rate in rates.items() if rate} | {
        "ms to read": 1000 * np.median(seconds)
    }
