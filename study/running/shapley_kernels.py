"""The compiled code of exact Shapley values, which a run compiles before any trial needs it."""

import numpy as np

from study.learners.compiled.kernels import Kernel
from study.learners.learner import Learner


def _explain_a_tree() -> None:
    from sklearn.tree import DecisionTreeRegressor

    from study.shapley.converters import exact_model

    X = np.eye(2)
    model = exact_model(DecisionTreeRegressor(random_state=0).fit(X, [0.0, 1.0]))
    assert model
    model.terms.values(X, X, np.arange(2), np.arange(1))


def _explain_an_svm() -> None:
    from study.shapley.rbf import RbfSum

    X = np.eye(2)
    RbfSum(X, np.ones((1, 2)), 1.0).values(X, X, np.arange(2), np.arange(1))


FOR_TREES = Kernel("../shapley/tree_kernel", 3, _explain_a_tree)
FOR_SVMS = Kernel("../shapley/rbf_kernel", 2, _explain_an_svm)


def shapley_kernels(learner: Learner) -> list[Kernel]:
    """Those that may be needed to explain this learner. A user's estimator can be of any kind."""
    if learner.is_users:
        return [FOR_TREES, FOR_SVMS]
    if (learner.estimator or learner.name) == "svm":
        return [FOR_SVMS]
    return [FOR_TREES] * (learner.encoding == "codes")
