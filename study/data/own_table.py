"""From a user's table to a Dataset, with a note for each thing decided on the way."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from study.data.cells import Cells, as_text
from study.data.columns import ColumnReader, as_level
from study.data.labels import check_target, read_target
from study.data.limits import require_shape, require_within
from study.data.numbers import MISSING_WORDS
from study.data.source import DataSource
from study.data.suspects import A_DATE, Target, gives_away, may_name_subjects, suspicion
from study.data.twins import check_test_rows
from study.data.units.search import find_units
from study.errors import StudyError, unknown
from study.model.dataset import Dataset, make_dataset


def dataset_from_cells(
    name: str, cells: Cells, source: DataSource, test: Cells | None = None
) -> Dataset:
    training_rows = len(cells.frame)
    cells = _with_test_rows(cells, test) if test else cells
    notes = list(cells.notes)
    source = _with_column_names(source, cells)
    target_name = source.target or cells.frame.columns[-1]
    if source.target is None:
        notes.append(f"No --target was given, so it is the last column, {target_name!r}.")
    if target_name in (*source.drop, source.group, source.time):
        raise StudyError(
            f"{cells.origin}: the target {target_name!r} cannot be dropped, a group or the time."
        )

    reader = ColumnReader(cells, source)
    as_it_is = target_name in (*source.keep, *source.categorical, *cells.categorical)
    target, label_notes = read_target(reader, target_name, as_it_is)
    used = target.notna().to_numpy()
    if not used.all():
        first = cells.frame.index[~used][0]
        notes.append(f"Left out {(~used).sum()} row(s) with no label, the first on line {first}.")
        reader = ColumnReader(replace(cells, frame=cells.frame[used]), source)
    target, is_test = target[used], (np.arange(len(used)) >= training_rows)[used]
    check_target(reader, target, is_test)
    features, doubts, column_notes = _features(reader, target)
    groups = _groups(reader, is_test)

    rows = features.notna().all(axis=1).to_numpy() | (not source.complete_rows)
    if not rows.all():
        notes.append(f"Left out {(~rows).sum()} row(s) with missing cells.")
        check_target(reader, target[rows], is_test[rows])
    if test and not is_test[rows].any():
        raise StudyError(f"{test.origin} has no labelled rows to test on.")
    units = find_units(
        reader,
        features[rows],
        target[rows],
        doubts,
        None if groups is None else groups[rows],
        is_test[rows],
    )
    if not units.used.all():
        rows[rows] = units.used
        check_target(reader, target[rows], is_test[rows])
    features = _without_ids(reader, features, units.columns, column_notes)
    dataset = make_dataset(
        name,
        features[rows],
        target[rows],
        regression=source.task == "regression",
        positive=source.positive and as_level(source.positive),
        groups=None if units.groups is None else pd.Series(units.groups[units.used]),
        time=None if units.time is None else units.time[units.used],
        time_gap=units.time_gap,
        units_note=units.note,
        is_test=is_test[rows] if test else None,
        source_rows=_row_numbers(len(used), training_rows)[used][rows],
        notes=(*notes, *label_notes, *chain.from_iterable(column_notes.values())),
    )
    if source.positive is not None and dataset.task != "binary":
        raise StudyError(
            f"{cells.origin}: --positive needs two classes, and this is {dataset.task}."
        )
    return replace(dataset, notes=(*dataset.notes, *check_test_rows(dataset)))


def _row_numbers(rows: int, training_rows: int) -> np.ndarray:
    """From 1, in each of the two files."""
    return np.concatenate([np.arange(training_rows), np.arange(rows - training_rows)]) + 1


def _with_column_names(source: DataSource, cells: Cells) -> DataSource:
    """Options may give a column by its name, or by its number from 1."""
    columns = list(cells.frame.columns)
    numbered = dict(zip(cells.places or range(1, len(columns) + 1), columns, strict=True))

    def find(given: str) -> str:
        name = " ".join(as_text(given).split())
        if name in columns:
            return name
        if name.isdecimal() and int(name) in numbered:
            return numbered[int(name)]
        raise StudyError(f"{cells.origin}: {unknown('column', given, columns)}")

    def find_all(listed: tuple[str, ...]) -> tuple[str, ...]:
        parts = [[text] if text in columns else text.split(",") for text in listed]
        return tuple(find(name) for part in parts for name in part if name.strip())

    single = {
        key: find(n) for key in ("target", "group") if (n := getattr(source, key)) is not None
    }
    if source.time:
        single["time"] = find(source.time)
    lists = {key: find_all(getattr(source, key)) for key in ("drop", "keep", "categorical")}
    return source.model_copy(update=single | lists)


def _with_test_rows(cells: Cells, test: Cells) -> Cells:
    if odd := set(cells.frame.columns) ^ set(test.frame.columns):
        raise StudyError(
            f"{cells.origin} and {test.origin} must have the same columns. "
            f"Only one has {', '.join(map(repr, sorted(odd)[:5]))}."
        )
    parts = [cells.frame, test.frame[cells.frame.columns]]
    mixed = [name for name in cells.frame if parts[0][name].dtype != parts[1][name].dtype]
    parts = [
        part.assign(**{n: part[n].map(as_text).astype(object) for n in mixed}) for part in parts
    ]
    parts[1].index = [f"{line} of {test.origin}" for line in parts[1].index]
    frame = pd.concat(parts)
    require_shape(len(frame), frame.shape[1], f"{cells.origin} with {test.origin}")
    return replace(cells, frame=frame, notes=tuple(dict.fromkeys(cells.notes + test.notes)))


def _groups(reader: ColumnReader, is_test: np.ndarray) -> pd.Series | None:
    name = reader.source.group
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


def _without_ids(
    reader: ColumnReader, features: pd.DataFrame, ids: list[str], notes: dict[str, list[str]]
) -> pd.DataFrame:
    """Leaves out attributes that proved to give subjects or time, and corrects their notes."""
    source = reader.source
    for name in ids:
        if name in features and name not in (*source.categorical, *source.keep):
            features = features.drop(columns=name)
            notes[name] = [
                f"Left out {name!r}: it tells how rows belong together. Pass --keep to keep it."
            ]
        elif name in features:
            notes[name] = [note for note in notes[name] if "--group" not in note]
    if features.columns.empty:
        raise StudyError(
            f"{reader.cells.origin} has no column left to learn from: {ids[0]!r} is no attribute."
        )
    return features


def _features(
    reader: ColumnReader, target: pd.Series
) -> tuple[pd.DataFrame, dict[str, str], dict[str, list[str]]]:
    """The attributes, what each column that is left out looks like, and each column's notes."""
    cells, source = reader.cells, reader.source
    columns, doubts, notes = {}, {}, {}
    against = Target(target, cells.frame.shape[1])
    for name in cells.frame.columns:
        if name in (target.name, source.group, *source.drop):
            continue
        if name == source.time and name not in source.keep:
            continue
        values, doubt = _feature(reader, name, against)
        if doubt:
            doubts[name] = doubt
            notes[name] = [f"Left out {name!r}: it looks like {doubt}. Pass --keep to keep it."]
        elif pd.isna(values.to_numpy()).all():
            notes[name] = [f"Left out {name!r}: it is empty."]
        else:
            columns[name], remarks = _checked(cells.origin, values, against)
            notes[name] = remarks + [
                f"{word!r} in {name!r} is read as missing, as it is among the numbers. "
                f"If it is a level, pass --keep {name!r}."
                for word in reader.doubtful_words(name)
            ]
    if not columns:
        reasons = " ".join(chain.from_iterable(notes.values()))
        raise StudyError(f"{cells.origin} has no column left to learn from. {reasons}")
    width = sum(v.nunique() if v.dtype == object else 1 for v in columns.values())
    require_within("cells after one-hot encoding", width * len(target), cells.origin)
    return pd.DataFrame(columns), doubts, notes


