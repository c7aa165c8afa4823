"""Everything that study can do, as Python. The command line calls this and nothing else."""

from study.api.analysing import analyse
from study.api.analysis import Analysis
from study.api.catalogs import available, fetch
from study.api.comparing import compare
from study.api.models import fit, load_model, predict
from study.api.result import Result
from study.api.studies import load, run_study

__all__ = [
    "Analysis",
    "Result",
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
