"""Sorting a table by its own columns adds nothing to it, and hides no recording."""

import numpy as np
import pandas as pd
import pytest
from test_dependence import read, table, walks


def sizes(rng, rows=200):
    """Measurements that nearly all follow one size, as those of crabs do."""
    size, y = rng.uniform(5, 25, (rows, 1)), rng.integers(rng.integers(2, 7), size=rows)
    shape = rng.uniform(0.8, 2.5, 5) + rng.normal(0, 0.05, (6, 5))[y]
    noise = rng.normal(0, rng.choice([0.2, 0.6, 2]), (rows, 5))
    return table((size * shape + noise).round(1), np.array(list("abcdef"))[y])


def patients(rng, rows=300):
    """With text, blanks, counts and a duration that all go with age."""
    age = rng.normal(size=rows)

    def like_age(noise):
        return age + rng.normal(0, noise, rows)

    frame = pd.DataFrame(
        {
            "age_years": (55 + 9 * age).round(),
            "stage": np.array(["I", "ii", "III", "iv"])[np.digitize(like_age(0.4), [-1, 0, 1])],
            "ward": rng.choice(["north", "South", "east"], rows),
            "visits": rng.poisson(np.exp(1 + like_age(0.2) / 2)),
            "pressure": (130 + 12 * like_age(0.2)).round(),
            "marker": np.exp(like_age(0.3)).round(2),
            "stiffness": (8 + like_age(0.1)).round(2),
            "y": np.where(like_age(1) > 0.4, "ill", "well"),
        }
    )
    for name in ("stage", "marker"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.15)
    return frame


def models_of_car(rng, rows=240):
    """Whole numbers with many ties, in which equal values mean a similar car."""
    model = rng.integers(12, size=rows)
    X = rng.normal(0, 8, (12, 6))[model] + rng.normal(0, 3, (rows, 6))
    return table(X.round(), np.where(X[:, 0] + rng.normal(0, 8, rows) > 0, "dear", "cheap"))


def quantities(rng):
    frame = sizes(rng)
    return frame.assign(y=frame.x0 - frame.x1 / 3 + rng.normal(size=len(frame)))


def sorted_at_random(frame, rng):
    keys = list(rng.choice(frame.columns[:-1], rng.integers(1, 4), replace=False))
    if rng.random() < 0.5:
        keys[rng.choice([0, 0, len(keys) - 1])] = "y"
    rising = [bool(way) for way in rng.integers(2, size=len(keys))]
    blanks = str(rng.choice(["first", "last"]))
    return frame.sort_values(keys, ascending=rising, na_position=blanks, kind="stable"), keys


def kind_of_splits(frame):
    dataset = read(frame)
    return [part is None for part in (dataset.groups, dataset.time, dataset.stretches)]


@pytest.mark.slow
@pytest.mark.parametrize("make", [sizes, patients, models_of_car, quantities])
def test_sorting_by_up_to_three_columns_never_changes_the_kind_of_splits(make):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        frame = make(rng)
        expected = kind_of_splits(frame)
        for _ in range(6):
            in_order, keys = sorted_at_random(frame, rng)
            assert kind_of_splits(in_order) == expected, (seed, keys)


def test_a_file_sorted_by_class_and_size_is_the_same_table_as_when_shuffled():
    for seed in range(4):
        frame = sizes(np.random.default_rng(seed))
        in_order = read(frame.sort_values(["y", "x2"]))
        assert in_order.has_independent_rows and in_order.fingerprint == read(frame).fingerprint


@pytest.mark.parametrize(
    "rising",
    [
        np.random.default_rng(0).gamma(2, size=400).cumsum().round(2),
        np.arange(400) // 4 * 1.5,
        np.arange(400) // 90 * 1.5,
    ],
    ids=["running total", "short steps", "long steps"],
)
def test_a_recording_is_found_though_one_of_its_columns_only_rises(rising):
    assert read(walks().assign(load=rising)).time is not None
