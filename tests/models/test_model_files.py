"""Model files: old ones, what loads without trust, damaged ones, and other scikit-learns."""

import json
import re
from functools import partial
from io import BytesIO
from pkgutil import resolve_name
from zipfile import ZipFile

import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as resampling_pipeline
from scipy import sparse
from sklearn import ensemble, feature_selection, model_selection, preprocessing
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from support import ROOT

import study
from study.learners.registry import LEARNERS
from study.models.checks.whole_model import CHECKS
from study.models.model_files import read_model, save_model
from study.models.stored_names import PATHS, kinds_of
from study.models.trusted_list import LISTED

MODELS = ROOT / "tests/files/models"
ROWS = pd.read_csv(MODELS / "new-rows.csv")
PREDICTED = {
    f"{file.parent.name}/{name}": pd.DataFrame(columns)
    for file in sorted(MODELS.glob("*/predictions.json"))
    for name, columns in json.loads(file.read_text()).items()
}
X = np.random.default_rng(0).integers(1, 6, (60, 3)).astype(float)
Y = (X[:, 0] % 2).astype(int)

# The stored files will outlive the scikit-learn that saved them.
pytestmark = pytest.mark.filterwarnings(
    "ignore:.*was saved with scikit-learn", "ignore:.*fault in the calibration"
)


def old(name):
    return MODELS / "format-1" / f"{name}.skops"


class Edited:
    """A copy of a model file, changed with nothing of study's."""

    def __init__(self, path):
        with ZipFile(path) as file:
            self.files = {name: file.read(name) for name in file.namelist()}
        self.schema = json.loads(self.files["schema.json"])

    def holders(self, key, entry=None):
        entry = self.schema if entry is None else entry
        if isinstance(entry, dict) and key in entry:
            yield entry
        for inner in entry.values() if isinstance(entry, dict) else entry:
            if isinstance(inner, dict | list):
                yield from self.holders(key, inner)

    def change(self, where, how):
        """`where` is an attribute's name, then places in a tuple: "_tree/1". The last one in the
        file is changed, which in an ensemble is a fitted member's."""
        key, *places = where.split("/")
        node = list(self.holders(key))[-1][key]
        for place in places:
            while isinstance(node["content"], dict):
                node = node["content"]
            node = node["content"][int(place)]
        if "file" in node:
            buffer = BytesIO()
            np.save(buffer, how(np.load(BytesIO(self.files[node["file"]]))))
            self.files[node["file"]] = buffer.getvalue()
        else:
            del node["__id__"]  # or skops would take an equal number from elsewhere
            node["content"] = json.dumps(how(json.loads(node["content"])))
        return self

    def rename(self, name, module, new_name=None):
        nodes = [node for node in self.holders("__class__") if node["__class__"] == name]
        assert nodes
        for node in nodes:
            node.update(__module__=module, __class__=new_name or name)
        return self

    def saved_by(self, version):
        for state in self.holders("_sklearn_version"):
            state["_sklearn_version"]["content"] = json.dumps(version)
        return self.change("card", lambda card: re.sub(r"(?<=scikit-learn )[\d.]+", version, card))

    def write(self, folder):
        with ZipFile(folder / "edited.skops", "w") as file:
            for name, content in (self.files | {"schema.json": json.dumps(self.schema)}).items():
                file.writestr(name, content)
        return folder / "edited.skops"


def holding(estimator, folder):
    """The file of a model that has this as a user's estimator."""
    model = read_model(old("pipeline-binary"), trust=False)
    model.estimator.model = estimator
    save_model(model, folder / "held.skops")
    return folder / "held.skops"


def refusal(path, trust=False):
    with pytest.raises(study.StudyError) as caught:
        read_model(path, trust)
    return str(caught.value)


# Formats


@pytest.mark.slow
@pytest.mark.parametrize("name", PREDICTED)
def test_a_stored_model_loads_without_trust_and_predicts_as_when_it_was_fitted(name):
    found = study.predict(MODELS / f"{name}.skops", ROWS, verbose=False)
    pd.testing.assert_frame_equal(found, PREDICTED[name], check_dtype=False, rtol=1e-9, atol=1e-12)


