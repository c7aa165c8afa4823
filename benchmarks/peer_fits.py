"""Times scikit-learn-intelex for `single_fits.py`, which runs this in the peer's own environment.

python peer_fits.py TABLE.npz rf|svm
"""

import sys

import numpy as np
from common import least_seconds
from sklearnex.ensemble import RandomForestClassifier
from sklearnex.svm import SVC

X, y, new = (np.load(sys.argv[1])[name] for name in ("X", "y", "new"))
if sys.argv[2] == "rf":
    # By default it puts the values into 256 bins, as its users then accept.
    model = RandomForestClassifier(100, n_jobs=1, random_state=0)
else:
    model = SVC(C=8, gamma=1 / X.shape[1], n_jobs=1)
print(least_seconds(model.fit, X, y), least_seconds(model.predict, new))
