"""The search for rows that belong together: oversampled rows, subjects, copies and time order."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.checks.grouping import shared_ids
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.frame_columns import arrays_of
from study.core.option_names import option
from study.core.ordering import codes
from study.data.dependence import ids, time_columns
from study.data.dependence.copies import find_copies, has_many_copies
from study.data.dependence.dates import Times
from study.data.dependence.file_order import FileOrder
from study.data.dependence.near_copies import with_near_copies
from study.data.dependence.oversampling import oversampled_rows
from study.data.dependence.rows import Rows
from study.data.dependence.subjects import find_subjects, merge_groups
from study.data.dependence.time_order import (
    MANY_TIMES,
    Blocks,
    blocks_by_class,
    gap,
    similarity_beyond_smooth_effect,
    similarity_in_time,
    time_steps,
)
from study.data.schema.attributes import Attributes
from study.data.schema.column_profile import Target
from study.data.schema.column_rules import COPY, FEW_SUBJECTS, Rule, rule_against
from study.data.schema.column_types import ColumnReader


@dataclass
class Dependence:
    """The groups and time order that splits must respect. Arrays are in the file's order."""

    used: Array  # False for a row that had to be left out. The other arrays lack it.
    groups: Array | None = None
    time: Array | None = None
    time_gap: int = 0
    has_direction: bool = True
    stretches: Array | None = None
    time_column: str | None = None
    columns: list[str] = field(default_factory=list)  # they give the subjects or the time
    checks: list[Check] = field(default_factory=list)


def find_dependence(
    reader: ColumnReader,
    features: pd.DataFrame,
    target: pd.Series,
    attributes: Attributes,
    given_groups: pd.Series | None,
    is_test: Array,
) -> Dependence:
    """Decide which rows must stay on one side of a split, and whether their order matters."""
    search = _Search(reader, features, target, attributes, is_test)
    oversampled = oversampled_rows(search.rows)
    # With a test file, oversampling the training rows alone flatters no test score.
    if oversampled[is_test].any() if is_test.any() else oversampled.any():
        if reader.options.independent_rows:
            search.record(Check("oversampled-rows-used", count=oversampled.sum()))
        else:
            real = ~oversampled
            search = _Search(reader, features[real], target[real], attributes, is_test[real])
            search.leave_out(oversampled)
            given_groups = None if given_groups is None else given_groups[real]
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
        search.find_file_order()
    return search.result()


