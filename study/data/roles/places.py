"""Finds a table's places, and keeps nearby rows together if they are clumped."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array, Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.roles.places import Places
from study.data.dependence.subjects import merge_groups
from study.data.roles.coordinate_columns import (
    Coordinates,
    named_coordinates,
    places_to_map,
    recognised_coordinates,
)
from study.data.roles.found_role import Align, FoundRole
from study.data.schema.attributes import Attributes
from study.data.schema.column_types import ColumnReader
from study.evaluation.distance_matching import DistanceMatching
from study.evaluation.map_area import area_around, positions, sample_of
from study.options.reading import TableOptions

FEWEST_PLACES = 6
POOR_MATCH = 1.5  # times the mean distance, either way
FAR_FURTHER = 3  # times the mean distance. A mere scatter of two measurements stays below it.


def find_places(reader: ColumnReader, target: pd.Series, attributes: Attributes) -> FoundRole:
    """Take the coordinates that are named or plainly such. They stay attributes, if they are."""
    options = reader.options
    found, is_sure = None, False
    if options.coordinates:
        found, is_sure = named_coordinates(reader), True
    elif not options.independent_rows:
        found, is_sure = recognised_coordinates(reader)
    if options.predict_at is not None and not is_sure:
        raise StudyError(
            f"{reader.cells.origin}: {option('predict_at')} needs the table's own coordinates. "
            f"Name their two columns with {option('coordinates')}."
        )
    if found is None:
        return FoundRole()

    def attach(dataset: Dataset, align: Align) -> Dataset:
        aligned = replace(found, x=align(found.x), y=align(found.y))
        count = len(np.unique(aligned.values[~np.isnan(aligned.values[:, 0])], axis=0))
        if count < FEWEST_PLACES:
            few = Check("few-places", columns=found.names, count=count)
            return _with_checks(dataset, few) if is_sure else dataset
        survey = _Survey(dataset, aligned, options)
        return survey.with_places() if is_sure else survey.with_doubt()

    return FoundRole(attach=attach)


def _with_checks(dataset: Dataset, *checks: Check) -> Dataset:
    return replace(dataset, checks=(*dataset.checks, *checks))


class _Survey:
    """A dataset's rows on the map, against the area that is to be mapped."""

    def __init__(self, dataset: Dataset, found: Coordinates, options: TableOptions) -> None:
        self.dataset, self.options = dataset, options
        values, in_degrees = found.values, found.in_degrees
        self.groups = np.arange(len(values)) if dataset.groups is None else dataset.groups
        # The rows that have a place, sorted by it, so that the file's order changes no draw.
        rows = np.flatnonzero(~np.isnan(values[:, 0]))
        self.rows = rows[np.lexsort((self.groups[rows], *values[rows].T))]
        if options.predict_at is None:
            area, regions = area_around(values[self.rows], in_degrees)
            words = "the convex hull of the sampled places"
            words += f" in each of {regions} distant regions" * (regions > 1)
        else:
            area = sample_of(places_to_map(options, found))
            words = f"the places in {Path(options.predict_at).name}"
        self.places = Places(found.names, values, in_degrees, words)
        self.matching = DistanceMatching(
            positions(values[self.rows], in_degrees), positions(area, in_degrees)
        )
        own_groups = np.arange(len(rows)) if dataset.groups is None else self.groups[self.rows]
        self.usual_distances = self.matching.distances(own_groups)

    def with_doubt(self) -> Dataset:
        """The dataset with a caution, if it would matter much that these are coordinates."""
        if not self.matching.are_too_near(self.usual_distances, FAR_FURTHER):
            return self.dataset
        return _with_checks(self.dataset, Check("may-be-coordinates", columns=self.places.columns))

    def with_places(self) -> Dataset:
        """The dataset with its places, and with clusters for groups if they are clumped."""
        dataset, matching = replace(self.dataset, places=self.places), self.matching
        if self.options.centre is not None:
            return dataset
        given = self._given_splits()
        if given and matching.are_too_near(distances := matching.distances_in(given)):
            return _with_checks(dataset, self._mismatch(distances))
        if not matching.are_too_near(self.usual_distances):
            if not given:
                dataset = self._with_map_clusters(dataset, self.usual_distances)
            assert dataset.places
            is_spread = not given and dataset.places.map_clusters is None
            return _with_checks(dataset, *[Check("places-spread", **self._facts)] * is_spread)
        if self.options.predict_at is None and matching.is_one_strip:  # its hull is no good guess
            return _with_checks(dataset, Check("places-in-strip", columns=self.places.columns))
        joined = self._joining(given, self.groups)
        if (clusters := matching.best_clusters(lambda c: joined(c)[self.rows])) is None:
            return _with_checks(dataset, self._mismatch(self.usual_distances))
        dataset = self._with_clusters(dataset, joined(clusters), has_given_splits=bool(given))
        distances = matching.distances(clusters)
        if matching.are_too_near(distances, POOR_MATCH):
            return _with_checks(dataset, self._mismatch(distances))
        return dataset if given else self._with_map_clusters(dataset, distances)

    def _with_map_clusters(self, dataset: Dataset, distances: Array) -> Dataset:
        """Add finer clusters for the score of a map, if the dataset's groups test too far away."""
        matching = self.matching
        if dataset.groups is None or dataset.time is not None:
            return dataset
        if not matching.are_too_far(distances):
            return dataset
        # Rows that were taken for copies are alike because they are near, as on the map itself.
        are_copies = any(check.code == "copies" for check in dataset.checks)
        joined = self._joining([], np.arange(len(dataset.y)) if are_copies else self.groups)
        finer = matching.best_clusters(lambda c: joined(c)[self.rows], may_cut_clumps=True)
        if finer is not None and len(np.unique(finer)) > len(np.unique(dataset.groups[self.rows])):
            assert dataset.places
            return replace(dataset, places=replace(dataset.places, map_clusters=joined(finer)))
        is_poor = self.dataset.groups is None and matching.are_too_far(distances, POOR_MATCH)
        return _with_checks(dataset, *[self._mismatch(distances)] * is_poor)

    @property
    def _facts(self) -> dict[str, object]:
        return {
            "columns": self.places.columns,
            "area": self.places.area,
            "is_assumed": self.options.predict_at is None,
            "is_named": bool(self.options.coordinates),
        }

    def _mismatch(self, distances: Array) -> Check:
        return Check(
            "tests-unlike-map",
            area=self.places.area,
            to_sample=float(self.matching.to_sample.mean()),
            to_training=float(distances.mean()) if len(distances) else 0.0,
            in_degrees=self.places.in_degrees,
        )

    def _given_splits(self) -> list[tuple[Array, Array]]:
        """The splits of a test file or a column of folds, as indices into `rows`."""
        dataset, pairs = self.dataset, list[tuple[Array, Array]]()
        if dataset.splits:
            pairs = list(dataset.splits.pairs)
        elif dataset.is_test is not None:
            pairs = [(np.flatnonzero(~dataset.is_test), np.flatnonzero(dataset.is_test))]
        return [
            (np.flatnonzero(np.isin(self.rows, train)), np.flatnonzero(np.isin(self.rows, test)))
            for train, test in pairs
        ]

    def _joining(self, given: list[tuple[Array, Array]], groups: Array) -> Callable[[Array], Array]:
        """A function from the clusters of `rows` to groups of all the dataset's rows.

        These `groups` stay whole, and no group crosses a given split. The rows that
        have no place make one more cluster.
        """
        dataset = self.dataset
        sides = np.zeros(len(dataset.y), int) if dataset.is_test is None else 1 * dataset.is_test
        for number, (_, test) in enumerate(dataset.splits.pairs if dataset.splits else ()):
            sides[test] = number + 1

        def joined(clusters: Array) -> Array:
            of_all = np.full(len(sides), clusters.max() + 1)
            of_all[self.rows] = clusters
            return merge_groups(of_all * (len(given) + 1) + sides, groups)

        return joined

    def _with_clusters(self, dataset: Dataset, groups: Array, has_given_splits: bool) -> Dataset:
        checks, count = list(dataset.checks), int(groups.max()) + 1
        if any(check.code == "file-order" for check in checks) and self._file_goes_by_place():
            checks = [check for check in checks if check.code != "file-order"]
            dataset = replace(
                dataset, time=None, time_gap=0, time_has_direction=True, stretches=None
            )
        checks.append(Check("places-clumped", count=count, **self._facts))
        if unplaced := len(groups) - len(self.rows):
            checks.append(Check("rows-without-place", count=unplaced))
        decide = dataset.time is None and not has_given_splits
        places = replace(self.places, clusters=count, are_clumped=decide)
        return replace(dataset, groups=groups, places=places, checks=tuple(checks))

    def _file_goes_by_place(self) -> bool:
        """Whether rows that follow each other are near, which explains that they are alike."""
        points = self.matching.points[np.argsort(self.dataset.file_places[self.rows])]
        steps = (np.diff(p, axis=0) for p in (points, np.random.default_rng(0).permutation(points)))
        in_file, at_random = (np.median(np.linalg.norm(step, axis=1)) for step in steps)
        return bool(in_file < at_random / 2)
