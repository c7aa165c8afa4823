"""Refuses numbers that may not be scores of one kind, since ranking them gives a wrong winner."""

import pandas as pd

from study.core.errors import StudyError
from study.core.option_names import option
from study.core.wording import listing
from study.data.formats.cells import without_duplicate_suffix
from study.data.formats.numbers import MISSING_CODES
from study.data.scores import names
from study.data.scores.extras import decimals_of, stray_counts
from study.data.scores.score_table import ScoreTable

ABOUT_100 = (30, 300)  # the ratio of percentages to shares, where learners also differ
CLEAR_GAP = 5  # between the largest share and the smallest percentage
FAR = 15  # times the others' scores. Guessing among ten classes is nine times worse than 90%.


def refuse_suspect_scores(table: ScoreTable, lower_is_better: bool, has_own_units: bool) -> None:
    """Raise if the table seems to mix metrics or scales, or to hold codes for failed runs.

    `has_own_units` is for scores such as times, whose sizes say nothing.
    """
    doubt = _unclear_name(table) or _failure_code(table.rows, lower_is_better)
    if not doubt and not has_own_units:
        doubt = _percentages_beside_shares(table, lower_is_better)
        doubt = doubt or _other_quantity(table.grid, lower_is_better)
    if doubt:
        raise StudyError(
            f"{table.origin}: {doubt} If the table is right as it is, pass "
            f"{option('as_written', True)}."
        )


def _unclear_name(table: ScoreTable) -> str:
    """A message about headings that name different metrics or are missing, or ""."""
    for role in ("learner", "dataset"):
        given = list(dict.fromkeys(table.rows[role]))
        by_metric = {frozenset(found): name for name in given if (found := names.metrics_in(name))}
        if len(by_metric) > 1:
            first, second = list(by_metric.values())[:2]
            return (
                f"{first!r} and {second!r} seem to hold different metrics, which cannot be ranked "
                f"together. Keep one metric, or leave columns out with {option('drop')}."
            )
        for name in given:
            is_twin = " (column" in name and without_duplicate_suffix(name) in given
            if is_twin or names.has_no_name(name):
                return (
                    f"{name!r} has no heading of its own, so it may be no {role}. Name it, or pass "
                    f"{option('drop', name)}."
                )
    return ""


def _failure_code(rows: pd.DataFrame, lower_is_better: bool) -> str:
    """A message about a value such as -1 that seems to mark a failed run, or ""."""
    scores = rows["score"].dropna()
    codes = MISSING_CODES | {-1}
    others = scores[~scores.isin(codes)]
    is_unsigned = bool((others >= 0).mean() > 0.5 and (others[others < 0] % 1 == 0).all())
    worst = {1, 100} if lower_is_better else {0}
    for code in sorted({s for s in set(scores) if s in codes | worst or (s < 0 and s % 1 == 0)}):
        rest = others[others != code]
        if rest.nunique() < 2:
            continue
        gap, extent = (rest - code).abs().min(), rest.max() - rest.min()
        is_code = rows["score"] == code
        if code < 0:
            is_apart = is_unsigned or gap > extent
        elif code in worst:  # a baseline may well have the worst score everywhere
            is_always = is_code.groupby(rows["learner"]).all()
            is_code &= ~rows["learner"].map(is_always)
            is_apart = gap > (extent if lower_is_better else extent / 2)
        else:  # 99 is also a good percentage
            may_be_code = code > 100 or rest.max() <= 1 or lower_is_better
            is_apart = may_be_code and code > rest.max() + extent
        if is_apart and is_code.any():
            first = rows[is_code].iloc[0]
            return (
                f"{code:g} on line {first['line']}, for {first['learner']} on {first['dataset']}, "
                f"looks like a code for a failed run: the other scores run from {rest.min():g} to "
                f"{rest.max():g}. Pass {option('missing', f'{code:g}')} if it is."
            )
    return ""


def _percentages_beside_shares(table: ScoreTable, lower_is_better: bool) -> str:
    """A message about scores that seem to mix percentages and fractions, or ""."""
    rows, grid = table.rows[table.rows["score"] > 0], table.grid
    if rows["score"].max() > 100:
        return ""
    is_share = rows["score"] <= 1
    shares, percentages = rows[is_share], rows[~is_share]
    if shares.empty or percentages.empty:
        return ""
    low, high = ABOUT_100
    # An error of 0.3% is ordinary, but it is printed with as few decimals as the larger ones.
    is_ordinary = lower_is_better and decimals_of(shares["score"]) <= decimals_of(
        percentages["score"]
    )
    if (
        not is_ordinary
        and percentages["score"].min() >= CLEAR_GAP * shares["score"].max()
        and low <= percentages["score"].median() / shares["score"].median() <= high
    ):
        return _two_scales(percentages.iloc[0], shares.iloc[0])
    # Errors below 1% close that gap, but a learner's usual ratio to another still shows it.
    in_shares = [name for name in grid if grid[name].max() <= 1]
    for name in grid.columns.difference(in_shares, sort=False) if in_shares else ():
        if low <= (grid[name] / grid[in_shares].median(axis=1)).median() <= high:
            percentage = percentages[percentages["learner"] == name].iloc[0]
            return _two_scales(percentage, shares[shares["learner"].isin(in_shares)].iloc[0])
    return ""


def _two_scales(percentage: pd.Series, share: pd.Series) -> str:
    examples = [
        f"{row['score']:g} for {row['learner']} on {row['dataset']} (line {row['line']})"
        for row in (percentage, share)
    ]
    return (
        f"some scores seem to be percentages and others fractions, as {listing(examples)}. Write "
        "all on one scale, or put % after each percentage."
    )


def _other_quantity(grid: pd.DataFrame, lower_is_better: bool) -> str:
    """A message about a column too unlike the others to be a learner's scores, or ""."""
    strangers = stray_counts(grid)
    for name in grid:
        own, others = grid[name], grid.drop(columns=name)
        ratio = (own / others.median(axis=1).where(lambda usual: usual > 0)).median()
        # A learner may lose by any factor, but does not win by one or leave the others' range.
        if lower_is_better:
            is_strange = others.shape[1] > 1 and 0 < ratio < 1 / FAR
        else:
            is_strange = own.median() > 1 >= others.max(axis=None) > 0 or 0 < ratio < 1 / FAR
            is_strange |= others.shape[1] > 1 and ratio > FAR
        if is_strange:
            strangers.append(name)
    if not strangers:
        return ""
    name = strangers[0]
    return (
        f"{name!r} runs from {grid[name].min():g} to {grid[name].max():g}, unlike the other "
        f"learners' scores, so it may be a size, a spread or a time. If so, pass "
        f"{option('drop', name)}, or remove its rows."
    )
