"""False verdicts where rows depend on each other, and false finds where they do not.

Tables go through the product's own search, resampling, metric and test. The learners are untuned,
to be quick: five nearest neighbours and a forest, both of which exploit a row's relatives.
"""

import time

import numpy as np

from study.analysis.baseline import baseline_guesses
from study.analysis.held_out import HeldOut, held_out_estimate
from study.core.errors import StudyError
from study.core.protocol import Protocol
from study.core.trial import Record
from study.data.formats.frame_cells import cells_from_frame
from study.data.user_table import dataset_from_cells
from study.evaluation.resampling import resampling_of
from study.learners.forest.estimators import ForestClassifier
from study.learners.risks import for_every_class
from study.metrics.registry import METRICS
from study.options.reading import TableOptions
from study.stats.paired_tests import holm
from study.studies.default_metric import default_metric


def read(frame, **options):
    return dataset_from_cells("t", cells_from_frame("t", frame), TableOptions(**options))


def neighbours(X, y, new):
    distances = (((new[:, None] - X) / np.maximum(X.std(axis=0), 1e-9)) ** 2).sum(axis=2)
    return np.eye(y.max() + 1)[y[distances.argsort(axis=1)[:, :5]]].mean(axis=1)


def forest(X, y, new):
    model = ForestClassifier(50, random_state=0).fit(X, y)
    return for_every_class(model, model.predict_proba(new), y.max() + 1, absent=0.0)


def responses(votes, shares, metric, positive):
    votes = np.pad(votes, [(0, 0), (0, len(shares) - votes.shape[1])])
    if metric.response == "probabilities":  # in place of recalibration
        return (votes + shares) / 2
    if metric.response == "score":
        return votes[:, positive]
    return (votes if metric.counts_rows_alike else votes / shares).argmax(axis=1)


def beats_baseline(dataset) -> bool:
    """In the metric that `compare` would choose."""
    protocol, X, y = Protocol(resampling="cv"), dataset.X, dataset.y
    metric, classes = default_metric([dataset], protocol, can_rank=True), len(dataset.classes)
    resampling = resampling_of(protocol, dataset)
    splits = [resampling.split(0, fold) for fold in range(resampling.folds)]
    splits = [(train, test) for train, test in splits if len(test) and np.ptp(y[train])]
    records = [
        Record("", 0, rows=test.tolist(), truth=y[test].tolist(), guess=guess)
        for train, test in splits
        for guess in [metric.best_guess(y[train], classes)]
    ]
    guesses = zip(splits, baseline_guesses(records, metric, resampling), strict=True)
    guessed = [HeldOut(test, np.array([guess] * len(test))) for (_, test), guess in guesses]
    gaps = []
    for learner in (neighbours, forest):
        held_out = []
        for train, test in splits:
            shares = np.array(METRICS["log-loss"].best_guess(y[train], classes))
            votes = learner(X[train], y[train], X[test])
            held_out.append(HeldOut(test, responses(votes, shares, metric, dataset.positive)))
        gaps.append(held_out_estimate([(1, held_out), (-1, guessed)], metric, resampling))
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
        found.append(bool(dataset.grouping_checks))
        if is_noise:
            false.append(beats_baseline(dataset))
        if is_noise and number % 5 == 0:
            unsearched.append(beats_baseline(read(frame, independent_rows=True)))
    rates = {"found": found, "false verdicts": false, "with random splits": unsearched}
    return {name: 100 * np.mean(rate) for name, rate in rates.items() if rate} | {
        "ms to read": 1000 * np.median(seconds)
    }
