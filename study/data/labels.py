"""The target column: which rows have a label, and whether the labels can be learned from."""

import pandas as pd

from study.data.columns import ColumnReader
from study.data.limits import require_within
from study.data.numbers import MISSING_WORDS
from study.errors import StudyError
from study.model.dataset import Array

MOST_NUMBERED_CLASSES = 20


def read_target(reader: ColumnReader, name: str, as_it_is: bool) -> tuple[pd.Series, list[str]]:
    """The target, missing where a row has no label, and notes. `as_it_is` skips the doubts."""
    if reader.source.task == "regression":
        if not reader.is_numeric(name):
            raise StudyError(
                f"{reader.cells.origin}: the regression target {name!r} is not numeric."
            )
        return reader.numbers(name), []
    labels = reader.categories(name, words_are_missing=False)
    if as_it_is:
        return labels, []
    words = [label for label in labels.dropna().unique() if label.lower() in MISSING_WORDS]
    if reader.is_numeric(name) and not reader.has_words(name):
        _refuse_continuous(reader, name)
        if labels[~labels.isin(words)].nunique() > 1:
            return labels.mask(labels.isin(words)), []
    for word in words:
        if word in reader.missing_words and word != "-":
            raise StudyError(
                f"{reader.place(name, labels == word)}: {word!r} may be a class, but elsewhere in "
                f"the file it marks a missing cell. Pass --missing {word} to drop those rows, "
                f"or --keep {name!r} to keep it as a class."
            )
    _refuse_case_twins(reader, name, labels)
    return labels, [
        f"{word!r} is read as a class. If it means no label, pass --missing {word}."
        for word in words
        if word != "-"
    ]


def _refuse_continuous(reader: ColumnReader, name: str) -> None:
    values = reader.numbers(name).dropna()
    distinct = values.nunique()
    if distinct > MOST_NUMBERED_CLASSES or (distinct > 5 and (values % 1 != 0).any()):
        raise StudyError(
            f"{reader.cells.origin}: the target {name!r} looks continuous, with {distinct} "
            "different numbers. Name another --target, or pass --task regression, "
            f"or --categorical {name!r} if they are classes."
        )


def _refuse_case_twins(reader: ColumnReader, name: str, labels: pd.Series) -> None:
    seen: dict[str, str] = {}
    for label in labels.value_counts().index:
        first = seen.setdefault(" ".join(label.casefold().split()), label)
        if first != label:
            raise StudyError(
                f"{reader.place(name, labels == label)}: the labels {first!r} and {label!r} differ "
                f"only in case or spacing. Make them one, or pass --keep {name!r} to keep both."
            )


def check_target(reader: ColumnReader, target: pd.Series, is_test: Array) -> None:
    origin, name, counts = reader.cells.origin, str(target.name), target.value_counts()
    if len(counts) < 2:
        found = f"only one class or value, {counts.index[0]!r}" if len(counts) else "no labels"
        raise StudyError(f"{origin}: the target {name!r} has {found}. At least two are needed.")
    if target.dtype != object:
        return
    require_within("classes", len(counts), f"{origin}: the target {name!r}", "Is --target right?")
    training = target[~is_test].value_counts()
    for label in counts.index[::-1]:
        if training.get(label, 0) < 2:
            rows = "only one row" if label in training else "rows in the test file alone"
            raise StudyError(
                f"{reader.place(name, target == label)}: the class {label!r} has {rows}. "
                "Correct the label, merge the class with another, or remove it."
            )
