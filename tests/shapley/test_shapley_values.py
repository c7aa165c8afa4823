"""Shapley values against their definition: a sum over every subset of the columns."""

from dataclasses import replace
from itertools import product
from math import factorial
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import study
from study.evaluation.preprocessing import Preprocessor
from study.learners.forest.estimators import ForestClassifier, ForestRegressor
from study.learners.general.catboost import CatBoost
from study.learners.general.lightgbm import LightGBM
from study.learners.general.xgboost import XGBoost
from study.learners.svm.estimators import SupportVectorClassifier, SupportVectorRegressor
from study.learners.user.wrapper import OwnEstimator
from study.shapley import sampling
from study.shapley.rbf import TOLERANCE, RbfSum
from study.shapley.trees import TreeSum
from study.shapley.values import Explainer, Predictor

MODELS = Path(__file__).parent.parent / "files" / "models"
CATEGORICAL = np.array([False, False, False, True, True, False])


def brute_force(function, rows, background):
    """As [row, column, output]."""
    count = rows.shape[1]
    subsets = np.array(list(product([False, True], repeat=count)))
    mixed = np.where(subsets[:, None, None], rows[:, None], background).reshape(-1, count)
    worth = function(mixed).reshape(len(subsets), len(rows), len(background), -1).mean(axis=2)
    values = np.zeros((len(rows), count, worth.shape[-1]))
    for column in range(count):
        without = np.flatnonzero(~subsets[:, column])
        sizes = subsets[without].sum(axis=1).tolist()
        weights = [factorial(s) * factorial(count - s - 1) / factorial(count) for s in sizes]
        gains = worth[without + 2 ** (count - 1 - column)] - worth[without]
        values[:, column] = np.tensordot(weights, gains, 1)
    return values


def table(classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 6))
    X[:, 3], X[:, 4] = rng.integers(40, size=300), rng.integers(3, size=300)
    y = X[:, 0] * X[:, 1] + X[:, 2] + 2 * (X[:, 3] % 3 == 0) + rng.normal(size=300)
    X[::5, 0] = X[::7, 3] = np.nan
    y[::5] += 2
    return X, np.argsort(np.argsort(y)) * classes // 300 if classes else 100 * y


def fitted(estimator, classes, encoding="codes", steps=()):
    X, y = table(classes)
    kind = "scaled" if encoding == "one-hot" else "raw"
    marked = None if encoding == "frame" else np.isnan(X).any(axis=0)
    preprocessor = Preprocessor(CATEGORICAL, kind, 3.0, encoding, marked, transformers=steps)
    estimator.fit(*preprocessor.fit_resample(X, y))
    return Predictor(preprocessor, estimator, classes, 0 if classes == 2 else None, None, None, 2.0)


def assert_exact(predictor, rows=None, background=None):
    if rows is None:
        rows, background = table(0)[0][:8], table(0)[0][5:15]
    explainer = Explainer(predictor, background)
    found = explainer.explain(rows)
    assert explainer.is_exact and found.errors is None
    expected = brute_force(explainer.outputs, rows, background)
    limit = 1e-9 * max(1, np.abs(expected).max())
    assert np.abs(found.values - expected).max() < limit
    assert np.abs(found.base + found.values.sum(axis=1) - found.output).max() < limit
    return found


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_deep_forests_with_categories_and_missing_cells(classes):
    kind = ForestClassifier if classes else ForestRegressor
    forest = kind(6, nodesize=1, categorical=[3, 4, 6], random_state=0)
    assert assert_exact(fitted(forest, classes)).values.any()


@pytest.mark.parametrize(("classes", "encoding"), [(0, "frame"), (2, "codes"), (3, "frame")])
def test_lightgbm_with_sets_of_levels_and_missing_values(classes, encoding):
    pytest.importorskip("lightgbm")
    model = LightGBM(not classes, 6, min_child_samples=3, categorical=[3, 4])
    predictor, X = fitted(model, classes, encoding), table(0)[0]
    assert "cat_threshold" in model.booster_.model_to_string()
    X[1, 2], X[2, 3], X[3, 4] = np.nan, 500, np.nan  # none of which it has met
    assert_exact(predictor, X[:8], X[5:15])


@pytest.mark.parametrize("kind", [XGBoost, CatBoost])
@pytest.mark.parametrize(("classes", "encoding"), [(0, "frame"), (2, "codes"), (3, "frame")])
def test_xgboost_and_catboost_with_sets_of_levels_and_missing_values(kind, classes, encoding):
    model = kind(not classes, 6, categorical=[3, 4])
    predictor, X = fitted(model, classes, encoding), table(0)[0]
    assert model.trees_["bits"].any()
    X[1, 2], X[2, 3], X[3, 4] = np.nan, 500, np.nan
    assert assert_exact(predictor, X[:8], X[5:15]).values.any()


