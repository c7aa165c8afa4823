"""Cuts a fitted preprocessor down to some of the dataset's columns, without fitting it again."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import (
    COLUMN_STEP,
    MIXED,
    FillMissing,
    KeepColumns,
    Levels,
    MarkMissing,
    OneHot,
    Scale,
    Step,
    UsersStep,
)

# The steps that treat each column by itself, and what they hold for each of their inputs.
_BY_INPUT: dict[type, tuple[str, ...]] = {
    MarkMissing: ("marked",),
    FillMissing: ("fill_",),
    Scale: ("low_", "high_", "shift_", "divisor_"),
    OneHot: ("widths_",),
}


@dataclass(eq=False)
class PadColumns(Step):
    """Writes its inputs into `places` of a constant row, for what was fitted on wider rows."""

    places: Array
    constants: Array

    def _learn(self, X: Array) -> None:
        # A constant changes with no input, so it may count toward any.
        self.sources_ = np.full(len(self.constants), 0 if len(self.places) else MIXED)
        self.sources_[self.places] = np.arange(len(self.places))
        categorical = np.zeros(len(self.constants), bool)
        categorical[self.places] = self.categorical_
        self.categorical_ = categorical

    def transform(self, X: Array) -> Array:
        padded = np.tile(self.constants, (len(X), 1))
        padded[:, self.places] = X
        return padded


def cut_down(preprocessor: Preprocessor, columns: Array) -> tuple[Preprocessor, Array, Array]:
    """A copy that takes only these columns, which are rising, and ends before the user's steps.

    Also gives the places of its outputs among those that the original has at that point, and the
    original's values there for a typical row.
    """
    small = copy(preprocessor)
    small.categorical, small.steps_, small.kept = preprocessor.categorical[columns], [], None
    small.marked = None if preprocessor.marked is None else preprocessor.marked[columns]
    places, typical = columns, np.full((1, len(preprocessor.categorical)), np.nan)
    for step in preprocessor.steps_:
        if isinstance(step, UsersStep):
            break
        outputs = np.flatnonzero(np.isin(step.sources_, places))
        if not isinstance(step, KeepColumns):  # which has nothing left to do
            small.steps_.append(_with_inputs(step, places, outputs))
        places, typical = outputs, step.transform(typical)
    return small, places, typical[0]


def taking_only(preprocessor: Preprocessor, columns: Array) -> Preprocessor:
    """A copy that takes only these columns, which are rising and hold all that it selects."""
    assert preprocessor.kept is not None
    narrow = copy(preprocessor)
    narrow.categorical = preprocessor.categorical[columns]
    narrow.marked = None if preprocessor.marked is None else preprocessor.marked[columns]
    narrow.kept = np.searchsorted(columns, preprocessor.kept)
    keeping = KeepColumns(narrow.kept)
    keeping.fit_transform(np.zeros((1, len(columns))), None, narrow.categorical)
    narrow.steps_ = [keeping, *preprocessor.steps_[1:]]
    return narrow


def pad(small: Preprocessor, places: Array, constants: Array) -> None:
    """End the preprocessor with a step that makes its rows as wide as `constants`, if need be."""
    if len(places) < len(constants):
        step = PadColumns(places, constants.copy())
        step.fit_transform(np.zeros((1, len(places))), None, small.categorical_)
        small.steps_.append(step)


def _with_inputs(step: Step, inputs: Array, outputs: Array) -> Step:
    small: Any = copy(step)
    small.sources_ = np.searchsorted(inputs, step.sources_[outputs])
    small.categorical_ = step.categorical_[outputs]
    for name in _BY_INPUT[type(step)]:
        setattr(small, name, getattr(step, name)[inputs])
    if isinstance(step, MarkMissing):
        small.numbers_ = small.sources_[len(inputs) :]
    elif isinstance(step, FillMissing):
        small.levels_ = _levels_of(step.levels_, inputs)
    elif isinstance(step, OneHot):
        small.levels = _levels_of(step.levels, inputs)
    return small


def _levels_of(levels: Levels, inputs: Array) -> Levels:
    stays = np.isin(levels.columns, inputs)
    counts, codes = levels.counts[stays], levels.seen[np.repeat(stays, levels.counts)] % COLUMN_STEP
    seen = codes + COLUMN_STEP * np.repeat(np.arange(len(counts)), counts)
    return Levels(np.searchsorted(inputs, levels.columns[stays]), counts, seen)
