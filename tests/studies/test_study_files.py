import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import computed, prepared_study, scores_of

import study
from study.data.packaged.catalog import read_table
from study.reporting.findings import Findings
from study.reporting.layouts.run_report import run_report
from study.studies.study_file import shipped_studies


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeat = 3", "Unknown key repeat. Allowed there: name, title"),
        ("[protocol]\nfold = 3", "Unknown key protocol.fold. Allowed there: seed, test_fraction"),
        ("[protocol]\nfolds = 1", "protocol.folds: Input should be greater than or equal to 2"),
        ("[protocol]\nengine = 'r'", "'fast' or 'sklearn'"),
        ("[experiment.noise]\nlevel = 0.1", "experiment.noise.level. Allowed there: title"),
        ("[experiment.noise]\nlevels = [5]", "experiment.noise.levels[1]: Input should be less"),
        ("[experiment.noise]\nremedies = ['smite']", "'smite' is not one of none, class-weights"),
        ("[experiment.generalisation]\nskip_datasets = ['irs']", "Unknown dataset 'irs'"),
        ("experiments = ['nose']", "'nose' is not one of generalisation, noise"),
        ("experiments = ['noise']", "needs a baseline"),
        (
            "add_datasets = [{data = 'a.csv', tagret = 'y'}]",
            "datasets[2].tagret. Allowed there: skip_rows",
        ),
        ("add_datasets = [{data = 'wine', name = 'iris'}]", "Two datasets are called 'iris'"),
        ("extends = 'papers'", "Unknown study 'papers'"),
        ("[learner.svm]\ngrid = {C = [1]}", "learner.svm: give cost and gamma"),
        ("[learner.svm]\ngrid = {cost = [0]}", "cost takes numbers above 0"),
        ("[learner.rf]\ngrid = {mtry = ['most']}", "or one of all, geometric, sqrt, third"),
        ("[learner.rf]\nparams = {trees = 9}", "its grid takes ntree"),
        ("learners = ['tree']\n[learner.tree]\ngrid = {max_depth = [2, -1]}", "'max_depth'"),
        ("learners = ['x']\n[learner.x]\nlabel = 'X'", "needs estimator"),
        ("learners = ['sklearn.svm:SVX']", "cannot load"),
        ("learners = ['pathlib:Path']", "not a scikit-learn estimator"),
        ("learners = ['x']\n[learner.x]\nestimator = 'sklearn.svm:SVC'\ngrid = {D = [1]}", "'D'"),
        ("[learner.SVM]\ngrid = {cost = [1]}", "Unknown learner 'SVM'"),
        ("[experiment.Noise]\ntitle = 'N'", "Unknown experiment 'Noise'"),
        ("[learner.svm]\nparams = {cost = 1}\ngrid = {cost = [2]}", "both params and grid"),
        ("extends = 'paper'\n[protocol]\nmetric = 'macro-f1'", "are about error, not macro-f1"),
        (
            "[[claims]]\ntext = 't'\nexpect = 'lower'\n"
            "checks = [{first = 'rf', second = 'svm', dataset = 'irs'}]",
            "claims[1]: Unknown dataset 'irs'",
        ),
        ("learners = [", "Cannot read the study file"),
    ],
)
def test_a_mistake_names_the_key_and_what_is_allowed(cli, here, text, message):
    (here / "s.toml").write_text(f"datasets = ['iris']\n{text}\n")
    outcome = cli("run --study s.toml --dry-run")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err


OWN = """
from sklearn.base import BaseEstimator, ClassifierMixin
import numpy as np

class Constant(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        from own_settings import LABEL
        return np.full(len(X), self.classes_[LABEL])
"""


@pytest.fixture
def own_study(here):
    (here / "sub").mkdir()
    (here / "sub/own_models.py").write_text(OWN)
    (here / "sub/own_settings.py").write_text("LABEL = 0\n")
    (here / "sub/s.toml").write_text(
        "datasets = ['haberman', 'hepatitis']\nlearners = ['mine', 'majority']\nrepeats = 1\n"
        "[learner.mine]\nestimator = 'own_models:Constant'\n"
    )
    return "run --study sub/s.toml --jobs 1"


