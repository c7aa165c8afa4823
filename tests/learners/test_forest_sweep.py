"""The compiled forest against its definition, and against scikit-learn's trees."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from study.data.packaged.catalog import load_packaged
from study.learners.ensemble_studies.weighted_forests import WeightedVoteForest
from study.learners.forest.estimators import ForestClassifier, ForestRegressor, most_voted
from study.learners.forest.plain_forest import plain_votes
from study.learners.forest.sweep import ForestGrower

pytestmark = pytest.mark.kernels

MASK = 2**64 - 1


def derive(seed, purpose):
    z = (seed + 0x9E3779B97F4A7C15 * (purpose + 1)) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


def below(draw, limit):
    return (draw >> 32) * limit >> 32


def bootstrap(seed, rows, tree=0):
    """A tree's draws of rows that are sorted by class, and its root's seed."""
    own = int(np.random.SeedSequence(seed).generate_state(tree + 1, np.uint64)[tree])
    return np.bincount([below(derive(own, i), rows) for i in range(rows)], minlength=rows), derive(
        own, -1
    )


def purity(y, weights, left, classes):
    """In exact arithmetic, but for the rounding that makes equal splits tie."""
    mass = weights.sum()
    if not classes:
        y = y - np.average(y, weights=weights)
        gain = sum((weights[s] @ y[s]) ** 2 / weights[s].sum() for s in (left, ~left))
        return np.float32(1 + gain / (weights @ y**2))
    sides = [np.bincount(y[side], weights[side]) for side in (left, ~left)]
    if weights.dtype == float:
        return np.float32(sum(side @ side / side.sum() for side in sides) / mass)
    exact = sum(Fraction(int(side @ side), int(side.sum())) for side in sides)
    return np.float32(float(exact)) if mass <= 400 else exact


def rules(values, levels):
    """Every split of a column, as a test of a value. A category's last level goes right."""
    seen = np.unique(values)
    if levels < 3:
        return [lambda x, t=t: x <= t for t in (seen[1:] + seen[:-1]) / 2]
    sets = [[v for i, v in enumerate(seen) if n >> i & 1] for n in range(1, 2 ** (len(seen) - 1))]
    return [lambda x, s=s: np.isin(x, s) for s in sets]


def brute_force(X, y, drawn, weights, scored, levels, classes, mtry, nodesize, seed):
    """One tree by R's rules, with the sweep's random draws."""
    if classes:
        masses = np.bincount(y, weights).astype(np.float32)
        lots = {
            k: (derive(~seed & MASK, int(k)) + 2**63) & MASK
            for k in np.flatnonzero(masses == masses.max())
        }
        answers = np.full(len(scored), max(lots, key=lots.get))
    else:
        answers = np.full(len(scored), np.average(y, weights=weights))
    if len(set(y)) == 1 or (len(y) if classes else drawn.sum()) <= nodesize or not len(scored):
        return answers
    order, best, state = list(range(X.shape[1])), None, seed
    for j in range(mtry):
        state = (state * 6364136223846793005 + 1442695040888963407) & MASK
        pick = j + below(state, len(order) - j)
        order[j], order[pick] = order[pick], order[j]
        for rule in rules(X[:, order[j]], levels[order[j]]):
            found = purity(y, weights, rule(X[:, order[j]]), classes)
            if not best or found > best[0]:
                best = found, order[j], rule
    if best:
        _, attribute, rule = best
        left, reach, child = (
            rule(X[:, attribute]),
            rule(scored[:, attribute]),
            derive(seed, -2 - attribute),
        )
        for rows, to, own in ((left, reach, child), (~left, ~reach, derive(child, -1))):
            part = X[rows], y[rows], drawn[rows], weights[rows], scored[to]
            answers[to] = brute_force(*part, levels, classes, mtry, nodesize, own)
    return answers


