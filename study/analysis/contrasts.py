"""One arm minus another: on one dataset's splits, and across datasets."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from study.analysis.evidence import Evidence, Sample, SplitNumber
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
from study.model.dataset import Array
from study.model.trial import Record
from study.protocol.metrics import METRICS
from study.studies.spec import Arm

TEST_ROW_RESAMPLES = 1000


@dataclass(frozen=True)
class Contrast:
    evidence: Evidence
    first: Arm
    second: Arm | float

    def _paired(self, dataset: str) -> tuple[list[Sample], list[SplitNumber], Array]:
        samples = [self.evidence.sample(self.first, dataset)]
        if isinstance(self.second, Arm):
            samples.append(self.evidence.sample(self.second, dataset))
            other = samples[1].values
        else:
            other = dict.fromkeys(samples[0].values, self.second)
        splits = [split for split in samples[0].values if split in other and self._is_sound]
        return samples, splits, np.array([samples[0].values[s] - other[s] for s in splits])

    @property
    def _is_sound(self) -> bool:
        """An AUC is never subtracted from an error."""
        arms = [arm for arm in (self.first, self.second) if isinstance(arm, Arm)]
        return len({self.evidence.measure(arm).quantity for arm in arms}) == 1

    def mean(self, dataset: str) -> float:
        differences = self._paired(dataset)[2]
        return float(differences.mean()) if len(differences) else float("nan")

    def permutation(self, dataset: str) -> Estimate:
        """The paper's test. It treats repeats as independent, which they are not."""
        return sign_flip_test(self._paired(dataset)[2])

    def on_dataset(self, dataset: str, confidence: float = 0.95) -> Estimate:
        samples, splits, differences = self._paired(dataset)
        if not splits:
            return sign_flip_test([])
        if self.evidence.run.datasets[dataset].is_test is not None:
            return self._over_test_rows(dataset, samples, splits, differences, confidence)
        sizes = [samples[0].records[split].measures for split in splits]
        ratio = sum(size["n_test"] for size in sizes) / sum(size["n_train"] for size in sizes)
        return corrected_t_test(differences, ratio, confidence)

    def _over_test_rows(
        self,
        name: str,
        samples: list[Sample],
        splits: list[SplitNumber],
        d: Array,
        confidence: float,
    ) -> Estimate:
        """With a test file, repeats differ only in their seeds, and their spread says nothing of
        the luck of the test rows. So those are resampled (whole groups, if any)."""
        dataset, score = self.evidence.run.datasets[name], self.first.score
        score = self.evidence.metric(self.first.experiment) if score == "test" else score
        if score not in METRICS or dataset.is_test is None:
            return Estimate(float(d.mean()), len(d), why_not=UNDETERMINED)
        metric, truth = METRICS[score], dataset.y[dataset.is_test]
        terms: list[tuple[int, list[Record]]] = []
        for sign, sample in zip((1, -1), samples, strict=False):
            terms.append((sign, [sample.records[split] for split in splits]))
            if sample.untreated:
                terms.append((-sign, [sample.untreated[split] for split in splits]))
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

    def on_each(self, datasets: list[str]) -> dict[str, Estimate]:
        return dict(zip(datasets, holm([self.on_dataset(name) for name in datasets]), strict=True))

    def across(self, datasets: list[str], confidence: float = 0.95) -> Estimate:
        datasets = self.evidence.distinct(datasets)
        if not all(self.evidence.run.datasets[name].classes for name in datasets):
            # Errors in different units have no mean.
            return Estimate(float("nan"), len(datasets), why_not="no common unit")
        return across_datasets([self.mean(name) for name in datasets], confidence)

    def tally(self, datasets: list[str]) -> tuple[int, int, int]:
        """The first arm's wins, ties and losses, by the means alone."""
        means = complete([self.mean(name) for name in self.evidence.distinct(datasets)])
        gains = -means if self.evidence.measure(self.first).lower_is_better else means
        return int((gains > 0).sum()), int((gains == 0).sum()), int((gains < 0).sum())

    def permutation_wins(self, datasets: list[str]) -> tuple[int, int] | None:
        """On how many datasets each arm wins by the paper's test. None if none can be tested."""
        tests = [self.permutation(name) for name in self.evidence.distinct(datasets)]
        if all(test.p is None for test in tests):
            return None
        lower_is_better = self.evidence.measure(self.first).lower_is_better
        firsts = [(test.mean < 0) == lower_is_better for test in tests if test.significant]
        return firsts.count(True), firsts.count(False)

    def relative_changes(self, datasets: list[str]) -> tuple[Array, int]:
        """First over second, minus 1, and how many datasets were left out for a second of 0."""
        assert isinstance(self.second, Arm)
        datasets = self.evidence.distinct(datasets)
        after, before = (self.evidence.means(arm, datasets) for arm in (self.first, self.second))
        return complete(after[before > 0] / before[before > 0] - 1), int((before == 0).sum())


def pairwise(
    evidence: Evidence, arms: list[Arm], datasets: list[str]
) -> dict[tuple[str, int, int], Estimate]:
    """The corrected test of every pair of arms on every dataset, as one Holm family."""
    keys = [(name, a, b) for name in datasets for a, b in combinations(range(len(arms)), 2)]
    tests = holm([Contrast(evidence, arms[a], arms[b]).on_dataset(name) for name, a, b in keys])
    return dict(zip(keys, tests, strict=True))


def ranking(evidence: Evidence, arms: list[Arm], datasets: list[str]) -> Ranking | None:
    """None unless some dataset has a score for every arm."""
    datasets = evidence.distinct(datasets)
    scores = np.column_stack([evidence.means(arm, datasets) for arm in arms])
    if not np.isfinite(scores).all(axis=1).any():
        return None
    if not evidence.run.datasets[datasets[0]].classes:
        scores /= np.maximum(np.abs(scores).mean(axis=1, keepdims=True), 1e-300)  # units cancel
    return rank_learners(scores, evidence.measure(arms[0]).lower_is_better)


def baseline(evidence: Evidence, arm: Arm, name: str) -> float:
    """The test score of always giving the training rows' most common class, or their mean."""
    dataset, metric = evidence.run.datasets[name], METRICS[evidence.metric(arm.experiment)]
    scores = []
    for record in evidence.sample(arm, name).records.values():
        truth = np.array(record.truth)
        if dataset.classes:
            in_test = np.bincount(truth, minlength=len(dataset.classes))
            guess = (dataset.class_counts - in_test).argmax()
        else:
            guess = (dataset.y.sum() - truth.sum()) / (len(dataset.y) - len(truth))
        scores.append(metric.compute(truth, np.full(len(truth), guess), dataset.positive))
    return float(np.mean(scores)) if scores else float("nan")
