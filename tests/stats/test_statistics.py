from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from study.reporting.text.notation import p_value
from study.stats.paired_tests import (
    Estimate,
    across_datasets,
    corrected_t_test,
    holm,
    sign_flip_test,
    subtract,
    t_test,
)
from study.stats.ranking import Ranking, rank_learners


def enumerated_p(differences):
    signs = np.array(list(product((1, -1), repeat=len(differences))))
    return Fraction(int((abs(signs @ differences) >= abs(sum(differences))).sum()), len(signs))


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=6, max_size=11),
    st.integers(10, 1024),
)
def test_sign_flips_of_error_rates_equal_enumeration_of_the_counts(errors, rows):
    rates = [a / rows - b / rows for a, b in errors]
    assert sign_flip_test(rates).p == pytest.approx(float(enumerated_p([a - b for a, b in errors])))


@pytest.mark.parametrize(("pairs", "tolerance"), [(16, 1e-12), (17, 0.01)])
def test_sign_flips_are_exact_up_to_sixteen_pairs_and_close_above(pairs, tolerance):
    counts = np.random.default_rng(0).integers(-5, 9, pairs)
    assert sign_flip_test(counts).p == pytest.approx(float(enumerated_p(counts)), abs=tolerance)


def test_incomplete_pairs_are_left_out_and_five_are_too_few():
    tested = sign_flip_test([1, 2, 3, 4, 5, 6, np.nan])
    assert (tested.pairs, tested.p) == (6, 2 / 64)
    too_few = sign_flip_test([1, 2, 3, 4, 5, np.nan])
    assert (too_few.p, too_few.why_not) == (None, "too few to test")


def test_the_corrected_test_widens_the_plain_one_by_nadeau_and_bengios_factor():
    d = np.random.default_rng(1).normal(0.5, 1, 10)
    plain, corrected = stats.ttest_1samp(d, 0), corrected_t_test(d, 0.5)
    factor = np.sqrt((1 / 10 + 0.5) / (1 / 10))
    assert corrected.p == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / factor, 9))
    assert corrected.high - d.mean() == pytest.approx(
        (plain.confidence_interval().high - d.mean()) * factor
    )


def test_zero_variance():
    assert corrected_t_test(subtract([0.0, 0.1 + 0.2, 0.5], [0.0, 0.3, 0.5]), 0.5).p == 1
    steady = corrected_t_test([0.3 - 0.2, 0.2 - 0.1, 0.1], 0.5)
    assert (steady.p, steady.why_not) == (None, "undetermined")
    equal = across_datasets([0.0] * 8)
    assert (equal.mean, equal.p, equal.low, equal.high) == (0, 1, 0, 0)


@pytest.mark.parametrize("unit", [1e-18, 1e-9, 1e12])
@pytest.mark.parametrize("test", [across_datasets, lambda d: corrected_t_test(d, 0.5)])
def test_the_unit_of_the_scores_changes_nothing(test, unit):
    d = np.random.default_rng(2).normal(0.8, 1, 10)
    plain, scaled = test(d), test(d * unit)
    assert scaled.p == pytest.approx(plain.p)
    assert (scaled.low / unit, scaled.high / unit) == pytest.approx((plain.low, plain.high))


@pytest.mark.slow
def test_false_positive_rates_under_a_true_null():
    rejections = np.zeros(2, int)
    for seed in range(1000):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2, 150, 10)) + np.array([0, 0.5])[:, None, None]
        d = []
        for _ in range(10):
            rows = np.array([own[rng.permutation(150)] for own in X])
            centroids, test = rows[:, :100].mean(axis=1), rows[:, 100:]
            gap = (test - centroids[0]) ** 2 - (test - centroids[1]) ** 2
            halves = gap.reshape(2, 50, 2, 5).sum(axis=-1) > 0
            wrong = (halves != np.array([False, True])[:, None, None]).sum(axis=(0, 1))
            d.append(wrong[0] - wrong[1])
        rejections += sign_flip_test(d).significant, corrected_t_test(d, 0.5).significant
    assert 270 <= rejections[0] <= 360  # about 315, within three standard errors
    assert 14 <= rejections[1] <= 50  # about 30


def test_holm_by_hand():
    adjusted = holm([Estimate(0, 9, p) for p in (0.04, 0.01, 0.03, None)])
    assert [e.p for e in adjusted[:3]] == pytest.approx([0.09, 0.04, 0.09])
    assert [e.p_unadjusted for e in adjusted] == [0.04, 0.01, 0.03, None]
    assert adjusted[3].p is None


def test_holms_intervals_have_the_level_of_their_step_or_of_the_step_that_stopped():
    means, levels = (2.2, 5.0, 0.5, -3.0), (0.05 / 2, 0.05 / 4, 0.05 / 2, 0.05 / 3)
    adjusted = holm([t_test(np.array([mean]), 1, 20) for mean in means])
    assert [e.significant for e in adjusted] == [False, True, False, True]
    for estimate, mean, level in zip(adjusted, means, levels, strict=True):
        assert (estimate.low, estimate.high) == pytest.approx(stats.t.interval(1 - level, 20, mean))
        assert estimate.standard_error == 1


def excludes_zero(estimate):
    return estimate.low > 0 or estimate.high < 0


