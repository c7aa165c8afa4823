"""Detects time order, or subjects, that show only in the order of a file's rows.

A neighbour gives a row's target away if it is alike both in the attributes and in the target.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.frame_columns import arrays_of
from study.core.ordering import row_ranks
from study.data.dependence.rows import Rows, one_row_per_cluster, standardised
from study.data.dependence.similarity import Pairs, neighbours, shuffle_within, similarity
from study.data.dependence.sorting import (
    CLEARLY_ALIKE,
    lists_all_cases,
    similarity_beyond_sorting,
    sorting_of,
    windows,
)
from study.data.dependence.time_order import (
    ALIKE,
    FADED,
    REACHES,
    Blocks,
    autocorrelation,
    blocks_by_class,
    blocks_in_sequence,
)
from study.data.schema.column_profile import Target

FEWEST_ROWS = 40

# For the nearest-neighbour learner of `order_inflates_scores`.
SCORED = 1000
MOST_TRAINING_ROWS = 10_000
NEIGHBOURS = 5
NEAR = 0.05  # of a class's rows, to each side
STANDARD_ERRORS = 2
# It matters if it is three points of the score, or a quarter of what was learned.
POINTS, SHARE = 0.03, 0.25


class FileOrder:
    """Tests whether rows that are neighbours in the file leak each other's target.

    `columns` are those that the file could be sorted by, in its own order.
    """

    def __init__(self, rows: Rows, clusters: Array, columns: dict[str, Array]) -> None:
        among, target = one_row_per_cluster(clusters), rows.target.sort_index()
        self.rows, self.columns = rows, columns | {str(target.name): target.to_numpy()}
        # Any sorting puts equal rows together.
        kinds = row_ranks((column[among] for column in arrays_of(rows.compared)), len(among))
        self.among = among[~pd.Series(kinds).duplicated().to_numpy()]
        self.is_sorted = Target(target, 1).sorts_the_file
        self.says_nothing = len(self.among) < FEWEST_ROWS or (
            self.is_sorted and not rows.has_classes
        )

    @cached_property
    def turns(self) -> int:
        """How many series take turns in the file, as subjects do wave after wave. Mostly 1."""
        if self.says_nothing:
            return 1
        rows = self.rows
        ranked = standardised(rows.ranked_attributes().values.astype(float))
        memory = autocorrelation(ranked, rows.places, most=len(rows) // 2)
        turns = 1 + int(np.argmax(memory >= 0.8 * memory.max()))  # and not a multiple of it
        stands_out = memory[turns - 1] > memory[0] + CLEARLY_ALIKE
        return turns if stands_out and self._leaks_target(self._pairs(turns, reach=1)) else 1

    def blocks(self) -> Blocks | None:
        """The blocks to cross-validate in, or None if the file's order flatters no score."""
        rows = self.rows
        for reach in () if self.says_nothing else REACHES:
            if self._leaks_target(pairs := self._pairs(self.turns, reach)):
                by_class = blocks_by_class(rows, rows.places)
                # Under drift, rows far off in the file flatter a score as much as neighbours do.
                if by_class.stretches is not None or order_inflates_scores(rows, self.among, pairs):
                    return (
                        by_class
                        if self.is_sorted
                        else blocks_in_sequence(rows, rows.places, self.turns)
                    )
        return None

    def _pairs(self, turns: int, reach: int) -> Pairs:
        """Each row with the next few of its series."""
        places = self.rows.places
        pairs = neighbours(self.among, places % turns * len(places) + places, reach)
        return pairs.where(places[pairs.first] < places[pairs.second])

    def _leaks_target(self, pairs: Pairs) -> bool:
        """Whether the paired rows are alike both in the target and in the attributes."""
        # Against rows nearby, since a file that is sorted by some score has a trend too.
        nearby = shuffle_within(windows(self.rows.places))
        has_like_targets = self.is_sorted or similarity(
            self.rows.ranked_target, pairs, nearby, FADED
        )
        return bool(has_like_targets) and _attributes_are_alike(self.rows, pairs, self.columns)


def _attributes_are_alike(rows: Rows, pairs: Pairs, columns: dict[str, Array]) -> bool:
    """Whether paired rows have more similar attributes than class and sorting explain."""
    if rows.has_classes:  # rows of one class are alike anyway
        pairs = pairs.where(rows.labels[pairs.first] == rows.labels[pairs.second])
    ranked, shuffle = rows.ranked_attributes(), shuffle_within(rows.strata)
    is_alike = similarity(ranked, pairs, shuffle, ALIKE) or similarity(
        ranked, pairs, shuffle, CLEARLY_ALIKE, np.max
    )
    if not is_alike or lists_all_cases(rows, pairs):
        return False
    sorting = sorting_of(columns, len(rows))
    if set(sorting.keys) <= {str(rows.target.name)}:
        return True
    return bool(similarity_beyond_sorting(rows, pairs, sorting))


def order_inflates_scores(rows: Rows, among: Array, pairs: Pairs) -> bool:
    """Whether neighbours in the file flatter the score of a nearest-neighbour learner.

    Each row is predicted without the rows near it in the file, and without as many far ones.
    """
    among = among[np.argsort(rows.places[among])]
    among = among[:: -(-len(among) // MOST_TRAINING_ROWS)]
    points, target = _weighted_points(rows, pairs)[among], rows.ranked_target.values[among, 0]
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


def _weighted_points(rows: Rows, pairs: Pairs) -> Array:
    """The rows as points, weighted as a learner would: most in columns where neighbours agree."""
    ranked = rows.ranked_attributes()
    usual = np.maximum(ranked.distances(pairs.first, np.roll(pairs.second, len(pairs) // 2)), 1e-9)
    weights = np.maximum(1 - ranked.distances(pairs.first, pairs.second) / usual, 0.05)
    spread = np.maximum(ranked.values.std(axis=0), 1e-9)
    return (ranked.values * np.sqrt(weights) / spread).astype(np.float32)
