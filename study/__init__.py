"""Compare learners honestly: which is better on this data, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from study.core.errors import StudyError
from study.core.version import __version__ as __version__

if TYPE_CHECKING:
    from study.api.analyse import analyse as analyse
    from study.api.analyse_result import Analysis as Analysis
    from study.api.benchmark import benchmark as benchmark
    from study.api.benchmark_result import Benchmark as Benchmark
    from study.api.catalogs import available as available
    from study.api.catalogs import fetch as fetch
    from study.api.compare import compare as compare
    from study.api.models import fit as fit
    from study.api.models import load_model as load_model
    from study.api.predict import predict as predict
    from study.api.result import Result as Result
    from study.api.studies import load as load
    from study.api.studies import run_study as run_study
    from study.api.validate import validate as validate
    from study.api.validate_result import Validation as Validation

# Each public name, and its module in `study.api`.
_MODULES = {
    "compare": "compare",
    "run_study": "studies",
    "load": "studies",
    "Result": "result",
    "fit": "models",
    "load_model": "models",
    "predict": "predict",
    "validate": "validate",
    "Validation": "validate_result",
    "analyse": "analyse",
    "Analysis": "analyse_result",
    "benchmark": "benchmark",
    "Benchmark": "benchmark_result",
    "available": "catalogs",
    "fetch": "catalogs",
}
__all__ = ["StudyError"]
__all__ += list(_MODULES)


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `--help` answers at once."""
    if name in _MODULES:
        return getattr(import_module(f"study.api.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'study' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
