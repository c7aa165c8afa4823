"""Settings with which a trusted class could open a file or a connection after all."""

from collections.abc import Iterator
from types import FunctionType

import numpy as np

from study.models.parts import Part
from study.models.stored_names import declarations_of

# Given text in place of rows, a whole model opens it as a path. So nothing may hold one.
_WHOLE_MODELS = {"classifier", "regressor"}
_READ_TEXT = {"CountVectorizer", "HashingVectorizer"}
_NAME_A_METHOD = ("stack_method", "stack_method_", "response_method", "_response_method")
_PREDICTING_METHODS = {"auto", "decision_function", "predict", "predict_log_proba", "predict_proba"}


def untrusted_settings(parts: list[Part]) -> list[str]:
    """List the settings among a model's parts that make it need `--trust`."""
    return sorted({setting for part in parts if part.kinds for setting in _settings_of(part)})


def _has_allowed_holder(part: Part) -> bool:
    if part.holder_kinds is None:  # it is the model itself
        return True
    return _WHOLE_MODELS.isdisjoint(part.kinds) and all(
        saved.held_by is None or set(saved.held_by).intersection(part.holder_kinds)
        for saved in declarations_of(part.kinds)
    )


def _settings_of(part: Part) -> Iterator[str]:
    cls, state = type(part.value), getattr(part.value, "__dict__", {})
    if not _has_allowed_holder(part):
        yield f"{cls.__name__} inside another estimator"
    if "Pipeline" in part.kinds and state.get("memory") is not None:
        yield f"{cls.__name__}(memory=...)"
    if _READ_TEXT.intersection(part.kinds) and state.get("input") != "content":
        yield f"{cls.__name__}(input={state.get('input')!r})"
    for saved in declarations_of(part.kinds):
        if saved.unsafe_settings:
            yield from (f"{cls.__name__}({each})" for each in saved.unsafe_settings(part.value))
    for name, value in state.items():
        if name in _NAME_A_METHOD and not _PREDICTING_METHODS.issuperset(np.ravel(value)):
            yield f"{cls.__name__}({name}={value!r})"
        elif isinstance(getattr(cls, name, None), FunctionType):
            yield f"{cls.__name__} with its method {name} replaced"
