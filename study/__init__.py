"""Compare learners honestly: which is better on this data, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from study.errors import StudyError

if TYPE_CHECKING:
    from study.api import (
        Analysis,
        Result,
        analyse,
        available,
        compare,
        fetch,
        fit,
        load,
        load_model,
        predict,
        run_study,
    )

__version__ = "0.2.0"
__all__ = [
    "Analysis",
    "Result",
    "StudyError",
    "analyse",
    "available",
    "compare",
    "fetch",
    "fit",
    "load",
    "load_model",
    "predict",
    "run_study",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `--help` answers at once."""
    if name in __all__:
        return getattr(import_module("study.api"), name)
    raise AttributeError(f"module 'study' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
