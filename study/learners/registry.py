"""Finds the shipped learners, which the files of `general/` and `ensemble_studies/` declare.

Each file there has a list named `LEARNERS`. One whose name starts with an underscore is a helper,
and is not imported here. Every command imports all the others, so they import compiled code and
packages that may be missing only inside functions.
"""

import pkgutil
from importlib import import_module
from types import ModuleType

from study.learners import ensemble_studies, general
from study.learners.learner import Learner
from study.learners.tuner import Tuner

PAPERS_LEARNERS = ("rf", "svm")  # a study's default
# The order in which learners are listed. Any that is not named here comes after these.
_ORDER = """rf svm majority logistic elastic-net knn lightgbm xgboost catboost
    blend mlp naive-bayes tree bagging
    bagged-logistic extra-trees adaboost adaboost-nn gbdt gbdt-exponential gbdt-absolute gbdt-huber
    gbdt-quantile gbdt-log-cosh voting stacking weighted-vote-forest hard-first-forest
    isolation-forest"""


def _declared_in(folder: ModuleType) -> list[Learner]:
    files = [file.name for file in pkgutil.iter_modules(folder.__path__) if file.name[0] != "_"]
    modules = [import_module(f"{folder.__name__}.{file}") for file in files]
    return [learner for module in modules for learner in module.LEARNERS]


def _by_name(learners: list[Learner]) -> dict[str, Learner]:
    found: dict[str, Learner] = {}
    for learner in learners:
        if found.setdefault(learner.name, learner) is not learner:
            raise ValueError(f"Two learners are named {learner.name}.")
    return {name: found[name] for name in [*_ORDER.split(), *found]}


_OF_ENSEMBLE_STUDIES = _declared_in(ensemble_studies)
LEARNERS = _by_name(_declared_in(general) + _OF_ENSEMBLE_STUDIES)
ENSEMBLE_STUDY_LEARNERS = frozenset(learner.name for learner in _OF_ENSEMBLE_STUDIES)
SAVED_CLASSES = [saved for learner in LEARNERS.values() for saved in learner.saved_classes]
PACKAGES = {learner.requires for learner in LEARNERS.values() if learner.requires}


def default_learners(regression: bool) -> list[str]:
    """Name the learners that `compare` runs when it is given none."""
    return ["rf", "svm", "elastic-net" if regression else "logistic"]


def tuner_of(estimator: str) -> Tuner:
    """Give the tuner for the estimator's name in a learner's settings, as a stored run has it."""
    return LEARNERS[estimator].tuner if estimator in LEARNERS else Tuner()
