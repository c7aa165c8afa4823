"""The base of what a dataset keeps for one role, such as its rows' places or centres."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class RoleData:
    """Each field is an array, a number, a text or a list of those, so that a store can hold it."""

    @property
    def deciding(self) -> list[Array]:
        """The numbers that change a score, which so belong in the dataset's fingerprint."""
        return []

    @property
    def methods(self) -> str:
        """Its sentences for a manuscript's methods, apart from those that the resampling gives."""
        return ""

    def stored(self) -> dict[str, Any]:
        """Its fields as plain data."""
        return {
            name: {"array": value.tolist()} if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
            if name in self.__dataclass_fields__
        }

    @classmethod
    def from_stored(cls, body: dict[str, Any]) -> Self:
        """The reverse of `stored`."""
        arrays = {name: np.array(v["array"]) for name, v in body.items() if isinstance(v, dict)}
        return cls(**body | arrays)
