"""Every estimator class in the package meets scikit-learn's conventions.

A new class is checked with its default parameters. It needs an entry here only if it has none, if
they are slow, or if some check cannot apply to it.
"""

import importlib
import inspect
import pkgutil

import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import study
from study.learners.blending.estimator import Blend
from study.learners.either_task import EitherTask
from study.learners.general._boosted_trees import BoostedTrees
from study.learners.general._converted_booster import ConvertedBooster
from study.models.trained_model import TrainedModel


def estimator_classes():
    """Without the bases, which are checked through the classes that complete them."""
    found = []
    for entry in pkgutil.walk_packages(study.__path__, "study."):
        if not entry.name.endswith("__main__"):
            classes = inspect.getmembers(importlib.import_module(entry.name), inspect.isclass)
            found += [kind for _, kind in classes if kind.__module__ == entry.name]
    return {
        kind.__name__: kind
        for kind in found
        if issubclass(kind, BaseEstimator)
        and kind not in (EitherTask, BoostedTrees, ConvertedBooster, TrainedModel)
        and kind is not Blend  # it only holds members that are fitted already
        and not (kind.__name__.startswith("_") and kind.__subclasses__())
    }


CLASSES = estimator_classes()
MEMBERS = [("a", LogisticRegression()), ("b", DecisionTreeClassifier(random_state=0))]
BOTH_SOLVERS = [{}, {"max_libsvm_rows": 0}]
FEW_ROUNDS = {"n_estimators": 5, "learning_rate": 0.9}
UNTRAINED = {"reading": {"columns": []}, "preprocessor": None, "estimator": None, "card": "A card"}
PARAMETERS = {
    "CatBoost": [{"regression": is_so, **FEW_ROUNDS, "depth": 3} for is_so in (False, True)],
    "CountedVote": [{"estimators": MEMBERS}],
    "ElasticNetModel": [{"regression": False}, {"regression": True}],
    "ForestClassifier": [{"ntree": 25}],
    "ForestRegressor": [{"ntree": 25}],
    "HardFirstForest": [{"ntree": 7}],
    "LearnedKernelRidge": [{"regression": False}, {"regression": True}],
    "LightGBM": [{"regression": is_so, "n_estimators": 20} for is_so in (False, True)],
    "LogCoshBoosting": [{"n_estimators": 30}],
    "MinorityDetector": [{"n_estimators": 5}],
    "Network": [{"regression": is_so, "epochs": 30} for is_so in (False, True)],
    "OwnEstimator": [{"model": Ridge(), "layout": None, "labels": (), "numbered": False}],
    "RandomCutsClassifier": [{"ntree": 25}],
    "RandomCutsRegressor": [{"ntree": 25}],
    "SupportVectorClassifier": BOTH_SOLVERS,
    "SupportVectorRegressor": BOTH_SOLVERS,
    "TrainedClassifier": [UNTRAINED],
    "TrainedRegressor": [UNTRAINED],
    "VoteForest": [{"ntree": 7}],
    "WeightedVoteForest": [{"ntree": 25}],
    "XGBoost": [{"regression": is_so, **FEW_ROUNDS} for is_so in (False, True)],
}
FROZEN = {"TrainedClassifier", "TrainedRegressor"}  # only the checks of the basic API apply


def because(reason, *checks):
    return {f"check_{check}": reason for check in checks}


REPEATED_ROWS = "sample_weight_equivalence_on_dense_data"
BOOTSTRAP = because("a bootstrap of weighted rows is not one of repeated rows", REPEATED_ROWS)
NEIGHBOURS = because(
    "a row is one neighbour, whatever its weight",
    REPEATED_ROWS,
    "sample_weight_equivalence_on_sparse_data",
)
NEVER_FITS = because(
    "fit changes nothing, so it reads only the columns of the table that it was made from",
    "fit_score_takes_y",
    "estimators_unfitted",
    "n_features_in_after_fitting",
)
EXCUSED = {
    **dict.fromkeys(FROZEN, NEVER_FITS),
    "CatBoost": BOOTSTRAP,
    **dict.fromkeys(
        ("XGBoost", "LearnedKernelRidge"),
        because("it sums in single precision, and the check asks for more", REPEATED_ROWS),
    ),
    "ForestClassifier": BOOTSTRAP,
    "ForestRegressor": BOOTSTRAP,
    "HardFirstForest": BOOTSTRAP,
    "Network": because("its batches are drawn by rows, not by their weights", REPEATED_ROWS)
    | because("its 30 steps on ten rows are too few", "classifiers_one_label_sample_weights"),
    "NeighboursClassifier": NEIGHBOURS,
    "NeighboursRegressor": NEIGHBOURS,
    "RandomCutsRegressor": because("nodesize counts rows, and not their weights", REPEATED_ROWS),
    "VoteForest": BOOTSTRAP,
    "WeightedVoteForest": BOOTSTRAP,
    "ElasticNetModel": because(
        "the penalty and the target's scale go by the rows, not by their weights", REPEATED_ROWS
    ),
    "SupportVectorClassifier": because(
        "solves stop at a tolerance of 0.001, and the check asks for seven digits", REPEATED_ROWS
    ),
    "SupportVectorRegressor": because(
        "the target's scale goes by the rows, not by their weights", REPEATED_ROWS
    ),
    "OwnEstimator": because(
        "it fits the model that it is given, which is a fresh copy", "estimators_overwrite_params"
    )
    | because("the user's model decides what input it refuses", "estimator_sparse_tag"),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "parameters"),
    [pytest.param(name, one, id=name) for name in CLASSES for one in PARAMETERS.get(name, [{}])],
)
def test_scikit_learns_checks(name, parameters):
    estimator, excused = CLASSES[name](**parameters), EXCUSED.get(name)
    results = check_estimator(
        estimator, legacy=name not in FROZEN, expected_failed_checks=excused, on_fail=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_the_walk_finds_every_class_that_is_named_here():
    assert CLASSES.keys() >= PARAMETERS.keys() | EXCUSED.keys()
