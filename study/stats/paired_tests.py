"""Significance tests of paired differences, with confidence intervals that agree with them.

An interval excludes zero exactly when its p is significant, before and after Holm's adjustment.
Incomplete pairs are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy import special

from study.core.dataset import Array
from study.stats.discordance import Discordance

ALPHA = 0.05
FEWEST_PAIRS = 6  # with five, even the most extreme sign-flip p is 2/32
MOST_EXACT_PAIRS = 16
SAMPLED_FLIPS = 99_999
TOO_FEW, UNDETERMINED = "too few to test", "undetermined"
ROUNDING = 1e-12  # always relative to the numbers at hand, since a target can have any unit


@dataclass(frozen=True)
class Estimate:
    """A mean difference with its p-value and confidence interval. Without a p, see `why_not`."""

    mean: float
    pairs: int
    p: float | None = None
    low: float | None = None
    high: float | None = None
    why_not: str = TOO_FEW
    standard_error: float | None = None
    p_unadjusted: float | None = None  # the same as p, until `holm` adjusts that
    # What `holm` needs to draw the interval again at a stricter level:
    dof: float | None = None  # a t-test's degrees of freedom
    discordance: Discordance | None = field(default=None, repr=False)  # limits a t-interval
    differences: tuple[float, ...] = field(default=(), repr=False)  # of a sign-flip test

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p <= ALPHA

    def __neg__(self) -> "Estimate":
        """The second minus the first."""
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return replace(self, mean=-self.mean, low=low, high=high)

    def within(self, lowest: float, highest: float) -> "Estimate":
        """Clip the confidence interval to the range that the measure can take."""
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(self.low, lowest), high=min(self.high, highest))


def subtract(first: Sequence[float] | Array, second: Sequence[float] | Array | float) -> Array:
    """First minus second, and exactly zero where the two differ by rounding error alone."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    return np.where(np.abs(a - b) < ROUNDING * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)


def complete(differences: Sequence[float] | Array) -> Array:
    """Drop the NaNs, and set to zero what is mere rounding error beside the largest value."""
    values = np.asarray(differences, dtype=float)
    values = values[np.isfinite(values)]
    return np.where(np.abs(values) < ROUNDING * np.abs(values).max(initial=0), 0.0, values)


def mean_difference(differences: Array) -> float:
    """Return the mean. Gains and losses that cancel give exactly zero, which is a tie."""
    if not len(differences):
        return float("nan")
    gains, losses = differences.clip(min=0).mean(), -differences.clip(max=0).mean()
    return float(subtract([gains], [losses])[0])


def wins_ties_losses(differences: Sequence[float], lower_is_better: bool) -> tuple[int, int, int]:
    gains = -complete(differences) if lower_is_better else complete(differences)
    return int((gains > 0).sum()), int((gains == 0).sum()), int((gains < 0).sum())


def without_units(scores: Array) -> Array:
    """Divide scores[dataset, learner] by each dataset's mean, so that physical units cancel."""
    return scores / np.maximum(np.abs(scores).mean(axis=1, keepdims=True), 1e-300)


def sign_flip_test(differences: Sequence[float] | Array) -> Estimate:
    """The paired two-sided permutation test of the mean: exact up to 16 pairs, sampled above."""
    d = complete(differences)
    mean = float(d.mean()) if len(d) else float("nan")
    if len(d) < FEWEST_PAIRS:
        return Estimate(mean, len(d))
    # Flipping a subset's signs raises the sum if that subset's mean is negative, and lowers it if
    # that is positive. Flipping none is a tie, which counts on both sides.
    means = _subset_means(d)
    rarer_side = 1 + min(np.count_nonzero(means <= 0), np.count_nonzero(means >= 0))
    p = min(2 * int(rarer_side) / (len(means) + 1), 1.0)
    return Estimate(mean, len(d), p, p_unadjusted=p)


def across_datasets(differences: Sequence[float] | Array, confidence: float = 0.95) -> Estimate:
    """Test the datasets' mean differences by sign flips, and invert the test for an interval.

    The ends are infinite where the datasets are too few to reject anything at this confidence.
    """
    d, tested = complete(differences), sign_flip_test(differences)
    if tested.p is None:
        return tested
    error = float(d.std(ddof=1) / np.sqrt(len(d)))
    tested = replace(tested, standard_error=error, differences=tuple(d.tolist()))
    return _at_confidence(tested, confidence)


def _subset_means(d: Array) -> Array:
    """The mean of each subset of `d` whose signs the test flips."""
    # One order, so that the sampled subsets depend on neither the datasets' nor the learners'.
    d = d[np.lexsort((d * np.sign(d.sum()), np.abs(d)))]
    sums = _subset_sums(d)
    sums[np.abs(sums) < 1e-9 * np.abs(d).max()] = 0  # sums that are equal as fractions must tie
    return sums / _subset_sizes(len(d))