def test_the_forest_of_release_0_2_predicts_the_same():
    rows = pd.read_csv(ROOT / "docs/examples/mydata.csv")[:20]
    found = study.predict(MODELS / "0.2-forest.skops", rows)
    pd.testing.assert_frame_equal(found, pd.read_csv(MODELS / "0.2-forest.csv"), check_dtype=False)


def test_every_shipped_learner_has_a_stored_model_for_each_of_its_tasks():
    needed = {f"{name}-{task}" for name, entry in LEARNERS.items() for task in entry.tasks}
    assert needed <= {name.partition("/")[2] for name in PREDICTED}


def test_a_new_file_has_a_format_number_and_none_of_our_module_paths(tmp_path):
    save_model(read_model(old("stacking-binary"), trust=False), tmp_path / "m.skops")
    file = Edited(tmp_path / "m.skops")
    header = {"format": 4, "scikit-learn": sklearn.__version__, "numpy": np.__version__}
    assert header.items() <= file.schema["study"].items()
    assert b"study." not in file.files["schema.json"]


def test_a_class_can_move_with_a_change_to_one_table(tmp_path, monkeypatch):
    (tmp_path / "moved_forest.py").write_text(
        f"from {PATHS['forest-classifier'].rpartition('.')[0]} import *\n"
        f"class Renamed({PATHS['forest-classifier'].rpartition('.')[2]}): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(PATHS, "forest-classifier", "moved_forest.Renamed")
    for folder in ("format-1", "format-2"):
        model = read_model(MODELS / folder / "rf-binary.skops", trust=False)
        assert type(model.estimator).__name__ == "Renamed"


def test_the_tables_name_things_that_exist():
    found = {path: resolve_name(path) for path in PATHS.values()}
    assert all(path == f"{it.__module__}.{it.__name__}" for path, it in found.items())
    # One that a library has dropped does no harm. A check that lost its class would.
    modules = {module: resolve_name(module) for _, module, _ in LISTED}
    listed = [getattr(modules[module], name, None) for _, module, name in LISTED]
    classes = [it for it in [*found.values(), *listed] if isinstance(it, type)]
    assert set(CHECKS) <= {kind for cls in classes for kind in kinds_of(cls)}


def test_a_file_from_a_later_study_asks_for_an_upgrade(tmp_path):
    file = Edited(MODELS / "format-2/rf-binary.skops")
    file.rename("forest-classifier", "study:own", "future-forest")
    assert "Upgrade study" in refusal(file.write(tmp_path))
    file.schema["study"] = {"format": 5}
    assert re.search("format 5.*format 4. Upgrade study", refusal(file.write(tmp_path), True))


# Trust


def before_logistic(*steps):
    return make_pipeline(*steps, LogisticRegression())


ORDINARY = [
    *(
        before_logistic(feature_selection.SelectKBest(getattr(feature_selection, score), k=2))
        for score in ("f_classif", "chi2", "mutual_info_classif", "f_regression")
    ),
    before_logistic(
        feature_selection.SelectKBest(
            partial(feature_selection.mutual_info_classif, random_state=0), k=2
        )
    ),
    before_logistic(FunctionTransformer(np.log1p, np.expm1), KNNImputer(), PCA(2), KMeans(2)),
    before_logistic(preprocessing.SplineTransformer(), feature_selection.RFE(SGDClassifier())),
    make_pipeline(
        make_column_transformer((preprocessing.OneHotEncoder(), [0]), sparse_threshold=1), SVC()
    ),
    model_selection.GridSearchCV(
        KNeighborsClassifier(algorithm="ball_tree", p=3),
        {"n_neighbors": [1, 3]},
        scoring="roc_auc",
        cv=model_selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=1),
    ),
    CalibratedClassifierCV(SVC(), method="isotonic", cv=2),
    ensemble.HistGradientBoostingClassifier(max_iter=2, categorical_features=[0]),
    ensemble.RandomForestClassifier(2),
    resampling_pipeline(SMOTE(), LogisticRegression()),
    lightgbm.LGBMClassifier(n_estimators=2, linear_tree=True, n_jobs=1, verbose=-1),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ORDINARY)
