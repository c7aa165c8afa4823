"""A Study, typed and validated. A study file has the same keys."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from study.data.source import DataSource
from study.experiments.treatments import TREATMENTS
from study.tuning.metrics import METRICS
from study.tuning.preprocessing import Encoding
from study.tuning.remedies import REMEDIES


def _one_of(names: Any) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)


def _or_just(key: str) -> BeforeValidator:
    """Lets a bare string stand for a table with that one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


_listed = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
_filled = Field(min_length=1)

Preprocessing = Literal["raw", "scaled", "standardised"]
MetricName = Annotated[str, _one_of(METRICS)]
RemedyName = Annotated[str, _one_of(REMEDIES)]
Names = Annotated[tuple[str, ...], _listed]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Protocol(Model):
    seed: int = Field(default=0, ge=0, strict=True)
    test_fraction: float = Field(default=1 / 3, gt=0, le=0.5)
    folds: int = Field(default=10, ge=2, strict=True)
    clip_sd: float = Field(default=3.0, gt=0)
    metric: MetricName | None = None  # error, or RMSE in regression
    engine: Literal["fast", "sklearn"] = "fast"


class Experiment(Model):
    title: str = ""
    treatment: Annotated[str, _one_of(TREATMENTS)] = "none"
    levels: Annotated[tuple[Annotated[float, Field(ge=0, lt=1)], ...], _listed, _filled] = (0.0,)
    noise: Literal["flip", "shuffle"] = "flip"
    trigger: float = Field(
        default=0.5, ge=0, le=1
    )  # minority rows are deleted above this class ratio
    preprocessing: Annotated[tuple[Preprocessing, ...], _listed, _filled] = ("raw", "scaled")
    extra_preprocessing: dict[str, tuple[Preprocessing, ...]] = {}  # shown, and never chosen
    remedies: Annotated[tuple[RemedyName, ...], _listed, _filled] = ("none",)
    metric: MetricName | None = None
    datasets: Names | None = None
    skip_datasets: Names = ()
    learners: Names | None = None

    @model_validator(mode="after")
    def _levels_fit_treatment(self) -> "Experiment":
        if (self.treatment == "none") == any(self.levels):
            raise ValueError("a treatment needs levels above 0, and such levels need a treatment")
        return self


class LearnerSpec(Model):
    """A shipped learner with changes, or under `estimator` any scikit-learn estimator."""

    base: str | None = None
    estimator: str | None = None
    label: str | None = None
    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], _listed, _filled]] = {}
    encoding: Encoding | None = None


class Arm(Model):
    """One side of a comparison: a score for each dataset and repeat.

    `preprocessing` may be chosen instead of named. `cv`: by CV score within each repeat, which also
    chooses among several learners. `best-cv`: by mean CV score. `best`: by the mean of `score`.
    """

    learner: Annotated[Names, _filled]
    experiment: str = "generalisation"
    preprocessing: Preprocessing | Literal["cv", "best-cv", "best"] = "cv"
    level: float | None = None  # the experiment's last
    remedy: RemedyName = "none"
    score: str = "test"  # test, cv, bias, variance, or one of a record's measures
    rise: bool = False  # less the same score without the treatment


class Check(Model):
    label: str = ""
    first: Arm
    second: Arm | float
    expect: Literal["lower", "higher", "close", "no-difference", "mean-higher"]
    margin: float = Field(default=0.01, gt=0)
    task: Literal["binary", "multiclass"] | None = None
    dataset: str | None = None  # judged on this one's repeats, by the corrected test
    relative: bool = False  # also state the relative change


class Claim(Model):
    text: str
    source: str = "no figures"
    checks: Annotated[tuple[Check, ...], _filled]

    @model_validator(mode="before")
    @classmethod
    def _hand_down(cls, claim: Any) -> Any:
        """`expect` and the arm keys under `both` stand once for all of a claim's checks."""
        if not isinstance(claim, dict) or not isinstance(claim.get("checks"), list):
            return claim
        claim = dict(claim)
        both = claim.pop("both", {})
        shared = {"expect": claim.pop("expect")} if "expect" in claim else {}

        def with_both(arm: Any) -> Any:
            arm = {"learner": arm} if isinstance(arm, str) else arm
            return both | arm if isinstance(arm, dict) and isinstance(both, dict) else arm

        def completed(check: Any) -> Any:
            if not isinstance(check, dict):
                return check
            arms = {side: with_both(check[side]) for side in ("first", "second") if side in check}
            return shared | check | arms

        return claim | {"checks": [completed(check) for check in claim["checks"]]}


class Quick(Model):
    """What `--quick` cuts down to."""

    datasets: Names | None = None  # of the packaged ones; the user's own all stay
    repeats: int = Field(default=2, ge=1)
    folds: int = Field(default=3, ge=2)


class Study(Model):
    name: str
    title: str = ""
    layout: Literal["paper", "general"] = "general"
    datasets: Annotated[tuple[Annotated[DataSource, _or_just("data")], ...], _listed] = ()
    learners: Annotated[Names, _filled] = ("rf", "svm")
    experiments: Annotated[Names, _filled] = ("generalisation",)
    repeats: int = Field(default=10, ge=1, le=1000, strict=True)
    protocol: Protocol = Protocol()
    learner: dict[str, LearnerSpec] = {}
    experiment: dict[str, Experiment] = {}
    claims: tuple[Claim, ...] = ()
    quick: Quick = Quick()

    @model_validator(mode="after")
    def _experiments_are_defined(self) -> "Study":
        for name in self.experiments:
            if name not in self.experiment:
                raise ValueError(
                    f"experiments: {name!r} is not one of {', '.join(self.experiment)}"
                )
        return self
