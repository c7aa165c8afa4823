"""Probabilities are calibrated, and labels follow from them and a stated threshold."""

import importlib

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss, recall_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from support import ROOT, blobs, compared, learner, record_of
from test_learners import awkward, cut_down

import study
from study import StudyError
from study.learners.registry import LEARNERS
from study.learners.risks import cut_for
from study.stats.recalibration import recalibration, softmax

TRAIN = pd.read_csv(ROOT / "tests/new_rows/train.csv")
NEW = pd.read_csv(ROOT / "tests/new_rows/new.csv")


@pytest.fixture(scope="module")
def result():
    return compared(TRAIN, learners=["logistic"], folds=5, repeats=2)


@pytest.fixture(scope="module")
def model(result):
    return study.fit(result, verbose=False)


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def test_recalibration_of_two_classes_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, 20_000))
    y = (rng.random(20_000) < expit(2 * scores[0] - 1)).astype(int)
    leanings = np.stack([np.zeros_like(scores), scores], axis=1)
    slopes, offsets = recalibration(leanings, y, are_log_odds=False)
    theirs = LogisticRegression(C=1e9).fit(scores[:1].T, y).predict_proba(scores[:1].T)
    ours = softmax(slopes[0] * leanings[0] + offsets[0][:, None])
    np.testing.assert_allclose(ours.T, theirs, atol=1e-3)
    assert 0 < slopes[1] < 0.05  # noise gets flat risks, and keeps its order


@pytest.mark.parametrize("target", [0.5, 0.8, 0.9, 1])
def test_a_target_gets_the_best_threshold_that_reaches_it(target):
    rng = np.random.default_rng(0)
    risks, ill = rng.random(70).round(2), rng.random(70) < 0.4
    cuts = np.append(risks, 2)
    highest = max(cut for cut in cuts if (risks[ill] >= cut).mean() >= target)
    assert cut_for(f"sensitivity={target}", risks, ill) == highest
    lowest = min(cut for cut in cuts if (risks[~ill] < cut).mean() >= target)
    assert ((risks >= cut_for(f"specificity={target}", risks, ill)) == (risks >= lowest)).all()


def test_a_clinical_table_beats_the_baseline_by_default_and_its_noise_does_not(result):
    assert "Logistic beats the majority baseline" in result.findings[0]
    by_split = result.predictions.groupby(["repeat", "fold"])
    assert np.mean([balanced_accuracy_score(p.truth, p.prediction) for _, p in by_split]) >= 0.65
    noise = TRAIN.assign(test=np.random.default_rng(0).permutation(TRAIN.test))
    assert "no learner is shown to beat" in compared(noise, learners=["logistic"]).findings[0]


def test_the_default_threshold_is_the_share_of_events_and_the_card_states_it(model):
    assert model.positive_ == "+" and model.threshold_ == pytest.approx((TRAIN.test == "+").mean())
    assert f"The threshold is {model.threshold_:.4g}" in model.card
    for_error = study.fit(compared(TRAIN, learners=["logistic"], metric="error"), verbose=False)
    assert for_error.threshold_ == 0.5


@pytest.mark.parametrize("threshold", [None, 0.3])
def test_the_label_follows_from_the_risk_in_every_command(model, threshold, tmp_path):
    cut = threshold or model.threshold_
    refitted = compared(TRAIN, learners=["logistic"], threshold=threshold)
    study.fit(refitted, output=tmp_path / "m.skops", verbose=False)
    found = [
        study.predict(model, NEW, threshold=threshold, verbose=False),
        study.predict(tmp_path / "m.skops", NEW, verbose=False),
        study.predict(study.fit(refitted, threshold=cut, verbose=False), NEW, verbose=False),
        *([refitted.predictions] if threshold else []),
    ]
    for rows in found:
        assert ((rows.prediction == "+") == (rows["p_+"] >= cut)).all()
        assert rows.prediction.nunique() == 2