def check_against_brute_force(rows, spans, classes, seed, mtries, nodesizes, weighted=False):
    """A negative span is a category with that many levels. No classes is regression."""
    rng, categorical, spans = np.random.default_rng(seed), np.less(spans, 0), np.abs(spans)
    X = rng.integers(spans, size=(rows, len(spans))).astype(float)
    scored = rng.integers(spans * 2, size=(6, len(spans))) / 2
    scored[:, categorical] = scored[:, categorical] // 1
    y = np.sort(rng.integers(classes, size=rows)) if classes else rng.normal(size=rows).round(1)
    weights = (1 + y) / (1 + y.max()) * 1.0 if weighted else None
    grower = ForestGrower(X, y, classes, categorical, weights)
    votes = next(grower.sweep(scored, [1], nodesizes, mtries, seed))
    drawn, root = bootstrap(seed, rows)
    masses, bag = drawn * weights if weighted else drawn, drawn > 0
    levels = categorical * (X.max(axis=0) + 1)
    for (s, nodesize), (m, mtry) in product(enumerate(nodesizes), enumerate(mtries)):
        part = X[bag], y[bag], drawn[bag], masses[bag], scored
        expected = brute_force(*part, levels, classes, mtry, nodesize, root)
        expected = np.eye(classes)[expected] if classes else np.column_stack([expected, [1] * 6])
        np.testing.assert_allclose(votes[s, m], expected, atol=1e-12)


SPANS = st.lists(st.sampled_from([1, 2, 3, 9, 40, 1000, -2, -3, -5]), min_size=1, max_size=5)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["classes", "weighted classes", "regression"])
@given(st.integers(2, 90), SPANS, st.integers(2, 7), st.integers(0, 10**6))
def test_every_mtry_and_nodesize_gives_the_brute_force_tree(kind, rows, spans, classes, seed):
    classes, mtries = 0 if kind == "regression" else classes, range(1, len(spans) + 1)
    check_against_brute_force(rows, spans, classes, seed, mtries, [1, 5], "weighted" in kind)


@pytest.mark.parametrize(
    ("rows", "spans", "classes"),
    [
        (400, [10**5] * 7, 2),
        (900, [2, 30, 10**5, -4], 3),
        (1500, [300, 10**5], 5),
        (60, [3, 500] * 20, 20),
        (2500, [3, 9, 200], 2),
        (700, [3, 50, 10**5], 0),
    ],
)
def test_larger_trees_equal_brute_force(rows, spans, classes):
    check_against_brute_force(rows, spans, classes, 1, [2, len(spans)], [3])


@given(st.integers(3, 10), st.sampled_from([0, 2, 3, 6]), st.integers(0, 10**6))
def test_a_node_takes_the_best_of_all_sets_of_levels(levels, classes, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(levels, size=80).astype(float)
    y = np.sort(rng.integers(classes, size=80)) if classes else rng.normal(size=80)
    trees = ForestGrower(x[:, None], y, classes, np.array([True])).keep(1, 1, 1, seed)[0]
    goes_left = np.unpackbits(trees.sets[int(trees.value[0]) :], bitorder="little") == 1
    drawn = bootstrap(seed, 80)[0]
    x, y, drawn = x[drawn > 0], y[drawn > 0], drawn[drawn > 0]
    best = max(purity(y, drawn, rule(x), classes) for rule in rules(x, levels))
    assert purity(y, drawn, goes_left[x.astype(int)], classes) == best


@pytest.mark.parametrize("classes", [2, 4])
def test_many_levels_are_learned(classes):
    rng = np.random.default_rng(0)
    level, class_of = rng.integers(200, size=(3000, 1)), rng.integers(classes, size=200)
    forest = ForestClassifier(15, categorical=[0], random_state=0).fit(level, class_of[level[:, 0]])
    np.testing.assert_array_equal(forest.predict(np.arange(200)[:, None]), class_of)
    assert forest.predict([[999]])[0] in class_of
    assert forest.leaves_ == 2 or classes > 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["classes", "weighted classes", "regression"])
