"""The centres that a dataset's rows come from: sites, hospitals, scanners or batches."""

from dataclasses import dataclass

from study.core.roles.role_data import RoleData


@dataclass(frozen=True, eq=False)
class Centres(RoleData):
    decide_splits: bool
