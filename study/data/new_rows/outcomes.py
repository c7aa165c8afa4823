"""Reads the true outcomes of a validation table, and matches them to the classes."""

from collections.abc import Sequence

import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.positive_class import (
    answer_of,
    default_positive,
    opposite_of,
    place_of_yes,
    plain_answer_of,
)
from study.core.wording import some
from study.data.formats.numbers import MISSING_WORDS
from study.data.new_rows.coding import canonical_value
from study.data.roles.follow_up import event_label
from study.data.schema.column_types import ColumnReader


def class_index(label: str, classes: Sequence[str]) -> int | None:
    """The index of the class that a label means, or None.

    As it is written, or as it would be after the file was saved again, or as Y is for yes.
    """
    if label in classes:
        return classes.index(label)
    alike = [
        place
        for place, name in enumerate(classes)
        if canonical_value(name) == canonical_value(label)
    ]
    if len(alike) == 1:
        return alike[0]
    yes, answer = place_of_yes(classes), answer_of(label)
    return None if yes is None or answer is None else yes if answer else 1 - yes


def class_codes(
    reader: ColumnReader, name: str, classes: Sequence[str]
) -> tuple[Array, list[Check]]:
    """Each row's place among the classes, or NaN if it has no label, and the checks on them."""
    labels = reader.categories(name, words_are_missing=False)
    written = _labels_among(labels, classes)
    codes = {label: code for label in written if (code := class_index(label, classes)) is not None}
    if strays := [label for label in written if label not in codes]:
        _refuse_strays(reader, labels, strays, classes, may_be_none=len(set(codes.values())) > 1)
    first: dict[int, str] = {}
    for label, code in codes.items():
        # Beside 1 and 0, -1 or "absent" may as well mean that there is no outcome.
        other = first.setdefault(code, label)
        if canonical_value(other) != canonical_value(label) and None in map(
            plain_answer_of, (other, label)
        ):
            raise StudyError(
                f"{reader.place(name, labels == label)}: both {other!r} and {label!r} could mean "
                f"{classes[code]!r}. Make them one, or pass {option('missing', f'{name}={label}')} "
                "if it means that there is no outcome."
            )
    read_as = {label: classes[code] for label, code in codes.items()}
    read_as = {
        label: own
        for label, own in read_as.items()
        if canonical_value(label) != canonical_value(own)
    }
    checks = [Check("respelled-outcomes", target=name, read_as=read_as)] if read_as else []
    return labels.map(codes).to_numpy(dtype=float), checks


def _labels_among(cells: pd.Series, classes: Sequence[str] = ()) -> list[str]:
    """The distinct labels, the commonest first, without the words for a missing cell."""
    written = list(cells.value_counts().index)
    words = MISSING_WORDS - {"none"} - ({"-"} if "+" in written else set())
    return [label for label in written if label in classes or label.lower() not in words]


def _refuse_strays(
    reader: ColumnReader,
    labels: pd.Series,
    strays: list[str],
    classes: Sequence[str],
    may_be_none: bool,
) -> None:
    """Raise for a label that is none of the classes.

    Leaving the rows out is advised only beside several known classes, lest it drop a class.
    """
    name, label = str(labels.name), strays[0]
    way_out = f", or pass {option('missing', f'{name}={label}')} if it means that there is none"
    raise StudyError(
        f"{reader.place(name, labels == label)}: the label {label!r} is none of the classes, which "
        f"are {some(classes)}. Write each outcome as one of those{way_out * may_be_none}."
    )


def two_classes(reader: ColumnReader, name: str, positive: str | None) -> tuple[str, ...]:
    """The two classes that go with a column of risks. A class that no row has is named too."""
    found: dict[str | float, str] = {}
    for label in _labels_among(reader.categories(name, words_are_missing=False)):
        answer = plain_answer_of(label)
        found.setdefault(canonical_value(label) if answer is None else float(answer), label)
    classes, subject = list(found.values()), f"{reader.cells.origin}: the target {name!r}"
    if not classes:
        raise StudyError(f"{subject} has no labels. Name another {option('target')}.")
    if len(classes) > 2 and reader.options.follow_up is not None:
        event_label(reader, pd.Series(classes, dtype=object, name=name), positive)  # it refuses
    if len(classes) > 2:
        raise StudyError(
            f"{subject} has {len(classes):,} different labels ({some(classes)}), and a column of "
            f"risks needs two. Correct them, or pass {option('missing', f'{name}=WORD')} for one "
            f"that means no label, or {option('task', 'regression')} if it is a quantity."
        )
    if len(classes) == 2:
        return tuple(sorted(classes))
    only = classes[0]
    if positive is not None and None in (answer_of(only), answer_of(positive)):
        return only, f"not {only}" if class_index(positive, classes) == 0 else positive
    if (other := opposite_of(only)) is None:
        raise StudyError(
            f"{subject} has only one class, {only!r}. Say which class the risks are of, with "
            f"{option('positive')}."
        )
    return only, other


def positive_class(
    classes: Sequence[str], truth: Array, given: str | None
) -> tuple[int, list[Check]]:
    """The place of the positive class among the two, and a check if it had to be guessed."""
    if given is not None:
        if (place := class_index(given, classes)) is None:
            raise unknown("positive class", given, classes)
        return place, []
    place = default_positive(classes, truth)
    if place_of_yes(classes) is not None:
        return place, []
    return place, [
        Check("default-positive-class", positive=classes[place], other=classes[1 - place])
    ]
