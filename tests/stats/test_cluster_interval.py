"""The interval on one dataset, against brute force, textbook formulas and scikit-learn."""

import time
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from study.analysis.held_out import HeldOut, held_out_estimate, influence_of
from study.core.dataset import Column, Dataset
from study.core.protocol import Protocol
from study.evaluation.resampling import resampling_of
from study.metrics.registry import METRICS
from study.stats.paired_tests import holm

ORACLES = {
    "error": sk.zero_one_loss,
    "balanced-accuracy": lambda y, r: sk.recall_score(y, r, labels=np.unique(y), average="macro"),
    "macro-f1": lambda y, r: sk.f1_score(y, r, average="macro"),
    "auc": sk.roc_auc_score,
    "average-precision": sk.average_precision_score,
    "recall": sk.recall_score,
    "log-loss": lambda y, r: sk.log_loss(y, r, labels=range(4)),
    "brier": lambda y, r: sk.brier_score_loss(y, r, labels=range(4)),
    "rmse": sk.root_mean_squared_error,
    "r2": sk.r2_score,
    "mae": sk.mean_absolute_error,
    "sse": lambda y, r: len(y) * sk.mean_squared_error(y, r),
}
ERROR = METRICS["error"]


def table(y, **structure):
    y = np.asarray(y)
    classes = tuple(map(str, range(y.max() + 1))) if y.dtype.kind == "i" else ()
    X, positive = np.zeros((len(y), 1)), 1 if len(classes) == 2 else None
    return Dataset("t", X, y, (Column("x"),), classes, np.arange(len(y)), positive, **structure)


def crossed(y, **structure):
    return resampling_of(Protocol(resampling="cv"), table(y, **structure))


def as_test_file(y, **structure):
    return crossed(y, is_test=np.ones(len(y), bool), **structure)


def held_out(resampling, responses, repeats=1):
    """A learner that gives each row the same response in every split."""
    splits = [(repeat, fold) for repeat in range(repeats) for fold in range(resampling.folds)]
    tests = [resampling.split(*split)[1] for split in splits]
    return [HeldOut(rows, np.asarray(responses)[rows]) for rows in tests]


def made_up(name, rows, seed=0):
    """A target for this metric, with rare classes where it allows, and two learners' responses."""
    rng, metric = np.random.default_rng(seed), METRICS[name]
    if metric.response == "value":
        y = rng.normal(size=rows)
        return y, *(y + rng.normal(size=(2, rows)))
    shares = [0.7, 0.3] if metric.tasks == ("binary",) else [0.5, 0.3, 0.17, 0.03]
    y = np.searchsorted(np.cumsum(shares), (np.arange(rows) + 0.5) / rows)
    if metric.response == "score":
        return y, *(y + rng.normal(size=(2, rows))).round(1)  # with ties
    if metric.response == "probabilities":
        return y, *(0.7 * rng.dirichlet(np.ones(4), size=(2, rows)) + 0.3 * np.eye(4)[y])
    return y, *np.where(rng.random((2, rows)) < 0.5, y, rng.integers(len(shares), size=(2, rows)))


def difference(resampling, metric, a, b, repeats=1, **options):
    terms = [(1, held_out(resampling, a, repeats)), (-1, held_out(resampling, b, repeats))]
    return held_out_estimate(terms, metric, resampling, **options)


def left_out(name, y, responses):
    return np.array(
        [ORACLES[name](np.delete(y, i), np.delete(responses, i, axis=0)) for i in range(len(y))]
    )


@pytest.mark.parametrize("name", METRICS)
def test_the_mean_is_the_plain_mean_of_scikit_learns_scores(name):
    y, a, b = made_up(name, 103)  # the rarest class is missing from two folds and alone in three
    resampling = crossed(y)
    first, second = (
        np.mean([ORACLES[name](y[s.rows], s.responses) for s in held_out(resampling, r, 2)])
        for r in (a, b)
    )
    found = difference(resampling, METRICS[name], a, b, 2, constant=0.25)
    assert (found.mean, found.pairs) == (pytest.approx(first - second - 0.25), 10)
    assert found.low < found.mean < found.high


@pytest.mark.parametrize("name", ["auc", "average-precision"])
def test_ranking_metrics_get_the_exact_jackknife(name):
    y, a, _ = made_up(name, 40)
    falls = ORACLES[name](y, a) - left_out(name, y, a)
    sizes = np.bincount(y)[y]
    falls -= (np.bincount(y, falls) / np.bincount(y))[y]
    found = influence_of([HeldOut(np.arange(40), a)], METRICS[name], table(y))
    assert found.values == pytest.approx(falls * (1 - sizes**-2.0 / (sizes**-2.0).sum()))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in METRICS if name != "sse"])
