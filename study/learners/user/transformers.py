"""A user's scikit-learn transformers, put before a learner as its `steps`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sklearn.base import clone

from study.core.errors import StudyError
from study.learners.learner import Learner
from study.learners.user.code_digest import code_of
from study.learners.user.fitted_parts import refuse_fitted_parts


def checked_steps(given: Sequence[Any]) -> tuple[Any, ...]:
    """Fresh copies of the transformers. One that could not be fitted in each fold is refused."""
    return tuple(map(_checked_step, given))


def _checked_step(step: Any) -> Any:
    if isinstance(step, type):
        raise StudyError(f"The step {step.__name__} is a class. Pass an object: {step.__name__}().")
    name = type(step).__name__
    if hasattr(step, "fit_resample") and not hasattr(step, "transform"):
        raise StudyError(
            f"The step {name} changes the rows, and a step may only change the columns. Put it in "
            "an imbalanced-learn Pipeline with your estimator, or run the experiment 'remedies'."
        )
    if lacking := [m for m in ("fit", "transform", "get_params") if not hasattr(step, m)]:
        raise StudyError(
            f"The step {name} is not a scikit-learn transformer: it has no {' or '.join(lacking)}."
        )
    try:
        fresh = clone(step)
        refuse_fitted_parts(fresh)
        code_of(fresh)
    except Exception as error:  # cloning and pickling run the user's code
        raise StudyError(f"The step {name} cannot be fitted anew in each fold: {error}") from error
    return fresh


def behind_steps(learner: Learner, steps: tuple[Any, ...]) -> Learner:
    """The learner with these steps before it, which get the categories one-hot encoded."""
    if not steps:
        return learner
    (digest, installed), own = code_of(steps), learner.code
    code = replace(own, digest=own.digest + digest, installed=own.installed | installed)
    return replace(learner, steps=(*steps, *learner.steps), encoding="one-hot", code=code)
