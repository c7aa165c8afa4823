"""The wording of the checks on new rows, which `predict` and `validate` read."""

from typing import Any

from study.core.checks.tables import LIMITS
from study.core.option_names import option
from study.core.wording import listing, some

MAY_FLATTER = "Any that are in this file flatter the results."
LEFT_OUT = "Left out {count:,} of the {rows:,} rows, the first on line {line}: "
MATCHES = "{count:,} of the {rows:,} rows have the attributes of a training row. "


def of_training_subjects(column: str) -> str:
    """Completes "these rows are ..."."""
    return (
        f"of subjects that the model was trained on, since {column!r} matches and the rows are "
        "alike"
    )


def _unusable_rows(count: int, line: int, column: str | None, is_target: bool) -> str:
    return f"Left out {count:,} row(s) with {lack_of(column, is_target)}, the first on line {line}."


def lack_of(column: str | None, is_target: bool) -> str:
    """What a row lacks that cannot be scored. With no `column`, it lacks all of the model's."""
    if column is None:
        return "no value that the model can use"
    return f"no {'outcome' if is_target else 'value'} in {column!r}"


def _no_saved_subjects(columns: list[str], were_saved: bool) -> str:
    cause = "This model was saved without its training subjects"
    if were_saved:
        cause = (
            "The file that `fit` saved beside the model, ending in .subjects.npz, is absent or "
            "belongs to another model"
        )
    return f"{cause}, so those subjects cannot be recognised by {some(columns)}. {MAY_FLATTER}"


