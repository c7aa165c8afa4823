"""Each learner's results at centres that were left out of its training.

Every measure is computed within one centre. Leaving a centre out moves the training rows' class
shares against it, so an AUC of risks that are pooled across centres can be far below chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from study.analysis.baseline import baseline_guesses
from study.analysis.comparison import Comparison
from study.analysis.held_out import (
    UNDEFINED,
    HeldOut,
    Term,
    held_out,
    held_out_estimate,
    performance,
)
from study.core.dataset import Dataset
from study.core.roles.centres import Centres
from study.core.trial import Record
from study.evaluation.resampling import BY_CENTRE, Resampling
from study.evaluation.resampling.centres import within_centres
from study.evaluation.resampling.kinds import HoldOut, SeparateTestFile
from study.metrics.metric import Metric
from study.metrics.registry import reported_metrics
from study.stats.cluster_interval import FEWEST_CLUSTERS, TOO_FEW_CLUSTERS
from study.stats.paired_tests import Estimate, holm, t_test
from study.stats.random_effects import FEWEST_CENTRES, Summary, bounded_random_effects
from study.studies.plan import BASELINE

OF_ONE_CLASS = ("sensitivity", "specificity", "recall")  # these need no row of the other class


@dataclass(frozen=True)
class CentreResults:
    """The results by centre on one dataset. A learner is given by its place in `main`."""

    main: Comparison
    left_out: Comparison  # the same as `main`, if the user named the centres
    name: str

    @property
    def dataset(self) -> Dataset:
        return self.main.evidence.run.datasets[self.name]

    @property
    def centres(self) -> Centres:
        assert self.dataset.centres
        return self.dataset.centres

    @property
    def metric(self) -> Metric:
        return self.left_out.measure

    @property
    def metrics(self) -> list[Metric]:
        """The measures that each centre gets, the one that was tuned for first."""
        reported = reported_metrics(self.dataset.task, self.metric)
        return [self.metric, *(metric for metric in reported if metric is not self.metric)]

    @cached_property
    def _records(self) -> list[dict[int, list[Record]]]:
        """For each learner and centre, a record of that centre's rows from each repeat."""
        found: list[dict[int, list[Record]]] = [{} for _ in self.main.arms]
        for by_centre, arm in zip(found, self.main.arms, strict=True):
            for record in self.left_out.evidence.sample(arm, self.name).records.values():
                codes = self.centres.codes[record.rows]
                for code in np.unique(codes).tolist():
                    by_centre.setdefault(code, []).append(_of_rows(record, codes == code))
        return [dict(sorted(by_centre.items())) for by_centre in found]

    @cached_property
    def _test_set(self) -> Resampling:
        """To the model that never saw it, a centre is a separate test set."""
        return SeparateTestFile(self.main.evidence.run.study.protocol, within_centres(self.dataset))

    def _can_score(self, code: int, metric: Metric) -> bool:
        data = self.dataset
        truth = data.y[self.centres.codes == code]
        if metric.name in OF_ONE_CLASS:
            return metric.is_defined(truth, data.positive)
        return metric.suits_test_set(truth, len(data.classes), data.positive)

    def _with_valid_interval(self, estimate: Estimate, code: int, metric: Metric) -> Estimate:
        """Drop the interval of a score by class where the centre has few units of a class."""
        data, is_own = self._test_set.dataset, self.centres.codes == code
        if data.task != "binary" or not metric.is_by_class or metric.name in OF_ONE_CLASS:
            return estimate
        units = self._test_set.clusters()[0]
        rarer = min(len(np.unique(units[is_own & (data.y == label)])) for label in (0, 1))
        if rarer >= FEWEST_CLUSTERS:
            return estimate
        return Estimate(estimate.mean, estimate.pairs, why_not=TOO_FEW_CLUSTERS)

    def by_centre(self, learner: int, metric: Metric) -> dict[int, Estimate]:
        """The learner's score with its interval, at each centre where the metric is defined."""
        found = {}
        for code, records in self._records[learner].items():
            if self._can_score(code, metric):
                own = performance(records, self._test_set, [metric]).get(metric.name, UNDEFINED)
                if np.isfinite(own.mean):
                    found[code] = self._with_valid_interval(own, code, metric)
        return found

    def scores(self, learner: int) -> dict[int, Estimate]:
        """The learner's results by centre, in the metric that was tuned for."""
        return self.by_centre(learner, self.metric)

    def mean(self, learner: int) -> float:
        """The mean over the centres, each of which counts the same."""
        scores = [estimate.mean for estimate in self.scores(learner).values()]
        return float(np.mean(scores)) if scores else float("nan")

    def summary(self, learner: int) -> Summary | None:
        """The random-effects summary of the centres that have an interval. None without three."""
        usable = [e for e in self.scores(learner).values() if e.standard_error]
        if len(usable) < FEWEST_CENTRES:
            return None
        values, errors = np.array([(e.mean, e.standard_error) for e in usable]).T
        return bounded_random_effects(values, errors, self.metric.range_on(self.dataset.task))

    def _terms(self, learner: int, against_baseline: bool) -> dict[int, list[Term]]:
        """By centre, the learner's predictions, and those of the baseline to subtract."""
        own = {c: r for c, r in self._records[learner].items() if self._can_score(c, self.metric)}
        terms: dict[int, list[Term]] = {
            code: [(1, [held_out(record, self.metric) for record in records])]
            for code, records in own.items()
        }
        if against_baseline and own:
            every = [record for records in own.values() for record in records]
            resampling = self.left_out.evidence.resampling(self.name)
            guesses = iter(baseline_guesses(every, self.metric, resampling))
            for code, records in own.items():
                terms[code].append((-1, [_guessed(record, next(guesses)) for record in records]))
        return terms

    def _over_all(self, terms: dict[int, list[Term]], resampling: Resampling) -> Estimate:
        """Estimate the mean over the centres, with the resampling's independent units."""
        joined = [
            (side[0][0], [split for _, splits in side for split in splits])
            for side in zip(*terms.values(), strict=True)
        ]
        return held_out_estimate(joined, self.metric, resampling) if joined else UNDEFINED

    def _at_these_centres(self, terms: dict[int, list[Term]]) -> Estimate:
        """Estimate the mean over just these centres, so that only their rows are left to chance."""
        each = [
            self._with_valid_interval(
                held_out_estimate(own, self.metric, self._test_set), code, self.metric
            )
            for code, own in terms.items()
        ]
        if each and all(estimate.standard_error for estimate in each):
            return _weighted_sum(each, [1 / len(each)] * len(each))
        return self._over_all(terms, HoldOut(self._test_set.protocol, self._test_set.dataset))

    @cached_property
    def nothing_beats_baseline(self) -> bool:
        """Whether the learners could be tested at the left-out centres, and none of them won.

        The centres are the independent units if there are enough, and otherwise their rows are.
        """
        resampling = self.left_out.evidence.resampling(self.name)
        terms = [self._terms(learner, True) for learner in range(len(self.main.arms))]
        tests = [self._over_all(own, resampling) for own in terms]
        if all(test.p is None for test in tests):
            tests = [self._at_these_centres(own) for own in terms]
        outcomes = [self.left_out.outcome(test) for test in holm(tests) if test.p is not None]
        return bool(outcomes) and "better" not in outcomes

    def usual_score(self, learner: int) -> Estimate:
        """The learner's score in the main comparison, in the metric of the centres."""
        return score_in(self.main, self.name, learner, self.metric)

    def falls(self, learner: int) -> bool:
        """Whether the learner is significantly worse at these centres than in the main comparison.

        Both scores are of the same rows, so to take them as independent errs on the safe side.
        """
        sides = [self._at_these_centres(self._terms(learner, False)), self.usual_score(learner)]
        if not all(side.standard_error for side in sides):
            return False
        return self.left_out.outcome(_weighted_sum(sides, [1, -1])) == "worse"


