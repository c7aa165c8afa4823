"""The scripts that a user would write in place of the commands. `commands.py` runs and times them.

A search is done for one inner fold of one outer split, and its time is scaled up to ten folds and
to the outer splits of our run, shared perfectly among the cores. No script writes a report.
"""

import os
import sys
import time

import joblib
import pandas as pd


def table(name):
    X = pd.read_csv(name)
    y = X.pop("diagnosis")
    return X, y == y.max()


def search(learners, splits, select=False):
    """Search a sample, print the seconds of the rest, and give the last learner's search."""
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_selection import SelectKBest
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import OrdinalEncoder, StandardScaler
    from sklearn.svm import SVC

    models = {
        "rf": (RandomForestClassifier(200), {"max_features": ["sqrt", 0.3, 0.6]}),
        "svm": (SVC(), {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1, 1]}),
        "logistic": (LogisticRegression(), {"C": [0.01, 0.1, 1, 10, 100]}),
    }
    X, y = table("data.csv")
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    texts = codes, make_column_selector(dtype_exclude="number")
    steps = [make_column_transformer(texts, remainder="passthrough"), SimpleImputer()]
    steps += [StandardScaler(), *[SelectKBest(k=3)] * select]
    fold, start = StratifiedShuffleSplit(1, test_size=0.1, random_state=0), time.perf_counter()
    for model, grid in map(models.get, learners):
        pipeline = Pipeline([*((f"step{i}", step) for i, step in enumerate(steps)), ("m", model)])
        grid = {f"m__{name}": values for name, values in grid.items()}
        found = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=fold, refit=False).fit(X, y)
    print((time.perf_counter() - start) * (10 * splits / os.cpu_count() - 1))
    return pipeline.set_params(**found.best_params_), X, y


def compare(run="data", select=False):
    scores = pd.read_csv(f"results/{run}/scores.csv")
    search(["rf", "svm", "logistic"], len(scores.groupby(["repeat", "fold"])), select)


def fit():
    model, X, y = search(["rf"], 1)
    joblib.dump(model.fit(X, y), "m.joblib")


def predict():
    risks = joblib.load("m.joblib").predict_proba(table("data.csv")[0])
    pd.DataFrame(risks).to_csv("risks.csv")


def validate():
    from sklearn import calibration, metrics

    X, y = table("new.csv")
    risks = joblib.load("m.joblib").predict_proba(X)[:, 1]
    for measure in (metrics.roc_auc_score, metrics.brier_score_loss, calibration.calibration_curve):
        measure(y, risks)


def analyse():
    from scipy import stats

    errors = pd.read_csv("errors.csv", index_col=0)
    stats.friedmanchisquare(*errors.T.to_numpy())
    for other in errors.columns[1:]:
        stats.wilcoxon(errors.iloc[:, 0], errors[other])


if __name__ == "__main__":
    scripts = {script.__name__: script for script in (compare, fit, predict, validate, analyse)}
    (scripts | {"compare --select": lambda: compare("few", select=True)})[sys.argv[1]]()