class _Search:
    """The state of the search on one table.

    Its arrays are in the order of `rows`, except for those of `dependence`.
    """

    def __init__(
        self,
        reader: ColumnReader,
        features: pd.DataFrame,
        target: pd.Series,
        found: Attributes,
        is_test: Array,
    ) -> None:
        self.reader, self.options, self.index = reader, reader.options, target.index
        self.time_columns: list[pd.Series] = []
        self.ids: list[pd.Series] = []
        self.attributes: dict[str, Array] = {}
        attributes = dict(zip(features.columns, arrays_of(features), strict=True))
        against = Target(target, len(reader.cells.names))
        for name in reader.cells.names:
            if name not in (target.name, self.options.group, *found.gathering):
                rule = found.ruled_out.get(name)
                self._classify_column(name, attributes.get(name), against, rule)
        others = [*self.ids, *self.time_columns]
        if self.options.group is not None:
            others.append(self._values(self.options.group))
        self.rows = Rows.shuffled(features, target, others)
        self.is_test = is_test[self.rows.places]
        exact = find_copies(self.rows)
        self.copies = with_near_copies(self.rows, exact)
        self.has_near_copies = self.copies is not exact
        self.groups: Array | None = None
        self.dependence = Dependence(used=np.ones(len(target), bool))
        self.searched = np.ones(len(target), bool)

    def _values(self, name: str) -> pd.Series:
        return time_columns.plain_values(self.reader, name).loc[self.index]

    def _classify_column(
        self, name: str, attribute: Array | None, target: Target, rule: Rule | None
    ) -> None:
        """File a column among the possible times, the possible IDs or the attributes."""
        if name in self.options.drop:
            rule = rule_against(self._values(name), target)
        if time_columns.is_time_column(self.reader, name, rule):
            self.time_columns.append(self._values(name))
        elif name in (self.options.time, *self.options.keep) or rule is COPY:
            return
        elif rule:
            self.ids.append(self._values(name))
        else:
            self.attributes[name] = (
                self._values(name).to_numpy() if attribute is None else attribute
            )

    def record(self, check: Check) -> None:
        """Add a check to the result."""
        self.dependence.checks.append(check)

    def leave_out(self, oversampled: Array) -> None:
        """Record that these rows of the file are oversampled, and were not searched."""
        self.searched = ~oversampled
        self.record(Check("oversampled-rows", count=oversampled.sum()))

    def take_groups(self, groups: pd.Series) -> None:
        """Use the groups that the user named."""
        self.dependence.groups = groups.to_numpy()
        self.groups = codes(groups)[self.rows.places]
        self.record(Check("groups-named", column=groups.name, count=groups.nunique()))

    def _set_groups(self, groups: Array) -> None:
        self.groups = codes(groups)
        self.dependence.groups = self.groups[np.argsort(self.rows.places)]

    def warn_of_copies(self) -> None:
        """Warn of many copies in a table whose rows the user declared independent."""
        if self.groups is None and has_many_copies(self.copies, self.rows):
            self.record(Check("copies-ignored", count=_repeats(self.copies)))

    def find_groups(self) -> None:
        """Group the rows by subject, unless groups were given, and keep copies together."""
        if self.groups is None:
            candidates = [c for values in self.ids for c in ids.from_id(values)]
            self._find_subjects(candidates + ids.from_attributes(self.attributes))
        # The test file stays as it is. Its copies of training rows are reported elsewhere.
        copies = codes(2 * self.copies + self.is_test)
        if self.groups is not None:
            self._join_copies(self.groups, copies)
        elif has_many_copies(copies, self.rows):
            self._set_groups(copies)
            count, are_near = _repeats(copies), self.has_near_copies
            self.record(Check("copies", count=count, rows=len(copies), are_near=are_near))

    def _find_subjects(self, candidates: list[ids.Candidate], called: str = "subjects") -> None:
        """Group by the IDs whose rows are alike. Raises if a subject is in both files."""
        subjects, used = find_subjects(self.rows, candidates, self.copies)
        if subjects is None:
            return
        columns, examples = [c.column for c in used], [c.example for c in used]
        is_part = list(map(bool, examples))
        if both := np.intersect1d(subjects[self.is_test], subjects[~self.is_test]).size:
            shared = shared_ids(columns, is_part, examples)
            raise StudyError(
                f"{self.reader.cells.origin}: rows with the same {shared} are alike, and {both} "
                f"of these {called} are in the test file too. That would flatter every score. "
                f"Keep each in one file, or pass {option('independent_rows', True)} if that is "
                "what you mean."
            )
        self._set_groups(subjects)
        self.dependence.columns = columns
        named = {"columns": columns, "is_part": is_part, "examples": examples}
        self.record(Check("subjects", count=subjects.max() + 1, kind=called, **named))

    def _join_copies(self, groups: Array, copies: Array) -> None:
        """Merge groups that share copies. If too few would remain, drop the stray copies."""
        both, before = merge_groups(groups, copies), groups.max() + 1
        after = both.max() + 1
        if after == before:
            return
        sizes = np.bincount(both)
        if after >= max(FEW_SUBJECTS, before / 2) and sizes.max() <= len(both) / 2:
            self._set_groups(both)
            self.record(Check("groups-joined", count=after))
            return
        strays = groups != pd.Series(groups).groupby(copies).transform("first").to_numpy()
        self.dependence.used[self.rows.places[strays]] = False
        self.record(Check("copies-across-groups", count=strays.sum()))

    def take_time(self, name: str) -> None:
        """Use the time column that the user named, or with "" the only one there is."""
        name = name or time_columns.only_time_column(self.reader.cells.origin, self.time_columns)
        times = time_columns.given_time(self.reader, self._values(name))
        if self.is_test.any():
            is_later = self._test_rows_follow(times)
            self.record(Check("time-with-test-file", column=name, is_later=is_later))
        else:
            self.record(Check("time-named", **self._set_time(times)))

    def _test_rows_follow(self, times: Times) -> bool:
        steps = self._steps(times)
        return bool(steps[self.is_test].min() >= steps[~self.is_test].max())

    def find_time(self) -> None:
        """Look for a time column along which neighbouring rows are alike."""
        possible = time_columns.possible_times(self.time_columns)
        long = [times for times in possible if time_steps(times).max() + 1 >= MANY_TIMES]
        scores = [self._similarity_in_time(times) for times in long]
        if any(scores):
            self._found_time(long[int(np.argmax(scores))])
        elif self.groups is None and not self.is_test.any():
            # A few dates cannot be tested forward, but they can be kept apart as batches.
            few = [t for t in possible if time_steps(t).max() + 1 < MANY_TIMES]
            few = [t for t in few if t.column not in self.rows.features]
            self._find_subjects([ids.Candidate(t.column, time_steps(t)) for t in few], "dates")

    @property
    def _clusters(self) -> Array:
        return codes(self.copies if self.groups is None else self.groups)

    def _is_in_doubt(self, column: str) -> bool:
        """Whether this time column could be an ordinary attribute."""
        return column in self.rows.features and time_columns.may_be_a_quantity(column)

    def _similarity_in_time(self, times: Times) -> float:
        if times.column in self.options.keep and self._is_in_doubt(times.column):
            return 0.0
        test = (
            similarity_beyond_smooth_effect
            if self._is_in_doubt(times.column)
            else similarity_in_time
        )
        return test(self.rows, times.column, self._steps(times), self._clusters)

    def find_file_order(self) -> None:
        """Look for subjects or time order that only the order of the rows shows."""
        if self.dependence.time is not None or self.is_test.any():
            return
        sortable = [c for c in self.time_columns if self._is_in_doubt(str(c.name))]
        sortable += [self._values(name) for name in self.options.keep if name in self.rows.features]
        columns = self.attributes | {str(values.name): values.to_numpy() for values in sortable}
        order = FileOrder(self.rows, self._clusters, columns)
        if self.groups is None and order.turns >= FEW_SUBJECTS:
            self._set_groups(merge_groups(self.rows.places % order.turns, self.copies))
            self.record(Check("waves", count=order.turns))
        elif blocks := order.blocks():
            self.record(Check("file-order", **self._set_blocks(blocks)))

    def _set_blocks(self, blocks: Blocks) -> dict[str, Any]:
        """Have the rows tested in these blocks, and give the facts for a check."""
        in_file = np.argsort(self.rows.places)
        self.dependence.time, self.dependence.time_gap = blocks.steps[in_file], blocks.gap
        self.dependence.has_direction = False
        stretches = 0
        if blocks.stretches is not None:
            self.dependence.stretches = blocks.stretches[in_file]
            stretches = blocks.stretches.max() + 1
        return {"is_by_class": blocks.is_by_class, "gap": blocks.gap, "stretches": stretches}

    def _steps(self, times: Times) -> Array:
        return time_steps(times)[self.rows.places]

    def _found_time(self, times: Times) -> None:
        """Decide how to split along a time column that was found to matter."""
        steps = self._steps(times)
        if self.is_test.any():
            if not self._test_rows_follow(times):
                self.record(Check("test-file-not-later", column=times.column))
        elif self.rows.has_classes and self.rows.target_is_sorted_by(steps):
            blocks = self._set_blocks(blocks_by_class(self.rows, steps))
            self.record(Check("classes-in-time", column=times.column, **blocks))
        else:
            self.record(Check("time-found", **self._set_time(times)))

    def _set_time(self, times: Times) -> dict[str, Any]:
        """Have the rows tested forward in this time, and give the facts for a check."""
        self.dependence.time = time_steps(times)
        self.dependence.columns.append(times.column)
        self.dependence.time_column = times.column
        self.dependence.time_gap = gap(self.rows, self._steps(times))
        return {
            "column": times.column,
            "gap": self.dependence.time_gap,
            "undated": np.isnan(times.values).sum(),
            "is_in_order": times.is_in_order,
        }

    def result(self) -> Dependence:
        """What was decided, without the rows that were left out."""
        dependence, used = self.dependence, self.searched.copy()
        used[used] = dependence.used
        groups, time, stretches = (
            None if a is None else a[dependence.used]
            for a in (dependence.groups, dependence.time, dependence.stretches)
        )
        return replace(dependence, used=used, groups=groups, time=time, stretches=stretches)


def _repeats(copies: Array) -> int:
    return len(copies) - len(np.unique(copies))
