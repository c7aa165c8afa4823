"""The frames that figures are drawn from, against values that are worked out independently."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from support import ROOT, compared

import study
from study.learners.tuning_plots import HeatMap
from study.reporting.figures import tuning
from study.reporting.figures.frames import frame_of, intervals, intervals_in, points, points_in
from study.reporting.text.notation import Notation

LONG = "a name that is too long to fit above a panel"
LABEL = f"{LONG} (untuned)"


def frame(result, name):
    return result.figures._figures[name].frame


def series(numbers, name):
    """The last two columns of one series."""
    return numbers[numbers.Series == name].iloc[:, -2:].to_numpy().T


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 2)), columns=["dose", "noise"])
    return X.assign(amount=X.dose + rng.normal(size=150))


@pytest.fixture(scope="module")
def result(table):
    data = table.drop(columns="amount").assign(ill=(table.amount > 0.5).map({True: 1, False: 0}))
    learners = {LONG: LogisticRegression(), "bayes": GaussianNB()}
    keys = {"outer_folds": 3, "metric": "error", "preprocessing": "raw", "independent_rows": True}
    return compared(data, "ill", learners=learners, **keys)


@pytest.fixture(scope="module")
def held_out(result):
    own = result.predictions.query("learner == @LONG")
    return own.assign(event=own.truth.astype(int) == 1)


def test_the_area_under_the_roc_curve_is_the_mean_auc(result, held_out):
    false, true = series(frame(result, "generalisation-roc-curve"), LABEL)
    aucs = [roc_auc_score(split.event, split.score) for _, split in held_out.groupby("fold")]
    area = (np.diff(false) * (true[1:] + true[:-1]) / 2).sum()
    assert area == pytest.approx(np.mean(aucs), abs=0.005)  # one step of the curve's grid


def test_the_calibration_curve_is_scikit_learns(result, held_out):
    observed, stated = calibration_curve(
        held_out.event, held_out.p_1, n_bins=6, strategy="quantile"
    )
    drawn = series(frame(result, "generalisation-calibration"), LABEL)
    assert drawn == pytest.approx(np.array([stated, observed]), abs=1e-5)


def test_the_decision_curve_counts_true_and_false_alarms(result, held_out):
    numbers = frame(result, "generalisation-decision-curve")
    for name, risks in ((LABEL, held_out.p_1), ("Treat all", np.ones(150))):
        flagged = held_out.event[risks >= 0.2]
        benefit = (flagged.sum() - (~flagged).sum() / 4) / 150
        assert series(numbers, name)[:, 19] == pytest.approx([0.2, benefit])


def test_the_distribution_of_risks_has_whole_names_and_positive_shares(result, held_out):
    numbers = frame(result, "generalisation-risks").query("Panel == @LABEL")
    for name, rows in (("Events", held_out.event), ("Others", ~held_out.event)):
        centres, shares = series(numbers, name)
        nearest = abs(held_out.p_1[rows].to_numpy()[:, None] - centres).argmin(axis=1)
        assert shares == pytest.approx(100 * np.bincount(nearest, minlength=25) / rows.sum())


def test_a_difference_is_that_of_the_exported_predictions(result):
    wrong = (
        result.predictions.eval("truth != prediction").groupby(result.predictions.learner).mean()
    )
    numbers, tested = frame(result, "generalisation-differences"), result.differences.iloc[0]
    assert numbers.Series.tolist() == ["interval from", "interval to", "Mean"]
    expected = [tested.low, tested.high, wrong[LONG] - wrong["bayes"]]
    assert numbers.iloc[:, -1].tolist() == pytest.approx(np.multiply(expected, 100))


def test_importance_is_that_of_its_table(result):
    numbers = frame(result, "generalisation-importance").set_index(["Series", "Name"]).iloc[:, 0]
    mean, sd = result.tables["generalisation-importance"].set_index("Column").loc["dose"][:2]
    drawn = [numbers[LABEL + end, "dose"] for end in ("", ", mean minus SD", ", mean plus SD")]
    assert drawn == pytest.approx([mean, mean - sd, mean + sd])


def test_a_figure_shows_its_frame_and_no_other_numbers(result):
    figure, canvas = result.figures._figures["generalisation-differences"], Canvas()
    changed = figure.frame.copy()
    changed.iloc[:, -1] = [1.0, 5.0, 2.0]
    figure.plot(canvas, changed)
    _, bar, marker, *_ = canvas.axes[0].lines
    assert [*bar.get_xdata(), *marker.get_xdata()] == [1, 5, 2]


def test_predicted_against_observed_has_every_row(table):
    keys = {
        "task": "regression",
        "outer_folds": 2,
        "preprocessing": "raw",
        "independent_rows": True,
    }
    result = compared(table, "amount", learners={"line": LinearRegression()}, **keys)
    numbers = frame(result, "generalisation-predicted").sort_values("Observed amount")
    assert numbers["Observed amount"].tolist() == pytest.approx(sorted(table.amount))
    predicted = result.predictions.sort_values("truth").prediction
    assert numbers["Predicted amount"].tolist() == pytest.approx(predicted.tolist())


def test_a_validations_fitted_line_is_that_of_least_squares(table):
    keys = {"task": "regression", "independent_rows": True, "verbose": False}
    found = study.validate(table, risk="dose", target="amount", **keys)
    x, y = series(frame(found, "validation-calibration"), "Fitted line")
    assert y == pytest.approx(np.polyval(np.polyfit(table.dose, table.amount, 1), x))


def test_mean_ranks_are_scipys():
    scores = pd.read_csv(ROOT / "docs/examples/auc.csv", index_col=0)
    analysis = study.analyse(scores.reset_index(), higher_is_better=True, verbose=False)
    expected = dict(zip(scores, stats.rankdata(-scores, axis=1).mean(axis=0), strict=True))
    assert dict(frame(analysis, "scores-ranks").to_numpy()) == pytest.approx(expected)


def test_a_heat_map_gives_each_score_with_its_own_settings():
    scores = np.array([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]])
    grid = HeatMap("grid", "", {"Cost": [0.5, 2, 8], "Gamma": [1, 10]}, scores, [(2, 0, True)])
    numbers = tuning._heat_map("f", "", grid, Notation("error", percent=True)).frame
    assert numbers.iloc[0, :3].tolist() == ["Chosen", 3, 0]
    cells = numbers.iloc[1:, 1:].to_numpy()
    expected = [(c, g, 10 + 10 * (c + 1) + 10 * (g > 0)) for g in (0, 3.321928) for c in (-1, 1, 3)]
    assert cells == pytest.approx(np.array(expected))


def test_series_of_one_name_stay_apart_and_a_band_keeps_its_gap():
    rows = points(0, "A", [1, 2], [3, 4]) + points(1, "A", 5, 6)
    rows += intervals(0, "A", [1, 2], ([None, 3], [None, 5])) + intervals(1, "A", 5, (None, None))
    numbers = frame_of(rows, "x", "y")
    np.testing.assert_equal(points_in(numbers, 0), ([1, 2], [3, 4]))
    np.testing.assert_equal(points_in(numbers, 1), ([5], [6]))
    np.testing.assert_equal(intervals_in(numbers, 0), ([1, 2], [np.nan, 3], [np.nan, 5]))
    np.testing.assert_equal(intervals_in(numbers, 1), ([], [], []))
