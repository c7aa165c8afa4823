"""Reads the target column, and checks that its labels can be learned from."""

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.positive_class import plain_answer_of
from study.data.formats.cells import as_level, as_text
from study.data.formats.numbers import (
    MISSING_CODES,
    MISSING_WORDS,
    missing_code_among,
    parse_number,
)
from study.data.limits import require_within
from study.data.schema.column_types import ColumnReader

MOST_NUMBERED_CLASSES = 20
MANY_NUMBERED_CLASSES = 6  # more than the usual scale of five answers
EXTREME_GAP = 4  # times as far from the median as any ordinary value
ROWS_PER_EXTREME = 20


def read_target(reader: ColumnReader, name: str, as_it_is: bool) -> tuple[pd.Series, list[Check]]:
    """Read the target, which is missing where a row has no label, and give the checks on it.

    With `as_it_is`, the user has vouched for its values, so none of them is questioned.
    """
    _refuse_deleted_labels(reader, name)
    if reader.options.task == "regression":
        if not reader.is_numeric(name):
            raise StudyError(
                f"{reader.cells.origin}: the regression target {name!r} is not numeric."
            )
        if not as_it_is:
            _refuse_missing_code(reader, name)
        return reader.numbers(name), []
    labels = reader.categories(name, words_are_missing=False)
    if as_it_is:
        return labels, []
    checks = []
    if reader.is_respelled(name):
        checks.append(Check("true-and-false", target=name))
    words = [label for label in labels.dropna().unique() if label.lower() in MISSING_WORDS]
    if reader.is_numeric(name) and not reader.has_words(name):
        _refuse_continuous(reader, name)
        _refuse_missing_code(reader, name)
        if labels[~labels.isin(words)].nunique() > 1:
            return labels.mask(labels.isin(words)), checks
    for word in words:
        if word in reader.missing_words and word != "-":
            raise StudyError(
                f"{reader.place(name, labels == word)}: {word!r} may be a class, but elsewhere in "
                f"the file it marks a missing cell. Pass {option('missing', word)} to drop those "
                f"rows, or {option('keep', name)} to keep it as a class."
            )
    _refuse_near_duplicate_labels(reader, name, labels)
    _refuse_mixed_answers(reader, name, labels)
    return labels, checks + [Check("word-as-class", word=word) for word in words if word != "-"]


def _refuse_deleted_labels(reader: ColumnReader, name: str) -> None:
    """Raise if a --missing that was meant for the attributes, such as 0, would delete labels."""
    words = set(map(as_level, reader.missing_everywhere))
    words -= set(map(as_level, reader.missing_in.get(name, ())))
    if not words:
        return
    written = reader.cells.column(name).map(lambda cell: as_level(as_text(cell)))
    left = written[~written.isin(reader.blanks(name))].nunique()
    for word in sorted(words & set(written) - {""}):
        number = parse_number(word, ".")
        if left < 2 or (number is not None and number not in MISSING_CODES):
            raise StudyError(
                f"{reader.cells.origin}: {option('missing', word)} would also delete the "
                f"{(written == word).sum()} row(s) whose target {name!r} is {word}. Name the "
                "columns in which it means a missing cell, as in "
                f"{option('missing', 'COL=' + word)}."
            )


def _refuse_missing_code(reader: ColumnReader, name: str) -> None:
    """Raise if the target has a value such as -999 that lies far from the others."""
    values = reader.numbers(name)
    if (code := missing_code_among(values.to_numpy())) is not None:
        raise StudyError(
            f"{reader.place(name, values == code)}: {code} lies far from the target's other "
            "values, and looks like a code for no label. Pass "
            f"{option('missing', name + '=' + str(code))} to leave those rows out, or "
            f"{option('keep', name)} if it is real."
        )


def _are_counts(labels: pd.Series) -> bool:
    """Whether these are many integers that thin out towards an end, unlike numbered classes."""
    sizes = labels.value_counts()
    if len(sizes) < MANY_NUMBERED_CLASSES or not all(map(str.isdecimal, sizes.index)):
        return False
    by_number = sizes.set_axis(list(map(int, sizes.index))).sort_index()
    return bool(by_number.iloc[[0, -1]].min() < by_number.max() / 2)


