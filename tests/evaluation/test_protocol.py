from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from support import blobs, learner, prepared_study, record_of, trial_on

from study.core.dataset import make_dataset
from study.core.errors import StudyError
from study.data.packaged.catalog import catalog, load_packaged, read_table
from study.evaluation.folds import draw_folds, hold_out
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.treatments import make_split
from study.learners.forest.search import settled
from study.learners.search import choose_winner
from study.metrics.registry import METRICS
from study.running.fitting import make_problem
from study.running.one_trial import run_trial


def split_of(name, **changes):
    dataset = load_packaged(name) if isinstance(name, str) else name
    return dataset, make_split(dataset, trial_on(dataset, **changes))


@pytest.mark.parametrize("name", catalog())
def test_packaged_tables_match_their_catalog(name):
    dataset, entry = load_packaged(name), catalog()[name]
    assert (dataset.X.shape, dataset.task) == ((entry.rows, entry.features), entry.task)
    assert dataset.credit and dataset.doi


def test_the_fingerprint_ignores_order_names_and_number_types_but_no_cell():
    table = read_table("balance-scale")
    X, y = table.drop(columns="class") - 1, table["class"]
    other = X.astype("uint8").set_axis(list("abcd"), axis=1).sample(frac=1, random_state=0)
    fingerprint = make_dataset("a", X, y).fingerprint
    assert make_dataset("b", other, y[other.index]).fingerprint == fingerprint
    assert make_dataset("c", X.mask(X == 0, -0.0), y).fingerprint == fingerprint
    X.iloc[3, 2] += 1e-9
    assert make_dataset("a", X, y).fingerprint != fingerprint


def test_the_papers_plan():
    plan = prepared_study("paper").run.plan
    counts = pd.Series([cell.experiment for cell in plan]).value_counts()
    assert counts.to_dict() == {"generalisation": 1000, "noise": 400, "imbalance": 400}
    noisy = {catalog()[cell.dataset].number for cell in plan if cell.experiment == "noise"}
    assert noisy == set(range(1, 21, 2))
    # With no numeric column, every preprocessing is the same trial.
    vote = {
        t.key for s, t in plan.items() if (s.dataset, s.experiment) == ("vote", "generalisation")
    }
    assert len(vote) == 2 * 10


