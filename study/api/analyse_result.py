"""What `analyse` hands back."""

from dataclasses import dataclass

import pandas as pd

from study.api.reported import Reported
from study.api.views import differences_frame
from study.reporting.text.imported_scores import ScoresText


@dataclass(frozen=True, repr=False)
class Analysis(Reported):
    """The ranking and the tests of a table of scores."""

    _text: ScoresText

    @property
    def scores(self) -> pd.DataFrame:
        """The scores as they were read: one row a dataset, learner and split."""
        return self._text.scores.rows[["dataset", "learner", "split", "score"]].copy()

    @property
    def differences(self) -> pd.DataFrame:
        """First minus second, for each pair and dataset. Empty unless the scores are by split."""
        return differences_frame(self._text.scores)
