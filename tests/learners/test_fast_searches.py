"""Each quick search gives what scikit-learn's estimators give when they are fitted one by one."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor
from support import awkward, blobs, compared, learner, record_of, trial_on

import study
from study.core.dataset import make_dataset
from study.data.packaged.catalog import read_table
from study.evaluation.treatments import make_split
from study.learners.boosting.shallow_trees import ShallowTrees
from study.learners.general.bagged_trees import RandomCutsClassifier, RandomCutsRegressor
from study.learners.general.neighbours import NeighboursClassifier
from study.learners.general.network import Network
from study.learners.linear.elastic_net import ElasticNetModel
from study.learners.linear.logistic_path import LogisticPath
from study.learners.registry import LEARNERS
from study.learners.risks import VOTE_FLOOR
from study.learners.search import grid_search
from study.learners.svm.estimators import SupportVectorClassifier, SupportVectorRegressor
from study.running.fitting import make_problem

pytestmark = pytest.mark.kernels


def table(task):
    """Without ties among its numbers, which each search may break in its own way."""
    if task != "regression":
        return blobs({"binary": (80, 40), "multiclass": (60, 40, 30)}[task], shift=0.6)
    X = np.random.default_rng(0).normal(size=(120, 4))
    return make_dataset(task, pd.DataFrame(X[:, :3]), pd.Series(X @ [3, 2, 0, 2]), regression=True)


# A learner, its settings, and how far its solver may leave a score from the plain one.
CASES = {
    "logistic": ({"grid": {"C": [0.01, 1.0, 100.0]}}, 2e-3),
    "elastic-net": ({"grid": {"alpha": [0.1, 0.003], "l1_ratio": [1.0, 0.3]}}, 5e-3),
    "knn": ({"grid": {"n_neighbors": [15, 4, 1]}}, 1e-5),
    "bagging": ({"grid": {"n_estimators": [5, 9]}}, 1e-5),
    "extra-trees": ({"params": {"n_estimators": 7}}, 1e-5),
    "adaboost": ({"grid": {"n_estimators": [1, 3, 8]}}, 1e-5),
    "gbdt": (
        {"params": {"subsample": 1.0, "max_depth": 1}, "grid": {"n_estimators": [2, 7]}},
        1e-5,
    ),
    "lightgbm": ({"grid": {"num_leaves": [3], "n_estimators": [4, 9]}}, 1e-5),
    "xgboost": ({"grid": {"max_depth": 3, "min_child_weight": 1, "n_estimators": [4, 9]}}, 1e-5),
    "catboost": ({"grid": {"depth": [2], "n_estimators": [4, 9]}}, 1e-5),
    "mlp": ({"grid": {"depth": [1], "epochs": [2, 5]}}, 1e-5),
}
# A random forest in which every column is a candidate is bagging.
THEIR_TREES = {
    "bagging": [
        partial(kind, max_features=None) for kind in (RandomForestClassifier, RandomForestRegressor)
    ],
    "extra-trees": [ExtraTreesClassifier, ExtraTreesRegressor],
}
WAYS = [
    ("binary", {"metric": "log-loss"}),
    ("binary", {"metric": "auc", "remedy": "class-weights"}),
    ("multiclass", {"metric": "log-loss", "remedy": "class-weights"}),
    ("regression", {}),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "task", "keys"),
    [(name, task, keys) for name in CASES for task, keys in WAYS if task in LEARNERS[name].tasks],
)
def test_a_search_equals_fitting_every_candidate(name, task, keys):
    (spec, tolerance), dataset = CASES[name], table(task)
    entry, trial = learner(name, **spec), trial_on(dataset, preprocessing="standardised", **keys)
    problem = make_problem(trial, dataset, entry, make_split(dataset, trial))
    fast = entry.tune(problem)
    plain = grid_search(problem, fast.surface["axes"], entry.fitter(problem))
    assert fast.engine == ("fast" if entry.tuner.has_fast_engine else "sklearn")
    np.testing.assert_allclose(fast.surface["scores"], plain.surface["scores"], atol=tolerance)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("name", ["bagging", "extra-trees"])
def test_the_search_of_bagged_trees_votes_as_scikit_learns_trees_do(name, task):
    """The test above has our kernel on both sides for these two, and this one has it on one.

    The two sides draw other random numbers, so their means can differ by the noise of the trees.
    """
    dataset, trees, rng = table(task), 250, np.random.default_rng(0)
    grid = {"max_features": ["sqrt", 1.0], "min_samples_split": [2, 16]}
    entry = learner(name, params={"n_estimators": trees}, grid=grid if name != "bagging" else {})
    trial = trial_on(dataset, folds=2, metric="log-loss" if dataset.classes else "rmse")
    problem = make_problem(trial, dataset, entry, make_split(dataset, trial))
    with patch(
        "study.learners.general.bagged_trees.choose_winner", lambda _, __, found, **___: found
    ):
        ours = entry.tune(problem)[0]  # the first fold's responses, for each candidate
    training, scored, _ = next(problem.each_fold())
    for found, settings in zip(ours, entry.space.each_setting(), strict=True):
        model = THEIR_TREES[name][not dataset.classes](**settings, random_state=0)
        members = model.fit(training.X, training.y).estimators_
        if dataset.classes:  # a tree has one vote, and a tied leaf gives it to a class at random
            shares = np.array([tree.predict_proba(scored) for tree in members])
            is_top = shares == shares.max(axis=2, keepdims=True)
            answers = np.eye(len(dataset.classes))[(is_top * rng.random(shares.shape)).argmax(2)]
            found = (np.exp(found) - VOTE_FLOOR).T
        else:
            answers = np.array([tree.predict(scored) for tree in members])
        gaps, noise = found - answers.mean(axis=0), 2 * answers.var(axis=0) / trees
        # Noise alone makes the two means equal, and a wrong setting makes the first far larger.
        assert np.mean(gaps**2) < 3 * np.mean(noise)


@pytest.mark.parametrize(
    ("name", "params"),
    [("extra-trees", {"max_depth": 1, "n_estimators": 3}), ("logistic", {"fit_intercept": False})],
)
def test_a_setting_that_the_quick_search_lacks_gets_the_plain_one(name, params):
    fast, plain = (
        record_of(awkward("binary"), learner(name, params=params), engine=engine, metric="auc")
        for engine in ("fast", "sklearn")
    )
    assert fast.engine == "sklearn" and fast.cv_score == pytest.approx(plain.cv_score, abs=0.01)
    assert fast.measures.get("leaves", 2) == 2


@pytest.mark.parametrize(("counts", "columns"), [((40, 30), 5), ((30, 20, 20), 5), ((9, 9, 9), 90)])
@pytest.mark.parametrize("mix", [0, 0.6])
def test_the_logistic_path_reaches_scikit_learns_optimum(counts, columns, mix):
    data = blobs(counts, columns, shift=0.4)
    X, y, alpha = data.X, data.y, 0.02
    theirs = LogisticRegression(
        C=1 / (alpha * len(y)), l1_ratio=mix, solver="saga", tol=1e-7, max_iter=20_000
    )
    if theirs.get_params().get("penalty") == "l2":  # before scikit-learn 1.8
        theirs.set_params(penalty="elasticnet")
    ours = ElasticNetModel(False, alpha, mix).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=5e-3)
    assert np.mean((ours.model_.coef_ == 0) == (theirs.coef_ == 0)) > 0.97


@pytest.mark.filterwarnings("ignore:The logistic model did not")  # its optimum is all but infinite
def test_the_logistic_path_stays_finite_on_separable_copies_in_huge_units():
    X = np.repeat(np.arange(20.0)[:, None] * 1e9, 3, axis=1)
    for l1 in (0, 1e-9):
        ((weights, intercept),) = LogisticPath(X, np.arange(20) > 9).along([(l1, 1e-9)])
        assert ((X @ weights[0] + intercept > 0) == (np.arange(20) > 9)).all()


@pytest.mark.parametrize("depth", [1, 3])
def test_a_shallow_tree_has_scikit_learns_leaves(depth):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 4)).round(1), rng.normal(size=400)
    weights = rng.random(400) * (rng.random(400) < 0.7)
    (ours,) = ShallowTrees(X, X[:0]).leaves((y + X[:, 0])[None, None], weights, depth)
    theirs = DecisionTreeRegressor(max_depth=depth).fit(X, y + X[:, 0], weights).apply(X)
    pairs = set(zip(ours[weights > 0], theirs[weights > 0], strict=True))
    assert len(pairs) == len(set(theirs)) == len(set(ours)) > depth


@pytest.mark.slow
@pytest.mark.parametrize("regression", [False, True])
def test_random_cuts_make_scikit_learns_extra_trees(regression):
    """Two forests of so many trees differ only by the noise of their means."""
    rng, trees = np.random.default_rng(0), 1500
    X, new = (np.column_stack([rng.lognormal(size=(80, 3)), np.ones(80)]) for _ in range(2))
    y = (X[:, 0] + rng.normal(size=80) > 1.2).astype(float if regression else int)
    kinds = [
        (RandomCutsClassifier, ExtraTreesClassifier),
        (RandomCutsRegressor, ExtraTreesRegressor),
    ]
    ours = kinds[regression][0](trees, mtry=2, nodesize=1, random_state=0).fit(X, y)
    theirs = kinds[regression][1](trees, max_features=2, random_state=0).fit(X, y)
    method = "predict" if regression else "predict_proba"
    noise = np.sqrt(2 * 0.25 / trees)
    np.testing.assert_allclose(
        getattr(ours, method)(new), getattr(theirs, method)(new), atol=4 * noise
    )
    leaves = np.array([tree.get_n_leaves() for tree in theirs.estimators_])
    assert ours.leaves_ == pytest.approx(leaves.mean(), abs=4 * leaves.std() * np.sqrt(2 / trees))


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_svm_predicts_many_rows_as_libsvm_does(task):
    data, new = table(task), np.random.default_rng(1).normal(size=(1500, table(task).X.shape[1]))
    if task == "regression":
        y = (data.y - data.y.mean()) / data.y.std()
        ours, theirs = SupportVectorRegressor(2, 0.3).fit(data.X, y), SVR(C=2, gamma=0.3)
        np.testing.assert_allclose(ours.predict(new), theirs.fit(data.X, y).predict(new), atol=2e-3)
        return
    theirs = SVC(C=2, gamma=0.3).fit(data.X, data.y)
    ours = SupportVectorClassifier(2, 0.3).fit(data.X, data.y)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-9
    )
    assert (ours.predict(new) == theirs.predict(new)).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("gamma", "unit"), [(0.3, 1), (30, 1), (8, 1e5), (1e-9, 1)])
def test_a_few_rows_get_libsvms_labels_and_order_even_by_its_last_digits(classes, gamma, unit):
    rng = np.random.default_rng(0)
    X, new = (unit * rng.normal(size=(rows, 3)).round(1) for rows in (60, 300))
    y, new = np.arange(60) % classes, np.vstack([new, new[:9], X, np.full((1, 3), 1e200)])
    ours, theirs = SupportVectorClassifier(0.5, gamma).fit(X, y), SVC(C=0.5, gamma=gamma).fit(X, y)
    found, expected = ours.decision_function(new), theirs.decision_function(new)
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert (ours.predict(new) == theirs.predict(new)).all()
    if classes == 2:
        assert (np.unique_inverse(found)[1] == np.unique_inverse(expected)[1]).all()


@pytest.mark.parametrize("p", [1, 2])
def test_many_training_rows_give_the_neighbours_of_scikit_learns_tree(p):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10_203, 6)), rng.integers(3, size=10_203)
    X[::2] = X[::2].round()  # so that some tie
    ours, theirs = (
        kind(7, p=p, weights="distance").fit(X[:-150], y[:-150])
        for kind in (NeighboursClassifier, KNeighborsClassifier)
    )
    new = X[-171:]
    assert ours._beats_tree(len(new))
    np.testing.assert_allclose(ours.kneighbors(new)[0], theirs.kneighbors(new)[0], atol=1e-12)
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-12)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_network_learns_the_weights_of_scikit_learns(task):
    data, is_regression = table(task), task == "regression"
    X, weights = data.X.astype(np.float32), np.linspace(0.5, 1.5, len(data.y), dtype=np.float32)
    ours = Network(is_regression, 8, 2, 0.01, epochs=6, random_state=3).fit(X, data.y, weights)
    rng, batch = np.random.RandomState(3), len(X) // 2
    theirs = (MLPRegressor if is_regression else MLPClassifier)(
        hidden_layer_sizes=(8, 8), alpha=0.01 * batch, batch_size=batch, shuffle=False, max_iter=1
    ).set_params(learning_rate_init=0.01, random_state=rng.randint(2**31))
    rows = np.concatenate([rng.permutation(len(X))[: 2 * batch] for _ in range(6)])
    y = (data.y - data.y.mean()) / data.y.std() if is_regression else data.y
    more = {} if is_regression else {"classes": np.unique(y)}
    theirs.partial_fit(X[rows], y[rows], sample_weight=weights[rows], **more)
    for found, expected in zip(ours.model_.coefs_, theirs.coefs_, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.slow
def test_a_bare_estimator_is_offered_scaled_input_and_a_pipeline_is_left_alone():
    learners = {"bare": SVC(), "piped": make_pipeline(SVC())}
    result = compared(read_table("wine"), learners=learners)
    ways = result.scores.groupby("learner").preprocessing.agg(set)
    assert ways.to_dict() == {"bare": {"raw", "standardised"}, "piped": {"raw"}}
    assert "bare (untuned) is better than piped" in result.findings[0]
    assert "input standardised" in study.fit(result, "bare", verbose=False).card
    obeyed = compared(read_table("wine"), learners=[SVC()], preprocessing="raw")
    assert set(obeyed.scores.preprocessing) == {"raw"}
