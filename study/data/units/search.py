"""From the evidence in a table, and the user's options, to its units and a note on them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.schema.column_profile import Target
from study.data.schema.column_rules import COPY, FEW_SUBJECTS, Rule, rule_against
from study.data.schema.column_types import ColumnReader
from study.data.units import clocks, ids
from study.data.units.copies import can_sway_a_score, find_copies
from study.data.units.dates import Times
from study.data.units.rows import Rows, codes
from study.data.units.subjects import find_subjects, joined
from study.data.units.time_order import MANY_TIMES, gap, likeness_in_time, time_steps

ONE_SIDE = "kept on one side of every split"


@dataclass
class Units:
    """What was decided. The arrays are in the file's order."""

    used: Array  # False for a copy that had to be left out
    groups: Array | None = None
    time: Array | None = None
    time_gap: int = 0
    time_column: str | None = None
    columns: list[str] = field(default_factory=list)  # they give the subjects or the time
    note: str = ""


def find_units(
    reader: ColumnReader,
    features: pd.DataFrame,
    target: pd.Series,
    doubts: dict[str, Rule],
    given_groups: pd.Series | None,
    is_test: Array,
) -> Units:
    """`doubts` has the rule by which each column was left out."""
    search = _Search(reader, features, target, doubts, is_test)
    if given_groups is not None:
        search.take_groups(given_groups)
    if reader.options.independent_rows:
        search.warn_of_copies()
    else:
        search.find_groups()
    if reader.options.time is not None:
        search.take_time(reader.options.time)
    elif not reader.options.independent_rows:
        search.find_time()
    return search.result()


