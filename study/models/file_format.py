"""A model file's header with its format number, and the migration from earlier formats.

Format 1 has no header, and names our classes by the module paths of its day. Format 2 has a header
in the schema, and uses `stored_names`. Format 3 has the versions of more libraries in its header,
and marks a model whose calibration is free of the fault that `old_calibration` describes. In
format 4 a model can ask for fewer columns than it was trained on, or for none.
"""

import json
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import sklearn

from study.learners.registry import PACKAGES
from study.models.archive import Archive, Node
from study.models.stored_names import use_stored_names

FORMAT = 4
HEADER = "study"  # a key of the schema, which skops ignores

# These paths are history, so they stay as they are when a class moves.
_NAMES_IN_FORMAT_1 = {
    "study.final.trained.TrainedClassifier": "classifier",
    "study.final.trained.TrainedRegressor": "regressor",
    "study.protocol.preprocessing.Preprocessor": "preprocessor",
    "study.protocol.preprocessing.Levels": "levels",
    "study.learners.anomaly.MinorityDetector": "minority-detector",
    "study.learners.boosting.LogCoshBoosting": "log-cosh-boosting",
    "study.learners.boosting.log_cosh_objective": "log-cosh-objective",
    "study.learners.committees.CountedVote": "counted-vote",
    "study.learners.committees.EveryClassFolds": "every-class-folds",
    "study.learners.forest.estimators.ForestClassifier": "forest-classifier",
    "study.learners.forest.estimators.ForestRegressor": "forest-regressor",
    "study.learners.forest.estimators.WeightedVoteForest": "weighted-vote-forest",
    "study.learners.forest.hard_first.HardFirstForest": "hard-first-forest",
    "study.learners.forest.ordered_tree.OrderedTree": "ordered-tree",
    "study.learners.forest.plain_forest.VoteForest": "vote-forest",
    "study.learners.naive_bayes.FlooredGaussianNB": "floored-naive-bayes",
    "study.learners.svm.estimators.SupportVectorClassifier": "svm-classifier",
    "study.learners.svm.estimators.SupportVectorRegressor": "svm-regressor",
    "study.learners.tuned.ElasticNetModel": "elastic-net",
    "study.learners.tuned.LightGBM": "lightgbm",
    "study.learners.user_input.OwnEstimator": "users-estimator",
}


def _installed_libraries() -> dict[str, str]:
    """Give the versions of the libraries, beside scikit-learn, whose objects a model can hold."""
    optional = [package.name for package in PACKAGES]
    installed = {}
    for library in sorted(["imbalanced-learn", "numpy", "scipy", "skops", *optional]):
        with suppress(PackageNotFoundError):
            installed[library] = version(library)
    return installed


def put_in_format(archive: Archive) -> None:
    """Give what skops has just written our stored names and our header."""
    use_stored_names(archive.nodes)
    archive.schema[HEADER] = {"format": FORMAT, "scikit-learn": sklearn.__version__}
    archive.schema[HEADER] |= _installed_libraries()


def format_of(archive: Archive) -> int:
    """Read the file's format number."""
    number = archive.schema[HEADER]["format"] if HEADER in archive.schema else 1
    if type(number) is not int or number < 1:
        raise ValueError(f"its format number is {number!r}")
    return number


def migrate(archive: Archive) -> None:
    """Bring an older file up to date in memory. Formats 2 and 3 are read as format 4 is."""
    if format_of(archive) == 1:
        use_stored_names(archive.nodes, _NAMES_IN_FORMAT_1)
        on_card = re.findall(r"scikit-learn (\d[\w.+]*\w)", _attribute(archive.schema, "card"))
        archive.schema[HEADER] = {"format": 2, "scikit-learn": on_card[-1] if on_card else ""}


def other_scikit_learn(archive: Archive) -> str | None:
    """Give the version of scikit-learn that saved the model, unless it is the installed one."""
    stamps = {_attribute(node, "_sklearn_version") for node in archive.nodes}
    stamps.add(str(archive.schema[HEADER]["scikit-learn"]))
    return min(stamps - {"", sklearn.__version__}, default=None)


def other_libraries(archive: Archive) -> dict[str, str]:
    """The other libraries' versions that saved the model, where known and not those installed."""
    header, installed = archive.schema[HEADER], _installed_libraries()
    saved = {library: str(header[library]) for library in installed if library in header}
    return {library: number for library, number in saved.items() if number != installed[library]}


def _attribute(node: Node, name: str) -> str:
    """An object's attribute that is text, or "" if it has no such one."""
    if node["__loader__"] != "ObjectNode":
        return ""
    try:
        return str(json.loads(node["content"]["content"][name]["content"]))
    except (KeyError, TypeError):
        return ""
