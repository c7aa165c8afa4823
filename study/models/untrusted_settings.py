"""Settings with which a trusted class could open a file or a connection after all."""

from collections.abc import Iterator
from types import FunctionType

import numpy as np

from study.models.parts import Part

# Given text in place of rows, these open it as a path. So only a holder that passes rows will do.
_HOLDERS = {
    "Booster": {"lightgbm", "LGBMModel"},
    "lightgbm": {"classifier", "regressor"},
    "classifier": set(),
    "regressor": set(),
}
_READ_TEXT = {"CountVectorizer", "HashingVectorizer"}
_NAME_A_METHOD = ("stack_method", "stack_method_", "response_method", "_response_method")
_PREDICTING_METHODS = {"auto", "decision_function", "predict", "predict_log_proba", "predict_proba"}
_IN_LIGHTGBMS_FILE_AND_NETWORK_OPTIONS = ("file", "forced", "machine", "mlist", "worker", "config")


def untrusted_settings(parts: list[Part]) -> list[str]:
    return sorted({setting for part in parts if part.kinds for setting in _settings_of(part)})


def _settings_of(part: Part) -> Iterator[str]:
    cls, state = type(part.value), getattr(part.value, "__dict__", {})
    for kind in _HOLDERS.keys() & part.kinds:
        if part.holder_kinds is not None and _HOLDERS[kind].isdisjoint(part.holder_kinds):
            yield f"{cls.__name__} inside another estimator"
    if "Pipeline" in part.kinds and state.get("memory") is not None:
        yield f"{cls.__name__}(memory=...)"
    if _READ_TEXT.intersection(part.kinds) and state.get("input") != "content":
        yield f"{cls.__name__}(input={state.get('input')!r})"
    if "LGBMModel" in part.kinds:
        for option in state.get("_other_params", ()):
            if option in ("fs", "nodes") or any(
                word in option for word in _IN_LIGHTGBMS_FILE_AND_NETWORK_OPTIONS
            ):
                yield f"{cls.__name__}({option}=...)"
    for name, value in state.items():
        if name in _NAME_A_METHOD and not _PREDICTING_METHODS.issuperset(np.ravel(value)):
            yield f"{cls.__name__}({name}={value!r})"
        elif isinstance(getattr(cls, name, None), FunctionType):
            yield f"{cls.__name__} with its method {name} replaced"
