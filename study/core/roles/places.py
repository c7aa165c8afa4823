"""Where a dataset's rows lie on a map."""

from dataclasses import dataclass

from study.core.roles.role_data import Array, RoleData


@dataclass(frozen=True, eq=False)
class Places(RoleData):
    """The rows' coordinates. They reach a score only through the groups that they give."""

    columns: list[str]  # the longitude or x, and then the latitude or y
    coordinates: Array  # [row, 2], with NaN for a row that has no place
    in_degrees: bool
    area: str  # that the scores are for, in words
    clusters: int = 0  # how many clusters of nearby rows are the dataset's groups, if they are
    are_clumped: bool = False  # and no time, test file or given splits decide the splits instead
    # Finer clusters, where whole clumps would test further from the sample than the map lies.
    map_clusters: Array | None = None

    @property
    def methods(self) -> str:
        if not self.clusters:
            return ""
        return (
            f"Rows were clustered by “{self.columns[0]}” and “{self.columns[1]}” into "
            f"{self.clusters:,} groups. That number was chosen by nearest-neighbour distance "
            "matching (after Linnenbrink, Milà, Ludwig and Meyer, 2024): with whole groups dealt "
            "at random into five folds, the distances from test rows to training rows best matched "
            f"those from the area to be mapped to the sample. That area was {self.area}. The "
            "groups were no finer than the clumps that the silhouette showed, if it showed any."
        )
