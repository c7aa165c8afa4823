"""Resampling: how a dataset is split into training and test rows, and which way applies."""

from dataclasses import replace

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.protocol import Protocol
from study.evaluation.resampling.base import Resampling
from study.evaluation.resampling.centres import LeaveCentreOut, within_centres
from study.evaluation.resampling.given import BenchmarkSplits, GivenSplits
from study.evaluation.resampling.kinds import (
    ContiguousBlocks,
    CrossValidation,
    ForwardInTime,
    HoldOut,
    RandomSplits,
    SeparateTestFile,
)
from study.evaluation.resampling.spatial import MapFolds, SpatialFolds

RESAMPLINGS: dict[str, type[Resampling]] = {  # those that a user can name
    "holdout": HoldOut,
    "cv": CrossValidation,
    "time": ForwardInTime,
}
# The resamplings of the extra trials in `studies/other_splits.py`. Their keys hold these names.
RANDOM, BY_CENTRE, LIKE_MAP = "random", "centres", "map"


def resampling_of(protocol: Protocol, dataset: Dataset) -> Resampling:
    """How the dataset is split. Given splits, a test file or time decide before the protocol."""
    if protocol.benchmark:
        return BenchmarkSplits(protocol, dataset, _drawn(protocol, dataset))
    if dataset.splits:
        return GivenSplits(protocol, dataset, _drawn(protocol, dataset))
    if protocol.resampling == RANDOM:
        loose = replace(dataset, groups=None, time=None, stretches=None, places=None, centres=None)
        return RandomSplits(protocol, loose)
    if protocol.resampling == LIKE_MAP and dataset.places:
        return MapFolds(protocol, replace(dataset, groups=dataset.places.map_clusters))
    if protocol.repeated_rows == "together":
        dataset = dataset.with_repeated_rows_grouped
    return _drawn(protocol, dataset)


def _drawn(protocol: Protocol, dataset: Dataset) -> Resampling:
    """The resampling that we choose for the dataset, where no splits are given."""
    if dataset.is_test is not None:
        return SeparateTestFile(protocol, dataset)
    if dataset.centres and (dataset.centres.decide_splits or protocol.resampling == BY_CENTRE):
        for_tuning = protocol.model_copy(update={"resampling": "cv"})
        return LeaveCentreOut.of(protocol, dataset, _drawn(for_tuning, within_centres(dataset)))
    if dataset.places and dataset.places.are_clumped and protocol.resampling == "cv":
        return SpatialFolds(protocol, dataset)
    if dataset.time is not None:
        return (ForwardInTime if dataset.has_clock else ContiguousBlocks)(protocol, dataset)
    if protocol.resampling == "time":
        raise StudyError(
            f"{dataset.name} has no column of dates or times to split by. Name one with "
            f"{option('time')}."
        )
    return RESAMPLINGS[protocol.resampling](protocol, dataset)
