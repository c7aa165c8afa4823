"""Leaving each centre out."""

from study.evaluation.resampling.kinds import CrossValidation


class LeaveCentreOut(CrossValidation):
    pass
