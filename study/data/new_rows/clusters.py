"""Finds the clusters of a validation table: rows of one group or subject, and copies."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.ordering import are_distinct, codes
from study.data.dependence import ids, time_columns
from study.data.dependence.copies import find_copies, has_many_copies, has_no_repeats
from study.data.dependence.rows import Rows
from study.data.dependence.subjects import find_subjects, merge_groups
from study.data.schema.column_profile import Target
from study.data.schema.column_rules import COPY, rule_against
from study.data.schema.column_types import ColumnReader

MOST_COLUMNS = 50  # of those that no prediction came from
FEWEST_ROWS = 12  # fewer hold too few subjects to be found


def clusters_of(
    reader: ColumnReader, features: pd.DataFrame, target: pd.Series, skipped: Collection[str]
) -> tuple[Array, list[Check]]:
    """Number the rows of `target` from 0, so that rows that count as one share their number.

    `features` are what is known to describe the rows. Any other column that is not `skipped` may
    describe them too, or name subjects.
    """
    name, clusters, checks = reader.options.group, np.arange(len(target)), []
    if name is not None:
        groups = reader.categories(name).loc[target.index]
        if groups.isna().any():
            raise StudyError(
                f"{reader.place(name, groups.isna())}: this row has no group. Fill it in."
            )
        clusters = codes(groups)
        checks.append(Check("validation-groups", column=name, count=clusters.max() + 1))
    if reader.options.independent_rows or len(target) < FEWEST_ROWS:
        return clusters, checks
    names, described = _other_columns(reader, target, {*features, *skipped, name})
    if not (features.shape[1] or described):  # nothing shows which rows are alike
        return clusters, checks
    candidates = []
    if name is None:
        candidates = [candidate for values in names for candidate in ids.from_id(values)]
        candidates += ids.from_attributes({str(c.name): c.to_numpy() for c in described})
    # An ID that no two rows share joins none.
    candidates = [candidate for candidate in candidates if not are_distinct(candidate.key)]
    features = pd.concat([features, *described], axis=1) if described else features
    if not candidates and has_no_repeats(features):
        return clusters, checks
    rows = Rows.shuffled(features, target, names)
    copies, in_file = find_copies(rows), np.argsort(rows.places)
    if candidates:
        subjects, used = find_subjects(rows, candidates, copies)
        if subjects is not None:
            clusters, columns = codes(subjects[in_file]), [c.column for c in used]
            checks.append(Check("validation-subjects", columns=columns, count=clusters.max() + 1))
    both = merge_groups(clusters, copies[in_file])
    if has_many_copies(copies, rows) and both.max() < clusters.max():
        clusters = both
        checks.append(Check("validation-copies", count=clusters.max() + 1))
    return clusters, checks


def _other_columns(
    reader: ColumnReader, target: pd.Series, known: Collection[str | None]
) -> tuple[list[pd.Series], list[pd.Series]]:
    """Sort the remaining columns into possible IDs and those that describe the rows."""
    columns = reader.cells.names
    names: list[pd.Series] = []
    described: list[pd.Series] = []
    against = Target(target, len(columns))
    for name in [c for c in columns if c not in known and c != target.name][:MOST_COLUMNS]:
        with suppress(StudyError):  # a slip in a column that nobody asked for must stop nothing
            values = time_columns.plain_values(reader, name).loc[target.index]
            doubt = rule_against(values, against)
            if doubt is not COPY and not time_columns.is_time_column(reader, name, doubt):
                (names if doubt else described).append(values)
    return names, described
