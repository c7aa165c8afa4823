"""Models from other versions of the libraries, and from releases whose calibration had a fault.

`test_model_files.py` holds each stored model to its predictions, those of other libraries too.
"""

import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
import scipy
from files.models.make_calibration_models import fitted, training_table
from sklearn.preprocessing import SplineTransformer
from test_model_files import MODELS, PREDICTED, ROWS, Edited, X, holding, put, refusal, shortened

import study
from study.models.model_files import read_model, save_model
from study.models.old_calibration import calibration_warning

CALIBRATION = MODELS / "format-2-calibration"
pytestmark = pytest.mark.filterwarnings("ignore:.*was saved with scikit-learn")


def calibration_warnings(path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        study.load_model(path)
    return [str(warning.message) for warning in caught if "a fault" in str(warning.message)]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("smallest-slope", "either learned nothing, or met a fault"),
        ("other-slope", "it met a fault"),
    ],
)
def test_a_model_that_met_the_fault_warns(name, said, cli, caplog):
    path = CALIBRATION / f"{name}.skops"
    (warning,) = calibration_warnings(path)
    assert said in warning and "fit it again" in warning
    outcome = cli("predict --output p.csv", str(path), str(MODELS / "new-rows.csv"))
    assert outcome.code == 0 and warning in caplog.text
    # Every training row of a high dose was ill.
    assert PREDICTED[f"format-2-calibration/{name}"].p_ill[ROWS.dose > 2].max() < 0.1


def test_sound_models_of_those_releases_do_not_warn():
    for path in [CALIBRATION / "healthy.skops", *MODELS.glob("format-2-risks/*.skops")]:
        assert calibration_warnings(path) == []


@pytest.mark.slow
def test_a_new_model_does_not_warn_whatever_its_slope(tmp_path):
    model = fitted(training_table(0.4, 0, seed=0, rows=60))
    model.risks = replace(model.risks, slope=1e-4, tuning_risks=np.full(60, 0.4))
    assert calibration_warning(model, file_format=2)
    save_model(model, tmp_path / "m.skops")
    assert calibration_warnings(tmp_path / "m.skops") == []


def test_a_tiny_slope_for_huge_decision_values_is_no_fault():
    model = read_model(CALIBRATION / "healthy.skops", trust=False)
    model.risks = replace(model.risks, slope=model.risks.slope / 1e5)
    assert calibration_warning(model, file_format=2) == ""


def test_a_spline_of_a_constant_column_is_not_called_damaged(tmp_path):
    rows = X * [1, 0, 1]
    spline = SplineTransformer().fit(rows)
    loaded = read_model(holding(spline, tmp_path), trust=False).estimator.model
    np.testing.assert_array_equal(loaded.transform(rows), spline.transform(rows))


@pytest.mark.parametrize(
    ("where", "how"), [("t", put(np.nan)), ("c", lambda c: c[:2]), ("k", lambda _: 50)]
)
@pytest.mark.parametrize("folder", ["libraries-1.7-1.15", "libraries-1.10-1.18"])
def test_a_damaged_spline_is_refused_whichever_scipy_saved_it(folder, where, how, tmp_path):
    path = Edited(MODELS / folder / "spline.skops").change(where, how).write(tmp_path)
    assert re.search("is damaged: a spline", refusal(path))


def test_a_tree_that_splits_on_categories_is_not_read_as_a_numeric_one(tmp_path):
    from sklearn.tree import DecisionTreeClassifier

    if "categorical_features" in DecisionTreeClassifier().get_params():
        tree = DecisionTreeClassifier(categorical_features=[0]).fit(X, X[:, 0] % 2)
        loaded = read_model(holding(tree, tmp_path), trust=False).estimator.model
        np.testing.assert_array_equal(loaded.predict(X), X[:, 0] % 2)
    else:
        file = Edited(MODELS / "libraries-1.10-1.18/forest.skops").change("args/3", put(4))
        message = refusal(file.write(tmp_path))
        assert "split on categories" in message and "scikit-learn==1.10.0" in message


def test_a_failure_under_another_scipy_names_it_and_not_damage(tmp_path):
    save_model(read_model(MODELS / "format-1/logistic-binary.skops", False), tmp_path / "m.skops")
    file = Edited(tmp_path / "m.skops").change("coef_", shortened)
    file.schema["study"]["scipy"] = "1.99.0"
    message = refusal(file.write(tmp_path))
    assert f"scipy 1.99.0, and this is {scipy.__version__}" in message
    assert "scipy==1.99.0" in message and "damaged" not in message
