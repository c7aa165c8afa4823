"""Probabilities are calibrated, and labels follow from them and a stated threshold."""

import importlib

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, log_loss, recall_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from support import ROOT, awkward, blobs, compared, cut_down, learner, record_of, trial_on

import study
from study import StudyError
from study.core.dataset import make_dataset
from study.learners.probabilities import has_probabilities
from study.learners.registry import LEARNERS
from study.learners.risks import cut_for
from study.models.training import fit_on_all_rows
from study.stats.recalibration import recalibration, softmax

TRAIN = pd.read_csv(ROOT / "tests/files/new_rows/train.csv")
NEW = pd.read_csv(ROOT / "tests/files/new_rows/new.csv")
WITH_PROBABILITIES = [
    name
    for name, each in LEARNERS.items()
    if "binary" in each.tasks and has_probabilities(each.example(regression=False))
]
EASY_AND_RARE = [blobs((580, 20), columns=2, shift=4), blobs((200, 80, 12, 3), columns=2, shift=3)]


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
    logits = np.stack([np.zeros_like(scores), scores], axis=1)
    slopes, offsets = recalibration(logits, y, are_log_odds=False)
    theirs = LogisticRegression(C=1e9).fit(scores[:1].T, y).predict_proba(scores[:1].T)
    ours = softmax(slopes[0] * logits[0] + offsets[0][:, None])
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


@pytest.mark.slow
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
    old, rows = (
        ROOT / "tests/files/models/format-1/svm-binary.skops",
        ROOT / "tests/files/models/new-rows.csv",
    )
    model = study.load_model(old)
    found = study.predict(model, rows, threshold=0.2, verbose=False)
    assert ((found.prediction == model.positive_) == (found[f"p_{model.positive_}"] >= 0.2)).all()
    with pytest.raises(StudyError, match="cannot reach a sensitivity"):
        study.predict(model, rows, threshold="sensitivity=0.9")


@pytest.mark.slow
def test_under_error_a_users_estimator_is_tuned_and_scored_by_its_own_labels():
    wary = FixedThresholdClassifier(GaussianNB(), threshold=0.999, response_method="predict_proba")
    keys = {"learners": [wary], "metric": "error"}
    ours, plain = (compared(TRAIN, calibration=way, **keys).scores for way in (None, "none"))
    assert ours[["cv_score", "test_score"]].equals(plain[["cv_score", "test_score"]])


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_every_classifier_is_tuned_for_log_loss(name):
    for task in set(LEARNERS[name].tasks) - {"regression"}:
        record = record_of(awkward(task), cut_down(name), metric="log-loss", explain=True)
        labels = range(len(record.probabilities[0]))
        probabilities = np.array(record.probabilities) / np.sum(
            record.probabilities, 1, keepdims=True
        )
        expected = log_loss(record.truth, probabilities, labels=labels)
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


@pytest.mark.parametrize(
    ("kind", "metric", "remedy"),
    [
        ("clinical", "error", "none"),
        ("clinical", "auc", "undersample"),
        ("one flag", "auc", "none"),
        ("correlated", "auc", "none"),
    ],
)
def test_saved_risks_have_a_calibration_slope_near_1(benchmark, kind, metric, remedy):
    slope = benchmark("risk_slopes").slope
    slopes = [slope("logistic", kind, seed, metric, remedy) for seed in range(7)]
    assert 0.85 < np.median(slopes) < 1.2


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_PROBABILITIES)
def test_calibration_is_never_clearly_worse_than_a_learners_own_probabilities(benchmark, name):
    """The tables have a rare class that is easy. benchmarks/calibration_harm.py takes all 60."""
    harm = benchmark("calibration_harm").harm
    for dataset in filter(lambda data: data.task in LEARNERS[name].tasks, EASY_AND_RARE):
        trial = trial_on(dataset, calibration="out-of-fold", folds=2)
        *losses, is_worse = harm([(trial, dataset, cut_down(name))])
        assert not is_worse, (dataset.name, losses)


def test_calibration_keeps_a_class_that_no_tuning_fold_can_score(benchmark):
    """In parkinsons' blocks, one holds all healthy rows of some training sets."""
    harm = benchmark("calibration_harm")
    _, rise, _ = harm.harm(harm.first_repeat("majority", "parkinsons"))
    assert rise < 0.02


def one_flag():
    """The flag tells 27 of the 29 events."""
    flag, y = np.arange(1000) < 27, np.arange(1000) < 29
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=1000), "flag": flag * 1})
    return table.assign(y=y * 1).sample(frac=1, random_state=0)


