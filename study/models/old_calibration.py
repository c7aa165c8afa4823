"""Finds the models of formats 1 and 2 whose calibration went wrong.

Where a rare class was easy to tell, the solver of those releases swung between two points and
stopped at one of them. Mostly that was its smallest slope, which it also gave for pure noise.
"""

import numpy as np
from scipy.special import logit

from study.learners.risks import RiskRule
from study.models.trained_model import TrainedModel

# These describe that solver, and stay as they are when today's changes.
LAST_FAULTY_FORMAT = 2
SMALLEST_SLOPE = 1e-3
# Where it converged, the mean risk met its target to about one part in 10,000.
MOST_RELATIVE_MISS = 0.01
ROUNDING = 1 + 1e-6


def calibration_warning(model: TrainedModel, file_format: int) -> str:
    """Say what may be wrong with an old model's calibration, or give "" if nothing is.

    The text completes a sentence that starts with the file's name.
    """
    rule = model.risks
    if file_format > LAST_FAULTY_FORMAT or rule is None or rule.source == "own":
        return ""
    fault = "met a fault in the calibration of the release of study that saved it"
    if _has_smallest_slope(rule):
        return f"has a calibration slope near zero: it either learned nothing, or {fault}."
    # After tuning on a sample, the risks were moved away from their target on purpose.
    used_every_row = len(rule.tuning_truth) == model.reading.get("training", {}).get("rows")
    if used_every_row and _misses_its_target(rule):
        return f"gives risks that do not match its training rows: it {fault}."
    return ""


def _has_smallest_slope(rule: RiskRule) -> bool:
    if rule.slope > SMALLEST_SLOPE * ROUNDING:
        return False
    if not len(rule.tuning_risks):  # they are kept only for two classes
        return True
    # Huge decision values rightly get a tiny slope, and then the risks still differ. At the
    # smallest slope, each of the two classes spreads the log-odds by at most that slope.
    log_odds = logit(np.clip(rule.tuning_risks, 1e-12, 1 - 1e-12))
    return bool(log_odds.std() <= 2 * SMALLEST_SLOPE * ROUNDING)


def _misses_its_target(rule: RiskRule) -> bool:
    """A solver that has converged makes the risks add up to Platt's targets."""
    events = np.count_nonzero(rule.tuning_truth == rule.positive)
    others = len(rule.tuning_truth) - events
    target = events * (events + 1) / (events + 2) + others / (others + 2)
    rarer = min(target, len(rule.tuning_truth) - target)
    return bool(abs(rule.tuning_risks.sum() - target) > MOST_RELATIVE_MISS * rarer)
