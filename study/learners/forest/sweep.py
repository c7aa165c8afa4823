"""Growing forests: the votes of a whole grid of ntree, nodesize and mtry, or one forest to keep."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from study.core.dataset import Array
from study.learners.forest.random_splits import draw_cut_shares
from study.learners.forest.trees import add_trees
from study.learners.forest.working_memory import (
    Trees,
    Work,
    make_node,
    make_sums,
    make_work,
    quantise_rows,
    rank_rows,
)

MAX_ROWS = 300_000  # purity's numerator stays below 2^53, and a code fits beside its tag
# Room for kept nodes, beyond what one tree can need. More takes memory, and fewer calls to fill.
SPARE_NODES = 2**17  # a rough estimate, which changes no tree


def tree_seeds(seed: int, count: int) -> Array:
    """Give a seed for each tree. A larger forest begins with those of a smaller one."""
    return np.random.SeedSequence(seed).generate_state(count, np.uint64).view(np.int64)


def check_input(X: Array, categorical: Array) -> None:
    """Refuse values that the compiled code, which checks nothing, could not take."""
    if not np.isfinite(X).all():
        raise ValueError("The forest needs finite input.")
    codes = X[:, categorical]
    if ((codes < 0) | (codes % 1 != 0) | (codes > MAX_ROWS)).any():
        raise ValueError("The forest needs categories as whole numbers from 0.")


class ForestGrower:
    """Prepares training rows once, and grows forests on them. `classes` is 0 in regression."""

    def __init__(
        self,
        X: Array,
        y: Array,
        classes: int,
        categorical: Array | None = None,
        weights: Array | None = None,
        cuts_at_random: bool = False,
    ) -> None:
        self.categorical = np.zeros(X.shape[1], bool) if categorical is None else categorical
        check_input(X, self.categorical)
        if len(y) > MAX_ROWS or (classes and y.max() >= classes):
            raise ValueError(
                f"The forest takes up to {MAX_ROWS:,} rows, of the classes it is told."
            )
        self.classes, labels = classes, y if classes else np.zeros(len(y), int)
        self.by_class = np.argsort(labels, kind="stable")
        self.X = X[self.by_class].astype(np.float64)
        self.cuts_at_random, labels = cuts_at_random, labels[self.by_class]
        if cuts_at_random:
            self.ranked = quantise_rows(self.X, labels)
        else:
            self.ranked = rank_rows(self.X, labels, self.categorical)
        self.node, self.sums = make_node(self.ranked, max(classes, 1)), None
        if weights is not None or not classes:
            weights = np.ones(len(y)) if weights is None else weights[self.by_class] / weights.max()
            self.sums = make_sums(None if classes else y.astype(float), weights, max(classes, 1))

    def _votes(self, nodesizes: int, mtries: Sequence[int], rows: int) -> Array:
        if not 1 <= mtries[0] <= mtries[-1] <= self.X.shape[1]:
            raise ValueError("mtry must lie between 1 and the number of attributes.")
        shape = nodesizes, len(mtries) + 1, rows, self.classes or 2
        return np.zeros(shape, np.int32 if self.sums is None else np.float64)

    def _adder(self, work: Work, seed: int) -> Callable[[Array, bool], int]:
        cut_shares = draw_cut_shares(seed) if self.cuts_at_random else None
        return partial(add_trees, self.ranked, self.node, work, self.sums, cut_shares)

    def sweep(
        self,
        scored: Array | None,
        ntrees: Sequence[int],
        nodesizes: Sequence[int],
        mtries: Sequence[int],
        seed: int,
    ) -> Iterator[Array]:
        """For each ntree in turn, votes as [nodesize, mtry, row, class]. All three lists rise.

        Without `scored`, each training row gets the votes of the trees that did not draw it.
        In regression a row's "votes" are the sum of its predictions, and their number.
        """
        rows = self.X if scored is None else scored
        check_input(rows, self.categorical)
        votes = self._votes(len(nodesizes), mtries, len(rows))
        work, seeds = (
            make_work(self.ranked, rows, votes, nodesizes, mtries),
            tree_seeds(seed, ntrees[-1]),
        )
        add = self._adder(work, seed)
        for grown, wanted in pairwise([0, *ntrees]):
            add(seeds[grown:wanted], scored is None)
            summed = votes[:, :-1].cumsum(axis=1, dtype=votes.dtype)
            yield summed[:, :, np.argsort(self.by_class)] if scored is None else summed

    def keep(self, ntree: int, nodesize: int, mtry: int, seed: int) -> tuple[Trees, Array]:
        """Give the trees that `sweep` grows from this seed, and the attributes' importance."""
        votes, room = self._votes(1, [mtry], 0), 2 * len(self.X) + SPARE_NODES
        work = make_work(self.ranked, self.X[:0], votes, [nodesize], [mtry], room)
        seeds, kept, parts, before = tree_seeds(seed, ntree), work.kept, [], np.zeros(2, int)
        add = self._adder(work, seed)
        while len(seeds):
            grown = add(seeds, False)
            nodes, set_bytes = work.used
            attribute = kept.attribute[:nodes].copy()
            has_set = (attribute >= 0) & (self.ranked.levels[attribute] > 0)
            value = kept.value[:nodes] + before[1] * has_set
            sets, roots = kept.sets[:set_bytes].copy(), kept.roots[:grown] + before[0]
            parts.append((attribute, kept.child[:nodes] * (attribute >= 0), value, sets, roots))
            seeds, before = seeds[grown:], before + work.used
            work.used[:], kept.sets[:set_bytes] = 0, 0
        return Trees(*map(np.concatenate, zip(*parts, strict=True))), work.importance
