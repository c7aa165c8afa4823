"""Which revision of the method a trial is computed by.

A change that moves scores raises the revision of the trials that it reaches, and of no others. So
stored scores are reused exactly as long as they would come out the same.
"""

from study.core.trial import Trial
from study.metrics.registry import gives_risks


def current_revision(trial: Trial) -> int:
    """The revision of the method by which this release computes the trial.

    Revision 3 changed calibration, and the order of the rows that a user's estimator scores.
    """
    is_users_estimator = bool(trial.naming)
    return 3 if gives_risks(trial.protocol) or is_users_estimator else 2


def is_current(trial: Trial) -> bool:
    """Whether this release would compute a stored trial as it was computed then."""
    return trial.revision == current_revision(trial)
