"""What an iterative solver does when it runs out of steps."""

import warnings

from sklearn.exceptions import ConvergenceWarning


def warn_unconverged(solver: str) -> None:
    """A trial keeps the warning with its scores, and its report counts it."""
    warnings.warn(f"{solver} did not converge.", ConvergenceWarning, stacklevel=3)