def target_checks(target: pd.Series, as_it_is: bool) -> list[Check]:
    """Look for extreme values in a quantity, and for classes that may really be counts."""
    if as_it_is:
        return []
    if target.dtype != object:
        return _extreme_values(target)
    if not _are_counts(target):
        return []
    return [Check("counts-as-classes", target=target.name, count=target.nunique())]


def _extreme_values(target: pd.Series) -> list[Check]:
    """Check for a few outliers that weigh more in a squared error than all others together."""
    distances = (target - target.median()).abs().sort_values(ascending=False, kind="stable")
    far, most = distances.to_numpy(), max(len(target) // ROWS_PER_EXTREME, 1)
    is_apart = (far[:most] > EXTREME_GAP * far[1 : most + 1]) & (far[1 : most + 1] > 0)
    counts = np.flatnonzero(is_apart & (np.cumsum(far[:most] ** 2) > np.sum(far**2) / 2)) + 1
    if not len(counts):
        return []
    lines = distances.index[: counts[-1]]
    values, (low, high) = [target[line] for line in lines], target.drop(lines).agg(["min", "max"])
    extremes = {"values": values, "lines": lines.tolist()}
    return [Check("extreme-target", target=target.name, low=low, high=high, **extremes)]


def _refuse_continuous(reader: ColumnReader, name: str) -> None:
    """Raise if a target that is to be classified looks like a quantity."""
    values = reader.numbers(name).dropna()
    distinct = values.nunique()
    if distinct > MOST_NUMBERED_CLASSES or (distinct > 5 and (values % 1 != 0).any()):
        raise StudyError(
            f"{reader.cells.origin}: the target {name!r} looks continuous, with {distinct} "
            f"different numbers. Name another {option('target')}, or pass "
            f"{option('task', 'regression')}, or {option('categorical', name)} if they are "
            "classes."
        )


def _refuse_near_duplicate_labels(reader: ColumnReader, name: str, labels: pd.Series) -> None:
    """Raise if two labels differ only in case, spacing or punctuation."""
    seen: dict[str, str] = {}
    for label in labels.value_counts().index:
        first = seen.setdefault(
            " ".join(label.casefold().split()).strip(".,;:'\" ") or label, label
        )
        # A slip changes the first letter. A capital within a word is meant, as in hid and hId.
        is_meant = first[0] == label[0] and label[0].islower() and first.lower() == label.lower()
        if first != label and not is_meant:
            raise StudyError(
                f"{reader.place(name, labels == label)}: the labels {first!r} and {label!r} differ "
                f"only in case, spacing or punctuation. Make them one, "
                f"or pass {option('keep', name)} to keep both."
            )


def _refuse_mixed_answers(reader: ColumnReader, name: str, labels: pd.Series) -> None:
    """Raise for Yes beside Y or 1: likely one class, but only the user knows the coding."""
    written = [label for label in labels.value_counts().index if label.lower() not in MISSING_WORDS]
    if None in map(plain_answer_of, written):
        return
    for answer in (True, False):
        if len(alike := [label for label in written if plain_answer_of(label) == answer]) > 1:
            raise StudyError(
                f"{reader.place(name, labels == alike[1])}: the labels {alike[0]!r} and "
                f"{alike[1]!r} seem to be one answer. Make them one, or pass "
                f"{option('keep', name)} to keep both."
            )


def check_target(reader: ColumnReader, target: pd.Series, is_test: Array) -> None:
    """Raise if the target is constant, has too many classes, or one has under two training rows."""
    origin, name, counts = reader.cells.origin, str(target.name), target.value_counts()
    if len(counts) < 2:
        found = f"only one class or value, {counts.index[0]!r}" if len(counts) else "no labels"
        raise StudyError(f"{origin}: the target {name!r} has {found}. At least two are needed.")
    if target.dtype != object:
        return
    require_within(
        "classes", len(counts), f"{origin}: the target {name!r}", f"Is {option('target')} right?"
    )
    training = target[~is_test].value_counts()
    for label in counts.index[::-1]:
        if training.get(label, 0) < 2:
            rows = "only one row" if label in training else "rows in the test file alone"
            is_number = reader.is_numeric(name) and not reader.has_words(name)
            hint = f" If the target is a count or an amount, pass {option('task', 'regression')}."
            raise StudyError(
                f"{reader.place(name, target == label)}: the class {label!r} has {rows}. "
                "Correct the label, merge the class with another, or remove it."
                + (hint if is_number else "")
            )
