"""The names that model files use for our classes and functions, in place of their paths.

A learner declares its own, in `saved_classes`. The table here has those that belong to no learner.
After moving or renaming one, change its path. Never change a name: saved files hold it.
"""

from study.learners.registry import SAVED_CLASSES
from study.learners.saved_classes import SavedClass
from study.models.archive import Node, path_of, set_path

PREFIX = "study:own"  # stands where skops expects a module, and no module can be called so
PATHS = {
    "classifier": "study.models.trained_model.TrainedClassifier",
    "regressor": "study.models.trained_model.TrainedRegressor",
    "preprocessor": "study.evaluation.preprocessing.Preprocessor",
    "risk-rule": "study.learners.risks.RiskRule",
    "levels": "study.evaluation.steps.Levels",
    "keep-columns": "study.evaluation.steps.KeepColumns",
    "mark-missing": "study.evaluation.steps.MarkMissing",
    "fill-missing": "study.evaluation.steps.FillMissing",
    "scale": "study.evaluation.steps.Scale",
    "one-hot": "study.evaluation.steps.OneHot",
    "pad-columns": "study.evaluation.fewer_columns.PadColumns",
    "users-step": "study.evaluation.steps.UsersStep",
    "step-on-frame": "study.evaluation.users_frame.StepOnFrame",
    "users-estimator": "study.learners.user.wrapper.OwnEstimator",
} | {saved.stored_name: saved.path for saved in SAVED_CLASSES if saved.stored_name}
NAMES = {path: name for name, path in PATHS.items()}
_LEARNERS_PACKAGES = {saved.path.partition(".")[0] for saved in SAVED_CLASSES} - {"study"}


def use_stored_names(nodes: list[Node], names: dict[str, str] = NAMES) -> None:
    """Put stored names in place of the paths of our classes. `names` has one for each path."""
    for node in nodes:
        if name := names.get(path_of(node)):
            set_path(node, f"{PREFIX}.{name}")


def stored_name(node: Node) -> str | None:
    """Give the stored name of a node's class, or None if the class is not ours."""
    return node["__class__"] if node["__module__"] == PREFIX else None


def kind_of(path: str) -> str | None:
    """Give the short name by which the checks know the class at this dotted path.

    That is our stored name, a bare name such as "Pipeline" for a class of scikit-learn, SciPy or
    NumPy, or one such as "lightgbm.Booster" for another package's. Other classes have none.
    """
    package, name = path.partition(".")[0], path.rpartition(".")[2]
    if package in ("sklearn", "scipy", "numpy"):
        return name
    return f"{package}.{name}" if package in _LEARNERS_PACKAGES else NAMES.get(path)


def kinds_of(cls: type) -> list[str]:
    """Give `kind_of` a class and of each of its bases, so that a subclass gets their checks too."""
    kinds = (kind_of(f"{base.__module__}.{base.__name__}") for base in cls.__mro__)
    return [kind for kind in kinds if kind]


def declarations_of(kinds: list[str]) -> list[SavedClass]:
    """Give what the learners have declared about the classes of these kinds."""
    return [_DECLARED[kind] for kind in kinds if kind in _DECLARED]


_DECLARED = {kind_of(saved.path): saved for saved in SAVED_CLASSES}
