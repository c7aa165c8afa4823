"""Where a dataset's rows lie on a map."""

from dataclasses import dataclass

from study.core.roles.role_data import RoleData


@dataclass(frozen=True, eq=False)
class Places(RoleData):
    are_clumped: bool