@given(st.lists(st.lists(st.integers(-3, 9), min_size=6, max_size=10), min_size=1, max_size=4))
def test_after_holm_an_interval_excludes_zero_exactly_when_p_is_significant(counts):
    family = [across_datasets(np.array(d) / 70) for d in counts]
    family += [corrected_t_test(np.array(d) / 70, 0.1) for d in counts]
    for estimate in (*family, *holm(family)):
        assert estimate.low is None or excludes_zero(estimate) == estimate.significant


@pytest.mark.parametrize("members", range(1, 12))
def test_they_agree_even_where_p_is_just_at_the_level(members):
    edge = t_test(np.array([stats.t.isf(0.025 / members, 7)]), 1, 7)
    adjusted = holm([edge] + [Estimate(0, 0)] * (members - 1))[0]
    assert excludes_zero(adjusted) == adjusted.significant


@given(st.lists(st.integers(-9, 9), min_size=6, max_size=10), st.sampled_from([5, 10, 25]))
def test_the_interval_across_datasets_ends_where_enumeration_starts_to_reject(counts, percent):
    found = across_datasets(counts, 1 - percent / 100)
    whole = 2 * 2520  # makes twice any subset's mean a whole number
    for end, outward in ((found.low, -1), (found.high, 1)):
        at_end = np.array(counts) * whole - round(end * whole)
        assert enumerated_p(at_end) > Fraction(percent, 100) >= enumerated_p(at_end - outward)


@pytest.mark.parametrize("datasets", [17, 20, 63])
def test_the_sampled_interval_ends_where_the_sampled_test_starts_to_reject(datasets):
    d = np.random.default_rng(datasets).normal(size=datasets)
    for shift in np.linspace(-0.02, 0.02, 9) + across_datasets(d).low:
        found = across_datasets(d - shift)
        assert excludes_zero(found) == found.significant == sign_flip_test(d - shift).significant
        assert found.low == pytest.approx(across_datasets(d).low - shift, abs=0.02)


def test_neither_the_order_of_datasets_nor_that_of_learners_matters():
    d = np.random.default_rng(3).integers(-4, 7, 25)
    found, mirrored = across_datasets(d), across_datasets(-d[::-1])
    assert (found.p, found.low, found.high) == (mirrored.p, -mirrored.high, -mirrored.low)


def test_six_datasets_bound_nothing_at_a_level_that_they_cannot_reach():
    found = across_datasets([1, 2, 3, 4, 5, 6])
    assert (found.low, found.high) == (1, 6)
    assert [(e.low, e.high) for e in holm([found, found])] == [(-np.inf, np.inf)] * 2


def test_the_interval_is_near_the_normal_one_for_many_datasets():
    d = np.random.default_rng(0).normal(1, 2, 200)
    found, expected = across_datasets(d), stats.norm.interval(0.95, d.mean(), stats.sem(d))
    assert (found.low, found.high) == pytest.approx(expected, abs=0.03)


def test_the_interval_keeps_its_level_on_ten_datasets():
    samples = np.random.default_rng(0).normal(size=(600, 10))
    intervals = [across_datasets(d, confidence=0.9) for d in samples]
    assert np.mean([i.low < 0 < i.high for i in intervals]) == pytest.approx(0.9, abs=0.025)


def test_ranks_follow_the_direction_and_share_ties():
    scores = np.array([[0.1, 0.3, 0.1 + 0.2]] * 8) + np.arange(8)[:, None] / 100
    errors, aucs = rank_learners(scores, True), rank_learners(scores, False)
    assert errors.mean_ranks.tolist() == [1, 2.5, 2.5]
    assert aucs.mean_ranks.tolist() == [3, 1.5, 1.5]
    assert errors.friedman_p == pytest.approx(stats.chi2.sf(16, 2))  # full agreement: N (k - 1)
    assert errors.pairs[0, 1].p == pytest.approx(3 * 2 / 256)
    assert (errors.pairs[0, 1].low, errors.pairs[0, 1].high) == pytest.approx((-0.2, -0.2))
    assert errors.bars() == [(1, 2)]


def test_equal_scores_differ_nowhere():
    ranking = rank_learners(np.full((7, 4), 0.2), True)
    assert (ranking.friedman_p, ranking.bars()) == (1, [(0, 1, 2, 3)])
    assert ranking.mean_ranks.tolist() == [2.5] * 4


@given(
    st.lists(st.booleans(), min_size=15, max_size=15),
    st.lists(st.integers(1, 6), min_size=6, max_size=6),
)
def test_the_diagram_joins_exactly_the_learners_that_do_not_differ(differs, ranks):
    verdicts = dict(zip(combinations(range(6), 2), differs, strict=True))
    tests = {pair: Estimate(1, 9, 0.01 if differ else 0.5) for pair, differ in verdicts.items()}
    ranking = Ranking(9, np.array(ranks, float), 0.01, tests)
    spans = [(ranks[bar[0]], ranks[bar[-1]]) for bar in ranking.bars()]
    groups = [set(group) for group in ranking.scattered_groups()]
    for (a, b), differ in verdicts.items():
        looks_joined = any(
            low <= ranks[a] <= high and low <= ranks[b] <= high for low, high in spans
        )
        assert differ != (looks_joined or any({a, b} <= group for group in groups))


def test_a_printed_p_never_crosses_the_threshold():
    assert [p_value(p) for p in (0.0502, 0.05, 0.0004, 138 / 1024)] == [
        ">0.05",
        "0.050",
        "<0.001",
        "0.135",
    ]
