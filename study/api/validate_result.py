"""What `validate` hands back."""

from dataclasses import dataclass

import pandas as pd

from study.analysis import curves
from study.analysis.validation import Assessment
from study.api.reported import Reported


@dataclass(frozen=True, repr=False)
class Validation(Reported):
    """How a model or a column of risks fared on a labelled table."""

    _found: Assessment

    @property
    def threshold(self) -> float | None:
        """The risk from which a row is flagged. None unless there are two classes.

        For the points of a score, it is the `cutoff`.
        """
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
        """Of the `model` and of treating `all`, at each `threshold`. It needs risks."""
        rows, names = self._found.rows, ["threshold", "model", "all"]
        if rows.task != "binary" or rows.has_points:
            return pd.DataFrame(columns=names, dtype=float)
        own = curves.net_benefit(rows.events, rows.risks)
        columns = curves.THRESHOLDS, own, curves.net_benefit_of_all(rows.events)
        return pd.DataFrame(dict(zip(names, columns, strict=True)))
