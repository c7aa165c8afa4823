"""A fitted linear model as terms in the table's own columns, units and levels."""

from typing import Any, Literal, NamedTuple

import numpy as np

from study.core.dataset import Array, Column, Dataset
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import BLANK, FillMissing, MarkMissing, OneHot, Scale
from study.learners.linear.elastic_net import ElasticNetModel
from study.learners.risks import RiskRule

LINEAR = ("logistic", "elastic-net")


class Term(NamedTuple):
    """One line of a linear model's equation.

    A row's sum is the intercept, plus what each of its cells adds.
    """

    kind: Literal["intercept", "per unit", "reference level", "level", "missing"]
    column: str
    level: str
    coefficients: list[float]  # toward each class's log-probability, or the one target
    # Of a numeric column:
    fill: float | None = None  # what a missing cell counts as
    lowest: float | None = None  # where it is clipped
    highest: float | None = None


def is_linear(settings: dict[str, Any], is_users: bool) -> bool:
    """Whether a learner with these settings is a weighted sum of the table's own columns."""
    return settings["estimator"] in LINEAR and not (is_users or "steps" in settings)


def linear_terms(
    model: Any,
    preprocessor: Preprocessor,
    dataset: Dataset,
    target_scale: float,
    risks: RiskRule | None,
) -> list[Term]:
    """Write a fitted linear model as terms in the table's own columns.

    There are none if the model has not seen every class, since no sum then gives its probabilities.
    """
    if dataset.classes and len(model.classes_) < len(dataset.classes):
        return []
    weights, intercept = _weights(model, target_scale)
    if risks:
        weights, intercept = risks.slope * weights, risks.slope * intercept + risks.offsets
    kept = preprocessor.kept
    columns = dataset.columns if kept is None else [dataset.columns[place] for place in kept]
    inputs, terms = _Inputs(preprocessor, weights, len(columns)), []
    for place, column in enumerate(columns):
        describe = inputs.number if column.levels is None else inputs.category
        own, constant = describe(place, column)
        terms += own
        intercept = intercept + constant
    return [Term("intercept", "", "", intercept.tolist()), *terms]


def _weights(model: Any, target_scale: float) -> tuple[Array, Array]:
    """Give the weights as [input, class], and the intercepts. A regression has one class."""
    model = model.model_ if isinstance(model, ElasticNetModel) else model
    if hasattr(model, "regressor_"):
        linear, centre, scale = (
            model.regressor_,
            model.transformer_.mean_,
            model.transformer_.scale_,
        )
        return target_scale * scale * linear.coef_[:, None], target_scale * (
            scale * linear.intercept_ + centre
        )
    weights, intercept = model.coef_.T, model.intercept_ + np.zeros(len(model.coef_))
    if len(intercept) == 1:  # the one decision is for the second class
        return np.column_stack([np.zeros(len(weights)), weights]), np.append(0.0, intercept)
    return weights, intercept


class _Inputs:
    """Undoes the preprocessing. A column gives its terms, and what it adds to the intercept."""

    def __init__(self, preprocessor: Preprocessor, weights: Array, columns: int) -> None:
        self._filling, self._scaling = preprocessor.step(FillMissing), preprocessor.step(Scale)
        levels, widths = self._filling.levels_, np.ones(len(weights), int)
        if preprocessor.encoding == "one-hot":
            widths = preprocessor.step(OneHot).widths_
        self._weights = np.split(weights, np.cumsum(widths)[:-1])
        self._seen = dict(zip(levels.columns.tolist(), levels.by_column, strict=True))
        marked = () if preprocessor.marked is None else preprocessor.step(MarkMissing).numbers_
        self._marks = {int(c): i for i, c in enumerate(marked, start=columns)}

    def _effects(self, place: int) -> dict[float, Array]:
        """Of each code that a categorical input had in training."""
        seen, weights = self._seen[place].tolist(), self._weights[place]
        effects = weights if len(weights) > 1 else np.arange(len(seen))[:, None] * weights
        return dict(zip(seen, effects, strict=True))

    def number(self, place: int, column: Column) -> tuple[list[Term], Array]:
        steps = self._scaling
        slope = self._weights[place][0] / steps.divisor_[place]
        low, high = float(steps.low_[place]), float(steps.high_[place])
        limits = (low, high) if np.isfinite(low) else (None, None)
        fill = float(np.clip(self._filling.fill_[place], low, high))
        terms = [Term("per unit", column.name, "", slope.tolist(), fill, *limits)]
        if place in self._marks and len(effects := self._effects(self._marks[place])) > 1:
            terms.append(Term("missing", column.name, "", effects[1].tolist()))
        return terms, -slope * steps.shift_[place]

    def category(self, place: int, column: Column) -> tuple[list[Term], Array]:
        """The reference is the commonest level, unless missing cells are commoner still."""
        effects, commonest = self._effects(place), self._filling.fill_[place]
        reference = min(effects) if commonest == BLANK else commonest
        base = effects[reference]
        terms: list[Term] = []
        for code, level in enumerate(column.levels or ()):
            effect = (effects.get(code, effects[commonest]) - base).tolist()
            if code == reference:
                terms.insert(0, Term("reference level", column.name, level, effect))
            else:
                terms.append(Term("level", column.name, level, effect))
        if BLANK in effects:
            terms.append(Term("missing", column.name, "", (effects[BLANK] - base).tolist()))
        return terms, base
