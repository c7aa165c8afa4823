"""Limits on a difference of bounded scores, from the clusters on which two learners disagree.

Where two or three clusters carry a difference, its variance is hardly known, and a t-interval at a
strict level reaches as far as if any one cluster could move the score without end. But a score can
be higher only by the share of clusters on which it is higher, and a count bounds that share.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from study.core.dataset import Array


@dataclass(frozen=True)
class _Share:
    """The share of the clusters that favour one of the two learners."""

    seen: float
    clusters: float  # as many independent ones of equal weight as would tell the same

    @staticmethod
    def of(parts: Array, weights: Array, together: int) -> "_Share":
        """Estimate that share, and its effective sample size, from the clusters' parts."""
        seen, typical = float(parts.sum()), float(weights @ weights)
        # A rare class's rows, or large groups, may be just those that disagree.
        step = max(typical, float(parts @ weights) / seen) if seen else typical
        return _Share(seen, 1 / (together * step))

    def at_most(self, tail: float) -> float:
        """Clopper and Pearson's upper limit."""
        if self.seen >= 1:
            return self.seen
        count = self.seen * self.clusters
        return float(special.betainccinv(count + 1, self.clusters - count, tail))


@dataclass(frozen=True)
class Discordance:
    """How often each of two learners does better, which bounds their confidence interval."""

    lower: _Share
    higher: _Share
    span: float  # the largest difference that there can be
    seed_error: float  # the standard error from the fits' randomness, which moves many clusters
    splits: int

    @staticmethod
    def of(
        parts: Array, weights: Array, span: float, together: int, seed_error: float, splits: int
    ) -> "Discordance":
        """Count the disagreements in each direction.

        The clusters' `parts` sum to the difference. They may disagree `together` at a time.
        """
        lower, higher = (
            _Share.of(np.maximum(sign * parts / span, 0), weights, together) for sign in (-1, 1)
        )
        return Discordance(lower, higher, span, seed_error, splits)

    def limits(self, alpha: float) -> tuple[float, float]:
        """Return the lowest and the highest plausible difference at level `alpha`.

        The limits hold both zero and the difference that was seen, so they change no test.
        """
        tail = alpha / 2
        t = -float(special.stdtrit(self.splits - 1, tail)) if self.seed_error else 0.0
        margin = t * self.seed_error
        below, above = (self.span * s.at_most(tail) + margin for s in (self.lower, self.higher))
        return -min(below, self.span), min(above, self.span)
