"""Shapley values of any function, estimated from random orders of the columns.

A walk starts at a background row, and takes over the explained row's columns one at a time. Each
column is credited with the change that it makes. Every order is also walked in reverse, which
cancels the error from interactions of two columns.
"""

from collections.abc import Callable

import numpy as np

from study.core.dataset import Array

CALLS_FOR_A_ROW = 20_000  # rows that the model predicts for each explained one, at an effort of 1
USUAL_PAIRS = 200  # of an order and its reverse. With far fewer, standard errors are unsteady.
FEWEST_BACKGROUND_ROWS = 4
CELLS_AT_ONCE = 2**20


class Sampler:
    """Walks the same orders for every row, so that its values do not depend on its batch."""

    def __init__(
        self,
        function: Callable[[Array], Array],
        background: Array,
        players: Array,
        seed: int,
        effort: float,
    ) -> None:
        self._function, self._players = function, players
        rng, count = np.random.default_rng(seed), int(players.max()) + 1
        outputs = function(background)
        pairs = effort * min(max(USUAL_PAIRS, 2 * len(background)), CALLS_FOR_A_ROW / (2 * count))
        rows = min(max(round(pairs / 2), FEWEST_BACKGROUND_ROWS), len(background))
        repeats = max(round(pairs / rows), 2)  # two orders for a background row show their error
        # Where not all can be afforded, they are spread evenly from low outputs to high ones.
        places = ((np.arange(rows) + rng.random()) * len(background) / rows).astype(int)
        chosen = np.argsort(outputs[:, 0], kind="stable")[places]
        self._share = rows / len(background)
        self._starts, self._start_outputs = background[chosen], outputs[chosen]
        self._shortfall = outputs[chosen].mean(axis=0) - outputs.mean(axis=0)
        turns = rng.permuted(np.tile(np.arange(count), (rows, repeats, 1)), axis=-1)
        # When each column is taken over, as [background row, repeat, direction, column].
        self._turns = np.stack([turns, count - 1 - turns], axis=2)

    def _walk(self, row: Array, output: Array) -> Array:
        """Give the columns' credits as [background row, repeat, column, output]."""
        rows, repeats, _, count = self._turns.shape
        turns = self._turns.reshape(-1, count)
        start_of_walk = np.repeat(np.arange(rows), 2 * repeats)
        # The model is asked only where a step changes the row, and not at the walk's known end.
        is_same = (self._starts == row) | (np.isnan(self._starts) & np.isnan(row))
        differs = np.zeros((rows, count), bool)
        starts, inputs = np.nonzero(~is_same)
        differs[starts, self._players[inputs]] = True
        changes = np.take_along_axis(differs[start_of_walk], turns.argsort(axis=1), axis=1)
        changed = changes.cumsum(axis=1)
        walks, steps = np.nonzero(changes & (changed < changed[:, -1:]))
        # The outputs as [walk, number of changes so far, output].
        reached = np.tile(output, (len(turns), count + 1, 1))
        reached[:, 0] = self._start_outputs[start_of_walk]
        turn_of_input = turns[:, self._players].astype(np.int32)
        at_once = max(CELLS_AT_ONCE // len(row), 1)
        for first in range(0, len(walks), at_once):
            walk, step = walks[first : first + at_once], steps[first : first + at_once]
            is_taken = turn_of_input[walk] <= step[:, None]
            mixed = np.where(is_taken, row, self._starts[start_of_walk[walk]])
            reached[walk, changed[walk, step]] = self._function(mixed)
        each = np.arange(len(turns))[:, None]
        gains = reached[each, changed] - reached[each, changed - changes]
        return gains[each, turns].reshape(rows, repeats, 2, count, -1).mean(axis=2)

    def _estimate(self, row: Array, output: Array) -> tuple[Array, Array]:
        credits = self._walk(row, output)
        rows, repeats = credits.shape[:2]
        by_start = credits.mean(axis=1)
        values = by_start.mean(axis=0)
        # The variance of a sample in two stages: of background rows, and of orders for each.
        variances = self._share * credits.var(axis=1, ddof=1).mean(axis=0) / (rows * repeats)
        if self._share < 1:
            variances += (1 - self._share) * by_start.var(axis=0, ddof=1) / rows
            # What the unused background rows add to the sum goes to the least certain values.
            shares = variances + np.finfo(float).tiny
            values += self._shortfall * (shares / shares.sum(axis=0))
        return values, np.sqrt(variances)

    def estimate(self, rows: Array, outputs: Array) -> tuple[Array, Array]:
        """Give the values and their standard errors, each as [row, column, output]."""
        values, errors = zip(*map(self._estimate, rows, outputs), strict=True)
        return np.array(values), np.array(errors)
