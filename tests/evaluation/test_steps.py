"""A user's transformers before the learner: fitted in every fold, leaking nothing, and saved."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectFwe, SelectKBest, f_classif
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import awkward, compared, cut_down, record_of

import study
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import MIXED
from study.learners.registry import LEARNERS
from study.learners.user.transformers import behind_steps

RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(RNG.normal(size=(100, 1000))).add_prefix("x").assign(y=np.arange(100) % 2)
TABLE = pd.DataFrame(RNG.normal(size=(120, 12))).add_prefix("x")
TABLE["y"] = (TABLE.x3 - TABLE.x7 + RNG.normal(size=120) > 0) * 1
SMALL_FOREST = {"rf": {"ntree": [40], "nodesize": [1, 5]}}


@pytest.mark.slow
def test_a_supervised_step_leaks_nothing_on_noise():
    X, y = NOISE.drop(columns="y"), NOISE.y
    selected_first = SelectKBest(k=10).fit_transform(X, y)
    assert cross_val_score(LogisticRegression(), selected_first, y, scoring="roc_auc").mean() > 0.8
    keys = {"learners": ["rf", "logistic"], "grids": SMALL_FOREST, "folds": 5}
    result = compared(NOISE, steps=SelectKBest(k=10), independent_rows=True, **keys)
    # The standard error of an AUC on 100 rows of noise is 0.06.
    assert (result.scores.groupby("learner")[["cv_score", "test_score"]].mean() < 0.68).all(
        axis=None
    )
    assert "out_of_bag_error" not in result.scores and set(result.scores.engine) == {"fast"}
    assert "no learner is shown to beat" in result.findings[0]


class Watching(TransformerMixin, BaseEstimator):
    """Fails if it is asked about a row that it has learned from."""

    fits = 0

    def fit(self, X, y):
        Watching.fits += 1
        self.rows_ = len(X)
        return self

    def fit_transform(self, X, y):
        self.seen_ = {row.tobytes() for row in X}
        return self.fit(X, y) and X

    def transform(self, X):
        assert not self.seen_ & {row.tobytes() for row in X}
        return X


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rf", "svm", "logistic", "knn"])
def test_a_step_is_fitted_once_in_each_fold_and_for_the_refit(name):
    Watching.fits, dataset = (
        0,
        study.compare(TABLE, dry_run=True, verbose=False)._run.datasets["data"],
    )
    record_of(dataset, behind_steps(cut_down(name), (Watching(),)), folds=3)
    assert Watching.fits == 3 + 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "task"), [(name, each.tasks[-1]) for name, each in LEARNERS.items()]
)
def test_every_learner_runs_behind_steps(name, task):
    record = record_of(awkward(task), behind_steps(cut_down(name), (PCA(3),)), folds=2)
    assert np.isfinite(record.test_score) and "importance" not in record.details


def test_the_scores_are_those_of_a_pipeline_in_scikit_learn():
    splitter, steps = StratifiedKFold(4), [SelectKBest(k=5), PCA(2)]
    result = compared(TABLE, learners=[GaussianNB()], steps=steps, resampling=splitter)
    pipeline = make_pipeline(StandardScaler(), *steps, GaussianNB())
    expected = cross_val_score(
        pipeline, TABLE.iloc[:, :-1], TABLE.y, cv=splitter, scoring="roc_auc"
    )
    np.testing.assert_allclose(result.scores.test_score, expected)


@pytest.mark.slow
def test_the_saved_model_holds_the_steps_and_the_report_names_them(here):
    keys = {"learners": ["rf", "logistic"], "grids": SMALL_FOREST, "out": here}
    result = compared(TABLE, steps=SelectKBest(k=2), **keys)
    model = study.fit(result, "logistic", output="m.skops", verbose=False)
    loaded, others = study.load_model("m.skops"), TABLE.assign(x0=TABLE.x1, x5=TABLE.x9)
    np.testing.assert_array_equal(loaded.predict_proba(others), model.predict_proba(TABLE))
    assert "SelectKBest(k=2)" in model.card
    assert "through SelectKBest(k=2)" in (result.report(here).parent / "methods.txt").read_text()
    with pytest.raises(study.StudyError, match="A step before logistic was passed as a Python"):
        study.fit("data", "logistic")
    assert compared(TABLE, steps=SelectKBest(k=2), **keys).name == "data"
    assert compared(TABLE, steps=SelectKBest(k=3), **keys).name == "data-2"


def test_each_input_knows_the_column_that_it_comes_from():
    X = np.column_stack(
        [TABLE.x0.mask(TABLE.y * TABLE.index % 5 > 0), np.arange(120) % 3, TABLE.x3, TABLE.x1]
    )
    categorical, marked = np.array([False, True, False, False]), np.isnan(X).any(axis=0)

    def sources(*steps):
        preprocessor = Preprocessor(categorical, "raw", None, "one-hot", marked, transformers=steps)
        with np.errstate(divide="ignore"):
            return preprocessor.fit(X, TABLE.y.to_numpy()).sources_.tolist()

    assert sources() == [0, 1, 1, 1, 2, 3, 0]
    assert sources(StandardScaler(), SelectKBest(k=2)) == [2, 0]
    assert sources(PCA(2), StandardScaler()) == [MIXED, MIXED]


def test_a_step_that_keeps_no_column_gives_the_baseline():
    steps = SelectFwe(f_classif, alpha=1e-12)
    result = compared(TABLE, steps=steps, learners=["rf", "svm", "logistic"], metric="brier")
    assert not result.failures and "no learner is shown to beat" in result.findings[0]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (PCA, "is a class"),
        (SMOTE(), "changes the rows"),
        (LogisticRegression(), "has no transform"),
        ("pca", "not a scikit-learn transformer"),
        (FrozenEstimator(PCA(2).fit(np.eye(12))), "may have seen the test rows"),
    ],
)
def test_what_cannot_be_a_step_is_refused(step, message):
    with pytest.raises(study.StudyError, match=message):
        compared(TABLE, steps=step)
