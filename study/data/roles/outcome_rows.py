"""Decides which rows have an outcome to learn from, and what each of them weighs."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Dataset
from study.core.roles.weights import FollowUp, is_censored
from study.data.roles.follow_up import event_label, follow_up_column, read_follow_up
from study.data.roles.found_role import Align, FoundRole
from study.data.roles.weights import (
    read_amounts,
    uneven_weight_checks,
    weight_column,
    weights_role,
)
from study.data.schema.attributes import Attributes
from study.data.schema.column_types import ColumnReader


@dataclass
class OutcomeRows:
    """The target of the rows that count: those with a weight, and not censored too early."""

    target: pd.Series
    positive: str | None
    checks: list[Check] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)  # how many rows, by reason
    weights: pd.Series | None = None  # of the censored rows too
    follow_up_columns: list[str] = field(default_factory=list)
    follow_up: FollowUp | None = None  # in the order of `target`

    @staticmethod
    def of(reader: ColumnReader, target: pd.Series, positive: str | None) -> "OutcomeRows":
        """Apply the weights and the horizon. Every row of `reader` has a label in `target`."""
        rows, options = OutcomeRows(target, positive), reader.options
        weight, rows.checks = weight_column(reader)
        if weight is not None:
            rows._take_weights(read_amounts(reader, weight, "weight"))
        if options.follow_up is not None and options.horizon is not None:
            rows._take_horizon(reader, options.follow_up, options.horizon)
        others, checks = follow_up_column(reader, target)
        rows.follow_up_columns += others
        rows.checks += checks if rows.follow_up is None else []
        return rows

    def _take_weights(self, weights: pd.Series) -> None:
        self.weights, self.target = weights[weights > 0], self.target[weights > 0]
        if count := int((weights == 0).sum()):
            self.left_out["a weight of 0"] = count
            self.checks.append(Check("zero-weights", column=weights.name, count=count))

    def _take_horizon(self, reader: ColumnReader, name: str, horizon: float) -> None:
        """Make the target the event by the horizon, and leave out the rows censored before it."""
        event = self.positive = event_label(reader, self.target, self.positive)
        is_event = (self.target == event).to_numpy()
        times = read_follow_up(reader.of_rows(self.target.index), name, horizon, is_event)
        censored = is_censored(times, is_event, horizon)
        is_event = is_event & (times <= horizon)
        no_event = self.target[self.target != event].iloc[0]
        weights = np.ones(len(times)) if self.weights is None else self._scaled_weights()
        self.target = self.target.where(is_event, no_event)[~censored]
        known = np.minimum(times, horizon)[~censored], is_event[~censored]
        order = np.lexsort((weights[censored], times[censored]))
        lost = times[censored][order], weights[censored][order]
        self.follow_up, self.follow_up_columns = FollowUp(name, horizon, *known, *lost), [name]
        self.left_out["follow-up that ended before the horizon"] = int(censored.sum())
        facts = {"column": name, "horizon": horizon, "event": event, "censored": censored.sum()}
        self.checks.append(Check("outcome-by-horizon", **facts))

    def _scaled_weights(self) -> np.ndarray:
        assert self.weights is not None
        return (self.weights / self.weights.mean()).to_numpy()

    def roles(self, reader: ColumnReader, attributes: Attributes) -> list[FoundRole]:
        """Leave these columns out of the attributes, and give the steps that add them as roles."""
        options, found = reader.options, [FoundRole(self.checks)]
        if self.weights is not None:
            is_named, scale = options.weight is not None, self.weights.mean()
            found.append(weights_role(self.weights, attributes, is_named, scale))
        for name in self.follow_up_columns:
            by = "follow_up" * (name == options.follow_up)
            attributes.give_role(name, "follow-up", "it is known only with the outcome", by)
        return [*found, FoundRole(attach=self._attach_follow_up)]

    def _attach_follow_up(self, dataset: Dataset, align: Align) -> Dataset:
        if (known := self.follow_up) is None:
            return dataset
        rows = align(pd.Series(np.arange(len(self.target)), self.target.index)).to_numpy()
        known = replace(known, times=known.times[rows], is_event=known.is_event[rows])
        dataset = replace(dataset, follow_up=known)
        if dataset.sampling is not None or dataset.weights is None:
            return dataset
        uneven = uneven_weight_checks(known.column, dataset.weights)
        return replace(dataset, checks=(*dataset.checks, *uneven))
