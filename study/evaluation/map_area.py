"""The geometry of a survey: distances on the globe, separate regions, and the area they cover."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import ConvexHull, KDTree, QhullError

from study.core.dataset import Array

EARTH_RADIUS = 6371.0  # km
MOST_POINTS = 2000  # a sample of this many stands for a larger set of places
WIDE_GAP = 3  # times as wide as any gap within the parts that it separates
MOST_PARTS, MOST_REGIONS = 10, 3  # more parts than three are clumps, with land between them to map
STRAY_SHARE = 0.01  # a part with no more of the places, such as a mistyped one, is no region


def positions(coordinates: Array, in_degrees: bool) -> Array:
    """Points whose straight distances are true. Degrees become kilometres, in three dimensions."""
    if not in_degrees:
        return coordinates
    longitude, latitude = np.radians(coordinates[:, 0] % 360), np.radians(coordinates[:, 1])
    ring = np.cos(latitude)
    axes = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
    return EARTH_RADIUS * np.column_stack(axes)


def unwrapped(longitudes: Array) -> Array:
    """Move longitudes by whole turns, so that the map is cut at the widest gap between them."""
    around = np.sort(longitudes % 360)
    west = around[(np.diff(around, append=around[0] + 360).argmax() + 1) % len(around)]
    turned = longitudes % 360 + 360 * (longitudes % 360 < west)
    return turned - 360 * (west >= 180)


def nearest(points: Array, among: Array) -> tuple[Array, Array]:
    """Each point's distance to the nearest of `among`, and the index of that one."""
    return KDTree(among, balanced_tree=False).query(points)


def sample_of(values: Array) -> Array:
    """At most MOST_POINTS of these rows, in their order, and the same ones on every call."""
    return values[np.sort(np.random.default_rng(0).permutation(len(values))[:MOST_POINTS])]


def separate_parts(points: Array) -> list[Array]:
    """Each way to divide distinct points into a few parts with wide gaps, the coarsest first."""
    sample = sample_of(points)
    tree = linkage(sample, "single")
    gaps = tree[::-1, 2][:MOST_PARTS]
    counts = np.flatnonzero(gaps[:-1] >= WIDE_GAP * gaps[1:]) + 2
    return [fcluster(tree, count, "maxclust")[nearest(points, sample)[1]] - 1 for count in counts]


def count_parts(parts: Array) -> int:
    """How many of a division's parts are more than stray points."""
    return int((np.bincount(parts) > max(STRAY_SHARE * len(parts), 1)).sum())


def area_around(coordinates: Array, in_degrees: bool) -> tuple[Array, int]:
    """Coordinates spread evenly over the places' convex hull, and the number of regions.

    Two or three distant regions each get their own hull, with a share of the points by its places.
    """
    places = sample_of(np.unique(coordinates, axis=0))
    parts, regions = np.zeros(len(places), int), 1
    for division in separate_parts(positions(places, in_degrees)):
        if 0 < (count := count_parts(division)) <= MOST_REGIONS:
            parts, regions = division, count
    rng = np.random.default_rng(0)
    hulls = [
        _within_hull(places[parts == part], MOST_POINTS * size // len(places), in_degrees, rng)
        for part, size in enumerate(np.bincount(parts))
    ]
    return np.concatenate(hulls), regions


def _within_hull(places: Array, count: int, in_degrees: bool, rng: np.random.Generator) -> Array:
    """Random coordinates within the places' convex hull, or along them if they lie on a line."""
    if in_degrees:
        places = np.column_stack([unwrapped(places[:, 0]), places[:, 1]])
    try:
        corners = places[ConvexHull(places).vertices]
    except QhullError:
        along = places[:, np.ptp(places, axis=0).argmax()]
        start, end = places[along.argmin()], places[along.argmax()]
        return start + rng.random((count, 1)) * (end - start)
    # The hull is a fan of triangles from its first corner.
    sides = np.stack([corners[1:-1], corners[2:]], axis=1) - corners[0]
    areas = np.abs(np.linalg.det(sides))
    triangles = rng.choice(len(areas), 4 * count, p=areas / areas.sum())
    shares = rng.dirichlet(np.ones(3), len(triangles))[:, :2, None]
    points = corners[0] + (shares * sides[triangles]).sum(axis=1)
    # A square degree shrinks toward the poles.
    sizes = np.cos(np.radians(points[:, 1])) if in_degrees else np.ones(len(points))
    return points[rng.choice(len(points), count, p=sizes / sizes.sum())]
