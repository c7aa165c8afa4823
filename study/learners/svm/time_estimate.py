"""How long an SVM trial takes, from times measured at 100 to 80,000 rows.

The data decide much: a table whose classes overlap has more support vectors, and takes several
times as long as one whose classes lie apart.
"""

from math import prod

from study.learners.svm.estimators import MAX_LIBSVM_ROWS
from study.learners.svm.search import svm_axes
from study.learners.tuner import Size, Space

REGRESSION = 4  # nearly every row is a support vector, and more of them are free


def _machines(rows: float, size: Size) -> tuple[float, float]:
    """How many are solved, weighed by their difficulty, and the rows of each."""
    if size.classes == 0:
        return REGRESSION, rows
    return size.classes * (size.classes - 1) / 2, 2 * rows / size.classes


def _libsvm_seconds(rows: float, size: Size) -> float:
    machines, each = _machines(rows, size)
    return 1e-3 + machines * 3e-9 * each**2.3 * (1 + size.attributes / 100)


def search_seconds(space: Space, size: Size) -> float:
    axes = svm_axes(space, size.classes == 0)
    points = prod(map(len, axes.values()))
    rows = size.rows * (1 - 1 / size.folds) if size.folds > 1 else size.rows
    if not size.fast:
        return size.folds * points * _libsvm_seconds(rows, size)
    machines, each = _machines(rows, size)
    solve = 3e-6 + 1.2e-10 * each**2.27
    kernels = 1 if each < 10_000 else len(axes["gamma"])  # a stored one serves every Gamma
    kernel = 4e-11 * each**2 * size.attributes
    return size.folds * (4e-3 + machines * (points * solve + kernels * kernel))


def refit_seconds(size: Size) -> float:
    """At a middling winner. Both a large Cost and a large Gamma take far longer."""
    if size.rows <= MAX_LIBSVM_ROWS:
        return _libsvm_seconds(size.rows, size)
    machines, each = _machines(size.rows, size)
    return machines * (0.01 + 1.5e-10 * each**2 * (10 + size.attributes))
