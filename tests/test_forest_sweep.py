from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from study.data.packaged import load_packaged
from study.learners.forest.sweep import sweep_forest
from study.learners.forest.tuning import plain_votes

MASK = 2**64 - 1


def derive(seed, purpose):
    z = (seed + 0x9E3779B97F4A7C15 * (purpose + 1)) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


def below(seed, draw, limit):
    return (derive(seed, draw) >> 32) * limit >> 32


def first_tree(seed, rows):
    """The sweep's first bootstrap, and its root's seed."""
    tree = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    drawn = np.bincount([below(tree, i, rows) for i in range(rows)], minlength=rows)
    return drawn, derive(tree, -1)


def brute_force(X, y, weights, scored, mtry, nodesize, seed):
    """One tree by the definition, in exact arithmetic, with the sweep's random draws."""
    labels = np.full(len(scored), np.bincount(y, weights).argmax())
    if len(set(y)) == 1 or len(y) <= nodesize or not len(scored):
        return labels
    order, best = list(range(X.shape[1])), None
    for j in range(len(order)):
        if j >= mtry and best:
            break
        pick = j + below(seed, j, len(order) - j)
        order[j], order[pick] = order[pick], order[j]
        values = np.unique(X[:, order[j]])
        for threshold in (values[1:] + values[:-1]) / 2:
            left = X[:, order[j]] <= threshold
            sides = [np.bincount(y[side], weights[side]) for side in (left, ~left)]
            purity = sum(Fraction(int(side @ side), int(side.sum())) for side in sides)
            if not best or purity > best[0]:
                best = purity, order[j], threshold
    if best:
        _, attribute, threshold = best
        left, reach = X[:, attribute] <= threshold, scored[:, attribute] <= threshold
        child = derive(seed, -2 - attribute)
        for rows, to, own in ((left, reach, child), (~left, ~reach, derive(child, -1))):
            labels[to] = brute_force(
                X[rows], y[rows], weights[rows], scored[to], mtry, nodesize, own
            )
    return labels


def check_against_brute_force(rows, levels, classes, seed, mtries, nodesizes):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(rows, len(levels))).astype(float)
    scored = rng.integers(np.multiply(levels, 2), size=(6, len(levels))) / 2
    y = np.sort(rng.integers(classes, size=rows))
    votes = next(sweep_forest(X, y, scored, classes, [1], nodesizes, mtries, seed))
    drawn, root = first_tree(seed, rows)
    bag = X[drawn > 0], y[drawn > 0], drawn[drawn > 0]
    for s, nodesize in enumerate(nodesizes):
        for m, mtry in enumerate(mtries):
            expected = brute_force(*bag, scored, mtry, nodesize, root)
            np.testing.assert_array_equal(votes[s, m], np.eye(classes)[expected])


@given(
    st.integers(2, 90),
    st.lists(st.sampled_from([1, 2, 3, 9, 40, 1000]), min_size=1, max_size=5),
    st.integers(2, 5),
    st.integers(0, 10**6),
)
def test_every_mtry_and_nodesize_gives_the_brute_force_tree(rows, levels, classes, seed):
    check_against_brute_force(rows, levels, classes, seed, range(1, len(levels) + 1), [1, 5])


@pytest.mark.parametrize(
    ("rows", "levels", "classes"),
    [(400, [2, 30, 10**5], 3), (60, [3, 500] * 20, 20), (2500, [3, 9, 200], 2)],
    ids=["scanned", "many attributes and classes", "too heavy for single precision"],
)
def test_larger_trees_equal_brute_force(rows, levels, classes):
    check_against_brute_force(rows, levels, classes, 1, [2, len(levels)], [3])


@pytest.mark.parametrize("seed", range(8))
def test_a_tree_equals_scikit_learns_on_tie_free_data(seed):
    rng = np.random.default_rng(seed)
    X, scored = rng.normal(size=(2, 500, 4))
    y = np.sort(rng.integers(3, size=500))
    X += y[:, None] * 0.5
    tree = DecisionTreeClassifier(min_samples_split=61)
    tree.fit(X, y, sample_weight=first_tree(seed, 500)[0])
    votes = next(sweep_forest(X, y, scored, 3, [1], [60], [4], seed))
    np.testing.assert_array_equal(votes[0, 0].argmax(axis=1), tree.predict(scored))


@pytest.mark.parametrize("out_of_bag", [False, True])
def test_forests_equal_scikit_learns_in_distribution(out_of_bag):
    data = load_packaged("glass")
    scored = None if out_of_bag else data.X[1::2]
    arguments = data.X[::2], data.y[::2], scored, 6, [400], [1, 10], [1, 9]
    ours, theirs = next(sweep_forest(*arguments, 0)), plain_votes(*arguments, 0)[0]
    counts = [votes.sum(axis=-1, keepdims=True) for votes in (ours, theirs)]
    share = (ours + theirs) / (counts[0] + counts[1])
    variance = share * (1 - share) * (1 / counts[0] + 1 / counts[1])
    gap = (ours / counts[0] - theirs / counts[1]) ** 2
    # Two samples of one forest differ by their binomial variance, and no more.
    assert np.all(gap.sum(axis=(2, 3)) / variance.sum(axis=(2, 3)) < 1.5)


def test_votes_depend_on_neither_the_other_rows_nor_the_rest_of_the_grid():
    data = load_packaged("wine")
    whole = list(sweep_forest(data.X, data.y, data.X + 0.1, 3, [7, 20], [1, 5], range(1, 14), 3))
    part = next(sweep_forest(data.X, data.y, data.X[5:9] + 0.1, 3, [7], [5], [4], 3))
    np.testing.assert_array_equal(part[0, 0], whole[0][1, 3, 5:9])
    assert (whole[1].sum(axis=-1) == 20).all()


def test_out_of_bag_votes_come_from_trees_that_did_not_draw_the_row():
    y = np.repeat([0, 1], 20)
    votes = next(sweep_forest(np.arange(40.0)[:, None], y, None, 2, [1], [1], [1], 5))
    np.testing.assert_array_equal(votes[0, 0].sum(axis=1), first_tree(5, 40)[0] == 0)


def test_values_within_1e_7_are_not_split():
    X, y = np.repeat([[0.0], [5e-8]], 20, axis=0), np.repeat([0, 1], 20)
    votes = next(sweep_forest(X, y, X[[0, -1]], 2, [20], [1], [1], 0))
    assert DecisionTreeClassifier().fit(X, y).get_n_leaves() == 1
    np.testing.assert_array_equal(votes[0, 0, 0], votes[0, 0, 1])


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e39])
def test_input_that_is_not_finite_is_refused(bad):
    with pytest.raises(ValueError, match="finite"):
        next(sweep_forest(np.array([[0.0], [bad]]), np.arange(2), None, 2, [1], [1], [1], 0))
