"""Validation under weights, counts, a given prevalence and censoring."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import study
from study.core.errors import StudyError
from study.data.new_rows.weighting import ForCensoring, ToPrevalence

BY_FIVE = {"follow_up": "time", "horizon": 5}


def validate(table, **options):
    options = {"risk": "risk", "target": "status", "verbose": False} | options
    return study.validate(table, **options)


def estimates(result, subset="all"):
    return result.measures.set_index(["subset", "measure"]).estimate[subset]


def said(result):
    return " ".join(result.findings)


def sample(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1, 1.2, rows))
    return pd.DataFrame(
        {
            "risk": risk,
            "status": (rng.random(rows) < risk).astype(int),
            "w": rng.integers(1, 5, rows),
            "arm": rng.choice(["a", "b"], rows),
        }
    )


def cohort(rows=800, seed=0):
    """True risks by time 5. Times are rounded, so that events and censorings tie."""
    table, rng = sample(rows, seed), np.random.default_rng(seed + 1)
    event = rng.exponential(-5 / np.log1p(-table.risk))
    end = rng.uniform(0, np.where(table.arm == "a", 7, 14))
    times = np.ceil(np.minimum(event, end) * 4) / 4
    return table.assign(time=times, status=(event <= end).astype(int))


def kaplan_meier(table, horizon=5):
    """The risk by the horizon, and Greenwood's variance of it."""
    free, summed = 1.0, 0.0
    for time in np.unique(table.time[table.time <= horizon]):
        at_risk, events = (table.time >= time).sum(), table.status[table.time == time].sum()
        free *= 1 - events / at_risk
        summed += events / (at_risk * (at_risk - events))
    return 1 - free, free**2 * summed


def test_weighted_measures_agree_with_scikit_learn():
    table = sample()
    y, risk, weights = table.status, table.risk, {"sample_weight": table.w}
    line = LogisticRegression(C=np.inf, tol=1e-10).fit(logit(table[["risk"]]), y, **weights)
    expected = {
        "auc": metrics.roc_auc_score(y, risk, **weights),
        "brier": metrics.brier_score_loss(y, risk, **weights),
        "calibration-slope": line.coef_[0, 0],
        "sensitivity": metrics.recall_score(y, risk >= 0.5, **weights),
        "ppv": metrics.precision_score(y, risk >= 0.5, **weights),
    }
    assert estimates(validate(table, weight="w"))[list(expected)].to_dict() == pytest.approx(
        expected, rel=1e-6
    )


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_weights_give_the_estimates_and_counts_the_whole_result_of_expanded_rows(task):
    table, options = sample(), {"task": task, "by": "arm"}
    expanded = validate(table.loc[table.index.repeat(table.w)], independent_rows=True, **options)
    weighted, counted = (validate(table, **{key: "w"}, **options) for key in ("weight", "count"))
    pd.testing.assert_frame_equal(counted.measures, expanded.measures)
    pd.testing.assert_series_equal(weighted.measures.estimate, expanded.measures.estimate)
    pd.testing.assert_frame_equal(weighted.net_benefit, expanded.net_benefit)
    assert (weighted.measures.low < expanded.measures.low).all()  # a row is still one observation


def test_equal_weights_change_nothing_and_neither_does_their_scale():
    table = sample()
    assert validate(table.assign(w=1), weight="w").measures.equals(validate(table).measures)
    scaled = validate(table.assign(w=table.w * 1e6), weight="w")
    pd.testing.assert_frame_equal(scaled.measures, validate(table, weight="w").measures)


def test_a_case_control_sample_is_weighted_by_its_column_or_by_the_prevalence():
    everyone = sample(3000).drop(columns="w")
    table = everyone[(everyone.status == 1) | (everyone.index % 5 == 0)]
    table = table.assign(sampling_weight=np.where(table.status, 1, 5))
    found, kept = validate(table), validate(table, keep="sampling_weight")
    assert "too low" in said(kept) and "too low" not in said(found)
    prevalence = np.average(table.status, weights=table.sampling_weight)
    given = validate(table.drop(columns="sampling_weight"), prevalence=prevalence)
    pd.testing.assert_series_equal(estimates(given), estimates(found))
    # With the share of events known, only the mean risk is uncertain.
    ratio = given.measures.set_index("measure").loc["observed-expected"]
    by_class, shares = table.groupby("status").risk, np.array([1 - prevalence, prevalence])
    error = np.sqrt(shares**2 @ by_class.sem() ** 2) / (shares @ by_class.mean())
    assert np.log(ratio.high / ratio.estimate) == pytest.approx(norm.ppf(0.975) * error, rel=0.02)


