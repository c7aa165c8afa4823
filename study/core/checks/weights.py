"""The wording of the checks on weights, counts and follow-up times."""

from typing import Any

from study.core.option_names import option
from study.core.wording import listing


def _with_horizon(column: str) -> str:
    return f"{option('follow_up', column)} with {option('horizon')}"


WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "uneven-weights": "The weights from {column!r} are so uneven that the {rows:,} rows say as "
        "much as about {effective:,} of equal weight, and one row has {largest:.0%} of the total. "
        "Scores and their intervals rest on those few, so check the largest weights.",
        "learner-ignores-weights": lambda learners: (
            f"{listing(learners)} cannot take weights in fitting. Tuning, calibration and scores "
            "are weighted, but a learner that takes them may have an advantage."
        ),
        "may-be-weights": lambda columns: (
            f"{listing(list(map(repr, columns)))} may hold sampling weights, but the rows are not "
            f"weighted. Pass {option('weight', columns[0])} to weight them, or "
            f"{option('keep', columns[0])} if it is a predictor."
        ),
        "may-be-counts": lambda column: (
            f"{column!r} may count the rows that each row stands for. If so, pass "
            f"{option('count', column)}. If it is a predictor, pass {option('keep', column)}."
        ),
        "may-be-follow-up": lambda column: (
            f"{column!r} may be the follow-up time, which is known only with the outcome and "
            f"flatters every score. If so, pass {_with_horizon(column)}. If it is known "
            f"beforehand, pass {option('keep', column)}."
        ),
        "follow-up-left-out": lambda column: (
            f"{column!r} is the follow-up time, which is known only with the outcome, so it is no "
            "predictor. The outcome is still the event at any time, however long a row was "
            f"followed: for the risk by a set time, pass {_with_horizon(column)}. If the column is "
            f"known beforehand, pass {option('keep', column)}."
        ),
    },
    "decision": {
        "weights-found": lambda column: (
            f"{column!r} is read as sampling weights, so the scores are for the population. If it "
            f"is a predictor, pass {option('keep', column)}."
        ),
        "zero-weights": "Left out {count:,} row(s) whose weight in {column!r} is 0.",
        "counts-found": lambda column, rows, total: (
            f"{column!r} is read as counts, so the {rows:,} rows stand for {total:,}. If it is a "
            f"predictor, pass {option('keep', column)}."
        ),
        "outcome-by-horizon": "The outcome is {event!r} by {horizon:g} in {column!r}. {censored:,} "
        "row(s) were censored before then, and the others are weighted to stand for them too.",
    },
}