def test_ordinary_estimators_load_without_trust(estimator, tmp_path):
    estimator = clone(estimator).fit(X, Y)
    loaded = read_model(holding(estimator, tmp_path), trust=False).estimator.model
    np.testing.assert_array_equal(loaded.predict(X), estimator.predict(X))


def test_a_vectorizer_of_the_tables_own_text_loads_without_trust(tmp_path):
    path = holding(TfidfVectorizer().fit(["red fox", "red hen"]), tmp_path)
    assert read_model(path, False).estimator.model.vocabulary_ == {"fox": 0, "hen": 1, "red": 2}


def with_state(estimator, **state):
    vars(estimator).update(state)
    return estimator


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (make_pipeline(SVC(), memory="cache"), "Pipeline(memory=...)"),
        (resampling_pipeline(SVC(), memory="cache"), "Pipeline(memory=...)"),
        (make_pipeline(CountVectorizer(input="filename")), "input='filename'"),
        (TfidfVectorizer(input="filename"), "input='filename'"),
        (HashingVectorizer(input="file"), "input='file'"),
        (FunctionTransformer(np.loadtxt), "numpy.loadtxt"),
        (FunctionTransformer(partial(np.load, mmap_mode="r")), "numpy.load"),
        (FunctionTransformer(load_svmlight_file), "load_svmlight_file"),
        (FunctionTransformer(lightgbm.Booster), "lightgbm.basic.Booster"),
        (FunctionTransformer(SVC().fit), "sklearn.svm"),
        (lightgbm.LGBMClassifier(forcedsplits_filename="splits.json"), "forcedsplits_filename"),
        (with_state(ensemble.StackingClassifier([]), stack_method_=["fit"]), "stack_method_"),
        (with_state(SVC(), _validate_for_predict=np.asarray), "_validate_for_predict"),
        (sklearn.cluster.AgglomerativeClustering(), "AgglomerativeClustering"),  # skops trusts it
    ],
)
def test_what_could_do_more_than_compute_loads_only_on_trust(estimator, named, tmp_path):
    path = holding(estimator, tmp_path)
    assert named in refusal(path) and "trust=True" in refusal(path)
    assert type(read_model(path, trust=True).estimator.model) is type(estimator)


def test_what_reads_a_path_in_place_of_rows_is_not_trusted_inside_a_pipeline(tmp_path):
    model = read_model(old("lightgbm-binary"), trust=False)
    for reader in (model, model.estimator, model.estimator.booster_):
        assert "inside another estimator" in refusal(holding(make_pipeline(reader), tmp_path))


def test_a_trusted_class_is_not_called_with_the_files_arguments(tmp_path):
    file = Edited(old("lightgbm-binary"))
    next(file.holders("booster_"))["booster_"]["__loader__"] = "ConstructorFromReduceNode"
    assert "not on study's trusted list: lightgbm.basic.Booster" in refusal(file.write(tmp_path))


def test_a_listed_name_is_imported_from_the_list_wherever_the_file_puts_it(tmp_path):
    file = Edited(old("gbdt-binary")).rename("CyHalfBinomialLoss", "_loss")
    file.rename("GradientBoostingClassifier", "sklearn.ensemble._no_such_file")
    found = study.predict(file.write(tmp_path), ROWS, verbose=False)
    np.testing.assert_allclose(found.p_ill, PREDICTED["format-1/gbdt-binary"].p_ill)


# Damage


def put(value, field=None, at=0):
    def change(array):
        (array[field] if field else array)[at] = value
        return array

    return change


def everywhere(value):
    return lambda array: np.full_like(array, value)


def shortened(array):
    return array[..., :-1]


def lightgbm_entry(key, first):
    return lambda text: re.sub(rf"(?m)^{key}=\S+", f"{key}={first}", text, count=1)


