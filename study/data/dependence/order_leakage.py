"""Whether a row's neighbours in the file would flatter its score, tried with a simple learner."""

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.data.dependence.likeness import Pairs
from study.data.dependence.rows import Rows

SCORED = 1000
MOST_TRAINING_ROWS = 10_000
NEIGHBOURS = 5
NEAR = 0.05  # of a class's rows, to each side
STANDARD_ERRORS = 2
# It matters if it is three points of the score, or a quarter of what was learned.
POINTS, SHARE = 0.03, 0.25


def order_inflates_scores(rows: Rows, among: Array, pairs: Pairs) -> bool:
    """Whether neighbours in the file flatter the score of a nearest-neighbour learner.

    Each row is predicted without the rows near it in the file, and without as many far ones.
    """
    among = among[np.argsort(rows.places[among])]
    among = among[:: -(-len(among) // MOST_TRAINING_ROWS)]
    points, target = _points(rows, pairs)[among], rows.target_traits.values[among, 0]
    classes = rows.labels[among] * rows.has_classes
    place = pd.Series(among).groupby(classes).cumcount().to_numpy() / np.bincount(classes)[classes]
    scored = np.unique(np.linspace(0, len(among) - 1, SCORED).astype(int))
    distances = (points**2).sum(axis=1) - 2 * points[scored] @ points.T
    distances[np.arange(len(scored)), scored] = np.inf
    apart = np.abs(place[scored, None] - place)
    is_own_class = classes[scored, None] == classes

    def losses(left_out: Array) -> Array:
        allowed = np.where(left_out & is_own_class, np.inf, distances)
        nearest = np.argpartition(allowed, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        return np.minimum((target[nearest] - target[scored, None]) ** 2, 1).mean(axis=1)

    honest = losses(np.minimum(apart, 1 - apart) <= NEAR)
    flattered = losses(np.abs(apart - 0.5) <= NEAR)
    by_chance = np.minimum((target[scored, None] - target) ** 2, 1).mean()
    gains = honest - flattered
    matters = min(2 * POINTS * by_chance, SHARE * (by_chance - flattered.mean()))
    return bool(gains.mean() > max(matters, STANDARD_ERRORS * gains.std() / np.sqrt(len(gains))))


def _points(rows: Rows, pairs: Pairs) -> Array:
    """The rows as points, weighted as a learner would: most in columns where neighbours agree."""
    traits = rows.attribute_traits()
    usual = np.maximum(traits.distances(pairs.first, np.roll(pairs.second, len(pairs) // 2)), 1e-9)
    likeness = np.maximum(1 - traits.distances(pairs.first, pairs.second) / usual, 0.05)
    spread = np.maximum(traits.values.std(axis=0), 1e-9)
    return (traits.values * np.sqrt(likeness) / spread).astype(np.float32)