def test_a_tree_equals_scikit_learns_on_tie_free_data(seed, kind):
    rng = np.random.default_rng(seed)
    X, scored = rng.normal(size=(2, 500, 4))
    y, drawn = np.sort(rng.integers(3, size=500)), bootstrap(seed, 500)[0]
    X += y[:, None] * 0.5
    if kind == "regression":
        y, copies = y + rng.normal(size=500), np.repeat(np.arange(500), drawn)
        expected = DecisionTreeRegressor(min_samples_split=101).fit(X[copies], y[copies])
        ours = ForestRegressor(1, 4, 100, random_state=seed).fit(X, y)
    else:
        weights = np.array([1, 2**0.5, 3**0.5])[y] if "weighted" in kind else None
        expected = DecisionTreeClassifier(min_samples_split=101)
        expected.fit(X, y, sample_weight=drawn if weights is None else drawn * weights)
        ours = ForestClassifier(1, 4, 100, random_state=seed).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict(scored), expected.predict(scored))
    np.testing.assert_allclose(ours.feature_importances_, expected.feature_importances_, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("out_of_bag", [False, True])
def test_forests_equal_scikit_learns_in_distribution(out_of_bag):
    data = load_packaged("wine")  # no attribute is constant in a node, where their rules differ
    X, y, scored = data.X[::2], data.y[::2], None if out_of_bag else data.X[1::2]
    grid = [400], [1, 10], [1, 13]
    ours, theirs = (
        next(ForestGrower(X, y, 3).sweep(scored, *grid, 0)),
        plain_votes(X, y, scored, 3, *grid, 0)[0],
    )
    counts = [votes.sum(axis=-1, keepdims=True) for votes in (ours, theirs)]
    share = (ours + theirs) / (counts[0] + counts[1])
    variance = share * (1 - share) * (1 / counts[0] + 1 / counts[1])
    gap = (ours / counts[0] - theirs / counts[1]) ** 2
    # Two samples of one forest differ by their binomial variance, and no more.
    assert np.all(gap.sum(axis=(2, 3)) / variance.sum(axis=(2, 3)) < 1.5)


def test_the_refitted_forest_is_the_one_that_was_searched():
    data = load_packaged("credit-g")
    X, y, scored = data.X[::2], data.y[::2], data.X[1::2]
    grower, grid = ForestGrower(X, y, 2, data.categorical), ([7, 700], [1, 5], range(1, 21))
    columns = np.flatnonzero(data.categorical)
    forest = pickle.loads(pickle.dumps(ForestClassifier(700, 4, 5, columns.tolist(), 3).fit(X, y)))
    votes = list(grower.sweep(scored[:9], *grid, 3))[1][1, 3]
    np.testing.assert_array_equal(forest.predict_proba(scored[:9]), votes / 700)
    unseen = next(grower.sweep(None, [700], [5], [4], 3))[0, 0]
    assert forest.oob_score_ == np.mean(most_voted(unseen, 3) == y)
    assert forest.oob_share_ == pytest.approx((1 - 1 / 500) ** 500, abs=0.005)


def test_a_weighted_vote_is_a_trees_out_of_bag_accuracy():
    data = load_packaged("glass")
    counts = [
        n * ForestClassifier(n, 3, 10, None, 0).fit(data.X, data.y).predict_proba(data.X)
        for n in range(1, 9)
    ]
    ballots = np.diff(counts, axis=0, prepend=0).round()
    accuracies = [
        (ballot.argmax(axis=1) == data.y)[bootstrap(0, len(data.y), tree)[0] == 0].mean()
        for tree, ballot in enumerate(ballots)
    ]
    weighted = WeightedVoteForest(8, 3, 10, None, 0).fit(data.X, data.y)
    np.testing.assert_allclose(weighted.predict_proba(data.X), np.average(ballots, 0, accuracies))


def test_tied_votes_fall_either_way_whatever_the_rows_place():
    winners = np.array([most_voted(np.array([[3, 3, 1]] * 2), seed) for seed in range(400)])
    assert (winners[:, 0] == winners[:, 1]).all()
    assert np.bincount(winners[:, 0], minlength=3) == pytest.approx([200, 200, 0], abs=30)


@pytest.mark.parametrize("unit", [2.0**-60, 2.0**60])
def test_units_do_not_matter(unit):
    data = load_packaged("diabetes")
    usual = ForestRegressor(10, random_state=0).fit(data.X, data.y).predict(data.X)
    scaled = ForestRegressor(10, random_state=0).fit(data.X * unit, data.y * unit)
    np.testing.assert_array_equal(scaled.predict(data.X * unit) / unit, usual)


@pytest.mark.parametrize(("bad", "message"), [(np.nan, "finite"), (-1, "whole"), (0.5, "whole")])
def test_input_that_the_compiled_code_cannot_take_is_refused(bad, message):
    with pytest.raises(ValueError, match=message):
        ForestGrower(np.array([[0.0], [bad]]), np.arange(2), 2, np.array([True]))
