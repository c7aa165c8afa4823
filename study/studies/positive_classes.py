"""A run's positive classes, where they are not those that its tables were read with."""

from dataclasses import replace

from study.core.checks import Check
from study.core.dataset import Dataset
from study.core.positive_class import default_positive
from study.studies.run import Run


def with_default_positive(dataset: Dataset) -> Dataset:
    if dataset.positive is None:
        return dataset
    return replace(dataset, positive=default_positive(dataset.classes, dataset.y))


def with_stored_positive(dataset: Dataset, entry: str, stored: Run) -> Dataset:
    """A run that is resumed keeps the positive class that it was given by default.

    `entry` is the dataset's key among the study's `datasets`.
    """
    old = stored.datasets.get(dataset.name)
    was_named = any(source.positive for source in stored.study.datasets if source.key == entry)
    if was_named or old is None or not differs_only_in_positive(old, dataset):
        return dataset
    assert old.positive is not None
    own, other = dataset.classes[old.positive], dataset.classes[1 - old.positive]
    check = Check("stored-positive-class", positive=own, other=other, run=stored.name)
    return replace(dataset, positive=old.positive, checks=(*dataset.checks, check))


def differs_only_in_positive(old: Dataset, new: Dataset) -> bool:
    return (
        old.positive != new.positive
        and replace(new, positive=old.positive).fingerprint == old.fingerprint
    )
