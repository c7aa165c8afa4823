"""Finds and reads a validation table's columns of weights, counts and follow-up times."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells
from study.data.new_rows.names import match_columns
from study.data.new_rows.outcomes import positive_class
from study.data.new_rows.weighting import ForCensoring, ToPrevalence, Weighting
from study.data.roles.follow_up import event_label, follow_up_column, read_follow_up
from study.data.roles.weights import read_amounts, uneven_weight_checks, weight_column
from study.data.schema.column_types import ColumnReader
from study.options.reading import TableOptions


def require_one_role_a_column(named: Mapping[str, str | None]) -> None:
    """Raise if two of these options name the same column."""
    for first, second in combinations(named, 2):
        if named[first] is not None and named[first] == named[second]:
            raise StudyError(f"{option(first)} and {option(second)} both name {named[first]!r}.")


def with_roles_of_model(
    options: TableOptions, reading: Mapping[str, Any], cells: Cells
) -> tuple[TableOptions, list[Check]]:
    """Add the weights and the horizon that a model was fitted with, where the table has them."""

    def in_table(name: str) -> str | None:
        found = match_columns([name], cells.names, ()).get(name)
        return None if found in options.named_columns else found

    roles: dict[str, Any] = {}
    checks = []
    if "weight" in reading and options.weight is None and (name := in_table(reading["weight"])):
        roles["weight"] = name
        checks.append(Check("weights-of-model", column=name))
    if own := reading.get("follow_up"):
        horizon = f"{own['horizon']:g}"
        if options.horizon not in (None, own["horizon"]):
            raise StudyError(
                f"The model gives the risk by {horizon} in the unit of {own['column']!r}, "
                f"so it cannot be validated at {options.horizon:g}. Give the times in that unit "
                f"and pass {option('horizon', horizon)}, or fit another model."
            )
        if options.follow_up is None and (name := in_table(own["column"])):
            roles |= {"follow_up": name, "horizon": own["horizon"]}
        elif options.follow_up is None:
            checks.append(Check("no-follow-up-column", table=cells.origin, **own))
    return options.model_copy(update=roles), checks


def sparing(reader: ColumnReader, columns: Collection[str]) -> ColumnReader:
    """The same reader, for a search that must give these columns no role."""
    spared = copy(reader)
    spared.options = reader.options.model_copy(update={"keep": (*reader.options.keep, *columns)})
    return spared


@dataclass
class Gathering:
    """How the rows of a validation were sampled and followed up, and so what each one weighs."""

    weight: str | None = None  # the column, unless all its weights are equal
    count: str | None = None
    prevalence: float | None = None
    follow_up: str | None = None
    horizon: float | None = None
    # Columns that show censoring, where no horizon says by when the outcome counts.
    times_without_horizon: list[str] = field(default_factory=list)
    weighting: Weighting | None = None  # None if all rows count the same
    checks: list[Check] = field(default_factory=list)

    def read_weights(self, reader: ColumnReader) -> Array:
        """Take any sampling weights of the reader's rows. Gives a mask of the rows that count."""
        name, checks = weight_column(reader)
        self.checks += checks
        if name is None:
            return np.ones(len(reader.cells.lines), bool)
        weights = read_amounts(reader, name, "weight").to_numpy()
        if zeros := int((weights == 0).sum()):
            self.checks.append(Check("zero-weights", column=name, count=zeros))
        if np.ptp(counted := weights[weights > 0]):
            self.weight, self.weighting = name, Weighting(counted / counted.mean())
            self.checks += uneven_weight_checks(name, counted)
        return weights > 0

    def look_for_follow_up(self, reader: ColumnReader, outcomes: pd.Series) -> None:
        """Note the columns that are, or may be, follow-up times."""
        self.times_without_horizon = [
            check.facts["column"] for check in follow_up_column(reader, outcomes)[1]
        ]

    def read_follow_up(
        self, reader: ColumnReader, classes: Sequence[str], truth: Array, event: str | None
    ) -> tuple[Array, int]:
        """Give each row's class by the horizon, and the event's place among the classes.

        `event` is its label, if that was given. A censored row gets the other class, and no weight.
        """
        name, horizon = reader.options.follow_up, reader.options.horizon
        assert name is not None and horizon is not None
        states = pd.Series(list(classes) or truth, name=reader.options.target)
        if event is not None and len(classes) == 2:
            event = classes[positive_class(classes, truth, event)[0]]
        event = event_label(reader, states.astype(object if classes else float), event)
        place = classes.index(event)
        is_event = truth == place
        if not is_event.any():
            raise StudyError(
                f"{reader.cells.origin}: no row has the event {event!r}, so its risk by "
                f"{horizon:g} cannot be validated."
            )
        times = read_follow_up(reader, name, horizon, is_event)
        found = ForCensoring(self._sampling(len(truth)), times, is_event, horizon)
        self.follow_up, self.horizon, censored = name, horizon, int(found.censored.sum())
        facts = {"column": name, "horizon": horizon, "event": event, "censored": censored}
        self.checks.append(Check("outcome-by-horizon", **facts))
        if censored:
            self.weighting = found
            if not any(check.code == "uneven-weights" for check in self.checks):
                self.checks += uneven_weight_checks(name, found.weights[~found.censored])
        return np.where(is_event & (times <= horizon), place, 1 - place), place

    def take_prevalence(self, prevalence: float, is_event: Array) -> None:
        """Weigh the two classes so that events have this share."""
        if self.follow_up is not None:
            raise StudyError(
                f"{option('prevalence')} cannot be used with the follow-up times in "
                f"{self.follow_up!r}, from which the share of events is estimated. If the rows "
                f"were sampled by their outcome, give their weights with {option('weight')}."
            )
        if is_event.all() or not is_event.any():
            raise StudyError(f"{option('prevalence')} needs rows of both classes.")
        self.prevalence = prevalence
        self.weighting = ToPrevalence.of(prevalence, is_event, self._sampling(len(is_event)))
        self.checks.append(Check("given-prevalence", prevalence=prevalence, share=is_event.mean()))

    def _sampling(self, rows: int) -> Array:
        return np.ones(rows) if self.weighting is None else self.weighting.sampling
