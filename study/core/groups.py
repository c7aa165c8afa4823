"""Joining two ways to group the same rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph


def joined_groups(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """The smallest groups that keep whole both the first groups and the second.

    All are numbered from 0, and the joined groups follow the order of the first.
    """
    second = second + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), (second.max() + 1,) * 2)
    parts = csgraph.connected_components(links, directed=False)[1][first]
    return np.unique(parts, return_inverse=True)[1]
