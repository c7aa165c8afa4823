"""What `validate` hands back."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from study.analysis import curves
from study.analysis.validation.assessment import Assessment
from study.api.report_folder import write_without_run
from study.api.views import Figures, plain_frame
from study.core.console_text import printable
from study.reporting.render.notebook import summary_html
from study.reporting.render.table_text import table_as_frame
from study.reporting.report import Report


@dataclass(frozen=True)
class Validation:
    """How a model or a column of risks fared on a labelled table. It reads like a `Result`.

    Its `name` is that of its folder under reports/.
    """

    _found: Assessment
    _sentences: list[str]
    _report: Report
    name: str

    @property
    def findings(self) -> list[str]:
        """The verdict in sentences, after any cautions."""
        return [printable(sentence) for sentence in self._sentences]

    @property
    def threshold(self) -> float | None:
        """The risk from which a row is flagged. None unless there are two classes."""
        return self._found.threshold

    @property
    def measures(self) -> pd.DataFrame:
        """A row for each `subset` and `measure`: its `estimate`, and the 95% `low` and `high`.

        The subset is `all`, or a value of `by`. NaN stands for what the rows do not give.
        """
        rows = [
            (subset.name, name, found.value, found.low, found.high)
            for subset in self._found.subsets
            for name, found in subset.measures.items()
        ]
        return pd.DataFrame(rows, columns=["subset", "measure", "estimate", "low", "high"])

    @property
    def net_benefit(self) -> pd.DataFrame:
        """Of the `model` and of treating `all`, at each `threshold`. It needs two classes."""
        rows, names = self._found.rows, ["threshold", "model", "all"]
        if rows.task != "binary":
            return pd.DataFrame(columns=names, dtype=float)
        own = curves.net_benefit(rows.events, rows.risks)
        columns = curves.THRESHOLDS, own, curves.net_benefit_of_all(rows.events)
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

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
        return summary_html(self._sentences, self._report.tables[0])