@pytest.mark.slow
def test_editing_an_estimators_files_invalidates_its_trials_alone(cli, here, own_study):
    assert "8 to compute" in cli(own_study).out
    assert "0 to compute" in cli(own_study).out
    (here / "sub/own_settings.py").write_text("LABEL = 1\n")
    assert "2 to compute" in cli(f"{own_study} --datasets haberman").out
    mine = scores_of("results/s").query("learner == 'mine'").groupby("dataset").first()
    assert mine.test_score["haberman"] == 75 / 102
    assert mine.status["hepatitis"] == "missing"  # stale, so no longer shown
    (here / "sub/own_models.py").write_text(OWN + "# edited\n")
    assert "4 to compute" in cli(f"{own_study} --dry-run").out


def test_an_estimator_without_scores_is_refused_before_the_run(cli, here, own_study):
    with (here / "sub/s.toml").open("a") as file:
        file.write("[protocol]\nmetric = 'auc'\n")
    outcome = cli(own_study)
    assert outcome.code == 2 and "cannot give the score that AUC needs" in outcome.err
    assert not (here / "results").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(shipped_studies()) - {"paper", "wide", "stability"}))
def test_every_shipped_study_gives_a_figure_for_each_claim(name):
    dataset = "diabetes" if name == "regression" else "haberman"
    contents = Findings(computed(prepared_study(name, quick=True, datasets=[dataset], folds=2)))
    assert contents.run.trial_counts()["failed"] == 0
    checks = [
        c for claim in contents.claims for c in claim.checks if c.check.dataset != "skillcraft"
    ]
    assert checks and all(check.estimate.pairs for check in checks)
    assert all(table.rows for table in run_report(contents).tables)


@pytest.mark.slow
def test_the_api_takes_frames_and_objects_and_equals_the_command_line(cli, here):
    class InANotebook(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return (X[:, 0] > 1e9).astype(int)

    frame = read_table("wine")
    learners = {
        "svm": "svm",
        "knn": make_pipeline(StandardScaler(), KNeighborsClassifier()),
        "first": InANotebook(),
    }
    grids = {"knn": {"kneighborsclassifier__n_neighbors": [3, 9]}}
    result = study.compare(
        frame,
        "class",
        learners=learners,
        grids=grids,
        repeats=3,
        folds=2,
        jobs=1,
        resampling="holdout",
        preprocessing=["raw", "scaled"],
        calibration="none",
    )
    assert not list(here.iterdir())
    assert result.differences.significant.tolist() == [False, True, True]
    assert isinstance(result.tables["generalisation-test"], pd.DataFrame)
    assert "svm" not in result.findings[0] and "SVM" in result.findings[1]
    assert (
        cli("run generalisation --datasets wine --learners svm --repeats 3 --folds 2 --jobs 1").code
        == 0
    )
    stored = study.load("paper").scores.query("preprocessing != 'standardised'")
    columns = ["params", "cv_score", "test_score"]
    assert result.scores.query("learner == 'svm'")[columns].equals(stored[columns])


def test_the_api_raises_one_kind_of_error():
    frame = read_table("iris")
    for options in (
        {"target": "kind"},
        {"target": frame["class"]},
        {"data": 5},
        {"data": {}},
        {"grup": "x"},
        {"repeats": 0},
        {"learners": {"knn": KNeighborsClassifier}},
        {"grids": {"knn": {}}},
        {"grids": {"svm": [1]}},
    ):
        with pytest.raises(study.StudyError):
            study.compare(**{"data": frame} | options)


@pytest.mark.slow
def test_estimators_of_one_class_stay_apart_and_a_stored_run_keeps_their_parameters(here):
    keys = {"repeats": 2, "folds": 2, "jobs": 1, "out": ".", "name": "mine"}
    learners = [KNeighborsClassifier(1), KNeighborsClassifier(25)]
    scores = study.compare("haberman", learners=learners, **keys).scores
    assert scores.groupby("learner").test_score.mean().nunique() == 2
    with pytest.raises(study.StudyError, match=r"n_neighbors=1\), and is now .*n_neighbors=25"):
        study.compare("haberman", learners=learners[1], **keys)


@pytest.mark.parametrize("name", ["subjects", "subjects.csv", "./subjects.csv"])
def test_a_dataset_keeps_its_options_however_it_is_named(cli, here, name):
    read_table("iris").assign(who=[*range(10)] * 15).to_csv("subjects.csv", index=False)
    entry = "{data = 'subjects.csv', target = 'class', group = 'who'}"
    (here / "s.toml").write_text(f"datasets = [{entry}]")
    assert "groups: 10" in cli(f"run --dry-run --datasets {name} --study", str(here / "s.toml")).out
