"""Times our Shapley values beside other packages', on the same model and background.

    python benchmarks/explanations.py [svm] [forest]

It needs `pip install shap woodelf_explainer shapiq`, and leaves out a package that is missing.
shapiq has interventional values of trees only in its releases for Python 3.12 and later.
"""

import contextlib
import copy
import io
import sys
import warnings

from common import least_seconds, print_table, timed

# isort: split
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV

from study.data.packaged.catalog import load_packaged
from study.evaluation.preprocessing import Preprocessor
from study.learners.forest.estimators import ForestClassifier
from study.learners.svm.estimators import SupportVectorClassifier
from study.shapley.values import Explainer, Predictor

SVM_TABLES = "heart-statlog", "wdbc", "ionosphere", "sonar"
FOREST_TABLES = "ilpd", "credit-g", "qsar-biodeg", "spambase"
GRID = {"cost": 2.0 ** np.arange(-1, 12, 4), "gamma": 2.0 ** np.arange(-7, 2, 2)}
ROWS, TREES = 1000, 250
# The slow packages get a part of the work, and their time is scaled up. They take one row, or one
# tree, after another.
SAMPLED_ROWS, ROWS_ONE_BY_ONE, WOODELF_TREES = 3, 20, 50


def table(name, kind):
    """The inputs as plain numbers, so that every package has the same players."""
    dataset = load_packaged(name)
    X = Preprocessor(np.zeros(dataset.X.shape[1], bool), kind).fit_resample(dataset.X)[0]
    order = np.random.default_rng(0).permutation(len(X))
    return X[order].astype(np.float32).astype(float), dataset.y[order]


def ours(model, background, rows):
    """Seconds for a row, with all preparation, and the values."""
    preprocessor = Preprocessor(np.zeros(rows.shape[1], bool), encoding="frame").fit(rows)
    predictor = Predictor(preprocessor, model, 2, 1, None, None, 1.0)

    def work():
        return Explainer(predictor, background).explain(rows).values[..., 0]

    values = work()
    return least_seconds(work) / len(rows), values


def svm_row(name):
    import shap

    X, y = table(name, "scaled")
    model = GridSearchCV(SupportVectorClassifier(), GRID, cv=3).fit(X, y).best_estimator_
    background, rows, decide = X[:50], X[50:250], model.libsvm_.decision_function
    seconds, exact = ours(model, background, rows)
    found = {"columns": X.shape[1], "vectors": len(model.support_), "our ms": 1000 * seconds}
    kernel = shap.KernelExplainer(decide, background)
    permutation = shap.PermutationExplainer(decide, background, seed=0)
    peers = {
        "Kernel": lambda rows: kernel.shap_values(rows, silent=True, l1_reg=False),
        "Permutation": lambda rows: permutation(rows, silent=True).values,
    }
    peers["Permutation"](rows[:1])  # it compiles
    for peer, explain in peers.items():
        theirs, values = timed(explain, rows[:SAMPLED_ROWS])
        found[f"x {peer}"] = theirs / SAMPLED_ROWS / seconds
        wanted = exact[:SAMPLED_ROWS]
        found[f"{peer} off %"] = 100 * np.abs(values - wanted).sum() / np.abs(wanted).sum()
    return found


def by_shap(forest, background, rows):
    import shap

    explainer = shap.TreeExplainer(forest, background, feature_perturbation="interventional")
    rows = rows[:ROWS_ONE_BY_ONE]
    seconds, values = timed(lambda: explainer.shap_values(rows, check_additivity=False))
    return seconds / len(rows), values[..., 1], forest


def by_shapiq(forest, background, rows):
    from shapiq.tree.interventional.computer import InterventionalTreeSHAPIQ

    explainer = InterventionalTreeSHAPIQ(forest, background, max_order=1, index="SV")
    rows = rows[:ROWS_ONE_BY_ONE]
    seconds, found = timed(lambda: [explainer.explain(row) for row in rows])
    values = [[each[(column,)] for column in range(rows.shape[1])] for each in found]
    return seconds / len(rows), np.array(values), forest


def by_woodelf(forest, background, rows):
    from woodelf import WoodelfExplainer

    part = copy.copy(forest)
    part.estimators_, part.n_estimators = forest.estimators_[:WOODELF_TREES], WOODELF_TREES
    names = [f"x{column}" for column in range(rows.shape[1])]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        explainer = WoodelfExplainer(part, pd.DataFrame(background, columns=names))
        seconds, values = timed(explainer.shap_values, pd.DataFrame(rows, columns=names))
    # It explains the first class.
    return seconds * TREES / WOODELF_TREES / len(rows), -values, part


def forest_row(name):
    X, y = table(name, "raw")
    background, rows = X[:100], X[-ROWS:]
    if len(rows) < ROWS:  # copies would flatter us, so further rows are mixes of two
        rng = np.random.default_rng(0)
        first, second = X[rng.integers(len(X), size=(2, ROWS - len(X)))]
        rows = np.vstack([X, np.where(rng.random(first.shape) < 0.5, first, second)])
    forest = RandomForestClassifier(TREES, random_state=0).fit(X, y)  # which every package reads
    seconds, _ = ours(forest, background, rows)
    leaves = np.mean([tree.get_n_leaves() for tree in forest.estimators_])
    found = {"columns": X.shape[1], "leaves": leaves, "our ms": 1000 * seconds}
    own_forest = ForestClassifier(TREES, random_state=0).fit(X, y)
    found["ms for rf"] = 1000 * ours(own_forest, background, rows)[0]
    for peer, explain in {"shap": by_shap, "shapiq": by_shapiq, "woodelf": by_woodelf}.items():
        with contextlib.suppress(ImportError):
            theirs, values, model = explain(forest, background, rows)
            found[f"x {peer}"] = theirs / seconds
            gap = np.abs(values[:10] - ours(model, background, rows[:10])[1]).max()
            found[f"{peer} gap x 1e6"] = 1e6 * gap
    return found


def main(*parts):
    warnings.simplefilter("ignore")
    for part, row, names in ("svm", svm_row, SVM_TABLES), ("forest", forest_row, FOREST_TABLES):
        if part in parts or not parts:
            frame = pd.DataFrame({name: row(name) for name in names}).T
            ratios = frame.filter(regex="^x ")
            frame.loc["median"], frame.loc["worst"] = ratios.median(), ratios.min()
            print_table(frame)


if __name__ == "__main__":
    main(*sys.argv[1:])
