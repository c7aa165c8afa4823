"""A model of all rows: saved, loaded, and used on new rows."""

import re
import subprocess
import sys
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from support import ROOT, awkward, blobs, compared, cut_down, learner, record_of, trial_on

import study
from study.evaluation.treatments import make_split
from study.learners.registry import LEARNERS
from study.models.model_files import save_model
from study.models.training import as_model, fit_on_all_rows
from study.running.fitting import tune_and_fit
from study.running.one_trial import run_trial

TABLE = pd.read_csv(ROOT / "docs/examples/mydata.csv")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "task"),
    [(name, task) for name, entry in LEARNERS.items() for task in entry.tasks[-2:]],
)
def test_every_learner_predicts_from_its_file_as_when_it_was_fitted(name, task, tmp_path):
    dataset = awkward(task)
    fitted = fit_on_all_rows(
        trial_on(dataset, folds=2, missing_cells="mark"), dataset, cut_down(name)
    )
    save_model(as_model(fitted, dataset, "# card"), tmp_path / "m.skops")
    with ZipFile(tmp_path / "m.skops") as file:
        schema = file.read("schema.json").decode()
    assert not re.findall(r'"study\.[\w.]+"', schema), "add it to the learner's saved_classes"
    frame = pd.DataFrame(dataset.X, columns=[column.name for column in dataset.columns])
    frame["kind"] = frame.kind.map(dict(enumerate(dataset.columns[2].levels)))
    found = study.predict(tmp_path / "m.skops", frame[frame.columns[::-1]])
    if task == "regression":
        np.testing.assert_array_equal(found.prediction, fitted.respond(dataset.X, "value"))
    else:
        np.testing.assert_array_equal(
            found.prediction.astype(int), fitted.respond(dataset.X, "label")
        )
        np.testing.assert_array_equal(found.filter(like="p_"), fitted.probabilities(dataset.X))
        np.testing.assert_allclose(found.filter(like="p_").sum(axis=1), 1)


