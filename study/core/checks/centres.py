"""The wording of the checks on centres, and on the trials that use other splits of a table."""

from typing import Any

from study.core.option_names import option
from study.core.roles.centres import FEWEST_ROWS
from study.core.wording import some

WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "no-gain-at-new-centre": "Where each centre in {column!r} is left out, no learner is shown "
        "to beat the baseline, so do not count on a model at a new one.",
        "falls-at-new-centre": "The score falls clearly at a new centre: the {label} of {learner} "
        "goes from {usual} to {at_centre} when each centre in {column!r} is left out.",
        "few-centres": "With only {count} centres, little can be said of how a model would do "
        "at others.",
        "centres-not-testable": lambda column: (
            f"{column!r} seems to name centres, but none can be left out and tested: the others "
            "would have too few rows, classes or subjects of their own to learn from. The scores "
            "may come from telling the centres apart."
        ),
        "time-across-centres": "Rows close in time are alike. Where a centre is left out, the "
        "model has seen the same period at the others, so its score may be too good for a later "
        "period.",
        "other-splits-unfinished": "{count} of the trials on {kind} failed or are missing"
        "{reason}. Give the same command again to compute them.",
    },
    "decision": {
        "centres-found": lambda column, count: (
            f"{column!r} is read as naming {count} centres, so each was also left out in turn. "
            f"Pass {option('centre', column)} for a verdict about new centres, or "
            f"{option('keep', column)} if it is an ordinary predictor."
        ),
        "small-centres": lambda names: (
            f"Centres with fewer than {FEWEST_ROWS} rows are trained on, but not tested: "
            f"{some(names)}."
        ),
        "centres-not-scored": lambda names, label: (
            f"These centres have no {label}, since they lack a class or the other centres leave "
            f"too little to learn from: {some(names)}."
        ),
        "rows-without-centre": "{count} row(s) have no value in {column!r}, so they are not used "
        "where a centre is left out.",
        "metric-at-centres": "The {label} does not suit most single centres, so where a centre is "
        "left out, the learners are tuned and scored by {used}.",
    },
}
