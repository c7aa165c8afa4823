"""Dependence that no column names: the file's order, oversampling, and copies with noise."""

import importlib
from itertools import product

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE
from scipy import stats
from support import ROOT, compared, has_check
from test_dependence import has_groups, independent, is_left_alone, read, table

import study
from study.core.protocol import Protocol
from study.data.loading import load_all
from study.data.source import DataSource
from study.evaluation.resampling import resampling_of

CASES = ROOT / "tests/files/cases/rows"
LEARNERS = {
    "learners": ["knn", "rf"],
    "grids": {"rf": {"ntree": [50], "mtry": [2], "nodesize": [1]}},
}


@pytest.mark.slow
@pytest.mark.parametrize("case", ["row_order", "smote_before", "jittered_copies"])
def test_noise_beats_the_baseline_only_if_the_search_is_turned_off(case):
    assert "no learner is shown to beat" in compared(CASES / f"{case}.csv", **LEARNERS).findings[0]
    unsearched = compared(CASES / f"{case}.csv", independent_rows=True, **LEARNERS)
    assert "beats the majority baseline" in unsearched.findings[0]


@pytest.mark.parametrize("options", [{}, {"keep": "age_years"}])
def test_a_file_sorted_by_age_is_the_same_table_as_when_shuffled(options):
    frame = pd.read_csv(CASES / "sorted_by_age.csv").rename(columns={"frail": "y"})
    shuffled = read(frame.sample(frac=1, random_state=0))
    assert read(frame, **options).fingerprint == shuffled.fingerprint
    assert shuffled.columns[0].name == "age_years" and shuffled.has_independent_rows


@pytest.mark.parametrize("ascending", [True, False])
def test_an_attribute_that_sorts_the_rows_within_each_class_stays(ascending):
    frame = independent(400)
    frame["dose"] = (np.random.default_rng(0).normal(size=400) + (frame.y == frame.y[0])).round(2)
    in_order = read(frame.sort_values(["y", "dose"], ascending=ascending))
    assert in_order.fingerprint == read(frame).fingerprint and in_order.has_independent_rows


def test_a_duration_with_a_sharp_effect_is_no_clock_but_one_with_spells_is():
    frame, rng = independent(400), np.random.default_rng(0)
    frame["days_on_file"] = np.sort(rng.integers(90, size=400))
    assert is_left_alone(
        frame.assign(y=np.where(frame.days_on_file > 40, "old", "new")).pipe(_stray)
    )
    assert read(frame.assign(y=np.where(frame.days_on_file // 5 % 2, "wet", "dry"))).has_clock


def _stray(frame):
    """Without a few exceptions, the file would count as sorted by its target."""
    frame.loc[::9, "y"] = "new"
    return frame


def test_blocks_are_contiguous_and_no_training_row_is_within_the_gap():
    dataset = read(pd.read_csv(CASES / "row_order.csv").rename(columns={"state": "y"}))
    resampling, tested = resampling_of(Protocol(), dataset), []
    assert dataset.time_gap > 0
    for fold in range(resampling.folds):
        train, test = resampling.split(0, fold)
        lines = dataset.source_rows[test]
        tested += sorted(lines)
        assert np.abs(dataset.source_rows[train, None] - lines).min() == dataset.time_gap + 1
        folds, training = resampling.tuning_folds(train, 3, seed=0)
        for inner, rows in training.items():
            learned, scored = (dataset.source_rows[train[mask]] for mask in (rows, folds == inner))
            assert np.abs(learned[:, None] - scored).min() > dataset.time_gap
    assert tested == list(range(1, 401))


@pytest.mark.slow
def test_a_run_in_blocks_is_stored_reported_and_fitted(here):
    frame = pd.read_csv(CASES / "row_order.csv").assign(state=["a"] * 200 + ["b"] * 200)
    result = compared(frame, learners=["knn", "tree"], out=here, report=True)
    assert "no verdict: a test needs 6 independent stretches" in result.findings[0]
    assert study.load("data").findings == result.findings
    assert has_check(result, "file-order")
    assert "contiguous blocks" in (here / "reports/data/index.html").read_text("utf-8")
    assert len(study.fit("data", verbose=False).predict(frame)) == 400


@pytest.mark.parametrize("oversampler", [SMOTE, ADASYN])
def test_the_rows_that_an_oversampler_added_are_left_out(oversampler):
    rng = np.random.default_rng(0)
    X, y = oversampler(random_state=0).fit_resample(rng.normal(size=(300, 6)), np.arange(300) < 50)
    frame = table(X.round(5), np.where(y, "rare", "common"))
    assert sorted(read(frame).source_rows) == list(range(1, 301))
    assert len(read(frame, independent_rows=True).y) == len(frame)
    # Oversampling the training file alone is sound, but not a test file cut from the result.
    assert (
        len(read(frame, test=independent(40, 6, 1).assign(y=["rare", "common"] * 20)).y)
        == len(frame) + 40
    )
    assert len(read(frame[frame.index % 4 > 0], test=frame[::4]).y) == 300


def test_near_copies_are_one_unit():
    rng, which = np.random.default_rng(0), np.repeat(np.arange(80), 3)
    X = rng.normal(size=(80, 8))[which] + rng.normal(0, 0.05, (240, 8))
    assert has_groups(read(table(X, rng.choice(["a", "b"], 80)[which])), which)


def test_subjects_that_come_wave_after_wave_are_found_without_an_id():
    rng, who = np.random.default_rng(0), np.tile(np.arange(30), 8)
    X = rng.normal(size=(30, 6))[who] + rng.normal(0, 0.6, (240, 6))
    dataset = read(table(X, rng.choice(["a", "b"], 30)[who]))
    assert has_groups(dataset, who)


def test_a_list_of_all_cases_is_left_alone():
    X = np.array(list(product(range(4), repeat=4)))
    assert is_left_alone(table(X, np.where(X[:, 0] * X[:, 1] > X[:, 2] * X[:, 3], "left", "right")))


@pytest.mark.parametrize(
    "name",
    ["balance-scale", "tic-tac-toe", "kr-vs-kp", "haberman", "anneal", "blood-transfusion", "wine"],
)
def test_packaged_tables_that_are_only_sorted_or_coarse_keep_their_random_splits(name, tmp_path):
    source = DataSource(data=name, independent_rows=False)
    (dataset,) = load_all([source], "packaged", tmp_path)[source]
    assert dataset.time is None and not has_check(dataset, "copies", are_near=True)
    assert not has_check(dataset, "oversampled-rows")


@pytest.mark.slow
def test_every_kind_in_the_benchmark_is_found_and_no_independent_one(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    made_up = importlib.import_module("dependent_tables")
    measure = importlib.import_module("calibration_dependence").measure_dependence
    rates = [measure(kind, 1, 7, True) for kind in (made_up.DESIGN | made_up.FRESH).values()]
    assert all(rate["found"] == 100 for rate in rates)
    false = sum(rate["false verdicts"] for rate in rates) / 100
    assert false <= stats.binom.ppf(0.99, len(rates), 0.07)
    assert all(measure(kind, 2, 7, False)["found"] == 0 for kind in made_up.INDEPENDENT.values())
