"""Turns a user's table into a Dataset, with a check for each thing decided on the way."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Dataset, make_dataset
from study.core.errors import StudyError
from study.core.frame_columns import frame_of
from study.core.option_names import option
from study.data.dependence.copies import check_test_rows
from study.data.dependence.search import Dependence, find_dependence
from study.data.formats.cells import Cells, as_level, without_errors_in
from study.data.limits import require_shape
from study.data.new_rows.subject_ids import with_subject_ids
from study.data.roles.centres import find_centres
from study.data.roles.counts import count_column, read_counts, with_rows_repeated
from study.data.roles.found_role import FoundRole
from study.data.roles.outcome_rows import OutcomeRows
from study.data.roles.places import find_places
from study.data.schema import column_rules as rules
from study.data.schema.attributes import Attributes, find_attributes
from study.data.schema.column_samples import default_target, refuse_samples_in_columns
from study.data.schema.column_types import ColumnReader
from study.data.schema.frame_types import with_text_columns, with_user_types
from study.data.schema.leaks import leak_checks
from study.data.schema.named_columns import has_column, with_column_names
from study.data.schema.saved_schema import reading_from
from study.data.schema.target import check_target, read_target, target_checks
from study.data.users_splits import sorted_as_by_user, with_column_of_folds
from study.options.reading import TableOptions


def dataset_from_cells(
    name: str, cells: Cells, options: TableOptions, test: Cells | None = None
) -> Dataset:
    """Make a Dataset of a table: read its target and attributes, and find dependent rows.

    `test` holds the rows of a separate test file, if there is one.
    """
    _require_samples_in_rows(cells, options)
    training_cells, training_rows = cells, len(cells.lines)
    cells = _with_test_rows(cells, test) if test else cells
    checks = list(cells.checks)
    options = with_column_names(options, cells)
    if (target_name := options.target) is None:
        target_name, place = default_target(cells)
        checks.append(Check("default-target", target=target_name, place=place))
    options = options.model_copy(update={"target": target_name})
    _require_one_role_a_column(cells.origin, options, has_test_file=test is not None)
    # Each row's number in its file, from 1, and whether that is the test file.
    is_test = np.arange(len(cells.lines)) >= training_rows
    source_rows = np.arange(len(is_test)) + 1 - training_rows * is_test

    reader = ColumnReader(cells, options)
    count, count_checks = count_column(reader)
    if count is not None:
        counts = read_counts(reader, count)
        is_test, source_rows = np.repeat(is_test, counts), np.repeat(source_rows, counts)
        cells = with_rows_repeated(cells, counts)
        reader = ColumnReader(cells, options.model_copy(update={"independent_rows": True}))

    as_it_is = target_name in (*options.keep, *options.categorical, *cells.categorical)
    target, label_checks = read_target(reader, target_name, as_it_is)
    if unlabelled := int(target.isna().sum()):
        checks.append(Check("rows-without-label", count=unlabelled, line=target.isna().idxmax()))
    target = target.dropna()
    reader, positive = reader.of_rows(target.index), options.positive
    outcome = OutcomeRows.of(reader, target, positive and _class_named(positive, target))
    target, used = outcome.target, cells.lines.isin(outcome.target.index)
    reader, is_test = reader.of_rows(target.index), is_test[used]
    check_target(reader, target, is_test)
    found = find_attributes(reader, target)
    checks = without_errors_in(found.as_written, checks)
    if count is not None:
        by = "count" * (options.count is not None)
        found.give_role(count, "count", "it counts the rows that each row stands for", by)
    gathering = [
        FoundRole(count_checks),
        *outcome.roles(reader, found),
        find_centres(reader, target, found),
        find_places(reader, target, found),
    ]
    found.require_some(cells.origin)
    features = frame_of(found.values, reader.cells.lines)
    groups = _groups(reader, is_test)

    rows = features.notna().all(axis=1).to_numpy() | (not options.complete_rows)
    if not rows.all():
        checks.append(Check("incomplete-rows", count=(~rows).sum()))
        check_target(reader, target[rows], is_test[rows])
    if test and not is_test[rows].any():
        raise StudyError(f"{test.origin} has no labelled rows to test on.")
    dependence = find_dependence(
        reader,
        features[rows],
        target[rows],
        found,
        None if groups is None else groups[rows],
        is_test[rows],
    )
    left_out = {
        "no outcome": unlabelled,
        **outcome.left_out,
        "missing values": (~rows).sum(),
        "values that were made from other rows": (~dependence.used).sum(),
    }
    if not dependence.used.all():
        rows[rows] = dependence.used
        check_target(reader, target[rows], is_test[rows])
    _give_roles_by_dependence(reader, found, dependence)
    features, target = features.loc[rows, list(found.values)], target[rows]
    dataset = make_dataset(
        name,
        features,
        target,
        regression=options.task == "regression",
        positive=outcome.positive,
        groups=None if dependence.groups is None else pd.Series(dependence.groups),
        time=dependence.time,
        time_gap=dependence.time_gap,
        time_has_direction=dependence.has_direction,
        stretches=dependence.stretches,
        is_test=is_test[rows] if test else None,
        source_rows=source_rows[used][rows],
        checks=(
            *checks,
            *label_checks,
            *reader.limit_checks(target_name),
            *chain.from_iterable(found.checks.values()),
            *leak_checks(features, target, list(cells.names)),
            *target_checks(target, as_it_is),
            *chain.from_iterable(role.checks for role in gathering),
            *(c for c in dependence.checks if count is None or c.code != "copies-ignored"),
        ),
        left_out_rows={reason: int(count) for reason, count in left_out.items() if count},
        roles=tuple(found.roles.values()),
    )
    if options.positive is not None and dataset.task != "binary":
        raise StudyError(
            f"{cells.origin}: {option('positive')} needs two classes, and this is {dataset.task}."
        )
    dataset = replace(
        with_text_columns(
            with_user_types(dataset, cells.types, cells.column(target_name)), found.as_written
        ),
        checks=(*dataset.checks, *check_test_rows(dataset)),
        reading=reading_from(dataset, reader, _identifiers(found)),
    )
    in_dataset = dataset.file_places.argsort(kind="stable").argsort()
    if groups is not None:
        dataset = replace(dataset, named_groups=sorted_as_by_user(groups[rows])[in_dataset])
    if options.split_by is not None:
        dataset = with_column_of_folds(
            dataset, _folds(reader, options.split_by)[rows].iloc[in_dataset]
        )
    for role in gathering:
        dataset = role.attach(dataset, lambda column: column.loc[target.index[in_dataset]])
    return with_subject_ids(dataset, training_cells)


def _require_one_role_a_column(origin: str, options: TableOptions, has_test_file: bool) -> None:
    """Raise if a column is given two roles, or if two options would each decide the splits."""
    roles = options.role_columns
    others = [name for key, name in roles.items() if key != "target"]
    if options.target in (*options.drop, *options.coordinates, *others):
        raise StudyError(
            f"{origin}: the target {options.target!r} cannot be dropped, a group or the time, "
            "or have any other role."
        )
    for key in ("weight", "count", "follow_up", "centre"):
        if also := [other for other in roles if other != key and roles[other] == roles.get(key)]:
            raise StudyError(
                f"{origin}: {roles[key]!r} is named by {option(key)} and by {option(also[0])}, "
                "and a column has one role."
            )
    if has_test_file and options.follow_up is not None:
        raise StudyError(
            f"{origin}: {option('follow_up')} cannot be used with {option('test')}, since each "
            "file has its own censoring. Fit a model on the first, and validate it on the other."
        )
    deciding = [key for key in ("split_by", "centre", "time") if getattr(options, key) is not None]
    deciding += ["test"] * has_test_file
    if len(deciding) > 1 and deciding[0] != "time":
        raise StudyError(
            f"{origin}: {option(deciding[0])} and {option(deciding[-1])} both decide the splits, "
            "so give only one of them."
        )


def _folds(reader: ColumnReader, name: str) -> pd.Series:
    folds = reader.categories(name)
    if folds.isna().any():
        raise StudyError(f"{reader.place(name, folds.isna())}: this row has no fold.")
    return folds


def _require_samples_in_rows(cells: Cells, options: TableOptions) -> None:
    """Raise if the table seems to need transposing, or cannot be transposed as asked."""
    if options.transpose and not cells.is_transposed:
        raise StudyError(
            f"{cells.origin} has a sample in each row already. {option('transpose', True)} is for "
            "your own files and data frames."
        )
    target = options.target or cells.target
    if target is None or not has_column(target, cells):
        refuse_samples_in_columns(cells, target)


def _class_named(given: str, target: pd.Series) -> str:
    """The class that the user means. True also names one that is written TRUE or 1."""
    spellings = {"True": ("true", "1"), "False": ("false", "0")}.get(given, ())
    labels = set(target)
    if given in labels:
        return given
    return min(
        (label for label in labels if str(label).lower() in spellings), default=as_level(given)
    )


def _identifiers(found: Attributes) -> list[str]:
    """The columns by which a user would tell one row's prediction from another's."""
    return [
        name
        for name, role in found.roles.items()
        if role.role in ("group", "time")
        or found.ruled_out.get(name) not in (None, rules.COPY)
        or (role.role == "dropped" and rules.ID_NAME.fullmatch(name))
    ]


def _with_test_rows(cells: Cells, test: Cells) -> Cells:
    """Append the test file's rows, so that both files are read in the same way."""
    if odd := set(cells.names) ^ set(test.names):
        raise StudyError(
            f"{cells.origin} and {test.origin} must have the same columns. "
            f"Only one has {', '.join(map(repr, sorted(odd)[:5]))}."
        )
    lines = pd.Index([f"{line} of {test.origin}" for line in test.lines])
    both = cells.followed_by([test.on_lines(lines)])
    require_shape(len(both.lines), len(both.names), f"{cells.origin} with {test.origin}")
    checks = tuple(dict.fromkeys(cells.checks + test.checks))
    return replace(both, checks=checks, test_lines=frozenset(lines))


def _groups(reader: ColumnReader, is_test: np.ndarray) -> pd.Series | None:
    """The group column that the user named, if any. Raises if a group is in both files."""
    name = reader.options.group
    if name is None:
        return None
    groups = reader.categories(name)
    if groups.isna().any():
        raise StudyError(f"{reader.place(name, groups.isna())}: this row has no group.")
    if shared := set(groups[is_test]) & set(groups[~is_test]):
        raise StudyError(
            f"{reader.cells.origin}: the group {min(shared)!r} is in the test file too, "
            "and a group must stay on one side."
        )
    return groups


def _give_roles_by_dependence(
    reader: ColumnReader, found: Attributes, dependence: Dependence
) -> None:
    """Leave out the columns that proved to give the subjects or the time, unless asked for."""
    options = reader.options
    for name in dependence.columns:
        if name in found.values and name in (*options.categorical, *options.keep):
            found.checks[name] = [c for c in found.checks[name] if c.code != "may-name-subjects"]
        elif name == dependence.time_column:
            if name != options.time:
                found.leave_out(name, "it orders the rows in time", "time")
        elif name not in options.drop:
            found.leave_out(name, "it tells which rows belong together", "group")
    found.require_some(reader.cells.origin)
