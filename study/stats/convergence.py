"""The warning that an iterative solver gives when it runs out of steps."""

import warnings

from sklearn.exceptions import ConvergenceWarning


def warn_unconverged(solver: str) -> None:
    """Warn that the solver did not converge. The trial stores this, and the report counts it."""
    warnings.warn(f"{solver} did not converge.", ConvergenceWarning, stacklevel=3)
