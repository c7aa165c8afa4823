"""Times scikit-learn-intelex for `single_fits.py`, which runs this in the peer's own environment.

python peer_fits.py TABLE.npz
"""

import sys

import numpy as np
from common import least_seconds
from sklearnex.ensemble import RandomForestClassifier
from sklearnex.svm import SVC

X, y, new = (np.load(sys.argv[1])[name] for name in ("X", "y", "new"))
# By default its forest puts the values into 256 bins, as its users then accept.
forest = RandomForestClassifier(100, n_jobs=1, random_state=0)
for model in (forest, SVC(C=8, gamma=1 / X.shape[1], n_jobs=1)):
    print(least_seconds(model.fit, X, y), least_seconds(model.predict, new))
