"""Compare learners honestly: which is better on this data, and how sure can you be?"""

from importlib import import_module
from typing import Any

from study.core.errors import StudyError
from study.core.version import __version__ as __version__

# Each public name, and its module in `study.api`. Type checkers and editors read `__init__.pyi` in
# place of this file, so run `tox -e docs` after a change.
_MODULES = {
    "compare": "compare",
    "run_study": "studies",
    "load": "studies",
    "Result": "result",
    "fit": "models",
    "load_model": "models",
    "predict": "predict",
    "explain": "explain",
    "Explanation": "explain",
    "validate": "validate",
    "Validation": "validate",
    "analyse": "analyse",
    "Analysis": "analyse",
    "benchmark": "benchmark",
    "Benchmark": "benchmark",
    "available": "catalogs",
    "fetch": "catalogs",
}
__all__ = ["StudyError"]
__all__ += list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import a public name on its first use, so that `--help` answers at once."""
    if name in _MODULES:
        return getattr(import_module(f"study.api.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'study' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