def _feature(reader: ColumnReader, name: str, target: Target) -> tuple[pd.Series, str | None]:
    cells, source = reader.cells, reader.source
    wanted, unnamed = name in source.keep or name in source.categorical, name in cells.unnamed
    if name in cells.index and not wanted:
        return cells.frame[name], "the table's index"
    if name in source.categorical or name in cells.categorical:
        values = reader.categories(name)
    elif reader.is_numeric(name):
        if reader.has_words(name) and not wanted:  # IDs such as 17a are no reason to stop
            doubt = suspicion(reader.categories(name), target, unnamed)
            if doubt and doubt.startswith("a row index"):
                return reader.categories(name), doubt
        values = reader.numbers(name)
    elif reader.is_date(name):
        return (reader.days(name), None) if wanted else (cells.frame[name], A_DATE)
    else:
        values = reader.categories(name)
    return values, None if wanted else suspicion(values, target, unnamed)


def _checked(origin: str, values: pd.Series, target: Target) -> tuple[pd.Series, list[str]]:
    name, cells, notes = values.name, values.to_numpy(), []
    present = cells[pd.notna(cells)]
    if gives_away(values, target):
        notes.append(f"{name!r} alone settles nearly every label. If that is a leak, --drop it.")
    if may_name_subjects(values):
        notes.append(f"If {name!r} names subjects that have several rows, pass it as --group.")
    if values.dtype == object:
        levels = dict.fromkeys(present.tolist())
        require_within("levels", len(levels), f"{origin}: {name!r}", "Merge some, or --drop it.")
        if len({level.casefold() for level in levels}) < len(levels):
            notes.append(f"{name!r} has levels that differ only in case. They are kept apart.")
        notes += [
            f"{word!r} in {name!r} is read as a level. If it means missing, pass --missing {word}."
            for word in levels
            if word.lower() in MISSING_WORDS - {"none", "-"}
        ]
        return values, notes
    # A shift changes no learner's view of a column, and gives single precision its digits back.
    shifted = present - present.min()
    if np.abs(present).min() > 10 * shifted.max() and (
        len(np.unique(shifted.astype(np.float32))) > len(np.unique(present.astype(np.float32)))
    ):
        notes.append(f"{name!r} is too large for single precision, so it counts from its minimum.")
        return values - present.min(), notes
    return values, notes
