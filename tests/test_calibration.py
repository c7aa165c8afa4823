"""A small seeded part of benchmarks/calibration.py."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from study.metrics.registry import METRICS

TABLES = 200
NULLS = [
    "centroid, no signal, 60 rows",
    "AUC, 20 positives, no signal",
    "macro F1, rare classes",
    "6 groups",
    "time",
    "test file",
]


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    return lambda part: importlib.import_module(f"calibration_{part}")


def test_the_nulls_cover_every_metric_and_resampling(benchmark):
    nulls = (benchmark("nulls").DESIGN | benchmark("nulls").FRESH).values()
    assert {null.metric for null in nulls} == set(METRICS)
    assert {null.resampling for null in nulls} == {"cv", "holdout", "time", "file"}
    for null in nulls:
        assert np.isfinite(
            benchmark("alarms").null_pair(null, np.random.default_rng(0)).by_units().mean
        )


def test_false_alarms_are_rare_where_the_corrected_tests_are_not(benchmark):
    nulls, measure = benchmark("nulls").DESIGN, benchmark("alarms").measure_null
    rates = {name: measure(name, nulls[name], TABLES, seed=1) for name in NULLS}
    by_chance = 100 * stats.binom.ppf(0.995, TABLES, 0.05) / TABLES
    for name, rate in rates.items():
        assert rate["units"] <= by_chance, name
        assert rate["own interval covers"] >= 90, name
        assert rate["no verdict"] == 0, name
    assert np.mean([rate["units"] for rate in rates.values()]) <= 5
    assert np.nanmean([rate["corrected t"] for rate in rates.values()]) > 5


def test_the_forest_and_the_svm_are_told_apart_more_often_than_by_the_corrected_test(benchmark):
    lines = benchmark("power").measure_power("magic", 120, samples=20, seed=1)
    power = {line["test"]: line["power, moved gap"] for line in lines if line["metric"] == "error"}
    assert power["units, cv"] > power["corrected t"]


def test_the_reference_runs_standard_errors(benchmark):
    found = benchmark("reference").measure_reference().values()
    assert len(found) == 20
    assert (
        np.mean([one["units: SE"] for one in found])
        <= 1.45
        < np.mean([one["corrected t: SE"] for one in found])
    )
