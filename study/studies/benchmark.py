"""The benchmark as a study: its tables, its rivals and its one protocol."""

from collections.abc import Sequence
from typing import Any

from study.core.errors import unknown
from study.evaluation.resampling.given import stored_splits
from study.studies.study_file import StudyTable, comparison_study

# Those of a stored benchmark that does not name its rivals. Never change them.
FIRST_RIVALS = (
    *("rf", "svm", "logistic", "elastic-net", "knn", "lightgbm", "gbdt"),
    *("extra-trees", "bagging", "adaboost", "mlp", "naive-bayes", "majority"),
)
# Each has two files in data/packaged/rival_scores, which benchmarks/rivals.py makes.
RIVALS = (*FIRST_RIVALS, "xgboost", "catboost", "blend")
METRICS = ("error", "brier", "log-loss")  # each rival was tuned for the first
PROTOCOL = {
    "benchmark": True,
    "outer_folds": 5,
    "folds": 5,
    "metric": METRICS[0],
    "explain": False,
}


def benchmark_tables(only: Sequence[str] = ()) -> list[str]:
    """The names of the benchmark's datasets, or of `only` these once they are checked."""
    for name in only:
        if name not in stored_splits():
            raise unknown("benchmark dataset", name, stored_splits())
    return list(dict.fromkeys(only or stored_splits()))


def benchmark_study(
    learners: Sequence[str], datasets: Sequence[str], name: str = "benchmark", **keys: Any
) -> StudyTable:
    """Define the benchmark's study, which is that of `compare` under PROTOCOL."""
    return comparison_study(
        name,
        learners,
        regression=False,
        more=[],
        datasets=[{"data": table, "independent_rows": False} for table in datasets],
        repeats="auto",
        protocol=PROTOCOL,
        rivals=RIVALS,
        **keys,
    )