class _Search:
    """Its arrays are in the order of `rows`, except for those of `units`."""

    def __init__(
        self,
        reader: ColumnReader,
        features: pd.DataFrame,
        target: pd.Series,
        doubts: dict[str, Rule],
        is_test: Array,
    ) -> None:
        self.reader, self.options, self.index = reader, reader.options, target.index
        self.clocks: list[pd.Series] = []
        self.ids: list[pd.Series] = []
        self.attributes: list[pd.Series] = []
        attributes, against = dict(features.items()), Target(target, reader.cells.frame.shape[1])
        for name in reader.cells.frame.columns:
            if name not in (target.name, self.options.group):
                self._sort_column(name, attributes.get(name), against, doubts.get(name))
        others = [*self.ids, *self.clocks]
        if self.options.group is not None:
            others.append(self._values(self.options.group))
        self.rows = Rows.shuffled(features, target, others)
        self.is_test = is_test[self.rows.places]
        self.copies = find_copies(self.rows)
        self.groups: Array | None = None
        self.units = Units(used=np.ones(len(target), bool))
        self.sentences: list[str] = []
        self.can_be_turned_off = False

    def _values(self, name: str) -> pd.Series:
        return clocks.plain_values(self.reader, name).loc[self.index]

    def _sort_column(
        self, name: str, attribute: pd.Series | None, target: Target, doubt: Rule | None
    ) -> None:
        if name in self.options.drop:
            doubt = rule_against(self._values(name), target)
        if clocks.tells_time(self.reader, name, doubt):
            self.clocks.append(self._values(name))
        elif name in (self.options.time, *self.options.keep) or doubt is COPY:
            return
        elif doubt:
            self.ids.append(self._values(name))
        else:
            self.attributes.append(self._values(name) if attribute is None else attribute)

    def _found(self, sentence: str) -> None:
        self.sentences.append(sentence)
        self.can_be_turned_off = True

    def take_groups(self, groups: pd.Series) -> None:
        self.units.groups = groups.to_numpy()
        self.groups = codes(groups)[self.rows.places]
        self.sentences.append(
            f"Each of the {groups.nunique()} groups in {groups.name!r} is {ONE_SIDE}."
        )

    def _set_groups(self, groups: Array) -> None:
        self.groups = codes(groups)
        self.units.groups = self.groups[np.argsort(self.rows.places)]

    def warn_of_copies(self) -> None:
        if self.groups is None and can_sway_a_score(self.copies, self.rows):
            self.sentences.append(
                f"The rows are taken as independent, as asked, though {_repeats(self.copies)} of "
                "them look like copies of others. The scores may be too good."
            )

    def find_groups(self) -> None:
        if self.groups is None:
            candidates = [c for values in self.ids for c in ids.from_id(values)]
            self._find_subjects(candidates + ids.from_attributes(self.attributes))
        # The test file stays as it is. Its copies of training rows are reported elsewhere.
        copies = codes(2 * self.copies + self.is_test)
        if self.groups is not None:
            self._join_copies(self.groups, copies)
        elif can_sway_a_score(copies, self.rows):
            self._set_groups(copies)
            self._found(
                f"{_repeats(copies)} of the {len(copies)} rows repeat another's attributes, more "
                f"than chance explains, so each row is {ONE_SIDE} with its copies."
            )

    def _find_subjects(self, candidates: list[ids.Candidate], called: str = "subjects") -> None:
        subjects, used = find_subjects(self.rows, candidates, self.copies)
        if subjects is None:
            return
        shared = " or ".join(
            f"part of {c.column!r} (such as {c.example})" if c.example else repr(c.column)
            for c in used
        )
        if both := np.intersect1d(subjects[self.is_test], subjects[~self.is_test]).size:
            raise StudyError(
                f"{self.reader.cells.origin}: rows with the same {shared} are alike, and {both} "
                f"of these {called} are in the test file too. That would flatter every score. "
                f"Keep each in one file, or pass {option('independent_rows', True)} if that is "
                "what you mean."
            )
        self._set_groups(subjects)
        self.units.columns = [c.column for c in used]
        self._found(
            f"Rows with the same {shared} are alike, so each of the {subjects.max() + 1} "
            f"{called} is {ONE_SIDE}."
        )

    def _join_copies(self, groups: Array, copies: Array) -> None:
        both, before = joined(groups, copies), groups.max() + 1
        after = both.max() + 1
        if after == before:
            return
        sizes = np.bincount(both)
        if after >= max(FEW_SUBJECTS, before / 2) and sizes.max() <= len(both) / 2:
            self._set_groups(both)
            self._found(f"Those that hold copies of one row are joined, which leaves {after}.")
            return
        strays = groups != pd.Series(groups).groupby(copies).transform("first").to_numpy()
        self.units.used[self.rows.places[strays]] = False
        self._found(f"Left out {strays.sum()} row(s) that are copies of a row in another group.")

    def take_time(self, name: str) -> None:
        name = name or clocks.only_time_column(self.reader.cells.origin, self.clocks)
        times = clocks.given_time(self.reader, self._values(name))
        if self.is_test.any():
            late = "all" if self._test_rows_follow(times) else "not all"
            self.sentences.append(
                f"The test file decides the split, and {late} its rows come later in {name!r}."
            )
        else:
            self.sentences.append(f"{name!r} gives the order in time, {self._set_time(times)}")

    def _test_rows_follow(self, times: Times) -> bool:
        steps = self._steps(times)
        return bool(steps[self.is_test].min() >= steps[~self.is_test].max())

    def find_time(self) -> None:
        possible = clocks.possible_times(self.clocks)
        long = [times for times in possible if time_steps(times).max() + 1 >= MANY_TIMES]
        units = codes(self.copies if self.groups is None else self.groups)
        scores = [likeness_in_time(self.rows, t.column, self._steps(t), units) for t in long]
        if any(scores):
            self._found_time(long[int(np.argmax(scores))])
        elif self.groups is None and not self.is_test.any():
            # A few dates cannot be tested forward, but they can be kept apart as batches.
            few = [t for t in possible if time_steps(t).max() + 1 < MANY_TIMES]
            few = [t for t in few if t.column not in self.rows.features]
            self._find_subjects([ids.Candidate(t.column, time_steps(t)) for t in few], "dates")

    def _steps(self, times: Times) -> Array:
        return time_steps(times)[self.rows.places]

    def _found_time(self, times: Times) -> None:
        alike, steps = f"Rows close in {times.column!r} are alike", self._steps(times)
        if self.is_test.any():
            if not self._test_rows_follow(times):
                self.sentences.append(
                    f"{alike}, and not all test rows come after the training rows. "
                    "The scores may be too good."
                )
        elif self.rows.has_classes and self.rows.target_is_sorted_by(steps):
            self.sentences.append(
                f"{alike}, but the classes come one after another, so they cannot be tested "
                "forward in time. If the dates are real, the scores may be too good."
            )
        else:
            self._found(f"{alike}, {self._set_time(times)}")

    def _set_time(self, times: Times) -> str:
        """Returns the end of the sentence that says so."""
        self.units.time = time_steps(times)
        self.units.columns.append(times.column)
        self.units.time_column = times.column
        self.units.time_gap = gap(self.rows, self._steps(times))
        said = "so learners are trained on earlier rows and tested on later ones"
        if self.units.time_gap:
            said += f", with a gap of {self.units.time_gap} time step(s) between them"
        if undated := np.isnan(times.values).sum():
            place = "go with the row above" if times.is_in_order else "count as the earliest"
            said += f"; the {undated} row(s) with no time {place}"
        return f"{said}."

    def result(self) -> Units:
        way_out = (
            [f"{option('independent_rows', True)} turns this off."]
            if self.can_be_turned_off
            else []
        )
        self.units.note = " ".join(self.sentences + way_out)
        return self.units


def _repeats(copies: Array) -> int:
    return len(copies) - len(np.unique(copies))
