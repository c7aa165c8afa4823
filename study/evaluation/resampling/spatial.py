"""Folds of clumped places."""

from study.evaluation.resampling.kinds import CrossValidation


class SpatialFolds(CrossValidation):
    pass
