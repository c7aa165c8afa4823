"""The critical-difference diagram, in the form of Demšar (2006)."""

from math import ceil
from typing import Any

import pandas as pd

from study.analysis.standings import Standings
from study.core.dataset import Array
from study.core.wording import listing
from study.reporting.figures.style import INK, MUTED, Figure, short
from study.stats.ranking import Ranking

# Heights are in inches below the rank axis, so that the spacing is the same for any number.
ABOVE_AXIS, BAR_STEP, NAME_STEP, MARGIN = 0.5, 0.085, 0.2, 0.13


def critical_difference(standings: Standings, ranking: Ranking) -> Figure:
    """The learners along an axis of mean ranks, joined where they do not differ significantly."""
    order, count = list(ranking.order), len(ranking.order)
    has_all_tests = ranking.can_tell_apart and not standings.focus
    bars, groups = (ranking.bars(), ranking.scattered_groups()) if has_all_tests else ([], [])
    on_the_right = ceil(count / 2)
    first_name = 2 * MARGIN + BAR_STEP * (len(bars) + len(groups))
    depth = first_name + NAME_STEP * (on_the_right - 1) + MARGIN
    beyond = 0.14 * (count - 1)  # how far the lines reach past the axis, with room for a rank

    def make_frame() -> pd.DataFrame:
        return pd.DataFrame({"Series": standings.labels, "Mean rank": ranking.mean_ranks}).loc[
            order
        ]

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        axes, ranks = canvas.subplots(), frame["Mean rank"].sort_index().to_numpy()
        axes.set_axis_off()
        axes.set(xlim=(count + beyond, 1 - beyond), ylim=(depth, -ABOVE_AXIS))
        _rank_axis(axes, count)
        for place, (learner, label, rank) in enumerate(frame.itertuples()):
            is_right = place < on_the_right
            height = first_name + NAME_STEP * (place if is_right else count - 1 - place)
            edge = 1 - beyond if is_right else count + beyond
            differs = any(ranking.differ(learner, own) for own in standings.focus)
            _label_learner(axes, short(label) + "*" * differs, rank, edge, height)
        for row, bar in enumerate(bars):
            height = MARGIN + BAR_STEP * row
            look = {"color": INK, "linewidth": 3.2, "solid_capstyle": "butt", "gid": "bar"}
            axes.plot(_bar_ends(ranks, bar), [height, height], **look)
        for row, group in enumerate(groups, start=len(bars)):
            heights = [MARGIN + BAR_STEP * row] * len(group)
            axes.plot(ranks[list(group)], heights, "o-", color=INK, lw=0.6, ms=3.5, gid="group")

    size = (6.4, ABOVE_AXIS + depth + 0.1)
    return Figure(
        f"{standings.experiment}-ranks",
        _caption(standings, ranking, groups),
        make_frame,
        plot,
        size,
    )


def _rank_axis(axes: Any, count: int) -> None:
    axes.plot([1, count], [0, 0], color=INK, linewidth=1)
    for rank in range(1, count + 1, ceil(count / 20)):
        axes.plot([rank, rank], [0, -0.06], color=INK, linewidth=1)
        axes.text(rank, -0.09, str(rank), ha="center", va="bottom")
    axes.text((1 + count) / 2, -0.3, "Mean rank (1 is best)", ha="center", va="bottom", color=MUTED)


def _label_learner(axes: Any, label: str, rank: float, edge: float, height: float) -> None:
    """Draw a line down from the learner's rank, and out to its name."""
    axes.plot([rank, rank, edge], [0, height, height], color=MUTED, linewidth=0.8, clip_on=False)
    step, outside, inside = (1, "left", "right") if edge < 1 else (-1, "right", "left")
    at = {"xy": (edge, height), "textcoords": "offset points", "annotation_clip": False}
    axes.annotate(label, xytext=(4 * step, 0), ha=outside, va="center", **at)
    axes.annotate(f"{rank:.2f}", xytext=(0, 1), ha=inside, va="bottom", size=7.5, color=MUTED, **at)


def _bar_ends(ranks: Array, bar: tuple[int, ...]) -> list[float]:
    """Where a bar ends: a little past its outer learners, but short of any that it leaves out."""
    low, high, overhang = ranks[bar[0]], ranks[bar[-1]], 0.012 * (len(ranks) - 1)
    return [
        low - min([overhang, *(low - ranks[ranks < low]) / 4]),
        high + min([overhang, *(ranks[ranks > high] - high) / 4]),
    ]


def _caption(standings: Standings, ranking: Ranking, groups: list[tuple[int, ...]]) -> str:
    opening = f"Critical-difference diagram of the mean ranks on {ranking.datasets} datasets."
    if not ranking.can_tell_apart:
        return f"{opening} They are too few for a test, so it does not show who differs."
    if standings.focus:
        focus = standings.labels[standings.focus[0]]
        return f"{opening} * marks those that differ significantly from {focus} in their scores."
    joins = "A thick bar joins learners"
    if groups:
        joins = "A thick bar joins all learners below it, and a thin line those at its dots,"
    return (
        f"{opening} {joins} if no two of them differ significantly across the datasets. Any two "
        "that nothing joins do differ. These are the Holm-adjusted tests of the table of ranks. "
        "They use the scores, so no single distance is critical."
    ) + _shared_dots(standings, ranking, groups)


def _shared_dots(standings: Standings, ranking: Ranking, groups: list[tuple[int, ...]]) -> str:
    """A sentence for the caption, if tied ranks hide which learners a line of dots joins."""
    ranks = ranking.mean_ranks
    unclear = [
        standings.labels[a]
        for a in ranking.order
        if any(ranks[a] == ranks[b] and (a in g) != (b in g) for b in ranking.order for g in groups)
    ]
    return f" The dots of {listing(unclear)} fall together, so see the table for them." * bool(
        unclear
    )