def test_a_tree_of_scikit_learn_with_missing_values():
    assert_exact(fitted(DecisionTreeRegressor(random_state=0), 0, "frame"))


@pytest.mark.parametrize(("classes", "gamma"), [(0, 0.5), (2, 0.01), (2, 8), (2, 500), (4, 2)])
def test_svms_move_a_columns_inputs_together(classes, gamma):
    kind = SupportVectorClassifier if classes else SupportVectorRegressor
    assert assert_exact(fitted(kind(8, gamma), classes, "one-hot")).values.any()


@pytest.mark.kernels
@pytest.mark.parametrize("gamma", [0.001, 0.05, 0.5, 5, 50])
def test_fewer_nodes_keep_their_bound(gamma):
    rng = np.random.default_rng(1)
    vectors, weights = rng.random((19, 14)), rng.normal(size=(1, 19))
    rows, background = vectors[:1], np.vstack([vectors[1], 1 - vectors[0]])

    def function(X):
        return np.exp(-gamma * ((X[:, None] - vectors) ** 2).sum(axis=-1)) @ weights.T

    found = RbfSum(vectors, weights, gamma).values(rows, background, np.arange(14), np.arange(1))
    assert np.abs(found - brute_force(function, rows, background)).sum() < TOLERANCE


@pytest.mark.parametrize("gamma", [0.01, 0.3, 30])
def test_a_wide_kernel_shares_equally_among_equal_columns(gamma):
    """Six nodes would be far off here at a large Gamma."""
    row, other = np.zeros((1, 200)), np.ones((1, 200))
    found = RbfSum(row, np.ones((1, 1)), gamma).values(row, other, np.arange(200), np.arange(1))
    assert np.abs(found - (1 - np.exp(-200 * gamma)) / 200).sum() < TOLERANCE


@pytest.mark.kernels
def test_a_path_of_more_columns_than_a_word_has_bits():
    """The one leaf needs all 150 columns above 0, so the columns that decide share it equally."""
    splits = np.arange(150)
    chain = TreeSum(
        np.zeros(1, int),
        np.append(splits, [-1, -1]),
        np.column_stack([np.full(152, 151), np.arange(152) + 1]),
        np.zeros(152),
        np.zeros(152, bool),
        np.zeros((152, 2), int),
        np.zeros(0, bool),
        csr_array(np.eye(152)[:, [150]]),
    )
    rows, background, expected = np.ones((3, 150)), np.ones((1, 150)), np.zeros((3, 150))
    background[0, [3, 70, 149]] = rows[1, 130] = rows[2, 70] = 0
    expected[0, [3, 70, 149]] = 1 / 3
    expected[1, [3, 70, 149]], expected[1, 130] = 1 / 12, -1 / 4
    found = chain.values(rows, background, splits, np.arange(1))
    assert found[..., 0] == pytest.approx(expected)


@pytest.mark.parametrize("labels", [("b", "a"), ("c", "a", "b")])
def test_a_users_model_with_another_order_of_classes(labels):
    model = OwnEstimator(LogisticRegression(), None, labels, numbered=False)
    predictor = fitted(model, len(labels), "one-hot")
    found = assert_exact(predictor)
    logs = np.log(model.predict_proba(predictor.preprocessor.transform(table(0)[0][:8])))
    expected = logs[:, :1] - logs[:, 1:] if len(labels) == 2 else logs - logs.mean(1)[:, None]
    assert found.output == pytest.approx(expected)


SAVED = [
    "format-1/svm-binary",
    "format-1/rf-multiclass",
    "format-1/svm-own-solver-multiclass",
    "format-1/rf-engine-sklearn-multiclass",
    "format-2-risks/svm-binary",
    "format-2-risks/logistic-multiclass",
    "format-2-risks/adaboost-binary",
    "format-2-fast/extra-trees-regression",
    "format-2-every-learner/bagging-multiclass",
    "format-2-every-learner/elastic-net-regression",
    "format-2-every-learner/gbdt-exponential-binary",
    "format-2-every-learner/gbdt-multiclass",
    "format-2-every-learner/weighted-vote-forest-binary",
    "format-4/selected-svm-binary",
    "format-4/sparse-net-regression",
    "format-4/sparse-net-behind-step-binary",
]


