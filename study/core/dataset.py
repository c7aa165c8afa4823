"""A table in the one form that every source is brought to."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from study.core.checks import Check
from study.core.errors import unknown
from study.core.frame_columns import arrays_of
from study.core.groups import joined_groups
from study.core.option_names import option
from study.core.ordering import sorted_order
from study.core.positive_class import default_positive
from study.core.roles.centres import Centres
from study.core.roles.places import Places
from study.core.roles.role_data import RoleData
from study.core.roles.weights import FollowUp, SamplingWeights

Task = Literal["binary", "multiclass", "regression"]
CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass")
EVERY_TASK: tuple[Task, ...] = (*CLASSIFICATION, "regression")
Array = NDArray[Any]
Texts = dict[str, dict[float, Any]]  # the texts of some new rows, by column and then by code
# The fields of a Dataset that say how its rows were gathered.
ROLE_FIELDS: dict[str, type[RoleData]] = {
    "places": Places,
    "centres": Centres,
    "sampling": SamplingWeights,
    "follow_up": FollowUp,
}


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[str, ...] | None = None  # None for a numeric column
    dtype: str = ""  # that it had in the user's DataFrame
    values: tuple[Any, ...] = ()  # the levels as the user wrote them, which need not be text
    categories: tuple[Any, ...] = ()  # of a category dtype, in their own order
    is_text: bool = False  # free text, or too many levels to encode: a user's pipeline may read it

    @property
    def level_type(self) -> str:
        """The type of its levels as the user wrote them: "int", "float" or "str"."""
        types = {type(value).__name__ for value in self.values}
        return types.pop() if types in ({"int"}, {"float"}) else "str"


@dataclass(frozen=True)
class Role:
    """What became of one column of the user's table."""

    name: str
    role: str  # such as "number", "category", "target", "left out", or "dropped" by the user
    found_because: str = ""
    named_by: str = ""  # the option, if the user gave it this role

    @property
    def reason(self) -> str:
        """Why it has its role, in words. Empty if that goes without saying."""
        return f"named by {option(self.named_by)}" if self.named_by else self.found_because


