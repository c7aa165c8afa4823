"""Finds the column of follow-up times, and turns an event and its time into an outcome."""

import re

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.positive_class import place_of_yes
from study.data.roles.found_role import words_of
from study.data.roles.weights import number_columns, read_amounts
from study.data.schema.column_types import ColumnReader

_UNIT = r"(time|times|days?|weeks?|months?|years?|yrs?|duration|length|period)"
_END = r"(event|death|relapse|recurrence|progression|failure|censoring|last (contact|follow ?up))"
_ENDPOINT = r"(os|dfs|pfs|rfs|efs|dss|dmfs|fu|surv|survival|overall survival|event|censoring)"
FOLLOW_UP_NAME = re.compile(
    rf"({_UNIT} (of )?)?follow ?up( (in )?{_UNIT})*|{_ENDPOINT} ?{_UNIT}( (in )?{_UNIT})?|"
    rf"{_UNIT} ?(to|until) ?{_END}( {_UNIT})?|{_UNIT} (survived|followed)|tte|lenfol|person {_UNIT}"
)
# A duration by such a name is most often a predictor. It takes an outcome that is an event too.
DURATION_NAME = re.compile(rf"t|stime|{_UNIT}( (in )?{_UNIT})?")
EVENT_NAME = re.compile(
    r"(.* )?(status|fustat|fstat|events?|death|dead|died|cens|censor|censored|delta|relapse)( .*)?"
)
# Beside an outcome by such a name, a plain `time` is the follow-up.
SURVIVAL_NAME = re.compile(r"(.* )?(fustat|fstat|death|dead|died|cens|censor|censored)( .*)?")
EVENT_LABELS = {"dead", "died", "death", "deceased", "event", "relapse", "recurrence", "failed"}
NO_EVENT_LABELS = {"alive", "living", "censored", "no event", "survived"}
FEWEST_TIMES = 6  # different values. With fewer, `followup` is a yes or no, or a visit's number.


def follow_up_column(reader: ColumnReader, target: pd.Series) -> tuple[list[str], list[Check]]:
    """The columns that plainly are follow-up times, and checks on those that may be.

    Such a time is known only once the outcome is, so a model that uses it cannot be applied.
    """
    if target.dtype != object or target.nunique() > 3:
        return [], []

    def could_be(name: re.Pattern[str]) -> list[str]:
        columns = number_columns(reader, name)
        return [str(v.name) for v in columns if v.min() >= 0 and v.nunique() >= FEWEST_TIMES]

    sure = could_be(FOLLOW_UP_NAME)
    if not sure and SURVIVAL_NAME.fullmatch(words_of(str(target.name))):
        sure = could_be(re.compile("time"))
    if sure:
        return sure, [Check("follow-up-left-out", column=name) for name in sure]
    labels = {words_of(label) for label in target.dropna().unique()}
    if EVENT_NAME.fullmatch(words_of(str(target.name))) or labels & EVENT_LABELS:
        return [], [Check("may-be-follow-up", column=name) for name in could_be(DURATION_NAME)]
    return [], []


def event_label(reader: ColumnReader, target: pd.Series, positive: str | None) -> str:
    """The label that means the event, as against censoring. Raises unless that is plain."""
    labels, name = sorted(target.dropna().unique()), f"the outcome {target.name!r}"
    if target.dtype != object or len(labels) != 2:
        raise StudyError(
            f"{reader.cells.origin}: {option('follow_up')} needs an outcome with two states, the "
            f"event and no event yet, and {name} has {len(labels)} values. Competing risks and "
            "survival times are not modelled."
        )
    if positive in labels:
        return str(positive)
    said = [words_of(label) for label in labels]
    for place in (0, 1):
        if said[place] in EVENT_LABELS or said[1 - place] in NO_EVENT_LABELS:
            return labels[place]
    is_reversed = re.search("cens|alive|surviv", words_of(str(target.name)))
    if positive is None and not is_reversed and (yes := place_of_yes(labels)) is not None:
        return labels[yes]
    raise StudyError(
        f"{reader.cells.origin}: {name} has the values {labels[0]!r} and {labels[1]!r}. Pass "
        f"{option('positive')} with the one that means that the event happened."
    )


def read_follow_up(reader: ColumnReader, name: str, horizon: float, is_event: Array) -> Array:
    """Read the follow-up times. Raises unless the risk by the horizon can be estimated."""
    times = read_amounts(reader, name, "follow-up time").to_numpy()
    given = f"{reader.cells.origin}: {option('horizon', f'{horizon:g}')}"
    if not ((times > horizon) | ((times == horizon) & ~is_event)).any():
        raise StudyError(
            f"{given} lies beyond the follow-up, whose longest time in {name!r} is "
            f"{times.max():g}. Give a shorter horizon, in that column's unit."
        )
    if not (is_event & (times <= horizon)).any():
        raise StudyError(
            f"{given} comes before the first event, at {np.min(times[is_event]):g} in {name!r}. "
            "Give a longer horizon, in that column's unit."
        )
    return times
