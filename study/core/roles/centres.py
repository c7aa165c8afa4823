"""The centres that a dataset's rows come from: sites, hospitals, scanners or batches."""

from dataclasses import dataclass

import numpy as np

from study.core.roles.role_data import Array, RoleData

NO_CENTRE = -1  # the code of a row whose centre is blank
FEWEST_ROWS = 10  # a smaller centre is trained on, but not tested


@dataclass(frozen=True, eq=False)
class Centres(RoleData):
    column: str
    names: list[str]
    codes: Array  # each row's place in `names`
    decide_splits: bool  # the user named the column, so the verdict is about new centres

    @property
    def deciding(self) -> list[Array]:
        return [self.codes] if self.decide_splits else []

    @property
    def sizes(self) -> Array:
        """The number of rows of each centre."""
        return np.bincount(self.codes[self.codes != NO_CENTRE], minlength=len(self.names))

    @property
    def large_enough(self) -> Array:
        """The codes of the centres that have enough rows to be tested."""
        return np.flatnonzero(self.sizes >= FEWEST_ROWS)
