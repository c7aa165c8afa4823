"""Paired differences between two arms, with their tests on one dataset and across datasets.

An arm is one side of a comparison: a learner, its experimental condition, and which score counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from study.analysis.evidence import Evidence, Sample, SplitNumber
from study.analysis.held_out import held_out, held_out_estimate
from study.core.dataset import Array
from study.core.trial import Record
from study.metrics.registry import METRICS
from study.stats.cluster_interval import FEWEST_CLUSTERS, TOO_FEW_CLUSTERS
from study.stats.paired_tests import (
    UNDETERMINED,
    Estimate,
    across_datasets,
    complete,
    corrected_t_test,
    holm,
    mean_difference,
    sign_flip_test,
    subtract,
    wins_ties_losses,
    without_units,
)
from study.stats.ranking import Ranking, rank_learners, tested_pairs
from study.studies.definition import Arm


@dataclass(frozen=True)
class Contrast:
    """The first arm's score minus the second's, or minus a constant, paired by split."""

    evidence: Evidence
    first: Arm
    second: Arm | float

    def _paired(self, dataset: str) -> tuple[list[Sample], list[SplitNumber], Array]:
        """The arms' samples, the splits that both finished, and the difference on each."""
        samples = [self.evidence.sample(self.first, dataset)]
        if isinstance(self.second, Arm):
            samples.append(self.evidence.sample(self.second, dataset))
            other = samples[1].values
        else:
            other = dict.fromkeys(samples[0].values, self.second)
        splits = [split for split in samples[0].values if split in other and self._is_comparable]
        return (
            samples,
            splits,
            subtract([samples[0].values[s] for s in splits], [other[s] for s in splits]),
        )

    @property
    def _arms(self) -> list[Arm]:
        return [arm for arm in (self.first, self.second) if isinstance(arm, Arm)]

    @property
    def _is_comparable(self) -> bool:
        """Whether the arms measure one quantity. An AUC is never subtracted from an error."""
        return len({self.evidence.measure(arm).quantity for arm in self._arms}) == 1

    def mean(self, dataset: str) -> float:
        return mean_difference(self._paired(dataset)[2])

    def permutation(self, dataset: str) -> Estimate:
        """The paper's permutation test. It treats repeats as independent, which they are not."""
        return sign_flip_test(self._paired(dataset)[2])

    def on_dataset(self, dataset: str, confidence: float = 0.95) -> Estimate:
        """Test the difference on one dataset, and give its confidence interval.

        The interval is cluster-robust, from the held-out rows. Without such rows, it is that of the
        corrected t-test.
        """
        samples, splits, differences = self._paired(dataset)
        if not splits:
            return sign_flip_test([])
        terms: list[tuple[int, list[Record]]] = []
        for sign, sample in zip((1, -1), samples, strict=False):
            terms.append((sign, [sample.records[split] for split in splits]))
            if sample.untreated:
                terms.append((-sign, [sample.untreated[split] for split in splits]))
        # If one arm's variant keeps more rows together, its clusters are the independent ones.
        resamplings = [self.evidence.resampling(dataset, arm.variant) for arm in self._arms]
        resampling = min(resamplings, key=lambda r: r.protocol.repeated_rows == "free")
        metric = METRICS.get(self.evidence.measure(self.first).name)
        is_of_test_rows = all(arm.score in ("test", *METRICS) for arm in self._arms)
        if metric and is_of_test_rows and all(r.rows for _, records in terms for r in records):
            predictions = [
                (sign, [held_out(r, metric) for r in records]) for sign, records in terms
            ]
            constant = 0.0 if isinstance(self.second, Arm) else self.second
            return held_out_estimate(predictions, metric, resampling, constant, confidence)
        mean = float(differences.mean())
        if not resampling.retrains:  # the repeats differ in their seeds alone
            return Estimate(mean, len(splits), why_not=UNDETERMINED)
        if min(len(np.unique(clusters)) for clusters in resampling.clusters()) < FEWEST_CLUSTERS:
            return Estimate(mean, len(splits), why_not=TOO_FEW_CLUSTERS)
        sizes = [record.measures for record in terms[0][1]]
        ratio = sum(size["n_test"] for size in sizes) / sum(size["n_train"] for size in sizes)
        return corrected_t_test(differences, ratio, confidence)

    def on_each(self, datasets: list[str]) -> dict[str, Estimate]:
        """Test the difference on each dataset, with Holm's adjustment over them."""
        return dict(zip(datasets, holm([self.on_dataset(name) for name in datasets]), strict=True))

    def across(self, datasets: list[str], confidence: float = 0.95) -> Estimate:
        """Test the mean difference across the datasets, each of which is one observation."""
        datasets = self.evidence.distinct(datasets)
        if datasets and not self.evidence.measure(self.first).has_common_unit:
            return Estimate(float("nan"), len(datasets), why_not="no common unit")
        return across_datasets([self.mean(name) for name in datasets], confidence)

    def tally(self, datasets: list[str]) -> tuple[int, int, int]:
        """The first arm's wins, ties and losses, by the means alone."""
        means = [self.mean(name) for name in self.evidence.distinct(datasets)]
        return wins_ties_losses(means, self.evidence.measure(self.first).lower_is_better)

    def permutation_wins(self, datasets: list[str]) -> tuple[int, int] | None:
        """On how many datasets each arm wins by the paper's test. None if none can be tested."""
        tests = [self.permutation(name) for name in self.evidence.distinct(datasets)]
        if all(test.p is None for test in tests):
            return None
        lower_is_better = self.evidence.measure(self.first).lower_is_better
        firsts = [(test.mean < 0) == lower_is_better for test in tests if test.significant]
        return firsts.count(True), firsts.count(False)

    def relative_changes(self, datasets: list[str]) -> tuple[Array, int]:
        """Each dataset's first / second - 1, and how many were left out for a second of 0."""
        assert isinstance(self.second, Arm)
        datasets = self.evidence.distinct(datasets)
        after, before = (self.evidence.means(arm, datasets) for arm in (self.first, self.second))
        return complete(after[before > 0] / before[before > 0] - 1), int((before == 0).sum())


def pairwise(
    evidence: Evidence, arms: list[Arm], datasets: list[str], focus: Sequence[int] = ()
) -> dict[tuple[str, int, int], Estimate]:
    """Test the pairs of arms on every dataset, with Holm's adjustment over all those tests."""
    keys = [(name, a, b) for name in datasets for a, b in tested_pairs(len(arms), focus)]
    tests = holm([Contrast(evidence, arms[a], arms[b]).on_dataset(name) for name, a, b in keys])
    return dict(zip(keys, tests, strict=True))


def ranking(
    evidence: Evidence, arms: list[Arm], datasets: list[str], focus: Sequence[int] = ()
) -> Ranking | None:
    """Rank the arms across the datasets. None unless some dataset has a score for every arm."""
    datasets = evidence.distinct(datasets)
    scores = np.column_stack([evidence.means(arm, datasets) for arm in arms])
    if not np.isfinite(scores).all(axis=1).any():
        return None
    if not evidence.measure(arms[0]).has_common_unit:
        scores = without_units(scores)
    return rank_learners(scores, evidence.measure(arms[0]).lower_is_better, focus)
