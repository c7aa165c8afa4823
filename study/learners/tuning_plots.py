"""What a tuner can show of its searches on one dataset, as plain data for the report to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from study.core.dataset import Array


@dataclass(frozen=True)
class HeatMap:
    """CV scores over two settings, whose values are drawn as powers of two."""

    name: str
    caption: str
    axes: dict[str, Sequence[float]]  # two, by their labels
    scores: Array
    winners: list[tuple[int, int, bool]]  # each split's place, and whether that is on the edge


@dataclass(frozen=True)
class Curves:
    """Scores along one setting."""

    name: str
    caption: str
    setting: str
    values: Sequence[int]
    kind: str  # of the scores, such as "CV"
    lines: dict[str, Array]  # by their labels. One line needs none.
    band: tuple[Array, Array] | None = None


@dataclass(frozen=True)
class ColumnShares:
    """Each of the dataset's columns' share of the importance."""

    name: str
    caption: str
    shares: Array


Plot = HeatMap | Curves | ColumnShares