def saved(path):
    model = study.load_model(path)
    classes = len(model.labels)
    positive = model._positive_code() if classes == 2 else None
    parts = model.risks, model.calibrator, model.unit
    return Predictor(model.preprocessor, model.estimator, classes, positive, *parts)


def assert_saved_model(predictor):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.uniform(0, 4, (16, 2)), rng.integers(11, size=16)])
    X[::4, 1] = X[::5, 2] = np.nan
    is_categorical = predictor.preprocessor.categorical  # a model may have kept only some columns
    X = X[:, np.where(is_categorical, 2, np.arange(len(is_categorical)) % 2)]
    found = assert_exact(predictor, X[:8], X[8:])
    predicted = predictor.predictions(predictor.preprocessor.transform(X[:8]))
    if "log-odds" in found.scale:
        assert 1 / (1 + np.exp(-found.output)) == pytest.approx(predicted)
    elif "log-probability" in found.scale:
        assert found.output == pytest.approx(np.log(predicted) - np.log(predicted).mean(1)[:, None])
    elif not predictor.classes:
        assert found.output == pytest.approx(predicted)


@pytest.mark.parametrize("name", SAVED)
def test_saved_models_are_exact_on_the_scale_that_they_state(name):
    assert_saved_model(saved(MODELS / f"{name}.skops"))


def test_a_model_of_no_columns_is_all_base():
    predictor, X = saved(MODELS / "format-4/empty-net-multiclass.skops"), np.zeros((4, 0))
    found = Explainer(predictor, X).explain(X)
    assert found.values.shape == (4, 0, 3) and found.errors is None
    assert found.output == pytest.approx(np.tile(found.base, (4, 1)))


def test_the_log_odds_follow_the_positive_class():
    predictor = saved(MODELS / "format-2-risks/svm-binary.skops")
    assert_saved_model(replace(predictor, positive=1 - predictor.positive))


def test_columns_that_a_step_drops_get_nothing():
    steps = [StandardScaler(), SelectKBest(f_regression, k=2)]
    predictor = fitted(SupportVectorRegressor(), 0, "one-hot", steps)
    is_used = assert_exact(predictor).values.any(axis=(0, 2))
    assert np.flatnonzero(is_used).tolist() == np.unique(predictor.preprocessor.sources_).tolist()


@pytest.mark.parametrize("step", [PCA(4), Normalizer()])
def test_a_step_that_mixes_columns_is_sampled_on_the_learners_scale(step):
    X = table(0)[0]
    explainer = Explainer(fitted(SupportVectorClassifier(8, 2), 2, "one-hot", [step]), X[5:25])
    found = explainer.explain(X[:3])
    assert not explainer.is_exact and found.scale == "the log-odds of the risk"
    assert found.base + found.values.sum(axis=1) == pytest.approx(found.output)
    missed = np.abs(found.values - brute_force(explainer.outputs, X[:3], X[5:25]))
    assert (missed <= 5 * found.errors + 1e-12).all()


@pytest.mark.parametrize("effort", [0.3, 0.1])
def test_standard_errors_match_the_real_errors(effort):
    X, predictor = table(0)[0], fitted(KNeighborsRegressor(), 0, "one-hot")
    expected = brute_force(Explainer(predictor, X[5:35]).outputs, X[:2], X[5:35])
    runs = [Explainer(predictor, X[5:35], seed, effort).explain(X[:2]) for seed in range(20)]
    real = np.sqrt(np.mean([(run.values - expected) ** 2 for run in runs]))
    assert 2 / 3 < np.sqrt(np.mean([run.errors**2 for run in runs])) / real < 3 / 2
    assert runs[0].base + runs[0].values.sum(axis=1) == pytest.approx(runs[0].output)


def test_sampling_is_bounded_on_a_wide_table_and_ignores_the_batch():
    X, asked = np.random.default_rng(0).normal(size=(40, 500)), []

    def function(rows):
        asked.append(len(rows))
        return rows[:, :1] * rows[:, 1:2]

    sampler = sampling.Sampler(function, X, np.arange(500), 0, 0.5)
    asked.clear()
    values, _ = sampler.estimate(X[:2], X[:2, :1] * X[:2, 1:2])
    assert sum(asked) <= 2 * 0.5 * sampling.CALLS_FOR_A_ROW
    assert np.abs(values[:, 2:]).max() < 1e-12
    assert np.array_equal(sampler.estimate(X[1:2], function(X[1:2]))[0], values[1:])
