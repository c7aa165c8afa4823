"""One look for every figure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, TypeVar

from study.learners.registry import PAPERS_LEARNERS

# Okabe and Ito's colours, then Tol's muted ones. Markers tell learners apart too.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#332288", "#88CCEE", "#44AA99", "#117733", "#999933", "#DDCC77", "#CC6677"),
    *("#882255", "#AA4499", "#777777"),
)
MARKERS = "os^Dv<>PX"
INK, MUTED, RULE = "#1c2430", "#5b6675", "#d9dee5"
LINES = ("-", "--", "-.", ":")  # so that curves differ in grey print too
GUIDE = {"color": MUTED, "linewidth": 0.7, "ls": ":", "gid": "guide"}
LARGEST = 7.0, 9.0
HALF_A_PAGE = 3.45  # two such figures fit across the paper
MOST_ROWS = 35  # of names, in one figure
Item = TypeVar("Item")


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[[Any], None]  # takes a Matplotlib figure, and is called only for a report
    size: tuple[float, float] = (6.0, 3.4)  # in inches

    def __post_init__(self) -> None:
        """A larger figure would be shrunk to fit the paper, and its text with it."""
        object.__setattr__(self, "size", tuple(map(min, self.size, LARGEST)))


def in_parts(
    items: Sequence[Item], most: int, make: Callable[[Sequence[Item]], Figure]
) -> list[Figure]:
    """As few figures as hold these rows or panels. The first keeps the name."""
    figures = [make(items[start : start + most]) for start in range(0, len(items), most)]
    if len(figures) == 1:
        return figures
    return [
        replace(
            figure,
            name=figure.name + f"-part-{number}" * (number > 1),
            caption=f"Part {number} of {len(figures)}. {figure.caption}",
        )
        for number, figure in enumerate(figures, start=1)
    ]


Looks = dict[str, dict[str, str]]


def learner_looks(learners: Sequence[str]) -> Looks:
    """The forest is blue and the SVM vermilion in every run."""
    ordered = dict.fromkeys([*PAPERS_LEARNERS, *learners])
    styles = zip(ordered, cycle(COLOURS), cycle(MARKERS))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in styles}


class Shortened(str):
    full: str  # for the figure's numbers


def short(name: str, length: int = 24, shown: str = "") -> str:
    """Cut to the length, unless another form is to be `shown`."""
    text = Shortened(shown or (name if len(name) <= length else name[: length - 1] + "…"))
    text.full = name
    return text


def legend(canvas: Any, named: Mapping[str, Any], columns: int = 4) -> None:
    """Above the plot, from each name's line or bar."""
    labels = [" " + short(name, 32) for name in named]  # Matplotlib hides a label such as _x
    spacing = {"handletextpad": 0.2, "columnspacing": 1.0}
    for name, handle in named.items():
        handle.set_label(f" {name}")  # for the figure's numbers
    canvas.legend(named.values(), labels, loc="outside upper center", ncols=columns, **spacing)


def plain_log_ticks(axis: Any) -> None:
    """Such as 0.1 and 0.3, so that a short axis has some too."""
    from matplotlib.ticker import LogLocator

    axis.set_major_locator(LogLocator(subs=(1, 3)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
