"""Nearest-neighbour distance matching (kNNDM: Linnenbrink, Milà, Ludwig and Meyer, 2024).

A map is used at places that lie some way from the nearest sampled one. A test is fair to it if
the test rows lie as far from the nearest training row. So the places are clustered at several
sizes, and the size wins whose folds give the most similar distances. The paper deals the clusters
into folds once. Here they are dealt at random, so that each repeat has new folds.

Matching cuts wide clumps into pieces, which is right for the error of a map. But the pieces of a
clump are not independent, and counting them as such gives false verdicts. So the clusters of a
verdict are no finer than the clumps themselves.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import wasserstein_distance

from study.core.dataset import Array
from study.evaluation.folds import draw_folds
from study.evaluation.map_area import MOST_POINTS, count_parts, nearest, sample_of, separate_parts

FOLDS = 5
CLEARLY_FURTHER = 1.25  # times the mean distance. For evenly spread places the ratio is about 0.9.
FEWEST_CLUSTERS = 10  # enough for a verdict. There are fewer only if the clumps themselves are.
FEWEST_CLUMPS = 4  # with fewer, too little is left to tune on
LARGEST_CLUSTER = 0.75  # of the rows, for the same reason
PLAIN_CLUMPS = 0.5  # the mean silhouette from which clusters are real (Kaufman and Rousseeuw, 1990)
STEP = 1.2  # from one number of clusters to the next
MOST_DRAWS, ROWS_OF_ALL_DRAWS = 4, 10_000


class DistanceMatching:
    """Compares ways to split the rows at `points` with a map of the points of `area`.

    Draws follow the order of the rows, so give them in an order that no file decides.
    """

    def __init__(self, points: Array, area: Array) -> None:
        self.points = points
        self.places, self.place_of_row = np.unique(points, axis=0, return_inverse=True)
        self.to_sample = nearest(area, self.places)[0]

    def distances_in(self, splits: Iterable[tuple[Array, Array]]) -> Array:
        """From test rows to their nearest training row, in these (train, test) pairs."""
        found = [
            nearest(self.points[test], self.places[np.unique(self.place_of_row[train])])[0]
            for train, test in splits
            if len(train) and len(test)
        ]
        return np.concatenate([np.zeros(0), *found])

    def distances(self, groups: Array) -> Array:
        """From test rows to their nearest training row, in folds that keep these groups whole."""
        rows = np.arange(len(groups))
        tested = sample_of(rows)
        draws = min(max(ROWS_OF_ALL_DRAWS // len(rows), 1), MOST_DRAWS)
        return self.distances_in(
            (rows[folds != fold], tested[folds[tested] == fold])
            for folds in (draw_folds(0 * rows, groups, FOLDS, seed) for seed in range(draws))
            for fold in range(FOLDS)
        )

    def are_too_near(self, distances: Array, ratio: float = CLEARLY_FURTHER) -> bool:
        """Whether the map's places lie `ratio` times as far from the sample, beyond chance."""
        if not len(distances):
            return False
        distances = self._capped(distances)
        error = distances.std() / min(len(self.points), MOST_POINTS) ** 0.5
        return bool(self.to_sample.mean() > ratio * (distances.mean() + 2 * error))

    def are_too_far(self, distances: Array, ratio: float = CLEARLY_FURTHER) -> bool:
        """Whether test rows lie `ratio` times as far from training as the map from the sample."""
        return bool(self._capped(distances).mean() > ratio * self.to_sample.mean())

    @property
    def is_one_strip(self) -> bool:
        """Whether the places form an unbroken strip, as along a coast, with empty land beside it.

        No gap between them is then as wide as the map's places typically lie from the sample.
        """
        widest_gap = linkage(sample_of(self.places), "single")[-1, 2]
        return bool(widest_gap < self.to_sample.mean())

    def best_clusters(
        self, joined: Callable[[Array], Array], *, may_cut_clumps: bool = False
    ) -> Array | None:
        """Each row's cluster, or None if no clusters leave enough rows to train on.

        `joined` merges the clusters that must go together for another reason.
        """
        usable = []
        for of_places in self._clusterings(may_cut_clumps):
            clusters = joined(of_places[self.place_of_row])
            sizes = np.unique_counts(clusters).counts
            if len(sizes) >= FEWEST_CLUMPS and sizes.max() <= LARGEST_CLUSTER * len(clusters):
                usable.append(clusters)
        return min(usable, key=self._mismatch, default=None)

    def _mismatch(self, clusters: Array) -> float:
        return float(wasserstein_distance(self._capped(self.distances(clusters)), self.to_sample))

    def _capped(self, distances: Array) -> Array:
        """No longer than twice the map's longest, so that one remote row decides nothing."""
        return np.minimum(distances, 2 * self.to_sample.max())

    def _clusterings(self, may_cut_clumps: bool) -> Iterator[Array]:
        """Each distinct place's cluster, from a few large clusters to one for every place."""
        sample = sample_of(self.places)
        tree, stands_for = linkage(sample, "ward"), nearest(self.places, sample)[1]
        few = [parts for parts in separate_parts(sample) if count_parts(parts) >= FEWEST_CLUMPS]
        cuts = few + [fcluster(tree, count, "maxclust") - 1 for count in _counts_to_try(tree)]
        clumps = None if may_cut_clumps else _cut_of_clumps(sample, cuts)
        yield from (cut[stands_for] for cut in cuts[: None if clumps is None else clumps + 1])
        if clumps is None:
            yield np.arange(len(self.places))


def _counts_to_try(tree: Array) -> list[int]:
    """Numbers of clusters in steps, and the one after which a further cut gains the least."""
    counts, count, heights = set(), FEWEST_CLUSTERS, tree[::-1, 2]
    while count <= len(heights):
        counts.add(count)
        count = round(count * STEP)
    if len(plausible := np.arange(FEWEST_CLUSTERS, len(heights) // 2)):
        counts.add(int(plausible[np.argmin(heights[plausible - 1] / heights[plausible - 2])]))
    return sorted(counts)


def _cut_of_clumps(points: Array, cuts: list[Array]) -> int | None:
    """Which of these ever finer clusterings shows the points' clumps, if they have plain ones.

    It is the finest whose silhouette is within a standard error of the best.
    """
    from sklearn.metrics import silhouette_samples

    if not cuts:
        return None
    distances = squareform(pdist(points))
    scores = np.array([silhouette_samples(distances, cut, metric="precomputed") for cut in cuts])
    means = scores.mean(axis=1)
    if means.max() < PLAIN_CLUMPS:
        return None
    error = scores[means.argmax()].std() / len(points) ** 0.5
    return int(np.flatnonzero(means >= means.max() - error)[-1])
