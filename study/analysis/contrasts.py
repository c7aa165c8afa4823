"""One arm less another: on one dataset's repeats, and across datasets."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from study.analysis.results import Results, Sample
from study.analysis.statistics import (
    UNDETERMINED,
    Estimate,
    Ranking,
    across_datasets,
    complete,
    corrected_t_test,
    holm,
    rank_learners,
    sign_flip_test,
    t_test,
)
from study.data.dataset import Array
from study.spec import Arm
from study.trial import Record
from study.tuning.metrics import METRICS

TEST_ROW_RESAMPLES = 1000


@dataclass(frozen=True)
class Contrast:
    results: Results
    first: Arm
    second: Arm | float

    def _paired(self, dataset: str) -> tuple[list[Sample], list[int], Array]:
        samples = [self.results.sample(self.first, dataset)]
        if isinstance(self.second, Arm):
            samples.append(self.results.sample(self.second, dataset))
            other = samples[1].values
        else:
            other = dict.fromkeys(samples[0].values, self.second)
        repeats = [repeat for repeat in samples[0].values if repeat in other]
        return samples, repeats, np.array([samples[0].values[r] - other[r] for r in repeats])

    def mean(self, dataset: str) -> float:
        differences = self._paired(dataset)[2]
        return float(differences.mean()) if len(differences) else float("nan")

    def permutation(self, dataset: str) -> Estimate:
        """The paper's test. It treats repeats as independent, which they are not."""
        return sign_flip_test(self._paired(dataset)[2])

    def corrected(self, dataset: str, confidence: float = 0.95) -> Estimate:
        samples, repeats, differences = self._paired(dataset)
        if not repeats:
            return sign_flip_test([])
        if self.results.run.datasets[dataset].is_test is not None:
            return self._over_test_rows(dataset, samples, repeats, differences, confidence)
        sizes = [samples[0].records[repeat].measures for repeat in repeats]
        ratio = sum(size["n_test"] for size in sizes) / sum(size["n_train"] for size in sizes)
        return corrected_t_test(differences, ratio, confidence)

    def _over_test_rows(
        self, name: str, samples: list[Sample], repeats: list[int], d: Array, confidence: float
    ) -> Estimate:
        """With a test file, repeats differ only in their seeds, and their spread says nothing of
        the luck of the test rows. So those are resampled (whole groups, if any)."""
        dataset, score = self.results.run.datasets[name], self.first.score
        score = self.results.metric(self.first.experiment) if score == "test" else score
        if score not in METRICS or dataset.is_test is None:
            return Estimate(float(d.mean()), len(d), why_not=UNDETERMINED)
        metric, truth = METRICS[score], dataset.y[dataset.is_test]
        terms: list[tuple[int, list[Record]]] = []
        for sign, sample in zip((1, -1), samples, strict=False):
            terms.append((sign, [sample.records[repeat] for repeat in repeats]))
            if sample.untreated:
                terms.append((-sign, [sample.untreated[repeat] for repeat in repeats]))
        kept = "scores" if metric.response == "score" else "predictions"
        responses = np.array([[getattr(r, kept) for r in records] for _, records in terms])
        signs = np.array([sign for sign, _ in terms])
        groups = (
            np.arange(len(truth)) if dataset.groups is None else dataset.groups[dataset.is_test]
        )
        unit = np.unique(groups, return_inverse=True)[1]
        units, rng, draws = unit.max() + 1, np.random.default_rng(0), []
        for _ in range(TEST_ROW_RESAMPLES):
            drawn = np.bincount(rng.integers(units, size=units), minlength=units)
            rows = np.repeat(np.arange(len(truth)), drawn[unit])
            if metric.tasks != ("binary",) or len(np.unique(truth[rows])) == 2:
                scores = metric.compute(truth[rows], responses[..., rows], dataset.positive)
                draws.append(signs @ scores.mean(axis=1))
        if units < 2:
            return Estimate(float(d.mean()), len(d))
        seeds = d.var(ddof=1) / len(d) if len(d) > 1 else 0
        variance = np.var(draws) * units / (units - 1) + seeds
        return t_test(complete(d), variance, units - 1, confidence)

    def corrected_family(self, datasets: list[str]) -> dict[str, Estimate]:
        return dict(zip(datasets, holm([self.corrected(name) for name in datasets]), strict=True))

    def across(self, datasets: list[str], confidence: float = 0.95) -> Estimate:
        if not all(self.results.run.datasets[name].classes for name in datasets):
            # Errors in different units have no mean.
            return Estimate(float("nan"), len(datasets), why_not="no common unit")
        return across_datasets([self.mean(name) for name in datasets], confidence)

    def tally(self, datasets: list[str]) -> tuple[int, int, int]:
        """The first arm's wins, ties and losses, by the means alone."""
        means = complete([self.mean(name) for name in datasets])
        gains = -means if self.results.unit(self.first).lower_is_better else means
        return int((gains > 0).sum()), int((gains == 0).sum()), int((gains < 0).sum())

    def significant_wins(self, datasets: list[str]) -> str:
        """Each learner's count by the paper's test, as the paper writes it. Empty if untested."""
        tests = [self.permutation(name) for name in datasets]
        if not isinstance(self.second, Arm) or all(test.p is None for test in tests):
            return ""
        labels = [self.results.label(arm.learner[0]) for arm in (self.first, self.second)]
        unit = self.results.unit(self.first)
        winners = [unit.better(test.mean, *labels) for test in tests if test.significant]
        return ", ".join(f"{label} {winners.count(label)}" for label in labels)

    def relative_changes(self, datasets: list[str]) -> tuple[Array, int]:
        """First over second, less 1, and how many datasets were left out for a second of 0."""
        assert isinstance(self.second, Arm)
        after, before = (self.results.means(arm, datasets) for arm in (self.first, self.second))
        return complete(after[before > 0] / before[before > 0] - 1), int((before == 0).sum())


def pairwise(
    results: Results, arms: list[Arm], datasets: list[str]
) -> dict[tuple[str, int, int], Estimate]:
    """The corrected test of every pair of arms on every dataset, as one Holm family."""
    keys = [(name, a, b) for name in datasets for a, b in combinations(range(len(arms)), 2)]
    tests = holm([Contrast(results, arms[a], arms[b]).corrected(name) for name, a, b in keys])
    return dict(zip(keys, tests, strict=True))


def ranking(results: Results, arms: list[Arm], datasets: list[str]) -> Ranking | None:
    """None unless some dataset has a score for every arm."""
    scores = np.column_stack([results.means(arm, datasets) for arm in arms])
    if not np.isfinite(scores).all(axis=1).any():
        return None
    if not results.run.datasets[datasets[0]].classes:
        scores /= np.maximum(np.abs(scores).mean(axis=1, keepdims=True), 1e-300)  # units cancel
    return rank_learners(scores, results.unit(arms[0]).lower_is_better)


def baseline(results: Results, arm: Arm, name: str) -> float:
    """The test score of always giving the training rows' most common class, or their mean."""
    dataset, metric = results.run.datasets[name], METRICS[results.metric(arm.experiment)]
    scores = []
    for record in results.sample(arm, name).records.values():
        truth = np.array(record.truth)
        if dataset.classes:
            in_test = np.bincount(truth, minlength=len(dataset.classes))
            guess = (dataset.class_counts - in_test).argmax()
        else:
            guess = (dataset.y.sum() - truth.sum()) / (len(dataset.y) - len(truth))
        scores.append(metric.compute(truth, np.full(len(truth), guess), dataset.positive))
    return float(np.mean(scores)) if scores else float("nan")