def test_a_subgroup_has_the_variance_that_it_has_within_the_whole_case_control_sample():
    table = sample()
    whole = ToPrevalence.of(0.05, table.status.to_numpy() == 1, np.ones(len(table)))
    inside = (table.arm == "a").to_numpy()
    influence = whole.weights * table.risk.to_numpy() * inside
    own = whole.only(inside).whole_influence(influence[inside])
    assert (own**2).sum() == pytest.approx((whole.whole_influence(influence) ** 2).sum())


def test_no_false_alarm_among_few_controls_does_not_prove_a_high_predictive_value():
    risks = np.r_[np.linspace(0.6, 0.9, 50), np.linspace(0.001, 0.02, 50)]
    table = pd.DataFrame({"risk": risks, "status": np.repeat([1, 0], 50)})
    ppv = validate(table, prevalence=0.01).measures.set_index("measure").loc["ppv"]
    assert ppv.estimate == 1 and ppv.low < 0.2  # 3 false alarms in 50 would give 0.14


def test_observed_risk_is_kaplan_meiers_within_each_subgroup():
    table = cohort()
    result = validate(table, by="arm", **BY_FIVE)
    for name, rows in [("all", table), *table.groupby("arm")]:
        expected = kaplan_meier(rows)[0] / rows.risk.mean()
        assert estimates(result, name)["observed-expected"] == pytest.approx(expected)
    risk = kaplan_meier(table)[0]
    at_half = result.net_benefit.set_index("threshold").loc[0.5]
    assert at_half["all"] == pytest.approx(risk - (1 - risk))
    assert at_half["model"] == pytest.approx(estimates(result)["net-benefit"])


def test_the_influence_through_the_censoring_weights_gives_greenwoods_variance():
    table = cohort()
    times, is_event = table.time.to_numpy(), table.status.to_numpy() == 1
    weighting = ForCensoring(np.ones(len(table)), times, is_event, 5)
    risk, variance = kaplan_meier(table)
    influence = weighting.weights * ((is_event & (times <= 5)) - risk) / len(table)
    assert (weighting.whole_influence(influence) ** 2).sum() == pytest.approx(variance)


def test_weights_and_censoring_together_give_the_estimates_of_expanded_rows():
    table = cohort()
    weighted, counted = (validate(table, **{key: "w"}, **BY_FIVE) for key in ("weight", "count"))
    pd.testing.assert_series_equal(estimates(weighted), estimates(counted))


@pytest.mark.parametrize("name", ["time", "follow_up_years"])
def test_censoring_without_a_horizon_gets_no_verdict_on_calibration(name):
    table = cohort().rename(columns={"time": name})
    result = validate(table, by="arm")
    assert "without a horizon" in said(result) and "The risks are" not in said(result)
    assert "observed-expected" not in estimates(result) and result.net_benefit.empty
    assert "The risks are too" in said(validate(table, keep=name))


def test_a_subgroup_whose_follow_up_ends_before_the_horizon_has_no_measures():
    table = cohort()
    table.loc[(table.time < 3) & (table.index < 300), "arm"] = "late"
    result = validate(table, by="arm", **BY_FIVE)
    assert estimates(result, "late").isna().all()
    assert "no row was followed up to 5" in said(result)


