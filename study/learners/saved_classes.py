"""How a learner declares the classes in its saved models, and what their checks are made of.

Compiled code follows a model's indices without looking, so they are checked when it is loaded.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from study.core.dataset import Array


@dataclass(frozen=True)
class SavedClass:
    """A class or a function that a learner's saved models hold, and may load without `--trust`.

    `definition` is the class itself, or its dotted path where importing it is slow or needs a
    package that may be missing. One of ours has a `stored_name`, which model files use in place of
    its path so that it can move. Never change a stored name: users' files hold it.

    `held_by` names classes as `models.stored_names.kind_of` does: ours by their stored names, and
    another package's as in "lightgbm.Booster".
    """

    definition: Any
    stored_name: str = ""
    # Raises `Damaged` if compiled code could not safely follow the loaded object's indices.
    check: Callable[[Any], None] | None = None
    # Makes the object from its stored state, for a class whose own loading can crash on damage.
    rebuild: Callable[[dict[str, Any]], Any] | None = None
    # Lists those of a loaded object's settings that could open a file or a connection.
    unsafe_settings: Callable[[Any], Iterable[str]] | None = None
    held_by: tuple[str, ...] | None = None  # the only classes that may hold it without `--trust`
    needs_package: bool = True  # whether it can predict only with its learner's package
    loader: str = "ObjectNode"  # skops's name for the way that it is stored

    @property
    def path(self) -> str:
        """The dotted path from which it is imported."""
        if isinstance(self.definition, str):
            return self.definition
        return f"{self.definition.__module__}.{self.definition.__name__}"


class Damaged(ValueError):
    """A loaded model failed a check. The message completes "The file is damaged: ..."."""


def require(holds: Any, problem: str) -> None:
    """Raise `Damaged` with this problem, unless the condition holds."""
    if not holds:
        raise Damaged(problem)


def require_indices(indices: Array, size: int, what: str) -> None:
    """Require whole numbers that can index an array of this size."""
    is_sound = indices.dtype.kind in "iu" and ((indices >= 0) & (indices < size)).all()
    require(is_sound, f"{what} is out of range")


def require_shape(array: Any, shape: tuple[int, ...], what: str) -> None:
    """Require an array of exactly this shape."""
    require(array.shape == shape, f"the shape of {what} is {array.shape}, not {shape}")


def require_branches(splits: Array, left: Array, right: Array, nodes: int) -> None:
    """Require a proper tree, in which every path ends in a leaf.

    `splits` are the numbers of the inner nodes, and `left` and `right` those of their children.
    """
    require(nodes > 0, "a tree has no nodes")
    children = np.concatenate([left, right])
    require_indices(children, nodes, "a tree's child node")
    require((left > splits).all() and (right > splits).all(), "a tree's branch leads backwards")
    parents = np.bincount(children.astype(np.intp), minlength=1)
    require(parents.max() <= 1, "two of a tree's branches lead to one node")


def require_vectors(count: int, **arrays: Array) -> None:
    """Require each of a tree's arrays to hold exactly `count` numbers."""
    for name, array in arrays.items():
        require_shape(array, (count,), f"a tree's {name}")
        require(array.dtype.kind in "iuf" and array.dtype.isnative, f"a tree's {name} is no number")
