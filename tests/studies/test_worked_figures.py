"""Whole trials against figures published from R or MATLAB, and against independent estimates.

A published figure comes from one split, and so says little if that split scored few rows. Those
measures are instead set against another estimate, made on each of our own splits.
"""

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import learner, record_of

from study.core.dataset import make_dataset
from study.data.packaged.catalog import load_packaged, read_table
from study.learners.user.estimators import learner_from_object

STANDARD_ERRORS = 3  # which a normal estimate exceeds once in 370 times


def repeats(dataset, model, count, **changes):
    return [record_of(dataset, model, repeat=r, folds=2, **changes) for r in range(count)]


def measured(records, measure):
    return np.array([record.measures[measure] for record in records])


def one_more_split(values):
    """What another split may give: its own noise, and that of our mean."""
    error = values.std(ddof=1) * np.sqrt(1 + 1 / len(values))
    return pytest.approx(values.mean(), abs=STANDARD_ERRORS * error)


def assert_same_mean(ours, theirs):
    """Of two estimates that are paired by split."""
    error = stats.sem(np.subtract(ours, theirs))
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=STANDARD_ERRORS * error)


def training_rows(dataset, record):
    return np.delete(np.arange(len(dataset.y)), record.rows)


def error_of_bagging_by_hand(dataset, record, rng):
    train, test, y = training_rows(dataset, record), record.rows, dataset.y
    X = StandardScaler().fit(dataset.X[train]).transform(dataset.X)
    bags = rng.choice(train, (11, len(train)))
    probabilities = sum(
        LogisticRegression().fit(X[bag], y[bag]).predict_proba(X[test]) for bag in bags
    )
    return np.mean(probabilities.argmax(axis=1) != y[test])


@pytest.mark.slow
def test_bagged_logistic_models_on_heart_statlog():
    dataset, rng = load_packaged("heart-statlog"), np.random.default_rng(0)
    records = repeats(
        dataset, "bagged-logistic", 30, test_fraction=0.15, preprocessing="standardised"
    )
    assert one_more_split(measured(records, "training_error")) == 1 - 0.88
    assert one_more_split(measured(records, "out_of_bag_error")) == 1 - 0.80
    by_hand = [error_of_bagging_by_hand(dataset, record, rng) for record in records]
    assert_same_mean(measured(records, "error"), by_hand)


@pytest.mark.slow
def test_a_forest_on_credit_g():
    forest = learner(
        "rf", params={"tuning": "grid"}, grid={"ntree": 100, "mtry": 15, "nodesize": 1}
    )
    records = repeats(load_packaged("credit-g"), forest, 30, test_fraction=0.1, preprocessing="raw")
    out_of_bag = measured(records, "out_of_bag_error")
    assert one_more_split(out_of_bag) == 0.2367
    assert_same_mean(measured(records, "error"), out_of_bag)  # both are errors on unseen rows


@pytest.mark.slow
def test_one_network_of_one_hidden_unit_on_magic():
    dataset, network = load_packaged("magic"), learner("adaboost-nn", params={"n_estimators": 1})
    records = repeats(dataset, network, 10, test_fraction=0.2, preprocessing="standardised")
    assert one_more_split(measured(records, "error")) == 1 - 0.7867


def error_of_a_scikit_learn_tree(dataset, record, rng):
    """On the training rows that its bootstrap left out."""
    train = training_rows(dataset, record)
    bag = rng.choice(train, len(train))
    tree = DecisionTreeClassifier(max_features="sqrt", random_state=rng.integers(2**31))
    unseen = np.setdiff1d(train, bag)
    tree.fit(dataset.X[bag], dataset.y[bag])
    return np.mean(tree.predict(dataset.X[unseen]) != dataset.y[unseen])


@pytest.mark.slow
def test_single_trees_on_iris():
    dataset, rng = load_packaged("iris"), np.random.default_rng(0)
    forest = learner("weighted-vote-forest", params={"ntree": 10})
    records = repeats(dataset, forest, 30, test_fraction=0.3, preprocessing="raw")
    theirs = [
        np.mean([error_of_a_scikit_learn_tree(dataset, record, rng) for _ in range(10)])
        for record in records
    ]
    assert_same_mean([np.mean(record.details["tree_errors"]) for record in records], theirs)


@pytest.mark.slow
def test_bagging_on_skillcraft_matches_once_its_trees_stop_as_rparts_do():
    table = read_table("skillcraft").dropna()
    dataset = make_dataset("skillcraft", table.iloc[:, :-1], table.iloc[:, -1], regression=True)
    tree = DecisionTreeRegressor(min_impurity_decrease=0.01 * dataset.y.var(), min_samples_split=20)
    bagged = learner_from_object("bagged", BaggingRegressor(tree, 25))
    records = repeats(dataset, bagged, 10, test_fraction=0.2, preprocessing="raw")
    assert one_more_split(measured(records, "sse")) == 677