@given(st.lists(st.integers(2, 60), min_size=2, max_size=6), st.integers(0, 999))
def test_splits_and_folds_are_stratified(counts, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    test, folds = hold_out(y, None, 1 / 3, seed), draw_folds(y, None, 4, seed)
    assert test.sum() == round(len(y) / 3)
    assert np.ptp(np.bincount(folds, minlength=4)) <= 1
    for k, count in enumerate(counts):
        assert abs(test[y == k].sum() - count * test.mean()) < 1
        assert np.ptp(np.bincount(folds[y == k], minlength=4)) <= 1


@pytest.mark.parametrize("repeat", range(3))
def test_a_group_stays_on_one_side_of_every_split(repeat):
    groups = pd.Series(np.random.default_rng(0).integers(25, size=120))
    dataset, split = split_of(blobs(groups=groups), repeat=repeat)
    assert not set(dataset.groups[split.train]) & set(dataset.groups[split.test])
    assert pd.Series(split.folds).groupby(dataset.groups[split.train]).nunique().max() == 1


def test_learners_and_preprocessings_share_their_split_and_repeats_do_not():
    noisy = {"treatment": "label-noise", "level": 0.05}
    first = split_of("sonar", **noisy)[1].digest
    assert (
        split_of("sonar", learner_digest="other", preprocessing="raw", **noisy)[1].digest == first
    )
    assert split_of("sonar", repeat=1, **noisy)[1].digest != first
    assert split_of("sonar", seed=1, **noisy)[1].digest != first


@pytest.mark.parametrize(
    ("name", "level", "rows"),
    [("sonar", 0.05, 7), ("vote", 0.05, 15), ("segment", 0.05, 77), ("iris", 0.001, 1)],
)
def test_noise_changes_exactly_the_stated_rows(name, level, rows):
    # vote trains on 290 rows, and 14.5 rounds up.
    (_, clean), (dataset, noisy) = (
        split_of(name),
        split_of(name, treatment="label-noise", level=level),
    )
    assert (noisy.y != dataset.y[noisy.train]).sum() == noisy.changed == rows
    np.testing.assert_array_equal(noisy.folds, clean.folds)
    np.testing.assert_array_equal(noisy.test, clean.test)


def test_noise_is_nested_from_level_to_level():
    (dataset, low), (_, high) = (
        split_of("glass", treatment="label-noise", level=x) for x in (0.05, 0.2)
    )
    changed = low.y != dataset.y[low.train]
    np.testing.assert_array_equal(high.y[changed], low.y[changed])


def test_shuffled_noise_keeps_the_class_counts():
    options = {"treatment": "label-noise", "level": 0.2, "treatment_options": {"noise": "shuffle"}}
    dataset, split = split_of("vehicle", **options)
    assert sorted(split.y) == sorted(dataset.y[split.train])
    assert 0 < split.changed == (split.y != dataset.y[split.train]).sum() < 113


def test_deletion_leaves_the_stated_ratio_and_then_draws_folds():
    dataset, split = split_of(
        "heart-statlog", treatment="imbalance", level=0.3, metric="auc", folds=10
    )
    assert np.bincount(split.y).tolist() == [100, 30]
    assert (split.changed, split.untreated_rows) == (50, 180)
    assert np.bincount(dataset.y[split.test]).tolist() == [50, 40]
    assert np.bincount(split.folds[split.y == 1]).tolist() == [3] * 10
    assert split_of("credit-g", treatment="imbalance", level=0.3)[1].changed == 0  # 300 : 700


def test_missing_cells_and_outliers_touch_exactly_their_share():
    _, blanked = split_of("iris", treatment="missing-cells", level=0.1)
    assert np.isnan(blanked.X).sum() == 40
    dataset, moved = split_of("diabetes", treatment="target-outliers", level=0.05)
    shifts = np.abs(moved.y - dataset.y[moved.train]) / dataset.y[moved.train].std()
    np.testing.assert_allclose(shifts[shifts > 0], [10] * 15)


def test_auc_uses_as_many_folds_as_there_are_minority_rows_and_refuses_one():
    assert split_of(blobs((60, 6)), metric="auc", folds=10)[1].folds.max() == 3
    with pytest.raises(StudyError, match="two training rows"):
        split_of(blobs((60, 1)), metric="auc")


def test_preprocessing_equals_scikit_learns():
    X = load_packaged("hepatitis").X[:, ~load_packaged("hepatitis").categorical]
    train, test, numeric = X[::2], X[1::2], np.zeros(X.shape[1], bool)
    imputer = SimpleImputer(strategy="median").fit(train)
    filled = imputer.transform(train)
    bounds = (
        filled.mean(axis=0) - 3 * filled.std(axis=0),
        filled.mean(axis=0) + 3 * filled.std(axis=0),
    )
    expected = {
        "raw": imputer.transform(test),
        "standardised": StandardScaler().fit(filled).transform(imputer.transform(test)),
        "scaled": MinMaxScaler()
        .fit(filled.clip(*bounds))
        .transform(imputer.transform(test).clip(*bounds)),
    }
    for kind, values in expected.items():
        np.testing.assert_allclose(
            Preprocessor(numeric, kind).fit(train).transform(test), values, atol=1e-12
        )


def test_encoding_constant_columns_and_unseen_levels():
    train = np.array([[0.1, 0, 0], [0.1, 2, 1], [0.1, 2, 1], [0.1, 5, np.nan]])
    new = np.array([[9, 5, 0], [np.nan, 3, 7]])
    expected = {"codes": [[0, 2, 0], [0, 1, 1]], "one-hot": [[0, 0, 0, 1, 0], [0, 0, 1, 0, 1]]}
    for encoding, cells in expected.items():
        fitted = Preprocessor(np.array([False, True, True]), "scaled", 3, encoding).fit(train)
        assert fitted.transform(new).tolist() == cells


@given(st.integers(0, 999))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, labels = np.append([0, 1, 2], rng.integers(3, size=20)), rng.integers(3, size=23)
    two, tied = np.minimum(truth, 1), rng.integers(6, size=23) / 5
    probabilities = rng.dirichlet([1, 1, 1], size=23)
    cases = {
        "log-loss": (truth, probabilities.T, metrics.log_loss(truth, probabilities)),
        "brier": (truth, probabilities.T, metrics.brier_score_loss(truth, probabilities)),
        "error": (truth, labels, metrics.zero_one_loss(truth, labels)),
        "balanced-accuracy": (truth, labels, metrics.balanced_accuracy_score(truth, labels)),
        "macro-f1": (truth, labels, metrics.f1_score(truth, labels, average="macro")),
        "recall": (two, labels % 2, metrics.recall_score(two, labels % 2, pos_label=0)),
        "auc": (two, tied, metrics.roc_auc_score(two == 0, tied)),
        "average-precision": (two, tied, metrics.average_precision_score(two == 0, tied)),
        "rmse": (truth, tied, metrics.root_mean_squared_error(truth, tied)),
        "mae": (truth, tied, metrics.mean_absolute_error(truth, tied)),
        "r2": (truth, tied, metrics.r2_score(truth, tied)),
        "sse": (truth, tied, 23 * metrics.mean_squared_error(truth, tied)),
    }
    assert cases.keys() == METRICS.keys()
    for name, (actual, response, expected) in cases.items():
        assert METRICS[name].compute(actual, response[None], 0)[0] == pytest.approx(expected)


@pytest.mark.parametrize("engine", ["fast", "sklearn"])
@pytest.mark.parametrize(("metric", "scoring"), [("error", "accuracy"), ("auc", "roc_auc")])
@pytest.mark.parametrize("positive", ["absent", "present"])
@pytest.mark.slow
def test_an_svm_trial_equals_gridsearchcv(engine, metric, scoring, positive):
    table = read_table("heart-statlog")
    dataset = make_dataset("heart", table.drop(columns="class"), table["class"], positive=positive)
    grid = {"cost": [0.125, 2.0, 32.0], "gamma": [2.0**-7, 2.0**-5, 2.0**-3]}
    options = {"preprocessing": "standardised", "metric": metric, "engine": engine}
    record, split = (
        record_of(dataset, learner("svm", grid=grid), **options),
        split_of(dataset, **options)[1],
    )
    search = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": grid["cost"], "svc__gamma": grid["gamma"]},
        scoring=scoring,
        cv=PredefinedSplit(split.folds),
    ).fit(split.X, split.y)
    gain = (lambda score: 1 - np.ravel(score)) if metric == "error" else np.ravel
    np.testing.assert_allclose(
        gain(record.surface["scores"]), search.cv_results_["mean_test_score"], atol=2e-3
    )
    assert list(record.params.values()) == list(search.best_params_.values())
    assert gain(record.test_score) == pytest.approx(
        search.score(dataset.X[split.test], dataset.y[split.test])
    )