def score_in(comparison: Comparison, name: str, learner: int, metric: Metric) -> Estimate:
    """A learner's score in any metric, which need not be the one that it was tuned for."""
    evidence = comparison.evidence
    records = list(evidence.sample(comparison.arms[learner], name).records.values())
    return performance(records, evidence.resampling(name), [metric]).get(metric.name, UNDEFINED)


def centre_results(main: Comparison, name: str) -> CentreResults | None:
    """The dataset's results by centre. None if it has none, or if their trials are unfinished."""
    centres = main.evidence.run.datasets[name].centres
    if centres is None or main.variant:
        return None
    if centres.decide_splits:
        return CentreResults(main, main, name)
    other = main.evidence.on_other_splits(name).get(BY_CENTRE)
    if main.experiment != BASELINE or not (other and other.run.plan and other.run.is_finished):
        return None
    return CentreResults(main, Comparison(other, BASELINE), name)


def _of_rows(record: Record, is_kept: np.ndarray) -> Record:
    """The record's predictions for some of its rows. Its scores are still those of all."""
    if is_kept.all():
        return record
    names = ("rows", "truth", "predictions", "scores", "probabilities")
    kept = {n: np.array(v)[is_kept].tolist() for n in names if (v := getattr(record, n))}
    return replace(record, **kept)


def _guessed(record: Record, guess: float | list[float]) -> HeldOut:
    return HeldOut(np.array(record.rows), np.full((len(record.rows), *np.shape(guess)), guess))


def _weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Test a weighted sum of independent estimates, with Satterthwaite's degrees of freedom."""
    means, errors, dofs = np.array([(e.mean, e.standard_error, e.dof) for e in estimates]).T
    variances = (errors * weights) ** 2
    dof = 1 / ((variances / variances.sum()) ** 2 / dofs).sum()
    return t_test(np.array([means @ weights]), float(variances.sum()), float(dof))