FAR = 10**8
COLUMNS = 4  # the table's three, and the mark of a missing weight
DAMAGE = [
    ("rf-binary", "child", put(FAR), "child node is out of range"),
    ("rf-binary", "child", put(0), "leads backwards"),
    ("rf-binary", "child", put(-1), "child node is out of range"),
    ("rf-binary", "child", shortened, "shape of a tree's child"),
    ("rf-binary", "attribute", put(COLUMNS), "column is out of range"),
    ("rf-binary", "roots", put(-1), "root is out of range"),
    ("rf-binary", "roots", lambda roots: roots[:0], "roots"),
    ("rf-binary", "value", put(2, at=-1), "leaf's class"),
    ("rf-regression", "value", everywhere(np.nan), "level set"),
    ("rf-regression", "sets", lambda sets: sets[:1], "level set"),
    ("rf-regression", "is_categorical_", everywhere(False), "levels for a column of numbers"),
    ("weighted-vote-forest-binary", "child", put(FAR), "child node"),
    ("stacking-binary", "child", put(FAR), "child node"),
    ("hard-first-forest-binary", "estimators_/0/0", put(COLUMNS), "column is out of range"),
    ("hard-first-forest-binary", "estimators_/0/2", put(0), "leads backwards"),
    ("hard-first-forest-binary", "estimators_/0/1", shortened, "threshold"),
    ("tree-binary", "nodes", put(FAR, "left_child"), "child node is out of range"),
    ("tree-binary", "nodes", put(-1, "right_child"), "child node is out of range"),
    ("tree-binary", "nodes", put(0, "left_child"), "leads backwards"),
    ("tree-binary", "nodes", put(1, "right_child"), "lead to one node"),
    ("tree-binary", "nodes", put(COLUMNS, "feature"), "column is out of range"),
    ("tree-binary", "nodes", put(-2, "feature"), "column is out of range"),
    ("tree-binary", "node_count", lambda _: 1, "number of nodes"),
    ("tree-binary", "max_depth", lambda _: 0, "depth"),
    ("tree-binary", "n_features_in_", lambda _: 1, "other columns"),
    ("gbdt-multiclass", "nodes", put(FAR, "feature"), "column is out of range"),
    ("gbdt-multiclass", "class_prior_", shortened, "first answer"),
    ("extra-trees-regression", "nodes", put(FAR, "right_child"), "child node"),
    ("isolation-forest-binary", "nodes", put(FAR, "right_child"), "child node"),
    ("rf-engine-sklearn-binary", "nodes", put(FAR, "right_child"), "child node"),
    ("pipeline-binary", "nodes", put(FAR, "left"), "child node is out of range"),
    ("pipeline-binary", "nodes", put(0, "right"), "leads backwards"),
    ("pipeline-binary", "nodes", put(5, "feature_idx"), "column is out of range"),
    ("pipeline-binary", "nodes", put(1, "is_categorical"), "level set"),
    ("svm-multiclass", "_dual_coef_", shortened, "weights"),
    ("svm-multiclass", "_intercept_", shortened, "intercepts"),
    ("svm-multiclass", "_n_support", put(-5), "number of support vectors"),
    ("svm-regression", "support_vectors_", shortened, "support vectors"),
    ("svm-own-solver-multiclass", "support_vectors_", shortened, "support vectors"),
    ("svm-own-solver-multiclass", "weights_", shortened, "weights"),
    ("knn-binary", "_y", put(FAR), "neighbour's class"),
    ("knn-binary", "_tree/1", put(FAR), "search tree's row"),
    ("knn-binary", "_tree/2", put(FAR, "idx_end"), "search tree's row"),
    ("knn-binary", "_tree/2", put(0, "is_leaf", at=-1), "search tree's child"),
    ("knn-binary", "_tree/3", shortened, "bounds"),
    ("lightgbm-binary", "_handle", lightgbm_entry("left_child", FAR), "left_child"),
    ("lightgbm-binary", "_handle", lightgbm_entry("right_child", 0), "leads backwards"),
    ("lightgbm-binary", "_handle", lightgbm_entry("split_feature", COLUMNS), "split_feature"),
    ("lightgbm-binary", "_handle", lightgbm_entry("num_leaves", FAR), "num_leaves"),
    ("lightgbm-binary", "_handle", lightgbm_entry("decision_type", 1), "level set"),
    ("lightgbm-binary", "_handle", lightgbm_entry("threshold", "oops"), "oops"),
    ("lightgbm-binary", "_handle", lambda text: text[:900], "cut short"),
    ("lightgbm-multiclass", "_handle", lightgbm_entry("num_class", 1), "rounds"),
    ("gbdt-log-cosh-regression", "_handle", lightgbm_entry("left_child", FAR), "left_child"),
    ("logistic-binary", "counts", put(FAR), "levels are incomplete"),
    ("logistic-binary", "coef_", shortened, "ValueError"),
]


