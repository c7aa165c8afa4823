"""A column that gives the target away by being blank."""

import numpy as np
import pytest
from support import checks_of, has_check
from test_dependence import independent, read

ROWS = 400
RNG = np.random.default_rng(0)
CELLS = {
    "numbers": RNG.normal(size=ROWS).round(2),
    "counts": RNG.poisson(2, ROWS).astype(float),
    "levels": RNG.choice([f"W{ward}" for ward in range(8)], ROWS),
}


def with_blanks(frame, is_blank, cells="numbers"):
    frame = frame.assign(after=CELLS[cells])
    return frame.assign(after=frame.after.mask(is_blank))


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("label", ["yes", "no"])
def test_blanks_that_follow_the_label_with_a_few_exceptions_are_a_leak(cells, label):
    frame = independent(ROWS)
    is_blank = (frame.y == label) ^ (np.arange(ROWS) % 20 == 0)
    dataset = read(with_blanks(frame, is_blank, cells))
    assert len(checks_of(dataset, "caution")) == 1
    assert has_check(dataset, "leak-by-blanks", columns=["after"], has_classes=True, label=None)


def test_blanks_that_give_away_one_of_several_classes_name_it():
    frame = independent(ROWS).assign(y=np.resize(["home", "ward", "died", "moved"], ROWS))
    dataset = read(with_blanks(frame.sample(frac=1, random_state=0), frame.y != "died"))
    assert len(checks_of(dataset, "caution")) == 1
    assert has_check(dataset, "leak-by-blanks", columns=["after"], label="died")


def test_blanks_that_give_away_a_quantity_are_a_leak():
    frame = independent(ROWS)
    stayed = frame.y == "yes"
    dataset = read(with_blanks(frame.assign(y=10 * stayed + frame.x1), ~stayed))
    assert len(checks_of(dataset, "caution")) == 1
    assert has_check(dataset, "leak-by-blanks", columns=["after"], target="y", has_classes=False)
    assert not checks_of(read(with_blanks(frame.assign(y=stayed + frame.x1), ~stayed)), "caution")


def test_blanks_that_only_lean_to_a_class_or_match_a_tiny_one_are_no_leak():
    frame, rows = independent(ROWS), np.arange(ROWS)
    assert not checks_of(read(with_blanks(frame, (frame.y == "yes") ^ (rows % 4 == 0))), "caution")
    assert not checks_of(read(with_blanks(frame, rows % 3 == 0)), "caution")
    small = with_blanks(frame, np.isin(rows, [3, 17]))[:40]
    assert not checks_of(read(small.assign(y=small.y.mask(small.after.isna(), "rare"))), "caution")
