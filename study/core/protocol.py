"""How learners are split, tuned and scored. A study file's `[protocol]` has the same keys."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from study.core.settings import Option, Settings
from study.core.threshold import METAVAR, Threshold

# Stored keys hold these whatever their value, and any other field only off its default.
ALWAYS_KEYED = ("seed", "test_fraction", "folds", "clip_sd", "metric", "engine")

# Where the protocol of `compare` differs from that of a study file which sets nothing.
COMPARE_DEFAULTS = {"missing_cells": "mark", "budget": "auto"}


def _columns_to_keep(given: Any) -> Any:
    if given is None or given == "auto":
        return given
    if not str(given).isdecimal() or int(given) < 1:
        raise ValueError(f"give auto, or a number of columns from 1, not {given!r}")
    return int(given)


class Protocol(Settings):
    """The settings that decide how every trial is split, tuned and scored.

    A field at its default is left out of the stored trials' keys. So a new field needs a default
    that means what the code did without it.
    """

    heading = "Protocol"

    seed: Annotated[
        int, Option("The random seed. The same seed gives the same splits and scores.")
    ] = Field(default=0, ge=0, strict=True)
    test_fraction: Annotated[float, Option("Test by hold-out, on this share of the rows.")] = Field(
        default=1 / 3, gt=0, le=0.5
    )
    resampling: Annotated[
        str,
        Option(
            "How to split the rows for testing: cv for cross-validation, holdout for one random "
            "split, or time to go forward in time.",
            "cv|holdout|time",
        ),
    ] = "holdout"
    outer_folds: Annotated[
        int | None,
        Option("The number of test folds in cross-validation, or of test blocks in time."),
    ] = Field(default=None, ge=2, le=100, strict=True)
    folds: Annotated[int, Option("The number of cross-validation folds for tuning.")] = Field(
        default=10, ge=2, strict=True
    )
    repeated_rows: Literal["free", "together"] = "free"  # in the splits and the folds
    clip_sd: float = Field(default=3.0, gt=0)  # a value further from the mean is an outlier
    outliers: Literal["clip", "keep", "delete"] = "clip"  # in scaled input
    missing_cells: Annotated[
        Literal["impute", "mark"],
        Option("impute fills in missing cells. mark also tells the learners which were missing."),
    ] = "impute"
    select: Annotated[
        Annotated[int | Literal["auto"] | None, BeforeValidator(_columns_to_keep)],
        Option(
            "Keep only this many columns, which are selected anew inside every fold. auto tunes "
            "their number, and prefers few.",
            "auto|N",
        ),
    ] = None
    explain: bool = False  # also keep held-out probabilities, and permutation importance
    benchmark: bool = False  # test on the benchmark's stored splits, and score probabilities too
    metric: str | None = None  # error, or RMSE in regression
    calibration: Annotated[
        Literal["none", "out-of-fold"],
        Option(
            "out-of-fold corrects each classifier's probabilities from the tuning folds, and takes "
            "its labels from them and a threshold. none keeps each learner's own."
        ),
    ] = "none"
    threshold: Annotated[
        Threshold,
        Option(
            "With two classes, the risk from which a row is called positive, or a sensitivity or "
            "specificity to reach on the tuning folds.",
            METAVAR,
        ),
    ] = None
    engine: Annotated[
        Literal["fast", "sklearn"],
        Option("Tune the learners with our fast code, or with plain scikit-learn."),
    ] = "fast"
    # "auto" sets `folds` and the next two by each table's size, unless they are given.
    budget: Annotated[
        Literal["full", "auto"],
        Option(
            "auto saves time by tuning less on large or wide tables. full never does. Folds "
            "and grids that you set win over the budget."
        ),
    ] = "full"
    tuning_rows: int | None = Field(default=None, ge=100, strict=True)  # tune on a sample this big
    wide_grid: bool = False  # grids follow the number of columns

    def keyed(self) -> dict[str, Any]:
        """Give the fields that go into the key under which a trial is stored."""
        always = {name: getattr(self, name) for name in ALWAYS_KEYED}
        return self.model_dump(exclude_defaults=True) | always

    def with_defaults_for(self, *names: str) -> "Protocol":
        """Give a copy in which the named fields are back at their defaults."""
        defaults = {name: Protocol.model_fields[name].default for name in names}
        return self.model_copy(update=defaults)
