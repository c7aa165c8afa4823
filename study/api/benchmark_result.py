"""What `benchmark` hands back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from study.analysis.benchmark import Leaderboard
from study.api.reported import Reported
from study.api.result import Result
from study.api.views import differences_frame
from study.core.console_text import printable
from study.reporting.layouts.benchmark import benchmark_report
from study.reporting.tables.benchmark import verdict_pairs
from study.reporting.text import benchmark as text
from study.studies.benchmark import METRICS, RIVALS
from study.studies.plan import BASELINE


@dataclass(frozen=True, repr=False)
class Benchmark(Reported):
    """Your learners among the rivals. Scores and shares are fractions, except in `tables`."""

    _board: Leaderboard
    _own: Result | None  # the run of the newcomers

    @classmethod
    def _of(cls, board: Leaderboard, name: str, own: Result | None = None) -> Self:
        if own:
            return cls(own.findings, own._full_report, name, board, own, _checks=own._found.checks)
        sentences = [*filter(None, [text.caveat(board)]), *text.answer(board)]
        report, checks = benchmark_report(board), text.scope_checks(board)
        return cls(sentences, report, name, board, None, _checks=checks)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row a `learner`, the best `mean_rank` first.

        It also has `elo` with `elo_low` and `elo_high`, `improvability`, `mean_score`, the
        `seconds` of one split on the median dataset, and on how many datasets it `failed`.
        """
        return self._board.leaderboard.reset_index(drop=True)

    @property
    def verdicts(self) -> pd.DataFrame:
        """First minus second across the datasets, with the Holm-adjusted interval and `p`.

        The `verdict` on the first is "better", "worse" or "not shown".
        """
        board, rows = self._board, []
        for a, b in verdict_pairs(board):
            found = board.difference(a, b)
            tested = found.low, found.high, found.p, found.p_unadjusted, board.outcome(found)
            rows.append((board.learners[a], board.learners[b], found.mean, *tested))
        columns = ["first", "second", "difference", "low", "high", "p", "p_unadjusted", "verdict"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def scores(self) -> pd.DataFrame:
        """One row a trial, yours and then the rivals'. `test_score` is the error."""
        rows = self._board.rows
        rivals = rows[rows.learner.isin(RIVALS)].drop(columns=["score", "split"])
        rivals = rivals.assign(
            experiment=BASELINE, metric=METRICS[0], test_score=rivals[METRICS[0]], status="ok"
        )
        return pd.concat([*([self._own.scores] if self._own else []), rivals], ignore_index=True)

    @property
    def differences(self) -> pd.DataFrame:
        """First minus second, for each tested pair and dataset, by the corrected t-test."""
        return differences_frame(self._board)

    @property
    def failures(self) -> dict[str, int]:
        """Why trials failed and how many did, the most common reason first."""
        return self._own.failures if self._own else {}

    def report(self, out: str | Path = ".") -> Path:
        """Write the page, its tables and figures to reports/NAME under `out`. Gives the page."""
        return self._own.report(out) if self._own else super().report(out)

    def __repr__(self) -> str:
        shown = self.tables["leaderboard"].infer_objects().iloc[:, [0, 1, 2, 3, 6, 8]]
        table = (
            shown.round(2)
            .round({"Elo: Rating": 0})
            .to_string(index=False, float_format="{:g}".format)
        )
        return "\n".join([*self.findings, "", printable(table)])
