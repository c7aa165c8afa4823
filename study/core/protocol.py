"""How learners are split, tuned and scored. A study file's `[protocol]` has the same keys."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

# Stored keys hold these whatever their value, and any other field only off its default.
ALWAYS_KEYED = ("seed", "test_fraction", "folds", "clip_sd", "metric", "engine")


class Settings(BaseModel):
    """Validated, unchangeable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Protocol(Settings):
    """A new field needs a default that means what the code did before it."""

    seed: int = Field(default=0, ge=0, strict=True)
    test_fraction: float = Field(default=1 / 3, gt=0, le=0.5)
    resampling: str = "holdout"
    outer_folds: int | None = Field(default=None, ge=2, le=100, strict=True)
    folds: int = Field(default=10, ge=2, strict=True)  # for tuning
    repeated_rows: Literal["free", "together"] = "free"  # in the splits and the folds
    clip_sd: float = Field(default=3.0, gt=0)  # a value further from the mean is an outlier
    outliers: Literal["clip", "keep", "delete"] = "clip"  # in scaled input
    missing_cells: Literal["impute", "mark"] = "impute"  # marked cells keep their signal
    explain: bool = False  # also keep held-out probabilities, and permutation importance
    metric: str | None = None  # error, or RMSE in regression
    engine: Literal["fast", "sklearn"] = "fast"
    # "auto" sets `folds` and the next two by each table's size, unless they are given.
    budget: Literal["full", "auto"] = "full"
    tuning_rows: int | None = Field(default=None, ge=100, strict=True)  # tune on a sample this big
    wide_grid: bool = False  # mtry and Gamma follow the number of columns

    def keyed(self) -> dict[str, Any]:
        always = {name: getattr(self, name) for name in ALWAYS_KEYED}
        return self.model_dump(exclude_defaults=True) | always

    def with_defaults_for(self, *names: str) -> "Protocol":
        defaults = {name: Protocol.model_fields[name].default for name in names}
        return self.model_copy(update=defaults)
