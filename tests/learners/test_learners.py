import pickle
from dataclasses import replace

import cloudpickle
import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier
from support import awkward, blobs, cut_down, learner, planned, record_of, trial_on

from study.core.errors import StudyError
from study.data.packaged.catalog import load_packaged
from study.evaluation.remedies import REMEDIES
from study.evaluation.treatments import make_split
from study.learners.ensemble_studies._ordered_tree import OrderedTree, grow_ordered, ordered_labels
from study.learners.ensemble_studies.boosting_variants import LogCoshBoosting, log_cosh_objective
from study.learners.ensemble_studies.weighted_forests import HardFirstForest, hard_first_order
from study.learners.inspection import inspect_bagging
from study.learners.problem import Training
from study.learners.registry import LEARNERS
from study.metrics.registry import METRICS
from study.running.fitting import make_problem, tune_and_fit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name, entry in LEARNERS.items() for task in entry.tasks]
)
def test_the_contract_of_every_learner(name, task):
    dataset, model = awkward(task), cut_down(name)
    metric = {"binary": "auc", "multiclass": "error", "regression": "rmse"}[task]
    first = record_of(dataset, model, metric=metric)
    again = record_of(dataset, cloudpickle.loads(cloudpickle.dumps(model)), metric=metric)
    assert replace(again, seconds=0) == replace(first, seconds=0)
    fitting = {n for n, m in METRICS.items() if task in m.tasks and m.response != "probabilities"}
    assert np.isfinite([first.cv_score, *(first.measures[name] for name in fitting)]).all()
    if name not in ("majority", "isolation-forest"):
        assert first.test_score > 0.8 if metric == "auc" else first.test_score < 0.37

    trial = trial_on(dataset)
    split = make_split(dataset, trial)
    problem = make_problem(trial, dataset, model, split)
    if model.members:  # its parameters are weights, which alone make no model
        blend = tune_and_fit(trial, dataset, model, split)
        fitted, training = blend.model, blend.training
    else:
        training = problem.training()
        fitted = model.fitter(problem)(first.params, training, 0)
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(restored.predict(training.X), fitted.predict(training.X))


def test_hard_first_begins_with_what_separates_the_most_confused_pair():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 200)
    X = rng.normal(size=(600, 3))
    X[:, 0] += 20 * (y == 0)  # by far the best split, but for the easy class
    X[:, 2] += 1.0 * (y == 2)
    assert hard_first_order(X, y, np.ones(600)).tolist() == [2, 0, 1]
    for tree in HardFirstForest(3, random_state=0).fit(X, y).estimators_:
        assert [tree.attribute[0], *tree.attribute[1:3]] == [2, 0, 0]


def test_an_ordered_tree_on_one_attribute_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, scored = rng.integers(1000, size=(2, 200, 1)).astype(np.float32)
    y, weights = rng.integers(3, size=200), rng.random(200)
    tree = OrderedTree(np.full(401, -1), np.zeros(401), *np.zeros((2, 401), np.int64))
    grow_ordered(np.array(X.T, float, order="C"), y, weights, np.arange(1), 10, tree)
    expected = DecisionTreeClassifier(min_samples_split=11).fit(X, y, weights).predict(scored)
    np.testing.assert_array_equal(ordered_labels(tree, scored), expected)


def test_log_cosh_has_its_gradient_and_shrugs_off_outliers():
    residual = np.linspace(-4, 4, 9)
    slope = (np.log(np.cosh(residual + 1e-6)) - np.log(np.cosh(residual - 1e-6))) / 2e-6
    np.testing.assert_allclose(log_cosh_objective(np.zeros(9), residual)[0], slope, atol=1e-6)
    X = np.random.default_rng(0).normal(size=(300, 1))
    y = 1000 * X[:, 0] + 1e5 * (np.arange(300) % 20 == 0)
    assert np.abs(LogCoshBoosting(40).fit(X, y).predict(X) - 1000 * X[:, 0]).mean() < 200


@pytest.mark.parametrize(
    ("name", "data", "estimator"),
    [("adaboost", "sonar", AdaBoostClassifier), ("gbdt", "diabetes", GradientBoostingRegressor)],
)
def test_staged_and_warm_started_scores_equal_refits(name, data, estimator):
    dataset, model = load_packaged(data), learner(name, grid={"n_estimators": [3, 10, 20]})
    trial = trial_on(dataset, engine="sklearn")
    problem = make_problem(trial, dataset, model, make_split(dataset, trial))
    refits = [
        np.array(
            [
                estimator(n_estimators=n, random_state=seed, **model.params)
                .fit(fold.X, fold.y)
                .predict(scored)
                for n in (3, 10, 20)
            ]
        )
        for fold, scored, seed in problem.each_fold()
    ]
    np.testing.assert_allclose(
        model.tune(problem).surface["scores"], problem.cv_scores(refits), atol=1e-6
    )


def test_baggings_out_of_bag_error_is_scikit_learns():
    data = load_packaged("glass")
    model = BaggingClassifier(n_estimators=40, oob_score=True, random_state=0).fit(data.X, data.y)
    measures = inspect_bagging(model, Training(data.X, data.y, None, None)).measures
    assert measures["out_of_bag_error"] == pytest.approx(1 - model.oob_score_)
    assert measures["out_of_bag_share"] == pytest.approx((1 - 1 / 214) ** 214, abs=0.01)


@pytest.mark.parametrize("name", ["rf", "svm"])
def test_smote_on_pure_noise_stays_at_chance(name):
    records = [
        record_of(blobs((180, 20), shift=0, seed=seed), name, remedy="smote", metric="auc")
        for seed in range(16)
    ]
    assert np.mean([record.test_score for record in records]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([record.cv_score for record in records]) < 0.65  # leaked, it would pass 0.9
    assert not any("out_of_bag" in key for r in records for key in (*r.measures, *r.details))


@pytest.mark.parametrize("name", ["credit-g", "tic-tac-toe"])
def test_smote_invents_no_category(name):
    data = load_packaged(name)
    X, y = REMEDIES["smote"].resample(data.X, data.y, data.categorical, 0)
    assert np.bincount(y).tolist() == [data.class_counts.max()] * 2
    for column in np.flatnonzero(data.categorical):
        minority = data.positive
        assert set(X[y == minority, column]) <= set(data.X[data.y == minority, column])


def test_smote_says_how_many_rows_it_needs():
    with pytest.raises(StudyError, match=r"blobs: SMOTE needs 6 rows .* has 3"):
        planned([blobs((60, 6))], experiments=["remedies"])


@pytest.mark.parametrize("name", ["svm", "rf"])
@pytest.mark.parametrize("remedy", ["class-weights", "undersample", "oversample"])
def test_remedies_raise_the_minoritys_recall(name, remedy):
    dataset = blobs((400, 50), shift=0.5)
    model = learner(
        name, grid={"ntree": 30, "nodesize": 20} if name == "rf" else {"cost": 1, "gamma": 1}
    )
    plain, helped = (
        record_of(dataset, model, remedy=r).measures["recall"] for r in ("none", remedy)
    )
    assert helped > plain + 0.15


def test_the_isolation_forest_finds_an_anomalous_minority_of_either_name():
    for counts in ((150, 15), (15, 150)):
        assert (
            record_of(blobs(counts, shift=4), cut_down("isolation-forest"), metric="auc").test_score
            > 0.9
        )