@pytest.mark.parametrize(("tuning", "metric"), [("paper", "error"), ("grid", "auc")])
@pytest.mark.slow
def test_the_engines_tune_a_forest_alike(tuning, metric):
    forest = learner("rf", params={"tuning": tuning}, grid={"ntree": [50, 100], "nodesize": [10]})
    fast, plain = (
        record_of("haberman", forest, engine=e, metric=metric) for e in ("fast", "sklearn")
    )
    assert (fast.engine, plain.engine) == ("fast", "sklearn")
    assert fast.surface["axes"]["mtry"] == [1, 2, 3]
    assert np.mean(fast.surface["scores"]) == pytest.approx(
        np.mean(plain.surface["scores"]), abs=0.025
    )


def test_only_the_fast_engine_splits_categories_by_sets():
    """Every other level is of class 1, which one cut of the codes cannot tell."""
    level = np.arange(240) % 8
    dataset = make_dataset("odd", pd.DataFrame({"k": level.astype(str)}), pd.Series(level % 2))
    forest = learner("rf", params={"tuning": "grid"}, grid={"ntree": 5, "nodesize": 1})
    fast, plain = (record_of(dataset, forest, engine=e) for e in ("fast", "sklearn"))
    assert (fast.measures["leaves"], plain.measures["leaves"]) == (2, 8)


def test_the_out_of_bag_rule():
    counts = list(range(50, 501, 50))
    early, steady = [0] * 5 + [21] * 5, [30, 25, 20, 23, 21, 20, 19, 20, 21, 20]
    assert settled(np.array([early, steady, steady]), counts, 300, 100, 1) == (1, 250)
    assert settled(np.zeros((2, 10)), counts, 300, 100, 1) == (0, 100)


def test_ties_go_to_the_smallest_cost_and_then_gamma():
    dataset, split = split_of("iris")
    problem = make_problem(trial_on(dataset), dataset, learner("svm"), split)
    wrong = np.array([[5, 3, 3], [3, 3, 3]])[..., None]
    labels = [(truth + (np.arange(len(truth)) < wrong)) % 3 for truth in problem.truths]
    assert choose_winner(problem, {"cost": [1, 2], "gamma": [1, 2, 3]}, labels).params == {
        "cost": 1,
        "gamma": 2,
    }


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("rf", "none"),
        ("svm", "none"),
        ("svm", "smote"),
        ("stacking", "none"),
        ("weighted-vote-forest", "none"),
    ],
)
def test_test_rows_influence_nothing_that_is_learned(name, remedy):
    dataset, split = split_of("hepatitis")
    is_test = np.isin(np.arange(len(dataset.y)), split.test)
    dataset = replace(dataset, is_test=is_test)
    trial = trial_on(dataset, remedy=remedy)
    X, y, half = dataset.X.copy(), dataset.y.copy(), len(split.test) // 2
    X[split.test[half:]] = 1e6
    y[split.test] = 1 - y[split.test]
    honest, poisoned = (
        run_trial(trial, d, learner(name)) for d in (dataset, replace(dataset, X=X, y=y))
    )
    assert honest.error is None
    assert (poisoned.params, poisoned.surface) == (honest.params, honest.surface)
    assert poisoned.details == honest.details
    assert poisoned.predictions[:half] == honest.predictions[:half]


@pytest.mark.parametrize("remedy", ["none", "smote", "undersample", "drop-outliers"])
def test_a_folds_scored_rows_influence_nothing_in_that_fold(remedy):
    dataset, split = split_of("hepatitis")
    problem = make_problem(trial_on(dataset, remedy=remedy), dataset, learner("svm"), split)
    X = np.where((split.folds == 1)[:, None], 1e6, split.X)
    honest, poisoned = problem.training(1), replace(problem, X=X).training(1)
    np.testing.assert_array_equal(poisoned.X, honest.X)
    np.testing.assert_array_equal(poisoned.transform(dataset.X), honest.transform(dataset.X))


@pytest.mark.parametrize("name", ["rf", "svm"])
def test_random_labels_give_chance_level_test_error(name):
    errors = [record_of(blobs((75, 75), shift=0, seed=seed), name).test_score for seed in range(16)]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.05)  # 800 test rows: 2.8 standard errors
