"""What `analyse` hands back."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from study.api.report_folder import write_without_run
from study.api.views import Figures, differences_frame, plain_frame
from study.core.console_text import printable
from study.reporting.render.notebook import summary_html
from study.reporting.render.table_text import table_as_frame
from study.reporting.report import Report
from study.reporting.text.imported_scores import ScoresText


@dataclass(frozen=True)
class Analysis:
    """The ranking and the tests of a table of scores. It reads like a `Result`.

    Its `name` is that of its folder under reports/.
    """

    _text: ScoresText
    _report: Report
    name: str

    @property
    def findings(self) -> list[str]:
        """The verdict in sentences, after a caveat if scores are missing."""
        return [printable(text) for text in (self._text.caveat, *self._text.answer) if text]

    @property
    def scores(self) -> pd.DataFrame:
        """The scores as they were read: one row a dataset, learner and split."""
        return self._text.scores.rows[["dataset", "learner", "split", "score"]].copy()

    @property
    def differences(self) -> pd.DataFrame:
        """First minus second, for each pair and dataset. Empty unless the scores are by split."""
        return differences_frame(self._text.scores)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The report's tables by name, in the units of their headings."""
        return {table.name: plain_frame(table_as_frame(table)) for table in self._report.tables}

    @cached_property
    def figures(self) -> Figures:
        """The report's figures by name, as Matplotlib figures."""
        return Figures(self._report.figures)

    def report(self, out: str | Path = ".") -> Path:
        """Write the page, its tables and figures to reports/NAME under `out`. Gives the page."""
        return write_without_run(self._report, Path(out), self.name)

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        sentences = [*filter(None, [self._text.caveat]), *self._text.answer]
        return summary_html(sentences, self._report.tables[0])
