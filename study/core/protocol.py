"""How learners are split, tuned and scored. A study file's `[protocol]` has the same keys."""

from typing import Annotated, Any, Literal

from pydantic import Field

from study.core.settings import Option, Settings
from study.core.threshold import METAVAR, Threshold

# Stored keys hold these whatever their value, and any other field only off its default.
ALWAYS_KEYED = ("seed", "test_fraction", "folds", "clip_sd", "metric", "engine")


class Protocol(Settings):
    """A new field needs a default that means what the code did before it."""

    heading = "Protocol"
    overrules_study = True

    seed: Annotated[
        int, Option("The random seed. The same seed gives the same splits and scores.")
    ] = Field(default=0, ge=0, strict=True)
    test_fraction: Annotated[
        float, Option("The share of the rows that a hold-out tests on. By default, a third.")
    ] = Field(default=1 / 3, gt=0, le=0.5)
    resampling: Annotated[
        str,
        Option(
            "How to split the rows for testing: cv for cross-validation (the default of compare), "
            "holdout for one random split, or time to go forward in time. In Python, compare also "
            "takes a scikit-learn splitter, or a list of (train, test) row numbers.",
            "cv|holdout|time",
        ),
    ] = "holdout"
    outer_folds: Annotated[
        int | None,
        Option(
            "The number of test folds in cross-validation (5 by default), or of test blocks in "
            "time (10)."
        ),
    ] = Field(default=None, ge=2, le=100, strict=True)
    folds: Annotated[
        int,
        Option(
            "The number of cross-validation folds for tuning. By default 10, or 5 under the budget "
            "of a large table."
        ),
    ] = Field(default=10, ge=2, strict=True)
    repeated_rows: Literal["free", "together"] = "free"  # in the splits and the folds
    clip_sd: float = Field(default=3.0, gt=0)  # a value further from the mean is an outlier
    outliers: Literal["clip", "keep", "delete"] = "clip"  # in scaled input
    missing_cells: Annotated[
        Literal["impute", "mark"],
        Option(
            "impute fills in missing cells. mark also tells the learners which were missing, and "
            "is the default of compare."
        ),
    ] = "impute"
    explain: bool = False  # also keep held-out probabilities, and permutation importance
    benchmark: bool = False  # test on the benchmark's stored splits, and score probabilities too
    metric: str | None = None  # error, or RMSE in regression
    calibration: Annotated[
        Literal["none", "out-of-fold"],
        Option(
            "out-of-fold corrects each classifier's probabilities from the tuning folds, and takes "
            "its labels from them and a threshold. It is the default of compare. none keeps each "
            "learner's own."
        ),
    ] = "none"
    threshold: Annotated[
        Threshold,
        Option(
            "With two classes, the risk from which a row is called positive, or a sensitivity or "
            "specificity to reach on the tuning folds. By default 0.5 for error, and else the "
            "positive class's share of the training rows.",
            METAVAR,
        ),
    ] = None
    engine: Annotated[
        Literal["fast", "sklearn"],
        Option("Tune the learners with our fast code (the default), or with plain scikit-learn."),
    ] = "fast"
    # "auto" sets `folds` and the next two by each table's size, unless they are given.
    budget: Annotated[
        Literal["full", "auto"],
        Option(
            "auto saves time by tuning less on large or wide tables, and is the default of "
            "compare. full never does. Folds and grids that you set win over the budget."
        ),
    ] = "full"
    tuning_rows: int | None = Field(default=None, ge=100, strict=True)  # tune on a sample this big
    wide_grid: bool = False  # grids follow the number of columns

    def keyed(self) -> dict[str, Any]:
        always = {name: getattr(self, name) for name in ALWAYS_KEYED}
        return self.model_dump(exclude_defaults=True) | always

    def with_defaults_for(self, *names: str) -> "Protocol":
        defaults = {name: Protocol.model_fields[name].default for name in names}
        return self.model_copy(update=defaults)
