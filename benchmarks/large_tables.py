"""`compare` with the forest and the SVM on a simulated long table and a simulated wide one.

    python benchmarks/large_tables.py [long] [wide] [OPTIONS OF COMPARE]

long is 100,000 x 10, and wide is 100 x 20,000. With --dry-run, only the reading is timed.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import command
import numpy as np
import pandas as pd


def long_table(rng, rows=100_000):
    """Correlated columns, two of them skewed. Six matter, through curves and an interaction."""
    X = rng.normal(size=(rows, 10)) + 0.5 * rng.normal(size=(rows, 1))
    a, b, c, d, e, f = X.T[:6]
    log_odds = 2 * np.sin(1.5 * a) + 1.5 * b * c + d**2 + 1.5 * (e > 0.5) + f - 3
    is_case = rng.logistic(size=rows) < log_odds
    X[:, [5, 9]] = np.exp(X[:, [5, 9]] / 2)
    return X, is_case


def wide_table(rng, rows=100, columns=20_000):
    """As genes: 20 hidden pathways drive a fifth of the columns, and three drive the class."""
    pathways, X = rng.normal(size=(rows, 20)), rng.normal(size=(rows, columns))
    driven = rng.choice(columns, columns // 5, replace=False)
    X[:, driven] += pathways[:, np.arange(len(driven)) % 20] * rng.normal(0, 1.5, len(driven))
    a, b, c = pathways.T[:3]
    return X + rng.normal(8, 2, columns), rng.logistic(size=rows) < 4 * np.tanh(2 * a) + 2 * b * c


TABLES = {"long": long_table, "wide": wide_table}


def main(arguments):
    options = [word for word in arguments if word not in TABLES]
    for name in [word for word in arguments if word in TABLES] or TABLES:
        X, is_case = TABLES[name](np.random.default_rng(0))
        table = pd.DataFrame(X.round(4)).add_prefix("x")
        table["class"] = np.where(is_case, "case", "control")
        with TemporaryDirectory() as folder:
            path = Path(folder) / f"{name}.csv"
            table.to_csv(path, index=False)
            if failed := command.main(["compare", "--learners", "rf,svm", str(path), *options]):
                return failed
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