# By level and then by code: a format string of the check's facts, or a function of them.
WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "other-coding": "{column!r} may be coded in another way: it runs from {low:g} to {high:g} "
        "here, and ran from {training_low:g} to {training_high:g} in training. If it is, write it "
        "as in training.",
        "other-unit": "{column!r} may be in another unit: its {statistic} is {value:.4g} here, and "
        "was {training_value:.4g} in training. If it is, convert it.",
        "far-values": "{count} value(s) of {column!r} lie far outside the training range, "
        "{training_low:g} to {training_high:g}. The first is {value:g}, on line {line}.",
        "unseen-levels": lambda column, count, levels: (
            f"{count} row(s) have a level of {column!r} that was not seen in training, and is "
            f"read as missing: {some(levels)}."
        ),
        "more-missing": "{column!r} is missing in {count:,} of {rows:,} row(s), against "
        "{training_share:.0%} in training. Their predictions are less sure.",
        "small-background": "The background has only {count} row(s). Each value is a contrast "
        "with just those, and other rows could give quite other values.",
        "background-caution": "In the background: {caution}",
        "empty-column": "{column!r} is empty, so the model had to do without it.",
        "rows-without-value": lambda count, line, is_table: (
            f"{count} row(s) have no value that the model can use, the first on line {line}. "
            + ("They get no prediction." if is_table else "Their answers are only guesses.")
        ),
        "limits-in-new-rows": LIMITS,
        "many-unusable-rows": _unusable_rows,
        "missing-code-in-scores": lambda column, value: (
            f"In {column!r}, {value} lies far from the other values. If it means a missing cell, "
            f"pass {option('missing', f'{column}={value}')}."
        ),
        "risks-as-percentages": lambda column, high: (
            f"The risks in {column!r} reach {high:.4g}, so they are read as percentages. If they "
            f"are points or odds, pass {option('risk_scale', 'points')}."
        ),
        "risks-as-points": lambda column, low, high: (
            f"The values of {column!r} run from {low:.4g} to {high:.4g}, so they are read as the "
            "points of a score, and not as risks."
            + f" If they are percentages, pass {option('risk_scale', 'percent')}."
            * (low >= 0 and high <= 100)
        ),
        "risks-as-small-percentages": lambda column: (
            f"The risks in {column!r} are read as percentages under 1, which fits their name and "
            f"the number of events. If they are not, pass {option('risk_scale', 'fraction')}."
        ),
        "risks-as-fractions": lambda column: (
            f"Despite their name, the risks in {column!r} are read as fractions: none exceeds 1, "
            "and there are too many events for percentages. If they are percentages, pass "
            f"{option('risk_scale', 'percent')}."
        ),
        "certain-risks": "{count:,} risk(s) are exactly 0 or 1, and {wrong:,} of those rows had "
        "the other outcome. They have no logit, so the calibration slope, intercept and smooth "
        "curve leave them out. All other measures count them.",
        "absent-classes": lambda classes: (
            f"No row is of the class {listing(list(map(repr, classes)))}, so this says nothing of "
            "finding it."
        ),
        "no-horizon": lambda column: (
            f"{column!r} looks like a follow-up time, so some rows may have left before their "
            "event. The measures are for the event at any time, however long a row was followed."
        ),
        "no-follow-up-column": lambda table, column, horizon: (
            f"The model gives the risk by {horizon:g} in {column!r}, and no such follow-up time is "
            f"read from {table}. The results hold only if each outcome is the state at that time. "
            f"If another column has the times, pass {option('follow_up')} with "
            f"{option('horizon', f'{horizon:g}')}."
        ),
        "censoring-by-risk": lambda is_sooner: (
            f"Rows of higher predicted risk were censored {'sooner' if is_sooner else 'later'} "
            "than the others. The weights assume that censoring is unrelated to risk, so the "
            f"observed risk is probably too {'low' if is_sooner else 'high'}, and every measure is "
            "biased. A shorter horizon rests less on that assumption."
        ),
        "subgroups-short-of-horizon": lambda subgroups, horizon: (
            f"In the subgroup(s) {some(subgroups)}, no row was followed up to {horizon:g}, so no "
            "measure can be estimated there."
        ),
        "no-saved-rows": "This model was saved without digests of its training rows, so they "
        "cannot be recognised. " + MAY_FLATTER,
        "training-rows": LEFT_OUT + "the model was trained on rows with just these attributes, "
        "which would flatter it.",
        "training-rows-kept": MATCHES + "Chance cannot explain so many matches, so this file holds "
        "training rows, and the results may be too good. It is unknown which of these they are, so "
        "they are kept.",
        "chance-matches": MATCHES + "Other people can have those too, so they are kept. Only you "
        "can tell whether they are new.",
        "no-subject-column": lambda table, columns: (
            f"{table} lacks {some(columns)}, so subjects that the model was trained on cannot be "
            f"recognised. {MAY_FLATTER} If their IDs are in another column, name it with "
            f"{option('group')}."
        ),
        "no-saved-subjects": _no_saved_subjects,
        "reused-ids": "{count:,} of the {rows:,} rows have a value of {column!r} that was in "
        "training, but are not shown to be like its training rows. They are taken for other "
        "subjects, and are kept.",
        "training-subjects": lambda column, count, rows, line: (
            LEFT_OUT.format(count=count, rows=rows, line=line)
            + f"they are {of_training_subjects(column)}. "
            f"{option('independent_rows', True)} scores them."
        ),
        "training-subjects-scored": lambda column, count, rows: (
            f"{count:,} of the {rows:,} rows are {of_training_subjects(column)}. They are scored, "
            "as asked, so the verdict is about further rows of known subjects, and does not hold "
            "for new ones."
        ),
    },
    "decision": {
        "unusable-rows": _unusable_rows,
        "weights-of-model": lambda column: (
            f"The rows are weighted by {column!r}, as the model's training rows were. To count "
            f"them all the same, pass {option('keep', column)}."
        ),
        "given-prevalence": lambda prevalence, share: (
            f"Events are {100 * share:.3g}% of the rows, and are weighted to be "
            f"{100 * prevalence:.3g}% of the population."
        ),
        "respelled-outcomes": lambda target, read_as: (
            f"In {target!r}, outcomes are read thus: "
            f"{listing([f'{label!r} as {own!r}' for label, own in read_as.items()])}."
        ),
        "default-positive-class": lambda positive, other: (
            f"The positive class is taken to be {positive!r}, the rarer one. If it is not, pass "
            f"{option('positive', other)}."
        ),
    },
    "note": {
        "lines-without-row": lambda is_table: (
            "Some lines hold no row, such as empty ones, so each row's line is given."
            if is_table
            else "Some lines hold no row. `study.predict` gives each row's line."
        ),
        "validation-groups": "Each of the {count:,} groups in {column!r} counts as one unit.",
    },
}
