"""The outcomes and the risks in a labelled table."""

import re
from collections.abc import Sequence

import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.positive_class import default_positive
from study.core.yes_or_no import opposite_of, place_of_yes
from study.data.formats.cells import as_text
from study.data.formats.numbers import MISSING_WORDS
from study.data.new_rows.coding import meaning
from study.data.new_rows.names import some
from study.data.schema.column_types import ColumnReader

USUALLY_ABOVE_ONE = 0.2  # with fewer such risks, they may be slips and not percentages
_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)


def place_among(label: str, classes: Sequence[str]) -> int | None:
    """As it is written, or else as it would be after the file was saved again."""
    if label in classes:
        return classes.index(label)
    alike = [place for place, name in enumerate(classes) if meaning(name) == meaning(label)]
    return alike[0] if len(alike) == 1 else None


def class_codes(reader: ColumnReader, name: str, classes: Sequence[str]) -> Array:
    """Each row's place among the classes, and NaN if it has no label."""
    labels = reader.categories(name, words_are_missing=False)
    codes = {label: place_among(label, classes) for label in labels.dropna().unique()}
    for label, code in codes.items():
        if code is None and label.lower() not in MISSING_WORDS - {"none"}:
            raise StudyError(
                f"{reader.place(name, labels == label)}: the label {label!r} is none of the "
                f"classes, which are {some(classes)}. Write the labels as those, or pass "
                f"{option('missing', f'{name}={label}')} to leave these rows out."
            )
    return labels.map(codes).to_numpy(dtype=float)


def two_classes(reader: ColumnReader, name: str, positive: str | None) -> tuple[str, ...]:
    """For a column of risks. A class that no row has gets a name too."""
    found: dict[str | float, str] = {}
    for label in reader.categories(name, words_are_missing=False).value_counts().index:
        if label.lower() not in MISSING_WORDS - {"none"}:
            found.setdefault(meaning(label), label)
    classes, subject = list(found.values()), f"{reader.cells.origin}: the target {name!r}"
    if not classes:
        raise StudyError(f"{subject} has no labels. Name another {option('target')}.")
    if len(classes) > 2:
        raise StudyError(
            f"{subject} has {len(classes):,} different labels ({some(classes)}), and a column of "
            f"risks needs two. Correct them, or pass {option('missing', f'{name}=WORD')} for one "
            f"that means no label, or {option('task', 'regression')} if it is a quantity."
        )
    if len(classes) == 2:
        return tuple(sorted(classes))
    only = classes[0]
    if positive is not None:
        return only, f"not {only}" if place_among(positive, classes) == 0 else positive
    if (other := opposite_of(only)) is None:
        raise StudyError(
            f"{subject} has only one class, {only!r}. Say which class the risks are of, with "
            f"{option('positive')}."
        )
    return only, other


def positive_class(
    classes: Sequence[str], truth: Array, given: str | None
) -> tuple[int, list[str]]:
    """Its place, and a note if it was guessed."""
    if given is not None:
        if (place := place_among(given, classes)) is None:
            raise unknown("positive class", given, classes)
        return place, []
    place = default_positive(classes, truth)
    if place_of_yes(classes) is not None:
        return place, []
    return place, [
        f"The positive class is taken to be {classes[place]!r}, the rarer one. If it is not, pass "
        f"{option('positive', classes[1 - place])}."
    ]


def read_risks(reader: ColumnReader, name: str) -> tuple[Array, list[str]]:
    """From 0 to 1, with NaN for none, and a caution if they were taken for percentages."""
    risks = reader.numbers(name)
    if not ((risks < 0) | (risks > 1)).any():
        return risks.to_numpy(), []
    has_signs = any(as_text(cell).endswith("%") for cell in reader.cells.frame[name])
    is_usual = (risks > 1).sum() >= USUALLY_ABOVE_ONE * (risks > 0).sum()
    in_percent = not has_signs and (is_usual or _PERCENT.search(name))
    _refuse_outside(reader, risks, 100 if in_percent else 1)
    # Rounded, so that 12.3 meets a threshold of 0.123.
    return (risks / 100).round(15).to_numpy(), [
        f"The risks in {name!r} reach {risks.max():.4g}, so they are read as percentages. If they "
        "are points or odds, only the AUC holds."
    ]


def _refuse_outside(reader: ColumnReader, risks: pd.Series, highest: int) -> None:
    if (outside := (risks < 0) | (risks > highest)).any():
        value, name = risks[outside].iloc[0], str(risks.name)
        raise StudyError(
            f"{reader.place(name, outside)}: {value:.10g} is no risk. Write all risks from 0 to 1, "
            "or all as percentages, such as 12%. If it means a missing cell, pass "
            f"{option('missing', f'{name}={value:.10g}')}. For predicted quantities, pass "
            f"{option('task', 'regression')}."
        )