@pytest.mark.parametrize("name", ["rf", "svm", "logistic"])
def test_an_easy_rare_class_is_found(name):
    grids = {"rf": {"ntree": [50]}} if name == "rf" else {}
    rows = compared(one_flag(), learners=[name], folds=5, grids=grids).predictions
    assert recall_score(rows.truth, rows.prediction) >= 27 / 29
    assert np.mean((rows.p_1 - rows.truth) ** 2) < 2 * 2 / 1000  # twice what the two misses cost


def events_at(rate, rng):
    X = rng.normal(size=(len(rate), 3))
    return pd.DataFrame(X, columns=list("abc")).assign(
        y=(rng.random(len(rate)) < expit(logit(rate) + 0.8 * X[:, 0])) * 1
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["logistic", "svm", "extra-trees"])
def test_forward_in_time_a_fall_in_the_event_rate_is_not_counted_twice(name):
    rng = np.random.default_rng(0)
    table = events_at(np.where(np.arange(900) < 270, 0.6, 0.13), rng)
    table["day"] = pd.date_range("2020-01-01", periods=900)
    result = compared(table, "y", learners=[name], time="day", folds=5, outer_folds=2)
    risks = study.fit(result, verbose=False).predict_proba(events_at(np.full(3000, 0.13), rng))
    assert table.y[270:].mean() - 0.02 < risks[:, 1].mean() < table.y.mean()


def test_forward_in_time_a_tuning_sample_keeps_the_later_rate_too():
    rng = np.random.default_rng(0)
    table = events_at(np.where(np.arange(6000) < 1800, 0.6, 0.13), rng)
    data = make_dataset("t", table.drop(columns="y"), table.y, time=np.arange(6000))
    trial = trial_on(data, calibration="out-of-fold", metric="auc", tuning_rows=1500, folds=5)
    risks = fit_on_all_rows(trial, data, LEARNERS["logistic"]).probabilities(data.X)[:, 1]
    assert risks.mean() == pytest.approx(table.y[2400:].mean(), abs=0.02)


def test_tuning_on_a_sample_with_more_events_leaves_the_risks_at_the_true_rate():
    rng = np.random.default_rng(0)
    table = events_at(np.full(20_000, 0.01), rng)
    data = make_dataset("t", table.drop(columns="y"), table.y)
    trial = trial_on(data, calibration="out-of-fold", metric="auc", tuning_rows=1000, folds=5)
    risks = fit_on_all_rows(trial, data, LEARNERS["logistic"]).probabilities(data.X)[:, 1]
    assert risks.mean() == pytest.approx(table.y.mean(), rel=0.2)


@pytest.mark.parametrize(("rare", "metric"), [(2, None), (5, "balanced-accuracy")])
def test_a_class_of_a_few_rows_captures_few_predictions(rare, metric):
    data, rng = blobs((290, 90, 20), shift=0.8), np.random.default_rng(1)
    table = pd.DataFrame(np.vstack([data.X, rng.normal(size=(rare, 4))]))
    table["y"] = np.append(data.y, [3] * rare)
    model = study.fit(compared(table, learners=["logistic"], metric=metric), verbose=False)
    labels = model.predict(table)
    assert np.mean(labels == 3) < 0.1
    if metric is None:  # which is log-loss here
        assert (labels == model.predict_proba(table).argmax(axis=1)).all()


def test_without_a_signal_rows_get_the_commonest_class_unless_a_threshold_is_set(capsys):
    table = pd.DataFrame({"x": np.tile([0.0, 1.0], 250), "y": (np.arange(500) < 10) * 1})
    result = compared(table, learners=["logistic"], independent_rows=True)
    assert not study.fit(result).predict(table).any()
    assert "Calibration found no signal" in capsys.readouterr().out
    assert study.fit(result, threshold=0.01, verbose=False).predict(table).all()


def test_auc_finds_a_real_model_of_rare_events_and_error_does_not(benchmark):
    power = benchmark("default_metric").power("real model", 0.15, tables=3)
    assert power["auc"] > 50 > power["error"]


def test_without_a_signal_nearly_even_classes_get_the_commonest_too():
    found = []
    for seed in range(12):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 3)))
        data = make_dataset("t", noise, pd.Series(np.arange(60) < 29))
        trial = trial_on(data, calibration="out-of-fold", metric="auc", folds=5)
        fitted = fit_on_all_rows(trial, data, LEARNERS["naive-bayes"])
        if not fitted.risks.has_signal:
            found.append(fitted.respond(data.X, "label").sum())
    assert len(found) > 3 and not any(found)
