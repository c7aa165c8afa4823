"""Folds of clumped places."""

from study.evaluation.resampling.kinds import CrossValidation


class SpatialFolds(CrossValidation):
    """Cross-validation whose groups are clusters of nearby rows, sized by distance matching."""

    @property
    def cluster_names(self) -> tuple[str, str]:
        return "cluster of nearby rows", "clusters of nearby rows"

    @property
    def sample_size(self) -> tuple[int, str]:
        return int(self.clusters()[0].max()) + 1, self.cluster_names[1]

    def sentence(self, repeats: str) -> str:
        return (
            f"we ran {repeats} of {self._stratified}{self.folds}-fold spatial cross-validation, "
            "in which the test folds and the tuning folds were made of groups of nearby rows"
        )