@pytest.mark.slow
def test_from_a_run_to_predictions_in_a_fresh_process(cli, here):
    TABLE.to_csv("t.csv", index=False)
    result = compared("t.csv", learners=["svm", "majority"], out=".")
    model = study.fit(result, verbose=False)
    assert "Fitted SVM on all 180 rows" in cli("fit t").out
    card = (here / "results/t/model.card.md").read_text()
    assert "95% interval" in card and "calibrated" in card and "scikit-learn" in card

    new = TABLE.sample(9, random_state=0).drop(columns="diagnosis")
    new.iloc[0, new.columns.get_loc("smoker")], new.iloc[1, new.columns.get_loc("age")] = (
        "cigars",
        900,
    )
    new[new.columns[::-1]].to_excel("new.xlsx", index=False)
    command = [sys.executable, "-m", "study", "predict", "results/t/model.skops", "new.xlsx"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "'cigars'" in done.stdout and "'age' lie far outside" in done.stdout, done.stderr
    found = pd.read_csv("new-predictions.csv")
    assert list(found) == ["sample_id", "prediction", "p_healthy", "p_ill"]
    assert found.sample_id.tolist() == new.sample_id.tolist()
    with pytest.warns(UserWarning):
        np.testing.assert_allclose(found[["p_healthy", "p_ill"]], model.predict_proba(new))

    new.drop(columns="bmi").to_csv("short.csv", index=False)
    for line, message in {
        "predict results/t/model.skops short.csv": "'bmi'",
        "predict results/t/model.skops t.csv --output t.csv": "would overwrite",
        "predict t.csv t.csv": "not a model that `fit` saved",
        "fit t --learner rf": "Unknown learner 'rf'",
        "fit t --output t.csv": "ends in .skops",
    }.items():
        outcome = cli(line)
        assert outcome.code == 2 and message in outcome.err


def test_a_model_is_a_scikit_learn_estimator_with_the_users_labels():
    X, y = TABLE[["age", "marker"]].dropna(), np.where(TABLE.diagnosis == "ill", 10, 2)
    y, mine = y[X.index], make_pipeline(StandardScaler(), LogisticRegression())
    model = study.fit(compared(X.assign(y=y), learners=[mine], metric="error"), verbose=False)
    assert model.classes_.tolist() == [2, 10]
    np.testing.assert_allclose(model.predict_proba(X), mine.fit(X, y).predict_proba(X))
    ours, theirs = (permutation_importance(m, X, y, random_state=0) for m in (model, mine))
    np.testing.assert_allclose(ours.importances, theirs.importances)


OWN = """
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier
Path("imported").touch()
class Mine(DecisionTreeClassifier): pass
"""


def test_a_users_own_class_loads_only_on_trust_and_must_be_the_one_that_was_scored(cli, here):
    (here / "saved_tree.py").write_text(OWN)
    TABLE.to_csv("t.csv", index=False)
    assert (
        "(untuned)"
        in compared("t.csv", learners="saved_tree:Mine", out=".")
        .tables["generalisation-test"]
        .columns[1]
    )
    assert cli("fit t --output m.skops").code == 0
    del sys.modules["saved_tree"]
    (here / "imported").unlink()
    refused = cli("predict m.skops t.csv")
    assert "saved_tree.Mine" in refused.err and "--trust" in refused.err
    assert not (here / "imported").exists()
    assert cli("predict m.skops t.csv --trust").code == 0
    (here / "saved_tree.py").write_text(OWN + "# edited\n")
    assert "has changed since it was scored" in cli("fit t").err


def test_a_lambda_is_refused_when_saving(here):
    mine = make_pipeline(FunctionTransformer(lambda X: X[["age"]]), LogisticRegression())
    with pytest.raises(study.StudyError, match="cannot store code"):
        study.fit(compared(TABLE, learners=[mine]), output="m.skops")


def test_no_scored_label_reaches_the_calibration_or_the_model_behind_importance():
    dataset = blobs(is_test=np.arange(120) % 3 == 0)
    flipped = replace(dataset, y=np.where(dataset.is_test, 1 - dataset.y, dataset.y))
    trial = trial_on(dataset, explain=True)
    honest, poisoned = (run_trial(trial, data, learner("svm")) for data in (dataset, flipped))
    assert honest.probabilities == poisoned.probabilities
    # The same predictions, so under flipped labels each shuffle helps just as much as it hurt.
    assert any(honest.importance)
    np.testing.assert_allclose(poisoned.importance, np.negative(honest.importance), atol=1e-9)


def test_calibrated_probabilities_are_near_the_true_ones():
    dataset = blobs((600, 600), columns=1, shift=2)
    trial = trial_on(dataset)
    fitted = tune_and_fit(trial, dataset, learner("svm"), make_split(dataset, trial))
    true = 1 / (1 + np.exp(2 - 2 * dataset.X[:, 0]))  # of two unit normals, at 0 and 2
    assert np.abs(fitted.probabilities(dataset.X)[:, 1] - true).mean() < 0.05


def test_the_elastic_net_is_scikit_learns_on_a_standardised_target():
    X, y = TABLE[["age"]].to_numpy(float), TABLE.marker.fillna(0).to_numpy()
    ours = LEARNERS["elastic-net"].make({"alpha": 0.1}, True, 0).fit(X, 1e6 * y).predict(X)
    np.testing.assert_allclose(ours / 1e6, ElasticNet(0.1).fit(X, y / y.std()).predict(X) * y.std())


def test_lightgbms_staged_scores_equal_refits():
    grid = {"num_leaves": 4, "min_child_samples": 5}
    staged = record_of("glass", learner("lightgbm", grid=grid | {"n_estimators": [3, 9]}))
    for place, rounds in enumerate((3, 9)):
        alone = record_of("glass", learner("lightgbm", grid=grid | {"n_estimators": rounds}))
        assert np.ravel(staged.surface["scores"])[place] == pytest.approx(alone.cv_score, abs=1e-6)


def test_a_file_with_time_spans_and_an_empty_row_keeps_its_rows_apart(here):
    table = TABLE[["age", "diagnosis"]].assign(stay=pd.to_timedelta(TABLE.age % 7 * 9, unit="h"))
    model = study.fit(compared(table, "diagnosis", learners="logistic"), verbose=False)
    table[:5].reindex([0, 1, 99, 2, 3, 4]).to_csv("new.csv", index=False)
    found = study.predict(model, "new.csv")
    assert found["line in the file"].tolist() == [2, 3, 5, 6, 7]
    np.testing.assert_allclose(found.p_ill, model.predict_proba(table[:5])[:, 1])
