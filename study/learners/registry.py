"""Every shipped learner. A new one is one more entry here."""

from collections.abc import Callable
from typing import Any

from sklearn import ensemble
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from study.core.dataset import EVERY_TASK, Task
from study.learners.boosting.estimators import build_boosted_networks, build_gbdt
from study.learners.boosting.lightgbm_model import adapt_lightgbm, build_lightgbm
from study.learners.boosting.lightgbm_tuner import LightGbmTuner
from study.learners.boosting.tuners import AdaBoostTuner, GradientBoostingTuner
from study.learners.forest import search as forest
from study.learners.forest.estimators import WeightedVoteForest
from study.learners.forest.hard_first import HardFirstForest
from study.learners.forest.relatives import BaggingTuner, ExtraTreesTuner
from study.learners.forest.tuner import ForestTuner
from study.learners.inspection import (
    inspect_bagging,
    inspect_forest,
    inspect_trees,
    inspect_weighted_votes,
)
from study.learners.isolation_forest import MinorityDetector
from study.learners.learner import Learner
from study.learners.linear.elastic_net import ElasticNetModel
from study.learners.linear.tuners import ElasticNetTuner, LogisticTuner
from study.learners.naive_bayes import FlooredGaussianNB
from study.learners.neighbours import NeighboursTuner, build_neighbours
from study.learners.network import Network, NetworkTuner
from study.learners.pruned_tree import PruningTuner
from study.learners.svm import search as svm
from study.learners.svm.tuner import SvmTuner
from study.learners.tuner import BaselineTuner, Tuner
from study.learners.voting_and_stacking import LOGISTIC_STEPS, build_stacking, build_voting


def _either(classifier: Any, regressor: Any = None) -> Callable[..., Any]:
    def build(regression: bool, **params: Any) -> Any:
        return (regressor if regression else classifier)().set_params(**params)

    return build


def _ones_and_threes(lowest: int, highest: int) -> list[float]:
    """Such as 0.1, 0.3, 1.0, between two powers of ten."""
    return [float(f"{digit}e{power}") for power in range(lowest, highest + 1) for digit in (1, 3)][
        :-1
    ]


def _gbdt(
    name: str, kind: str, tasks: tuple[Task, ...], grid: dict[str, Any] | None = None, **params: Any
) -> Learner:
    return Learner(
        name,
        "GBDT" if name == "gbdt" else f"GBDT ({kind})",
        f"Gradient-boosted trees with {kind} loss and early stopping",
        build_gbdt,
        params={"learning_rate": 0.1, "max_depth": 3, "subsample": 0.5, **params},
        grid={**(grid or {}), "n_estimators": list(range(10, 301, 10))},
        tasks=tasks,
        encoding="codes",
        tuner=GradientBoostingTuner(trees=55, per_class=True, may_rise=("n_estimators",)),
    )


