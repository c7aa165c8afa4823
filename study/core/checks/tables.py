"""The wording of the checks on a table: how it was read, its columns, its target and its leaks."""

from typing import Any

from study.core.option_names import option
from study.core.wording import first_few, listing, some_names

MOST_LEAKS, MOST_EXTREMES = 8, 5  # that are named
LIMITS = (
    "{column!r} gives only a limit in {count:,} row(s). Each is read as a number at or just beyond "
    "its limit, such as {value:.10g} for {example!r}."
)


def _named(columns: list[str]) -> str:
    return listing(first_few(list(map(repr, columns)), MOST_LEAKS))


def _leak(columns: list[str], settled: str) -> str:
    verb = "alone settles" if len(columns) == 1 else "each settle"
    way_out = f"If that is a leak, leave it out with {option('drop')}."
    return f"{_named(columns)} {verb} {settled}. {way_out}"


def _leak_by_blanks(columns: list[str], target: str, has_classes: bool, label: str | None) -> str:
    settled = "nearly every label" if has_classes else f"most of {target!r}"
    if label is not None:
        settled = f"for nearly every row whether it is {label!r}"
    return _leak(columns, f"{settled}, by being blank or not")


def _leak_by_sum(columns: list[str], target: str) -> str:
    verb, them = ("alone settles", "it") if len(columns) == 1 else ("together settle", "them")
    return (
        f"{_named(columns)} {verb} {target!r}, as dummies of one category or the parts of a sum "
        f"do. If that is a leak, leave {them} out with {option('drop')}."
    )


def _extreme_target(target: str, values: list, lines: list, low: float, high: float) -> str:
    each = [f"{value:,.10g} on line {line}" for value, line in zip(values, lines, strict=True)]
    more = f" and {len(each) - MOST_EXTREMES} more" if len(each) > MOST_EXTREMES else ""
    return (
        f"The target {target!r} is {', '.join(each[:MOST_EXTREMES])}{more}, while its other values "
        f"run from {low:,.10g} to {high:,.10g}. That outweighs all other rows in a squared error. "
        f"Correct any slip, or pass {option('keep', target)} if it is real."
    )


# By level and then by code: a format string of the check's facts, or a function of them.
WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "leak": lambda columns: _leak(columns, "nearly every label"),
        "leak-by-blanks": _leak_by_blanks,
        "leak-by-sum": _leak_by_sum,
        "extreme-target": _extreme_target,
        "counts-as-classes": lambda target, count: (
            f"The {count} numbers in {target!r} are read as classes with no order. If they are "
            f"counts or amounts, pass {option('task', 'regression')}."
        ),
        "stored-caution": "{text}",
    },
    "decision": {
        "lines-above-table": "Skipped {count} line(s) above the table.",
        "text-below-table": "Skipped the text below the table, from line {line}.",
        "stray-cells": "Skipped {count} stray cell(s) beside the table. The first is {example!r} "
        "on line {line}.",
        "no-header": "The first row reads as data, so the columns are numbered from 1.",
        "repeated-header": "Skipped the header where it comes again, on line {line}.",
        "extra-headers": "Skipped {count} more header row(s), from line {line}: they hold words "
        "above columns of numbers.",
        "orange-header": "Read {count} more header row(s) as Orange's types and roles of the "
        "columns.",
        "error-cells": "{count} cell(s) of {column!r} hold an error, and are read as missing. The "
        "first is {example} on line {line}.",
        "default-target": lambda target, place: (
            f"No {option('target')} was given, so it is {place}, {target!r}."
        ),
        "rows-without-label": "Left out {count} row(s) with no label, the first on line {line}.",
        "incomplete-rows": "Left out {count} row(s) with missing cells.",
        "true-and-false": "{target!r} writes true and false in several ways, which are read as "
        "two.",
        "word-as-class": lambda word: (
            f"{word!r} is read as a class. If it means no label, pass {option('missing', word)}."
        ),
        "word-as-level": lambda column, word: (
            f"{word!r} in {column!r} is read as a level. If it means missing, pass "
            f"{option('missing', word)}."
        ),
        "word-as-missing": lambda column, word: (
            f"{word!r} in {column!r} is read as missing, as it is among the numbers. If it is a "
            f"level, pass {option('keep', column)}."
        ),
        "limits": LIMITS,
        "stored-positive-class": lambda positive, other, run: (
            f"The positive class stays {positive!r}, as in the stored run {run!r}. A run with "
            f"another {option('name')} would take {other!r}."
        ),
        "openml-ignored": "Left out {column!r}, as OpenML's description asks.",
        "openml-skipped": lambda suite, members: (
            f"Members of {suite} that cannot be used were skipped: {', '.join(map(str, members))}."
        ),
    },
    "note": {
        "transposed": "Rows and columns were swapped, so a line's number here is that of a column "
        "in the file.",
        "levels-differ-in-case": "{column!r} has levels that differ only in case. They are kept "
        "apart.",
        "levels-differ-in-punctuation": "{column!r} has levels that differ only in punctuation. "
        "They are kept apart.",
        "levels-of-one-number": "{column!r} has levels that are one number, as 1 and 1.0. They are "
        "kept apart.",
        "missing-code": lambda column, value, count: (
            f"{column!r} is {value} in {count} row(s), far from its other values. If that means a "
            f"missing cell, pass {option('missing', f'{column}={value}')}."
        ),
        "may-name-subjects": lambda column: (
            f"If {column!r} names subjects that have several rows, pass it as {option('group')}."
        ),
        "test-rows-in-training": "{count} of the {rows} test rows are also training rows.",
        "repeated-rows": lambda count, rows, reach_test_rows: (
            f"Rows that repeat another: {count} of {rows}"
            + (", so many test rows have a twin in training." if reach_test_rows else ".")
        ),
        "rare-classes": lambda count, smallest: (
            f"{count} class{'es have' if count > 1 else ' has'} fewer training rows than there "
            f"are folds (the smallest has {smallest} rows in all)."
        ),
        "constant-columns": lambda columns: f"Constant: {some_names(columns)}.",
        "missing-cells": "Missing cells: {count}.",
        "packaged-table": "{text}",
        "openml-deactivated": "OpenML dataset {number} is deactivated. OpenML does that to "
        "datasets with known faults or a newer version, so look at its page there before you rely "
        "on it.",
        "openml-in-preparation": "OpenML dataset {number} is still in preparation, so OpenML has "
        "not checked it.",
        "stored-note": "{text}",
    },
}
