"""Finds a column of sampling weights, and reads weights and counts."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array, Dataset
from study.core.errors import StudyError
from study.core.roles.weights import SamplingWeights, effective_rows
from study.data.roles.found_role import Align, FoundRole, words_of
from study.data.schema.attributes import Attributes
from study.data.schema.column_types import ColumnReader

_WEIGHT = r"(weights?|wts?|wgts?|wghts?)"
# A bare `weight` is most often a person's, so the name must also say that it is of a design.
WEIGHT_NAME = re.compile(
    rf"(survey|svy|sampling|design|population|expansion|raking|raked|poststrat\w*|ipw|iptw|ipcw|"
    rf"inverse probability|nonresponse) ?{_WEIGHT}( \d+)?|{_WEIGHT} (survey|sampling|design)|"
    r"p ?weight|perwt|hhwt|asecwt|wtfinl|wtssall|pwgtp|dweight|pspwght|anweight|llcpwt|"
    r"wt(mec|int) \d yr|w fstuwt|totwgt"
)
# These are as often the mass of a specimen, or a person's at the end of a trial.
DOUBTFUL_WEIGHT_NAME = re.compile(rf"(sample|samp|case|household|hh|fnl) ?{_WEIGHT}")
LEAST_EFFECTIVE_SHARE = 0.25  # of the rows. Below it, a few weights carry the result.


def number_columns(reader: ColumnReader, name: re.Pattern[str]) -> Iterator[pd.Series]:
    """The columns of numbers whose name matches, and that the user has not given another role."""
    for column in reader.cells.names:
        if (
            name.fullmatch(words_of(column))
            and column not in reader.options.named_columns
            and column not in reader.cells.categorical
            and reader.is_numeric(column)
            and not reader.has_words(column)
        ):
            yield reader.numbers(column)


def read_amounts(reader: ColumnReader, name: str, what: str) -> pd.Series:
    """Read a weight, count or time, which `what` names. Every row needs one of 0 or more."""
    if not reader.is_numeric(name):
        raise StudyError(f"{reader.cells.origin}: {name!r} has no numbers, so it gives no {what}.")
    values = reader.numbers(name)
    if values.isna().any():
        place = reader.place(name, values.isna())
        raise StudyError(f"{place}: this row has no {what}. Fill it in, or remove the row.")
    if (values < 0).any():
        place, value = reader.place(name, values < 0), values[values < 0].iloc[0]
        raise StudyError(f"{place}: a {what} cannot be negative, and this is {value:g}.")
    if not values.any():
        raise StudyError(f"{reader.cells.origin}: every {what} in {name!r} is 0.")
    return values


def uneven_weight_checks(name: str, weights: Array) -> list[Check]:
    """A caution if a few rows carry most of the weight."""
    effective, largest = effective_rows(weights), weights.max() / weights.sum()
    if effective >= LEAST_EFFECTIVE_SHARE * len(weights):
        return []
    facts = {"rows": len(weights), "effective": round(effective), "largest": largest}
    return [Check("uneven-weights", column=name, **facts)]


def weight_column(reader: ColumnReader) -> tuple[str | None, list[Check]]:
    """The column of sampling weights that the user named, or else the one that plainly is such."""
    if reader.options.weight is not None:
        return reader.options.weight, []

    def could_be(name: re.Pattern[str]) -> list[pd.Series]:
        return [v for v in number_columns(reader, name) if v.min() >= 0 and v.nunique() > 1]

    sure = could_be(WEIGHT_NAME)
    if len(sure) == 1 and sure[0].notna().all():
        return str(sure[0].name), [Check("weights-found", column=sure[0].name)]
    doubtful = [values.name for values in sure + could_be(DOUBTFUL_WEIGHT_NAME)]
    return None, [Check("may-be-weights", columns=doubtful)] if doubtful else []


def weights_role(
    weights: pd.Series, attributes: Attributes, is_named: bool, scale: float
) -> FoundRole:
    """Leave the weights out of the attributes, and add them to the dataset, divided by `scale`."""
    name = str(weights.name)
    attributes.give_role(name, "weight", "it holds sampling weights", "weight" * is_named)
    if not np.ptp(weights):
        return FoundRole()

    def attach(dataset: Dataset, align: Align) -> Dataset:
        values = align(weights).to_numpy() / scale
        checks = (*dataset.checks, *uneven_weight_checks(name, values))
        return replace(dataset, sampling=SamplingWeights(name, values), checks=checks)

    return FoundRole(attach=attach)
