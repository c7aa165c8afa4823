"""Learners ranked across datasets, with a test of each pair."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from math import ceil, log2

import numpy as np

from study.core.dataset import Array
from study.stats.paired_tests import ALPHA, FEWEST_PAIRS, Estimate, across_datasets, holm, subtract


@dataclass(frozen=True)
class Ranking:
    """Learners' mean ranks across datasets, with Friedman's test and a test of each pair."""

    datasets: int
    mean_ranks: Array  # 1 is best
    friedman_p: float | None
    pairs: dict[tuple[int, int], Estimate]  # those tested. p and interval are Holm-adjusted.

    @property
    def order(self) -> list[int]:
        """The learners from the best mean rank to the worst."""
        return np.argsort(self.mean_ranks, kind="stable").tolist()

    @property
    def fewest_datasets(self) -> int:
        """The fewest datasets on which a learner that wins them all is significantly better."""
        return ceil(log2(2 * len(self.pairs) / ALPHA))

    @property
    def can_tell_apart(self) -> bool:
        return self.datasets >= self.fewest_datasets

    def differ(self, a: int, b: int) -> bool:
        """Whether the two learners were tested and differ significantly."""
        pair = min(a, b), max(a, b)
        return pair in self.pairs and self.pairs[pair].significant

    def beaten_by(self, a: int, lower_is_better: bool) -> list[int]:
        """The learners that this one is significantly better than, in the order of their ranks."""
        return [
            b
            for b in self.order
            if a != b
            and self.differ(a, b)
            and ((self.pairs[min(a, b), max(a, b)].mean < 0) == lower_is_better) == (a < b)
        ]

    def wins(self, lower_is_better: bool) -> list[tuple[int, int]]:
        """Each pair that differs significantly, the better first."""
        return [(a, b) for a in self.order for b in self.beaten_by(a, lower_is_better)]

    def bars(self) -> list[tuple[int, ...]]:
        """The bars of a critical difference diagram: the longest runs where no pair differs.

        Learners with the same mean rank lie on one spot, so a stretch takes all of them or none.
        """
        ranks, spots = self.mean_ranks, sorted(set(self.mean_ranks.tolist()))
        bars: list[tuple[int, ...]] = []
        for start, low in enumerate(spots):
            longest: tuple[int, ...] = ()
            for high in spots[start:]:
                within = tuple(i for i in self.order if low <= ranks[i] <= high)
                if any(self.differ(a, b) for a, b in combinations(within, 2)):
                    break
                longest = within
            if len(longest) > 1 and not (bars and set(longest) <= set(bars[-1])):
                bars.append(longest)
        return bars

    def scattered_groups(self) -> list[tuple[int, ...]]:
        """Groups within which no pair differs, for the pairs that share no bar.

        The tests use scores, so such a pair can lie on either side of a learner that differs.
        """
        joined = {pair for bar in self.bars() for pair in combinations(bar, 2)}
        groups = []
        for pair in combinations(self.order, 2):
            if pair not in joined and not self.differ(*pair):
                members = set(pair)
                for other in self.order:
                    members |= set() if any(self.differ(other, m) for m in members) else {other}
                groups.append(tuple(i for i in self.order if i in members))
                joined |= set(combinations(groups[-1], 2))
        return groups


def ranks_of(losses: Array) -> Array:
    """Rank along the last axis, from 1. Losses that differ by rounding error alone tie."""
    from scipy import stats  # slow to import

    return stats.rankdata(np.round(losses, 12), axis=-1)


def tested_pairs(learners: int, focus: Collection[int] = ()) -> list[tuple[int, int]]:
    """List the pairs to test: all, or those with a learner in focus, which need less adjustment."""
    return [pair for pair in combinations(range(learners), 2) if not focus or {*pair} & {*focus}]


def rank_learners(scores: Array, lower_is_better: bool, focus: Collection[int] = ()) -> Ranking:
    """Rank and test learners from scores[dataset, learner] (Demšar, 2006).

    Only the datasets on which every learner has a score count.
    """
    from scipy import stats  # slow to import

    scores = scores[np.isfinite(scores).all(axis=1)]
    ranks = ranks_of(scores if lower_is_better else -scores)
    friedman = None
    if len(scores) >= FEWEST_PAIRS and scores.shape[1] >= 3:
        all_tied = not np.ptp(ranks, axis=1).any()
        friedman = 1.0 if all_tied else float(stats.friedmanchisquare(*ranks.T).pvalue)
    pairs = tested_pairs(scores.shape[1], focus)
    tests = holm([across_datasets(subtract(scores[:, a], scores[:, b])) for a, b in pairs])
    return Ranking(len(scores), ranks.mean(axis=0), friedman, dict(zip(pairs, tests, strict=True)))
