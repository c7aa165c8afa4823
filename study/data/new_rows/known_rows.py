"""Leaves out of a validation the rows and subjects that the model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from study.core.checks import Check
from study.core.checks.new_rows import of_training_subjects
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells
from study.data.new_rows.names import match_columns
from study.data.new_rows.training_rows import match_training_rows
from study.data.new_rows.training_subjects import Subjects


@dataclass
class KnownRows:
    """Marks in `left_out` the rows that a model knows, and says why in `checks`.

    `cells` are the new table's, and `X` the same rows coded for the model.
    """

    reading: dict[str, Any]
    cells: Cells
    X: Array
    checks: list[Check] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.left_out = np.zeros(len(self.X), bool)

    def leave_out_training_rows(self) -> None:
        """Leave out the rows proven to be training rows. Raises if all of them are."""
        if "seen" not in self.reading:
            self.checks.append(Check("no-saved-rows"))
            return
        found = match_training_rows(self.reading["seen"]["digests"], self.X)
        if found.are_all_trained_on:
            raise StudyError(
                f"{self.cells.origin}: all {len(self.X):,} rows are rows that the model was "
                "trained on, so they cannot validate it. Use rows that it has not seen. Its card "
                "gives the score to expect."
            )
        if found.proven.any():
            self._leave_out(found.proven, Check("training-rows"))
        if kept := (found.same & ~found.proven).sum():
            code = "training-rows-kept" if found.exceed_chance else "chance-matches"
            self.checks.append(Check(code, count=kept, rows=len(self.X)))

    def find_training_subjects(
        self, known: Sequence[Subjects], group: str | None, are_scored: bool
    ) -> None:
        """Leave out the rows of training subjects, or with `are_scored` only report them.

        `group` is the user's column of IDs, which may have another name than in training.
        """
        saved = self.reading.get("subjects", {})
        columns = list(saved.get("columns", self.reading["ids"]))
        names = match_columns(
            columns, self.cells.names, [c["name"] for c in self.reading["columns"]]
        )
        if group and columns and group not in names.values():
            names.setdefault(columns[0], group)
        if lacking := [name for name in saved.get("groups", ()) if name not in names]:
            self.checks.append(Check("no-subject-column", table=self.cells.origin, columns=lacking))
        if names and not known:
            own = list(names.values())
            self.checks.append(Check("no-saved-subjects", columns=own, were_saved=bool(saved)))
        for subjects in known:
            if subjects.column in names:
                self._find(subjects, names[subjects.column], are_scored)

    def _find(self, subjects: Subjects, name: str, are_scored: bool) -> None:
        places = subjects.places_of(self.cells.column(name))
        has_known_id = places >= 0
        rows = has_known_id & ~self.left_out
        if not rows.any():
            return
        categorical = np.array([c["kind"] in ("category", "text") for c in self.reading["columns"]])
        facts = {"column": name, "count": rows.sum(), "rows": len(rows)}
        if not subjects.are_alike(places[has_known_id], self.X[has_known_id], categorical):
            self.checks.append(Check("reused-ids", **facts))
        elif are_scored:
            self.checks.append(Check("training-subjects-scored", **facts))
        elif (rows | self.left_out).all():
            raise StudyError(
                f"{self.cells.origin}: all {len(rows):,} rows are {of_training_subjects(name)}. "
                "They cannot show how it does on new subjects. Use rows of other subjects. If you "
                "mean further rows of the same ones, "
                f"{option('independent_rows', True)} scores them."
            )
        else:
            self._leave_out(rows, Check("training-subjects", column=name))

    def _leave_out(self, rows: Array, reason: Check) -> None:
        self.left_out |= rows
        line = self.cells.lines[rows][0]
        self.checks.append(reason.with_facts(count=rows.sum(), rows=len(rows), line=line))