def test_on_a_test_file_the_standard_error_is_near_the_brute_force_jackknifes(name):
    y, a, b = made_up(name, 150)
    if name in ("macro-f1", "balanced-accuracy"):  # the two part by 1/n for a class of n rows
        y, a, b = np.minimum([y, a, b], 2)
    without = left_out(name, y, a) - left_out(name, y, b)
    found = difference(as_test_file(y), METRICS[name], a, b)
    assert found.standard_error == pytest.approx(np.sqrt(149 * without.var()), rel=0.02)


def test_auc_on_a_test_file_has_delongs_variance():
    y, a, b = made_up("auc", 300)
    wins_a, wins_b = (np.sign(r[y == 1][:, None] - r[y == 0]) / 2 for r in (a, b))
    variance = sum(stats.sem((wins_a - wins_b).mean(axis=axis)) ** 2 for axis in (0, 1))
    found = difference(as_test_file(y), METRICS["auc"], a, b)
    assert found.standard_error == pytest.approx(np.sqrt(variance), rel=0.005)


def test_a_mean_loss_has_the_paired_standard_error_and_retraining_doubles_the_variance():
    y, a, b = made_up("sse", 100)
    paired = stats.sem((a - y) ** 2 - (b - y) ** 2)
    on_file = difference(as_test_file(y), METRICS["sse"], a, b)
    assert on_file.standard_error == pytest.approx(100 * paired)
    # Each fold is one group, so the groups explain all the spread between folds.
    groups = np.arange(100) % 10
    by_group = np.bincount(groups, abs(a - y) - abs(b - y)) / 10
    resampling = resampling_of(Protocol(resampling="cv", outer_folds=10), table(y, groups=groups))
    found = difference(resampling, METRICS["mae"], a, b, repeats=3)
    assert found.standard_error == pytest.approx(np.sqrt(2) * stats.sem(by_group))
    assert found.dof <= 9


