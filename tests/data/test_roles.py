"""What becomes of each column. Each rule meets a column it must take, and one it must not."""

import numpy as np
import pandas as pd
import pytest
from support import checks_of, has_check

from study.core.checks import Check
from study.data.description import summary_lines
from study.data.formats.frame_cells import cells_from_frame
from study.data.schema import column_rules as rules
from study.data.schema.column_profile import Target
from study.data.source import DataSource
from study.data.user_table import dataset_from_cells

N = 240
RNG, ROWS = np.random.default_rng(0), np.arange(N)
MIXED = pd.Series(RNG.choice(["a", "b"], N), dtype=object)
SORTED = pd.Series(np.repeat(["a", "b"], N // 2), dtype=object)
SEASONS = pd.Series(np.where(ROWS // 30 % 2, "a", "b"), dtype=object)  # sorted by time
BY_SUBJECT = pd.Series(RNG.choice(["a", "b"], N // 4).repeat(4), dtype=object)
SCATTERED = RNG.choice(10**6, N, replace=False)
RISING = RNG.random(N).cumsum()

# The rule, then a name, values and labels that it takes, and some that are an attribute.
BOTH_SIDES = [
    (rules.COPY, ("x", MIXED == "a", MIXED), ("x", (MIXED == "a") ^ (ROWS < 9), MIXED)),
    (rules.ID, ("No", SCATTERED, MIXED), ("NO", RNG.integers(5, 95, N), MIXED)),
    (rules.ID, ("order_id", ROWS // 3 * 7, MIXED), ("pipe_ID", RNG.integers(10, 60, N), MIXED)),
    (rules.ID, ("key", 5000 + SCATTERED % 70, MIXED), ("glycemic_index", SCATTERED, MIXED)),
    (rules.SUBJECT, ("who", ROWS // 4, BY_SUBJECT), ("dose", ROWS // 4, MIXED)),
    (
        rules.FREE_TEXT,
        ("x", [f"t{i}" for i in SCATTERED], MIXED),
        ("x", [f"t{i % 40}" for i in SCATTERED], MIXED),
    ),
    (
        rules.TIMESTAMP,
        ("x", 1.7e9 + 99 * RISING, MIXED),
        ("revenue", 2e8 + 1e8 * RISING, MIXED),
    ),
    (rules.TIMESTAMP, ("timestamp", RISING, MIXED), ("reaction_time", RNG.random(N), MIXED)),
    (rules.DATE, ("x", 20240101 + ROWS % 28, MIXED), ("x", 20240101 + SCATTERED % 900, MIXED)),
    (rules.ROW_NUMBER, ("x", ROWS + 1, MIXED), ("hour", ROWS % 24, MIXED)),
    (rules.ROW_NUMBER, ("x", ROWS % 120, SORTED), ("hour", ROWS % 24, SORTED)),
    (rules.ROW_NUMBER, ("x", RNG.permutation(N), MIXED), ("day", ROWS % 120, SEASONS)),
    (
        rules.ROW_NUMBER,
        ("x", 10 * ROWS[MIXED.argsort(kind="stable").argsort()], MIXED),
        ("salary", SCATTERED + 10**6 * (MIXED == "a"), MIXED),
    ),
    (rules.SERIAL, ("CaseNr", SCATTERED, MIXED), ("income", SCATTERED, MIXED)),
    (rules.SORT_ORDER, ("x", RISING, SORTED), ("odometer", RISING, SEASONS)),
]


def rule_for(name, values, labels):
    values = np.asarray(values)
    column = pd.Series(values, name=name, dtype=object if values.dtype.kind == "U" else float)
    return rules.rule_against(column, Target(labels, 5))


@pytest.mark.parametrize(("rule", "taken", "kept"), BOTH_SIDES, ids=[c[0].name for c in BOTH_SIDES])
def test_a_rule_on_both_sides(rule, taken, kept):
    assert rule_for(*taken) is rule
    assert rule_for(*kept) is None


def test_every_rule_is_tried():
    assert {case[0] for case in BOTH_SIDES} == set(rules.RULES)


def read(columns, **options):
    frame = pd.DataFrame({"noise": np.random.default_rng(1).normal(size=N)} | columns)
    source = DataSource(data="t", target="y", **options)
    return dataset_from_cells("t", cells_from_frame("t", frame), source)


def test_every_column_has_a_role_and_the_terminal_shows_it():
    columns = {"id": ROWS, "y": MIXED, "ward": ROWS % 8, "x": ROWS % 3, "sex": SORTED, "no": None}
    dataset = read(columns, group="ward", drop="x")
    roles = ["number", "left out", "target", "group", "dropped", "category", "left out"]
    assert [role.role for role in dataset.roles] == roles
    assert f"left out  id ({rules.ID})" in "\n".join(summary_lines(dataset))


def test_columns_that_together_settle_the_target_are_named():
    grade, parts = RNG.integers(3, size=N), RNG.gamma(2, 10, (3, N))
    dummies = {"low": grade == 0, "mid": (grade == 1) * 1}
    for y in (grade == 2, np.array(["p", "q", "r"])[grade]):
        assert has_check(
            read(dummies | {"y": y}), "leak-by-sum", columns=["low", "mid"], target="y"
        )
    rounded = dict(zip("abc", parts.round(1), strict=True))
    total = read(rounded | {"y": parts.sum(axis=0).round(1)}, task="regression")
    assert has_check(total, "leak-by-sum", columns=["a", "b", "c"])
    assert not checks_of(
        read(rounded | {"y": parts.sum(axis=0) + RISING}, task="regression"), "caution"
    )
    assert not checks_of(read(dummies | {"y": MIXED}), "caution")


def test_counts_point_to_regression_and_numbered_classes_do_not():
    assert has_check(read({"y": RNG.poisson(3, N).clip(0, 7)}), "counts-as-classes")
    assert not checks_of(read({"y": ROWS % 10}), "caution")


def test_the_verdict_and_the_report_show_cautions_and_roles(here):
    from study.reporting.findings import Findings
    from study.reporting.tables.dataset_details import columns_table
    from study.studies.request import Request, prepare
    from study.studies.study_file import comparison_study

    pd.DataFrame({"id": ROWS, "x": (MIXED == "a") + RISING / 999, "y": MIXED}).to_csv("t.csv")
    table = comparison_study("t", ["logistic"], False, [], datasets=["t.csv"])
    run = prepare(Request(table)).run
    assert Check("leak", columns=["x"]).message in Findings(run).answer
    first = columns_table(run.datasets["t"]).rows[0]
    assert [entry.text for entry in first] == ["column 1, id", "left out", str(rules.ID)]
