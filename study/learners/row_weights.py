"""How an estimator's `fit` is given a weight for each row."""

from typing import Any

from study.core.dataset import Array


def weight_keyword(model: Any) -> str | None:
    """The keyword by which the model's `fit` takes row weights. None if it takes none."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return (keyword := weight_keyword(last)) and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


def weight_arguments(model: Any, weights: Array | None) -> dict[str, Array]:
    """The keyword arguments that give these weights to the model's `fit`, if it takes any."""
    if weights is None or (keyword := weight_keyword(model)) is None:
        return {}
    return {keyword: weights}
