"""The rows that cannot validate a model because it knows them, and what is said about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.new_rows.names import match, some
from study.data.new_rows.training_rows import match_training_rows
from study.data.new_rows.training_subjects import Subjects

FLATTERING = "Any that are in this file flatter the results."


@dataclass
class KnownRows:
    """`frame` has the new table's cells by line, and `X` the same rows coded for the model."""

    reading: dict[str, Any]
    origin: str
    frame: pd.DataFrame
    X: Array
    cautions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.left_out = np.zeros(len(self.X), bool)

    def leave_out_training_rows(self) -> None:
        if "seen" not in self.reading:
            self.cautions.append(
                "This model was saved without digests of its training rows, so they cannot be "
                f"recognised. {FLATTERING}"
            )
            return
        found = match_training_rows(self.reading["seen"]["digests"], self.X)
        if found.are_all_trained_on:
            raise StudyError(
                f"{self.origin}: all {len(self.X):,} rows are rows that the model was trained on, "
                "so they cannot validate it. Use rows that it has not seen. Its card gives the "
                "score to expect."
            )
        if found.proven.any():
            self._leave_out(
                found.proven,
                "the model was trained on rows with just these attributes, which would flatter it.",
            )
        if not (kept := int((found.same & ~found.proven).sum())):
            return
        said = f"{kept:,} of the {len(self.X):,} rows have the attributes of a training row. "
        if found.exceed_chance:
            said += (
                "Chance cannot explain so many matches, so this file holds training rows, and the "
                "results may be too good. It is unknown which of these they are, so they are kept."
            )
        else:
            said += (
                "Other people can have those too, so they are kept. Only you can tell whether "
                "they are new."
            )
        self.cautions.append(said)

    def find_training_subjects(
        self, known: Sequence[Subjects], group: str | None, are_scored: bool
    ) -> None:
        """`group` is the user's column of IDs, which may have another name than in training."""
        saved = self.reading.get("subjects", {})
        columns = list(saved.get("columns", self.reading["ids"]))
        names = match(columns, self.frame.columns, [c["name"] for c in self.reading["columns"]])
        if group and columns and group not in names.values():
            names.setdefault(columns[0], group)
        if lacking := [name for name in saved.get("groups", ()) if name not in names]:
            self.cautions.append(
                f"{self.origin} lacks {some(lacking)}, so subjects that the model was trained on "
                f"cannot be recognised. {FLATTERING} If their IDs are in another column, name it "
                f"with {option('group')}."
            )
        if names and not known:
            cause = (
                "The file that `fit` saved beside the model, ending in .subjects.npz, is absent or "
                "belongs to another model"
                if saved
                else "This model was saved without its training subjects"
            )
            self.cautions.append(
                f"{cause}, so those subjects cannot be recognised by {some(list(names.values()))}. "
                + FLATTERING
            )
        for subjects in known:
            if subjects.column in names:
                self._find(subjects, names[subjects.column], are_scored)

    def _find(self, subjects: Subjects, name: str, are_scored: bool) -> None:
        places = subjects.places_of(self.frame[name])
        has_known_id = places >= 0
        rows = has_known_id & ~self.left_out
        if not rows.any():
            return
        categorical = np.array([column["kind"] == "category" for column in self.reading["columns"]])
        counted = f"{rows.sum():,} of the {len(rows):,} rows"
        if not subjects.are_alike(places[has_known_id], self.X[has_known_id], categorical):
            self.cautions.append(
                f"{counted} have a value of {name!r} that was in training, but are not shown to be "
                "like its training rows. They are taken for other subjects, and are kept."
            )
            return
        what = (
            f"of subjects that the model was trained on, since {name!r} matches and the rows are "
            "alike"
        )
        way_out = f"{option('independent_rows', True)} scores them."
        if are_scored:
            self.cautions.append(
                f"{counted} are {what}. They are scored, as asked, so the verdict is about further "
                "rows of known subjects, and does not hold for new ones."
            )
        elif (rows | self.left_out).all():
            raise StudyError(
                f"{self.origin}: all {len(rows):,} rows are {what}. They cannot show how it does "
                f"on new subjects. Use rows of other subjects. If you mean further rows of the "
                f"same ones, {way_out}"
            )
        else:
            self._leave_out(rows, f"they are {what}. {way_out}")

    def _leave_out(self, rows: Array, reason: str) -> None:
        self.left_out |= rows
        self.cautions.append(
            f"Left out {rows.sum():,} of the {len(rows):,} rows, the first on line "
            f"{self.frame.index[rows][0]}: {reason}"
        )