@dataclass(frozen=True, eq=False)
class UsersSplits:
    """Splits that the user gave, as a splitter, a list or a column of folds."""

    source: str  # completes "the splits ...", as in "of the column 'fold'"
    pairs: tuple[tuple[Array, Array], ...]  # training and test rows, in the order that they came


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in canonical order. Missing cells are NaN; levels and classes are sorted codes."""

    name: str
    X: Array
    y: Array
    columns: tuple[Column, ...]
    classes: tuple[str, ...]  # empty in regression
    source_rows: Array  # where each row stood in its file, from 1
    positive: int | None = None  # set for two classes
    groups: Array | None = None  # rows of one group stay on one side of every split
    named_groups: Array | None = None  # as the user's column sorts them, for a splitter
    is_test: Array | None = None  # the rows of a separate test file
    splits: UsersSplits | None = None
    time: Array | None = (
        None  # each row's rank in time or in its file, from 0, if neighbours are alike
    )
    time_gap: int = 0  # how many of those ranks are left out before a test block
    time_has_direction: bool = True  # so that tests can go forward
    stretches: Array | None = None  # rows that drift together, and so count as one observation
    places: Places | None = None
    centres: Centres | None = None
    sampling: SamplingWeights | None = None
    follow_up: FollowUp | None = None
    target: str = "class"
    number: int | None = None  # its place among the paper's 20
    credit: str = ""
    doi: str = ""
    checks: tuple[Check, ...] = ()  # what was noticed or decided as the table was read
    left_out_rows: dict[str, int] = field(default_factory=dict)  # how many, by reason
    labels: tuple[Any, ...] = ()  # the classes as the user wrote them, which need not be text
    roles: tuple[Role, ...] = ()  # in the order of the user's table
    reading: dict[str, Any] = field(default_factory=dict)  # how to read more rows alike

    @property
    def task(self) -> Task:
        if not self.classes:
            return "regression"
        return "binary" if len(self.classes) == 2 else "multiclass"

    @property
    def categorical(self) -> Array:
        return np.array([column.levels is not None for column in self.columns])

    @property
    def text_columns(self) -> list[Column]:
        return [column for column in self.columns if column.is_text]

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def role_data(self) -> list[RoleData]:
        """What it keeps of the columns that say how its rows were gathered."""
        return [data for name in ROLE_FIELDS if (data := getattr(self, name)) is not None]

    @property
    def comes_from_counts(self) -> bool:
        """Whether its table had a count for each row, so that equal rows are independent ones."""
        return any(role.role == "count" for role in self.roles)

    @cached_property
    def weights(self) -> Array | None:
        """Each row's weight in a score, with a mean of 1. None if all rows count the same."""
        return self.training_weights(np.arange(len(self.y)))

    def training_weights(self, rows: Array) -> Array | None:
        """The weights of these rows, with a mean of 1, and estimated on no other labelled row."""
        has_censoring = self.follow_up is not None and len(self.follow_up.censored_times) > 0
        if self.sampling is None and not has_censoring:
            return None
        weights = np.ones(len(rows)) if self.sampling is None else self.sampling.values[rows]
        if self.follow_up is not None:
            weights = self.follow_up.weights(rows, weights)
        return weights / weights.mean()

    @property
    def file_places(self) -> Array:
        """Numbers that rise down the user's file, and then down the test file."""
        after = 0 if self.is_test is None else self.is_test * self.source_rows.max()
        return self.source_rows + after

    @property
    def outside_test_file(self) -> Array:
        """The rows that a final model is fitted on: all but those of a separate test file."""
        rows = np.arange(len(self.y))
        return rows if self.is_test is None else rows[~self.is_test]

    @property
    def has_clock(self) -> bool:
        return self.time is not None and self.time_has_direction

    @property
    def has_independent_rows(self) -> bool:
        return self.groups is None and self.time is None

    @property
    def grouping_checks(self) -> list[Check]:
        """The checks that say which rows are kept together, and why."""
        return [check for check in self.checks if check.is_about_grouping]

    @property
    def reading_checks(self) -> list[Check]:
        """All other checks: those on the file, its columns and its target."""
        return [check for check in self.checks if not check.is_about_grouping]

    @cached_property
    def with_repeated_rows_grouped(self) -> "Dataset":
        """Rows with the same attributes share a group. It is this very dataset if none need to."""
        rows = np.arange(len(self.y))
        old = rows if self.groups is None else self.groups
        same = np.unique(np.nan_to_num(self.X, nan=np.inf), axis=0, return_inverse=True)[1]
        groups = joined_groups(old, same)
        return self if groups.max() == old.max() else replace(self, groups=groups)

    @cached_property
    def ranks_digest(self) -> str:
        """A hash of each column's order, which is the same in any unit."""
        ranks = np.argsort(np.column_stack([self.X, self.y]), axis=0, kind="stable")
        return hashlib.sha256(np.ascontiguousarray(ranks, "<i4").tobytes()).hexdigest()[:24]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides a score. Names and origin are no part of it."""
        layout = [self.X.shape, self.categorical.tolist(), self.task, self.positive]
        digest = hashlib.sha256(json.dumps(layout).encode())
        for part in (self.X, self.y, self.groups, self.is_test):
            digest.update(b"|")
            if part is not None:
                # NaN has many bit patterns, and no cell is infinite.
                digest.update(np.nan_to_num(part.astype("<f8"), nan=np.inf).tobytes())
        if self.time is not None:
            digest.update(np.append(self.time, self.time_gap).astype("<f8").tobytes())
            digest.update(b"" if self.time_has_direction else b"both ways")
        for pair in self.splits.pairs if self.splits else ():
            digest.update(b"|".join([b"", *(rows.astype("<i8").tobytes() for rows in pair)]))
        for numbers in (part for data in self.role_data for part in data.deciding):
            digest.update(b"|" + numbers.astype("<f8").tobytes())
        return digest.hexdigest()[:24]


def make_dataset(
    name: str,
    features: pd.DataFrame,
    target: pd.Series,
    *,
    regression: bool = False,
    positive: str | None = None,
    groups: pd.Series | None = None,
    is_test: Array | None = None,
    time: Array | None = None,
    stretches: Array | None = None,
    source_rows: Array | None = None,
    **about: Any,
) -> Dataset:
    """Bring clean columns into canonical form.

    A feature of numeric dtype is numeric and any other is categorical. No label is missing and no
    number is infinite. `about` fills the Dataset's other fields, such as its credit and checks.
    """
    encoded = list(map(_encode_feature, features.columns, features.dtypes, arrays_of(features)))
    X = np.array([values for _, values in encoded]).T
    classes: tuple[str, ...] = ()
    if regression:
        y = target.to_numpy(dtype=float) + 0.0
    else:
        classes, codes = _sorted_codes(target)
        y = codes.astype(np.int64)
    group_codes = None if groups is None else _sorted_codes(groups)[1].astype(np.int64)
    ranks = None if time is None else np.unique(time, return_inverse=True)[1].astype(np.int64)
    sort_keys = (key for key in (is_test, y, *X.T, group_codes, ranks) if key is not None)
    order = sorted_order(sort_keys, len(y))
    rows = np.arange(1, len(y) + 1) if source_rows is None else source_rows
    return Dataset(
        name=name,
        X=np.ascontiguousarray(X[order]),
        y=y[order],
        columns=tuple(column for column, _ in encoded),
        classes=classes,
        source_rows=rows[order],
        positive=_positive_class(classes, y, positive),
        groups=None if group_codes is None else group_codes[order],
        is_test=None if is_test is None else is_test[order],
        time=None if ranks is None else ranks[order],
        stretches=None if stretches is None else stretches[order],
        target=str(target.name),
        **about,
    )


def _encode_feature(name: Any, dtype: Any, values: Array) -> tuple[Column, Array]:
    if not pd.api.types.is_numeric_dtype(dtype):
        levels, codes = _sorted_codes(values)
        return Column(str(name), levels), codes
    if values.dtype == object:  # a nullable column
        values = np.where(pd.isna(values), np.nan, values)
    return Column(str(name)), np.add(values, 0.0, dtype=float, casting="unsafe")  # -0.0 becomes 0.0


def _sorted_codes(values: pd.Series | Array) -> tuple[tuple[str, ...], Array]:
    cells = np.asarray(values, dtype=object)
    present = pd.notna(cells)
    texts = list(map(str, cells[present].tolist()))
    levels = {level: code for code, level in enumerate(sorted(set(texts)))}
    codes = np.full(len(values), np.nan)
    codes[present] = np.fromiter(map(levels.__getitem__, texts), float, len(texts))
    return tuple(levels), codes


def _positive_class(classes: tuple[str, ...], y: Array, chosen: str | None) -> int | None:
    if chosen is not None and chosen not in classes:
        raise unknown("positive class", chosen, classes)
    if len(classes) != 2:
        return None
    if chosen is not None:
        return classes.index(chosen)
    return default_positive(classes, y)
