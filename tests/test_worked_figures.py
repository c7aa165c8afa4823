"""Published figures, each from one split in R or MATLAB, lie within the spread of our repeats."""

import numpy as np
from sklearn.ensemble import BaggingRegressor
from sklearn.tree import DecisionTreeRegressor
from support import learner, record_of

from study.core.dataset import make_dataset
from study.data.packaged.catalog import load_packaged, read_table
from study.learners.user.estimators import learner_from_object


def repeats(name, model, count, **changes):
    dataset = load_packaged(name)
    return [record_of(dataset, model, repeat=r, folds=2, **changes) for r in range(count)]


def spread(records, measure):
    values = [record.measures[measure] for record in records]
    return min(values), max(values)


def within(published, bounds):
    return bounds[0] <= published <= bounds[1]


def test_bagged_logistic_models_on_heart_statlog():
    records = repeats(
        "heart-statlog", "bagged-logistic", 30, test_fraction=0.15, preprocessing="standardised"
    )
    assert within(1 - 0.88, spread(records, "training_error"))
    assert within(1 - 0.925, spread(records, "error"))


def test_a_forest_on_credit_g():
    forest = learner(
        "rf", params={"tuning": "grid"}, grid={"ntree": 100, "mtry": 15, "nodesize": 1}
    )
    records = repeats("credit-g", forest, 10, test_fraction=0.1, preprocessing="raw")
    assert within(0.2367, spread(records, "out_of_bag_error"))
    assert within(1 - 0.78, spread(records, "error"))


def test_one_network_of_one_hidden_unit_on_magic():
    network = learner("adaboost-nn", params={"n_estimators": 1})
    records = repeats("magic", network, 10, test_fraction=0.2, preprocessing="standardised")
    assert within(1 - 0.7867, spread(records, "error"))


def test_single_trees_on_iris():
    forest = learner("weighted-vote-forest", params={"ntree": 10})
    errors = np.array(
        [r.details["tree_errors"] for r in repeats("iris", forest, 10, test_fraction=0.3)]
    )
    assert errors.min(axis=1).min() == 0
    assert within(0.15, (errors.max(axis=1).min(), errors.max()))


def test_bagging_on_skillcraft_matches_once_its_trees_stop_as_rparts_do():
    table = read_table("skillcraft").dropna()
    dataset = make_dataset("skillcraft", table.iloc[:, :-1], table.iloc[:, -1], regression=True)
    tree = DecisionTreeRegressor(min_impurity_decrease=0.01 * dataset.y.var(), min_samples_split=20)
    bagged = learner_from_object("bagged", BaggingRegressor(tree, 25))
    keys = {"folds": 2, "test_fraction": 0.2, "preprocessing": "raw"}
    records = [record_of(dataset, bagged, repeat=repeat, **keys) for repeat in range(10)]
    assert within(677, spread(records, "sse"))
