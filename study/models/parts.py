"""Every object that a loaded model holds."""

from collections.abc import Iterable
from functools import cache, partial
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from study.models.stored_names import kinds_of

_PLAIN = (str, int, float, type(None), np.generic, type, FunctionType, ModuleType)


class Part(NamedTuple):
    """One object within a loaded model, and what kind of object holds it."""

    value: Any
    kinds: list[str]  # as `kinds_of` its class
    holder_kinds: list[str] | None  # None for the model itself


def parts_of(model: Any) -> list[Part]:
    """List every object in a model: each after all that it holds, and once for each holder."""
    parts: list[Part] = []
    opened: set[int] = set()
    kinds_by_class = cache(kinds_of)

    def visit(value: Any, holder_kinds: list[str] | None) -> None:
        if isinstance(value, _PLAIN) or (type(value) is np.ndarray and value.dtype != object):
            return
        kinds = kinds_by_class(value.__class__)
        if id(value) not in opened:
            opened.add(id(value))
            for held in _held_by(value):
                visit(held, kinds)
        parts.append(Part(value, kinds, holder_kinds))

    visit(model, None)
    return parts


def _held_by(value: Any) -> Iterable[Any]:
    yield from getattr(value, "__dict__", {}).values()
    if isinstance(value, dict):
        yield from (*value, *value.values())
    elif isinstance(value, list | tuple | set):
        yield from value
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from np.asarray(value).flat
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, MethodType):
        yield value.__self__
