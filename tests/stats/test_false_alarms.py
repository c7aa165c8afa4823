"""A small seeded part of benchmarks/calibration.py."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from study.evaluation.resampling import BenchmarkSplits, Resampling
from study.evaluation.resampling.kinds import RandomSplits
from study.evaluation.resampling.spatial import MapFolds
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
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return lambda part: importlib.import_module(f"calibration_{part}")


def kinds_of(base):
    return {kind for child in base.__subclasses__() for kind in (child, *kinds_of(child))}


def test_the_nulls_cover_every_metric_and_resampling(benchmark):
    nulls = (benchmark("nulls").DESIGN | benchmark("nulls").FRESH).values()
    nulls = [*nulls, *(benchmark("nulls").ALIKE | benchmark("nulls").OTHER_SPLITS).values()]
    assert {null.metric for null in nulls} == set(METRICS)
    pairs = [benchmark("alarms").null_pair(null, np.random.default_rng(0)) for null in nulls]
    assert all(np.isfinite(pair.by_clusters().mean) for pair in pairs)
    # The benchmark's splits are given splits, and its verdicts are across datasets. Random
    # splits, and those for a map, only stand beside a verdict.
    excused = {BenchmarkSplits, RandomSplits, MapFolds}
    assert {type(pair.resampling) for pair in pairs} == kinds_of(Resampling) - excused


@pytest.mark.slow
def test_many_folds_do_not_hide_an_unstable_learners_variance(benchmark):
    name = "KFold(20), stump, no signal"  # without the factor for many folds, 15% are false alarms
    rate = benchmark("alarms").measure_null(
        name, benchmark("nulls").OTHER_SPLITS[name], 200, seed=1
    )
    assert rate["units"] <= 100 * stats.binom.ppf(0.995, 200, 0.05) / 200


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_forest_and_the_svm_are_told_apart_more_often_than_by_the_corrected_test(benchmark):
    lines = benchmark("power").measure_power("magic", 120, samples=20, seed=1)
    power = {line["test"]: line["power, moved gap"] for line in lines if line["metric"] == "error"}
    assert power["units, cv"] > power["corrected t"]


def test_in_time_a_gap_is_found_more_often_than_by_chance_and_seldom_missed(benchmark):
    rates = benchmark("power").measure_power_in_time("error", tables=60, seed=1)
    by_chance = 100 * stats.binom.ppf(0.995, 60, 0.05) / 60
    assert rates["misses true gap"] <= by_chance < rates["units"]


def extra_misses(pair):
    """As [row, split]: the first learner's miss minus the second's. NaN where it is not scored."""
    y = pair.resampling.dataset.y
    misses = np.full((2, len(y), len(pair.first)), np.nan)
    for learner, splits in enumerate((pair.first, pair.second)):
        for number, split in enumerate(splits):
            misses[learner, split.rows, number] = split.responses != y[split.rows]
    return misses[0] - misses[1]


def documented_variance(misses, shares):
    """As in docs/method/verdicts.md, with a brute-force jackknife in place of influences."""
    rows, splits = misses.shape
    left_out = [np.nanmean(np.delete(misses, row, axis=0)) for row in range(rows)]
    tested = max((rows - 1) * np.var(left_out), (shares @ shares) ** 2)  # or one missed row
    squares = np.nansum((misses - np.nanmean(misses)) ** 2, axis=1) / np.isfinite(misses).sum() ** 2
    uncancelled = squares @ np.isfinite(misses).sum(axis=1)
    unexplained = stats.sem(np.nanmean(misses, axis=0)) ** 2 - squares.sum() * splits / (splits - 1)
    return max(2 * tested, uncancelled) + max(unexplained, 0)


@pytest.mark.slow
def test_the_reference_runs_standard_errors_are_the_jackknifes_and_nadeau_and_bengios(benchmark):
    pairs = benchmark("reference").reference_pairs()
    assert len(pairs) == 20
    for name, pair in pairs.items():
        misses = extra_misses(pair)
        scored = np.isfinite(misses)
        shares = scored.sum(axis=1) / scored.sum()
        # Leaving a row out differs from its influence by at most its share of the predictions.
        expected = pytest.approx(documented_variance(misses, shares) ** 0.5, rel=shares.max())
        assert pair.by_clusters().standard_error == expected, name
        gaps = np.nanmean(misses, axis=0)
        corrected = (1 / len(gaps) + scored.sum() / (~scored).sum()) * gaps.var(ddof=1)
        assert pair.by_corrected_t().standard_error == pytest.approx(corrected**0.5), name


def test_the_reference_runs_intervals_are_narrower_than_the_corrected_tests(benchmark):
    found = benchmark("reference").measure_reference().values()
    assert np.mean([one["units: half-width"] - one["corrected t: half-width"] for one in found]) < 0
