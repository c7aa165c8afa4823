"""What a user's estimator has learned before the run, and would keep through `clone`."""

import io
from contextlib import suppress
from typing import Any

import cloudpickle

from study.core.errors import StudyError

WAY_OUT = (
    "Pass it unfitted, and not frozen or prefit, so that each split fits it anew. If it learned "
    "from other rows only, add its output to your table as columns."
)


def refuse_fitted_parts(model: Any) -> None:
    """Refuse an estimator that holds an already fitted part, which could leak test rows.

    `model` is a fresh copy, so all that is fitted in it would be scored without a refit.
    """
    search = _Search(io.BytesIO())
    with suppress(Exception):  # an estimator that is named by its path need not pickle
        search.dump(model)
    if search.found:
        raise StudyError(
            f"it holds a fitted {type(search.found[0]).__name__}, which may have seen the test "
            f"rows. {WAY_OUT}"
        )


class _Search(cloudpickle.Pickler):
    """Pickling visits all that an object holds: its steps, and the models behind its functions."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.found: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        if _is_fitted(value):
            self.found.append(value)
        return super().reducer_override(value)


def _is_fitted(value: Any) -> bool:
    kind = type(value)
    if not hasattr(kind, "fit"):
        return hasattr(kind, "predict")  # such as a Booster, which nothing here could fit again
    # Beside a new one, since some have such signs from the start.
    try:
        fresh = _signs_of_a_fit(kind(**value.get_params(deep=False)))
    except Exception:  # it need not be scikit-learn's kind of estimator
        fresh = set()
    return bool(_signs_of_a_fit(value) - fresh)


def _signs_of_a_fit(model: Any) -> set[str]:
    """By scikit-learn's two conventions."""
    attributes = getattr(model, "__dict__", {}).items()
    signs = {
        name
        for name, value in attributes
        if name.endswith("_") and not name.startswith("__") and value is not None
    }
    with suppress(Exception):  # most have no such method
        if model.__sklearn_is_fitted__():
            signs.add("says so")
    return signs
