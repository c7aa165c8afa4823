"""What the checks have in common."""

from typing import Any

import numpy as np

from study.core.dataset import Array


class Damaged(ValueError):
    """Its message completes "The file is damaged: ..."."""


def require(holds: Any, problem: str) -> None:
    if not holds:
        raise Damaged(problem)


def require_indices(indices: Array, size: int, what: str) -> None:
    is_sound = indices.dtype.kind in "iu" and ((indices >= 0) & (indices < size)).all()
    require(is_sound, f"{what} is out of range")


def require_shape(array: Any, shape: tuple[int, ...], what: str) -> None:
    require(array.shape == shape, f"the shape of {what} is {array.shape}, not {shape}")


def require_branches(splits: Array, left: Array, right: Array, nodes: int) -> None:
    """Every path ends in a leaf, since the children of the nodes `splits` come after them."""
    require(nodes > 0, "a tree has no nodes")
    children = np.concatenate([left, right])
    require_indices(children, nodes, "a tree's child node")
    require((left > splits).all() and (right > splits).all(), "a tree's branch leads backwards")
    parents = np.bincount(children.astype(np.intp), minlength=1)
    require(parents.max() <= 1, "two of a tree's branches lead to one node")