def _subset_sums(values: Array) -> Array:
    """Eight values at a time: a byte picks one of their 256 sums."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    eights = np.pad(values, (0, -len(values) % 8)).reshape(-1, 8)
    subsets = _subsets(len(values))
    sums = np.zeros(subsets.shape[1])
    for eight, chosen in zip(eights, subsets, strict=True):
        sums += (bits @ eight).take(chosen)
    return sums


@lru_cache(maxsize=8)
def _subset_sizes(pairs: int) -> Array:
    return _subset_sums(np.ones(pairs))


@lru_cache(maxsize=8)
def _subsets(pairs: int) -> Array:
    """All subsets but the empty one, or a fixed sample of them, as bits in [byte, subset]."""
    if pairs <= MOST_EXACT_PAIRS:
        chosen = (np.arange(2**pairs)[:, None] >> np.arange(pairs)) % 2 == 1
    else:
        chosen = np.random.default_rng(0).integers(2, size=(SAMPLED_FLIPS, pairs), dtype=bool)
    return np.ascontiguousarray(np.packbits(chosen[chosen.any(axis=1)], axis=1).T)


def _sign_flip_interval(d: Array, alpha: float) -> tuple[float, float]:
    """The confidence interval of all shifts x that the sign-flip test does not reject.

    The test's verdict on d - x changes only where x passes a subset's mean (Hartigan, 1969).
    """
    means = _subset_means(d)
    in_each_tail = int(alpha / 2 * (len(means) + 1) + 1e-9)
    if not in_each_tail:
        return -np.inf, np.inf
    ends = [in_each_tail - 1, len(means) - in_each_tail]
    low, high = np.partition(means, ends)[ends]
    return float(low), float(high)


def corrected_t_test(
    differences: Sequence[float] | Array, test_to_train: float, confidence: float = 0.95
) -> Estimate:
    """The corrected resampled t-test for one dataset's splits (Nadeau and Bengio, 2003)."""
    d = complete(differences)
    if len(d) < 2:
        return Estimate(float(d.mean()) if len(d) else float("nan"), len(d))
    variance = (1 / len(d) + test_to_train) * d.var(ddof=1)
    return t_test(d, variance, len(d) - 1, confidence)


def t_test(
    d: Array,
    variance: float,
    dof: float,
    confidence: float = 0.95,
    discordance: Discordance | None = None,
) -> Estimate:
    """Test the mean of `d` against zero by Student's t, given that mean's variance."""
    mean, error = float(d.mean()), float(np.sqrt(variance))
    if error <= ROUNDING * abs(mean):
        p = None if d.any() else 1.0
        return Estimate(mean, len(d), p, why_not=UNDETERMINED, p_unadjusted=p)
    p = float(2 * special.stdtr(dof, -abs(mean) / error))
    tested = Estimate(mean, len(d), p, standard_error=error, p_unadjusted=p, dof=dof)
    return _at_confidence(replace(tested, discordance=discordance), confidence)


def _at_confidence(estimate: Estimate, confidence: float) -> Estimate:
    alpha = round(1 - confidence, 12)  # 1 - 0.9 is a hair under 0.1
    return _with_interval(estimate, alpha, estimate.p is not None and estimate.p <= alpha)


def _with_interval(estimate: Estimate, alpha: float, rejected: bool) -> Estimate:
    """Add the interval of the estimate's own test at level `alpha`, if that test gives one."""
    if estimate.differences:
        low, high = _sign_flip_interval(np.array(estimate.differences), alpha)
    elif estimate.standard_error is not None and estimate.dof is not None:
        half_width = -float(special.stdtrit(estimate.dof, alpha / 2)) * estimate.standard_error
        low, high = estimate.mean - half_width, estimate.mean + half_width
        if estimate.discordance:
            lowest, highest = estimate.discordance.limits(alpha)
            low, high = max(low, lowest), min(high, highest)
    else:
        return estimate
    # Where p is just at the level, rounding error must not put an end on the wrong side of zero.
    epsilon = ROUNDING * abs(estimate.mean)
    if not rejected:
        low, high = min(low, 0.0), max(high, 0.0)
    elif low <= 0 <= high:
        low, high = (epsilon, high) if estimate.mean > 0 else (low, -epsilon)
    return replace(estimate, low=low, high=high)


def holm(estimates: Sequence[Estimate]) -> list[Estimate]:
    """Adjust p-values for multiple comparisons (Holm, 1979), and widen the intervals to agree.

    A significant estimate gets the interval at the level of its own step, and every other one that
    at the level where the procedure stopped. One without a p still counts as a member.
    """
    adjusted = list(estimates)
    tested = sorted((e.p, place) for place, e in enumerate(estimates) if e.p is not None)
    largest, alpha = 0.0, ALPHA
    for step, (p, place) in enumerate(tested):
        remaining = len(estimates) - step
        if largest <= ALPHA:
            alpha = ALPHA / remaining
        largest = min(max(largest, p * remaining), 1.0)
        estimate = replace(estimates[place], p=largest, p_unadjusted=p)
        adjusted[place] = _with_interval(estimate, alpha, estimate.significant)
    return adjusted
