"""Removes what a paper's table holds beside the learners' scores: sizes, spreads and averages."""

from dataclasses import replace

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.data.scores import names
from study.data.scores.score_table import ScoreTable, require_two_learners

FEWEST_AVERAGED = 3
MOST_CHANCE = 0.01  # that a real dataset's scores would match the averages as closely


def without_extras(table: ScoreTable, lower_is_better: bool) -> ScoreTable:
    """The table without its spreads, dataset sizes and averages, with a check for each kind."""
    grid = table.grid
    table = _without(table, "learner", _spreads(grid), "spreads")
    sizes = _sizes(table.grid, lower_is_better)
    table = _without(table, "learner", sizes, "dataset-facts")
    if not table.is_by_split:
        table = _without(table, "dataset", _averages(table.grid), "averages")
        table = _without(table, "learner", _averages(table.grid.T), "averages")
    require_two_learners(table.origin, table.rows)
    return table


def _without(table: ScoreTable, role: str, found: list[str], code: str) -> ScoreTable:
    if not found:
        return table
    rows = table.rows[~table.rows[role].isin(found)].reset_index(drop=True)
    return replace(table, rows=rows, checks=[*table.checks, Check(code, names=found)])


def _spreads(grid: pd.DataFrame) -> list[str]:
    """The columns of small numbers with no heading, as under a name that spans mean and SD."""
    return [
        name
        for left, name in zip(grid.columns, grid.columns[1:], strict=False)
        if names.has_no_name(name) and grid[name].median() < grid[left].median() / 2
    ]


def stray_counts(grid: pd.DataFrame) -> list[str]:
    """Columns of whole numbers that do not follow the others' scores, even as percentages."""
    counts = _whole(grid)
    usual = grid.drop(columns=counts).median(axis=1)

    def follows(name: str, unit: int) -> bool:
        ratios = (grid[name] / (unit * usual)).dropna()
        is_in_range = unit == 1 or grid[name].max() <= unit
        return ratios.empty or (is_in_range and ratios.between(0.5, 2).mean() >= 0.75)

    return [n for n in counts if grid[n].max() > 1 and not (follows(n, 1) or follows(n, 100))]


def _whole(grid: pd.DataFrame) -> list[str]:
    return [name for name in grid if (grid[name].dropna() % 1 == 0).all()]


def _sizes(grid: pd.DataFrame, lower_is_better: bool) -> list[str]:
    """The columns that describe the datasets, such as their numbers of rows."""
    whole = _whole(grid)
    found = [name for name in whole if names.names_a_size(name) and grid[name].max() > 1]
    found += [name for name in grid if names.names_a_ratio(name)]
    if len(found) == grid.shape[1]:  # learners such as "10 features" and "all features"
        return []
    highest = grid.drop(columns=[*whole, *found]).max(axis=None)
    # No share is above 1 and no percentage above 100. A loss or a time has no such limit.
    if not lower_is_better and highest <= 100:
        limit = 1 if highest <= 1 else 100
        found += [name for name in stray_counts(grid) if grid[name].max() > limit]
    return [name for name in grid if name in found]


def decimals_of(scores: Array | pd.Series) -> int:
    """How many decimals the scores were printed with, up to six."""
    return next((d for d in range(6) if np.allclose(np.round(scores, d), scores, 0, 1e-9)), 6)


def _averages(grid: pd.DataFrame) -> list[str]:
    """The first or last row, whatever its name, if it is the others' mean to the last digit."""
    scores = grid.to_numpy()
    if len(scores) <= FEWEST_AVERAGED or np.isnan(scores).any():
        return []
    for place in (-1, 0):
        others = np.delete(scores, place, axis=0)
        # Half a digit for its own rounding, and some for that of the others.
        slack = 0.75 * 10.0 ** -decimals_of(others)
        if (np.abs(scores[place] - others.mean(axis=0)) > slack).any():
            continue
        # Scores rise and fall together, so beyond their level only their gaps are evidence.
        ranges = [np.ptp(others.mean(axis=1)), *np.ptp(np.diff(others, axis=1), axis=0)]
        if np.prod(2 * slack / np.maximum(ranges, 2 * slack)) < MOST_CHANCE:
            return [grid.index[place]]
    return []
