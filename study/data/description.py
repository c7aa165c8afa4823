"""A dataset in words."""

import numpy as np

from study.core.dataset import Dataset, Role
from study.core.option_names import option
from study.data.dependence.repeated_rows import repeated_rows

LISTED = 12
MOST_NOTES = 50  # a wide table can have one for each of thousands of columns


def _some(names: list[str]) -> str:
    more = f", and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more


def _notes(dataset: Dataset) -> list[str]:
    more = len(dataset.notes) - MOST_NOTES
    return [*dataset.notes[:MOST_NOTES], *([f"And {more:,} more notes."] if more > 0 else [])]


def column_rows(dataset: Dataset) -> list[tuple[str, str, str]]:
    """Columns, role and reason. Columns that share a role and a reason share a row."""
    alike: dict[tuple[str, str], list[Role]] = {}
    for role in dataset.roles:
        alike.setdefault((role.role, role.reason), []).append(role)
    return [(_some([r.name for r in roles]), *key) for key, roles in alike.items()]


def _column_lines(dataset: Dataset) -> list[str]:
    """The names come last, so that long ones push nothing out of line."""
    rows = [
        ("Role", "Columns"),
        *(
            (role, f"{names} ({reason})" if reason else names)
            for names, role, reason in column_rows(dataset)
        ),
    ]
    lines = [f"  {role:<10}{text}" for role, text in rows]
    if any(role.role == "left out" for role in dataset.roles):
        lines.append(f"Pass {option('keep')} to keep a column that is left out.")
    return lines


def what_was_read(dataset: Dataset) -> list[str]:
    lines = [f"{dataset.name}: {len(dataset.y)} rows, target {dataset.target!r} ({dataset.task})"]
    if dataset.classes:
        counts = zip(dataset.classes, dataset.class_counts, strict=True)
        lines.append(f"classes: {_some([f'{name} {count}' for name, count in counts])}")
    if dataset.positive is not None:
        lines.append(f"positive class: {dataset.classes[dataset.positive]}")
    lines += _column_lines(dataset)
    lines.append(f"missing cells: {np.isnan(dataset.X).sum()}")
    if repeated := repeated_rows(dataset):
        lines.append(f"rows that repeat another: {repeated}")
    if dataset.groups is not None:
        lines.append(f"groups: {dataset.groups.max() + 1}")
    if dataset.time is not None and dataset.has_clock:
        lines.append(f"time steps: {dataset.time.max() + 1}")
    if dataset.is_test is not None:
        lines.append(f"test file: {dataset.is_test.sum()} of the rows")
    lines += [*_notes(dataset), *dataset.cautions]
    if dataset.units_note:
        lines.append(dataset.units_note)
    return [lines[0], *(f"  {line}" for line in lines[1:])]


def remarks(
    dataset: Dataset, test_share: float, folds: int, counts_missing: bool = True
) -> list[str]:
    """What a reader of the scores should know about the data."""
    X, found = np.nan_to_num(dataset.X, nan=np.inf), []
    if repeated := repeated_rows(dataset):
        leaks = repeated > len(X) / 10 and dataset.groups is None
        found.append(
            f"Rows that repeat another: {repeated} of {len(X)}"
            + (", so many test rows have a twin in training." if leaks else ".")
        )
    if dataset.classes:
        counts = dataset.class_counts
        if rare := int((counts * (1 - test_share) < folds).sum()):
            found.append(
                f"{rare} class{'es have' if rare > 1 else ' has'} fewer training rows than there "
                f"are folds (the smallest has {counts.min()} rows in all)."
            )
    columns = zip(dataset.columns, X.T, strict=True)
    if constant := [c.name for c, values in columns if len(set(values.tolist()) - {np.inf}) < 2]:
        found.append(f"Constant: {_some(constant)}.")
    if counts_missing and (missing := int(np.isnan(dataset.X).sum())):
        found.append(f"Missing cells: {missing}.")
    return [*found, *_notes(dataset)]
