"""Models in skops files, which hold no code: only arrays, and the names of classes."""

import importlib
import sys
from pathlib import Path

from study.core.errors import StudyError
from study.core.files import write_files
from study.models.trained_model import TrainedModel

# What the shipped learners are made of. Saved files name these, so they cannot move.
OURS = {
    "study.models.trained_model": "TrainedClassifier TrainedRegressor",
    "study.evaluation.preprocessing": "Preprocessor Levels",
    "study.learners.isolation_forest": "MinorityDetector",
    "study.learners.boosting": "LogCoshBoosting log_cosh_objective",
    "study.learners.voting_and_stacking": "CountedVote EveryClassFolds",
    "study.learners.forest.estimators": "ForestClassifier ForestRegressor WeightedVoteForest",
    "study.learners.forest.hard_first": "HardFirstForest",
    "study.learners.forest.ordered_tree": "OrderedTree",
    "study.learners.forest.plain_forest": "VoteForest",
    "study.learners.naive_bayes": "FlooredGaussianNB",
    "study.learners.svm.estimators": "SupportVectorClassifier SupportVectorRegressor",
    "study.learners.elastic_net": "ElasticNetModel",
    "study.learners.lightgbm_model": "LightGBM",
    "study.learners.user.wrapper": "OwnEstimator",
    "lightgbm.basic": "Booster",
    "lightgbm.sklearn": "LGBMClassifier LGBMRegressor",
    "collections": "OrderedDict defaultdict",
    "numpy": "dtype",
}
NOT_MODELS = {"externals", "datasets", "tests", "_testing", "conftest"}  # parts of scikit-learn


def _is_known(name: str) -> bool:
    """Beside those above, scikit-learn's classes. None of its functions: some reach the network."""
    module, _, attribute = name.rpartition(".")
    if attribute in OURS.get(module, "").split():
        return True
    parts = module.split(".")
    if parts[0] not in ("sklearn", "_loss") or NOT_MODELS.intersection(parts):
        return False
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError):
        return False
    return isinstance(found, type) and found.__module__ == module


def save_model(model: TrainedModel, path: Path) -> None:
    """The card goes beside it too, as a Markdown file."""
    from skops import io

    try:
        content = io.dumps(model, compression=8)
        names = io.get_untrusted_types(data=content)
    except Exception as error:  # a user's estimator can hold anything
        raise StudyError(f"The model cannot be saved: {error}") from error
    if unnamed := [name for name in names if "<" in name]:
        raise StudyError(
            f"The model calls {unnamed[0]}, and a model file cannot store code. "
            "Define that function by name in a module, and import it."
        )
    write_files(path.parent, {path.name: content, f"{path.stem}.card.md": model.card})


def read_model(path: Path, trust: bool) -> TrainedModel:
    from skops import io

    try:
        names = io.get_untrusted_types(file=path)
    except Exception as error:  # skops has no error of its own for a file of another kind
        reason = getattr(error, "strerror", None) or "it is not a model that `fit` saved"
        raise StudyError(f"Cannot read {path}: {reason}.") from error
    strangers = [name for name in names if not _is_known(name)]
    if strangers and not trust:
        raise StudyError(
            f"{path} needs code that is not part of study: {', '.join(strangers)}. Loading it "
            "imports and runs that code. If you trust the file, pass --trust."
        )
    folders = [str(path.parent.resolve()), str(Path.cwd())] if strangers else []
    sys.path.extend(folders)
    try:
        model = io.load(path, trusted=names)
    except Exception as error:  # loading imports the user's code
        raise StudyError(f"Cannot load {path} ({type(error).__name__}: {error}).") from error
    finally:
        for folder in folders:
            sys.path.remove(folder)
    if not isinstance(model, TrainedModel):
        raise StudyError(f"Cannot read {path}: it is not a model that `fit` saved.")
    return model
