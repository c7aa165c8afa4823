"""The wording of the checks on rows that belong together: subjects, copies and neighbours."""

from typing import Any

from study.core.option_names import option

ONE_SIDE = "kept on one side of every split"
OVERSAMPLED = "rows lie on the line between two others, as oversampling makes them."
# These describe the splits that we draw for rows that follow each other.
ORDER_CODES = ("time-named", "time-found", "classes-in-time", "file-order")


def way_out() -> str:
    """The sentence that ends each check on something that the search found."""
    return f" {option('independent_rows', True)} turns this off."


def shared_ids(columns: list[str], is_part: list[bool], examples: list[str] | None) -> str:
    """Names the IDs that a subject's rows share. The `examples` quote real IDs."""
    shown = [f" (such as {example})" for example in examples or ()] or [""] * len(columns)
    each = zip(columns, is_part, shown, strict=True)
    return " or ".join(f"part of {c!r}{example}" if part else repr(c) for c, part, example in each)


def _forward_in_time(gap: int, undated: int, is_in_order: bool) -> str:
    text = "so learners are trained on earlier rows and tested on later ones"
    if gap:
        text += f", with a gap of {gap} time step(s) between them"
    if undated:
        place = "go with the row above" if is_in_order else "count as the earliest"
        text += f"; the {undated} row(s) with no time {place}"
    return f"{text}."


def _in_blocks(is_by_class: bool, gap: int, stretches: int) -> str:
    text = f"so {'each class is' if is_by_class else 'they are'} tested in contiguous blocks"
    text += ", with a gap on either side." if gap else "."
    if stretches:
        text += (
            f" The likeness reaches further than that, so each of the {stretches} stretches of "
            "one class counts as one observation."
        )
    return text + way_out()


# By level and then by code: a format string of the check's facts, or a function of them.
WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "oversampled-rows-used": lambda count: (
            f"{count} {OVERSAMPLED} They are used, as asked, so the scores may be too good."
        ),
        "copies-ignored": "The rows are taken as independent, as asked, though {count} of them "
        "look like copies of others. The scores may be too good.",
        "test-file-not-later": "Rows close in {column!r} are alike, and not all test rows come "
        "after the training rows. The scores may be too good.",
    },
    "decision": {
        "oversampled-rows": lambda count: (
            f"{count} {OVERSAMPLED} They would give those away, so they are left out.{way_out()}"
        ),
        "copies": lambda count, rows, are_near: (
            f"{count} of the {rows} rows repeat another's attributes"
            f"{', exactly or but for a little noise' * are_near}, more than chance explains, so "
            f"each row is {ONE_SIDE} with its copies.{way_out()}"
        ),
        "subjects": lambda columns, is_part, examples, count, kind: (
            f"Rows with the same {shared_ids(columns, is_part, examples)} are alike, so each of "
            f"the {count} {kind} is {ONE_SIDE}.{way_out()}"
        ),
        "groups-joined": lambda count: (
            f"Those that hold copies of one row are joined, which leaves {count}.{way_out()}"
        ),
        "copies-across-groups": lambda count: (
            f"Left out {count} row(s) that are copies of a row in another group.{way_out()}"
        ),
        "waves": lambda count: (
            f"Rows that are {count} apart in the file are alike, as when the same subjects come "
            f"wave after wave, so each of these is {ONE_SIDE}.{way_out()}"
        ),
        "time-found": lambda column, gap, undated, is_in_order: (
            f"Rows close in {column!r} are alike, {_forward_in_time(gap, undated, is_in_order)}"
            + way_out()
        ),
        "classes-in-time": lambda column, is_by_class, gap, stretches: (
            f"Rows close in {column!r} are alike, but the classes come one after another, "
            + _in_blocks(is_by_class, gap, stretches)
        ),
        "file-order": lambda is_by_class, gap, stretches: (
            "Rows that follow each other in the file are alike, as in a recording or a series of "
            f"subjects, {_in_blocks(is_by_class, gap, stretches)}"
        ),
        "order-under-given-splits": lambda: (
            "Rows that follow each other are alike. The given splits test them in runs, tuning "
            f"does so too, and each block of rows counts as one observation.{way_out()}"
        ),
        "validation-subjects": lambda columns, count: (
            f"Rows that share all or part of {' or '.join(map(repr, columns))} are alike, so each "
            f"of the {count:,} subjects counts as one unit.{way_out()}"
        ),
        "validation-copies": lambda count: (
            "More rows repeat another than chance explains. Copies count as one unit, which "
            f"leaves {count:,}.{way_out()}"
        ),
        "stored-grouping": "{text}",
    },
    "note": {
        "groups-named": "Each of the {count} groups in {column!r} is " + ONE_SIDE + ".",
        "time-named": lambda column, gap, undated, is_in_order: (
            f"{column!r} gives the order in time, {_forward_in_time(gap, undated, is_in_order)}"
        ),
        "time-with-test-file": lambda column, is_later: (
            f"The test file decides the split, and {'all' if is_later else 'not all'} its rows "
            f"come later in {column!r}."
        ),
    },
}