@pytest.mark.parametrize(("name", "where", "how", "problem"), DAMAGE)
def test_a_damaged_model_is_refused_with_or_without_trust(name, where, how, problem, tmp_path):
    path = Edited(old(name)).saved_by(sklearn.__version__).change(where, how).write(tmp_path)
    for trust in (False, True):
        assert re.search(f"is damaged: .*{problem}", refusal(path, trust))


def test_a_sparse_matrix_with_a_stray_index_is_refused(tmp_path):
    svm = SVC().fit(sparse.csr_array(X), Y)
    svm.support_vectors_.indices[0] = FAR
    assert "is damaged" in refusal(holding(svm, tmp_path))


def test_a_file_that_is_cut_short_or_has_a_changed_byte_is_refused(tmp_path):
    whole = old("rf-binary").read_bytes()
    for content in (b"", whole[:-100], whole[:90] + bytes([whole[90] ^ 1]) + whole[91:]):
        (tmp_path / "m.skops").write_bytes(content)
        assert "or it is damaged" in refusal(tmp_path / "m.skops")
    assert "No such file" in refusal(tmp_path / "absent.skops")


def test_the_command_reports_a_damaged_tree(cli, here):
    path = Edited(old("tree-binary")).change("nodes", put(FAR, "left_child")).write(here)
    outcome = cli("predict --output p.csv", str(path), str(MODELS / "new-rows.csv"))
    assert outcome.code == 2 and "is damaged" in outcome.err


# Another version of scikit-learn

BOTH_VERSIONS = rf"saved with scikit-learn 1\.3\.7, and this is {re.escape(sklearn.__version__)}"


@pytest.mark.parametrize("name", ["gbdt-binary", "naive-bayes-binary", "pipeline-binary"])
def test_a_sound_model_from_another_version_predicts_with_one_note(name, tmp_path):
    path = Edited(old(name)).saved_by("1.3.7").write(tmp_path)
    with pytest.warns(UserWarning, match=BOTH_VERSIONS) as notes:
        found = study.predict(path, ROWS, verbose=False)
    assert [note.filename for note in notes] == [__file__]
    np.testing.assert_allclose(found.p_ill, PREDICTED[f"format-1/{name}"].p_ill)


@pytest.mark.slow
def test_the_command_gives_the_note_too(cli, here, caplog):
    file = Edited(MODELS / "format-2/rf-binary.skops")
    file.schema["study"]["scikit-learn"] = "1.3.7"
    outcome = cli("predict --output p.csv", str(file.write(here)), str(MODELS / "new-rows.csv"))
    assert outcome.code == 0 and re.search(BOTH_VERSIONS, caplog.text)


def test_a_class_that_only_the_other_version_has_is_not_blamed_on_foreign_code(tmp_path):
    file = Edited(old("gbdt-binary")).saved_by("1.3.7")
    path = file.rename("HalfBinomialLoss", "sklearn.ensemble._gb_losses", "Deviance").write(
        tmp_path
    )
    for trust in (False, True):
        assert re.search(f"{BOTH_VERSIONS}.*scikit-learn==1.3.7", refusal(path, trust))
        assert "needs code" not in refusal(path, trust)


@pytest.mark.parametrize(
    ("name", "lacking"), [("logistic-binary", "intercept_"), ("pipeline-binary", "statistics_")]
)
def test_a_model_that_would_fail_only_in_predicting_names_both_versions(name, lacking, tmp_path):
    file = Edited(old(name)).saved_by("1.3.7")
    state = next(file.holders(lacking))
    state["its_old_name_"] = state.pop(lacking)
    assert re.search(f"{BOTH_VERSIONS}.*{lacking}.*fit the model", refusal(file.write(tmp_path)))
