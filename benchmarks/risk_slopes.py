"""The calibration slope of saved models on 100,000 new rows. docs/guides/risks.md has the figures.

    python benchmarks/risk_slopes.py [--seeds N] [--learners a,b]

Each model is tuned and fitted as `fit` does it, on 600 rows with 15% events from a known model.
"""

import argparse
from dataclasses import replace

import common
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from study.core.dataset import make_dataset
from study.evaluation.remedies import REMEDIES
from study.models.training import fit_on_all_rows

ROWS, NEW_ROWS = 600, 100_000
LEARNERS = "rf,svm,logistic,lightgbm,knn"
# A metric, where None is the default (AUC on these tables), and a remedy.
CONDITIONS = [("error", "none"), *((None, remedy) for remedy in REMEDIES)]


def patients(rng, rows):
    """Eight columns, of which five matter, one of them not linearly."""
    X = rng.normal(size=(rows, 8))
    risk = expit(-2.3 + X[:, :4] @ [0.8, 0.6, -0.5, 0.3] + 0.25 * X[:, 4] ** 2 - 0.1)
    return X, (rng.random(rows) < risk).astype(int)


def slope(learner, metric, remedy, seed, new_rows=NEW_ROWS):
    rng = np.random.default_rng(seed)
    X, y = patients(rng, ROWS)
    dataset = make_dataset("t", pd.DataFrame(X), pd.Series(y))
    trial, *rest = common.compare_trials(dataset, learner, metric=metric)[0]
    fitted = fit_on_all_rows(replace(trial, remedy=remedy), *rest)
    X, y = patients(rng, new_rows)
    stated = logit(fitted.probabilities(X)[:, 1].clip(1e-12, 1 - 1e-12))
    return LogisticRegression(C=1e9).fit(stated[:, None], y).coef_[0, 0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--new-rows", type=int, default=NEW_ROWS)
    parser.add_argument("--learners", default=LEARNERS)
    options, medians = parser.parse_args(), {}
    for learner in options.learners.split(","):
        for metric, remedy in CONDITIONS:
            slopes = [
                slope(learner, metric, remedy, s, options.new_rows) for s in range(options.seeds)
            ]
            condition = (metric or "default") if remedy == "none" else remedy
            medians.setdefault(learner, {})[condition] = np.median(slopes)
            print(learner, condition, np.quantile(slopes, [0.1, 0.5, 0.9]).round(2), flush=True)
    common.print_table(pd.DataFrame(medians), 2)


if __name__ == "__main__":
    main()