def test_a_target_sensitivity_is_met_about_as_often_on_new_rows():
    rows = compared(TRAIN, learners=["logistic"], threshold="sensitivity=0.9", folds=5).predictions
    events = (rows.truth == "+").sum()
    found = recall_score(rows.truth, rows.prediction, pos_label="+")
    assert found == pytest.approx(0.9, abs=3 * np.sqrt(0.9 * 0.1 / events))


@pytest.mark.parametrize("threshold", [0, 1.5, "20%", "recall=0.9", "sensitivity=90"])
def test_a_bad_threshold_says_what_is_allowed(model, threshold):
    with pytest.raises(StudyError, match="a risk between 0 and 1"):
        study.predict(model, NEW, threshold=threshold)


def test_a_threshold_needs_two_classes():
    with pytest.raises(StudyError, match="needs two classes"):
        compared("iris", threshold=0.2)


def test_with_more_classes_each_probability_is_divided_by_its_classes_share():
    table = pd.DataFrame(blobs((120, 40, 20)).X).assign(y=blobs((120, 40, 20)).y)
    model = study.fit(compared(table, learners=["logistic"]), verbose=False)
    weighted = model.predict_proba(table) / [120, 40, 20]
    assert (model.predict(table) == weighted.argmax(axis=1)).all()


def test_an_older_model_takes_a_risk_as_threshold_but_no_target():
    old, rows = ROOT / "tests/models/format-1/svm-binary.skops", ROOT / "tests/models/new-rows.csv"
    model = study.load_model(old)
    found = study.predict(model, rows, threshold=0.2, verbose=False)
    assert ((found.prediction == model.positive_) == (found[f"p_{model.positive_}"] >= 0.2)).all()
    with pytest.raises(StudyError, match="cannot reach a sensitivity"):
        study.predict(model, rows, threshold="sensitivity=0.9")


def test_under_error_a_users_estimator_is_tuned_and_scored_by_its_own_labels():
    wary = FixedThresholdClassifier(GaussianNB(), threshold=0.999, response_method="predict_proba")
    keys = {"learners": [wary], "metric": "error"}
    ours, plain = (compared(TRAIN, calibration=way, **keys).scores for way in (None, "none"))
    assert ours[["cv_score", "test_score"]].equals(plain[["cv_score", "test_score"]])


@pytest.mark.parametrize("name", LEARNERS)
def test_every_classifier_is_tuned_for_log_loss(name):
    for task in set(LEARNERS[name].tasks) - {"regression"}:
        record = record_of(awkward(task), cut_down(name), metric="log-loss", explain=True)
        labels = range(len(record.probabilities[0]))
        chances = np.array(record.probabilities) / np.sum(record.probabilities, 1, keepdims=True)
        expected = log_loss(record.truth, chances, labels=labels)
        assert record.test_score == pytest.approx(expected, rel=1e-4)
        assert record.cv_score == pytest.approx(np.min(record.surface["scores"]), abs=1e-6)


@pytest.mark.parametrize("metric", ["log-loss", "brier"])
@pytest.mark.parametrize("counts", [(70, 30), (40, 30, 30)])
def test_both_engines_give_the_svm_the_same_proper_scores(metric, counts):
    fast, plain = (
        record_of(blobs(counts), learner("svm"), metric=metric, engine=engine)
        for engine in ("fast", "sklearn")
    )
    assert fast.engine == "fast"
    np.testing.assert_allclose(fast.surface["scores"], plain.surface["scores"], atol=2e-3)


@pytest.mark.parametrize(("metric", "remedy"), [("auc", "none"), (None, "undersample")])
def test_saved_risks_have_a_calibration_slope_near_1(benchmark, metric, remedy):
    slope = benchmark("risk_slopes").slope
    assert 0.85 < np.median([slope("logistic", metric, remedy, s, 5000) for s in range(5)]) < 1.2


def test_auc_finds_a_real_model_of_rare_events_and_error_does_not(benchmark):
    power = benchmark("default_metric").power("real model", 0.15, tables=3)
    assert power["auc"] > 50 > power["error"]
