"""One file declares all of a learner, even of one whose package is not installed."""

import json
import os
import subprocess
import sys

import pytest
from support import ROOT

import study
from study.core.errors import StudyError
from study.learners.learner import Package
from study.learners.registry import SAVED_CLASSES
from study.models.stored_names import PATHS

LIBRARY = """
class Booster:
    def __init__(self, means):
        self.means = means
"""
DECLARATION = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from study.learners.either_task import build_by_task
from study.learners.learner import Learner, Package
from study.learners.saved_classes import SavedClass, require

CENTROIDS = Package("centroid-kit", module="centroids")


class NearestMean(ClassifierMixin, BaseEstimator):
    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        means = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        self.model_ = CENTROIDS.load().Booster(means)
        return self

    def decision_function(self, X):
        return -(np.abs(X[:, None] - self.model_.means) ** self.power).sum(axis=2)

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]


def check_means(model):
    require(np.isfinite(model.means).all(), "a mean is missing")


LEARNERS = [
    Learner(
        "nearest-mean",
        "Nearest mean",
        "The class with the nearest mean",
        build_by_task(NearestMean),
        grid={"power": [1, 2]},
        requires=CENTROIDS,
        saved_classes=(
            SavedClass(NearestMean, "nearest-mean"),
            SavedClass("centroids.Booster", check=check_means),
        ),
    )
]
"""
USE = """
import json, sys, zipfile
from pathlib import Path

import study.learners.general
study.learners.general.__path__.append("declared")  # as if the file lay in that folder

from support import compared
from study.data.packaged.catalog import read_table
from study.models.model_files import save_model

def refusal(function, *arguments, **keys):
    try:
        function(*arguments, **keys)
    except study.StudyError as error:
        return str(error)

seen = {"listed": study.available()["learners"].name.tolist()[-1]}
seen["imported"] = sorted({"numba", "lightgbm", "skops"} & set(sys.modules))
seen["before the run"] = refusal(compared, "iris", learners=["nearest-mean"], out="refused")
other = study.fit(compared("iris", learners=["majority"]), output="other.skops", verbose=False)

sys.path.append("installed")
result = compared("iris", learners=["nearest-mean"])
model, rows = study.fit(result, output="m.skops", verbose=False), read_table("iris")
loaded = study.load_model("m.skops").predict(rows)
seen["predicts the same"] = loaded.tolist() == model.predict(rows).tolist()
seen["accuracy"] = float((loaded == rows.iloc[:, -1]).mean())
seen["holds our paths"] = b"study.learners" in zipfile.ZipFile("m.skops").read("schema.json")
model.estimator.model_.means[0, 0] = float("nan")
save_model(model, Path("damaged.skops"))
seen["damaged"] = refusal(study.load_model, "damaged.skops")

sys.path.remove("installed")
del sys.modules["centroids"]
seen["on loading"] = refusal(study.load_model, "m.skops")
seen["another model"] = refusal(study.load_model, "other.skops")
Path("seen.json").write_text(json.dumps(seen))
"""


@pytest.mark.slow
def test_one_file_adds_a_learner_that_needs_a_package(tmp_path):
    files = {"declared/nearest_mean.py": DECLARATION, "installed/centroids.py": LIBRARY}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, check=True)

    seen = json.loads((tmp_path / "seen.json").read_text())
    advice = "needs the package centroid-kit. Install it with `pip install centroid-kit`."
    assert seen.pop("accuracy") > 0.8
    assert seen.pop("damaged").startswith("damaged.skops is damaged: a mean is missing.")
    assert seen == {
        "listed": "nearest-mean",
        "imported": [],
        "before the run": f"learner.nearest-mean: This learner {advice}",
        "predicts the same": True,
        "holds our paths": False,
        "on loading": f"m.skops {advice}",
        "another model": None,
    }
    assert not list(tmp_path.glob("refused/results/*"))


@pytest.mark.parametrize("name", ["lightgbm-binary", "gbdt-log-cosh-regression"])
def test_a_model_asks_for_lightgbm_where_that_is_missing(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(StudyError, match=r"skops needs .* `pip install lightgbm`\.$"):
        study.load_model(ROOT / f"tests/files/models/format-2-every-learner/{name}.skops")


def test_a_package_that_is_installed_but_broken_is_told_from_a_missing_one(tmp_path, monkeypatch):
    (tmp_path / "half_installed.py").write_text("import its_missing_dependency")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(StudyError, match=r"does not load .*its_missing_dependency"):
        Package("half-installed", "half_installed").load()


def test_no_class_and_no_stored_name_is_declared_twice():
    assert len({saved.path for saved in SAVED_CLASSES}) == len(SAVED_CLASSES)
    assert all(PATHS[it.stored_name] == it.path for it in SAVED_CLASSES if it.stored_name)


def test_the_ensemble_studies_learners_are_listed_apart(cli):
    general, apart = cli("list").out.split("Learners of the ensemble studies")
    learners = study.available()["learners"]
    assert learners.for_ensemble_studies.sum() == 12
    for row in learners.itertuples():
        assert f"  {row.name} " in (apart if row.for_ensemble_studies else general)
