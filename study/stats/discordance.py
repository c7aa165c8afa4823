"""A limit on a difference of bounded scores, from the clusters on which the two sides disagree.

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
    """Of the clusters, those that favour one side."""

    seen: float
    clusters: float  # as many independent ones of equal weight as would tell the same

    @staticmethod
    def of(parts: Array, weights: Array, together: int) -> "_Share":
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
    lower: _Share
    higher: _Share
    span: float  # the largest difference that there can be
    luck: float  # the standard error from lucky fits, which move many clusters at once
    splits: int

    @staticmethod
    def of(
        parts: Array, weights: Array, span: float, together: int, luck: float, splits: int
    ) -> "Discordance":
        """The clusters' `parts` sum to the difference. They may disagree `together` at a time."""
        lower, higher = (
            _Share.of(np.maximum(sign * parts / span, 0), weights, together) for sign in (-1, 1)
        )
        return Discordance(lower, higher, span, luck, splits)

    def limits(self, alpha: float) -> tuple[float, float]:
        """They hold both zero and the difference that was seen, so they change no test."""
        tail = alpha / 2
        luck = -float(special.stdtrit(self.splits - 1, tail)) * self.luck if self.luck else 0.0
        below, above = (self.span * side.at_most(tail) + luck for side in (self.lower, self.higher))
        return -min(below, self.span), min(above, self.span)
