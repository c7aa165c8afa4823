"""Detects time order, or subjects, that show only in the order of a file's rows.

A neighbour gives a row's target away if it is alike both in the attributes and in the target.
"""

from functools import cached_property

import numpy as np

from study.core.dataset import Array
from study.data.dependence.blocks import Blocks, blocks_by_class, blocks_in_sequence
from study.data.dependence.likeness import Pairs, likeness, neighbours, within
from study.data.dependence.order_leakage import order_inflates_scores
from study.data.dependence.rows import Rows, one_of_each
from study.data.dependence.sorting import (
    CLEARLY_ALIKE,
    likeness_beyond_sorting,
    lists_all_cases,
    sorting_of,
    windows,
)
from study.data.dependence.space import standardised
from study.data.dependence.time_order import ALIKE, FADED, REACHES, autocorrelation
from study.data.schema.column_profile import Target

FEWEST_ROWS = 40


class FileOrder:
    """Tests whether rows that are neighbours in the file leak each other's target.

    `columns` are those that the file could be sorted by, in its own order.
    """

    def __init__(self, rows: Rows, clusters: Array, columns: dict[str, Array]) -> None:
        among, target = one_of_each(clusters), rows.target.sort_index()
        self.rows, self.columns = rows, columns | {str(target.name): target.to_numpy()}
        # Any sorting puts equal rows together.
        self.among = among[~rows.compared.iloc[among].duplicated().to_numpy()]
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
        traits = standardised(rows.attribute_traits().values.astype(float))
        memory = autocorrelation(traits, rows.places, most=len(rows) // 2)
        turns = 1 + int(np.argmax(memory >= 0.8 * memory.max()))  # and not a multiple of it
        stands_out = memory[turns - 1] > memory[0] + CLEARLY_ALIKE
        return turns if stands_out and self._gives_away(self._pairs(turns, reach=1)) else 1

    def blocks(self) -> Blocks | None:
        """The blocks to cross-validate in, or None if the file's order flatters no score."""
        rows = self.rows
        for reach in () if self.says_nothing else REACHES:
            if self._gives_away(pairs := self._pairs(self.turns, reach)):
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

    def _gives_away(self, pairs: Pairs) -> bool:
        """Whether the paired rows are alike both in the target and in the attributes."""
        # Against rows nearby, since a file that is sorted by some score has a trend too.
        nearby = within(windows(self.rows.places))
        has_like_targets = self.is_sorted or likeness(self.rows.target_traits, pairs, nearby, FADED)
        return bool(has_like_targets) and _attributes_are_alike(self.rows, pairs, self.columns)


def _attributes_are_alike(rows: Rows, pairs: Pairs, columns: dict[str, Array]) -> bool:
    """Whether paired rows have more similar attributes than class and sorting explain."""
    if rows.has_classes:  # rows of one class are alike anyway
        pairs = pairs.where(rows.labels[pairs.first] == rows.labels[pairs.second])
    traits, shuffle = rows.attribute_traits(), within(rows.strata)
    is_alike = likeness(traits, pairs, shuffle, ALIKE) or likeness(
        traits, pairs, shuffle, CLEARLY_ALIKE, np.max
    )
    if not is_alike or lists_all_cases(rows, pairs):
        return False
    sorting = sorting_of(columns, len(rows))
    if set(sorting.keys) <= {str(rows.target.name)}:
        return True
    return bool(likeness_beyond_sorting(rows, pairs, sorting))
