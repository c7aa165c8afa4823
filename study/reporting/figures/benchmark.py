"""The figures of a benchmark. Newcomers are in colour, and rivals in grey."""

from typing import Any

import numpy as np

from study.analysis.benchmark import Board
from study.reporting.figures.comparison import name_rows
from study.reporting.figures.style import COLOURS, GUIDE, MUTED, Figure, plain_log_ticks, short
from study.stats.leaderboard import ANCHOR_RATING

FLOOR = "majority"  # so far behind that it would squeeze the others together
LABEL_GAP = 0.042  # of the plot's height


def _colour(board: Board, learner: int) -> str:
    return COLOURS[1] if learner in board.focus else MUTED if board.focus else COLOURS[0]


def _shown(board: Board) -> Any:
    return board.leaderboard[board.leaderboard.learner != FLOOR]


def elo_figure(board: Board) -> Figure:
    shown = _shown(board)

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        name_rows(axes, [board.labels[learner] for learner in shown.index], length=32)
        axes.axvline(ANCHOR_RATING, **GUIDE)
        for place, row in enumerate(shown.itertuples()):
            colour = _colour(board, row.Index)
            axes.plot([row.elo_low, row.elo_high], [place] * 2, color=colour, gid="interval")
            axes.plot(row.elo, place, "o", color=colour, ms=6, label="Rating")
        axes.set_xlabel("Elo rating (higher is better)")

    caption = (
        "Elo ratings. The bars are 95% intervals for the gap to the forest, and are not adjusted "
        "for their number. The majority class is left out."
    )
    return Figure("elo", caption, draw, (6, 0.7 + 0.22 * len(shown)))


def time_figure(board: Board) -> Figure:
    shown = _shown(board).dropna(subset="seconds")
    ranks = shown.mean_rank.to_numpy()
    # Each name stands at the right edge, at least a line below the one before.
    steps = LABEL_GAP * (np.ptp(ranks) + 1) * np.arange(len(ranks))
    heights = np.maximum.accumulate(ranks - steps) + steps

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        for row, height in zip(shown.itertuples(), heights, strict=True):
            colour, label = _colour(board, row.Index), board.labels[row.Index]
            place = max(row.seconds, 1e-3), row.mean_rank
            axes.plot(*place, "o", color=colour, ms=6, label=f" {label}")
            axes.annotate(
                short(label, 32),
                place,
                (1.03, height),
                textcoords=axes.get_yaxis_transform(),
                va="center",
                color=colour,
                arrowprops={"arrowstyle": "-", "relpos": (0, 0.5), "shrinkB": 4, **GUIDE},
            )
        axes.set(
            xscale="log",
            xlabel="Seconds to tune, fit and score one split",
            ylabel="Mean rank (1 is best)",
            ylim=(heights[-1] + 0.5, ranks[0] - 0.5),
        )
        plain_log_ticks(axes.xaxis)

    caption = (
        f"Mean rank by test {board.measure.label} against the time on the median dataset. The top "
        "left is best. A learner with a larger grid takes longer."
    )
    return Figure("rank-against-time", caption, draw, (6, 3.8))
