"""`explain`, and the explanation in a run's report, against brute force."""

import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from support import compared, has_check

import study
from study.api import explain_inputs
from study.learners.registry import LEARNERS
from study.running import held_out_shapley
from study.running.shapley_kernels import shapley_kernels

KEYS = {"outer_folds": 2, "independent_rows": True, "out": None}
COLUMNS = ["dose", "output", "ward"]  # the second is also a heading of our table


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 2)), columns=COLUMNS[:2])
    frame.insert(0, "patient_id", [f"P{number:03}" for number in range(90)])
    frame["ward"] = rng.choice(["a", "b", "=c"], 90)
    return frame.assign(y=3 * frame.dose + (frame.ward == "a") + rng.normal(size=90))


@pytest.fixture(scope="module")
def run(table):
    return compared(
        table.assign(y=np.where(table.y > 1, "ill", "well")), "y", learners="logistic", **KEYS
    )


@pytest.fixture(scope="module")
def model(run):
    return study.fit(run, verbose=False)


def brute_force(answer, row, background):
    """The mean gain from each column over all orders in which the row's cells can be put in."""
    values = dict.fromkeys(COLUMNS, 0.0)
    for order in permutations(COLUMNS):
        mixed = background[COLUMNS].copy()
        for name in order:
            before, mixed[name] = answer(mixed).mean(), row[name]
            values[name] += (answer(mixed).mean() - before) / 6
    return list(values.values())


def test_values_are_those_of_brute_force_on_the_log_odds(model, table):
    found = study.explain(model, table.head(2), table.tail(12), verbose=False)

    def answer(rows):
        return logit(model.predict_proba(rows)[:, 0])

    assert list(found.values) == COLUMNS and found.errors is None and "log-odds" in found.scale
    assert found.base == pytest.approx(answer(table.tail(12)).mean())
    assert found.output.tolist() == pytest.approx(answer(table.head(2)))
    expected = brute_force(answer, table.iloc[1], table.tail(12))
    assert found.values.loc[1].tolist() == pytest.approx(expected)
    steps = found.figures._figures["shapley-waterfall-row-2"].frame
    assert steps.To.iloc[-1] == pytest.approx(answer(table.iloc[[1]])[0])


@pytest.mark.slow
def test_the_command_writes_predicts_table_with_the_values_and_a_page(run, table, here, cli):
    model = study.fit(run, output="m.skops", verbose=False)
    new = table.head(15).copy()
    new.loc[3, COLUMNS] = np.nan
    new.to_csv("new.csv", index=False)
    outcome = cli("explain m.skops new.csv --waterfall P004")
    assert outcome.code == 0 and "14/14 rows explained" in outcome.out
    written, predicted = pd.read_csv("new-explanation.csv"), study.predict(model, "new.csv")
    pd.testing.assert_frame_equal(written[list(predicted)], predicted, check_dtype=False)
    values = written[["dose", "output (Shapley value)", "ward"]]
    assert values.loc[3].isna().all()
    total = (written.base + values.sum(axis=1)).drop(3)
    assert total.tolist() == pytest.approx(logit(predicted.p_ill.drop(3)).tolist())
    page = (here / "reports/new-explanation/index.html").read_text("utf-8")
    assert "not causes" in page and "Row 5, patient_id P004." in page
    assert "which is an input" in cli("explain m.skops new.csv --output new.csv").err


def test_several_classes_have_a_row_each_and_sampled_values_their_errors(table):
    data = table.assign(y=pd.qcut(table.y, 3, ["low", "mid", "high"]).astype(str))
    model = study.fit(compared(data, "y", learners="naive-bayes", **KEYS), verbose=False)
    found = study.explain(model, data.head(10), verbose=False)
    assert (found.values.sum(axis=1) + found.base).tolist() == pytest.approx(found.output.tolist())
    risks = study.predict(model, data.head(10), verbose=False).p_mid
    assert found.output.xs("mid", level="class").tolist() == pytest.approx(risks.tolist())
    own = found.table[found.table["class"] == "mid"]
    assert own.output.tolist() == pytest.approx(own.p_mid.tolist())
    assert found.errors.shape == (30, 3) and "dose (standard error)" in own


def test_what_cannot_be_explained_gets_a_message(model, table, monkeypatch):
    with pytest.raises(study.StudyError, match=r"only 9 rows.*background"):
        study.explain(model, table.head(9))
    with pytest.raises(study.StudyError, match=r"background cannot be used.*dose"):
        study.explain(model, table, table.drop(columns="dose"))
    with pytest.raises(study.StudyError, match="no row 'P999'"):
        study.explain(model, table, waterfall="P999")
    found = study.explain(model, table, table.head(1).assign(ward="new"), verbose=False)
    assert has_check(found, "small-background", count=1) and has_check(found, "background-caution")
    monkeypatch.setattr(explain_inputs, "MOST_VALUES", 60)
    with pytest.raises(study.StudyError, match="for this model is 20 rows"):
        study.explain(model, table)


def test_a_long_table_gives_the_same_values_on_any_number_of_cores(model, table):
    long = pd.concat([table] * 13, ignore_index=True)
    one, two = (study.explain(model, long, table, jobs=n, verbose=False).values for n in (1, 2))
    assert one.equals(two) and np.allclose(one[-90:], one[:90])


def test_a_report_explains_held_out_rows_and_recovers_the_true_slope(table):
    result = compared(table, "y", task="regression", learners="elastic-net", **KEYS)
    figures = result.figures._figures
    dots = figures["shapley-beeswarm"].frame.query("Column == 'dose'")
    assert sorted(dots.Cell) == pytest.approx(sorted(table.dose))
    assert np.polyfit(dots.Cell.astype(float), dots["Shapley value"], 1)[0] == pytest.approx(
        3, abs=0.5
    )
    line = figures["partial-dependence"].frame.query("Column == 'dose' and Split == 1")
    assert np.polyfit(line.Cell.astype(float), line["Mean output"], 1)[0] == pytest.approx(
        3, abs=0.5
    )


def test_a_failure_to_explain_changes_no_score(run, table, monkeypatch):
    monkeypatch.setattr(held_out_shapley, "Explainer", lambda *_: 1 / 0)
    data = table.assign(y=np.where(table.y > 1, "ill", "well"))
    failed = compared(data, "y", learners="logistic", **KEYS)
    assert not failed.failures and failed.findings == run.findings
    assert "shapley-beeswarm" in run.figures and "shapley-beeswarm" not in failed.figures


@pytest.mark.parametrize("name", ["rf", "svm"])
def test_a_run_compiles_the_code_that_explains_before_any_trial(name):
    (kernel,) = shapley_kernels(LEARNERS[name])
    kernel.call()
    assert f"study.shapley.{Path(kernel.module).name}" in sys.modules
