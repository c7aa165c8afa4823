"""Columns of weights, counts and follow-up times: finding them, reading them and using them."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, ecdf
from support import compared, has_check

import study
from study.core.errors import StudyError
from study.core.roles.weights import censoring_weights
from study.data.formats.frame_cells import cells_from_frame
from study.data.packaged.catalog import catalog, read_table
from study.data.roles.follow_up import FOLLOW_UP_NAME
from study.data.roles.found_role import words_of
from study.data.roles.weights import DOUBTFUL_WEIGHT_NAME, WEIGHT_NAME
from study.data.user_table import dataset_from_cells
from study.options.reading import TableOptions
from study.running.stored_runs import load_run


def read(table, **options):
    return dataset_from_cells("table", cells_from_frame("table", table), TableOptions(**options))


def names(dataset):
    return [column.name for column in dataset.columns]


def patients(rows=200, outcome="outcome", **columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(50, 9, rows).round(1), "bmi": rng.normal(size=rows)})
    for name, values in columns.items():
        table[name] = rng.lognormal(3, 0.4, rows).round(2) if values is None else values
    return table.assign(**{outcome: rng.integers(2, size=rows)})


def cohort(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    marker = rng.normal(size=rows)
    event, leaving = rng.exponential(8 * np.exp(-marker)), rng.exponential(8, rows)
    years = np.minimum(event, leaving).round(1)  # with ties
    return pd.DataFrame({"marker": marker, "years": years, "died": (event < leaving).astype(int)})


def counted():
    cells = pd.DataFrame(product("abc", "fm", ["no", "yes"]), columns=["dept", "sex", "admitted"])
    cells.insert(2, "Freq", np.random.default_rng(0).integers(0, 30, len(cells)))
    return cells


def kaplan_meier_risk(times, is_event, horizon):
    return ecdf(CensoredData.right_censored(times, ~is_event)).cdf.evaluate(horizon)


@pytest.mark.parametrize("name", ["survey_weight", "SamplingWeight", "WTMEC2YR", "pweight"])
def test_a_design_weight_is_found(name):
    table = patients(**{name: None})
    dataset = read(table)
    assert names(dataset) == ["age", "bmi"] and has_check(dataset, "weights-found", column=name)
    own = table[name].to_numpy()[dataset.source_rows - 1]
    np.testing.assert_allclose(dataset.weights, own / own.mean())
    assert read(table, keep=name).weights is None


@pytest.mark.parametrize(
    "name",
    ["weight", "wt", "birth_weight", "time", "days", "duration", "count", "n", "freq", "osmo"],
)
def test_an_ordinary_column_gets_no_role(name):
    dataset = read(patients(**{name: np.random.default_rng(1).integers(1, 90, 200)}))
    assert names(dataset) == ["age", "bmi", name] and not dataset.role_data
    assert [check.code for check in dataset.checks] == ["default-target"]


def test_doubtful_columns_stay_and_get_a_caution():
    dataset = read(patients(outcome="status", sample_weight=None, time=None))
    assert len(dataset.columns) == 4 and dataset.weights is None
    assert has_check(dataset, "may-be-weights", columns=["sample_weight"])
    assert has_check(dataset, "may-be-follow-up", column="time")


@pytest.mark.parametrize("name", ["followup_days", "futime", "OS_MONTHS", "time_to_event"])
def test_a_follow_up_time_is_no_predictor(name):
    table = patients(**{name: None})
    assert names(read(table)) == ["age", "bmi"]
    assert has_check(read(table), "follow-up-left-out", column=name)
    assert name in names(read(table, keep=name))


def test_a_plain_time_is_the_follow_up_beside_a_death():
    assert names(read(patients(outcome="DEATH_EVENT", time=None))) == ["age", "bmi"]


def test_no_packaged_table_has_a_column_by_such_a_name():
    headers = {words_of(str(column)) for name in catalog() for column in read_table(name)}
    rules = (WEIGHT_NAME, DOUBTFUL_WEIGHT_NAME, FOLLOW_UP_NAME)
    assert [name for name in headers if any(rule.fullmatch(name) for rule in rules)] == []


def test_equal_weights_change_nothing():
    plain = read(patients()).fingerprint
    assert read(patients(w=1.0), weight="w").fingerprint == plain
    assert read(patients(n=1), count="n").fingerprint == plain


def test_rows_of_weight_zero_are_left_out_and_extreme_weights_get_a_caution():
    dataset = read(patients(w=[0, 0, 1e4, *[1] * 197]), weight="w")
    assert len(dataset.y) == 198 and has_check(dataset, "zero-weights", count=2)
    assert has_check(dataset, "uneven-weights", effective=1)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("weight", -1, "line .*negative"),
        ("weight", np.nan, "line .*no weight"),
        ("count", 1.5, "line .*whole number"),
        ("count", 1e9, "repeated 'w' times"),
    ],
)
def test_a_bad_weight_or_count_is_refused(key, value, message):
    with pytest.raises(StudyError, match=message):
        read(patients(w=[2, value, *[1] * 198]), **{key: "w"})


def test_a_table_of_counts_is_the_table_of_its_rows():
    table = counted()
    rows = table.loc[table.index.repeat(table["Freq"])].drop(columns="Freq")
    expected = read(rows.sample(frac=1, random_state=0).reset_index(drop=True)).fingerprint
    assert read(table).fingerprint == read(table, count="Freq").fingerprint == expected
    assert has_check(read(table), "counts-found", total=len(rows))
    assert read(table.reset_index(names="row"), drop="row").fingerprint == expected
    assert "Freq" in names(read(table.assign(size=np.arange(12) ** 2), target="admitted"))


@pytest.mark.parametrize("horizon", [0.5, 3, 5, 12])
def test_the_weighted_share_of_events_is_the_kaplan_meier_risk(horizon):
    table = cohort()
    dataset = read(table, follow_up="years", horizon=horizon)
    expected = kaplan_meier_risk(table["years"], table["died"].to_numpy() == 1, horizon)
    assert names(dataset) == ["marker"] and dataset.positive == 1
    assert np.average(dataset.y, weights=dataset.weights) == pytest.approx(expected)


def test_censoring_weights_with_sampling_weights_are_those_of_repeated_rows():
    table, counts = cohort(), np.random.default_rng(0).integers(1, 4, 400)
    times, is_event = table["years"].to_numpy(), table["died"].to_numpy() == 1
    weights = censoring_weights(times, is_event, 5, counts.astype(float))
    expected = kaplan_meier_risk(times.repeat(counts), is_event.repeat(counts), 5)
    assert weights @ (is_event & (times <= 5)) / counts.sum() == pytest.approx(expected)
    dataset = read(table.assign(w=counts), target="died", follow_up="years", horizon=5, weight="w")
    assert np.average(dataset.y, weights=dataset.weights) == pytest.approx(expected)


def test_no_test_row_changes_a_training_weight():
    dataset = read(cohort(), follow_up="years", horizon=5)
    train, times = np.arange(0, len(dataset.y), 2), dataset.follow_up.times.copy()
    times[1::2] /= 3
    other = replace(dataset, follow_up=replace(dataset.follow_up, times=times))
    np.testing.assert_array_equal(other.training_weights(train), dataset.training_weights(train))
    assert not np.allclose(other.weights, dataset.weights)


@pytest.mark.parametrize(
    ("change", "horizon", "message"),
    [
        ({}, 500, "beyond the follow-up"),
        ({"years": lambda t: t["years"] + 1}, 0.5, "before the first event"),
        ({"died": lambda t: t["died"] + (t.index < 20) * t["died"]}, 5, "two states"),
        ({"died": lambda t: t["died"] + 1}, 5, "means that the event happened"),
    ],
)
def test_an_outcome_that_has_no_risk_by_the_horizon_is_refused(change, horizon, message):
    with pytest.raises(StudyError, match=message):
        read(cohort().assign(**change), follow_up="years", horizon=horizon)


def test_the_event_is_the_positive_class_even_where_it_is_the_commoner():
    table = cohort().assign(died=lambda t: t["died"].map({1: "dead", 0: "alive"}))
    dataset = read(table, follow_up="years", horizon=12)
    assert dataset.classes[dataset.positive] == "dead" and dataset.y.mean() > 0.5


@pytest.mark.slow
def test_a_model_gives_the_risk_by_the_horizon_and_its_run_is_stored_whole(here):
    table = cohort(1500)
    keys = {"follow_up": "years", "horizon": 5, "learners": ["logistic"], "folds": 10, "out": here}
    result = compared(table, name="cohort", **keys)
    model = study.fit(result, verbose=False)
    risks = model.predict_proba(table[["marker"]])[:, 1]
    true_risks = 1 - np.exp(-5 / 8 * np.exp(table["marker"]))
    assert np.abs(risks - true_risks).mean() < 0.04 and "event by 5" in model.card
    (stored,) = load_run(here, "cohort").datasets.values()
    assert stored.fingerprint == read(table, follow_up="years", horizon=5).fingerprint
