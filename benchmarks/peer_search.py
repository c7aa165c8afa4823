"""Times a search by scikit-learn-intelex for `learners.py`, in the peer's own environment."""

import pickle
import sys
import warnings
from pathlib import Path

from common import timed
from sklearn.model_selection import GridSearchCV
from sklearnex.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearnex.linear_model import LogisticRegression
from sklearnex.neighbors import KNeighborsClassifier

name, params, grid, X, y, folds = pickle.loads(Path(sys.argv[1]).read_bytes())
model = {
    "logistic": LogisticRegression(),
    "knn": KNeighborsClassifier(),
    "bagging": RandomForestClassifier(max_features=None),
    "extra-trees": ExtraTreesClassifier(),
}[name].set_params(n_jobs=1, **params)
warnings.simplefilter("ignore")
model.fit(X, y)  # loads its libraries
print(len(folds) * timed(GridSearchCV(model, grid, cv=folds[:1], refit=False).fit, X, y)[0])