def test_rows_of_no_weight_are_left_out_and_uneven_weights_get_a_caution():
    table = sample()
    zeroed = validate(table.assign(w=table.w * (table.index >= 50)), weight="w")
    pd.testing.assert_frame_equal(zeroed.measures, validate(table[50:], weight="w").measures)
    uneven = validate(table.assign(w=np.where(table.index < 3, 1e4, 1)), weight="w")
    assert "so uneven" in said(uneven) and "No verdict" in said(uneven)
    assert np.isnan(uneven.measures.set_index("measure").low["auc"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"w": -1}, {"weight": "w"}, "cannot be negative"),
        ({"w": np.nan}, {"weight": "w"}, "has no weight"),
        ({"w": 1.5}, {"count": "w"}, "whole number"),
        ({"status": 2}, BY_FIVE, "Competing risks"),
        ({}, BY_FIVE | {"task": "regression"}, "two states"),
        ({}, BY_FIVE | {"horizon": 99}, "beyond the follow-up"),
        ({}, BY_FIVE | {"prevalence": 0.1}, "cannot be used with"),
        ({}, {"follow_up": "time"}, "go together"),
        ({}, {"weight": "risk"}, "both name"),
        ({}, {"prevalence": 0.1, "task": "regression"}, "two classes"),
        ({}, {"prevalence": 5}, "less than 1"),
    ],
)
def test_what_cannot_be_weighted_gets_a_message(change, options, message):
    table = cohort(100).astype({"w": float})
    for name, value in change.items():
        table.loc[3, name] = value
    with pytest.raises(StudyError, match=message):
        validate(table, **options)


def test_a_model_brings_its_weights_and_horizon(tmp_path):
    training = cohort(120, seed=5).drop(columns="arm")
    options = {"learners": "logistic", "repeats": 1, "jobs": 1, "out": tmp_path, "verbose": False}
    run = study.compare(training, target="status", weight="w", **BY_FIVE, **options)
    model, table = study.fit(run, verbose=False), cohort()
    risks = model.predict_proba(table[["risk"]])[:, 1]
    given = validate(table.assign(risk=risks), weight="w", threshold=0.3, **BY_FIVE)
    own = validate(table, risk=None, model=model, threshold=0.3)
    pd.testing.assert_frame_equal(own.measures, given.measures)
    without = validate(table.drop(columns="time"), risk=None, model=model)
    assert "only if each outcome is the state at that time" in said(without)
    with pytest.raises(StudyError, match="cannot be validated at 3"):
        validate(table, risk=None, model=model, follow_up="time", horizon=3)


def test_the_report_says_how_the_rows_were_weighted(tmp_path):
    result = validate(cohort(), weight="w", name="own", **BY_FIVE)
    result.report(tmp_path)
    page = (tmp_path / "reports" / "own" / "index.html").read_text(encoding="utf-8")
    assert "weighted by “w” and for censoring" in page
    assert "assumes that censoring is unrelated to risk" in page


def test_censoring_that_depends_on_the_risk_gets_a_caution():
    table = cohort()
    assert "were censored" not in said(validate(table, **BY_FIVE))
    leaves = (table.risk > 0.4) & (table.time > 1) & (table.index % 4 > 0)
    table.loc[leaves, ["time", "status"]] = 1, 0
    verdict = said(validate(table, **BY_FIVE))
    assert "higher predicted risk were censored sooner" in verdict
    assert "no verdict on calibration" in verdict and "calibration slope" not in verdict.lower()


def test_three_classes_take_weights_and_counts(tmp_path):
    training, table = (
        own.assign(status=np.where(own.arm == "a", own.status, 2)).drop(columns="arm")
        for own in (sample(150, seed=5), sample())
    )
    options = {"learners": "logistic", "repeats": 1, "jobs": 1, "out": tmp_path, "verbose": False}
    run = study.compare(training.drop(columns="w"), target="status", **options)
    given = {"risk": None, "model": study.fit(run, verbose=False)}
    expanded = validate(table.loc[table.index.repeat(table.w)], independent_rows=True, **given)
    pd.testing.assert_frame_equal(validate(table, count="w", **given).measures, expanded.measures)
    weighted = validate(table, weight="w", **given)
    pd.testing.assert_series_equal(estimates(weighted), estimates(expanded))


def test_auc_and_brier_score_under_censoring_are_those_of_scikit_survival():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1, 1.2, 2000))
    event, end = rng.exponential(-5 / np.log1p(-risk)), rng.uniform(0, 10, 2000)
    table = pd.DataFrame(
        {"risk": risk, "time": np.minimum(event, end), "status": 1 * (event <= end)}
    )
    found = estimates(validate(table, **BY_FIVE))
    # As its `cumulative_dynamic_auc` and `brier_score` gave them for this table.
    assert [found["auc"], found["brier"]] == pytest.approx([0.77333981815, 0.16474178073])
