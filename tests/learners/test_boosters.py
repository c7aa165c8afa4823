"""`xgboost` and `catboost` keep their trees as plain arrays, which answer as the packages do."""

import sys

import numpy as np
import pytest
from support import ROOT, compared

import study
from study.core.errors import StudyError
from study.learners.general._converted_booster import check_booster, single_precision
from study.learners.general.catboost import CatBoost
from study.learners.general.xgboost import XGBoost
from study.learners.saved_classes import Damaged

BOTH = pytest.mark.parametrize("kind", [XGBoost, CatBoost])
CATEGORICAL = [1, 3, 4]


def mixed_rows(classes, rows=300, levels=30, seed=0):
    """Numbers with ties and gaps, and categories of 3, of `levels` and of 2 levels."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6)).round(1)
    X[:, CATEGORICAL] = rng.integers([3, levels, 2], size=(rows, 3))
    signal = X[:, 0] + (X[:, 1] == 1) + X[:, 2] + 2 * (X[:, 3] % 3 == 0) - X[:, 4] + X[:, 5]
    gaps = rng.random((rows, 2)) < 0.1
    X[:, 2:4][gaps] = np.nan
    signal += 2 * gaps.sum(axis=1)
    return X, signal.argsort().argsort() * classes // rows if classes else signal


@BOTH
@pytest.mark.parametrize(("classes", "levels"), [(0, 30), (2, 30), (3, 30), (5, 30), (5, 500)])
def test_the_plain_trees_score_new_rows_as_the_package_does(kind, classes, levels):
    X, y = mixed_rows(classes, 300 if levels < 300 else 600, levels)
    weights, new = np.linspace(0.2, 2, len(y)), mixed_rows(classes, levels=levels + 9, seed=1)[0]
    new[:6][np.eye(6, dtype=bool)], new[6:8, 0], new[8, 1] = np.nan, [1e300, -np.inf], 4000
    model = kind(not classes, 8, 0.5, categorical=CATEGORICAL).fit(X, y, weights)
    rows = model.training_rows(X, y, weights)
    (theirs,) = model.staged_scores(rows, single_precision(new), [8])
    ours = model.decision_function(new) if classes else (model.predict(new) - y.mean()) / y.std()
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert {0, 2, 3} <= set(model.trees_["inputs"])
    check_booster(model)


def test_catboost_starts_over_with_the_same_first_rounds(monkeypatch):
    monkeypatch.setattr("study.learners.general.catboost.FIRST_ROUNDS", 3)
    (X, y), model = mixed_rows(2), CatBoost(False, categorical=CATEGORICAL)
    counts = [2, 3, 5, 9]
    staged = list(model.staged_scores(model.training_rows(X, y, None), single_precision(X), counts))
    refits = [model.set_params(n_estimators=n).fit(X, y).decision_function(X) for n in counts]
    np.testing.assert_allclose(staged, refits, atol=1e-6)


@BOTH
def test_without_a_varying_column_or_target_it_predicts_the_weighted_mean(kind):
    X, y, weights = np.ones((6, 2)), np.array([0, 0, 0, 1, 1, 2]), [1, 1, 1, 1, 1, 5]
    shares = kind(False).fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(shares, [[0.3, 0.2, 0.5]] * 6)
    np.testing.assert_allclose(kind(True).fit(X, y, weights).predict(X), 1.2)
    assert kind(True).fit(np.eye(6), np.full(6, 7.0)).predict(np.eye(6)).tolist() == [7] * 6


@BOTH
def test_it_prints_nothing_and_writes_no_file(kind, here, capfd):
    for classes in (0, 2, 5):
        kind(not classes, 3, categorical=CATEGORICAL).fit(*mixed_rows(classes))
    assert capfd.readouterr() == ("", "") and not list(here.iterdir())


@pytest.mark.parametrize(
    ("array", "value", "problem"),
    [
        ("roots", 10**6, "root"),
        ("inputs", 6, "column"),
        ("children", 10**6, "child"),
        ("children", 0, "backwards"),
        ("sets", 10**6, "level set"),
        ("sets", -1, "level set"),
    ],
)
def test_damaged_trees_are_refused(array, value, problem):
    model = XGBoost(False, 2, categorical=CATEGORICAL).fit(*mixed_rows(2))
    model.trees_[array][0] = value
    with pytest.raises(Damaged, match=problem):
        check_booster(model)


def test_a_grid_without_rounds_is_refused_before_the_run():
    with pytest.raises(StudyError, match="'n_estimators' parameter of CatBoost must be an int"):
        compared("iris", learners=["catboost"], grids={"catboost": {"n_estimators": [0, 5]}})


@pytest.mark.parametrize("name", ["xgboost", "catboost"])
def test_a_missing_package_is_named_before_the_run(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(StudyError, match=f"Install it with `pip install {name}"):
        compared("iris", learners=[name])


@pytest.mark.parametrize("name", ["xgboost", "catboost"])
def test_a_saved_model_predicts_without_its_package(name, monkeypatch):
    models = ROOT / "tests/files/models"
    arguments = models / f"format-4-boosters/{name}-multiclass.skops", models / "new-rows.csv"
    expected = study.predict(*arguments, verbose=False)
    monkeypatch.setitem(sys.modules, name, None)
    assert study.predict(*arguments, verbose=False).equals(expected)
