"""Saves users' pipelines whose parts scikit-learn or SciPy store differently in other versions.

    python make_library_models.py FOLDER

The folders `libraries-*` are named after the versions of scikit-learn and SciPy that made them.
The first two were made by commit 41d78a0.
"""

import sys

import make_models
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

STEPS = {
    "spline": [SplineTransformer(), LogisticRegression()],
    "periodic-spline": [SplineTransformer(extrapolation="periodic"), RidgeClassifier()],
    "forest": [RandomForestClassifier(2, max_depth=3, random_state=0)],
    "boosting": [GradientBoostingClassifier(n_estimators=2, random_state=0)],
}


def recipes():
    for name, steps in STEPS.items():
        numbers = make_column_transformer((SimpleImputer(), ["dose", "weight"]))
        yield name, "binary", {"learners": [make_pipeline(numbers, *steps)]}


if __name__ == "__main__":
    make_models.main(sys.argv[1], recipes=recipes)