@pytest.mark.parametrize(("wobble", "is_narrower"), [(0, True), (0.2, True), (0.7, False)])
def test_the_doubling_gives_way_to_what_repeats_show_of_the_training_rows(wobble, is_narrower):
    rng, resampling = np.random.default_rng(0), crossed(np.zeros(200))
    losses = 10 + rng.normal(size=200) + wobble * rng.normal(size=(4, 200))  # [repeat, row]
    first = [
        HeldOut(split.rows, losses[number // 5, split.rows])
        for number, split in enumerate(held_out(resampling, losses[0], 4))
    ]
    terms = [(1, first), (-1, held_out(resampling, np.full(200, 10.0), 4))]
    tested, spread = stats.sem(losses.mean(axis=0)) ** 2, losses.var(axis=0, ddof=1).mean() / 199
    by_split = stats.sem([split.responses.mean() for split in first]) ** 2
    from_seeds = max(by_split - losses.var() / 800 * 20 / 19, 0)
    variance = tested + 5 * spread if is_narrower else 2 * tested
    found = held_out_estimate(terms, METRICS["mae"], resampling)
    assert found.standard_error**2 == pytest.approx(variance + from_seeds)
    assert (
        held_out_estimate(terms[:1], METRICS["mae"], resampling).standard_error ** 2
        >= 1.99 * tested
    )


def test_copies_of_rows_add_no_certainty():
    y, a, b = made_up("mae", 40)
    once = difference(as_test_file(y), METRICS["mae"], a, b)
    copied = as_test_file(np.tile(y, 5), groups=np.tile(np.arange(40), 5))
    assert difference(copied, METRICS["mae"], np.tile(a, 5), np.tile(b, 5)).p == pytest.approx(
        once.p
    )


@pytest.mark.parametrize("name", ["auc", "average-precision", "error", "recall", "rmse"])
def test_a_splits_influences_add_up_to_its_distance_from_the_mean(name):
    """So a block of time, which is a whole split, has the influence of its own score."""
    y, a, _ = made_up(name, 90)
    splits = held_out(crossed(y), a)
    scores = np.array([ORACLES[name](y[s.rows], s.responses) for s in splits])
    found = influence_of(splits, METRICS[name], table(y))
    assert np.bincount(found.splits, found.values) == pytest.approx(
        scores - scores.mean(), abs=3e-3
    )


@pytest.mark.parametrize("name", ["auc", "average-precision", "recall", "balanced-accuracy"])
def test_a_positive_that_is_alone_in_its_split_still_counts(name):
    y = (np.arange(200) < 10).astype(int)
    found_half = np.where(np.arange(200) < 5, 1, np.where(y == 1, -1, 0))
    responses = found_half if METRICS[name].response == "score" else found_half > 0
    resampling = resampling_of(Protocol(resampling="cv", outer_folds=10), table(y))
    splits = held_out(resampling, responses)
    scores = [ORACLES[name](y[s.rows], s.responses) for s in splits]
    assert held_out_estimate([(1, splits)], METRICS[name], resampling).standard_error > stats.sem(
        scores
    )


def test_a_split_without_a_positive_is_left_out():
    y = (np.arange(60) < 3).astype(int)
    found = difference(crossed(y), METRICS["auc"], y, 0 * y)
    assert (found.mean, found.pairs) == (0.5, 3)
    nothing = held_out_estimate(
        [(1, [HeldOut(np.arange(3, 9), y[3:9])])], METRICS["auc"], crossed(y)
    )
    assert (nothing.pairs, nothing.p) == (0, None)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("name", ["rmse", "mae", "sse"])
def test_the_unit_of_the_target_changes_nothing(name, unit):
    y, a, b = made_up(name, 60)
    splits = [s.rows for s in held_out(crossed(y), a, 2)]

    def p(scale):
        terms = [(k, [HeldOut(s, r[s] * scale) for s in splits]) for k, r in ((1, a), (-1, b))]
        return held_out_estimate(terms, METRICS[name], crossed(y * scale)).p

    assert p(unit) == pytest.approx(p(1))


def test_rounding_error_does_not_separate_two_exact_fits():
    y = np.random.default_rng(0).normal(size=500)
    assert difference(crossed(y), METRICS["mae"], y, y * (1 + 1e-15)).p == pytest.approx(1)


@pytest.mark.parametrize("name", METRICS)
def test_identical_predictions_give_p_1_and_an_interval_with_some_width(name):
    y, a, _ = made_up(name, 80)
    for responses in (a, y if a.ndim == 1 else np.eye(4)[y]):
        found = difference(crossed(y), METRICS[name], responses, responses, repeats=2)
        assert (found.mean, found.p) == (0, 1)
        assert found.low < 0 < found.high


@pytest.mark.parametrize("scheme", [crossed, as_test_file])
def test_no_errors_in_fifty_rows_leave_room_for_the_exact_binomial_limit(scheme):
    y = np.arange(50) % 2
    found = held_out_estimate([(1, held_out(scheme(y), y))], ERROR, scheme(y))
    assert stats.binomtest(0, 50).proportion_ci().high <= found.high < 0.15


@pytest.mark.parametrize("scheme", [crossed, as_test_file])
@pytest.mark.parametrize("rows", range(1, 5))
def test_a_few_rows_that_the_sign_test_would_not_accept_name_no_winner(scheme, rows):
    y = np.arange(200) % 2
    assert not stats.binomtest(0, rows).pvalue <= 0.05
    assert not difference(scheme(y), ERROR, y, y ^ (np.arange(200) < rows), 4).significant


@pytest.mark.parametrize(("scheme", "units"), [(as_test_file, 120), (crossed, 60)])
def test_two_discordant_rows_bound_a_difference_as_their_count_does(scheme, units):
    """Retraining halves the rows that count, as it doubles the variance."""
    y = np.arange(120) % 2
    apart = [crossed(y).split(0, fold)[1][0] for fold in (0, 1)]  # so that no fit looks unlucky
    both_miss = y ^ (np.arange(120) >= 100)
    found = difference(scheme(y), ERROR, both_miss ^ np.isin(np.arange(120), apart), both_miss)
    adjusted = holm([found] * 720)[0]
    lower, higher = (
        stats.binomtest(count, units).proportion_ci(1 - 0.05 / 720).high
        for count in (0, units // 60)
    )
    assert (adjusted.low, adjusted.high) == pytest.approx((-lower, higher), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["error", "balanced-accuracy", "macro-f1", "recall", "auc"])
@pytest.mark.parametrize("family", [1, 36, 1000])
def test_a_cut_interval_agrees_with_its_p_which_the_cut_leaves_alone(name, family):
    y = np.arange(120) % 2
    pairs = [(y, y ^ (np.arange(120) < rows)) for rows in (0, 1, 2, 4, 8, 12, 16, 24, 60, 120)]
    for pair in (*pairs, *(pair[::-1] for pair in pairs)):
        found = difference(crossed(y), METRICS[name], *pair, 2)
        cut, plain = (holm([e] * family)[0] for e in (found, replace(found, discordance=None)))
        assert cut.p == plain.p and plain.low <= cut.low <= cut.mean <= cut.high <= plain.high
        assert cut.significant == (not cut.low <= 0 <= cut.high)


def test_a_plain_winner_is_named():
    y = np.arange(200) % 2
    assert difference(crossed(y), ERROR, y, y ^ (np.arange(200) < 30), 4).high < 0
    assert difference(crossed(y), ERROR, y, 1 - y, 4).high < -0.9


@pytest.mark.parametrize(("groups", "tested"), [(2, False), (5, False), (6, True)])
def test_below_six_units_there_is_no_verdict(groups, tested):
    y, a, b = made_up("error", 120)
    found = difference(crossed(y, groups=np.arange(120) % groups), ERROR, a, b)
    assert np.isfinite(found.mean)
    if tested:
        assert found.p is not None
    else:
        assert (found.p, found.low, found.why_not) == (None, None, "too few independent units")


def test_with_both_time_and_groups_the_wider_interval_counts():
    rows = np.arange(600)
    y, groups = np.zeros(600), rows // 3 % 8
    both = crossed(y, time=rows, groups=groups)
    blocks = both.clusters()[0]
    for unit in (groups, blocks):
        a, b = (held_out(both, r) for r in (1.0 + unit % 2, np.ones(600)))
        a, b = ([s for s in splits if len(s.rows)] for splits in (a, b))
        widths = [
            held_out_estimate([(1, a), (-1, b)], METRICS["mae"], resampling).high
            for resampling in (both, crossed(y, groups=groups), crossed(y, groups=blocks))
        ]
        assert widths[0] == pytest.approx(max(widths[1:]))
        assert widths[1] != pytest.approx(widths[2])


def test_on_a_test_file_repeats_add_only_the_luck_of_their_seeds():
    y, a, b = made_up("mae", 300)
    resampling, mae = as_test_file(y), METRICS["mae"]
    once, again = (difference(resampling, mae, a, b, repeats) for repeats in (1, 10))
    assert again.p == pytest.approx(once.p)
    from_seeds = np.array([1.0, 2.0, 4.0, 3.0])
    seeds = [HeldOut(np.arange(300), y + offset) for offset in from_seeds]
    found = held_out_estimate([(1, seeds)], mae, resampling)
    expected = stats.ttest_1samp(from_seeds, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.005)


def test_a_difference_of_rises_is_that_of_the_rows_own_rises():
    y, a, b = made_up("mae", 80)
    noisy_a, noisy_b = np.random.default_rng(1).normal([a, b])
    resampling, signed = as_test_file(y), [(1, noisy_a), (-1, a), (-1, noisy_b), (1, b)]
    terms = [(sign, held_out(resampling, responses)) for sign, responses in signed]
    rises = sum(sign * abs(responses - y) for sign, responses in signed)
    found = held_out_estimate(terms, METRICS["mae"], resampling)
    assert (found.mean, found.standard_error) == pytest.approx((rises.mean(), stats.sem(rises)))


def test_terms_may_score_different_rows():
    y, a, b = made_up("mae", 400)
    halves = [HeldOut(rows, r[rows]) for r, rows in ((a, np.arange(200)), (b, np.arange(200, 400)))]
    found = held_out_estimate([(1, halves[:1]), (-1, halves[1:])], METRICS["mae"], as_test_file(y))
    welch = stats.ttest_ind(abs(a - y)[:200], abs(b - y)[200:], equal_var=False)
    assert found.mean / found.standard_error == pytest.approx(welch.statistic, rel=0.005)


def test_the_positive_class_may_be_the_first():
    y, a, b = made_up("average-precision", 100)
    usual, metric = as_test_file(y), METRICS["average-precision"]
    mirrored = replace(usual, dataset=replace(usual.dataset, y=1 - y, positive=0))
    assert difference(mirrored, metric, a, b).p == pytest.approx(difference(usual, metric, a, b).p)


@pytest.mark.parametrize("name", ["auc", "average-precision", "macro-f1"])
def test_a_hundred_thousand_rows_take_no_quadratic_time(name):
    y, a, b = made_up(name, 100_000)
    start = time.process_time()
    assert difference(as_test_file(y), METRICS[name], a, b).p is not None
    assert time.process_time() - start < 3
