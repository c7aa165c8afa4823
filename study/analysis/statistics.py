"""The statistical tests. Each takes paired differences, and leaves out incomplete pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
from scipy import stats

from study.model.dataset import Array

ALPHA = 0.05
FEWEST_PAIRS = 6  # with five, even the most extreme sign-flip p is 2/32
MOST_EXACT_PAIRS = 16
SAMPLED_FLIPS = 99_999
TOO_FEW, UNDETERMINED = "too few to test", "undetermined"
ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A mean difference. Where there is no p, `why_not` says why."""

    mean: float
    pairs: int
    p: float | None = None
    low: float | None = None
    high: float | None = None
    why_not: str = TOO_FEW

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p <= ALPHA


def complete(differences: Sequence[float] | Array) -> Array:
    """Without NaN, and with mere rounding error set to zero."""
    values = np.asarray(differences, dtype=float)
    values = values[np.isfinite(values)]
    return np.where(np.abs(values) < ROUNDING, 0.0, values)


def sign_flip_test(differences: Sequence[float] | Array) -> Estimate:
    """The paired two-sided permutation test of the mean: exact up to 16 pairs, sampled above."""
    d = complete(differences)
    mean = float(d.mean()) if len(d) else float("nan")
    p = _sign_flip_p(tuple(np.sort(d))) if len(d) >= FEWEST_PAIRS else None
    return Estimate(mean, len(d), p)


@cache
def _sign_flip_p(differences: tuple[float, ...]) -> float:
    d = np.array(differences)
    if not d.any():
        return 1.0
    # Sums that are equal as fractions must tie. In an irrational unit, none lies on the edge
    # between two roundings, so this gives just what whole error counts would.
    unit = np.pi * np.abs(d).max()
    result = stats.permutation_test(
        (d,),
        lambda flipped, axis: np.round(flipped.sum(axis=axis) / unit, 9),
        permutation_type="samples",
        vectorized=True,
        n_resamples=np.inf if len(d) <= MOST_EXACT_PAIRS else SAMPLED_FLIPS,
        batch=10_000,
        rng=np.random.default_rng(0),
    )
    return float(result.pvalue)


def across_datasets(differences: Sequence[float] | Array, confidence: float = 0.95) -> Estimate:
    """The sign-flip test of the datasets' means, with a BCa bootstrap interval (Efron, 1987).

    On few datasets that is too narrow, so its level is expanded as in Hesterberg (2015).
    """
    d, tested = np.sort(complete(differences)), sign_flip_test(differences)
    if tested.p is None:
        return tested
    low = high = tested.mean
    if np.ptp(d) > ROUNDING:
        reach = np.sqrt(len(d) / (len(d) - 1)) * stats.t.ppf((1 + confidence) / 2, len(d) - 1)
        level, rng = 1 - 2 * stats.norm.sf(reach), np.random.default_rng(0)
        interval = stats.bootstrap((d,), np.mean, confidence_level=level, rng=rng)
        low, high = map(float, interval.confidence_interval)
    return Estimate(tested.mean, len(d), tested.p, low, high)


def corrected_t_test(
    differences: Sequence[float] | Array, test_to_train: float, confidence: float = 0.95
) -> Estimate:
    """For repeated splits of one dataset (Nadeau and Bengio, 2003)."""
    d = complete(differences)
    if len(d) < 2:
        return Estimate(float(d.mean()) if len(d) else float("nan"), len(d))
    variance = (1 / len(d) + test_to_train) * d.var(ddof=1)
    return t_test(d, variance, len(d) - 1, confidence)


def t_test(d: Array, variance: float, freedom: int, confidence: float = 0.95) -> Estimate:
    """Of the mean of `d`, given that mean's variance."""
    mean, error = float(d.mean()), float(np.sqrt(variance))
    if error <= ROUNDING * max(1, abs(mean)):
        return Estimate(mean, len(d), None if d.any() else 1.0, why_not=UNDETERMINED)
    reach = float(stats.t.ppf((1 + confidence) / 2, freedom)) * error
    p = float(2 * stats.t.sf(abs(mean) / error, freedom))
    return Estimate(mean, len(d), p, mean - reach, mean + reach)


def holm(estimates: Sequence[Estimate]) -> list[Estimate]:
    """With p adjusted over the family (Holm, 1979). One without a p still counts as a member."""
    from statsmodels.stats.multitest import multipletests

    if len(estimates) < 2:
        return list(estimates)
    adjusted = multipletests([1 if e.p is None else e.p for e in estimates], method="holm")[1]
    return [
        e if e.p is None else replace(e, p=float(p))
        for e, p in zip(estimates, adjusted, strict=True)
    ]


@dataclass(frozen=True)
class Ranking:
    datasets: int
    mean_ranks: Array  # 1 is best
    friedman_p: float | None
    pairs: dict[tuple[int, int], Estimate]  # Holm-adjusted

    @property
    def order(self) -> list[int]:
        return np.argsort(self.mean_ranks, kind="stable").tolist()

    def differ(self, a: int, b: int) -> bool:
        return self.pairs[min(a, b), max(a, b)].significant

    def bars(self) -> list[tuple[int, ...]]:
        """Groups with no significant pair, such that every pair that does not differ is in one.

        A group need not be neighbours in rank, since the pairwise tests do not use the ranks.
        """
        groups: list[tuple[int, ...]] = []
        for a, b in combinations(self.order, 2):
            if not self.differ(a, b) and not any(a in g and b in g for g in groups):
                group = [a, b]
                for other in self.order:
                    if other not in group and not any(self.differ(other, m) for m in group):
                        group.append(other)
                groups.append(tuple(sorted(group, key=self.order.index)))
        return groups


def rank_learners(scores: Array, lower_is_better: bool) -> Ranking:
    """From scores[dataset, learner], using the datasets that have them all (Demšar, 2006)."""
    scores = scores[np.isfinite(scores).all(axis=1)]
    losses = np.round(scores if lower_is_better else -scores, 12)
    ranks = stats.rankdata(losses, axis=1)
    friedman = None
    if len(scores) >= FEWEST_PAIRS and scores.shape[1] >= 3:
        all_tied = not np.ptp(ranks, axis=1).any()
        friedman = 1.0 if all_tied else float(stats.friedmanchisquare(*ranks.T).pvalue)
    pairs = list(combinations(range(scores.shape[1]), 2))
    tests = holm([sign_flip_test(scores[:, a] - scores[:, b]) for a, b in pairs])
    return Ranking(len(scores), ranks.mean(axis=0), friedman, dict(zip(pairs, tests, strict=True)))
