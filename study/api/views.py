"""Tables, differences and figures as the API hands them out, for a run and an analysis alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from study.analysis.standings import Standings
from study.core.console_text import with_ascii_signs
from study.reporting.figures.style import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with ASCII signs in its text and headings, such as - for a minus sign."""
    return frame.map(lambda v: with_ascii_signs(v) if isinstance(v, str) else v).rename(
        columns=with_ascii_signs
    )


def differences_frame(standings: Standings) -> pd.DataFrame:
    """A row for each dataset and tested pair of learners, with their difference and its test."""
    learners = standings.learners
    fields = ["mean", "low", "high", "p", "significant", "standard_error", "p_unadjusted"]
    rows = [
        (name, learners[a], learners[b], *(getattr(estimate, field) for field in fields))
        for (name, a, b), estimate in standings.pairs.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "first", "second", "difference", *fields[1:]])


class Figures(Mapping[str, "Canvas"]):
    """Matplotlib figures by name. Each is drawn when it is first asked for."""

    def __init__(self, figures: Iterable[Figure]) -> None:
        self._figures = {figure.name: figure for figure in figures}
        self._drawn: dict[str, Canvas] = {}

    def __getitem__(self, name: str) -> "Canvas":
        from study.reporting.render.live_figure import live_figure  # Matplotlib is slow to import

        if name not in self._figures:
            raise KeyError(f"No figure is named {name!r}. There are: {', '.join(self) or 'none'}.")
        if name not in self._drawn:
            self._drawn[name] = live_figure(self._figures[name])
        return self._drawn[name]

    def __contains__(self, name: object) -> bool:
        return name in self._figures

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        lines = [f"{name}: {figure.caption}" for name, figure in self._figures.items()]
        return "\n".join(lines) or "No figures."