_SHIPPED = (
    Learner(
        "rf",
        "RF",
        "Random forest of unpruned trees, in which each tree has one vote",
        forest.build_forest,
        params={"tuning": "paper", "oob_step": 50, "oob_from": 300, "oob_tolerance": 0.005},
        grid={"ntree": [100, 200, 300, 400, 500], "mtry": ["all"], "nodesize": [1, 3, 5, 10]},
        tasks=EVERY_TASK,
        encoding="codes",
        tuner=ForestTuner(),
        inspect=inspect_forest,
    ),
    Learner(
        "svm",
        "SVM",
        "RBF support vector machine, tuned over Cost and Gamma",
        svm.build_svm,
        params={"max_iter": 10_000_000},
        grid={
            "cost": [2.0**power for power in range(-5, 16, 2)],
            "gamma": [2.0**power for power in range(-15, 4, 2)],
        },
        tasks=EVERY_TASK,
        tuner=SvmTuner(may_fall=("cost", "gamma"), may_rise=("cost", "gamma")),
        inspect=svm.inspect_svm,
    ),
    Learner(
        "majority",
        "Majority",
        "Always predicts the most common class, or in regression the mean",
        _either(DummyClassifier, DummyRegressor),
        tasks=EVERY_TASK,
        tuner=BaselineTuner(trees=1),
    ),
    Learner(
        "logistic",
        "Logistic",
        "Logistic regression with a tuned L2 penalty",
        _either(LogisticRegression),
        params={"max_iter": LOGISTIC_STEPS},
        grid={"C": _ones_and_threes(-4, 4)},
        tuner=LogisticTuner(trees=2, may_fall=("C",), may_rise=("C",)),
    ),
    Learner(
        "elastic-net",
        "Elastic net",
        "A linear or logistic model with a tuned mix of L1 and L2 penalties",
        ElasticNetModel,
        grid={"alpha": _ones_and_threes(-5, 1)[::-1], "l1_ratio": [0.95, 0.5, 0.05]},
        tasks=EVERY_TASK,
        tuner=ElasticNetTuner(trees=4, may_fall=("alpha",), may_rise=("alpha",)),
    ),
    Learner(
        "knn",
        "k-NN",
        "Nearest neighbours, tuned over their number, their weights and the distance",
        build_neighbours,
        grid={
            "n_neighbors": [151, 101, 65, 41, 27, 17, 11, 7, 5, 3, 1],
            "weights": ["uniform", "distance"],
            "p": [2, 1],
        },
        tasks=EVERY_TASK,
        tuner=NeighboursTuner(trees=1, may_rise=("n_neighbors",)),
    ),
    Learner(
        "lightgbm",
        "LightGBM",
        "LightGBM's boosted trees, tuned over their size, their randomness and their number",
        build_lightgbm,
        params={"learning_rate": 0.1, "colsample_bynode": 0.6},
        grid={
            "num_leaves": [3, 8, 31],
            "min_child_samples": [20, 4],
            "extra_trees": [False, True],
            "n_estimators": [10, 20, 35, 55, 85, 130, 200, 300, 450],
        },
        tasks=EVERY_TASK,
        encoding="codes",
        adapt=adapt_lightgbm,
        tuner=LightGbmTuner(may_rise=("n_estimators",)),
    ),
    Learner(
        "mlp",
        "Network",
        "A neural network, tuned over its depth and penalty, with early stopping",
        Network,
        params={"width": 64, "learning_rate": 0.01},
        grid={
            "depth": [1, 2],
            "decay": [0.01, 0.0001],
            "epochs": [4, 8, 14, 22, 35, 55, 85, 130, 200, 300],
        },
        tasks=EVERY_TASK,
        tuner=NetworkTuner(may_rise=("epochs",)),
    ),
    Learner(
        "naive-bayes",
        "Naive Bayes",
        "Gaussian naive Bayes",
        _either(FlooredGaussianNB),
        tuner=Tuner(trees=1),
    ),
    Learner(
        "tree",
        "Tree",
        "One CART tree, pruned by cross-validation",
        _either(DecisionTreeClassifier, DecisionTreeRegressor),
        grid={"ccp_alpha": [0.1, 0.03, 0.01, 0.003, 0.001, 0.0]},
        tasks=EVERY_TASK,
        encoding="codes",
        inspect=inspect_trees,
        tuner=PruningTuner(trees=2),
    ),
    Learner(
        "bagging",
        "Bagging",
        "Bagged unpruned trees",
        _either(ensemble.BaggingClassifier, ensemble.BaggingRegressor),
        params={"n_estimators": 100},
        tasks=EVERY_TASK,
        encoding="codes",
        inspect=inspect_bagging,
        tuner=BaggingTuner(trees=150),
    ),
    Learner(
        "bagged-logistic",
        "Bagged logistic",
        "Bagged logistic regressions",
        _either(lambda: ensemble.BaggingClassifier(LogisticRegression(max_iter=LOGISTIC_STEPS))),
        params={"n_estimators": 11},
        inspect=inspect_bagging,
        tuner=Tuner(trees=50),
    ),
    Learner(
        "extra-trees",
        "Extra Trees",
        "Trees with random split points, tuned over their candidates and their depth",
        _either(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
        params={"n_estimators": 200},
        grid={"max_features": ["sqrt", 0.5, 1.0], "min_samples_split": [2, 4, 8, 16, 32]},
        tasks=EVERY_TASK,
        encoding="codes",
        inspect=inspect_forest,
        tuner=ExtraTreesTuner(trees=140, may_rise=("min_samples_split",)),
    ),
    Learner(
        "adaboost",
        "AdaBoost",
        "AdaBoost on one-split trees, tuned over their number",
        _either(ensemble.AdaBoostClassifier),
        grid={"n_estimators": [1, 2, 5, *range(10, 201, 10)]},
        encoding="codes",
        tuner=AdaBoostTuner(trees=220, may_rise=("n_estimators",)),
        gives_log_odds=False,
    ),
    Learner(
        "adaboost-nn",
        "AdaBoost NN",
        "AdaBoost on networks of one hidden unit",
        build_boosted_networks,
        params={"n_estimators": 10},
        gives_log_odds=False,
        tuner=Tuner(trees=100),
    ),
    _gbdt("gbdt", "log or squared", EVERY_TASK),
    _gbdt("gbdt-exponential", "exponential", ("binary",), loss="exponential"),
    _gbdt("gbdt-absolute", "absolute", ("regression",), loss="absolute_error"),
    _gbdt("gbdt-huber", "Huber", ("regression",), loss="huber"),
    _gbdt(
        "gbdt-quantile", "quantile", ("regression",), {"alpha": [0.5, 0.4, 0.6]}, loss="quantile"
    ),
    _gbdt("gbdt-log-cosh", "log-cosh", ("regression",), loss="log_cosh"),
    Learner(
        "voting",
        "Voting",
        "An SVM, logistic regression and naive Bayes, by majority vote",
        build_voting,
    ),
    Learner(
        "stacking",
        "Stacking",
        "The learners of voting and a forest, combined by logistic regression",
        build_stacking,
        params={"folds": 3},
        tuner=Tuner(trees=200),
    ),
    Learner(
        "weighted-vote-forest",
        "Weighted-vote forest",
        "A forest whose trees vote with weight 1 - their out-of-bag error",
        _either(WeightedVoteForest),
        params={"ntree": 100},
        encoding="codes",
        adapt=forest.adapt_to_categories,
        inspect=inspect_weighted_votes,
        tuner=Tuner(trees=4),
    ),
    Learner(
        "hard-first-forest",
        "Hard-first forest",
        "Weighted votes of trees that split first on what separates the most confused classes",
        _either(HardFirstForest),
        params={"ntree": 100},
        encoding="codes",
        tuner=Tuner(trees=50),
    ),
    Learner(
        "isolation-forest",
        "Isolation forest",
        "An unsupervised anomaly score, as a detector of the minority class",
        _either(MinorityDetector),
        params={"n_estimators": 100},
        tasks=("binary",),
        encoding="codes",
        tuner=Tuner(trees=70),
    ),
)

LEARNERS = {learner.name: learner for learner in _SHIPPED}
PAPERS_LEARNERS = ("rf", "svm")  # a study's default


def default_learners(regression: bool) -> list[str]:
    """Those of `compare`."""
    return ["rf", "svm", "elastic-net" if regression else "logistic"]


def tuner_of(estimator: str) -> Tuner:
    """By the name in a learner's settings, which is all that a stored run keeps."""
    return LEARNERS[estimator].tuner if estimator in LEARNERS else Tuner()
