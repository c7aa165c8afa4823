"""The names that model files use for our classes and functions.

After moving or renaming one, change its path here. Never change a name: saved files hold it.
"""

from study.models.archive import Node, path_of, set_path

PREFIX = "study:own"  # stands where skops expects a module, and no module can be called so
PATHS = {
    "classifier": "study.models.trained_model.TrainedClassifier",
    "regressor": "study.models.trained_model.TrainedRegressor",
    "preprocessor": "study.evaluation.preprocessing.Preprocessor",
    "risk-rule": "study.learners.risks.RiskRule",
    "levels": "study.evaluation.steps.Levels",
    "mark-missing": "study.evaluation.steps.MarkMissing",
    "fill-missing": "study.evaluation.steps.FillMissing",
    "scale": "study.evaluation.steps.Scale",
    "one-hot": "study.evaluation.steps.OneHot",
    "users-step": "study.evaluation.steps.UsersStep",
    "minority-detector": "study.learners.isolation_forest.MinorityDetector",
    "log-cosh-boosting": "study.learners.boosting.estimators.LogCoshBoosting",
    "log-cosh-objective": "study.learners.boosting.estimators.log_cosh_objective",
    "counted-vote": "study.learners.voting_and_stacking.CountedVote",
    "every-class-folds": "study.learners.voting_and_stacking.EveryClassFolds",
    "forest-classifier": "study.learners.forest.estimators.ForestClassifier",
    "forest-regressor": "study.learners.forest.estimators.ForestRegressor",
    "weighted-vote-forest": "study.learners.forest.estimators.WeightedVoteForest",
    "random-cuts-classifier": "study.learners.forest.estimators.RandomCutsClassifier",
    "random-cuts-regressor": "study.learners.forest.estimators.RandomCutsRegressor",
    "neighbours-classifier": "study.learners.neighbours.NeighboursClassifier",
    "network": "study.learners.network.Network",
    "hard-first-forest": "study.learners.forest.hard_first.HardFirstForest",
    "ordered-tree": "study.learners.forest.ordered_tree.OrderedTree",
    "vote-forest": "study.learners.forest.plain_forest.VoteForest",
    "floored-naive-bayes": "study.learners.naive_bayes.FlooredGaussianNB",
    "svm-classifier": "study.learners.svm.estimators.SupportVectorClassifier",
    "svm-regressor": "study.learners.svm.estimators.SupportVectorRegressor",
    "elastic-net": "study.learners.linear.elastic_net.ElasticNetModel",
    "lightgbm": "study.learners.boosting.lightgbm_model.LightGBM",
    "users-estimator": "study.learners.user.wrapper.OwnEstimator",
}
NAMES = {path: name for name, path in PATHS.items()}


def use_stored_names(nodes: list[Node], names: dict[str, str] = NAMES) -> None:
    """`names` gives the stored name for each path."""
    for node in nodes:
        if name := names.get(path_of(node)):
            set_path(node, f"{PREFIX}.{name}")


def stored_name(node: Node) -> str | None:
    """None for what is not ours."""
    return node["__class__"] if node["__module__"] == PREFIX else None


def kinds_of(cls: type) -> list[str]:
    """What the checks call a class and then its bases: our stored name, or a library's own."""
    kinds = []
    for base in cls.__mro__:
        if name := NAMES.get(f"{base.__module__}.{base.__name__}"):
            kinds.append(name)
        elif base.__module__.startswith(("sklearn.", "lightgbm.", "scipy.", "numpy.")):
            kinds.append(base.__name__)
    return kinds
