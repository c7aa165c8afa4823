"""Finds target leakage: attributes that give the target away. It can be genuine, so they stay."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from study.core.checks import Check
from study.core.dataset import Array
from study.core.frame_columns import arrays_of
from study.data.schema.column_profile import Profile, Target, is_beyond_luck, log_chance_of_matching

FEWEST_ROWS = 20
MOST_ROWS, MOST_COLUMNS = 5000, 200  # that a sum is looked for in
ROUNDING = 0.01  # of the target's spread, which a sum of rounded parts may miss it by
# The share of the baseline's errors, or of the variance, that a column may leave and yet settle the
# target. Good measurements come close by right, but the absence of one seldom does.
LEFT_BY_VALUES, LEFT_BY_BLANKS = 0.05, 0.2


def leak_checks(features: pd.DataFrame, target: pd.Series, order: list[str]) -> list[Check]:
    """Find the columns that give the target away. `order` lists all the table's columns."""
    if len(target) < FEWEST_ROWS:
        return []
    against = Target(target, len(order))
    columns = zip(map(str, features.columns), arrays_of(features), strict=True)
    alone = [name for name, cells in columns if _settles_labels(name, cells, against)]
    checks = [Check("leak", columns=alone)] if alone else []
    by_blanks: dict[Check, list[str]] = {}
    blanks, settling = features.isna().to_numpy(), set(alone)
    for place in np.flatnonzero(blanks.any(axis=0)):
        name = features.columns[place]
        if name not in settling and (leak := _leak_by_blanks(blanks[:, place], target, against)):
            by_blanks.setdefault(leak, []).append(str(name))
    checks += [leak.with_facts(columns=names) for leak, names in by_blanks.items()]
    parts = _parts_of_target(features, target, against, order)
    if parts and not set(parts) <= set(alone):
        checks.append(Check("leak-by-sum", columns=parts, target=target.name))
    return checks


def _settles_labels(name: str, cells: Array, target: Target) -> bool:
    """Whether this column alone predicts the class almost perfectly, and not by luck."""
    if not target.has_classes:
        return False
    labels, classes = target.values, len(target.counts)
    column = Profile(name, cells, target)
    allowed = LEFT_BY_VALUES * (len(labels) - target.counts.max())
    is_cut = column.numeric and column.distinct > len(labels) / 10
    if is_cut:
        # A leaf is one run of labels, and a wrong row adds at most two. So few columns need a tree.
        if column.label_runs > classes + 1 + 2 * allowed:
            return False
        ranks = (
            pd.Series(cells).rank().to_numpy()[:, None]
        )  # the tree would blur tiny or huge numbers
        tree = DecisionTreeClassifier(max_leaf_nodes=classes + 1, random_state=0)
        cells = tree.fit(ranks, labels).apply(ranks)
    bins = pd.factorize(cells, use_na_sentinel=False)[0]
    parts = int(bins.max()) + 1
    counts = np.bincount(bins * classes + labels, minlength=parts * classes).reshape(parts, classes)
    wrong = int(len(labels) - counts.max(axis=1).sum())
    if parts > len(labels) / 3 or wrong >= allowed:
        return False
    cuts = classes if is_cut else 0
    return not target.is_luck(log_chance_of_matching(target.counts, parts, cuts, wrong))


def _leak_by_blanks(is_blank: Array, target: pd.Series, against: Target) -> Check | None:
    """What the blank cells give away, if anything, as a check that names no columns yet."""
    if is_blank.all():
        return None
    leak = Check("leak-by-blanks", target=target.name, has_classes=against.has_classes, label=None)
    if not against.has_classes:
        return leak if _blanks_settle_values(is_blank, against) else None
    counts, rows, blanks = against.counts, len(is_blank), int(is_blank.sum())
    # Of several classes, one may be all that has the cell, or all that lacks it.
    differing = counts + blanks - 2 * np.bincount(against.values[is_blank], minlength=len(counts))
    wrong = np.minimum(differing, rows - differing)
    left = wrong / np.minimum(counts, rows - counts)
    best = int(left.argmin())
    sides = np.array([counts[best], rows - counts[best]])
    by_luck = log_chance_of_matching(sides, 2, wrong=int(wrong[best])) + np.log(len(counts))
    # A class of two or three rows is soon matched by luck, even in a narrow table.
    if left[best] > LEFT_BY_BLANKS or not is_beyond_luck(by_luck, against.columns):
        return None
    return leak if len(counts) == 2 else leak.with_facts(label=target.unique()[best])


def _blanks_settle_values(is_blank: Array, target: Target) -> bool:
    """Whether being blank explains most of a numeric target's variance, and not by luck."""
    values = target.values
    left = sum(values[side].var() * side.sum() for side in (is_blank, ~is_blank))
    # A few outliers can hold all the variance, and be the blank rows by luck.
    by_luck = log_chance_of_matching(np.bincount(is_blank), 2)
    is_settled = left < LEFT_BY_BLANKS * values.var() * len(values)
    return bool(is_settled) and is_beyond_luck(by_luck, target.columns)


def _parts_of_target(
    features: pd.DataFrame, target: pd.Series, against: Target, order: list[str]
) -> list[str]:
    """The columns of which the target is a weighted sum, if there are any."""
    # Enough columns fit anything. Of too many, those beside the target are its likeliest kin.
    place = {name: i for i, name in enumerate(order)}
    near = sorted(features.columns, key=lambda name: abs(place[name] - place[str(target.name)]))
    near = sorted(near[: min(MOST_COLUMNS, len(target) // 3)], key=place.__getitem__)
    numbers = {name: _as_numbers(features[name]) for name in near}
    names = [name for name in near if np.isnan(numbers[name]).mean() <= 0.2]
    if not names:
        return []
    X = np.column_stack([numbers[name] for name in names])
    rows = np.flatnonzero(~np.isnan(X).any(axis=1))
    rows = rows[:: len(rows) // MOST_ROWS + 1]
    if len(rows) < max(FEWEST_ROWS, 2 * len(names)):
        return []
    # Classes may be numbers that are a sum, or may each have a dummy.
    forms = [pd.to_numeric(target, errors="coerce").to_numpy(dtype=float)[rows, None]]
    if against.has_classes:
        forms.append(np.eye(len(against.counts))[against.values[rows]])
    for Y in forms:
        parts = [names[i] for i in _terms_of_exact_fit(X[rows], Y)]
        if parts and not against.is_luck(log_chance_of_matching(against.counts, 2)):
            return parts
    return []


def _as_numbers(values: pd.Series) -> Array:
    """A category counts only as a yes-or-no column."""
    if values.dtype != object:
        return values.to_numpy()
    codes, levels = pd.factorize(values)
    return np.where((codes >= 0) & (len(levels) == 2), codes, np.nan)


def _terms_of_exact_fit(X: Array, Y: Array) -> list[int]:
    """The columns of `X` in a linear fit of `Y` that is exact up to rounding, if there is one."""
    if not (Y.std(axis=0) > 0).all():
        return []
    X, Y = ((A - A.mean(axis=0)) / np.where(np.ptp(A, axis=0), A.std(axis=0), 1) for A in (X, Y))
    weights = np.linalg.lstsq(X, Y, rcond=1e-9)[0]
    miss = (Y - X @ weights).std(axis=0).max()
    if miss > ROUNDING:
        return []
    return np.flatnonzero(np.abs(weights).max(axis=1) > max(miss, 1e-6)).tolist()
